add_library(onnxsmith_proto STATIC)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.proto ${PROJECT_SOURCE_DIR}/core/*.proto)
protobuf_generate(TARGET onnxsmith_proto PROTOS ${schemas}
  IMPORT_DIRS ${PROJECT_SOURCE_DIR} PROTOC_OUT_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
target_include_directories(onnxsmith_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(onnxsmith_proto PUBLIC protobuf::libprotobuf)
set_target_properties(onnxsmith_proto PROPERTIES UNITY_BUILD OFF) # generated files share names
target_precompile_headers(onnxsmith_proto PRIVATE
  <google/protobuf/descriptor.pb.h> <google/protobuf/generated_message_tctable_impl.h>
  <google/protobuf/wire_format.h>)
