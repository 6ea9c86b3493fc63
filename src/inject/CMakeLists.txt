# The GPU tracer, which the CUDA driver loads into the traced program. It needs libc only.
cmake_minimum_required(VERSION 3.22)
project(benchgate_inject C)

add_library(benchgate_inject MODULE inject.c trace_file.c)
set_target_properties(benchgate_inject PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(benchgate_inject PRIVATE _GNU_SOURCE)
target_compile_options(benchgate_inject PRIVATE -Wall -Wextra)
# Never unloaded: CUPTI keeps pointers to the callbacks until the process ends.
target_link_options(benchgate_inject PRIVATE LINKER:-z,nodelete)
target_link_libraries(benchgate_inject PRIVATE ${CMAKE_DL_LIBS})
