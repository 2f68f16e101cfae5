// The one source of new names.
#pragma once

#include "core/model/scope.h"

#include <absl/container/flat_hash_map.h>

namespace smith {

/// Hands out `stem`, then `stem_2` and so on, skipping what is taken.
class FreshNames
{
public:
    using Test = std::function<bool(const std::string &)>;

    explicit FreshNames(Test wasTaken) : m_wasTaken(std::move(wasTaken)) {}

    std::string claim(const std::string &stem);
    /// Marks a name as taken that was not made here.
    void reserve(std::string_view name) { m_claimed.emplace(name); }

private:
    Test m_wasTaken;
    absl::flat_hash_set<std::string> m_claimed;
    absl::flat_hash_map<std::string, int> m_lastNumbers;
};

/// A new value's name occurs nowhere in the model, so that a query for it finds one node. The model
/// and the graph must outlive these.
FreshNames freshValueNames(const Model &model);
FreshNames freshNodeNames(const Graph &graph);

} // namespace smith
