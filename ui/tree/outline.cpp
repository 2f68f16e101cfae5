#include "ui/tree/outline.h"

#include "core/base/text.h"
#include "core/graph/module_tree.h"
#include "core/model/summary.h"
#include "core/query/query.h"
#include "core/tensor/type_text.h"

#include <QHash>

namespace smith {
namespace {

using ItemKind = OutlineItem::Kind;

class OutlineBuilder
{
public:
    OutlineBuilder(Outline &outline, std::span<const QueryTerm> terms)
        : m_outline(outline), m_model(*outline.model), m_index(m_model), m_terms(terms)
    {}

    void addWholeModel()
    {
        add(0, ItemKind::Model, "Model", printable(m_model.graph->proto().name()), 0);
        addValues(0, *m_model.graph, ItemKind::Input);
        const std::size_t nodes =
            add(0, ItemKind::Section, "Nodes", grouped(countNodes(m_model)), 0);
        addNodes(nodes, m_index.mainGraph());
        addValues(0, *m_model.graph, ItemKind::Weight);
        addValues(0, *m_model.graph, ItemKind::Output);
        if (m_model.functions.empty())
            return;
        const std::size_t functions =
            add(0, ItemKind::Section, "Functions", grouped(m_model.functions.size()), 0);
        for (std::size_t position = 0; const Ref<Function> &function : m_model.functions) {
            const Graph &body = function->body;
            addNodes(add(functions, ItemKind::Function, function->proto().name(),
                         grouped(body.nodes.size()), body.id),
                     m_index.bodyOf(position++));
        }
    }

    void addMatches(std::span<const NodePath> paths)
    {
        addValues(0, *m_model.graph, ItemKind::Input);
        if (!paths.empty()) {
            const std::size_t section =
                add(0, ItemKind::Section, "Nodes", grouped(paths.size()), 0);
            for (const NodePath &path : paths)
                addNode(section, nodeAt(m_model, path));
        }
        std::optional<std::size_t> weights;
        forEachGraph(m_model, [&](const GraphPath &, const Graph &graph) {
            weights = addValues(0, graph, ItemKind::Weight, weights);
        });
        addValues(0, *m_model.graph, ItemKind::Output);
        for (const std::size_t section : m_outline.items.front().children)
            m_outline.matchCount += m_outline.items[section].children.size();
    }

private:
    std::size_t add(std::size_t parent, ItemKind kind, std::string label, std::string detail,
                    RecordId graph)
    {
        std::vector<OutlineItem> &items = m_outline.items;
        const std::size_t key =
            qHashMulti(items[parent].key, kind, std::hash<std::string>{}(label));
        const int row = static_cast<int>(items[parent].children.size());
        items[parent].children.push_back(items.size());
        items.push_back(
            {kind, std::move(label), std::move(detail), nullptr, graph, key, parent, row});
        return items.size() - 1;
    }

    std::size_t addNode(std::size_t parent, const Node &node)
    {
        const std::size_t item = add(parent, ItemKind::Node, {}, {}, 0);
        m_outline.items[item].node = &node;
        m_outline.items[item].key += node.id;
        return item;
    }

    // The section is made for the first value, and returned.
    std::optional<std::size_t> addValues(std::size_t parent, const Graph &graph, ItemKind kind,
                                         std::optional<std::size_t> section = std::nullopt)
    {
        const auto addValue = [&](const std::string &name, const auto &typed) {
            if (!matchesValueName(m_terms, name))
                return;
            const char *other = kind == ItemKind::Output ? "Outputs" : "Weights";
            if (!section)
                section = add(parent, ItemKind::Section, kind == ItemKind::Input ? "Inputs" : other,
                              {}, 0);
            add(*section, kind, name, formatType(typed), graph.id);
        };
        if (kind == ItemKind::Input) {
            for (const Ref<ValueInfo> &input : realInputs(graph))
                addValue(input->name(), input->proto().type());
        } else if (kind == ItemKind::Output) {
            for (const Ref<ValueInfo> &output : graph.outputs)
                addValue(output->name(), output->proto().type());
        } else {
            for (const Ref<Tensor> &weight : graph.initializers)
                addValue(weight->name(), *weight);
            for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
                addValue(weight->name(), *weight);
        }
        if (section)
            m_outline.items[*section].detail = grouped(m_outline.items[*section].children.size());
        return section;
    }

    void addNodes(std::size_t parent, GraphId id)
    {
        const Graph &graph = m_index.graph(id);
        const ModuleTree tree = buildModuleTree(m_index, id);
        // A module's row stands where its first node would.
        std::vector<std::size_t> itemOfModule(tree.modules.size(), 0);
        itemOfModule.front() = parent;
        const auto itemOf = [&](const auto &self, std::size_t index) -> std::size_t {
            const ModuleTree::Module &module = tree.modules[index];
            if (itemOfModule[index] == 0) {
                itemOfModule[index] = add(self(self, module.parent), ItemKind::Module, module.name,
                                          grouped(module.nodeCount), graph.id);
            }
            return itemOfModule[index];
        };
        for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
            const std::size_t item = addNode(itemOf(itemOf, tree.moduleOfNode[position]), *node);
            if (node->hasSubgraphs())
                addSubgraphs(item, m_index.nodeAt(id, position));
            ++position;
        }
    }

