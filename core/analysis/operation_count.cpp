#include "core/analysis/operation_count.h"

#include "core/analysis/graph_shapes.h"
#include "core/analysis/symbolic/einsum_equation.h"
#include "core/base/text.h"
#include "core/io/reader.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/constants.h"

#include <QScopedValueRollback>

#include <cmath>

namespace smith {
namespace {

// A size that is no number is NaN, which makes all that is computed from it NaN too.
using Extents = std::vector<double>;

double volumeOf(std::span<const double> extents)
{
    return std::ranges::fold_left(extents, 1.0, std::multiplies());
}

struct GraphShapes
{
    const Analysis &analysis;
    const GraphIndex &index;

    std::optional<Extents> of(ValueId value) const
    {
        return sizesOf(analysis, index, value).transform([](const SizeProducts &sizes) {
            return Extents(std::from_range,
                           sizes | std::views::transform([](const SizeProduct &size) {
                               return std::optional<double>(size.number()).value_or(NAN);
                           }));
        });
    }
};

class NodeExtents
{
public:
    NodeExtents(const GraphIndex &index, NodeId id, const GraphShapes &shapes)
        : node(index.node(id)), m_index(index), m_id(id), m_shapes(shapes)
    {}

    const Node &node;

    Extents input(std::size_t slot) const
    {
        return m_shapes.of(m_index.input(m_id, slot)).value_or(Extents(8, NAN));
    }
    double outputVolume() const
    {
        return volumeOf(m_shapes.of(m_index.output(m_id)).value_or(Extents{NAN}));
    }
    double outputSize(std::size_t slot, std::size_t axis) const
    {
        const Extents extents = m_shapes.of(m_index.output(m_id, slot)).value_or(Extents());
        return axis < extents.size() ? extents[axis] : NAN;
    }

    /// A negative axis counts from the end.
    double size(std::size_t slot, std::ptrdiff_t axis) const
    {
        const Extents extents = input(slot);
        const auto index = static_cast<std::size_t>(axis < 0 ? axis + std::ssize(extents) : axis);
        return index < extents.size() ? extents[index] : NAN;
    }
    double number(std::string_view name, double fallback) const
    {
        const auto value = attributeAs<std::int64_t>(node, name);
        return value ? static_cast<double>(*value) : fallback;
    }

private:
    const GraphIndex &m_index;
    NodeId m_id;
    const GraphShapes &m_shapes;
};

double countConvolution(const NodeExtents &at)
{
    const std::size_t weight = factsOf(at.node.key()).details.secondOperand;
    return at.outputVolume() * volumeOf(at.input(weight)) / at.size(weight, 0);
}

double countTransposedConvolution(const NodeExtents &at)
{
    return volumeOf(at.input(0)) * volumeOf(at.input(1)) / at.size(1, 0);
}

double countProduct(const NodeExtents &at)
{
    return at.outputVolume() * at.size(0, at.number("transA", 0) != 0 ? -2 : -1);
}

double countRecurrence(const NodeExtents &at)
{
    return at.size(0, 0) * at.size(0, 1) * (volumeOf(at.input(1)) + volumeOf(at.input(2)));
}

// Each query meets each key, and each weight each value.
double countAttention(const NodeExtents &at)
{
    const double keys = at.size(1, -2) + (at.node.input(4).empty() ? 0 : at.size(4, -2));
    return (volumeOf(at.input(0)) + at.outputVolume()) * keys;
}

// The keys are in heads or not, or packed with the queries. Earlier ones come from the cache.
double countMultiHeadAttention(const NodeExtents &at)
{
    const bool isPacked = at.node.input(1).empty();
    const double added = isPacked ? at.size(0, 1) : at.size(1, at.input(1).size() == 4 ? 2 : 1);
    const double keys = added + (at.node.input(6).empty() ? 0 : at.size(6, 2));
    return ((isPacked ? at.outputVolume() : volumeOf(at.input(0))) + at.outputVolume()) * keys;
}

double countGroupQueryAttention(const NodeExtents &at)
{
    const double total = at.outputSize(1, 2);
    const double cached = at.node.input(3).empty() ? 0 : at.size(3, 2);
    return 2 * at.outputVolume() * (std::isnan(total) ? cached + at.size(0, 1) : total);
}

double countProjectingAttention(const NodeExtents &at)
{
    const std::size_t past = at.node.op() == "QAttention" ? 8 : 4;
    const double keys = at.size(0, 1) + (at.node.input(past).empty() ? 0 : at.size(past, 3));
    return (volumeOf(at.input(0)) * at.size(1, 1)) + (2 * at.outputVolume() * keys);
}

// An Einsum multiplies once for each combination of the letters' values.
double countEinsum(const NodeExtents &at)
{
    if (at.node.inputCount() != 2)
        return at.node.inputCount() < 2 ? 0 : NAN;
    const auto equation = parseEinsum(attributeAs<std::string>(at.node, "equation").value_or(""), 2,
                                      [&](std::size_t slot) { return std::ssize(at.input(slot)); });
    std::map<char, double> sizes;
    for (const std::size_t slot : {0UZ, 1UZ}) {
        if (!equation || equation->operands[slot].size() != at.input(slot).size())
            return NAN;
        for (const auto &[label, extent] :
             std::views::zip(equation->operands[slot], at.input(slot))) {
            double &size = sizes.try_emplace(label, 1).first->second;
            size = size == 1 ? extent : size;
        }
    }
    return volumeOf(sizes | std::views::values | std::ranges::to<std::vector>());
}

using CountRule = double (*)(const NodeExtents &);

CountRule countRuleFor(const Node &node)
{
    const OperatorFacts &facts = factsOf(node.key());
    if (facts.has(Trait::Convolves))
        return node.is("ConvTranspose") ? countTransposedConvolution : countConvolution;
    if (facts.has(Trait::MultipliesMatrices))
        return countProduct;
    if (facts.has(Trait::Recurrent))
        return countRecurrence;
    static const RuleTable<CountRule> rules{
        {"Attention", countAttention},
        {"CausalConvWithState", countTransposedConvolution}, // each input meets each tap once
        {"Einsum", countEinsum},
        {{microsoftDomain, "Attention"}, countProjectingAttention},
        {{microsoftDomain, "GroupQueryAttention"}, countGroupQueryAttention},
        {{microsoftDomain, "MultiHeadAttention"}, countMultiHeadAttention},
        {{microsoftDomain, "QAttention"}, countProjectingAttention},
    };
    const CountRule *rule = rules.find(node.key());
    return rule != nullptr ? *rule : nullptr;
}

class OperationCounter
{
public:
    explicit OperationCounter(const Analysis &analysis)
        : m_analysis(analysis), m_index(*analysis.model)
    {}

