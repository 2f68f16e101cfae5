// What is said of an edit that has promised something about its results.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

namespace smith {

/// What a dry run has ONNX Runtime verify.
enum class Guarantee : std::uint8_t {
    Nothing,
    SameResults,
    SameForEachSample, // at another batch size
};

struct Verdict
{
    /// From best to worst.
    enum class Status : std::uint8_t {
        Verified, // it is exact, and every node that it changed was run before and after
        Measured, // it is lossy, and this is its cost on the user's own inputs
        NotVerified,
    };

    Status status = Status::NotVerified;
    std::string detail;

    std::string statusText() const
    {
        return std::array{"verified", "measured", "not verified"}[std::to_underlying(status)];
    }
    std::string line() const { return statusText() + ": " + detail; }

    /// Makes it the verdict on both steps, which is the worse of the two.
    void add(const Verdict &other)
    {
        if (other.status > status)
            *this = other;
        else if (other.status == status && !detail.contains(other.detail))
            detail += "; " + other.detail;
    }
};

} // namespace smith
