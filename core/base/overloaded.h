// Joins lambdas into one visitor.
#pragma once

namespace smith {

template <class... Functions>
struct Overloaded : Functions...
{
    using Functions::operator()...;
};

} // namespace smith
