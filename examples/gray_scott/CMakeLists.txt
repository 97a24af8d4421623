cmake_minimum_required(VERSION 3.25)
project(gray_scott LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(gray_scott gray_scott.cpp)
