cmake_minimum_required(VERSION 3.25)
project(thresher VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")  # Assertions stay on.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(THRESHER_TESTS "Build the tests" OFF)
option(THRESHER_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
option(THRESHER_WERROR "Treat warnings as errors" OFF)
option(THRESHER_LAYER_UNITS "Compile each layer as one unit: quicker from scratch, slower after an edit" OFF)
set(THRESHER_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined or thread")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${THRESHER_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports both inside its own <string> and <optional>. A unity build makes every source a
  # header, which sets off the third.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage)
endif()
if(THRESHER_FUZZ)
  set(THRESHER_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(THRESHER_SANITIZE)
  add_compile_options(-fsanitize=${THRESHER_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${THRESHER_SANITIZE})
endif()

include(scripts/cmake/libraries.cmake)
include(scripts/cmake/modules.cmake)

thresher_layer(core)
thresher_layer(platform USES core)
thresher_layer(storage USES platform)
thresher_layer(mailbox USES platform)
thresher_layer(config USES core)
thresher_layer(service USES storage mailbox config)
thresher_layer(daemon USES service)
thresher_layer(cli USES daemon)

if(THRESHER_SANITIZE)
  # The tests spend their time in core, so even an unoptimised build is quicker in all with this.
  target_compile_options(thresher_core PRIVATE $<$<CONFIG:None>:-O1>)
endif()

include(scripts/cmake/page.cmake)

add_executable(thresher cli/main.cpp)
target_link_libraries(thresher PRIVATE thresher_cli)
set_property(TARGET thresher thresher_daemon APPEND PROPERTY
             COMPILE_DEFINITIONS THRESHER_VERSION="${PROJECT_VERSION}")

add_subdirectory(bench)

if(THRESHER_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(THRESHER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(scripts/cmake/reference.cmake)
include(scripts/cmake/install.cmake)
