# Apart from the worker, so that checking a model after each edit does not load the runtime.
add_executable(onnxsmith-runner)
onnxsmith_sources(onnxsmith-runner)
target_link_libraries(onnxsmith-runner PRIVATE onnxsmith_core onnxruntime::onnxruntime)
