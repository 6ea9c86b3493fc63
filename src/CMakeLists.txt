find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.72 libcjson yaml-0.1 expat zlib libcurl)
find_library(CSV_LIBRARY csv REQUIRED)
set(libraries PkgConfig::LIBRARIES ${CSV_LIBRARY})
if(BENCHGATE_CJSON_SOURCE)
  include(${PROJECT_SOURCE_DIR}/packaging/static.cmake)
endif()

# Everything but the command line, for the binary and the tests.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|inject)/[^/]*$")
add_library(benchgate_core STATIC ${core_sources} inject/code_digest.c)
target_include_directories(benchgate_core PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(benchgate_core PUBLIC _GNU_SOURCE BENCHGATE_VERSION="${PROJECT_VERSION}"
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
set_source_files_properties(init/workflows.c PROPERTIES
  COMPILE_DEFINITIONS BENCHGATE_REPOSITORY="${BENCHGATE_REPOSITORY}")
target_compile_options(benchgate_core PUBLIC -Wno-missing-field-initializers -Wshadow -Wmissing-prototypes)
target_link_libraries(benchgate_core PUBLIC ${libraries} m ${CMAKE_DL_LIBS})

# Makes "assets/NAME.inc", which defines the bytes of a file as a string.
function(embed name file)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/assets/${name}.inc)
  add_custom_command(OUTPUT ${embedded} DEPENDS ${file} embed.cmake
    COMMAND ${CMAKE_COMMAND} -DFROM=${file} -DTO=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
  target_sources(benchgate_core PRIVATE ${embedded})
endfunction()

embed(tracer.so $<TARGET_FILE:benchgate_inject>)
embed(hook.so $<TARGET_FILE:benchgate_link_hook>)
embed(clock.so $<TARGET_FILE:benchgate_clock>)
embed(stand_in $<TARGET_FILE:benchgate_stand_in>)
file(GLOB assets CONFIGURE_DEPENDS */assets/* ${PROJECT_SOURCE_DIR}/docs/workflows/*.yml)
foreach(asset ${assets})
  get_filename_component(name ${asset} NAME)
  embed(${name} ${asset})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(benchgate ${cli_sources})
target_link_libraries(benchgate PRIVATE benchgate_core benchgate_kernels)
set_target_properties(benchgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The map tells a release which libraries' notices it owes.
target_link_options(benchgate PRIVATE LINKER:-Map,${PROJECT_BINARY_DIR}/link.map)
install(TARGETS benchgate)
