find_package(GTest REQUIRED)
include(GoogleTest)
include_directories(.)
set(SEAM_REFERENCE ${PROJECT_SOURCE_DIR}/../shared/reference CACHE PATH "Outside data; its tests skip without it")

set(test_solvers by_hand.cpp creep.cpp drift.cpp relax.cpp skin.cpp star.cpp yee.cpp)
list(TRANSFORM test_solvers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/solvers/)
seam_add_solvers(seam_test_solvers ${test_solvers})
target_link_libraries(seam_test_solvers PRIVATE seam_warnings)

file(GLOB cases CONFIGURE_DEPENDS */*_test.cpp)
add_library(seam_test_cases OBJECT support/harness.cpp support/random_cut.cpp support/virtual_device.cpp ${cases})
target_compile_options(seam_test_cases PRIVATE -O1)  # halves their build time
target_compile_definitions(seam_test_cases PRIVATE SEAM_REFERENCE="${SEAM_REFERENCE}")
target_link_libraries(seam_test_cases PUBLIC seam_framework GTest::gmock_main HDF5::HDF5
                                      PRIVATE PkgConfig::muparser seam_warnings)

add_executable(seam_tests)
target_link_libraries(seam_tests PRIVATE seam_test_cases seam_test_solvers seam_solvers)
gtest_discover_tests(seam_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_executable(seam_with_test_solvers apps/main.cpp)
target_link_libraries(seam_with_test_solvers PRIVATE seam_test_solvers seam_solvers Seam::seam seam_warnings)

# scripts/fuzz builds it with libFuzzer, and any other build only sees that it compiles.
add_library(seam_fuzz_targets OBJECT fuzz/parsers.cpp)
target_link_libraries(seam_fuzz_targets PUBLIC seam_solvers PRIVATE nlohmann_json::nlohmann_json seam_warnings)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(seam_fuzz)
  target_link_libraries(seam_fuzz PRIVATE seam_fuzz_targets -fsanitize=fuzzer)
endif()

set(SEAM_TEST_PYTHON ${PROJECT_BINARY_DIR}/python/bin/python CACHE FILEPATH "A Python with tests/requirements.txt")
set(environment SEAM=$<TARGET_FILE:seam_with_test_solvers> SEAM_EMULATED=$<TARGET_FILE:seam_emulated>
                SEAM_MPIEXEC=${MPIEXEC_EXECUTABLE} SEAM_REFERENCE=${SEAM_REFERENCE} SEAM_HAS_MPI=${SEAM_HAS_MPI})
foreach(name commands snapshots files solvers links imports studies ranks resume kills manual)
  add_test(NAME ${name} COMMAND ${SEAM_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/apps/${name}_test.py)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
foreach(solver poisson wave maxwell lbm euler)
  add_test(NAME checks.${solver} COMMAND ${SEAM_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/check_solvers.py
                                         $<TARGET_FILE:seam> --small --only ${solver} --references ${SEAM_REFERENCE})
  set_tests_properties(checks.${solver} PROPERTIES TIMEOUT 1800)  # the sanitizers make some take ten minutes
endforeach()
# Their slow links must stand out from the delays of a busy machine.
set_tests_properties(links ranks PROPERTIES RUN_SERIAL TRUE)

# Where mpirun may run as root, on any number of cores, and within this machine.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
set_property(TEST ranks resume kills APPEND PROPERTY ENVIRONMENT ${mpi_environment})
if(SEAM_HAS_MPI)
  add_executable(seam_guest_tests guest/main.cpp guest/halo.cpp guest/views.cpp)
  target_link_libraries(seam_guest_tests PRIVATE Seam::solvers Seam::kokkos MPI::MPI_CXX GTest::gmock seam_warnings)
  foreach(ranks 1 2 4)
    add_test(NAME guest.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:seam_guest_tests>)
    set_tests_properties(guest.${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 600)
  endforeach()
else()
  set_tests_properties(ranks PROPERTIES DISABLED TRUE)
endif()

# These build users' projects against the package.
set(package_environment SEAM_BUILD=${PROJECT_BINARY_DIR} SEAM_HAS_CUDA=${SEAM_HAS_CUDA}
                        SEAM_KOKKOS_DIR=${Kokkos_DIR} CXX=${CMAKE_CXX_COMPILER})
foreach(name examples mistakes install)
  add_test(NAME package.${name} COMMAND ${SEAM_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/apps/${name}_test.py)
  set_tests_properties(package.${name} PROPERTIES ENVIRONMENT "${environment};${mpi_environment};${package_environment}"
                                                  TIMEOUT 3000 COST 1000)
endforeach()

add_subdirectory(stand_ins)
