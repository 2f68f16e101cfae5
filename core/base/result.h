// The outcome of work that can fail: a value, or an error with a code, a message and a place.
#pragma once

#include "core/base/format.h"

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

namespace smith {

enum class ErrorCode : std::uint8_t {
    BadValue,      // text that does not parse, or a value that the operator does not allow
    NoMatch,       // a node or parameter that is missing or ambiguous
    Refused,       // a well-formed request that cannot be carried out on this model
    OtherShape,    // values whose shape differs from the tensor's, which can be allowed
    Unproven,      // a change that might alter results, which can be forced
    Lossy,         // a format that would not keep all of the model, which can be allowed
    Usage,         // a malformed command
    Unreadable,    // a file that cannot be read, or is no model
    Unwritable,    // a file that cannot be written
    SourceChanged, // the bytes that the model rests on are gone: only a reload helps
    TargetChanged, // another program wrote the file that a save would replace
    SharedCache,   // a save would write into a cache that other models share
    Internal,      // a check of our own invariants failed
    Cancelled,
};

/// A stretch of the text that was being parsed, in UTF-8 bytes.
struct TextSpan
{
    std::size_t start = 0;
    std::size_t length = 0;

    bool operator==(const TextSpan &) const = default;
};

struct Error
{
    ErrorCode code = ErrorCode::Refused;
    std::string message;
    std::optional<TextSpan> place;
    /// The name at fault, for a caller that can find its place.
    std::string name;
};

template <class T = void>
using Result = std::expected<T, Error>;
using Failure = std::unexpected<Error>;

template <class... Args>
Failure fail(ErrorCode code, std::format_string<Args...> message, Args &&...args)
{
    return Failure(Error{code, formatted(message, std::forward<Args>(args)...), std::nullopt});
}

template <class... Args>
Failure failAt(TextSpan place, std::format_string<Args...> message, Args &&...args)
{
    return Failure(
        Error{ErrorCode::BadValue, formatted(message, std::forward<Args>(args)...), place});
}

/// The message is the name in quotes, and then the cause.
Failure failAbout(std::string_view name, std::string_view cause);

/// Says what an error is about: "subject: message".
inline Failure failIn(std::string_view subject, Error error)
{
    error.message = formatted("{}: {}", subject, error.message);
    return Failure(std::move(error));
}

} // namespace smith

/// Returns from the enclosing function if the result is an error.
#define TRY(...)                                                                                   \
    do {                                                                                           \
        if (auto tried = (__VA_ARGS__); !tried)                                                    \
            return ::smith::Failure(std::move(tried).error());                                     \
    } while (false)

#define SMITH_JOIN_TOKENS(a, b) a##b
#define SMITH_JOIN(a, b) SMITH_JOIN_TOKENS(a, b)

/// Like TRY, and otherwise moves the value into `target`, which may be a declaration.
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses
#define TRY_ASSIGN(target, ...)                                                                    \
    auto SMITH_JOIN(tried, __LINE__) = (__VA_ARGS__);                                              \
    if (!SMITH_JOIN(tried, __LINE__))                                                              \
        return ::smith::Failure(std::move(SMITH_JOIN(tried, __LINE__)).error());                   \
    target = *std::move(SMITH_JOIN(tried, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
