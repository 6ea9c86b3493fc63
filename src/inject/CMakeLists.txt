# What runs inside the project's own processes, and so needs no more than libc.
cmake_minimum_required(VERSION 3.22)
project(benchgate_inject C)

# The GPU tracer, which the CUDA driver loads into the traced program.
add_library(benchgate_inject MODULE inject.c trace_file.c)
set_target_properties(benchgate_inject PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(benchgate_inject PRIVATE _GNU_SOURCE)
target_compile_options(benchgate_inject PRIVATE -Wall -Wextra)
# Never unloaded: CUPTI keeps pointers to the callbacks until the process ends.
target_link_options(benchgate_inject PRIVATE LINKER:-z,nodelete)
target_link_libraries(benchgate_inject PRIVATE ${CMAKE_DL_LIBS})

# The hook that notices a linker, and the stand-in that records its link.
add_library(benchgate_link_hook MODULE link_hook.c)
target_compile_definitions(benchgate_link_hook PRIVATE _GNU_SOURCE)
add_executable(benchgate_stand_in link_stand_in.c link_record.c code_digest.c)
target_compile_definitions(benchgate_stand_in PRIVATE _GNU_SOURCE)
set_target_properties(benchgate_link_hook benchgate_stand_in PROPERTIES C_STANDARD 11)

# The clock of lockstep. Fortified headers would define some of its functions themselves.
add_library(benchgate_clock MODULE clock.c clock_waits.c cores.c)
set_target_properties(benchgate_clock PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_definitions(benchgate_clock PRIVATE _GNU_SOURCE)
target_compile_options(benchgate_clock PRIVATE -O2 -U_FORTIFY_SOURCE)
target_link_libraries(benchgate_clock PRIVATE ${CMAKE_DL_LIBS})
