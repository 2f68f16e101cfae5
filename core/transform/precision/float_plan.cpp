#include "core/transform/precision/float_plan.h"

#include "core/analysis/patterns/block.h"
#include "core/model/graph/topological_order.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/float_data.h"

#include <set>

namespace smith {
namespace {

bool isControlFlow(const Node &node)
{
    return isOneOf(node, {"If", "Loop", "Scan"});
}

// Runtimes run it in integers, as long as no Cast comes between.
bool isQuantizedLayer(const GraphIndex &index, NodeId node)
{
    const NodeId source = index.producer(index.input(node, 0));
    const auto quantizes = [&](NodeSlot use) { return isQuantizing(index.node(use.node)); };
    const auto leadsToQuantizing = [&](NodeSlot use) {
        return quantizes(use) ||
               (isOneOf(index.node(use.node), {"Relu", "Clip"}) &&
                std::ranges::any_of(index.uses(index.output(use.node)), quantizes));
    };
    const std::vector<NodeSlot> uses = index.uses(index.output(node));
    if (source && isOneOf(index.node(node), {"Relu", "Clip"}) &&
        !isDequantization(index.node(source)))
        return std::ranges::any_of(uses, quantizes) &&
               !isOneOf(index.node(source), {"Relu", "Clip"}) && isQuantizedLayer(index, source);
    return source && isDequantization(index.node(source)) &&
           std::ranges::any_of(uses, leadsToQuantizing);
}

} // namespace

FloatPlan::FloatPlan(const GraphIndex &index, const Analysis &analysis, const FloatRequest &request)
    : m_index(index), m_request(request), m_narrows(request.type.bits < 32)
{
    constexpr int firstOpsetWithLayerNorm = 17;
    std::vector<Block> layerNorms;
    for (const GraphId graph : index.graphs()) {
        for (const ValueId value : index.values(graph)) {
            const auto stored = index.storedTensor(value);
            const Inferred *inferred = analysis.inferred(index, value);
            m_types[value] =
                stored ? elementTypeOf(*stored)
                       : (inferred != nullptr ? inferred->type.tensor_type().elem_type() : 0);
            classify(value);
        }
        for (const Block &block : m_narrows ? findBlocks(index, graph) : std::vector<Block>()) {
            for (const NodeId node : categoryOf(block.kind) == Category::Normalization
                                         ? block.nodes
                                         : std::vector<NodeId>())
                m_causes[node] = stays::inNorm;
            if (block.kind == BlockKind::LayerNorm && index.opset(graph) >= firstOpsetWithLayerNorm)
                layerNorms.push_back(block);
        }
    }
    if (m_narrows) {
        keepWhatBecomesIndices();
        keepWhatCancels();
    }
    planGraph(index.mainGraph());
    // What leads only to nodes that stay should not be rounded on the way.
    for (const NodeId node : m_order | std::views::reverse) {
        const ValueId output = index.output(node);
        const bool isFree =
            index.node(node).is("Cast") || (output && m_roles[output] == ValueRole::Settled);
        if (m_narrows && m_converts[node] && isFree && isWantedAsItIs(output))
            m_converts[node] = false;
    }
    if (m_narrows)
        spareCastsAroundMoves();
    for (const Block &norm : layerNorms)
        matchScaleToInput(norm);
}

// ONNX Runtime makes one operator of the nodes and of a Cast that only they read. That operator
// takes its input and its scale in one type.
void FloatPlan::matchScaleToInput(const Block &norm)
{
    const ValueId input = norm.valueOf(m_index, "x");
    const NodeId producer = m_index.producer(input);
    const bool arrivesNew = producer ? givesNewType(producer, m_index.slotOf(input))
                                     : convertsInterfaceOf(m_index.graphOf(input)) && fits(input);
    const bool sharesCast = std::ranges::any_of(m_index.uses(input), [&](NodeSlot use) {
        return wantsNewType(use) == false && !std::ranges::contains(norm.nodes, use.node);
    });
    const std::array ends{norm.placeOf("scale").node, norm.placeOf("bias").node};
    const auto mayConvert = [&](NodeId node) {
        return !node || (m_causes[node] == stays::inNorm && fits(m_index.output(node)) &&
                         std::ranges::all_of(m_index.inputs(node),
                                             [this](ValueId value) { return fits(value); }));
    };
    if (!arrivesNew || sharesCast || !ends[0] || !std::ranges::all_of(ends, mayConvert))
        return;
    for (const NodeId node : ends | std::views::filter([](NodeId end) { return bool(end); })) {
        m_converts[node] = true;
        m_causes[node] = {};
    }
}

bool FloatPlan::isConcerned(ValueId value) const
{
    return isComputingFloat(m_types[value]) && m_types[value] != m_request.type.code;
}

void FloatPlan::stay(NodeId node, std::string_view cause, std::optional<ValueRole> roleOfOutputs)
{
    m_converts[node] = false;
    if (m_causes[node].empty())
        m_causes[node] = cause;
    for (const ValueId output : roleOfOutputs ? m_index.outputs(node) : ValueIds()) {
        if (isConcerned(output))
            m_roles[output] = std::max(m_roles[output], roleOfOutputs.value_or(ValueRole::Data));
    }
}

void FloatPlan::planGraph(GraphId graph)
{
    for (const NodeId node : topologicalOrder(m_index, graph).nodes) {
        if (!m_index.storedTensor(m_index.output(node)))
            planNode(node);
    }
}

bool FloatPlan::slotTakesNewType(const SlotSchema *slot) const
{
    return slot != nullptr && std::ranges::contains(slot->elementTypes, m_request.type.code);
}

bool FloatPlan::isAllowedBySchema(NodeId node) const
{
    const Ref<OperatorSchema> schema = m_index.schema(node);
    const Node &record = m_index.node(node);
    const ValueIds inputs = m_index.inputs(node);
    const auto isUntyped = [&](ValueId value) { return value && m_types[value] == 0; };
    if (!schema || std::ranges::any_of(inputs, isUntyped) ||
        std::ranges::any_of(m_index.outputs(node), isUntyped))
        return false;
    if (isControlFlow(record) || isOneOf(record, {"Cast", "ConstantOfShape"}))
        return slotTakesNewType(schema->output(0));
    const auto first =
        std::ranges::find_if(inputs, [&](ValueId input) { return isConcerned(input); });
    // An attribute that names a type would have to follow, and runtimes lack those kernels.
    return !record.hasSubgraphs() && factsOf(record.key()).details.outputTypeAttribute.empty() &&
           first != inputs.end() &&
           slotTakesNewType(schema->input(static_cast<std::size_t>(first - inputs.begin())));
}

void FloatPlan::planNode(NodeId node)
{
    const Node &record = m_index.node(node);
    const auto concerned = std::views::filter([this](ValueId value) { return isConcerned(value); });
    const std::vector<ValueId> floats(std::from_range, m_index.inputs(node) | concerned);
    const ValueIds outputs = m_index.outputs(node);
    const bool givesFloats =
        std::ranges::any_of(outputs, [this](ValueId value) { return isConcerned(value); });
    const bool takesAnyType = record.is("Cast") || factsOf(record.key()).has(Trait::ReadsOnlyShape);
    if (!givesFloats && (floats.empty() || takesAnyType)) {
        m_causes[node] = {};
        return planSubgraphs(node);
    }
    m_order.push_back(node);
    m_converts[node] = m_causes[node].empty();
    if (const auto kept = m_request.kept.find(record.id); kept != m_request.kept.end())
        stay(node, m_causes[node] = kept->second);
    if (m_narrows && (isQuantizing(record) || isQuantizedLayer(m_index, node)))
        stay(node, stays::asQuantization);
    if (m_narrows)
        followRoles(node, floats);
    if (!isAllowedBySchema(node))
        stay(node, stays::bySchema);
    planSubgraphs(node);
}

// What is out of range in one turn of a loop may come back in the next.
void FloatPlan::planSubgraphs(NodeId node)
{
    const auto isUnfit = [this](ValueId value) { return !fits(value); };
    for (const GraphId body : m_index.subgraphs(node)) {
        const std::vector<ValueId> inputs = m_index.declaredValues(body, Role::Input);
        const std::vector<ValueId> outputs = m_index.declaredValues(body, Role::Output);
        const auto markInputs = [&] {
            for (const ValueId input : inputs) {
                if (isConcerned(input))
                    m_roles[input] = ValueRole::OutOfRange;
            }
        };
        const bool startsUnfit = std::ranges::any_of(m_index.inputs(node), isUnfit) ||
                                 std::ranges::any_of(inputs, isUnfit);
        if (startsUnfit)
            markInputs();
        planGraph(body);
        const bool endsUnfit = std::ranges::any_of(outputs, isUnfit);
        if (startsUnfit || endsUnfit)
            stay(node, stays::outOfRange, ValueRole::OutOfRange);
        if (endsUnfit && !startsUnfit && !inputs.empty()) {
            markInputs();
            planGraph(body);
        }
    }
}

std::optional<bool> FloatPlan::wantsNewType(NodeSlot use) const
{
    const Node &record = m_index.node(use.node);
    if (record.is("Cast") || factsOf(record.key()).has(Trait::ReadsOnlyShape))
        return std::nullopt;
    // The corners of a region are positions.
    if (!m_converts[use.node] || (m_narrows && record.is("Resize") && use.slot > 0))
        return false;
    return slotTakesNewType(m_index.schema(use.node)->input(use.slot));
}

bool FloatPlan::givesNewType(NodeId node, std::size_t slot) const
{
    if (!m_converts[node] || !isConcerned(m_index.output(node, slot)))
        return false;
    const Node &record = m_index.node(node);
    if (isControlFlow(record) || isOneOf(record, {"Cast", "ConstantOfShape"}))
        return true;
    const Ref<OperatorSchema> schema = m_index.schema(node);
    const SlotSchema *output = schema->output(slot);
    return slotTakesNewType(output) &&
           std::ranges::contains(schema->inputs, output->typeVariable, &SlotSchema::typeVariable);
}

bool FloatPlan::convertsInterfaceOf(GraphId graph) const
{
    return graph == m_index.mainGraph() ? m_request.convertsInterface
                                        : m_converts[m_index.ownerOf(graph)];
}

bool FloatPlan::isWantedAsItIs(ValueId value) const
{
    return (m_index.isDeclaredAs(value, Role::Output) &&
            !convertsInterfaceOf(m_index.graphOf(value))) ||
           std::ranges::any_of(m_index.uses(value), [&](NodeSlot use) {
               return m_index.node(use.node).is("Cast") ? !m_converts[use.node]
                                                        : wantsNewType(use) == false;
           });
}

// Nodes that only move data work in either type. Each connected group of them takes the one that
// needs fewer Casts at its edge.
void FloatPlan::spareCastsAroundMoves()
{
    const auto isMove = [&](NodeId node) {
        return node && m_converts[node] &&
               factsOf(m_index.node(node).key()).has(Trait::MovesData) &&
               std::ranges::none_of(m_index.inputs(node), [&](ValueId input) {
                   return isConcerned(input) && m_roles[input] != ValueRole::Settled &&
                          m_index.storedTensor(input);
               });
    };
    IdMap<NodeId, bool> isSeen;
    for (const NodeId start : m_order) {
        if (isSeen[start] || !isMove(start))
            continue;
        std::vector group{start};
        isSeen[start] = true;
        std::set<std::pair<ValueId, bool>>
            edges; // each value, with whether the other side has the new type
        const auto meet = [&](ValueId value, NodeId other, std::optional<bool> hasNewType) {
            if (!isMove(other) && hasNewType)
                edges.emplace(value, *hasNewType);
            else if (isMove(other) && !std::exchange(isSeen[other], true))
                group.push_back(other);
        };
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way
        for (std::size_t next = 0; next < group.size(); ++next) {
            for (const ValueId input : m_index.inputs(group[next])) {
                const NodeId producer = m_index.producer(input);
                if (isConcerned(input) && !m_index.storedTensor(input))
                    meet(input, producer,
                         producer ? givesNewType(producer, m_index.slotOf(input))
                                  : convertsInterfaceOf(m_index.graphOf(input)));
            }
            for (const ValueId output : m_index.outputs(group[next])) {
                for (const NodeSlot use : m_index.uses(output))
                    meet(output, use.node, wantsNewType(use));
                if (m_index.isDeclaredAs(output, Role::Output))
                    meet(output, {}, convertsInterfaceOf(m_index.graphOf(output)));
            }
        }
        if (2 * std::ranges::count(edges | std::views::values, true) < std::ssize(edges))
            std::ranges::for_each(group, [&](NodeId node) { m_converts[node] = false; });
    }
}

} // namespace smith
