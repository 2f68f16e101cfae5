add_library(onnxsmith_core STATIC)
onnxsmith_sources(onnxsmith_core PRECOMPILE <QString>)
target_link_libraries(onnxsmith_core PUBLIC onnxsmith_proto ONNX::onnx Qt6::Core
  absl::flat_hash_map absl::inlined_vector) # which protobuf brings
# For the loops of tensor/reductions.cpp. Neither changes a result, and no OpenMP library is linked.
target_compile_options(onnxsmith_core PRIVATE -fopenmp-simd -fno-trapping-math)
file(GLOB facts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.onnxtxt ${PROJECT_SOURCE_DIR}/resources/targets/*.textproto)
qt_add_resources(onnxsmith_core facts BASE ${PROJECT_SOURCE_DIR}/resources
  FILES ${facts})
