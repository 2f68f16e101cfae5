add_library(onnxsmith_ui STATIC)
set_target_properties(onnxsmith_ui PROPERTIES AUTOMOC ON)
onnxsmith_sources(onnxsmith_ui PRECOMPILE <QtWidgets>)
target_link_libraries(onnxsmith_ui PUBLIC onnxsmith_core Qt6::Widgets PRIVATE Qt6::Svg Qt6::Charts
  harfbuzz::subset)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*)
list(FILTER resources EXCLUDE REGEX "/([a-z]*.onnxtxt|targets/.*)$") # core has those
qt_add_resources(onnxsmith_ui resources BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*)
qt_add_resources(onnxsmith_ui manual PREFIX manual BASE ${PROJECT_SOURCE_DIR} BIG_RESOURCES
  FILES ${PROJECT_SOURCE_DIR}/README.md ${manual})

# The linter reads the unity batches, and moc's code is not ours to lint.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/onnxsmith_ui_autogen/mocs_compilation.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
