#include "core/analysis/analysis_cache.h"

#include "core/base/process/child_process.h"

namespace smith {

Result<Ref<Analysis>> AnalysisCache::analysisOf(const Ref<Model> &model, const Progress &progress)
{
    {
        const std::scoped_lock lock(m_mutex);
        if (model == m_opened && m_openedAnalysis)
            return m_openedAnalysis;
        if (const auto found = std::ranges::find(m_recent, model, &Analysis::model);
            found != m_recent.end())
            return *found;
    }
    TRY_ASSIGN(Ref<Analysis> analysis, analyze(model, progress, {}, &m_trials));
    // A worker that died gets another chance next time.
    if (!analysis->isComplete)
        return analysis;
    const std::scoped_lock lock(m_mutex);
    if (model == m_opened)
        m_openedAnalysis = analysis;
    else
        m_recent.push_front(analysis);
    m_recent.resize(std::min<std::size_t>(m_recent.size(), 6));
    return analysis;
}

Result<Assessment> AnalysisCache::assessmentOf(const Ref<Model> &model, const Progress &progress)
{
    TRY_ASSIGN(const Ref<Analysis> now, analysisOf(model, progress));
    TRY_ASSIGN(const Ref<Analysis> opened,
               model == m_opened || !now->isComplete ? now : analysisOf(m_opened, progress));
    return assess(now, *opened);
}

} // namespace smith
