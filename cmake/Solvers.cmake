# How solvers are compiled. The installed package reads this too. With -DSEAM_CUDA=OFF they are for the CPU only.
# These are macros, since a language must be enabled in the folder that uses it.

# seam_add_program(NAME FILE...): a program whose files hold solvers.
macro(seam_add_program target)
  seam_enable_cuda()
  add_executable(${target} ${ARGN})
  seam_compile_as_solvers(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE Seam::seam)
endmacro()

# seam_add_solvers(NAME FILE...): a library of solvers. Their flags reach no other code.
macro(seam_add_solvers target)
  seam_enable_cuda()
  add_library(${target} STATIC ${ARGN})
  seam_compile_as_solvers(${target} ${ARGN})
  target_link_libraries(${target} PUBLIC Seam::framework)
endmacro()

# Sets SEAM_USES_CUDA, and if so enables CUDA for the architectures that Seam is built for, unless others are named.
macro(seam_enable_cuda)
  set(SEAM_USES_CUDA FALSE)
  if(SEAM_HAS_CUDA AND (SEAM_CUDA OR NOT DEFINED SEAM_CUDA))
    set(SEAM_USES_CUDA TRUE)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "${SEAM_ARCHITECTURES}" CACHE STRING "GPU architectures to compile for")
    endif()
    if(NOT CMAKE_CUDA_COMPILER)
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    endif()
    enable_language(CUDA)
    # Debian 12 has CMake 3.25.1, which does not know that nvcc speaks C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endmacro()

function(seam_compile_as_solvers target)
  target_link_libraries(${target} PRIVATE Seam::same_bits)
  # A stage is compiled for many executors, so one mistake would be reported dozens of times.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wfatal-errors;-ftemplate-backtrace-limit=1>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcudafe=--error_limit=1;--ftemplate-backtrace-limit=2>")
  # By default nvcc only warns of a missing SEAM_POINTWISE, and then leaves the call out.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=cross-execution-space-call>)
  if(SEAM_USES_CUDA)
    list(FILTER ARGN EXCLUDE REGEX "\\.(h|hpp|cuh)$")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    set(launcher bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/readable_errors.sh ${CMAKE_CUDA_COMPILER_LAUNCHER})
    set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_COMPILER_LAUNCHER "${launcher}")
    target_compile_definitions(${target} PRIVATE SEAM_GPU_EXECUTORS="seam/kernels/cuda/executors.cuh")
  else()
    target_compile_definitions(${target} PRIVATE SEAM_GPU_EXECUTORS="seam/kernels/host/no_gpu_executors.hpp")
  endif()
endfunction()
