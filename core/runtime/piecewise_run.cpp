#include "core/runtime/piecewise_run.h"

#include "core/analysis/analysis.h"
#include "core/analysis/input_sizes.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/summary.h"
#include "core/model/tensor/conversion.h"

namespace smith {
namespace {

using PieceValues = std::optional<std::vector<RunValue>>;

// What it keeps is only a cache: a value that is not there is computed again from the inputs.
class ResumingRun
{
public:
    ResumingRun(const ModelAndInputs &run, const Progress &progress)
        : m_run(run), m_index(*run.model), m_progress(progress)
    {}

    // Nothing if the model does not run that far.
    Result<PieceValues> valuesOf(std::span<const std::string_view> names)
    {
        const Plan plan = planFor(names);
        std::vector<std::string_view> wanted(std::from_range, names);
        for (const ValueId value : plan.toKeep)
            wanted.push_back(m_index.name(value));
        TRY_ASSIGN(RunOutcome outcome, runWithSubstitutes(m_run, plan.known, wanted, m_progress));
        // A few operators load only if the shapes of their inputs are known.
        const bool startsOver = outcome.failure && (!plan.known.empty() || !plan.toKeep.empty());
        if (startsOver) {
            TRY_ASSIGN(outcome, runWithSubstitutes(m_run, {}, names, m_progress));
        }
        if (outcome.failure)
            return std::nullopt;
        m_hasRun.insert(plan.nodes.begin(), plan.nodes.end());
        absl::erase_if(m_kept, [&](const auto &entry) { return !isReadLater(entry.first, {}); });
        for (const auto &[value, result] :
             std::views::zip(plan.toKeep, outcome.values | std::views::drop(names.size()))) {
            if (result.value.kind == RunValue::Kind::Tensor) {
                TRY_ASSIGN(m_kept[value], detachedCopy(result.value));
            }
        }
        return std::vector(std::from_range, outcome.values | std::views::take(names.size()) |
                                                std::views::transform(&NamedValue::value));
    }

private:
    using NodeSet = absl::flat_hash_set<NodeId>;

    struct Plan
    {
        NodeSet nodes;
        NamedValues known;
        std::vector<ValueId> toKeep;
    };

    bool isReadLater(ValueId value, const NodeSet &running) const
    {
        return std::ranges::any_of(m_index.uses(value), [&](NodeSlot use) {
            const NodeId reader = m_index.ancestorIn(m_index.mainGraph(), use.node);
            return !m_hasRun.contains(reader) && !running.contains(reader);
        });
    }

    Plan planFor(std::span<const std::string_view> names) const
    {
        Plan plan;
        std::vector<NodeId> nodes;
        const auto compute = [&](ValueId value) {
            if (const NodeId node = m_index.producer(value); node && plan.nodes.insert(node).second)
                nodes.push_back(node);
        };
        for (const std::string_view name : names)
            compute(m_index.find(m_index.mainGraph(), name));
        absl::flat_hash_set<ValueId> seen;
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t next = 0; next < nodes.size(); ++next) {
            for (const ValueId read : m_index.reads(nodes[next])) {
                if (const auto kept = m_kept.find(read); kept == m_kept.end())
                    compute(read);
                else if (seen.insert(read).second)
                    plan.known.push_back({std::string(m_index.name(read)), kept->second});
            }
        }
        for (const NodeId node : nodes) {
            std::ranges::copy_if(
                m_index.outputs(node), std::back_inserter(plan.toKeep), [&](ValueId output) {
                    return output && m_index.constancy(output) == Constancy::Varying &&
                           isReadLater(output, plan.nodes);
                });
        }
        return plan;
    }

