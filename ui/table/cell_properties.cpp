#include "ui/table/cell_properties.h"

#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "ui/inspector/parameter_properties.h"
#include "ui/inspector/value_properties.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

Property nodeNameProperty(Document &document, const NodePath &path)
{
    const Ref<Model> model = document.model();
    const std::string &name = nodeAt(*model, path).name();
    return {.text = name.empty() ? name : formatString(name),
            .read =
                [](const std::string &text) {
                    return parseString(text).transform(
                        [](const std::string &typed) { return "name: " + inQuotes(typed); });
                },
            .write =
                [&document, model, path](const std::string &text) {
                    proto::RenameNode edit;
                    *edit.mutable_target() = selectionOf(*model, {&path, 1});
                    edit.set_to(text);
                    return document.submit(edit);
                }};
}

Result<Property> weightValuesProperty(Document &document, const GraphPath &graph,
                                      const std::string &name, const std::string &shown)
{
    const auto place = constantPlace(*document.model(), {graph, 0}, name);
    if (!place)
        return fail(ErrorCode::NoMatch, "the weight is gone");
    const AttributeValue value = asAttributeValue(place->tensor);
    if (shown.empty())
        return Property{.whyReadOnly = "It has too many values for a cell.",
                        .open = [&document] { Q_EMIT document.tabRequested("Tensor"); }};
    return Property{
        .text = shown,
        .read =
            [value](const std::string &text) {
                return parseValue(typeOf(value), text, &value)
                    .transform([](const AttributeValue &read) { return describeValue(read); });
            },
        .write =
            [&document, address = addressOf(*document.model(), *place)](const std::string &text) {
                proto::SetTensor edit;
                *edit.mutable_target() = address;
                edit.set_value(text);
                return document.submit(edit);
            }};
}

Failure notEditable(const TableColumn &column)
{
    return fail(ErrorCode::Refused, "the column {} follows from the model, and cannot be edited",
                printable(column.title));
}

Result<Property> propertyOfValue(Document &document, const TableModel &model,
                                 const QModelIndex &cell)
{
    const Subject &subject = model.subjectAt(cell.row());
    const TableColumn &column = model.columnAt(cell.column());
    const auto graph = locateGraph(*document.model(), subject.graph);
    if (!graph)
        return fail(ErrorCode::NoMatch, "its graph is gone");
    if (column.title == "values")
        return weightValuesProperty(document, *graph, subject.value, model.textAt(cell));
    for (Property &property : valueProperties(document, *graph, {&subject.value, 1})) {
        if (property.name == toQt(column.title))
            return std::move(property);
    }
    return notEditable(column);
}

Result<Property> propertyOfNodes(Document &document, const TableColumn &column,
                                 std::span<const RecordId> nodes)
{
    const std::vector<NodePath> paths = locateNodes(*document.model(), nodes);
    if (paths.size() != nodes.size())
        return fail(ErrorCode::NoMatch, "the node is gone");
    if (column.kind == TableColumn::Kind::Name)
        return nodeNameProperty(document, paths.front());
    if (column.kind != TableColumn::Kind::Parameter)
        return notEditable(column);
    if (auto property = parameterProperty(document, paths, column.title))
        return *std::move(property);
    return fail(ErrorCode::Refused, "{} no parameter {} that could be typed",
                paths.size() == 1 ? nodeLabel(*document.model(), paths.front()) + " has"
                                  : "some of these nodes have",
                printable(column.title));
}

Result<> writeProperty(const Property &property, const std::string &text, bool isParameter)
{
    if (text.empty() && isParameter && (property.remove || !property.isSet))
        return property.remove ? property.remove() : Result<>();
    if (!property.write)
        return fail(ErrorCode::Refused, "{}", property.whyReadOnly.toStdString());
    TRY(property.read(text));
    return property.write(text);
}

} // namespace

Result<Property> propertyOfCell(Document &document, const TableModel &model,
                                const QModelIndex &cell)
{
    const RecordId node = model.subjectAt(cell.row()).node;
    return node == 0 ? propertyOfValue(document, model, cell)
                     : propertyOfNodes(document, model.columnAt(cell.column()), {&node, 1});
}

Result<> writeCells(Document &document, const TableModel &model, const CellTexts &cells)
{
    // Each part is an edit of its own, whereas equal cells of one parameter share theirs.
    constexpr std::size_t mostParts = 2000;
    // Names come last, since the other edits find their nodes and values by the old ones.
    std::map<std::tuple<int, std::string, int>, QModelIndexList, std::greater<>> parts;
    for (const auto &[cell, text] : cells) {
        const bool isParameter = model.columnAt(cell.column()).kind == TableColumn::Kind::Parameter;
        if (text != model.textAt(cell) && (!text.empty() || isParameter || cell.column() == 0))
            parts[{cell.column(), text, isParameter ? 0 : -cell.row()}].append(cell);
    }
    if (parts.size() > mostParts)
        return fail(ErrorCode::Refused, "at most {} different values can be written at once",
                    grouped(mostParts));
    return document.edits().submitAsOne([&]() -> Result<> {
        for (const auto &[key, alike] : parts) {
            const TableColumn &column = model.columnAt(alike.front().column());
            const bool isParameter = column.kind == TableColumn::Kind::Parameter;
            const std::vector<RecordId> nodes(
                std::from_range, alike | std::views::transform([&](const QModelIndex &cell) {
                                     return model.subjectAt(cell.row()).node;
                                 }));
            TRY_ASSIGN(const Property property,
                       isParameter ? propertyOfNodes(document, column, nodes)
                                   : propertyOfCell(document, model, alike.front()));
            if (const Result<> written =
                    writeProperty(property, std::get<std::string>(key), isParameter);
                !written)
                return failIn(printable(column.title), written.error());
        }
        return {};
    });
}

} // namespace smith
