cmake_minimum_required(VERSION 3.25)
project(heat LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(heat heat.cpp)
