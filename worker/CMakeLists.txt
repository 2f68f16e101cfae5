add_executable(onnxsmith-worker)
onnxsmith_sources(onnxsmith-worker PRECOMPILE <onnx/defs/schema.h>)
target_link_libraries(onnxsmith-worker PRIVATE onnxsmith_core)
