add_executable(onnxsmith)
onnxsmith_sources(onnxsmith FOLDERS commands FILES main.cpp gui.cpp gui.h
  PRECOMPILE <CLI/CLI.hpp> <QJsonArray> <QJsonObject>)
target_compile_definitions(onnxsmith PRIVATE CLI11_COMPILE ONNXSMITH_VERSION="${PROJECT_VERSION}"
  RUNTIME_VERSION="${RUNTIME_VERSION}")
target_link_libraries(onnxsmith PRIVATE onnxsmith_ui CLI11::CLI11)
link_all_edits(onnxsmith)
set_source_files_properties(commands/cli11.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(onnxsmith onnxsmith-worker onnxsmith-runner)

add_executable(onnxsmith-worker)
onnxsmith_sources(onnxsmith-worker FOLDERS worker)
target_link_libraries(onnxsmith-worker PRIVATE onnxsmith_core)

# Apart from the worker, so that checking a model after each edit does not load the runtime.
add_executable(onnxsmith-runner)
onnxsmith_sources(onnxsmith-runner FOLDERS runner)
target_link_libraries(onnxsmith-runner PRIVATE onnxsmith_core)
target_include_directories(onnxsmith-runner SYSTEM PRIVATE
  $<TARGET_PROPERTY:onnxruntime::onnxruntime,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(onnxsmith-runner PRIVATE ORT_API_MANUAL_INIT)

# A precompiled header would take longer to make than these few files do.
set_target_properties(onnxsmith-worker onnxsmith-runner PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
