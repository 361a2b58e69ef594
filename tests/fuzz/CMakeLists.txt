# NAME_fuzz.cpp builds the program NAME_fuzz, under ASan and UBSan:
#   cmake -B build/fuzz -DCMAKE_CXX_COMPILER=clang++-16 -DTHRESHER_FUZZ=ON
#   cmake --build build/fuzz --target message_fuzz
#   build/fuzz/message_fuzz -max_total_time=600 -dict=tests/fuzz/mail.dict
# Each links, and so waits for, only the layers whose headers it includes.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.cpp)
add_custom_target(fuzzers)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM program)
  file(STRINGS ${source} layers REGEX "^#include \"(core|storage|mailbox|config|service|daemon|cli)/")
  list(TRANSFORM layers REPLACE "^#include \"([a-z]+)/.*" "thresher_\\1")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE ${layers})
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${program})
endforeach()
