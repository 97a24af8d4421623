cmake_minimum_required(VERSION 3.25)
project(heat LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Seam GIT_REPOSITORY ${SEAM_URL} GIT_TAG ${SEAM_TAG})
FetchContent_MakeAvailable(Seam)
seam_add_program(heat heat.cpp)
