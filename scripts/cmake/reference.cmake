# The target `references` writes the man pages, completions and two pages of docs/ into the build's reference/.
add_executable(write_references scripts/reference/main.cpp)
thresher_add_sources(write_references scripts/reference)
target_link_libraries(write_references PRIVATE thresher_cli)
target_compile_definitions(write_references PRIVATE THRESHER_VERSION="${PROJECT_VERSION}")
target_compile_options(write_references PRIVATE -O0)

set(REFERENCE_DIR ${PROJECT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${REFERENCE_DIR})
add_custom_command(OUTPUT ${REFERENCE_DIR}/commands.md COMMAND write_references DEPENDS write_references
                   WORKING_DIRECTORY ${REFERENCE_DIR})
add_custom_target(references ALL DEPENDS ${REFERENCE_DIR}/commands.md)

foreach(page commands configuration)
  add_test(NAME docs_${page}_is_what_update_reference_writes
           COMMAND diff -u ${PROJECT_SOURCE_DIR}/docs/${page}.md ${REFERENCE_DIR}/${page}.md)
endforeach()
