// Turns an editor's changes into the next snapshot.
#include "core/base/text.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/graph/mentions.h"
#include "core/model/graph/topological_order.h"
#include "core/model/graph/verify_index.h"

namespace smith {
namespace {

bool haveSameFields(const auto &a, const auto &b)
{
    return &a.proto() == &b.proto() ||
           a.proto().SerializeAsString() == b.proto().SerializeAsString();
}

} // namespace

class Commit
{
public:
    explicit Commit(GraphEditor &editor) : m_editor(editor), m_tables(editor.m_tables) {}

    Result<Committed> run()
    {
        m_editor.sweepDeadConstants();
        TRY(checkTrainingReads());
        dropStaleDeclarations();
        TRY(checkNewReads());
        renameInGradients();
        for (const NodeId node : m_editor.m_drafts | std::views::keys)
            m_touched[m_editor.graphOf(node)].push_back(node);
        for (const NodeId node : m_editor.m_erased)
            m_touched[m_editor.graphOf(node)].push_back(node);

        m_model = std::make_shared<Model>(*m_editor.m_model);
        // A subgraph has a higher id than the graph around it, and has to be finished first.
        for (std::uint32_t number = m_tables.graphCount(); number-- > 0;)
            commitGraph({number});
        commitHeader();
        recordChanges();
        const bool isChanged = m_model->graph != m_editor.m_snapshot->graph ||
                               m_model->functions != m_editor.m_snapshot->functions ||
                               m_changes.hasHeaderChanged;
        if (!isChanged)
            return Committed{m_editor.m_snapshot, {}};
        if (GraphEditor::verifiesCommits)
            verifyIndex(m_editor, *m_model);
        return Committed{m_model, std::move(m_changes)};
    }

private:
    Result<> checkTrainingReads() const
    {
        for (const ValueId value : m_editor.m_undefined) {
            if (m_editor.kind(value) == ValueKind::Undefined && m_editor.isUsedInTraining(value))
                return fail(ErrorCode::Refused,
                            "the model's training information reads {}, which would be gone",
                            inQuotes(m_editor.name(value)));
        }
        return {};
    }

    void dropStaleDeclarations()
    {
        for (const ValueId value : m_editor.m_undefined) {
            if (m_editor.kind(value) != ValueKind::Undefined ||
                m_tables[m_editor.graphOf(value)].isErased)
                continue;
            m_editor.dropDeclarations(value, Role::ValueInfo);
            if (!m_editor.graph(m_editor.graphOf(value)).proto().quantization_annotation().empty())
                m_gone[m_editor.graphOf(value)].insert(m_editor.name(value));
        }
    }

    // A new node stands before the old one whose position it has.
    std::pair<std::size_t, std::size_t> placeOf(NodeId node)
    {
        const NodeEntry &entry = m_tables[node];
        if (entry.isNew && !m_ranks.contains(node)) {
            for (const NodeId added : m_tables[entry.graph].newNodes.at(entry.position))
                m_ranks.emplace(added, m_ranks.size());
        }
        return {entry.position, entry.isNew ? m_ranks.at(node) : SIZE_MAX};
    }

    Result<> checkRead(NodeId reader, ValueId value)
    {
        if (m_editor.kind(value) == ValueKind::Undefined)
            return {};
        const GraphId graph = m_editor.graphOf(value);
        const NodeId ancestor = m_editor.ancestorIn(graph, reader);
        ENSURE(ancestor);
        if (ancestor != reader &&
            m_tables.find(m_editor.graphOf(reader), m_editor.name(value)) != value)
            return fail(
                ErrorCode::Refused,
                "a subgraph has a value {} of its own, which would hide the outer one; rename "
                "one of them first",
                inQuotes(m_editor.name(value)));
        if (const NodeId producer = m_editor.producer(value);
            producer && placeOf(producer) >= placeOf(ancestor) &&
            !m_editor.m_graphsToSort.contains(graph))
            m_disordered.insert(graph);
        return {};
    }

