cmake_minimum_required(VERSION 3.25)
project(shallow_water LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(shallow_water shallow_water.cpp)
