# Compiles the web page's files into the daemon, as string literals.
file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/daemon/http/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})

set(page_entries "")
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} content)
  string(APPEND page_entries "{\"/${name}\", R\"page(${content})page\"},\n")
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/page.cpp @ONLY CONTENT [[
#include "daemon/http/routes.hpp"

std::span<const thresher::PageFile> thresher::page_files() {
  static constexpr PageFile files[]{@page_entries@};
  return files;
}
]])
target_sources(thresher_daemon PRIVATE ${PROJECT_BINARY_DIR}/generated/page.cpp)