    Result<> checkNewReads()
    {
        for (const NodeSlot read : m_editor.m_newReads) {
            if (!m_tables[read.node].isErased)
                TRY(checkRead(read.node, m_editor.input(read.node, read.slot)));
        }
        for (const NodeId node : m_editor.m_drafts | std::views::keys) {
            if (!m_tables[node].isNew || m_tables[node].isErased)
                continue;
            for (const ValueId value : m_editor.reads(node))
                TRY(checkRead(node, value));
        }
        const GraphIndex before(*m_editor.m_snapshot);
        for (const GraphId graph : m_disordered) {
            // An order that was wrong already is not this edit's to change, nor an old cycle its
            // fault.
            const TopologicalOrder old =
                !m_tables[graph].isNew
                    ? topologicalOrder(before, before.graphAt(m_editor.pathOf(graph)))
                    : TopologicalOrder{.isFileOrder = true};
            if (!old.hasCycle() && topologicalOrder(m_editor, graph).hasCycle())
                return fail(ErrorCode::Refused,
                            "a node would depend on its own output, which is a cycle");
            if (old.isFileOrder)
                m_editor.m_graphsToSort.insert(graph);
        }
        return {};
    }

    Renaming renamingIn(GraphId graph) const
    {
        return [this, graph](const std::string &name) {
            for (GraphId scope = graph; scope; scope = m_editor.parentOf(scope)) {
                if (const auto former = m_editor.m_formerNames.find({scope, name});
                    former != m_editor.m_formerNames.end())
                    return std::string(m_editor.name(former->second));
                if (m_tables.findLocal(scope, name))
                    break;
            }
            return name;
        };
    }

    void renameInGradients()
    {
        if (m_editor.m_formerNames.empty())
            return;
        for (const NodeId node : m_editor.allNodes()) {
            if (m_editor.node(node).is({trainingDomain, "Gradient"}))
                renameInGradient(m_editor.draftOf(node), renamingIn(m_editor.graphOf(node)));
        }
    }

    // Null for an erased node, and the old record for a draft that came to be equal to it.
    Ref<Node> finalRecord(NodeId node) const
    {
        const NodeEntry &entry = m_tables[node];
        if (entry.isErased)
            return nullptr;
        const auto draft = m_editor.m_drafts.find(node);
        if (entry.isNew)
            return draft->second;
        const Ref<Node> &old = m_editor.graph(entry.graph).nodes[entry.position];
        const bool isSame =
            draft == m_editor.m_drafts.end() ||
            (draft->second->attributes == old->attributes && haveSameFields(*draft->second, *old));
        return isSame ? old : draft->second;
    }

    // Nothing if they are as they were.
    std::optional<SharedList<Node>> finalNodes(GraphId graph)
    {
        std::vector<NodeId> touched = std::move(m_touched[graph]);
        std::ranges::sort(touched, {}, [&](NodeId node) { return placeOf(node); });
        touched.erase(std::ranges::unique(touched).begin(), touched.end());
        std::vector<SharedList<Node>::Splice> splices;
        for (const NodeId node : touched) {
            const NodeEntry &entry = m_tables[node];
            Ref<Node> record = finalRecord(node);
            if (entry.isNew ? !record : record && record.get() != entry.record)
                continue;
            if (record && entry.isNew)
                m_changes.created.push_back(record->id);
            else if (record && !m_editor.m_modified.contains(node))
                m_changes.rewired.push_back(record->id);
            else if (record)
                m_changes.modified.push_back(record->id);
            splices.push_back({entry.position, !entry.isNew, std::move(record)});
        }
        if (m_editor.m_graphsToSort.contains(graph)) {
            return SharedList<Node>(
                topologicalOrder(m_editor, graph).nodes |
                std::views::transform([&](NodeId node) { return finalRecord(node); }) |
                std::ranges::to<std::vector>());
        }
        if (splices.empty())
            return std::nullopt;
        SharedList<Node> nodes = m_editor.graph(graph).nodes;
        nodes.apply(splices);
        return nodes;
    }

    // Null if it is as it was.
    Ref<Graph> finalGraph(GraphId id)
    {
        const GraphEntry &entry = m_tables[id];
        auto graph = std::make_shared<Graph>(*entry.record);
        bool isChanged = false;
        if (auto nodes = finalNodes(id)) {
            graph->nodes = *std::move(nodes);
            isChanged = true;
        }
        const auto take = [&](const auto &draft, auto &list) {
            list = draft.result();
            isChanged = isChanged || (draft.isChanged() && !std::ranges::equal(list, draft.base()));
        };
        take(entry.initializers, graph->initializers);
        take(entry.sparseInitializers, graph->sparseInitializers);
        take(entry.list(Role::Input), graph->inputs);
        take(entry.list(Role::Output), graph->outputs);
        take(entry.list(Role::ValueInfo), graph->valueInfos);
        if (!graph->proto().quantization_annotation().empty() &&
            (m_gone.contains(id) || !m_editor.m_formerNames.empty())) {
            updateAnnotations(graph->mutableProto(), m_gone[id], renamingIn(id));
            isChanged = isChanged || !haveSameFields(*graph, *entry.record);
        }
        return isChanged ? graph : nullptr;
    }

