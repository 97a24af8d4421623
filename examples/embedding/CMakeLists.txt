cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES CXX)

find_package(Seam REQUIRED)
find_package(MPI REQUIRED)
add_executable(embedding embedding.cpp)
target_link_libraries(embedding PRIVATE Seam::solvers Seam::kokkos MPI::MPI_CXX)
