# The runner loads ONNX Runtime through its versioned C API, so older headers serve a newer library.
# The library is the one in the runtime's Python package.
find_package(onnxruntime CONFIG REQUIRED)
find_path(RUNTIME_PACKAGE ThirdPartyNotices.txt REQUIRED
  PATH_SUFFIXES lib/python3.11/site-packages/onnxruntime
  DOC "The folder of ONNX Runtime's Python package")
file(GLOB runtime_library ${RUNTIME_PACKAGE}/capi/libonnxruntime.so.*)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+$" RUNTIME_VERSION "${runtime_library}")
set(RUNTIME_COPY ${PROJECT_BINARY_DIR}/lib/onnxsmith/libonnxruntime.so)
configure_file(${runtime_library} ${RUNTIME_COPY} COPYONLY)
