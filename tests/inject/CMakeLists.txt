# Tests of the GPU tracer and of the clock, and the stand-ins that end-to-end tests share. Builds alone too.
cmake_minimum_required(VERSION 3.22)
project(benchgate_inject_tests C)
enable_testing()

set(inject_source ${CMAKE_CURRENT_SOURCE_DIR}/../../src/inject)
if(NOT TARGET benchgate_inject)
  add_subdirectory(${inject_source} inject)
endif()

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE)
include_directories(${inject_source})
find_package(Threads REQUIRED)

add_library(fake_cupti SHARED fake_cupti.c)
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti)
target_link_libraries(fake_cupti PRIVATE Threads::Threads)

add_executable(fake_cuda fake_cuda.c)
target_compile_definitions(fake_cuda PRIVATE FAKE_CUPTI_PATH="$<TARGET_FILE:fake_cupti>")
target_link_libraries(fake_cuda PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(fake_cuda fake_cupti)

add_test(NAME inject
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_inject.sh
          $<TARGET_FILE:benchgate_inject> $<TARGET_FILE:fake_cuda> $<TARGET_FILE:fake_cupti>)

add_executable(clock_check clock_check.c)
target_link_libraries(clock_check PRIVATE Threads::Threads)
add_test(NAME clock
  COMMAND sh -c [[head -c 8 /dev/zero >coverage && ASAN_OPTIONS=verify_asan_link_order=0 BENCHGATE_CLOCK=coverage LD_PRELOAD=$0 exec "$1"]]
          $<TARGET_FILE:benchgate_clock> $<TARGET_FILE:clock_check>)
set_tests_properties(clock PROPERTIES TIMEOUT 120)

find_path(CUPTI_INCLUDE_DIR cupti_activity_deprecated.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include extras/CUPTI/include)
find_path(CUDA_DRIVER_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(CUPTI_INCLUDE_DIR AND CUDA_DRIVER_INCLUDE_DIR)
  add_library(cupti_abi_check OBJECT abi_check.c)
  target_include_directories(cupti_abi_check SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDA_DRIVER_INCLUDE_DIR})
else()
  message(STATUS "No CUPTI headers: the tracer's record layouts are not compared with NVIDIA's")
endif()
