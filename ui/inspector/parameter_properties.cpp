#include "ui/inspector/parameter_properties.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/simplify/make_constant.h"
#include "ui/widgets/plain_text.h"

#include <QRegularExpression>

namespace smith {
namespace {

// More rows than any operator has parameters; only a variadic one gets there.
constexpr std::size_t mostRows = 200;

// What the rows of one table share.
struct SelectedNodes
{
    Document &document;
    Ref<Model> model;
    std::vector<NodePath> paths;
    /// The model that changes are shown against: the saved one, or the one that a diff has.
    Ref<Model> saved;
    /// The nodes that may differ from the saved model: their paths now and there.
    std::vector<std::pair<NodePath, NodePath>> pairs;
    Ref<GraphIndex> sharedIndex = document.indexOf(model);
    Ref<GraphIndex> sharedSavedIndex = document.indexOf(saved);
    const GraphIndex &index = *sharedIndex;
    const GraphIndex &savedIndex = *sharedSavedIndex;

    NodeId first() const { return index.nodeAt(paths.front()); }
};

bool isSameParameter(const Parameter &a, const Parameter &b)
{
    if (a.state != b.state || a.value.has_value() != b.value.has_value())
        return false;
    if (!a.value || !b.value)
        return a.source == b.source;
    // A subgraph is edited node by node, not as a parameter.
    return typeOf(*a.value) == onnx::AttributeProto::GRAPH || isSameValue(*a.value, *b.value);
}

Edit unsetParameterEdit(const Model &model, std::span<const NodePath> paths,
                        const std::string &name)
{
    Edit edit;
    *edit.as<proto::UnsetParameters>().mutable_target() = selectionOf(model, paths);
    edit.as<proto::UnsetParameters>().add_name(name);
    return edit;
}

// Nothing if text cannot say what the parameter was.
std::optional<Edit> restoringEdit(const Model &model, const NodePath &path, const Parameter &old)
{
    if (old.state == Parameter::State::Absent)
        return unsetParameterEdit(model, {&path, 1}, old.name);
    const auto text = formatParameter(old);
    if (!old.value || !text || old.fault || whyNotEditable(old))
        return std::nullopt;
    const bool isTensor = old.type == onnx::AttributeProto::TENSOR;
    return setParameterEdit(model, {&path, 1}, old.name,
                            isTensor ? parameterTypeName(old) + " " + *text : *text,
                            attributeTypeName(old.type));
}

void compareWithSaved(const SelectedNodes &nodes, const std::string &name, Property &property)
{
    std::vector<Edit> reset;
    bool canReset = true;
    for (const auto &[path, savedPath] : nodes.pairs) {
        const auto now = parameterIfAny(nodes.index, nodes.index.nodeAt(path), name);
        const auto old = parameterIfAny(nodes.savedIndex, nodes.savedIndex.nodeAt(savedPath), name);
        const auto isAbsent = [](const Parameter &one) {
            return one.state == Parameter::State::Absent;
        };
        if (!now || !old || (isAbsent(*now) && isAbsent(*old)) || isSameParameter(*now, *old))
            continue;
        const QString text =
            isAbsent(*old) ? "not set" : toQt(elided(formatParameter(*old).value_or(""), 80));
        property.savedText =
            !property.isChanged || property.savedText == text ? text : "various values";
        property.isChanged = true;
        const auto edit = restoringEdit(*nodes.model, path, *old);
        canReset = canReset && edit;
        reset.push_back(edit.value_or(Edit()));
    }
    if (property.isChanged && canReset)
        property.reset = [&document = nodes.document, reset] {
            return document.submit(Edit::inOrder(reset));
        };
}

Property::Layout layoutOf(const Parameter &parameter)
{
    using Types = onnx::AttributeProto;
    if (parameter.type == Types::STRING)
        return parameter.allowedStrings.empty() ? Property::Layout::Paragraphs
                                                : Property::Layout::None;
    const bool isLine = parameter.type == Types::INT || parameter.type == Types::FLOAT ||
                        parameter.type == Types::TYPE_PROTO || parameter.type == Types::TYPE_PROTOS;
    return isLine ? Property::Layout::None : Property::Layout::List;
}

// Without the words that many of the standard's descriptions start with.
QString firstSentence(const QString &description)
{
    static const QRegularExpression preamble(
        R"(^(\(?optional\)?[.,:]? |this attribute describes |1-?D tensor (of|containing) |an? |the )+)",
        QRegularExpression::CaseInsensitiveOption);
    const QString sentence = description.section(". ", 0, 0).remove(preamble);
    return sentence.left(1).toUpper() + sentence.mid(1);
}

Property shownParameter(const Parameter &parameter)
{
    const auto text = formatParameter(parameter);
    Property property;
    property.name = parameter.name.empty() ? "(no name)" : displayName(parameter.name);
    property.type = toQt(parameterTypeName(parameter));
    property.text = text.value_or("");
    property.isSet = parameter.state != Parameter::State::Absent;
    property.placeholder = !property.isSet && parameter.isRequired ? "required" : "not set";
    property.description =
        toQt(parameter.description).replace("<br>", " ").replace("<br/>", " ").simplified();
    property.summary =
        property.description.isEmpty() ? property.type : firstSentence(property.description);
    property.fault = asSentence(text ? parameter.fault.value_or("") : text.error().message);
    property.whyReadOnly = asSentence(whyNotEditable(parameter).value_or(""));
    property.layout = layoutOf(parameter);
    if (parameter.isFolded)
        property.description +=
            "\nOther nodes compute this from constants. A new value takes their place.";
    if (!text)
        property.placeholder = "cannot be read";
    if (parameter.type == onnx::AttributeProto::STRING ||
        parameter.type == onnx::AttributeProto::INT) {
        for (const std::string &choice : parameter.allowedStrings)
            property.choices.append(toQt(choice));
    }
    if (parameter.namesElementType) {
        for (const ElementType &type : elementTypes())
            property.choices.append(toQt(type.name));
    }
    return property;
}

// "nearest ×5; linear ×1", the commonest first.
QString describeSpread(const std::map<std::string, std::size_t> &counts)
{
    std::vector<std::pair<std::string, std::size_t>> sorted(std::from_range, counts);
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto &entry) { return entry.second; });
    return toQt(joined(sorted | std::views::take(4), "; ",
                       [](const auto &entry) {
                           return formatted("{} ×{}", elided(entry.first, 30), entry.second);
                       }) +
                (sorted.size() > 4 ? formatted("; {} more", sorted.size() - 4) : ""));
}

