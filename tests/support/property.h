// Property tests with fixed seeds, so that a failure repeats.
#pragma once

#include "core/base/format.h"

#include <QDeadlineTimer>

#include <rapidcheck.h>

#include <stdexcept>

namespace smith::test {

/// Empty if the property throws nothing; else what it threw in the smallest case that was found.
template <class Property>
std::string counterexample(int runs, Property property)
{
    const auto complaints = rc::gen::exec([&]() -> std::string {
        try {
            property();
            return {};
        } catch (const std::exception &error) {
            return error.what();
        }
    });
    for (int run = 0; run < runs; ++run) {
        const rc::Random seed(static_cast<std::uint64_t>(run));
        const rc::Shrinkable<std::string> complaint =
            complaints(seed, run * rc::kNominalSize / runs);
        if (complaint.value().empty())
            continue;
        // A property may run models, so the search for a smaller case is cut short.
        const QDeadlineTimer deadline(std::chrono::seconds(10));
        std::string smallest = complaint.value();
        for (auto smaller = complaint.shrinks(); !deadline.hasExpired();) {
            const auto next = smaller.next();
            if (!next)
                break;
            if (std::string text = next->value(); !text.empty()) {
                smallest = std::move(text);
                smaller = next->shrinks();
            }
        }
        return smallest;
    }
    return {};
}

/// A random integer from 0 to below `limit`, at any test size.
inline std::size_t pickBelow(std::size_t limit)
{
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

inline std::string pickFrom(const std::vector<std::string> &items)
{
    return items[pickBelow(items.size())];
}

} // namespace smith::test

/// Fails the property.
#define REQUIRE(...)                                                                               \
    ((__VA_ARGS__) ? void()                                                                        \
                   : throw std::runtime_error(formatted("line {}: {}", __LINE__, #__VA_ARGS__)))
