// What the runtime made of each distinct node, so that after an edit only the new ones are tried.
// Safe on any thread.
#pragma once

#include "core/model/record.h"

#include <absl/container/flat_hash_map.h>

#include <mutex>

namespace smith {

namespace proto {
class TrialResult;
}

class TrialCache
{
public:
    /// Null if it has not been tried.
    Ref<proto::TrialResult> find(std::uint64_t key) const
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_results.find(key);
        return found == m_results.end() ? nullptr : found->second;
    }

    void add(std::uint64_t key, Ref<proto::TrialResult> result)
    {
        const std::scoped_lock lock(m_mutex);
        m_results[key] = std::move(result);
    }

private:
    mutable std::mutex m_mutex;
    absl::flat_hash_map<std::uint64_t, Ref<proto::TrialResult>> m_results;
};

} // namespace smith
