# Run by hand, after ./dev test:
#   cmake --build build-test --target pages_benchmark && build-test/tests/pages/pages_benchmark -j1
add_executable(pages_benchmark EXCLUDE_FROM_ALL benchmark.c)
target_link_libraries(pages_benchmark PRIVATE test_support)
target_compile_options(pages_benchmark PRIVATE -Wno-missing-prototypes -Wno-shadow)
