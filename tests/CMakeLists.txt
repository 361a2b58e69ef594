find_package(GTest REQUIRED)

add_library(test_support STATIC)
thresher_add_sources(test_support tests/support)
target_link_libraries(test_support PUBLIC thresher_libraries GTest::gmock_main)
target_compile_definitions(test_support PUBLIC THRESHER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program for each folder of tests: tests/core/mail builds test_core_mail.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(test IN LISTS tests)
  cmake_path(GET test PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER test_${folder} program)
  string(REGEX MATCH "^[^/]+" layer ${folder})
  if(NOT TARGET ${program})
    add_executable(${program})
    set_target_properties(${program} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_options(${program} PRIVATE -O0)
    target_link_libraries(${program} PRIVATE test_support thresher_${layer})
    add_test(NAME ${program} COMMAND ${program})
    set_tests_properties(${program} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endif()
  target_sources(${program} PRIVATE ${test})
endforeach()
