#include "core/runtime/compare/compared_run.h"

#include "core/base/text.h"

namespace smith {
namespace {

using PairedValues = std::vector<std::pair<const NamedValue *, const NamedValue *>>;

PairedValues pairedByName(const NamedValues &olds, const NamedValues &news,
                          std::span<const NamePair> pairs)
{
    const auto byName = [](const NamedValues &values) {
        absl::flat_hash_map<std::string_view, const NamedValue *> found;
        for (const NamedValue &value : values)
            found.try_emplace(value.name, &value);
        return found;
    };
    auto oldsByName = byName(olds);
    auto newsByName = byName(news);
    PairedValues paired;
    for (const auto &[old, now] : pairs)
        paired.emplace_back(old.empty() ? nullptr : oldsByName[old],
                            now.empty() ? nullptr : newsByName[now]);
    return paired;
}

} // namespace

Agreement ComparedRun::agreement() const
{
    if (oldFailure || newFailure)
        return oldFailure && newFailure ? Agreement::Inconclusive : Agreement::Different;
    std::optional<Agreement> worst;
    for (const ComparedValue &value : values)
        worst = std::max(worst, value.agreement());
    return worst.value_or(Agreement::Inconclusive);
}

const ComparedValue *ComparedRun::firstDifference() const
{
    const auto found = std::ranges::find(values, Agreement::Different, &ComparedValue::agreement);
    return found != values.end() ? &*found : nullptr;
}

Finding ComparedRun::finding(const GraphIndex &after) const
{
    using Kind = Finding::Kind;
    if (oldFailure && oldFailure->isOfMachine)
        return {Kind::Failed, "on the model before the edit, " + describeFailure(*oldFailure)};
    if (oldFailure)
        return {Kind::Unknown, "the model did not run on random inputs before the edit: " +
                                   describeFailure(*oldFailure)};
    if (newFailure && newFailure->isModelsFault)
        return {Kind::Different, "the model ran before, and now fails: " + newFailure->message,
                newFailure->node};
    if (newFailure)
        return {Kind::Failed, describeFailure(*newFailure)};
    if (const ComparedValue *value = firstDifference()) {
        const NodeId producer = after.producer(after.find(after.mainGraph(), value->name));
        return {Kind::Different,
                formatted("the output {} would change: {}", printable(value->name),
                          value->deviation->excess),
                producer ? after.node(producer).id : 0};
    }
    const auto tells = [](const ComparedValue &value) {
        return value.agreement().value_or(Agreement::Inconclusive) != Agreement::Inconclusive;
    };
    return std::ranges::any_of(values, tells)
               ? Finding{Kind::Same}
               : Finding{Kind::Unknown, "on random inputs its results are empty or not finite"};
}

Result<ComparedRun> compareRuns(const RunOutcome &before, const RunOutcome &after,
                                const Allowance &allowance,
                                std::optional<std::span<const NamePair>> pairs,
                                const Progress &progress)
{
    ComparedRun run{before.failure, after.failure};
    if (before.failure || after.failure)
        return run;
    PairedValues paired;
    if (pairs) {
        paired = pairedByName(before.values, after.values, *pairs);
    } else {
        for (const auto &[old, now] : std::views::zip(before.values, after.values))
            paired.emplace_back(&old, &now);
    }
    for (const auto &[old, now] : paired) {
        if (old == nullptr && now == nullptr)
            continue;
        ComparedValue &value = run.values.emplace_back((now != nullptr ? now : old)->name,
                                                       std::nullopt, now != nullptr);
        if (old != nullptr && now != nullptr) {
            TRY_ASSIGN(value.deviation, deviationOf(old->value, now->value, allowance, progress));
        }
    }
    return run;
}

} // namespace smith
