# What Seam's libraries link in any build. The installed package reads this too.
enable_language(C)  # for FindHDF5
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)

set(CMAKE_CXX_EXTENSIONS OFF)  # or Kokkos would, with a warning
find_package(Kokkos REQUIRED)
if(Kokkos_INCLUDE_DIRS)
  # The target of Debian's Kokkos names a folder that does not exist.
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()

# Defines Seam::nccl if it can. Comes after the CUDA toolkit has been found.
function(seam_find_nccl)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${NCCL_ROOT} ENV NCCL_ROOT PATH_SUFFIXES include)
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR} ${NCCL_ROOT} ENV NCCL_ROOT PATH_SUFFIXES lib)
  if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY AND NOT TARGET Seam::nccl)
    add_library(Seam::nccl UNKNOWN IMPORTED)
    set_target_properties(Seam::nccl PROPERTIES IMPORTED_LOCATION ${NCCL_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${NCCL_INCLUDE_DIR})
  endif()
endfunction()
