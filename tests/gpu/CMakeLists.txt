# The program of `./dev gpu-check`, and the folder that holds all that it needs.
add_executable(gpu-check main.c checker.c gates.c results.c timings.c)
target_link_libraries(gpu-check PRIVATE benchgate_core)
add_dependencies(benchgate_tests gpu-check test_shapes_emulated)

if(TARGET sized_fill)
  set(programs gpu-check benchgate kernels test_shapes sized_fill)
  set(component COMPONENT gpu-check EXCLUDE_FROM_ALL)
  add_custom_target(gpu-check-programs DEPENDS ${programs})
  install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET gpu_check_libraries RUNTIME DESTINATION . ${component})
  install(FILES forest.py predict.py DESTINATION . ${component})
  # glibc is the machine's own. So are the compiler's libraries, which NVIDIA's may need newer.
  install(RUNTIME_DEPENDENCY_SET gpu_check_libraries DESTINATION lib ${component}
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc..)\\.so")
endif()