    void addSubgraphs(std::size_t parent, NodeId node)
    {
        for (const GraphId id : m_index.subgraphs(node)) {
            const Graph &graph = m_index.graph(id);
            const SubgraphStep step = m_index.pathOf(id).steps.back();
            const Attribute &attribute = *m_index.node(node).attributes[step.attribute];
            const std::string suffix = attribute.graph ? "" : std::format("[{}]", step.graph);
            const std::size_t item = add(parent, ItemKind::Subgraph, attribute.name() + suffix,
                                         grouped(graph.nodes.size()), graph.id);
            addValues(item, graph, ItemKind::Input);
            addNodes(item, id);
            addValues(item, graph, ItemKind::Weight);
            addValues(item, graph, ItemKind::Output);
        }
    }

    Outline &m_outline;
    const Model &m_model;
    const GraphIndex m_index;
    std::span<const QueryTerm> m_terms;
};

bool isValueItem(const OutlineItem &item)
{
    return item.kind == ItemKind::Input || item.kind == ItemKind::Output ||
           item.kind == ItemKind::Weight;
}

bool isGraphItem(const OutlineItem &item)
{
    return item.kind == ItemKind::Subgraph || item.kind == ItemKind::Function;
}

void collectNodes(const Outline &outline, std::size_t index, std::vector<RecordId> &ids)
{
    const OutlineItem &item = outline.items[index];
    if (item.node != nullptr) {
        ids.push_back(item.node->id);
    } else if (item.kind == ItemKind::Module || item.kind == ItemKind::Section) {
        for (const std::size_t child : item.children)
            collectNodes(outline, child, ids);
    }
}

} // namespace

Selection Outline::selectionOf(std::span<const std::size_t> chosen) const
{
    if (chosen.size() == 1) {
        const OutlineItem &item = items[chosen.front()];
        if (isValueItem(item))
            return Selection::ofValue(item.graph, item.label);
        if (isGraphItem(item))
            return Selection::ofGraph(item.graph);
    }
    std::vector<RecordId> ids;
    for (const std::size_t index : chosen)
        collectNodes(*this, index, ids);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    const bool isModule = chosen.size() == 1 && items[chosen.front()].kind == ItemKind::Module;
    return Selection::ofNodes(std::move(ids), isModule ? items[chosen.front()].label : "");
}

std::vector<std::size_t> Outline::itemsOf(const Selection &selection) const
{
    const auto isSelected = [&](const OutlineItem &item) {
        switch (selection.kind) {
        case Selection::Kind::Nodes:
            return item.node != nullptr &&
                   std::ranges::binary_search(selection.nodes, item.node->id);
        case Selection::Kind::Value:
            return isValueItem(item) && item.graph == selection.graph &&
                   item.label == selection.value;
        case Selection::Kind::Graph:
            return isGraphItem(item) && item.graph == selection.graph;
        case Selection::Kind::Model:
            break;
        }
        return item.kind == ItemKind::Model;
    };
    // A module stands for its nodes if they are all selected.
    std::vector<bool> isWhole(items.size());
    for (std::size_t index = items.size(); index-- > 1;) {
        isWhole[index] =
            items[index].kind == ItemKind::Module
                ? std::ranges::all_of(items[index].children,
                                      [&](std::size_t child) -> bool { return isWhole[child]; })
                : isSelected(items[index]);
    }
    std::vector<std::size_t> found;
    for (std::size_t index = 1; index < items.size(); ++index) {
        const std::size_t parent = items[index].parent;
        if (isWhole[index] && (items[parent].kind != ItemKind::Module || !isWhole[parent]) &&
            (found.empty() || selection.kind == Selection::Kind::Nodes))
            found.push_back(index);
    }
    return found;
}

Result<Outline> buildOutline(const Ref<Model> &model, const std::string &filter,
                             const std::unordered_set<RecordId> &editedNodes,
                             const Problems &problems)
{
    Outline outline{model, std::string(trimmed(filter))};
    if (outline.filter.empty()) {
        OutlineBuilder(outline, {}).addWholeModel();
    } else {
        TRY_ASSIGN(const std::vector<NodePath> paths, findNodes(*model, outline.filter));
        const auto terms =
            parseQuery(outline.filter)
                .value_or(std::vector<QueryTerm>{{QueryTerm::Kind::Word, outline.filter}});
        OutlineBuilder(outline, terms).addMatches(paths);
    }
    std::unordered_map<RecordId, Severity> severities;
    for (const Problem &problem : problems)
        severities.try_emplace(problem.subject.node, problem.severity); // errors come first
    for (OutlineItem &item : outline.items | std::views::drop(1) | std::views::reverse) {
        if (item.node != nullptr || item.kind == ItemKind::Model) {
            const RecordId id = item.node != nullptr ? item.node->id : 0;
            item.isEdited = item.isEdited || editedNodes.contains(id);
            if (const auto found = severities.find(id); found != severities.end())
                item.severity = std::max(item.severity, std::optional(found->second));
        }
        OutlineItem &parent = outline.items[item.parent];
        parent.isEdited = parent.isEdited || item.isEdited;
        parent.severity = std::max(parent.severity, item.severity);
    }
    return outline;
}

} // namespace smith
