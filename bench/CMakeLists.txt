# NAME.cpp builds the program bench_NAME, when asked for by that name.
file(GLOB benches CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS benches)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE thresher_daemon)
endforeach()
