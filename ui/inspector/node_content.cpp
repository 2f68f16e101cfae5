#include "core/analysis/parameters/parameter_text.h"
#include "core/analysis/parameters/plain_terms.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "ui/inspector/add_dialog.h"
#include "ui/inspector/block_content.h"
#include "ui/inspector/content.h"
#include "ui/inspector/group_content.h"
#include "ui/inspector/operator_documentation.h"
#include "ui/inspector/parameter_properties.h"
#include "ui/links/connections.h"
#include "ui/links/shown_type.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

QString versionNote(const Node &node, const OperatorSchema *schema)
{
    const std::string &domain = node.proto().domain();
    QString note = domain.empty() ? "ai.onnx" : displayName(domain);
    if (schema != nullptr && schema->isRuntimeOnly)
        note = domain.empty() ? "ONNX Runtime" : note;
    else if (schema != nullptr && schema->sinceVersion > 0)
        note += QString(" · since opset %1").arg(schema->sinceVersion);
    return schema != nullptr && schema->isDeprecated ? note + " · deprecated" : note;
}

AddRequest addAttributeRequest(Document &document, const std::vector<NodePath> &paths)
{
    const Ref<Model> model = document.model();
    const auto index = std::make_shared<const GraphIndex>(*model);
    const NodeId first = index->nodeAt(paths.front());
    AddRequest request;
    request.title = "Add attribute";
    request.types = {"int",           "float",          "string",     "ints",
                     "floats",        "strings",        "tensor",     "tensors",
                     "sparse_tensor", "sparse_tensors", "type_proto", "type_protos"};
    for (const Parameter &parameter : listParameters(*index, first)) {
        if (parameter.state == Parameter::State::Absent)
            request.names.append(toQt(parameter.name));
    }
    request.typeOf = [model, index, first](const std::string &name) {
        const auto parameter = parameterIfAny(*index, first, name);
        return parameter && typeHasText(parameter->type) ? toQt(attributeTypeName(parameter->type))
                                                         : QString();
    };
    request.read = [model, index, first](const NewEntry &entry) -> Result<std::string> {
        TRY_ASSIGN(const Parameter parameter, findParameter(*index, first, entry.name));
        TRY_ASSIGN(const AttributeValue value, parseParameter(*index, first, parameter, entry.value,
                                                              findAttributeType(entry.type)));
        const bool replaces = parameter.state != Parameter::State::Absent;
        return describeReading(parameter, value) +
               (replaces ? " (replaces the present value)" : "");
    };
    request.write = [&document, model, paths](const NewEntry &entry) {
        return document.submit(
            setParameterEdit(*model, paths, entry.name, entry.value, entry.type));
    };
    return request;
}

LinkSection bodyLinks(const Model &model, const Node &node)
{
    LinkSection section{"Bodies", {}};
    const auto add = [&](const std::string &name, const Graph &graph, const char *iconName) {
        section.rows.push_back({.text = displayName(name),
                                .trailer = toQt(counted(graph.nodes.size(), "node")),
                                .target = Selection::ofGraph(graph.id),
                                .iconName = iconName,
                                .tone = RowTone::Link});
    };
    for (const Ref<Attribute> &attribute : node.attributes) {
        for (std::size_t index = 0; index < std::min(attribute->subgraphCount(), mostLinks);
             ++index)
            add(attribute->name(), *attribute->subgraph(index), "graph");
    }
    if (const auto function = GraphIndex(model).findFunction(node.key(), node.proto().overload()))
        add(node.op(), model.functions[*function]->body, "function");
    return section;
}

void describeOneNode(const Document &document, const NodePath &path, InspectorContent &content)
{
    const Model &model = *document.model();
    const Node &node = nodeAt(model, path);
    const Ref<GraphIndex> shared = document.indexOf(document.model());
    const GraphIndex &index = *shared;
    const Ref<OperatorSchema> schema = index.schema(index.nodeAt(path));
    content.title = displayName(node.op());
    content.subtitle =
        toQt(elided(nodeLabel(model, path), 500)) + (node.name().empty() ? "  (no name)" : "");
    content.note = versionNote(node, schema.get());
    content.plainTerms = toQt(inPlainTerms(
        index, index.nodeAt(path), shownType(document, path, std::string(node.input(0))).rank));
    if (!node.proto().doc_string().empty())
        content.facts.emplace_back("Doc string", displayName(trimmed(node.proto().doc_string())));
    content.links = {inputLinks(document, path, schema.get()),
                     outputLinks(document, path, schema.get()), bodyLinks(model, node)};
    content.problems = problemsOf(document, node.id);
    content.documentation = documentationOf(schema.get());
}

void describeSeveralNodes(const Model &model, std::span<const NodePath> paths,
                          InspectorContent &content)
{
    std::map<std::pair<std::string_view, Category>, std::vector<RecordId>> byOperator;
    for (const NodePath &path : paths) {
        const Node &node = nodeAt(model, path);
        byOperator[{node.op(), categoryOf(node.key())}].push_back(node.id);
    }
    const bool isUniform = byOperator.size() == 1;
    content.title = toQt(grouped(paths.size())) + " " +
                    (isUniform ? displayName(byOperator.begin()->first.first) + " nodes" : "nodes");
    content.subtitle = "An edit here applies to all of them.";
    LinkSection section{isUniform ? "Nodes" : "Operators", {}};
    if (isUniform) {
        for (const NodePath &path : paths.first(std::min(paths.size(), mostLinks)))
            section.rows.push_back(nodeLink(nodeAt(model, path)));
        if (paths.size() > mostLinks)
            section.rows.push_back(moreRow(paths.size() - mostLinks));
    } else {
        for (const auto &[op, ids] : byOperator | std::views::take(2 * mostLinks)) {
            section.rows.push_back({.text = displayName(op.first),
                                    .trailer = toQt(grouped(ids.size())),
                                    .target = Selection::ofNodes(ids),
                                    .category = op.second,
                                    .tone = RowTone::Link});
        }
    }
    content.links = {section};
}

} // namespace

InspectorContent describeNodes(Document &document, const std::vector<NodePath> &paths)
{
    InspectorContent content;
    if (paths.size() == 1)
        describeOneNode(document, paths.front(), content);
    else
        describeSeveralNodes(*document.model(), paths, content);
    if (paths.size() > 1)
        describeGroup(document, paths, content);
    if (describeBlock(document, paths, content))
        return content;
    if (const std::string &group = document.selection().groupName;
        !group.empty() && paths.size() > 1)
        content.subtitle = std::exchange(content.title, displayName(group)) +
                           " with constants. Edits apply to all.";
    content.propertiesTitle = paths.size() == 1 ? "Parameters" : "Shared parameters";
    content.properties = parameterProperties(document, paths);
    // An operator that is known has a row for each attribute already.
    const Ref<GraphIndex> index = document.indexOf(document.model());
    if (const Ref<OperatorSchema> schema = index->schema(index->nodeAt(paths.front()));
        !schema || schema->isRuntimeOnly || schema->sinceVersion == 0)
        content.addText = "Add attribute";
    content.add = [&document, paths](QWidget *parent) {
        openDialog(new AddDialog(addAttributeRequest(document, paths), parent));
    };
    return content;
}

} // namespace smith
