# Run by hand. The head of each file says how.
foreach(name steps store)
  add_executable(${name}_benchmark EXCLUDE_FROM_ALL ${name}.c ../support/simulated_job.c)
  target_include_directories(${name}_benchmark PRIVATE ..)
  target_link_libraries(${name}_benchmark PRIVATE benchgate_core)
endforeach()
