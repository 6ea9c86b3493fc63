enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
include_directories(.. ../include)

add_test(NAME kernels_flags
  COMMAND ${CMAKE_COMMAND} -DKERNELS=$<TARGET_FILE:kernels> -P ${CMAKE_CURRENT_SOURCE_DIR}/test_flags.cmake)

add_executable(test_shapes test_shapes.c)
target_compile_definitions(test_shapes PRIVATE _DEFAULT_SOURCE)
target_link_libraries(test_shapes PRIVATE benchgate_kernels)
add_test(NAME kernels_cpu COMMAND test_shapes cpu)
add_test(NAME kernels_gpu COMMAND test_shapes cuda)
set_tests_properties(kernels_gpu PROPERTIES SKIP_RETURN_CODE 77)

add_library(cuda_emulator STATIC emulator/runtime.cpp emulator/threads.cpp)
target_include_directories(cuda_emulator PUBLIC emulator)
target_compile_options(cuda_emulator PUBLIC -O2)

# These objects take the place of the library's own CUDA half.
list(TRANSFORM cuda_sources PREPEND ../)
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
add_executable(test_shapes_emulated test_shapes.c ${cuda_sources})
target_compile_definitions(test_shapes_emulated PRIVATE _DEFAULT_SOURCE)
target_link_libraries(test_shapes_emulated PRIVATE cuda_emulator benchgate_kernels)
add_test(NAME kernels_emulated COMMAND test_shapes_emulated cuda)
add_test(NAME kernels_emulated_unchecked COMMAND test_shapes_emulated cuda unchecked)

add_executable(test_timer_cuda test_timer_cuda.cpp)
target_link_libraries(test_timer_cuda PRIVATE cuda_emulator)
add_test(NAME kernels_timer_emulated COMMAND test_timer_cuda)

set_source_files_properties(sized_fill.cu PROPERTIES LANGUAGE CXX)
add_executable(sized_fill_emulated sized_fill.cu ../cuda/fill.cu)
target_link_libraries(sized_fill_emulated PRIVATE cuda_emulator)
add_test(NAME kernels_sized_fill_emulated COMMAND sized_fill_emulated 1 --min_gpu_clock=0)

add_executable(example_sum ../examples/sum.c)
add_test(NAME kernels_example COMMAND example_sum)
set_tests_properties(kernels_example PROPERTIES PASS_REGULAR_EXPRESSION "\"is_correct\": true, \"bytes_per_second\"")

if(has_cuda)
  add_executable(sized_fill)
  set_target_properties(sized_fill PROPERTIES LINKER_LANGUAGE C)
  add_cuda_sources(sized_fill sized_fill.cu)
  target_link_libraries(sized_fill PRIVATE benchgate_kernels)

  add_executable(example_iota)
  set_target_properties(example_iota PROPERTIES LINKER_LANGUAGE C)
  add_cuda_sources(example_iota ../examples/iota.cu)
  add_test(NAME kernels_example_cuda COMMAND example_iota)
  set_tests_properties(kernels_example_cuda PROPERTIES
    PASS_REGULAR_EXPRESSION "iota/manual_time.*(\"is_correct\": true|cannot use CUDA)")
endif()
