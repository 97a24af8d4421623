# Four emulated GPUs and a stand-in NCCL. These objects take the place of the framework's own find_gpus and NCCL
# transport. Solvers are compiled again, in this folder, where they are not CUDA sources.
find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_library(seam_stand_ins OBJECT
  emulated_gpu.cpp
  emulated_machine.cpp
  fake_nccl.cpp
  ${PROJECT_SOURCE_DIR}/framework/transport/nccl.cpp
  ${solver_sources}
  ${test_solvers})
target_include_directories(seam_stand_ins PRIVATE .)
target_compile_definitions(seam_stand_ins PRIVATE SEAM_GPU_EXECUTORS="emulated_gpu.hpp")
target_compile_options(seam_stand_ins PRIVATE -Og)
target_link_libraries(seam_stand_ins PUBLIC seam_framework Boost::context PRIVATE seam_same_bits seam_warnings)

add_executable(seam_emulated_tests)
target_link_libraries(seam_emulated_tests PRIVATE seam_stand_ins seam_test_cases)
gtest_discover_tests(seam_emulated_tests TEST_PREFIX emulated. TEST_FILTER */gpu NO_PRETTY_VALUES
                     DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_executable(seam_emulated ../apps/main.cpp)
target_link_libraries(seam_emulated PRIVATE seam_stand_ins Seam::seam seam_warnings)

if(SEAM_HAS_CUDA)
  add_library(seam_many_contexts OBJECT many_contexts.cpp)
  target_link_libraries(seam_many_contexts PRIVATE CUDA::cudart_static seam_warnings)
  foreach(name GetDeviceCount GetDeviceProperties GetDeviceProperties_v2 DeviceGetAttribute SetDevice
               DeviceEnablePeerAccess)
    target_link_options(seam_many_contexts INTERFACE LINKER:--wrap=cuda${name})
  endforeach()
  target_link_libraries(seam_tests PRIVATE seam_many_contexts)
  target_link_libraries(seam_with_test_solvers PRIVATE seam_many_contexts)
endif()
