# The kernel suite. Builds alone, or under add_subdirectory for the library benchgate_kernels.
cmake_minimum_required(VERSION 3.22)
project(benchgate_kernels C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${BENCHGATE_WERROR}>:-Werror>)

set(BENCHGATE_CUDA AUTO CACHE STRING "Build the CUDA kernels: AUTO (when nvcc is found), ON or OFF")
set(BENCHGATE_CUDA_ARCH all-major CACHE STRING "The GPUs to build for: a value of nvcc's -arch, such as sm_90")
option(BENCHGATE_KERNEL_TESTS "Build the kernel suite's tests, which need a C++ compiler" OFF)

add_library(benchgate_kernels STATIC
  cpu/cpu.c cpu/fill.c cpu/forest.c cpu/fourier.c cpu/perceptron.c cpu/select.c cpu/transpose.c
  cpu/transpose_mask.c
  suite/copy.c suite/fill.c suite/forest.c suite/fourier.c suite/problem.c suite/select.c suite/suite.c
  suite/transpose.c)
target_include_directories(benchgate_kernels PUBLIC include PRIVATE .)
target_compile_definitions(benchgate_kernels PRIVATE _DEFAULT_SOURCE _POSIX_C_SOURCE=200809L)
# In every build type: unoptimised kernels say nothing about a machine. Aligned functions keep a kernel's
# speed from changing with the size of the code that is linked before it.
target_compile_options(benchgate_kernels PRIVATE -O3 -falign-functions=64)
target_link_libraries(benchgate_kernels PRIVATE m)

include(cuda/toolkit.cmake)
set(cuda_sources cuda/fill.cu cuda/forest.cu cuda/fourier.cu cuda/runner.cu cuda/select.cu cuda/transpose.cu)
if(has_cuda)
  add_cuda_sources(benchgate_kernels ${cuda_sources})
else()
  target_sources(benchgate_kernels PRIVATE cuda/absent.c)
endif()

add_executable(kernels suite/main.c)
target_link_libraries(kernels PRIVATE benchgate_kernels)

install(FILES include/benchgate/timer.h include/benchgate/timer_cuda.h DESTINATION include/benchgate)

# benchgate's own tests run these programs too.
if(BENCHGATE_KERNEL_TESTS OR BENCHGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
