#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/opset/opset.pb.h"
#include "ui/inspector/add_dialog.h"
#include "ui/inspector/content.h"
#include "ui/links/connections.h"
#include "ui/links/shown_type.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

using OptionalText = std::optional<std::string>;

Result<std::string> describeString(const std::string &text)
{
    return parseString(text).transform(
        [](const std::string &bytes) { return "string: " + inQuotes(elided(bytes, 120)); });
}

// `store` takes the new value, or nothing to remove it.
Property textProperty(const QString &name, const OptionalText &value, const OptionalText &saved,
                      const std::function<Result<>(const OptionalText &)> &store)
{
    Property property;
    property.name = name;
    property.text = value.transform(formatString).value_or("");
    property.placeholder = "not set";
    property.layout = Property::Layout::Paragraphs;
    property.isSet = value.has_value();
    property.isChanged = value != saved;
    property.savedText = saved ? displayName(elided(*saved, 80)) : "not set";
    property.read = describeString;
    property.write = [store](const std::string &text) { return parseString(text).and_then(store); };
    if (value)
        property.remove = [store] { return store(std::nullopt); };
    if (property.isChanged)
        property.reset = [store, saved] { return store(saved); };
    return property;
}

Result<> storeMetadata(Document &document, const std::string &key, const OptionalText &value)
{
    Edit edit;
    auto &entry = *edit.as<proto::SetMetadata>().add_entry();
    entry.set_key(key);
    if (value)
        entry.set_value(*value);
    return document.submit(edit);
}

OptionalText metadataValue(const Model &model, const std::string &key)
{
    for (const auto &entry : model.proto().metadata_props()) {
        if (entry.key() == key)
            return entry.value();
    }
    return std::nullopt;
}

// Converting takes a while and may be refused, so it is a command.
Property versionProperty(Document &document, const QString &name, std::int64_t version,
                         const std::function<void(proto::SetVersion &, std::int64_t)> &fill)
{
    Property property{.name = name, .text = std::to_string(version)};
    property.read = [](const std::string &text) {
        return parseValue(onnx::AttributeProto::INT, text)
            .transform([](const AttributeValue &number) { return describeValue(number); });
    };
    property.write = [&document, fill](const std::string &text) -> Result<> {
        TRY_ASSIGN(const AttributeValue number, parseValue(onnx::AttributeProto::INT, text));
        Edit edit;
        fill(edit.as<proto::SetVersion>(), std::get<std::int64_t>(number));
        return document.submit({edit, Submission::Origin::Command});
    };
    return property;
}

std::vector<Property> versionProperties(Document &document)
{
    const Model &model = *document.model();
    std::vector<Property> properties;
    // Some exporters import every domain that they know.
    std::set<std::string_view> unlisted{""};
    if (model.proto().opset_import_size() > 1)
        forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
            unlisted.insert(node.key().domain);
        });
    for (const onnx::OperatorSetIdProto &import : model.proto().opset_import()) {
        const std::string_view domain = OpKey(import.domain(), {}).domain;
        if (unlisted.erase(domain) == 0)
            continue;
        Property &property = properties.emplace_back(versionProperty(
            document, domain.empty() ? "Opset" : displayName(domain),
            opsetVersion(model, {}, domain).value_or(0),
            [domain = std::string(domain)](proto::SetVersion &edit, std::int64_t version) {
                edit.set_opset(version);
                if (!domain.empty())
                    edit.set_domain(domain);
            }));
        property.type = domain.empty() ? "ai.onnx" : "opset";
        property.description =
            domain.empty() ? "Another opset converts the nodes, and the results are verified."
                           : "The opset that this domain is imported at.";
    }
    properties.push_back(versionProperty(document, "IR version", model.proto().ir_version(),
                                         &proto::SetVersion::set_ir));
    return properties;
}

std::vector<Property> modelProperties(Document &document)
{
    const Model &model = *document.model();
    const Model &saved = *document.history().saved();
    const auto docString = [](const Model &of) {
        return of.proto().doc_string().empty() ? std::nullopt
                                               : OptionalText(of.proto().doc_string());
    };
    std::vector<Property> properties = versionProperties(document);
    properties.push_back(textProperty(
        "Doc string", docString(model), docString(saved), [&document](const OptionalText &text) {
            Edit edit;
            edit.as<proto::SetDocString>().set_text(text.value_or(""));
            return document.submit(edit);
        }));
    for (const auto &entry : model.proto().metadata_props() | std::views::take(20 * mostLinks)) {
        properties.push_back(textProperty(displayName(entry.key()), entry.value(),
                                          metadataValue(saved, entry.key()),
                                          [&document, key = entry.key()](const OptionalText &text) {
                                              return storeMetadata(document, key, text);
                                          }));
    }
    return properties;
}

AddRequest addMetadataRequest(Document &document)
{
    AddRequest request;
    request.title = "Add metadata";
    request.read = [&document](const NewEntry &entry) {
        const bool replaces = metadataValue(*document.model(), entry.name).has_value();
        return describeString(entry.value).transform([&](const std::string &reading) {
            return reading + (replaces ? " (replaces the present value)" : "");
        });
    };
    request.write = [&document](const NewEntry &entry) {
        return parseString(entry.value).and_then([&](const std::string &value) {
            return storeMetadata(document, entry.name, value);
        });
    };
    return request;
}

