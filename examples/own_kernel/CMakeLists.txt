# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_FFTPROF_IS && cmake --build build && build/own_kernel
cmake_minimum_required(VERSION 3.22)
project(own_kernel LANGUAGES CXX CUDA)

find_package(fftprof REQUIRED)

add_executable(own_kernel own_kernel.cu)
target_link_libraries(own_kernel PRIVATE fftprof::fftprof)
