#include "ui/tree/outline.h"

#include "core/analysis/declared_type.h"
#include "core/analysis/query/query.h"
#include "core/base/natural_order.h"
#include "core/base/text.h"
#include "core/model/graph/module_tree.h"
#include "core/model/modules.h"
#include "core/model/summary.h"
#include "core/model/tensor/tensor_place.h"
#include "core/model/tensor/type_text.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "ui/widgets/elision.h"

#include <QHash>

namespace smith {
namespace {

using ItemKind = OutlineItem::Kind;

class OutlineBuilder
{
public:
    OutlineBuilder(Outline &outline, const OutlineRequest &request,
                   std::span<const QueryTerm> terms)
        : m_outline(outline),
          m_request(request),
          m_model(*outline.model),
          m_index(m_model),
          m_terms(terms)
    {}

    void addWholeModel()
    {
        add(0, ItemKind::Model, "Model", printable(m_model.graph->proto().name()), 0);
        addGraph(0, m_index.mainGraph());
        if (m_model.functions.empty())
            return;
        const std::size_t functions =
            add(0, ItemKind::Section, "Functions", grouped(m_model.functions.size()), 0);
        for (std::size_t position = 0; const Ref<Function> &function : m_model.functions) {
            const Graph &body = function->body;
            const std::size_t item = add(functions, ItemKind::Function, function->proto().name(),
                                         grouped(body.nodes.size()), body.id);
            addGraph(item, m_index.bodyOf(position++));
        }
    }

    void addMatches(std::span<const NodePath> paths)
    {
        addInterface(0, m_index.mainGraph(), ItemKind::Input);
        if (!paths.empty()) {
            const std::size_t section =
                add(0, ItemKind::Section, "Nodes", grouped(paths.size()), 0);
            for (const NodePath &path : paths)
                addNode(section, nodeAt(m_model, path));
            findTellingParts(section);
        }
        std::optional<std::size_t> weights;
        forEachGraph(m_model, [&](const GraphPath &, const Graph &graph) {
            addInitializers(0, weights, graph);
        });
        finishValues(weights);
        addInterface(0, m_index.mainGraph(), ItemKind::Output);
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
        items.push_back({.kind = kind,
                         .label = std::move(label),
                         .detail = std::move(detail),
                         .graph = graph,
                         .key = key,
                         .parent = parent,
                         .row = row});
        return items.size() - 1;
    }

    std::size_t addNode(std::size_t parent, const Node &node)
    {
        const OutlineItem &around = m_outline.items[parent];
        const std::string_view name =
            around.kind == ItemKind::Module ? shortName(node, around.label) : node.name();
        const std::size_t item =
            add(parent, ItemKind::Node, {},
                node.name().empty() ? formatted("→ {}", node.firstOutput())
                                    : std::string(name == node.op() ? "" : name),
                0);
        m_outline.items[item].node = &node;
        m_outline.items[item].key += node.id;
        return item;
    }

    // The section is made for the first value.
    OutlineItem *addValue(std::size_t parent, std::optional<std::size_t> &section, ItemKind kind,
                          const Graph &graph, std::string_view name, const auto &describeType)
    {
        if (!matchesValueName(m_terms, name))
            return nullptr;
        const char *other = kind == ItemKind::Output ? "Outputs" : "Weights";
        if (!section)
            section =
                add(parent, ItemKind::Section, kind == ItemKind::Input ? "Inputs" : other, {}, 0);
        return &m_outline.items[add(*section, kind, std::string(name), describeType(), graph.id)];
    }

    // An exporter's name for a size, such as MatMul_dim_0, says less than inference does.
    std::string typeOfOutput(GraphId graph, const ValueInfo &output) const
    {
        const Inferred *inferred = m_request.assessment
                                       ? m_request.assessment->analysis->inferred(
                                             m_index, m_index.find(graph, output.name()))
                                       : nullptr;
        return formatType(inferred != nullptr ? typeToDeclare(*inferred, output.proto().type())
                                              : output.proto().type());
    }

    void addInterface(std::size_t parent, GraphId id, ItemKind kind)
    {
        const Graph &graph = m_index.graph(id);
        std::optional<std::size_t> section;
        const bool isInput = kind == ItemKind::Input;
        for (const Ref<ValueInfo> &info :
             isInput ? realInputs(graph) : graph.outputs | std::ranges::to<std::vector>())
            addValue(parent, section, kind, graph, info->name(), [&] {
                const ValueId value = m_index.find(id, info->name());
                if (const Inferred *sized = m_request.atSizes && value
                                                ? m_request.atSizes->inferred(m_index, value)
                                                : nullptr)
                    return sized->briefText;
                return isInput ? formatType(info->proto().type()) : typeOfOutput(id, *info);
            });
        finishValues(section);
    }

