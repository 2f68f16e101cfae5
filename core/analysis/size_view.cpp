#include "core/analysis/size_view.h"

#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/tensor/element_type.h"

#include <QtNumeric>

#include <future>

namespace smith {
namespace {

// A tied size is settled once all that it follows from is.
void settleTiedSizes(SizeView &view)
{
    std::map<std::string_view, SizeView::Size *> byKey;
    for (SizeView::Size &size : view.sizes)
        byKey[size.key] = &size;
    for (bool hasChanged = true; hasChanged;) {
        hasChanged = false;
        for (const SizeNeed &need : view.needs) {
            SizeView::Size &size = *byKey.at(need.key);
            if (!need.sources)
                continue;
            size.isTied = true;
            if (!size.isSettled && !view.given.empty() &&
                std::ranges::all_of(*need.sources, [&](const std::string &key) {
                    return byKey.at(key)->isSettled;
                }))
                size.isSettled = hasChanged = true;
        }
    }
}

std::optional<std::uint64_t> bytesAtRunTime(const Analysis &analysis, const GraphIndex &index,
                                            ValueId value)
{
    const Inferred *inferred = analysis.inferred(index, value);
    const ElementType *type =
        inferred != nullptr ? findElementType(inferred->type.tensor_type().elem_type()) : nullptr;
    if (type == nullptr || !inferred->type.tensor_type().has_shape())
        return std::nullopt;
    std::uint64_t count = 1;
    for (const auto &size : inferred->type.tensor_type().shape().dim()) {
        if (!size.has_dim_value() ||
            qMulOverflow(count, static_cast<std::uint64_t>(size.dim_value()), &count))
            return std::nullopt;
    }
    return type->byteCount(count);
}

// Each value lives from the node that makes it to its last reader, and an output to the end.
void addPeakMemory(const Analysis &analysis, RunCost &cost)
{
    const GraphIndex index(*analysis.model);
    const std::vector<NodeId> nodes = index.nodes(index.mainGraph());
    IdMap<ValueId, std::size_t> lastStep;
    for (std::size_t step = 0; step < nodes.size(); ++step) {
        for (const ValueId value : index.reads(nodes[step]))
            lastStep[value] = step;
    }
    for (const ValueId output : index.declaredValues(index.mainGraph(), Role::Output))
        lastStep[output] = nodes.size();

    std::vector<std::uint64_t> freed(nodes.size() + 1);
    std::uint64_t alive = 0;
    const auto add = [&](ValueId value, std::size_t step) {
        if (!value || index.storedTensor(value))
            return;
        const auto bytes = bytesAtRunTime(analysis, index, value);
        cost.unsizedValues += bytes ? 0 : 1;
        alive += bytes.value_or(0);
        freed[std::max(step, lastStep[value])] += bytes.value_or(0);
        cost.peakBytes = std::max(cost.peakBytes, alive);
    };
    for (const ValueId input : index.declaredValues(index.mainGraph(), Role::Input))
        add(input, 0);
    for (std::size_t step = 0; step < nodes.size(); ++step) {
        for (const ValueId output : index.outputs(nodes[step]))
            add(output, step);
        alive -= freed[step];
    }
}

} // namespace

// The model's own analysis is better where it says the same, since trials have corrected it.
Ref<Analysis> SizeView::shapesOr(const Ref<Analysis> &plain) const
{
    const bool isPlain = given.empty() && std::ranges::all_of(sizes, [](const Size &size) {
                             return size.alias == size.key;
                         });
    return isPlain || !analysis->isComplete ? plain : analysis;
}

InputSizes SizeView::numbers() const
{
    InputSizes all;
    for (const Size &size : sizes)
        all[size.key] = size.number;
    return all;
}

std::string SizeView::describeNumbers() const
{
    return joined(sizes, ", ",
                  [](const Size &size) { return formatted("{} = {}", size.alias, size.number); });
}

std::vector<std::string> SizeView::describeNeeds() const
{
    std::vector<std::pair<std::string, std::string>> namesBySentence;
    for (const SizeNeed &need : needs) {
        const std::string &alias = std::ranges::find(sizes, need.key, &Size::key)->alias;
        if (need.sentence.starts_with("must") && !namesBySentence.empty() &&
            namesBySentence.back().second == need.sentence)
            namesBySentence.back().first += " and " + alias;
        else
            namesBySentence.emplace_back(alias, need.sentence);
    }
    return {std::from_range, namesBySentence | std::views::transform([](const auto &entry) {
                                 return entry.first + " " + entry.second;
                             })};
}

Result<Ref<SizeView>> viewAtSizes(const Ref<Model> &model, const InputSizes &given,
                                  const InputSizes &likely, const Progress &progress,
                                  const SizeView *earlier)
{
    auto view = std::make_shared<SizeView>(model, given);
    if (likely.empty())
        return view;
    InputSizes numbers = given;
    numbers.insert_range(likely);
    if (earlier != nullptr && earlier->model == model && given.size() == likely.size()) {
        view->needs = earlier->needs;
    } else {
        AliasedSizes aliased =
            inferWithAliases(model, numbers, {std::from_range, given | std::views::keys}, progress);
        TRY(progress.advance(0, 0));
        numbers = std::move(aliased.fitted);
        view->needs = std::move(aliased.needs);
        view->analysis = aliased.analysis;
    }
    for (const auto &[key, alias] : sizeAliases(*model))
        view->sizes.push_back({key, alias, numbers.at(key), given.contains(key)});
    settleTiedSizes(*view);
    if (given.empty())
        return view;
    for (const SizeView::Size &size : view->sizes) {
        if (!size.isSettled)
            numbers.erase(size.key);
    }
    TRY_ASSIGN(view->analysis, inferTypes(withInputSizes(model, numbers), progress));
    return view;
}

void addSizeProblems(Assessment &assessment, const SizeView &view)
{
    if (view.given.empty() || view.analysis->conflicts.empty())
        return;
    std::vector<std::string> numbers;
    for (const SizeView::Size &size : view.sizes) {
        if (size.isSettled)
            numbers.push_back(formatted("{} = {}", size.alias, size.number));
    }
    const std::set<RecordId> faulty(std::from_range,
                                    assessment.analysis->conflicts |
                                        std::views::transform(&Analysis::Conflict::node));
    for (Problem &problem : assess(view.analysis, *view.analysis).problems) {
        if (problem.rule != ProblemKind::Inference || faulty.contains(problem.subject.node))
            continue;
        problem.message =
            formatted("at {}: {}", elided(joined(numbers, ", "), 120), problem.message);
        assessment.problems.push_back(std::move(problem));
    }
    std::ranges::stable_sort(assessment.problems, std::greater(), &Problem::severity);
}

std::string RunCost::describeOperations() const
{
    if (operations.uncounted.empty())
        return roundedCount(operations.total);
    return operations.total > 0 ? "over " + roundedCount(operations.total) : "unknown";
}

std::string RunCost::describePeak() const
{
    return (unsizedValues > 0 ? "over " : "") + byteSize(peakBytes);
}

Result<Ref<RunCost>> costAt(const SizeView &view, const Ref<Analysis> &plain,
                            const Progress &progress)
{
    Ref<Analysis> analysis = view.sizes.empty() ? plain : view.analysis;
    // With no size given, the view's samples are at its numbers.
    if (!view.isAllSettled())
        analysis =
            view.given.empty()
                ? analysis->atFirstSample(
                      {std::from_range, view.sizes | std::views::transform(&SizeView::Size::alias)})
                : nullptr;
    if (!analysis) {
        TRY_ASSIGN(analysis, inferTypes(withInputSizes(view.model, view.numbers()), progress));
    }
    auto operations = std::async(std::launch::async, countOperations, std::cref(*analysis));
    auto cost = std::make_shared<RunCost>(view.model, OperationCount(), totalWeights(*view.model),
                                          view.describeNumbers());
    addPeakMemory(*analysis, *cost);
    cost->operations = operations.get();
    return cost;
}

} // namespace smith