void offerValues(const Ref<SelectedNodes> &nodes, const Parameter &parameter, Property &property)
{
    const auto tensor = parameter.value.and_then(asTensor);
    if (!tensor || !property.isSet || parameter.isFolded || nodes->paths.size() > 1 ||
        (property.whyReadOnly.isEmpty() && sizeOf(*tensor).elements <= 16))
        return;
    property.openText = "Show the values";
    property.open = [nodes, slot = parameter.slot] {
        if (const ValueId value = slot ? nodes->index.input(nodes->first(), *slot) : ValueId())
            nodes->document.select(Selection::ofValue(nodes->index.subjectOf(value).graph,
                                                      std::string(nodes->index.name(value))));
        Q_EMIT nodes->document.tabRequested("Tensor");
    };
}

// Nothing if one of the other nodes lacks the parameter.
std::optional<Property> sharedProperty(const Ref<SelectedNodes> &nodes, const Parameter &first)
{
    Property property = shownParameter(first);
    bool isRequired = first.isRequired;
    bool isMixed = false;
    constexpr std::size_t mostTallied = 1000;
    std::map<std::string, std::size_t> counts{{first.value ? property.text : "not set", 1}};
    for (const NodePath &path : std::span(nodes->paths).subspan(1)) {
        const auto other = parameterIfAny(nodes->index, nodes->index.nodeAt(path), first.name);
        if (!other || other->state == Parameter::State::Computed ||
            (other->state == Parameter::State::Absent &&
             other->type == onnx::AttributeProto::UNDEFINED))
            return std::nullopt;
        if (nodes->paths.size() <= mostTallied)
            ++counts[other->value ? formatParameter(*other).value_or("?") : "not set"];
        isRequired = isRequired || other->isRequired;
        property.isSet = property.isSet || other->state != Parameter::State::Absent;
        isMixed = isMixed || other->value.has_value() != first.value.has_value() ||
                  (other->value && first.value && !isSameValue(*other->value, *first.value));
        if (toQt(parameterTypeName(*other)) != property.type)
            property.type = toQt(attributeTypeName(first.type));
    }
    if (isMixed) {
        property.text.clear();
        property.placeholder = "various";
        if (counts.size() > 1 && first.type != onnx::AttributeProto::GRAPH &&
            property.whyReadOnly.isEmpty())
            property.summary = describeSpread(counts);
        property.openText = "Compare them in the table";
        property.open = [nodes] { Q_EMIT nodes->document.tabRequested("Table"); };
    }
    offerValues(nodes, first, property);
    if (property.isSet && !isRequired) {
        property.remove = [nodes, name = first.name] {
            return nodes->document.submit(unsetParameterEdit(*nodes->model, nodes->paths, name));
        };
    }
    if (first.isFolded && nodes->paths.size() == 1) {
        property.makeConstant = [nodes, name = first.source] {
            return nodes->document.submit(
                makeConstantEdit(*nodes->model, nodes->paths.front().graph, name));
        };
    }
    if (property.whyReadOnly.isEmpty()) {
        property.read = [nodes, first](const std::string &text) {
            return parseParameter(nodes->index, nodes->first(), first, text)
                .transform(
                    [&](const AttributeValue &value) { return describeReading(first, value); });
        };
        property.write = [nodes, first](const std::string &text) -> Result<> {
            // An edit of many nodes fails only later, when the cell has let go of what was typed.
            if (nodes->paths.size() > 1)
                TRY(parseParameter(nodes->index, nodes->first(), first, text));
            return nodes->document.submit(
                setParameterEdit(*nodes->model, nodes->paths, first.name, text));
        };
    }
    compareWithSaved(*nodes, first.name, property);
    return property;
}