    void addInitializers(std::size_t parent, std::optional<std::size_t> &section,
                         const Graph &graph)
    {
        const auto addEach = [&](const auto &weights) {
            for (const auto &weight : weights) {
                if (OutlineItem *item =
                        addValue(parent, section, ItemKind::Weight, graph, weight->name(),
                                 [&] { return formatType(*weight); }))
                    item->bytes = sizeOf(weight).bytes;
            }
        };
        addEach(graph.initializers);
        addEach(graph.sparseInitializers);
    }

    // Includes the nodes that have no card, since they only make or rename a constant.
    void addWeights(std::size_t parent, GraphId id, const Diagram &diagram)
    {
        const Graph &graph = m_index.graph(id);
        std::optional<std::size_t> section;
        addInitializers(parent, section, graph);
        absl::flat_hash_map<RecordId, const Diagram::Value *> folded;
        for (const Diagram::Value &value : diagram.values) {
            if (!value.foldedNodes.empty())
                folded[value.foldedNodes.back()] = &value;
        }
        for (const Ref<Node> &node : graph.nodes) {
            const auto found = folded.find(node->id);
            if (found == folded.end())
                continue;
            const Ref<Tensor> &constant = found->second->constant;
            OutlineItem *item =
                addValue(parent, section, ItemKind::Weight, graph, found->second->name,
                         [&] { return formatType(*constant); });
            item->node = node.get();
            item->bytes = node->is("Constant") ? sizeOf(constant).bytes : 0;
        }
        finishValues(section);
        if (section)
            sortWeights(*section);
    }

    void finishValues(std::optional<std::size_t> section)
    {
        if (!section)
            return;
        m_outline.items[*section].detail = grouped(m_outline.items[*section].children.size());
        findTellingParts(*section);
    }

    void findTellingParts(std::size_t parent)
    {
        const std::vector<std::size_t> &children = m_outline.items[parent].children;
        const auto names = children |
                           std::views::transform([&](std::size_t child) -> std::string_view {
                               const OutlineItem &item = m_outline.items[child];
                               return item.kind == ItemKind::Node ? item.detail : item.label;
                           }) |
                           std::ranges::to<std::vector>();
        for (const auto &[child, parts] : std::views::zip(children, tellingParts(names)))
            m_outline.items[child].tellingParts = parts;
    }

    // The row of the columns' titles comes first.
    void sortWeights(std::size_t section)
    {
        using Column = WeightOrder::Column;
        add(section, ItemKind::WeightColumns, "Name", "Type", 0);
        std::vector<OutlineItem> &items = m_outline.items;
        std::vector<std::size_t> &children = items[section].children;
        std::ranges::rotate(children, children.end() - 1);
        const WeightOrder order = m_request.weightOrder;
        const auto isBefore = [&](std::size_t a, std::size_t b) {
            if (order.column == Column::Size)
                return items[a].bytes > items[b].bytes;
            const auto text =
                order.column == Column::Name ? &OutlineItem::label : &OutlineItem::detail;
            return isBeforeNaturally(items[a].*text, items[b].*text);
        };
        if (order.column != Column::None)
            std::ranges::stable_sort(children | std::views::drop(1),
                                     [&](std::size_t a, std::size_t b) {
                                         return order.isReversed ? isBefore(b, a) : isBefore(a, b);
                                     });
        for (int row = 0; const std::size_t child : children)
            items[child].row = row++;
    }

    void addGraph(std::size_t parent, GraphId id)
    {
        const bool isMain = id == m_index.mainGraph();
        const Ref<Diagram> diagram = m_outline.diagrams.emplace_back(
            isMain ? m_request.diagrams->diagramOf(m_outline.model, {})
                   : std::make_shared<const Diagram>(buildDiagram(m_outline.model, m_index, id)));
        if (isMain)
            m_helpers = collapsedDiagram(diagram, {})->hiddenNodes;
        addInterface(parent, id, ItemKind::Input);
        const auto count = static_cast<std::uint64_t>(
            std::ranges::count(diagram->cards, Diagram::Card::Kind::Node, &Diagram::Card::kind));
        const std::size_t constants = m_index.graph(id).nodes.size() - count;
        const std::string counts =
            grouped(count) + (constants > 0 ? " + " + counted(constants, "constant") : "");
        const std::size_t nodes = isMain ? add(0, ItemKind::Section, "Nodes", counts, 0) : parent;
        addMembers(nodes, id, *diagram, 0);
        addHelpers(nodes, id, *diagram);
        addWeights(parent, id, *diagram);
        addInterface(parent, id, ItemKind::Output);
    }

