# The installed package, which may be moved, and its .deb and tarball.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Seam)

# Within a system's headers, nvcc would say nothing of a missing SEAM_POINTWISE, and leave the call out. So these get a
# folder of their own, and are not marked as such.
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/Seam)

set_target_properties(seam PROPERTIES INSTALL_RPATH_USE_LINK_PATH TRUE)
install(TARGETS seam)
get_property(libraries GLOBAL PROPERTY SEAM_EXPORTED)
set_target_properties(${libraries} PROPERTIES EXPORT_NO_SYSTEM TRUE)
install(TARGETS ${libraries} EXPORT SeamTargets INCLUDES DESTINATION ${header_folder})
install(EXPORT SeamTargets NAMESPACE Seam:: DESTINATION ${package_folder})
install(DIRECTORY api/ ${header_folders} DESTINATION ${header_folder}/seam
        FILES_MATCHING PATTERN *.hpp PATTERN *.cuh)
install(DIRECTORY docs examples inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/seam
        PATTERN build EXCLUDE PATTERN out EXCLUDE)
install(FILES README.md environment.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/seam)

foreach(name Kokkos_DIR fmt_DIR CLI11_DIR tomlplusplus_DIR HDF5_DIR NCCL_INCLUDE_DIR NCCL_LIBRARY MPI_CXX_COMPILER)
  if(${name})
    string(APPEND SEAM_PLACES " \"${name}=${${name}}\"")
  endif()
endforeach()
configure_package_config_file(cmake/SeamConfig.cmake.in package/SeamConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(package/SeamConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/SeamConfig.cmake ${PROJECT_BINARY_DIR}/package/SeamConfigVersion.cmake
              cmake/Libraries.cmake cmake/Solvers.cmake cmake/readable_errors.sh
        DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME seam)
set(CPACK_PACKAGE_CONTACT "The Seam project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The CUDA toolkit and NCCL are left to the user, as there are many ways to install them.
set(needs g++ "cmake (>= 3.25)" make pkg-config libtrilinos-kokkos-dev libhdf5-dev libtomlplusplus-dev libcli11-dev
          libfmt-dev libmuparser-dev libpng-dev)
if(SEAM_HAS_MPI)
  list(APPEND needs libopenmpi-dev openmpi-bin)
endif()
list(JOIN needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
