#include "core/runtime/compare/layer_errors.h"

#include "core/base/text.h"
#include "core/model/graph/topological_order.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/conversion.h"
#include "core/model/tensor/float_data.h"
#include "core/runtime/compare/error_shares.h"

#include <cmath>

namespace smith {
namespace {

double lengthOfDifference(const Comparison &found)
{
    if (found.notFiniteInOne > 0)
        return HUGE_VAL;
    return found.largestError == 0
               ? 0
               : std::sqrt(std::max(
                     found.squaresBefore + found.squaresAfter - (2 * found.dotProduct), 0.0));
}

double relativeErrorOf(const Comparison &found)
{
    const double length = lengthOfDifference(found);
    return length == 0 ? 0
                       : length / std::sqrt(found.squaresBefore > 0 ? found.squaresBefore
                                                                    : found.squaresAfter);
}

// What the old model has for a value. It stays on disk.
struct ExactValue
{
    RunValue old;
    const ElementType *newType = nullptr;
    bool isDetached = false;

    Result<RunValue> inNewType() const
    {
        if (old.tensor.type == newType)
            return old;
        if (isComputingFloat(old.tensor.type->code) && isComputingFloat(newType->code))
            return RunValue::of(asFloatType(old.tensor, *newType));
        return convertElements(old.tensor, *newType).transform([](const Converted &converted) {
            return RunValue::of(converted.data);
        });
    }
};

class LayerComparison
{
public:
    LayerComparison(const ModelAndInputs &before, const ModelAndInputs &after,
                    const FormerNames &names, const Progress &progress)
        : m_before(before),
          m_after(after),
          m_names(names),
          m_progress(progress),
          m_quiet{progress.stop},
          m_index(*after.model)
    {}

    Result<std::vector<LayerError>> run() &&
    {
        const std::vector<NodeId> nodes = topologicalOrder(m_index, m_index.mainGraph()).nodes;
        std::vector<ValueId> values;
        for (const NodeId node : nodes) {
            std::ranges::copy_if(
                m_index.outputs(node), std::back_inserter(values), [&](ValueId output) {
                    return output && m_index.constancy(output) == Constancy::Varying &&
                           m_names.contains(m_index.name(output));
                });
        }
        std::vector<ModelDiff::Counterpart> pairs;
        for (const ValueId value : values)
            pairs.push_back(
                {.after = m_index.name(value), .before = m_names.at(m_index.name(value))});
        const auto measurePiece = [&](const Piece &piece) -> Result<bool> {
            const auto rest = std::span(values).subspan(piece.first);
            TRY(measure(rest.first(piece.after.size()), piece));
            TRY(measureOwnErrors(rest.first(piece.after.size())));
            TRY(keepOnlySourcesOf(rest.subspan(piece.after.size())));
            return true;
        };
        TRY_ASSIGN(const std::size_t done,
                   runInPieces(m_before, m_after, pairs, measurePiece, m_progress));
        if (done < values.size() && !m_errors.empty())
            return fail(ErrorCode::Refused, "the models do not run far enough to compare {}",
                        inQuotes(m_index.name(values[done])));

        const IdMap<NodeId, double> shares = sharesOfError(m_index, nodes, m_errors);
        std::vector<LayerError> layers;
        for (const NodeId node : nodes) {
            std::vector<ValueId> outputs(std::from_range, m_index.outputs(node));
            std::erase_if(outputs, [&](ValueId output) { return !m_errors.contains(output); });
            if (outputs.empty())
                continue;
            const auto worstBy = [&](double ValueError::*kind) {
                return std::ranges::max(outputs, {},
                                        [&](ValueId output) { return m_errors.at(output).*kind; });
            };
            const ValueId worst = worstBy(&ValueError::relative);
            const Comparison &found = m_comparisons.at(worst);
            layers.push_back({m_index.node(node).id, m_index.label(node), m_index.node(node).op(),
                              found.largestError, found.cosine(), m_errors.at(worst).relative,
                              m_errors.at(worstBy(&ValueError::own)).own, shares[node]});
        }
        return layers;
    }

private:
    Result<> measure(std::span<const ValueId> values, const Piece &piece)
    {
        for (const auto &[value, old, now] : std::views::zip(values, piece.before, piece.after)) {
            if (now.kind != RunValue::Kind::Tensor || old.kind != RunValue::Kind::Tensor ||
                now.tensor.type->kind != ElementType::Kind::Float ||
                old.tensor.dims != now.tensor.dims || now.tensor.count() == 0)
                continue;
            TRY_ASSIGN(const Comparison found, compareValues(old, now, {}, m_quiet));
            m_comparisons[value] = found;
            m_errors[value] = {relativeErrorOf(found), 0, lengthOfDifference(found)};
            keepExact(value, old, *now.tensor.type);
        }
        return {};
    }