    // Arithmetic on sizes and constants has no cards on the canvas, and one folder here.
    void addHelpers(std::size_t parent, GraphId id, const Diagram &diagram)
    {
        std::optional<std::size_t> folder;
        for (const Diagram::Card &card : diagram.cards) {
            if (card.node == nullptr || !m_helpers.contains(card.node->id))
                continue;
            if (!folder)
                folder =
                    add(parent, ItemKind::Section, "Sizes and constants", {}, m_index.graph(id).id);
            addNode(*folder, *card.node);
        }
        finishValues(folder);
    }

    bool hasOnlyHelpers(const Diagram &diagram, const Diagram::Group &group) const
    {
        return std::ranges::all_of(
            std::span(diagram.cards).subspan(group.first, group.end - group.first),
            [&](const Diagram::Card &card) {
                return card.node != nullptr && m_helpers.contains(card.node->id);
            });
    }

    // The canvas's groups, in its order.
    void addMembers(std::size_t parent, GraphId id, const Diagram &diagram, Index group)
    {
        for (const Diagram::Member member : diagram.groups[group].members) {
            if (member.isGroup) {
                const Diagram::Group &inner = diagram.groups[member.index];
                if (hasOnlyHelpers(diagram, inner))
                    continue;
                const std::size_t item =
                    add(parent, ItemKind::Module,
                        inner.kind == Diagram::Group::Kind::Block && !inner.note.empty()
                            ? inner.name + " " + inner.note
                            : inner.title(),
                        grouped(inner.end - inner.first), m_index.graph(id).id);
                m_outline.items[item].key += inner.key;
                m_outline.items[item].diagram = &diagram;
                m_outline.items[item].group = member.index;
                addMembers(item, id, diagram, member.index);
            } else if (const Diagram::Card &card = diagram.cards[member.index];
                       card.node != nullptr && !m_helpers.contains(card.node->id)) {
                const std::size_t item = addNode(parent, *card.node);
                if (card.node->hasSubgraphs())
                    addSubgraphs(item, m_index.nodeAt(id, card.position));
            }
        }
        findTellingParts(parent);
    }

    void addSubgraphs(std::size_t parent, NodeId node)
    {
        for (const GraphId id : m_index.subgraphs(node)) {
            const Graph &graph = m_index.graph(id);
            const SubgraphStep step = m_index.pathOf(id).steps.back();
            const Attribute &attribute = *m_index.node(node).attributes[step.attribute];
            const std::string suffix = attribute.graph ? "" : formatted("[{}]", step.graph);
            const std::size_t item = add(parent, ItemKind::Subgraph, attribute.name() + suffix,
                                         grouped(graph.nodes.size()), graph.id);
            addGraph(item, id);
        }
    }

    Outline &m_outline;
    const OutlineRequest &m_request;
    const Model &m_model;
    const GraphIndex m_index;
    std::span<const QueryTerm> m_terms;
    absl::flat_hash_set<RecordId> m_helpers; // of the main graph
};

} // namespace

Result<Outline> buildOutline(const OutlineRequest &request)
{
    Outline outline{.model = request.model,
                    .filter = std::string(trimmed(request.filter)),
                    .weightOrder = request.weightOrder};
    if (outline.filter.empty()) {
        OutlineBuilder(outline, request, {}).addWholeModel();
    } else {
        TRY_ASSIGN(const std::vector<NodePath> paths, findNodes(*request.model, outline.filter));
        OutlineBuilder(outline, request, searchTerms(outline.filter)).addMatches(paths);
    }

    std::unordered_map<RecordId, Severity> severities;
    for (const Problem &problem :
         request.assessment ? std::span(request.assessment->problems) : std::span<const Problem>())
        severities.try_emplace(problem.subject.node, problem.severity); // errors come first
    for (OutlineItem &item : outline.items | std::views::drop(1) | std::views::reverse) {
        if (item.node != nullptr || item.kind == ItemKind::Model) {
            const RecordId id = item.node != nullptr ? item.node->id : 0;
            item.isEdited = item.isEdited || request.editedNodes.contains(id);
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
