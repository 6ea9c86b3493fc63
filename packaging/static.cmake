# Sets `libraries` for a release, in which only libcurl and libc are shared. Distributions ship no static
# cJSON, so it is compiled here.

pkg_check_modules(ARCHIVED REQUIRED glib-2.0 yaml-0.1 expat zlib)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)

configure_file(${BENCHGATE_CJSON_SOURCE}/cJSON.h bundled/cjson/cJSON.h COPYONLY)
add_library(bundled STATIC ${BENCHGATE_CJSON_SOURCE}/cJSON.c)
target_compile_options(bundled PRIVATE -w)
target_include_directories(bundled SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/bundled ${ARCHIVED_INCLUDE_DIRS})

set(libraries bundled PkgConfig::CURL)
list(REMOVE_ITEM ARCHIVED_STATIC_LIBRARIES m pthread)
foreach(name ${ARCHIVED_STATIC_LIBRARIES} csv)
  find_library(ARCHIVE_${name} lib${name}.a REQUIRED)
  list(APPEND libraries ${ARCHIVE_${name}})
endforeach()
