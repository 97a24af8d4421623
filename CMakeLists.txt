cmake_minimum_required(VERSION 3.25)
project(Seam VERSION 0.1.0 DESCRIPTION "Runs one stencil simulation across many GPUs" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
else()
  # Another project builds only what it links.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

option(SEAM_TESTS "Build the tests" OFF)
option(SEAM_WERROR "Treat warnings as errors" OFF)

include(cmake/Solvers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Headers sit beside their sources, and are included as seam/<folder>/<name>, or seam/<name> for those of api/.
set(halo_folders grid device timing topology transport exchange)
set(simulation_folders input io simulation study)
list(TRANSFORM halo_folders PREPEND framework/)
list(TRANSFORM simulation_folders PREPEND framework/)
set(header_folders kernels solvers apps ${halo_folders} ${simulation_folders})
file(GLOB api_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} api/*.hpp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/seam)
foreach(path ${header_folders} ${api_headers})
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${PROJECT_BINARY_DIR}/include/seam/${name} SYMBOLIC)
endforeach()

# Those that need an optional library are chosen below.
function(seam_sources_in result)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/(main|(no_)?(cuda|nccl|mpi)[a-z_]*)\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

seam_sources_in(halo_sources ${halo_folders})
seam_add_part(halo STATIC api/halo.cpp kernels/host/array_kernels.cpp ${halo_sources})
target_compile_features(seam_halo PUBLIC cxx_std_20)
target_compile_options(seam_halo INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)  # such a Kokkos hands nvcc the plain C++ of all that links it
  target_compile_options(seam_halo INTERFACE
    $<$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>:--expt-relaxed-constexpr>)
endif()
target_include_directories(seam_halo PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(seam_halo PUBLIC fmt::fmt Threads::Threads PRIVATE seam_same_bits ${json})
if(SEAM_HAS_CUDA)
  target_sources(seam_halo PRIVATE framework/device/cuda_device.cpp framework/device/cuda_queue.cpp
                                   framework/device/cuda_range.cpp kernels/cuda/array_kernels.cu kernels/cuda/flags.cu)
  target_link_libraries(seam_halo PRIVATE CUDA::cudart_static)
else()
  target_sources(seam_halo PRIVATE framework/device/no_cuda.cpp framework/device/no_cuda_queue.cpp
                                   framework/device/no_cuda_range.cpp)
endif()
if(SEAM_HAS_NCCL)
  target_sources(seam_halo PRIVATE framework/transport/nccl.cpp)
  target_link_libraries(seam_halo PRIVATE Seam::nccl)
else()
  target_sources(seam_halo PRIVATE framework/transport/no_nccl.cpp)
endif()
if(SEAM_HAS_MPI)
  target_sources(seam_halo PRIVATE framework/device/mpi.cpp)
  target_link_libraries(seam_halo PRIVATE MPI::MPI_CXX)
else()
  target_sources(seam_halo PRIVATE framework/device/no_mpi.cpp)
endif()

seam_add_part(kokkos INTERFACE)
target_link_libraries(seam_kokkos INTERFACE Kokkos::kokkos)
target_compile_options(seam_kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
if(OPENMP IN_LIST Kokkos_DEVICES)  # Kokkos passes this on to C++ only, and a solver's file is compiled as CUDA
  target_compile_options(seam_kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
endif()

# Apart from the rest, since a Kokkos with CUDA has nvcc compile all that links it.
seam_add_part(rows STATIC kernels/host/rows.cpp)
target_link_libraries(seam_rows PRIVATE seam_halo seam_kokkos)
target_compile_options(seam_rows PRIVATE $<$<CONFIG:>:-O3>)

seam_sources_in(simulation_sources ${simulation_folders})
seam_add_part(framework STATIC api/embedded.cpp ${simulation_sources})
target_link_libraries(seam_framework
  PUBLIC seam_halo
  PRIVATE seam_rows seam_same_bits HDF5::HDF5 PNG::PNG ZLIB::ZLIB PkgConfig::muparser
          tomlplusplus::tomlplusplus ${json})

seam_sources_in(command_sources apps)
seam_add_part(seam STATIC ${command_sources})
target_link_libraries(seam_seam PUBLIC seam_framework PRIVATE CLI11::CLI11 ${json})
target_compile_definitions(seam_seam PRIVATE SEAM_VERSION="${PROJECT_VERSION}" SEAM_BUILT_WITH="${SEAM_BUILT_WITH}")
set_target_properties(seam_seam PROPERTIES OUTPUT_NAME seam)

file(GLOB solver_sources CONFIGURE_DEPENDS solvers/*/*.cpp)
seam_add_solvers(seam_solvers ${solver_sources})
seam_export(solvers)

add_executable(seam apps/main.cpp)
target_link_libraries(seam PRIVATE seam_solvers Seam::seam seam_warnings)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(SEAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
