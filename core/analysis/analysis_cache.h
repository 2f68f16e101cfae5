// The analyses of a document's last few snapshots, so that undo, redo and saving rarely wait for
// the worker. Safe on any thread.
#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/trials/trial_cache.h"

#include <deque>
#include <mutex>

namespace smith {

class AnalysisCache
{
public:
    explicit AnalysisCache(Ref<Model> opened) : m_opened(std::move(opened)) {}

    /// Each blocks while the worker runs, and fails only if cancelled.
    Result<Ref<Analysis>> analysisOf(const Ref<Model> &model, const Progress &progress);
    Result<Assessment> assessmentOf(const Ref<Model> &model, const Progress &progress);

    const Ref<Model> &opened() const { return m_opened; }
    auto analyzer() { return std::bind_front(&AnalysisCache::analysisOf, this); }

private:
    const Ref<Model> m_opened;
    TrialCache m_trials;
    std::mutex m_mutex;
    Ref<Analysis> m_openedAnalysis;
    std::deque<Ref<Analysis>> m_recent;
};

} // namespace smith
