# Everything from outside that Thresher is built on. Layers link to `thresher_libraries`.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(SHARED REQUIRED IMPORTED_TARGET
  fmt
  icu-i18n
  icu-uc
  libpsl
  libxxhash
  libzstd
  milter
  sqlite3
  yaml-cpp
  zlib)

find_library(CLD2 cld2 REQUIRED)
# Only the headers: the program loads these when it needs them.
pkg_check_modules(LOADED REQUIRED libcurl libpq)

add_library(thresher_libraries INTERFACE)
target_link_libraries(thresher_libraries INTERFACE
  PkgConfig::SHARED Threads::Threads Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json ${CLD2})
target_link_options(thresher_libraries INTERFACE LINKER:--as-needed)
target_include_directories(thresher_libraries INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_include_directories(thresher_libraries SYSTEM INTERFACE ${LOADED_INCLUDE_DIRS})

# The 2,231 named character references of HTML come from Python's standard library, at build time.
find_program(PYTHON python3 REQUIRED)
execute_process(COMMAND ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/html_entities.py
                OUTPUT_VARIABLE entities COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/html_entities.inc CONTENT "${entities}" @ONLY)