LinkSection interfaceLinks(const Document &document, const GraphPath &path, const QString &title,
                           const Graph &graph, const auto &values, const QString &iconName)
{
    const Ref<GraphIndex> shared = document.indexOf(document.model());
    const GraphIndex &index = *shared;
    const auto typeOf = [&](const ValueInfo &info) {
        const ValueId value = index.find(index.graphAt(path), info.name());
        const Inferred *inferred = index.producer(value) && document.assessment()
                                       ? document.assessment()->analysis->inferred(index, value)
                                       : nullptr;
        const Ref<Analysis> atSizes = document.analysisAtSizes();
        if (const Inferred *sized = atSizes && value ? atSizes->inferred(index, value) : nullptr)
            return toQt(sized->briefText);
        return toQt(formatType(inferred != nullptr ? typeToDeclare(*inferred, info.proto().type())
                                                   : info.proto().type()));
    };
    LinkSection section{title, {}};
    for (const Ref<ValueInfo> &value : values) {
        if (section.rows.size() == mostLinks) {
            section.rows.push_back(moreRow(values.size() - mostLinks));
            break;
        }
        section.rows.push_back({.text = displayName(value->name()),
                                .trailer = typeOf(*value),
                                .target = Selection::ofValue(graph.id, value->name()),
                                .iconName = iconName,
                                .tone = RowTone::Link});
    }
    return section;
}

std::vector<LinkSection> interfaceOf(const Document &document, const GraphPath &path)
{
    const Graph &graph = graphAt(*document.model(), path);
    return {interfaceLinks(document, path, "Inputs", graph, realInputs(graph), "input"),
            interfaceLinks(document, path, "Outputs", graph, graph.outputs, "output")};
}

std::vector<std::pair<QString, QString>> totalsOf(const Document &document)
{
    const Ref<RunCost> &cost = document.cost();
    if (!cost)
        return {{"Parameters", "…"}, {"MACs", "…"}, {"Peak memory", "…"}};
    return {{"Parameters",
             toQt(formatted("{} in {}", roundedCount(static_cast<double>(cost->weights.elements)),
                            byteSize(cost->weights.bytes)))},
            {"MACs", toQt(cost->describeOperations() +
                          (cost->sizes.empty() ? "" : " at " + elided(cost->sizes, 80)))},
            {"Peak memory", toQt(cost->describePeak() + " of values")}};
}

LinkSection dataFileRows(const Storage &storage)
{
    LinkSection section{"Data files", {}};
    for (const auto &[named, file] : storage.dataFiles | std::views::take(mostLinks)) {
        const bool isMissing = file->state == DataFile::State::Missing;
        const QString fault = isMissing ? "missing" : "outside the model's folder";
        section.rows.push_back({.text = displayName(file->location),
                                .trailer = file->fault() ? fault : toQt(byteSize(file->stamp.size)),
                                .iconName = "weight",
                                .tone = file->fault() ? RowTone::Error : RowTone::Normal});
    }
    if (storage.dataFiles.size() > mostLinks)
        section.rows.push_back(moreRow(storage.dataFiles.size() - mostLinks));
    return section;
}

void describeFunction(const Model &model, std::size_t index, InspectorContent &content)
{
    const onnx::FunctionProto &function = model.functions[index]->proto();
    content.title = displayName(function.name());
    content.subtitle = "Function";
    content.note = displayName(function.domain());
    content.facts.emplace_back("Inputs", displayName(joined(function.input(), ", ")));
    content.facts.emplace_back("Outputs", displayName(joined(function.output(), ", ")));
    content.documentation = {toQt(function.doc_string())};
    LinkSection callers{"Called by", {}};
    forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
        if (callers.rows.size() < mostLinks && node.is({function.domain(), function.name()}) &&
            node.proto().overload() == function.overload())
            callers.rows.push_back(nodeLink(node));
    });
    content.links = {callers};
}

} // namespace

InspectorContent describeModel(Document &document)
{
    const Model &model = *document.model();
    const Storage &storage = document.storage();
    InspectorContent content;
    content.title = document.title();
    content.subtitle = storage.path.empty()
                           ? "Not on disk yet"
                           : pathText(storage.path.parent_path().lexically_normal());
    if (storage.stamp)
        content.note = toQt(byteSize(storage.stamp->size));
    for (const auto &[name, value] : modelFacts(model)) {
        if (!name.starts_with("Opset") && name != "IR version") // those are rows to edit
            content.facts.emplace_back(toQt(name), toQt(elided(value, 500)));
    }
    content.facts.append_range(totalsOf(document));
    content.propertiesTitle = "Versions and metadata";
    content.properties = modelProperties(document);
    content.addText = "Add metadata";
    content.add = [&document](QWidget *parent) {
        openDialog(new AddDialog(addMetadataRequest(document), parent));
    };
    content.problems = problemsOf(document, 0);
    content.links = interfaceOf(document, {});
    content.links.push_back(dataFileRows(storage));
    return content;
}

InspectorContent describeGraph(Document &document, const GraphPath &graph)
{
    const Model &model = *document.model();
    const Graph &body = graphAt(model, graph);
    InspectorContent content;
    content.facts.emplace_back("Nodes", toQt(grouped(body.nodes.size())));
    if (graph.steps.empty()) {
        if (!graph.function)
            return describeModel(document);
        describeFunction(model, *graph.function, content);
        return content;
    }
    const Node &owner = nodeAt(model, graph.owner());
    content.title = displayName(owner.attributes[graph.steps.back().attribute]->name());
    content.subtitle = "Subgraph " + displayName(body.proto().name());
    content.links = interfaceOf(document, graph);
    content.links.push_back({"Belongs to", {nodeLink(owner)}});
    content.documentation = {toQt(body.proto().doc_string())};
    return content;
}

} // namespace smith
