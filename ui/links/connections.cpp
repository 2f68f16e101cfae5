#include "ui/links/connections.h"

#include "core/base/text.h"
#include "core/model/scope.h"
#include "ui/links/shown_type.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

LinkRow valueLink(const Graph &graph, const std::string &name, const QString &text,
                  const QString &iconName, int indent)
{
    return {.text = text,
            .detail = displayName(name),
            .target = Selection::ofValue(graph.id, name),
            .iconName = iconName,
            .indent = indent,
            .tone = RowTone::Link};
}

QString slotText(const SlotSchema *schema, std::size_t slot)
{
    if (schema == nullptr)
        return QString("@%1").arg(slot);
    const bool isVariadic = schema->arity == SlotSchema::Arity::Variadic;
    return displayName(schema->name) + (isVariadic ? QString(" @%1").arg(slot) : QString());
}

void addValueRows(LinkSection &section, LinkRow row, const ShownType &type)
{
    row.trailer = type.before.isEmpty() ? type.withNotes() : QString();
    section.rows.push_back(std::move(row));
    if (!type.before.isEmpty())
        section.rows.push_back({.text = type.asChange(), .indent = 1, .tone = RowTone::Changed});
}

} // namespace

LinkRow nodeLink(const Node &node, int indent)
{
    return {.text = displayName(node.op()),
            .detail = displayName(node.name()),
            .target = Selection::ofNodes({node.id}),
            .category = categoryOf(node.key()),
            .indent = indent,
            .tone = RowTone::Link};
}

LinkRow moreRow(std::size_t count, int indent)
{
    return {.text = toQt(formatted("and {} more", grouped(count))),
            .indent = indent,
            .tone = RowTone::Dim};
}

LinkRow sourceLink(const Model &model, const NodePath &reader, const std::string &name, int indent)
{
    const auto definition = findDefinition(model, reader, name);
    if (!definition)
        return {.text = "Nothing defines this value", .indent = indent, .tone = RowTone::Error};
    if (definition->kind == Definition::Kind::Node)
        return nodeLink(nodeAt(model, definition->node()), indent);
    const Graph &graph = graphAt(model, definition->graph);
    return definition->kind == Definition::Kind::Input
               ? valueLink(graph, name, "Input", "input", indent)
               : valueLink(graph, name, "Weight", "weight", indent);
}

std::vector<LinkRow> readerLinks(const Model &model, const GraphPath &graph,
                                 const std::string &name, int indent)
{
    const std::vector<Use> uses = findUses(model, graph, name);
    std::vector<LinkRow> rows;
    for (const Use &use : std::span(uses).first(std::min(uses.size(), mostLinks))) {
        rows.push_back(
            use.node ? nodeLink(nodeAt(model, {use.graph, *use.node}), indent)
                     : valueLink(graphAt(model, use.graph), name, "Output", "output", indent));
    }
    if (uses.size() > mostLinks) {
        std::vector<RecordId> readers;
        for (const Use &use : uses) {
            if (use.node)
                readers.push_back(nodeAt(model, {use.graph, *use.node}).id);
        }
        rows.push_back({.text = toQt(formatted("Select all {}", counted(readers.size(), "reader"))),
                        .target = Selection::ofNodes(readers),
                        .indent = indent,
                        .tone = RowTone::Link});
    }
    if (uses.empty())
        rows.push_back(
            {.text = "Nothing reads this value", .indent = indent, .tone = RowTone::Dim});
    return rows;
}

LinkSection inputLinks(const Document &document, const NodePath &path, const OperatorSchema *schema)
{
    const Model &model = *document.model();
    const Node &node = nodeAt(model, path);
    LinkSection section{"Inputs", {}};
    for (std::size_t slot = 0; slot < std::min(node.inputCount(), mostLinks); ++slot) {
        const std::string name(node.input(slot));
        if (name.empty())
            continue;
        LinkRow source = sourceLink(model, path, name, 1);
        // A weight or an input is its own source, so one row does.
        const bool isOwnSource = !source.iconName.isEmpty();
        addValueRows(section,
                     {.text = slotText(schema != nullptr ? schema->input(slot) : nullptr, slot),
                      .detail = displayName(name),
                      .target = isOwnSource
                                    ? source.target
                                    : Selection::ofValue(graphAt(model, path.graph).id, name),
                      .tone = RowTone::Link},
                     shownType(document, path, name));
        if (!isOwnSource)
            section.rows.push_back(std::move(source));
    }
    if (node.inputCount() > mostLinks)
        section.rows.push_back(moreRow(node.inputCount() - mostLinks));
    if (node.inputCount() > 0)
        section.rows.push_back({.text = "Rewire an input…",
                                .iconName = "edit",
                                .tone = RowTone::Link,
                                .command = "rewire"});
    return section;
}

LinkSection outputLinks(const Document &document, const NodePath &path,
                        const OperatorSchema *schema)
{
    const Model &model = *document.model();
    const auto &outputs = nodeAt(model, path).proto().output();
    const auto count = static_cast<std::size_t>(outputs.size());
    LinkSection section{"Outputs", {}};
    std::size_t slot = 0;
    for (; slot < count && section.rows.size() < 2 * mostLinks; ++slot) {
        const std::string &name = outputs[static_cast<int>(slot)];
        if (name.empty())
            continue;
        addValueRows(section,
                     {.text = slotText(schema != nullptr ? schema->output(slot) : nullptr, slot),
                      .detail = displayName(name),
                      .target = Selection::ofValue(graphAt(model, path.graph).id, name),
                      .tone = RowTone::Link},
                     shownType(document, {path.graph, path.position + 1}, name));
        section.rows.append_range(readerLinks(model, path.graph, name, 1));
    }
    if (slot < count)
        section.rows.push_back(moreRow(count - slot));
    return section;
}

} // namespace smith
