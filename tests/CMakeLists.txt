find_package(Qt6 CONFIG REQUIRED COMPONENTS Test)
find_package(rapidcheck CONFIG REQUIRED)
find_path(ONNX_BACKEND_DATA light REQUIRED
  PATH_SUFFIXES lib/python3.11/site-packages/onnx/backend/test/data
  DOC "backend/test/data of Python's onnx 1.22")

# One executable, since each costs a precompiled header and a link. Each file is one CTest test.
add_executable(onnxsmith-tests)
set_target_properties(onnxsmith-tests PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
onnxsmith_sources(onnxsmith-tests FOLDERS core ui cli support
  PRECOMPILE <QtWidgets> <QTest> <proto/edits.pb.h> <rapidcheck.h>)
target_compile_options(onnxsmith-tests PRIVATE -O0) # halves the time to build them
target_compile_definitions(onnxsmith-tests PRIVATE ONNX_BACKEND_DATA="${ONNX_BACKEND_DATA}"
  MANUAL_FOLDER="${PROJECT_SOURCE_DIR}/docs")
target_link_libraries(onnxsmith-tests PRIVATE onnxsmith_ui Qt6::Test rapidcheck)
add_dependencies(onnxsmith-tests onnxsmith)
set_property(TARGET onnxsmith-tests APPEND PROPERTY
  COMPILE_DEFINITIONS BUNDLED_RUNTIME_VERSION="${RUNTIME_VERSION}")

file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cpp)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  add_test(NAME ${name} COMMAND onnxsmith-tests ${name})
  cmake_path(GET suite PARENT_PATH folder)
  cmake_path(GET folder FILENAME label)
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endforeach()

# These hold the program to what Python's onnx and NumPy make of its files.
find_program(PYTHON_WITH_ONNX python3 REQUIRED)
file(GLOB peers CONFIGURE_DEPENDS peer/*_test.py manual/*_test.py)
foreach(suite IN LISTS peers)
  cmake_path(GET suite STEM name)
  add_test(NAME ${name} COMMAND ${PYTHON_WITH_ONNX} -B ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ONNXSMITH=$<TARGET_FILE:onnxsmith>)
endforeach()

# The longest start first, so that the short ones fill the other cores meanwhile.
set_tests_properties(backend_test backend_rewrites_test hardening_test random_edits_test surgery_test
  monkey_test sweep_test PROPERTIES COST 60)
set_property(TEST monkey_test sweep_test APPEND PROPERTY LABELS nets)

add_executable(onnxsmith-bench EXCLUDE_FROM_ALL)
onnxsmith_sources(onnxsmith-bench FOLDERS bench)
target_link_libraries(onnxsmith-bench PRIVATE onnxsmith_ui)

# Links only under the fuzz preset.
add_executable(onnxsmith-fuzz EXCLUDE_FROM_ALL)
onnxsmith_sources(onnxsmith-fuzz FOLDERS fuzz)
target_link_libraries(onnxsmith-fuzz PRIVATE onnxsmith_core -fsanitize=fuzzer)
