cmake_minimum_required(VERSION 3.25)
project(exchange LANGUAGES CXX)

find_package(Seam REQUIRED)
find_package(MPI REQUIRED)
add_executable(exchange exchange.cpp)
target_link_libraries(exchange PRIVATE Seam::halo Kokkos::kokkos MPI::MPI_CXX)
