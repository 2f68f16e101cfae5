include(GNUInstallDirs)

# The program looks for the other two beside itself.
set(programs onnxsmith onnxsmith-worker onnxsmith-runner)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})
install(FILES ${RUNTIME_COPY} DESTINATION lib/onnxsmith)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${RUNTIME_PACKAGE}/LICENSE ${RUNTIME_PACKAGE}/ThirdPartyNotices.txt
  DESTINATION ${data}/licenses/onnxruntime)
install(FILES onnxsmith.desktop DESTINATION ${data}/applications)
install(FILES onnxsmith.xml DESTINATION ${data}/mime/packages)
install(FILES onnxsmith.bash DESTINATION ${data}/bash-completion/completions RENAME onnxsmith)
install(FILES ../resources/icons/logo.svg DESTINATION ${data}/icons/hicolor/scalable/apps
  RENAME onnxsmith.svg)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${data}/doc/onnxsmith)
install(FILES ../proto/edits.proto DESTINATION ${data}/doc/onnxsmith/proto)
install(DIRECTORY ../core/transform DESTINATION ${data}/doc/onnxsmith/core
  FILES_MATCHING PATTERN *.proto)
install(DIRECTORY ../docs DESTINATION ${data}/doc/onnxsmith)
