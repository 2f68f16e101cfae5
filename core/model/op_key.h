// What identifies an operator. A name alone does not: com.microsoft has a Pad and a Range of its
// own.
#pragma once

#include <string_view>
#include <utility>

namespace smith {

/// "" and "ai.onnx" both name the standard operators.
constexpr bool isDefaultDomain(std::string_view domain)
{
    return domain.empty() || domain == "ai.onnx";
}

constexpr std::string_view mlDomain = "ai.onnx.ml";
constexpr std::string_view previewDomain = "ai.onnx.preview";
constexpr std::string_view trainingDomain = "ai.onnx.preview.training";
constexpr std::string_view microsoftDomain = "com.microsoft";
constexpr std::string_view blockedLayoutDomain = "com.microsoft.nchwc";

/// An operator's domain and name. A key refers to the strings that it was made from.
struct OpKey
{
    std::string_view domain; // empty for the standard one
    std::string_view name;

    constexpr OpKey() = default;
    /// A bare name is a standard operator, so `op == "Pad"` is false for a namesake.
    constexpr OpKey(const char *standardName) : name(standardName) {}
    constexpr OpKey(std::string_view anyDomain, std::string_view anyName)
        : domain(isDefaultDomain(anyDomain) ? std::string_view() : anyDomain), name(anyName)
    {}

    auto operator<=>(const OpKey &) const = default;

    template <class State>
    friend State AbslHashValue(State state, const OpKey &op) // NOLINT(*-identifier-naming)
    {
        return State::combine(std::move(state), op.domain, op.name);
    }
};

} // namespace smith