    void commitGraph(GraphId id)
    {
        const GraphEntry &entry = m_tables[id];
        const Ref<Graph> graph = entry.isErased ? nullptr : finalGraph(id);
        if (entry.isErased && entry.path.isFunctionBody())
            m_model->functions[*entry.path.function] = nullptr;
        if (!graph)
            return;
        if (entry.owner) {
            m_editor.draftOf(entry.owner).replaceSubgraphs([&](const Ref<Graph> &inner) {
                return inner == entry.record ? graph : inner;
            });
            m_touched[m_editor.graphOf(entry.owner)].push_back(entry.owner);
        } else if (entry.path.function) {
            Ref<Function> &function = m_model->functions[*entry.path.function];
            function = changedCopy(*function, [&](Function &copy) { takeBody(copy, *graph); });
        } else {
            m_model->graph = graph;
        }
    }

    static void takeBody(Function &function, const Graph &body)
    {
        function.body.nodes = body.nodes;
        function.body.valueInfos = body.valueInfos;
        onnx::FunctionProto &proto = function.mutableProto();
        proto.clear_input();
        proto.clear_output();
        for (const Ref<ValueInfo> &input : body.inputs)
            proto.add_input(input->name());
        for (const Ref<ValueInfo> &output : body.outputs)
            proto.add_output(output->name());
    }

    void commitHeader()
    {
        const Model &old = *m_editor.m_snapshot;
        const std::size_t erased = std::erase(m_model->functions, nullptr);
        m_changes.hasHeaderChanged = erased > 0 ||
                                     m_model->functions.size() != old.functions.size() ||
                                     (m_editor.m_isHeaderTouched && !haveSameFields(*m_model, old));
        if (m_editor.m_formerNames.empty())
            return;
        for (Ref<TrainingInfo> &training : m_model->trainingInfos)
            training = withRenamedValues(*training, renamingIn(m_editor.mainGraph()));
    }

    void recordChanges()
    {
        // A subgraph that was replaced whole may have kept some of its nodes, under their ids.
        absl::flat_hash_map<RecordId, const Node *> arrivals;
        for (std::uint32_t number = 0; number < m_tables.graphCount(); ++number) {
            if (const GraphEntry &graph = m_tables[GraphId{number}];
                graph.isNew && !graph.isErased) {
                for (const Ref<Node> &node : graph.record->nodes)
                    arrivals.emplace(node->id, node.get());
            }
        }
        for (const NodeId node : m_editor.m_erased) {
            const Node &old = m_editor.node(node);
            if (const auto successor = arrivals.extract(old.id);
                successor && successor.mapped() != &old)
                m_changes.modified.push_back(old.id);
            else if (!successor && !m_tables[node].isNew)
                m_changes.erased.push_back(old.id);
        }
        m_changes.created.append_range(arrivals | std::views::keys);
        // A node counts as modified also where only a constant that it reads was changed for it.

        for (const NodeId node : m_editor.m_modified) {
            const RecordId id = m_editor.node(node).id;
            if (!m_tables[node].isErased && !m_editor.m_drafts.contains(node))
                m_changes.modified.push_back(id);
        }
        std::ranges::sort(m_changes.modified);
        std::vector<ValueId> &values = m_editor.m_changedValues;
        std::ranges::sort(values);
        values.erase(std::ranges::unique(values).begin(), values.end());
        for (const ValueId value : values)
            m_changes.values.push_back(m_editor.subjectOf(value));
        m_changes.hasInterfaceChanged = m_editor.m_hasInterfaceChanged;
    }

    GraphEditor &m_editor;
    GraphTables &m_tables;
    std::shared_ptr<Model> m_model;
    ChangeSet m_changes;
    absl::flat_hash_map<GraphId, std::vector<NodeId>> m_touched;
    absl::flat_hash_map<GraphId, NameSet> m_gone;     // of graphs with annotations
    absl::flat_hash_map<NodeId, std::size_t> m_ranks; // of new nodes
    std::set<GraphId> m_disordered;
};

Result<Committed> GraphEditor::commit()
{
    return Commit(*this).run();
}

} // namespace smith
