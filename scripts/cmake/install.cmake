# Everything goes under the prefix. The Debian package starts from the same files.
include(GNUInstallDirs)

install(TARGETS thresher)
install(FILES ${REFERENCE_DIR}/thresher.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${REFERENCE_DIR}/thresher.yaml.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES ${REFERENCE_DIR}/thresher.bash RENAME thresher
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${REFERENCE_DIR}/_thresher DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN demo EXCLUDE)
install(FILES config/thresher.yaml config/alerts.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/thresher)

install(FILES systemd/thresher.socket DESTINATION lib/systemd/system)
install(FILES systemd/thresher.sysusers RENAME thresher.conf DESTINATION lib/sysusers.d)
install(FILES systemd/thresher.tmpfiles RENAME thresher.conf DESTINATION lib/tmpfiles.d)

install(DIRECTORY config/dovecot DESTINATION ${CMAKE_INSTALL_DATADIR}/thresher PATTERN thresher-hook EXCLUDE)

# For a file that names the program by its path, which `cmake --install --prefix` can still change.
function(thresher_install_with_path source destination type)
  cmake_path(GET source FILENAME name)
  string(CONFIGURE [[
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    get_filename_component(bin "@CMAKE_INSTALL_BINDIR@" ABSOLUTE BASE_DIR "${prefix}")
    get_filename_component(destination "@destination@" ABSOLUTE BASE_DIR "${prefix}")
    file(READ "@PROJECT_SOURCE_DIR@/@source@" text)
    string(REPLACE /usr/bin/thresher "${bin}/thresher" text "${text}")
    file(WRITE "@PROJECT_BINARY_DIR@/generated/@name@" "${text}")
    file(REMOVE "$ENV{DESTDIR}${destination}/@name@")
    file(INSTALL "@PROJECT_BINARY_DIR@/generated/@name@" TYPE @type@ DESTINATION "${destination}")
  ]] code @ONLY)
  install(CODE "${code}")
endfunction()

thresher_install_with_path(systemd/thresher.service lib/systemd/system FILE)
thresher_install_with_path(config/dovecot/thresher-hook ${CMAKE_INSTALL_DATADIR}/thresher/dovecot PROGRAM)