    const ModelAndInputs &m_run;
    const GraphIndex m_index;
    const Progress &m_progress;
    NodeSet m_hasRun;
    absl::flat_hash_map<ValueId, RunValue> m_kept;
};

InputSizes sizesInInputs(const ModelAndInputs &run)
{
    InputSizes sizes = openSizes(*run.model);
    for (const Ref<ValueInfo> &input : realInputs(*run.model->graph)) {
        const auto given = std::ranges::find(run.inputs, input->name(), &NamedValue::name);
        const int rank = input->proto().type().tensor_type().shape().dim_size();
        if (given == run.inputs.end() || std::ssize(given->value.tensor.dims) != rank)
            continue;
        for (int axis = 0; const std::int64_t size : given->value.tensor.dims) {
            if (const auto name = openSizeName(*input, axis++))
                sizes[*name] = size;
        }
    }
    return sizes;
}

// A value whose size depends on the data is taken to be as large as the one before it.
Result<std::vector<std::uint64_t>> expectedElements(const ModelAndInputs &run,
                                                    std::span<const std::string_view> names,
                                                    const Progress &progress)
{
    const Ref<Model> sized = withInputSizes(run.model, sizesInInputs(run));
    TRY_ASSIGN(const Ref<Analysis> analysis, inferTypes(sized, progress));
    const GraphIndex index(*sized);
    std::uint64_t last = 0;
    for (const NamedValue &input : run.inputs)
        last = std::max(last, input.value.tensor.count());
    std::vector<std::uint64_t> counts;
    for (const std::string_view name : names) {
        const ValueId value = index.find(index.mainGraph(), name);
        if (const Inferred *inferred = value ? analysis->inferred(index, value) : nullptr;
            inferred != nullptr && inferred->samples.size() == 1)
            last = elementCount(inferred->samples.front().dims).value_or(last);
        counts.push_back(last);
    }
    return counts;
}

// A run holds a node's input and its output at once, so a piece may take as much.
std::uint64_t elementsPerPiece(std::span<const std::uint64_t> counts)
{
    constexpr std::uint64_t fewest = 12U << 20U;
    return std::max(fewest, 2 * std::ranges::max(counts));
}

std::size_t countWithin(std::span<const std::uint64_t> counts, std::uint64_t budget)
{
    std::size_t length = 0;
    for (; length < counts.size() && counts[length] <= budget; ++length)
        budget -= counts[length];
    return length;
}

} // namespace

Result<std::size_t> runInPieces(const ModelAndInputs &before, const ModelAndInputs &after,
                                std::span<const ModelDiff::Counterpart> values,
                                const std::function<Result<bool>(const Piece &)> &visit,
                                const Progress &progress)
{
    if (values.empty())
        return 0;
    using Names = std::vector<std::string_view>;
    const Names oldNames(std::from_range,
                         values | std::views::transform(&ModelDiff::Counterpart::before));
    const Names newNames(std::from_range,
                         values | std::views::transform(&ModelDiff::Counterpart::after));
    const Progress quiet{progress.stop};
    TRY_ASSIGN(const std::vector<std::uint64_t> counts, expectedElements(before, oldNames, quiet));
    const std::uint64_t budget = elementsPerPiece(counts);
    ResumingRun oldRun(before, quiet);
    ResumingRun newRun(after, quiet);
    std::size_t done = 0;
    // A piece that fails is tried with fewer values, to get as near to the failure as can be.
    for (std::size_t most = 4096; done < values.size() && most > 0;) {
        const std::size_t length =
            std::min(most, countWithin(std::span(counts).subspan(done), budget));
        TRY_ASSIGN(PieceValues news, newRun.valuesOf(std::span(newNames).subspan(done, length)));
        TRY_ASSIGN(PieceValues olds,
                   news ? oldRun.valuesOf(std::span(oldNames).subspan(done, length))
                        : std::nullopt);
        if (!olds || !news) {
            most = length / 2;
            continue;
        }
        TRY_ASSIGN(const bool goesOn, visit({done, *std::move(olds), *std::move(news)}));
        done += length;
        TRY(progress.advance(done, values.size()));
        if (!goesOn)
            break;
    }
    return done;
}

Result<RunOutcome> runWithSubstitutes(const ModelAndInputs &run, const NamedValues &substitutes,
                                      std::span<const std::string_view> wanted,
                                      const Progress &progress, bool optimizes)
{
    GraphEditor editor(run.model);
    const GraphId main = editor.mainGraph();
    NamedValues inputs = run.inputs;
    std::vector<Ref<ValueInfo>> declarations = editor.declarations(main, Role::Input);
    for (const NamedValue &substitute : substitutes) {
        inputs.push_back({editor.freshValueName("onnxsmith_given"), substitute.value});
        declarations.push_back(
            changedCopy(*untypedDeclaration(inputs.back().name), [&](ValueInfo &info) {
                info.mutableProto().mutable_type()->mutable_tensor_type()->set_elem_type(
                    substitute.value.tensor.type->code);
            }));
    }
    editor.setInterface(main, Role::Input, declarations);
    for (const auto &[substitute, input] :
         std::views::zip(substitutes, inputs | std::views::drop(run.inputs.size()))) {
        for (const NodeSlot use : editor.uses(editor.find(main, substitute.name)))
            editor.setInput(use.node, use.slot, editor.find(main, input.name));
    }
    TRY_ASSIGN(const Committed fed, editor.commit());
    RunOptions options{.givesOutputs = false, .optimizes = optimizes, .sharesBuffers = false};
    for (const std::string_view name : wanted)
        options.probes.push_back({fed.model->graph->id, std::string(name)});
    return runModel(fed.model, inputs, options, progress);
}

Result<RunValue> detachedCopy(const RunValue &tensor)
{
    if (tensor.tensor.strings)
        return tensor;
    return convertElements(tensor.tensor, *tensor.tensor.type).transform([](const Converted &copy) {
        return RunValue::of(copy.data);
    });
}

} // namespace smith