// Adds the inputs that nodes compute from sizes that are fixed.
void addProvenInputs(const Ref<SelectedNodes> &nodes, const Analysis &analysis,
                     std::vector<Property> &properties)
{
    const GraphIndex &index = nodes->index;
    const NodeId node = nodes->first();
    const Ref<OperatorSchema> schema = index.schema(node);
    for (std::size_t slot = 1; slot < std::min<std::size_t>(index.node(node).inputCount(), 8);
         ++slot) {
        const ValueId input = index.input(node, slot);
        const Inferred *inferred =
            index.producer(input) ? analysis.inferred(index, input) : nullptr;
        const QString name = displayName(inputName(index.node(node), schema.get(), slot));
        if (inferred == nullptr || inferred->samples.size() != 1 ||
            !inferred->samples.front().data || inferred->contents.empty() ||
            std::ranges::contains(properties, name, &Property::name))
            continue;
        properties.push_back(
            {.name = name,
             .type = toQt(inferred->text),
             .text = inferred->contents,
             .summary = "Computed from shapes.",
             .whyReadOnly = "Other nodes compute this from shapes. Make it constant to edit it.",
             .makeConstant = [nodes, value = std::string(index.name(input))] {
                 return nodes->document.submit(
                     makeConstantEdit(*nodes->model, nodes->paths.front().graph, value));
             }});
    }
}

Ref<SelectedNodes> selectedNodes(Document &document, const std::vector<NodePath> &paths)
{
    const Overlay::Comparison *comparison = document.comparison();
    const Ref<Model> other = comparison != nullptr ? comparison->other : document.history().saved();
    std::unordered_map<RecordId, NodePath> pathsByOldId;
    for (const NodePath &path :
         other != document.model() ? std::span(paths) : std::span<const NodePath>()) {
        const RecordId id = nodeAt(*document.model(), path).id;
        if (comparison == nullptr || comparison->twins.contains(id))
            pathsByOldId.emplace(comparison != nullptr ? comparison->twins.at(id) : id, path);
    }
    std::vector<std::pair<NodePath, NodePath>> pairs;
    for (const NodePath &old :
         locateNodes(*other, pathsByOldId | std::views::keys | std::ranges::to<std::vector>()))
        pairs.emplace_back(pathsByOldId.at(nodeAt(*other, old).id), old);
    return std::make_shared<const SelectedNodes>(document, document.model(), paths, other,
                                                 std::move(pairs));
}

} // namespace

Edit setParameterEdit(const Model &model, std::span<const NodePath> paths, const std::string &name,
                      const std::string &text, const std::string &type)
{
    Edit edit;
    *edit.as<proto::SetParameters>().mutable_target() = selectionOf(model, paths);
    auto &assignment = *edit.as<proto::SetParameters>().add_assignment();
    assignment.set_name(name);
    assignment.set_value(text);
    if (!type.empty())
        assignment.set_type(type);
    return edit;
}

std::vector<Property> parameterProperties(Document &document, const std::vector<NodePath> &paths)
{
    const Ref<SelectedNodes> nodes = selectedNodes(document, paths);
    std::vector<Property> properties;
    for (const Parameter &parameter : listParameters(nodes->index, nodes->first())) {
        if (properties.size() == mostRows)
            break;
        if (auto property = sharedProperty(nodes, parameter))
            properties.push_back(*std::move(property));
    }
    if (paths.size() == 1 && document.isAssessed())
        addProvenInputs(nodes, *document.assessment()->analysis, properties);

    return properties;
}

std::optional<Property> parameterProperty(Document &document, const std::vector<NodePath> &paths,
                                          const std::string &name)
{
    const Ref<SelectedNodes> nodes = selectedNodes(document, paths);
    const auto parameter = parameterIfAny(nodes->index, nodes->first(), name);
    return parameter && parameter->state != Parameter::State::Computed
               ? sharedProperty(nodes, *parameter)
               : std::nullopt;
}

} // namespace smith