    void keepExact(ValueId value, const RunValue &old, const ElementType &newType)
    {
        const ExactValue exact{old, &newType};
        if (!exact.inNewType())
            return;
        m_exact[value] = exact;
        if (old.tensor.type == &newType)
            return;
        // What reads it in the old type again is not to blame for the rounding in between.
        for (const NodeSlot use : m_index.uses(value)) {
            const Node &reader = m_index.node(use.node);
            if (reader.is("Cast") && m_index.graphOf(use.node) == m_index.mainGraph() &&
                attributeAs<std::int64_t>(reader, "to") == old.tensor.type->code)
                m_exact.try_emplace(m_index.output(use.node), old, old.tensor.type);
        }
    }

    // The nearest values before these that are known from the old model.
    std::vector<ValueId> exactSourcesOf(std::span<const ValueId> values) const
    {
        std::vector<ValueId> sources;
        std::vector<ValueId> pending(std::from_range, values);
        absl::flat_hash_set<ValueId> seen;
        while (!pending.empty()) {
            const NodeId node = m_index.producer(pending.back());
            pending.pop_back();
            for (const ValueId read : node ? m_index.reads(node) : ValueIds()) {
                if (seen.insert(read).second)
                    (m_exact.contains(read) ? sources : pending).push_back(read);
            }
        }
        return sources;
    }

    Result<> keepOnlySourcesOf(std::span<const ValueId> values)
    {
        absl::flat_hash_map<ValueId, ExactValue> kept;
        for (const ValueId source : exactSourcesOf(values)) {
            ExactValue &exact = kept[source] = m_exact.at(source);
            if (!std::exchange(exact.isDetached, true)) {
                TRY_ASSIGN(exact.old, detachedCopy(exact.old));
            }
        }
        m_exact = std::move(kept);
        return {};
    }

    // Runs a copy in which the nodes read the old model's values in place of the new model's own.
    Result<> measureOwnErrors(std::span<const ValueId> batch)
    {
        std::vector<ValueId> values(std::from_range, batch);
        std::erase_if(values, [&](ValueId value) {
            return !m_exact.contains(value) || m_errors.at(value).relative == 0;
        });
        if (values.empty())
            return {};
        NamedValues exactInputs;
        for (const ValueId source : exactSourcesOf(values)) {
            TRY_ASSIGN(RunValue exact, m_exact.at(source).inNewType());
            exactInputs.push_back({std::string(m_index.name(source)), std::move(exact)});
        }
        const std::vector names(std::from_range, values | std::views::transform([&](ValueId value) {
                                                     return m_index.name(value);
                                                 }));
        // A run that fails gives no values. The nodes' own errors then stay 0, and the error is
        // charged to those at which it first shows.
        TRY_ASSIGN(const RunOutcome outcome,
                   runWithSubstitutes(m_after, exactInputs, names, m_quiet));
        for (const auto &[value, result] : std::views::zip(values, outcome.values)) {
            // A node that only moves or picks values gives what the new type has of the old result.
            const ExactValue &exact = m_exact.at(value);
            TRY_ASSIGN(const RunValue rounded, exact.inNewType());
            TRY_ASSIGN(const Comparison toRounded,
                       compareValues(rounded, result.value, {}, m_quiet));
            if (toRounded.unequal == 0 || m_index.isRandom(m_index.producer(value)))
                continue;
            TRY_ASSIGN(const Comparison toOld, compareValues(exact.old, result.value, {}, m_quiet));
            m_errors.at(value).own = relativeErrorOf(toOld);
        }
        return {};
    }

    const ModelAndInputs &m_before;
    const ModelAndInputs &m_after;
    const FormerNames &m_names;
    const Progress &m_progress;
    const Progress m_quiet;
    const GraphIndex m_index;
    absl::flat_hash_map<ValueId, Comparison> m_comparisons;
    absl::flat_hash_map<ValueId, ValueError> m_errors;
    absl::flat_hash_map<ValueId, ExactValue> m_exact;
};

} // namespace

Result<std::vector<LayerError>> compareLayers(const ModelAndInputs &before,
                                              const ModelAndInputs &after, const FormerNames &names,
                                              const Progress &progress)
{
    return LayerComparison(before, after, names, progress).run();
}

FormerNames namesByDiff(const ModelDiff &diff)
{
    FormerNames names;
    for (const ModelDiff::Counterpart &value : diff.counterparts)
        names[value.after] = value.before;
    // A Cast that a change of precision has added is no layer, and counts for the node after it.
    absl::flat_hash_set<RecordId> added;
    for (const Difference &difference : diff.differences) {
        if (difference.kind == Difference::Kind::Added)
            added.insert(difference.node);
    }
    for (const Ref<Node> &node : diff.after->graph->nodes) {
        if (node->is("Cast") && added.contains(node->id))
            names.erase(node->firstOutput());
    }
    return names;
}

FormerNames namesByNode(const Model &before, const Model &after)
{
    absl::flat_hash_map<RecordId, const Node *> oldNodes;
    for (const Ref<Node> &node : before.graph->nodes)
        oldNodes[node->id] = node.get();
    FormerNames names;
    for (const Ref<Node> &node : after.graph->nodes) {
        const auto old = oldNodes.find(node->id);
        if (old == oldNodes.end())
            continue;
        for (const auto &[now, former] :
             std::views::zip(node->proto().output(), old->second->proto().output())) {
            if (!former.empty())
                names[now] = former;
        }
    }
    return names;
}

} // namespace smith
