cmake_minimum_required(VERSION 3.25)
project(cuda_kernel LANGUAGES CXX)

find_package(Seam REQUIRED)
seam_add_program(cuda_kernel cuda_kernel.cu)
