// Property tests with a fixed seed, so that a failure repeats.
#pragma once

#include <rapidcheck.h>

namespace smith::test {

/// Empty if the property holds; else the smallest counterexample that was found.
template <class Property>
std::string counterexample(int runs, Property property)
{
    rc::detail::TestParams parameters;
    parameters.seed = 20261;
    parameters.maxSuccess = runs;
    const auto result =
        rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), parameters);
    std::ostringstream text;
    if (!result.template is<rc::detail::SuccessResult>())
        rc::detail::printResultMessage(result, text);
    return text.str();
}

/// A random integer from 0 to below `limit`, at any test size.
inline std::size_t pickBelow(std::size_t limit)
{
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

} // namespace smith::test
