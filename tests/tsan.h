// The tsan preset includes this first. Protobuf's headers would otherwise give each message one
// more member than it has in libonnx and libprotobuf, which are not instrumented.
#pragma once

#if __has_include(<absl/base/config.h>) // not in CMake's trials of the compiler
#include <absl/base/config.h>
#undef ABSL_HAVE_THREAD_SANITIZER
#endif
