cmake_minimum_required(VERSION 3.25)
project(kokkos_kernel LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(kokkos_kernel kokkos_kernel.cpp)
target_link_libraries(kokkos_kernel PRIVATE Seam::kokkos)
