# What all of the project's own targets have in common.

# Lets the linter run moc without building anything.
set(CMAKE_GLOBAL_AUTOGEN_TARGET ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

# The loader searches the listed libraries in order for each symbol. Protobuf's package lists some
# eighty of Abseil's, which would come before Qt and the standard library and slow every start.
add_link_options(LINKER:--as-needed)

set(standard_headers
  <algorithm> <expected> <filesystem> <format> <functional> <map> <memory> <optional> <ranges>
  <set> <span> <stop_token> <string> <unordered_map> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/container/inlined_vector.h>)

set(UNITY_BATCH_SIZE 14 CACHE STRING "The most files of a folder that are compiled as one")

# Each folder is batched by itself, so that a new file recompiles only its neighbours.
function(batch_by_folder folder)
  file(GLOB sources ${folder}/*.cpp)
  list(LENGTH sources count)
  math(EXPR batches "(${count} + ${UNITY_BATCH_SIZE} - 1) / ${UNITY_BATCH_SIZE}")
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(place 0)
  foreach(source IN LISTS sources)
    math(EXPR batch "${place} * ${batches} / ${count}")
    math(EXPR place "${place} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}${batch})
  endforeach()
endfunction()

# Adds FILES and the sources in and below FOLDERS (by default the current one), with the project's
# warnings.
function(onnxsmith_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;FILES;PRECOMPILE")
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS .)
  endif()
  list(TRANSFORM arg_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  foreach(folder IN LISTS arg_FOLDERS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    list(APPEND sources ${found})
  endforeach()
  if(UNITY_BY_FOLDER)
    set(folders ${sources})
    list(TRANSFORM folders REPLACE "/[^/]*$" "")
    list(REMOVE_DUPLICATES folders)
    foreach(folder IN LISTS folders)
      batch_by_folder(${folder})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers)
  target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
  target_precompile_headers(${target} PRIVATE ${standard_headers} <onnx/onnx_pb.h>
    <google/protobuf/descriptor.pb.h> ${arg_PRECOMPILE})
endfunction()

# Each edit registers itself and nothing names it, so the linker has to be told to keep them all.
function(link_all_edits target)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE_onnxsmith_core WHOLE_ARCHIVE)
endfunction()
