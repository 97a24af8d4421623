# Makes seam_NAME, which is Seam::NAME here and in the installed package.
function(seam_add_part name)
  add_library(seam_${name} ${ARGN})
  seam_export(${name})
endfunction()

function(seam_export name)
  add_library(Seam::${name} ALIAS seam_${name})
  set_target_properties(seam_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY SEAM_EXPORTED seam_${name})
  get_target_property(type seam_${name} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_link_libraries(seam_${name} PRIVATE $<BUILD_INTERFACE:seam_warnings>)
  endif()
endfunction()

add_library(seam_warnings INTERFACE)
target_compile_options(seam_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>")
if(SEAM_WERROR)
  target_compile_options(seam_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# The CPU and the GPU agree to the bit only if neither compiler fuses a multiplication with an addition by itself.
# An explicit fma is 15 times slower without the instruction, which x86 processors have had since 2013.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_cpu_flags -mavx2 -mfma)
endif()
set(SEAM_CPU_FLAGS "${default_cpu_flags}" CACHE STRING "Instruction sets for the CPU kernels, as a list")
# Without errno and traps, which change no value, loops with roots and choices vectorise.
set(host_flags -ffp-contract=off -fno-math-errno -fno-trapping-math ${SEAM_CPU_FLAGS})
list(TRANSFORM host_flags PREPEND -Xcompiler= OUTPUT_VARIABLE forwarded_flags)
seam_add_part(same_bits INTERFACE)
target_compile_options(seam_same_bits INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;--expt-relaxed-constexpr;${forwarded_flags}>"
  $<$<CONFIG:>:-O3>)  # a project that names no build type would get no optimisation
