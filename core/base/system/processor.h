// What the arithmetic on tensors assumes of the processor and the compiler.
#pragma once

#include <limits>

// Compiles a function once for each level of vector instructions, and chooses at run time.
// ThreadSanitizer cannot run the code that chooses, which comes before its own start.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_PROCESSOR [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_PROCESSOR
#endif

namespace smith {

/// float16, which the compiler converts by vector instructions where there are some.
using Half = _Float16;

/// Holds every 64-bit integer and the square of every double. A port to a system whose long double
/// is only a double has to name another type here.
using WideFloat = long double;
static_assert(std::numeric_limits<WideFloat>::digits >= 64 &&
              std::numeric_limits<WideFloat>::max_exponent >
                  2 * std::numeric_limits<double>::max_exponent);

} // namespace smith
