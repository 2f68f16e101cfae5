add_executable(onnxsmith)
onnxsmith_sources(onnxsmith PRECOMPILE <CLI/CLI.hpp> <QJsonArray> <QJsonObject>)
target_compile_definitions(onnxsmith PRIVATE ONNXSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(onnxsmith PRIVATE onnxsmith_ui CLI11::CLI11)
