# Sets `result` to the name of the unit in which the file `path` compiles: that of its folder, or with
# THRESHER_LAYER_UNITS that of its layer. A unit parses the heavy library headers once for all its files.
function(thresher_unit_of path result)
  cmake_path(GET path PARENT_PATH folder)
  if(THRESHER_LAYER_UNITS)
    string(REGEX MATCH "^[^/]+" folder ${folder})
  endif()
  string(MAKE_C_IDENTIFIER ${folder} unit)
  set(${result} ${unit} PARENT_SCOPE)
endfunction()

# Adds every .cpp file under `folder` to `target`, except the main.cpp of a program.
function(thresher_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    thresher_unit_of(${path} unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Builds the folder `name` as the library thresher_<name>.
function(thresher_layer name)
  cmake_parse_arguments(LAYER "" "" "USES" ${ARGN})
  list(TRANSFORM LAYER_USES PREPEND thresher_)
  add_library(thresher_${name} STATIC)
  thresher_add_sources(thresher_${name} ${name})
  target_link_libraries(thresher_${name} PUBLIC ${LAYER_USES} thresher_libraries)
endfunction()
