find_package(PkgConfig REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC benchgate_core PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC
  BENCHGATE_BINARY="$<TARGET_FILE:benchgate>"
  BENCHGATE_SOURCE="${PROJECT_SOURCE_DIR}"
  BENCHGATE_BUILD="${PROJECT_BINARY_DIR}")

file(GLOB test_sources CONFIGURE_DEPENDS unit/*.c simulation/*.c e2e/*.c)
add_executable(benchgate_tests no_certificates.c ${test_sources})
target_link_libraries(benchgate_tests PRIVATE test_support)
target_compile_options(benchgate_tests PRIVATE -Wno-missing-prototypes -Wno-shadow)
set_target_properties(benchgate_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(benchgate_tests benchgate)
add_test(NAME benchgate COMMAND benchgate_tests)

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(part ${part} DIRECTORY)
  add_subdirectory(${part})
endforeach()
