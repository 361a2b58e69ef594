# Everything goes under the prefix. The Debian package starts from the same files.
include(GNUInstallDirs)

install(TARGETS thresher)
install(FILES ${REFERENCE_DIR}/thresher.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${REFERENCE_DIR}/thresher.yaml.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES ${REFERENCE_DIR}/thresher.bash RENAME thresher
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${REFERENCE_DIR}/_thresher DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES config/thresher.yaml monitoring/alerts.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/thresher)

install(FILES systemd/thresher.socket DESTINATION lib/systemd/system)
install(FILES systemd/thresher.sysusers RENAME thresher.conf DESTINATION lib/sysusers.d)
install(FILES systemd/thresher.tmpfiles RENAME thresher.conf DESTINATION lib/tmpfiles.d)

# The unit names the program by its path, and `cmake --install --prefix` can still change that.
install(CODE "set(unit_file [[${PROJECT_SOURCE_DIR}/systemd/thresher.service]])
              set(draft [[${PROJECT_BINARY_DIR}/generated/thresher.service]])
              set(bindir [[${CMAKE_INSTALL_BINDIR}]])")
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY "${prefix}")
  file(READ "${unit_file}" unit)
  string(REPLACE /usr/bin/thresher "${bindir}/thresher" unit "${unit}")
  file(WRITE "${draft}" "${unit}")
  file(INSTALL "${draft}" DESTINATION "${prefix}/lib/systemd/system")
]])
