# The same tests on four emulated GPUs and a stand-in NCCL. These objects take the place of the framework's own
# find_gpus and NCCL transport. Solvers are compiled again, in this folder, where they are not CUDA sources.
find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_executable(seam_emulated_tests
  emulated_gpu.cpp
  fake_nccl.cpp
  ${PROJECT_SOURCE_DIR}/framework/transport/nccl.cpp
  ${PROJECT_SOURCE_DIR}/solvers/heat/heat.cpp
  ${test_solvers})
target_include_directories(seam_emulated_tests PRIVATE .)
target_compile_definitions(seam_emulated_tests PRIVATE SEAM_GPU_EXECUTORS="emulated_gpu.hpp")
target_compile_options(seam_emulated_tests PRIVATE -Og)
target_link_libraries(seam_emulated_tests PRIVATE seam_test_cases seam_same_bits seam_warnings Boost::context)
gtest_discover_tests(seam_emulated_tests TEST_PREFIX emulated. TEST_FILTER */gpu NO_PRETTY_VALUES
                     DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
