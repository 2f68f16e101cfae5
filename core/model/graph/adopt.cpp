#include "core/model/graph/adopt.h"

#include "core/base/text.h"
#include "core/model/graph/mentions.h"
#include "core/model/graph/topological_order.h"

namespace smith {
namespace {

FreshNames freshFunctionNames(const Model &model)
{
    NameSet names;
    for (const Ref<Function> &function : model.functions)
        names.insert(function->proto().name());
    return FreshNames(
        [names = std::move(names)](const std::string &name) { return names.contains(name); });
}

class Adoption
{
public:
    Adoption(GraphEditor &editor, Place place, const GraphIndex &source, ValueMap &values)
        : m_editor(editor), m_place(place), m_source(source), m_values(values)
    {}

    Result<NodeId> adoptNode(NodeId node)
    {
        absl::flat_hash_map<std::string, std::string> names;
        for (const ValueId read : m_source.reads(node)) {
            TRY_ASSIGN(const ValueId value, counterpartOf(read));
            names.emplace(m_source.name(read), m_editor.name(value));
        }
        TRY_ASSIGN(const Ref<Node> copy, withNewIds(node, m_place.graph));
        if (hidesARead(node, names))
            return fail(ErrorCode::Refused,
                        "a subgraph of {} hides a value that the node also reads",
                        m_source.label(node));
        auto record =
            std::make_shared<Node>(*withRenamedValues(*copy, [&](const std::string &name) {
                return names.contains(name) ? names.at(name)
                                            : names[name] = m_editor.freshValueName(name);
            }));
        if (!record->name().empty())
            record->mutableProto().set_name(m_editor.freshNodeName(m_place.graph, record->name()));
        const NodeId adopted = m_editor.insert(m_place, *record);
        m_place = m_editor.after(adopted);
        for (const auto &[old, now] :
             std::views::zip(m_source.outputs(node), m_editor.outputs(adopted))) {
            if (old)
                m_values[old] = now;
        }
        return adopted;
    }

    /// Copying one may bring more.
    Result<> adoptFunctions()
    {
        std::vector<Ref<Function>> functions;
        while (!m_pendingFunctions.empty()) {
            const std::size_t position = m_pendingFunctions.back();
            m_pendingFunctions.pop_back();
            auto function = std::make_shared<Function>(*m_source.model().functions[position]);
            function->mutableProto().set_name(m_functionNames.at(position));
            TRY(renumber(function->body, m_source.bodyOf(position), m_editor.mainGraph()));
            functions.push_back(function);
        }
        m_editor.addFunctions(functions);
        return {};
    }

private:
    Result<ValueId> counterpartOf(ValueId read)
    {
        if (const auto known = m_values.find(read); known != m_values.end())
            return known->second;
        const auto tensor = m_source.storedTensor(read);
        if (!tensor || m_source.constancy(read) != Constancy::Constant)
            return fail(ErrorCode::Refused, "nothing takes the place of {}",
                        inQuotes(m_source.name(read)));
        const ValueId constant =
            m_editor.constant(m_place, std::string(m_source.name(read)), *tensor);
        if (m_editor.producer(constant))
            m_place = m_editor.after(constant);
        return m_values[read] = constant;
    }

    // A subgraph's value that hides a read takes that read's new name. It must not then hide a
    // second read that was given the same value.
    bool hidesARead(NodeId node, const absl::flat_hash_map<std::string, std::string> &reads) const
    {
        return std::ranges::any_of(m_source.subgraphs(node), [&](GraphId inner) {
            return std::ranges::any_of(m_source.values(inner),
                                       [&](ValueId value) {
                                           const auto hidden = reads.find(m_source.name(value));
                                           return hidden != reads.end() &&
                                                  std::ranges::count(reads | std::views::values,
                                                                     hidden->second) > 1;
                                       }) ||
                   std::ranges::any_of(m_source.nodes(inner), [&](NodeId innerNode) {
                       return hidesARead(innerNode, reads);
                   });
        });
    }

    Result<> importOperator(NodeId node, GraphId target)
    {
        const OpKey op = m_source.node(node).key();
        const auto theirs = m_source.opset(m_source.graphOf(node), op.domain);
        m_editor.importDomain(target, op.domain, theirs);
        const std::int64_t ours = m_editor.opset(target, op.domain).value_or(0);
        if (theirs && registeredSchema(op, *theirs) != registeredSchema(op, ours))
            return fail(ErrorCode::Refused,
                        "{} is not the same at opsets {} and {}; convert one of the models first",
                        printable(op.name), *theirs, ours);
        return {};
    }

    // A function that the editor's model shares with the source is called as it is.
    const std::string &nameOfFunction(std::size_t position)
    {
        const Ref<Function> &function = m_source.model().functions[position];
        const auto [entry, isNew] = m_functionNames.try_emplace(position, function->proto().name());
        const auto namesake = m_editor.findFunction(
            {function->proto().domain(), function->proto().name()}, function->proto().overload());
        if (isNew && (!namesake || m_editor.model().functions[*namesake] != function)) {
            if (!m_freshFunctionNames)
                m_freshFunctionNames = freshFunctionNames(m_editor.model());
            entry->second = m_freshFunctionNames->claim(entry->second);
            m_pendingFunctions.push_back(position);
        }
        return entry->second;
    }

    Result<> renumber(Graph &copy, GraphId graph, GraphId target)
    {
        copy.id = m_editor.newId();
        std::vector<Ref<Node>> nodes;
        for (const NodeId node : m_source.nodes(graph)) {
            TRY_ASSIGN(nodes.emplace_back(), withNewIds(node, target));
        }
        copy.nodes = SharedList<Node>(std::move(nodes));
        return {};
    }

    Result<Ref<Node>> withNewIds(NodeId node, GraphId target)
    {
        TRY(importOperator(node, target));
        auto copy = std::make_shared<Node>(m_source.node(node));
        copy->id = m_editor.newId();
        if (const auto function = m_source.calledFunction(node))
            copy->mutableProto().set_op_type(nameOfFunction(*function));
        std::deque<Ref<Graph>> subgraphs;
        for (const GraphId inner : m_source.subgraphs(node)) {
            const auto graph = std::make_shared<Graph>(m_source.graph(inner));
            TRY(renumber(*graph, inner, target));
            subgraphs.push_back(graph);
        }
        copy->replaceSubgraphs(
            [next = subgraphs.begin()](const Ref<Graph> &) mutable { return *next++; });
        return copy;
    }

    GraphEditor &m_editor;
    Place m_place;
    const GraphIndex &m_source;
    ValueMap &m_values;
    std::map<std::size_t, std::string> m_functionNames; // by position in the source
    std::vector<std::size_t> m_pendingFunctions;
    std::optional<FreshNames> m_freshFunctionNames; // few copies need them
};

} // namespace

Result<std::vector<NodeId>> adopt(GraphEditor &editor, Place place, const GraphIndex &source,
                                  std::span<const NodeId> nodes, ValueMap &values)
{
    std::vector<NodeId> adopted;
    if (nodes.empty())
        return adopted;
    const absl::flat_hash_set<NodeId> chosen(nodes.begin(), nodes.end());
    Adoption adoption(editor, place, source, values);
    for (const NodeId node : topologicalOrder(source, source.graphOf(nodes.front())).nodes) {
        if (chosen.contains(node)) {
            TRY_ASSIGN(adopted.emplace_back(), adoption.adoptNode(node));
        }
    }
    ENSURE(adopted.size() == chosen.size());
    TRY(adoption.adoptFunctions());
    return adopted;
}

} // namespace smith
