find_package(Qt6 CONFIG REQUIRED COMPONENTS Test)
find_package(rapidcheck CONFIG REQUIRED)
find_path(ONNX_BACKEND_DATA light REQUIRED
  PATH_SUFFIXES lib/python3.11/site-packages/onnx/backend/test/data
  DOC "backend/test/data of Python's onnx 1.22")

add_library(onnxsmith_test_support OBJECT)
onnxsmith_sources(onnxsmith_test_support FOLDERS support PRECOMPILE <QTest> <rapidcheck.h>)
target_compile_definitions(onnxsmith_test_support PUBLIC ONNX_BACKEND_DATA="${ONNX_BACKEND_DATA}"
  MANUAL_FOLDER="${PROJECT_SOURCE_DIR}/docs" BUNDLED_RUNTIME_VERSION="${RUNTIME_VERSION}")
target_link_libraries(onnxsmith_test_support PUBLIC onnxsmith_core Qt6::Test rapidcheck)
target_compile_options(onnxsmith_test_support PUBLIC -O0) # halves the time to build the tests

# Each file is one CTest test, labelled with its folder.
function(add_suites program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;PRECOMPILE")
  add_executable(${program})
  set_target_properties(${program} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
  onnxsmith_sources(${program} FOLDERS ${arg_FOLDERS} PRECOMPILE <QTest> ${arg_PRECOMPILE})
  target_link_libraries(${program} PRIVATE onnxsmith_test_support)
  link_all_edits(${program})
  foreach(folder IN LISTS arg_FOLDERS)
    file(GLOB suites CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    foreach(suite IN LISTS suites)
      cmake_path(GET suite STEM name)
      add_test(NAME ${name} COMMAND ${program} ${name})
      set_tests_properties(${name} PROPERTIES LABELS ${folder})
    endforeach()
  endforeach()
endfunction()

add_suites(onnxsmith-core-tests FOLDERS core PRECOMPILE <rapidcheck.h>)
add_dependencies(onnxsmith-core-tests onnxsmith-worker onnxsmith-runner)
add_suites(onnxsmith-ui-tests FOLDERS ui cli PRECOMPILE <QtWidgets>)
target_link_libraries(onnxsmith-ui-tests PRIVATE onnxsmith_ui)
add_dependencies(onnxsmith-ui-tests onnxsmith)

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
set_property(TEST backend_test backend_rewrites_test sweep_test durability_test hardening_test
  random_edits_test monkey_test APPEND PROPERTY LABELS long)
set_property(TEST monkey_test sweep_test APPEND PROPERTY LABELS nets)

add_executable(onnxsmith-bench EXCLUDE_FROM_ALL)
onnxsmith_sources(onnxsmith-bench FOLDERS bench)
target_link_libraries(onnxsmith-bench PRIVATE onnxsmith_ui)
link_all_edits(onnxsmith-bench)

# Links only under the fuzz preset.
add_executable(onnxsmith-fuzz EXCLUDE_FROM_ALL)
onnxsmith_sources(onnxsmith-fuzz FOLDERS fuzz)
target_link_libraries(onnxsmith-fuzz PRIVATE onnxsmith_core -fsanitize=fuzzer)
link_all_edits(onnxsmith-fuzz)
