# Adds every .cpp file under `folder` to `target`. The files of one folder compile as one unit, which
# parses the heavy library headers once; names in anonymous namespaces must differ within a folder.
function(thresher_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${parent} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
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

# Writes `ENTRY(stem)` for each .cpp file in `folder`, so that adding a file adds it to a table.
function(thresher_list_files folder output)
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder}
       ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(TRANSFORM entries REPLACE "(.+)\\.cpp" "ENTRY(\\1)\n")
  list(JOIN entries "" text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${output} CONTENT "${text}")
endfunction()