    OperationCount count()
    {
        OperationCount result;
        result.byId.resize(m_analysis.model->lastId + 1);
        const GraphShapes shapes(m_analysis, m_index);
        for (const NodeId node : m_index.nodes(m_index.mainGraph())) {
            const CountRule rule = ruleFor(node);
            const double count = rule != nullptr ? rule({m_index, node, shapes}) : 0;
            const std::string_view reason =
                std::isnan(count) ? "its shapes are not known" : whyUncountable(node);
            if (!reason.empty() && (rule == nullptr || std::isnan(count)))
                result.uncounted[std::string(reason)].push_back(m_index.node(node).id);
            result.total += result.ofNode.emplace_back(std::isnan(count) ? 0 : count);
            record(node, result.ofNode.back(), shapes, result);
        }
        return result;
    }

private:
    CountRule ruleFor(NodeId node) const
    {
        return m_index.calledFunction(node) ? nullptr : countRuleFor(m_index.node(node));
    }

    void record(NodeId node, double count, const GraphShapes &shapes, OperationCount &result) const
    {
        result.totalWithBodies += result.byId.at(m_index.node(node).id) =
            std::isnan(count) ? 0 : count;
        for (const GraphId body : m_index.subgraphs(node)) {
            for (const NodeId inner : m_index.nodes(body)) {
                const CountRule rule = ruleFor(inner);
                record(inner, rule != nullptr ? rule({m_index, inner, shapes}) : 0, shapes, result);
            }
        }
    }

    bool mayHaveOperations(GraphId graph)
    {
        // Set first, so that a function that calls itself ends.
        const auto [entry, isNew] = m_graphs.try_emplace(graph, false);
        if (const QScopedValueRollback depth(m_depth, m_depth + 1); isNew) {
            entry->second = m_depth > maxGraphDepth ||
                            std::ranges::any_of(m_index.nodes(graph), [&](NodeId node) {
                                return countRuleFor(m_index.node(node)) != nullptr ||
                                       !whyUncountable(node).empty();
                            });
        }
        return entry->second;
    }

    std::string_view whyUncountable(NodeId node)
    {
        if (const auto function = m_index.calledFunction(node))
            return mayHaveOperations(m_index.bodyOf(*function)) ? "it calls a function" : "";
        for (const GraphId inner : m_index.subgraphs(node)) {
            if (mayHaveOperations(inner))
                return "only a run tells how often its body runs";
        }
        const OperatorFacts &facts = factsOf(m_index.node(node).key());
        if (!facts.isKnown())
            return "its operator is not known";
        const bool isOpaque = facts.category == Category::Control && !facts.key.domain.empty();
        return facts.category == Category::Layer || isOpaque ? "there is no rule for its operator"
                                                             : "";
    }

    const Analysis &m_analysis;
    const GraphIndex m_index;
    std::map<GraphId, bool> m_graphs;
    int m_depth = 0;
};

} // namespace

OperationCount countOperations(const Analysis &analysis)
{
    return OperationCounter(analysis).count();
}

std::string describeSizes(const InputSizes &sizes)
{
    return joined(sizes, ", ", [](const auto &entry) {
        return formatted("{} = {}", printable(entry.first), entry.second);
    });
}

} // namespace smith
