#include "core/edit/verdict.h"

#include <future>

namespace smith {

Result<Verdict> judgeEdit(const Ref<Model> &opened, const Ref<Model> &before,
                          const Ref<Model> &after, const Analyzer &analyzer,
                          const Progress &progress)
{
    auto pending = std::async(std::launch::async, analyzer, after, progress);
    TRY_ASSIGN(const Ref<Analysis> first, analyzer(opened, progress));
    TRY_ASSIGN(const Ref<Analysis> earlier, before == opened ? first : analyzer(before, progress));
    TRY_ASSIGN(const Ref<Analysis> now, pending.get());
    const Assessment old = assess(earlier, *first);
    Verdict verdict{assess(now, *first)};
    verdict.addedErrors = addedErrors(old, verdict.after);
    for (const Problem &problem : verdict.after.problems) {
        const auto isSame = [&](const Problem &other) {
            return other.node == problem.node && other.kind == problem.kind;
        };
        if (problem.severity == Severity::Warning &&
            (problem.kind == inferenceKind || problem.kind == doubtKind) &&
            std::ranges::none_of(old.problems, isSame))
            verdict.addedDoubts.push_back(problem);
    }
    return verdict;
}

} // namespace smith
