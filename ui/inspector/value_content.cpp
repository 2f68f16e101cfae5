#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/bytes/data_file.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/type_text.h"
#include "ui/inspector/content.h"
#include "ui/inspector/value_properties.h"
#include "ui/links/connections.h"
#include "ui/links/shown_type.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

void describeWeight(const Ref<Tensor> &tensor, const Storage &storage, InspectorContent &content)
{
    const auto size = rawSize(tensor->proto());
    if (const auto count = elementCount(tensor->proto().dims()))
        content.facts.emplace_back("Elements", toQt(grouped(*count)));
    if (size)
        content.facts.emplace_back("Size", toQt(byteSize(*size)));
    QString place = "In the model's file";
    const auto moved = storage.moved.find(tensor);
    if (const Tensor &stored = *(moved == storage.moved.end() ? tensor : moved->second);
        stored.isExternal()) {
        const auto range = externalRange(stored, size.value_or(0));
        place = range ? "In " + displayName(stored.dataFile->location)
                      : asSentence(range.error().message);
    }
    content.facts.emplace_back("Stored", place);
    if (const auto text = formatValue(tensor); text && !whyTensorHasNoText(*tensor))
        content.facts.emplace_back("Values", toQt(elided(*text, 400)));
    content.documentation = {toQt(tensor->proto().doc_string())};
}

// What can be done with the value in one click.
LinkSection offersFor(const Document &document, const GraphPath &graph, const std::string &name)
{
    const Ref<GraphIndex> shared = document.indexOf(
        document.isAssessed() ? document.assessment()->corrected : document.model());
    const GraphIndex &index = *shared;
    const ValueId value = index.find(index.graphAt(graph), name);
    LinkSection section{"Actions", {}};
    const auto offer = [&](const QString &text, const char *iconName, const char *command) {
        section.rows.push_back(
            {.text = text, .iconName = iconName, .tone = RowTone::Link, .command = command});
    };
    if (value && index.graphOf(value) == index.mainGraph() && index.isFeedable(value))
        offer("Freeze it to a value", "weight", "freeze");
    if (!index.producer(value))

        return section;
    const bool isMain = index.graphOf(value) == index.mainGraph();
    const Inferred *inferred =
        document.assessment() ? document.assessment()->analysis->inferred(index, value) : nullptr;
    const onnx::TypeProto declared =
        index.declaredType(value) != nullptr ? *index.declaredType(value) : onnx::TypeProto();
    if (isMain && inferred != nullptr &&
        formatType(typeToDeclare(*inferred, declared)) != formatType(declared))
        offer("Declare the inferred type", "edit", "declareType");
    const bool isProven =
        inferred != nullptr && inferred->samples.size() == 1 && inferred->samples.front().data;
    if (!index.storedTensor(value) && (isProven || index.constancy(value) == Constancy::Constant))
        offer("Make this constant", "weight", "makeConstant");
    offer("Probe its values", "run", "probe");
    if (isMain && !index.isDeclaredAs(value, Role::Output))
        offer("Make it an output", "output", "addOutput");
    return section;
}

} // namespace

InspectorContent describeValues(Document &document, const GraphPath &graph,
                                const std::vector<std::string> &names)
{
    InspectorContent content{.title = toQt(counted(names.size(), "value")),
                             .subtitle = "An edit here applies to all of them.",
                             .propertiesTitle = "Declaration",
                             .properties = valueProperties(document, graph, names)};
    const Graph &body = graphAt(*document.model(), graph);
    LinkSection &section = content.links.emplace_back("Values");
    for (const std::string &name : names | std::views::take(mostLinks))
        section.rows.push_back(
            {.text = displayName(name),
             .trailer = shownType(document, {graph, body.nodes.size()}, name).text,
             .target = Selection::ofValue(body.id, name),
             .tone = RowTone::Link});
    if (names.size() > mostLinks)
        section.rows.push_back(moreRow(names.size() - mostLinks));
    return content;
}

InspectorContent describeValue(Document &document, const GraphPath &graph, const std::string &name)
{
    const Model &model = *document.model();
    const NodePath reader{graph, graphAt(model, graph).nodes.size()};
    const auto definition = findDefinition(model, reader, name);
    const bool isComputed = !definition || definition->kind == Definition::Kind::Node;

    InspectorContent content;
    content.title = displayName(name);
    const ShownType type = shownType(document, reader, name);
    content.plainTerms = type.before.isEmpty() ? type.withNotes() : type.asChange();
    content.propertiesTitle = "Declaration";
    content.properties = valueProperties(document, graph, {&name, 1});
    content.links.push_back(offersFor(document, graph, name));
    if (isComputed) {
        content.subtitle =
            positionsNamed(graphAt(model, graph).outputs, name).empty() ? "Value" : "Output";
        content.links.push_back({"Produced by", {sourceLink(model, reader, name, 0)}});
    } else {
        content.subtitle = definition->kind == Definition::Kind::Input ? "Input" : "Weight";
    }
    if (definition && definition->kind == Definition::Kind::Initializer)
        describeWeight(graphAt(model, definition->graph).initializers[definition->position],
                       document.storage(), content);

    LinkSection readers{"Read by",
                        readerLinks(model, definition ? definition->graph : graph, name, 0)};
    std::erase_if(readers.rows,
                  [&](const LinkRow &row) { return row.target == document.selection(); });
    content.links.push_back(std::move(readers));
    return content;
}

} // namespace smith
