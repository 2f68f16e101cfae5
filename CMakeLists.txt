cmake_minimum_required(VERSION 3.28)
project(Onnxsmith VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(ONNXSMITH_TESTS "Build the tests and the benchmark" ON)

find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(Qt6 6.8 CONFIG REQUIRED COMPONENTS Core Widgets Svg Charts)
find_package(CLI11 CONFIG REQUIRED)
find_package(harfbuzz CONFIG REQUIRED)

include(cmake/runtime.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)

if(ONNXSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
