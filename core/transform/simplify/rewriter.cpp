#include "core/transform/simplify/rewriter.h"

#include "core/model/graph/dead_code.h"
#include "core/model/graph/mentions.h"
#include "core/model/graph/topological_order.h"

namespace smith {
namespace {

NameSet namesSpokenFor(const GraphEditor &editor)
{
    NameSet names = annotationParameters(*editor.snapshot());
    for (const GraphId graph : editor.graphs()) {
        for (const auto &annotation : editor.graph(graph).proto().quantization_annotation())
            names.insert(annotation.tensor_name());
        if (!editor.parentOf(graph))
            continue;
        for (const ValueId value : editor.values(graph)) {
            if (editor.find(editor.parentOf(graph), editor.name(value)))
                names.insert(editor.name(value));
        }
    }
    return names;
}

void appendInOrder(const GraphIndex &index, GraphId graph, std::vector<NodeId> &all)
{
    for (const NodeId node : topologicalOrder(index, graph).nodes) {
        all.push_back(node);
        for (const GraphId inner : index.subgraphs(node))
            appendInOrder(index, inner, all);
    }
}

} // namespace

Rewriter::Rewriter(GraphEditor &editor, const Analysis &analysis, RewriteScope &scope,
                   const Progress &progress)
    : KnownValues(editor, analysis),
      m_editor(editor),
      m_scope(scope),
      m_progress(progress),
      m_spokenFor(namesSpokenFor(editor)),
      m_isFixed(findFixedNodes(analysis))
{
    for (const NodeId node : editor.allNodes()) {
        if (!m_isFixed[node])
            continue;
        for (const ValueId output : editor.outputs(node))
            editor.keep(output);
    }
}

IdMap<NodeId, bool> Rewriter::findFixedNodes(const Analysis &analysis) const
{
    absl::flat_hash_set<RecordId> wrong;
    for (const Problem &problem : analysis.problems) {
        if (problem.severity == Severity::Error && problem.rule != ProblemKind::DuplicateNodeName)
            wrong.insert(problem.subject.node);
    }
    for (const Analysis::Conflict &conflict : analysis.conflicts)
        wrong.insert(conflict.node);

    const auto isTaken = [this](ValueId value) { return isSpokenFor(value); };
    IdMap<NodeId, bool> isFixed;
    for (const NodeId id : m_editor.allNodes()) {
        const Node &node = m_editor.node(id);
        // There a new constant could only be a Constant node, which holds no integers yet.
        const GraphId graph = m_editor.graphOf(id);
        const bool cannotStore = m_editor.opset(graph) < 9 && !m_editor.canHaveInitializers(graph);
        isFixed[id] =
            cannotStore || !analysis.reached(node.id) || wrong.contains(node.id) ||
            node.refersToCaller() || m_scope.leftAlone.contains(node.id) ||
            (m_scope.selection && node.id <= m_scope.lastOldId &&
             !m_scope.selection->contains(node.id)) ||
            (!m_spokenFor.empty() && (std::ranges::any_of(m_editor.reads(id), isTaken) ||
                                      std::ranges::any_of(m_editor.outputs(id), isTaken)));
    }
    return isFixed;
}

bool Rewriter::isPlain(NodeId node) const
{
    return mayChange(node) && m_editor.node(node).key().domain.empty() && m_editor.output(node) &&
           m_editor.opset(m_editor.graphOf(node)).value_or(0) >= 7 &&
           !m_editor.calledFunction(node);
}

bool Rewriter::isPinned(ValueId value) const
{
    return m_editor.isDeclaredAs(value, Role::Output) || isSpokenFor(value) ||
           (m_scope.selection && std::ranges::any_of(m_editor.uses(value), [&](NodeSlot use) {
                return !mayChange(use.node);
            }));
}

NodeId Rewriter::ownProducer(NodeId reader, std::size_t slot) const
{
    const ValueId input = m_editor.input(reader, slot);
    const NodeId producer = m_editor.producer(input);
    return isPlain(producer) && m_editor.graphOf(producer) == m_editor.graphOf(reader) &&
                   m_editor.useCount(input, 2) == 1
               ? producer
               : NodeId();
}

bool Rewriter::replace(ValueId from, ValueId to)
{
    if (isSpokenFor(from) || isSpokenFor(to))
        return false;
    if (isPinned(from)) {
        if (!m_editor.producer(from) || !m_editor.canTakeName(to, from) ||
            !mayChange(m_editor.producer(to)) || isPinned(to))
            return false;
        m_editor.moveOutput(from, to);
    }
    for (const NodeSlot use : m_editor.uses(from))
        enqueue(use.node);
    m_editor.replaceAllUses(from, to);
    release(from);
    return true;
}

void Rewriter::become(NodeId node, OpKey op, const ValueIds &inputs,
                      std::vector<Ref<Attribute>> attributes)
{
    const ValueIds old = m_editor.inputs(node);
    m_editor.update(node, [&](Node &draft) {
        draft.mutableProto().set_op_type(std::string(op.name));
        draft.mutableProto().clear_input();
        draft.attributes = std::move(attributes);
    });
    for (const auto &[slot, input] : inputs | std::views::enumerate)
        m_editor.setInput(node, static_cast<std::size_t>(slot), input);
    for (const ValueId input : old)
        release(input);
    revisit(node);
}

void Rewriter::setInput(NodeId node, std::size_t slot, ValueId value)
{
    const ValueId old = m_editor.input(node, slot);
    m_editor.setInput(node, slot, value);
    release(old);
    revisit(node);
}

void Rewriter::setWeight(NodeId node, std::size_t slot, const std::string &stem,
                         const Ref<Tensor> &tensor)
{
    const ValueId old = m_editor.input(node, slot);
    const bool isOwn = stored(old) && m_editor.useCount(old, 2) == 1 &&
                       (!m_editor.producer(old) || mayChange(m_editor.producer(old))) &&
                       std::ranges::equal(stored(old)->proto().dims(), tensor->proto().dims());
    if (!isOwn)
        return setInput(node, slot, m_editor.constant(m_editor.before(node), stem, tensor));
    m_editor.setConstantInput(node, slot, stem, tensor);
    forgetContents(old);
    revisit(node);
}

void Rewriter::setAttribute(NodeId node, const std::string &name,
                            const std::optional<AttributeValue> &value)
{
    m_editor.update(node, [&](Node &draft) {
        if (value)
            smith::setAttribute(draft, name, *value);
        else
            std::erase_if(draft.attributes,
                          [&](const Ref<Attribute> &one) { return one->name() == name; });
    });
    revisit(node);
}

void Rewriter::setList(NodeId node, const std::string &name, std::size_t slot,
                       const Numbers &numbers)
{
    if (m_editor.schema(node)->attribute(name) != nullptr)
        setAttribute(node, name, numbers);
    else
        setInput(node, slot, constantList(node, name, numbers));
}

void Rewriter::absorb(NodeId first, NodeId reader)
{
    const std::string name(m_editor.name(m_editor.output(reader)));
    const ValueIds inputs = m_editor.inputs(reader);
    m_editor.erase(reader);
    m_editor.update(first, [&](Node &draft) { draft.mutableProto().set_output(0, name); });
    for (const ValueId input : inputs)
        release(input);
    revisit(first);
}

ValueId Rewriter::renew(ValueId output, const std::string &suffix)
{
    const NodeId node = m_editor.producer(output);
    const std::size_t slot = m_editor.slotOf(output);
    const std::string name = m_editor.freshValueName(std::string(m_editor.name(output)) + suffix);
    m_editor.update(
        node, [&](Node &draft) { draft.mutableProto().set_output(static_cast<int>(slot), name); });
    const ValueId renewed = m_editor.output(node, slot);
    m_editor.replaceAllUses(output, renewed);
    revisit(node);
    return renewed;
}

void Rewriter::store(NodeId node, std::span<const Ref<Tensor>> outputs)
{
    const ValueIds inputs = m_editor.inputs(node);
    const ValueIds values = m_editor.outputs(node);
    revisit(node);
    m_editor.erase(node);
    for (const auto &[value, tensor] : std::views::zip(values, outputs)) {
        if (m_editor.isUsed(value))
            m_editor.defineConstant(m_editor.before(node), value, tensor);
    }
    for (const ValueId input : inputs)
        release(input);
}

void Rewriter::erase(NodeId node)
{
    const ValueIds reads = m_editor.reads(node);
    m_editor.erase(node);
    for (const ValueId read : reads)
        release(read);
}

bool Rewriter::mayErase(NodeId node) const
{
    // An unknown operator may do more than give its outputs.
    return mayChange(node) && m_editor.schema(node);
}

void Rewriter::release(ValueId value)
{
    const ValueIds stillRead = m_editor.isUsed(value)
                                   ? ValueIds{value}
                                   : eraseIfUnread(m_editor, m_editor.producer(value),
                                                   [this](NodeId node) { return mayErase(node); });
    // Most chains wait for a value to have one reader.
    for (const ValueId read : stillRead) {
        if (m_editor.useCount(read, 2) != 1)
            continue;
        for (const NodeSlot use : m_editor.uses(read))
            enqueue(use.node);
    }
}

ValueId Rewriter::constant(NodeId reader, const std::string &stem, const TensorValues &values)
{
    return m_editor.sharedConstant(m_editor.before(reader), stem, tensorOf(values));
}

ValueId Rewriter::constantList(NodeId reader, const std::string &stem, const Numbers &numbers)
{
    return constant(reader, stem, integerValues({std::ssize(numbers)}, numbers));
}

ValueId Rewriter::create(Place place, NodeId like, OpKey op, const ValueIds &inputs,
                         std::vector<Ref<Attribute>> attributes)
{
    const std::string &name = m_editor.node(like).name();
    const NodeId node = m_editor.create(
        place, {op, inputs, formatted("{}_{}", m_editor.node(like).firstOutput(), op.name),
                std::move(attributes), name.empty() ? "" : formatted("{}_{}", name, op.name)});
    enqueue(node);
    return m_editor.output(node);
}

std::vector<NodeId> Rewriter::nodesInOrder() const
{
    std::vector<NodeId> all;
    appendInOrder(m_editor, m_editor.mainGraph(), all);
    for (std::size_t function = 0; function < m_editor.model().functions.size(); ++function)
        appendInOrder(m_editor, m_editor.bodyOf(function), all);
    return all;
}

void Rewriter::enqueue(NodeId node)
{
    if (!std::exchange(m_isPending[node], true))
        m_pending.push_back(node);
}

void Rewriter::revisit(NodeId node)
{
    enqueue(node);
    for (const ValueId output : m_editor.outputs(node)) {
        for (const NodeSlot use : output ? m_editor.uses(output) : std::vector<NodeSlot>())
            enqueue(use.node);
    }
}

NodeId Rewriter::nextToVisit()
{
    if (m_pending.empty())
        return {};
    const NodeId node = m_pending.front();
    m_pending.pop_front();
    m_isPending[node] = false;
    return node;
}

std::uint64_t bytesOfNode(const Node &node)
{
    constexpr std::uint64_t usualAttribute = 16;
    return node.proto().ByteSizeLong() + (usualAttribute * node.attributes.size());
}

TensorValues integerValues(Dims dims, const Numbers &numbers)
{
    return {&int64Type(), std::move(dims), {numbers.begin(), numbers.end()}};
}

} // namespace smith
