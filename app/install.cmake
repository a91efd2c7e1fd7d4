# What `cmake --install` puts where. docs/installing.md lists it for users.
include(CMakePackageConfigHelpers)
set(resources ${PROJECT_SOURCE_DIR}/resources)
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS graft graft-gui graft-worker)
install(DIRECTORY ${resources}/rules ${resources}/samples DESTINATION ${share}/graft)
install(DIRECTORY python DESTINATION ${share}/graft PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE
        ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN take-pictures EXCLUDE)

install(FILES ${resources}/completions/graft.bash DESTINATION ${share}/bash-completion/completions RENAME graft)
install(FILES ${resources}/completions/graft.zsh DESTINATION ${share}/zsh/site-functions RENAME _graft)
install(FILES ${resources}/completions/graft.fish DESTINATION ${share}/fish/vendor_completions.d)

install(FILES ${resources}/desktop/graft.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(FILES ${resources}/desktop/graft.xml DESTINATION ${share}/mime/packages)
# A desktop has its own PATH, so the entry needs the prefix, which is known only when installing.
install(CODE "
  set(programs \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\")
  configure_file(\"${resources}/desktop/graft.desktop.in\" \"${CMAKE_CURRENT_BINARY_DIR}/graft.desktop\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/graft.desktop DESTINATION ${share}/applications)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/graft)
install(TARGETS graft_library EXPORT graft)
# conda's compiler adds its own environment to each RPATH, and CMake would leave that in.
foreach(target graft graft-gui graft-worker graft_library)
  set(folder "$<IF:$<STREQUAL:${target},graft_library>,${CMAKE_INSTALL_LIBDIR},${CMAKE_INSTALL_BINDIR}>")
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH [[${CMAKE_INSTALL_RPATH}]])")
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/core/api/graft.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/graft)
install(EXPORT graft NAMESPACE graft:: FILE graftConfig.cmake DESTINATION ${package})
write_basic_package_version_file(graftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/graftConfigVersion.cmake DESTINATION ${package})
