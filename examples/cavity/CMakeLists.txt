cmake_minimum_required(VERSION 3.25)
project(cavity LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(cavity cavity.cpp)
