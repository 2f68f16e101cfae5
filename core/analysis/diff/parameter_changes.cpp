#include "core/analysis/diff/parameter_changes.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/io/text/whole_proto.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/comparison.h"

namespace smith {
namespace {

// Up to this many are shown as before → after.
constexpr std::size_t mostElementsOfChange = 8;

struct NodeSetting
{
    std::optional<AttributeValue> value;
    std::string reference;   // to an attribute of the function's caller
    std::string_view weight; // its name, if it is one
};
using NodeSettings = std::map<std::string, NodeSetting>;

bool holdsTensors(const Ref<Attribute> &attribute)
{
    return attribute->tensor || attribute->sparseTensor || !attribute->tensors.empty() ||
           !attribute->sparseTensors.empty();
}

// False for a list of sizes or a lone number, whose name says nothing.
bool isWeightLike(const AnyTensor &tensor)
{
    return sizeOf(tensor).elements >
           (elementTypeOf(tensor) == onnx::TensorProto::INT64 ? mostElementsOfChange : 1);
}

// An input that the twin gets from a node is a matter of wiring.
NodeSettings settingsOf(const DiffGraph &graph, const DiffNode &entry)
{
    NodeSettings settings;
    for (const Ref<Attribute> &attribute : entry.node->attributes) {
        if (attribute->subgraphCount() == 0)
            settings.try_emplace(attribute->name(), valueOf(*attribute),
                                 attribute->proto().ref_attr_name());
    }
    const Ref<OperatorSchema> schema = graph.side.index.schema(entry.id);
    for (std::size_t slot = 0; slot < entry.inputs.size(); ++slot) {
        const DiffValue *input = entry.inputs[slot];
        const DiffValue *other =
            slot < entry.twin->inputs.size() ? entry.twin->inputs[slot] : nullptr;
        if (input != nullptr && input->constant && (other == nullptr || other->constant))
            settings[inputName(*entry.node, schema.get(), slot)] = {
                asAttributeValue(*input->constant),
                {},
                isWeightLike(*input->constant) ? input->name : ""};
    }
    return settings;
}

// A few numbers are a setting, such as a Resize's scales, unless a layer has learnt them.
bool isRetrained(const Node &node, const NodeSetting &old, const NodeSetting &now)
{
    const auto before = old.value.and_then(asTensor);
    const auto after = now.value.and_then(asTensor);
    const Category category = categoryOf(node.key());
    return before && after && formatType(*before) == formatType(*after) &&
           (category == Category::Layer || category == Category::Normalization ||
            sizeOf(*after).elements > mostElementsOfChange);
}

Result<std::string> bytesOfGraph(const Graph &graph)
{
    onnx::GraphProto whole;
    const TensorFiller filler = [](const Ref<Tensor> &tensor) {
        return dataOf(*tensor).and_then(
            [&](const TensorData &data) { return protoWithData(*tensor, data, DataForm::Raw); });
    };
    return fillProto(graph, whole, filler).transform([&] { return whole.SerializeAsString(); });
}

std::string textOfValue(const AttributeValue &value)
{
    const std::string text = formatValue(value).value_or(valueTypeName(value));
    return text.empty() ? "[]" : elided(text, 120);
}

std::string textOfSetting(const NodeSetting &setting)
{
    if (!setting.reference.empty())
        return "@" + printable(setting.reference);
    return setting.value ? textOfValue(*setting.value) : "(not set)";
}

// Long lists, as in a tree ensemble, would look alike when cut short.
template <class Item>
std::optional<std::string> changeOfLongList(const AttributeValue &before,
                                            const AttributeValue &after)
{
    const auto *olds = std::get_if<std::vector<Item>>(&before);
    const auto *news = std::get_if<std::vector<Item>>(&after);
    if (olds == nullptr || news == nullptr ||
        std::max(olds->size(), news->size()) <= 2 * mostElementsOfChange)
        return std::nullopt;
    if (olds->size() != news->size())
        return formatted("{} → {}", grouped(olds->size()), counted(news->size(), "item"));
    std::vector<std::size_t> changed;
    for (std::size_t index = 0; index < olds->size(); ++index) {
        if (!isSameValue((*olds)[index], (*news)[index]))
            changed.push_back(index);
    }
    return formatted("{} of {} changed, first at {}: {} → {}", grouped(changed.size()),
                     counted(olds->size(), "item"), changed.front(),
                     textOfValue((*olds)[changed.front()]), textOfValue((*news)[changed.front()]));
}

} // namespace

Result<std::optional<std::string>> ParameterComparer::changeOf(const AnyTensor &before,
                                                               const AnyTensor &after)
{
    if (before == after)
        return std::nullopt;
    if (const auto known = m_known.find({before, after}); known != m_known.end())
        return known->second;
    const auto olds = dataOf(before);
    const auto news = dataOf(after);
    auto change = olds && news ? describeChangedValues(*olds, *news, m_progress)
                               : Failure(olds ? news.error() : olds.error());
    TRY(m_progress.advance(0, 0));
    const bool isSameType = formatType(before) == formatType(after);
    if (!change && !isSameType) {
        change = formatted("{} → {}", formatType(before), formatType(after));
    } else if (!change) {
        if (unreadCount++ == 0)
            firstUnreadCause = change.error().message;
        change = std::nullopt;
    } else if (*change && std::max(olds->count(), news->count()) <= mostElementsOfChange) {
        const auto text = [&](const AnyTensor &tensor) {
            return (isSameType ? "" : formatType(tensor) + " ") +
                   textOfValue(asAttributeValue(tensor));
        };
        change = formatted("{} → {}", text(before), text(after));
    }
    return m_known[{before, after}] = *change;
}

Result<std::optional<std::string>> ParameterComparer::changeOf(const AttributeValue &before,
                                                               const AttributeValue &after)
{
    const auto oldTensor = asTensor(before);
    const auto newTensor = asTensor(after);
    if (oldTensor && newTensor)
        return changeOf(*oldTensor, *newTensor);
    // Only a function's default gets here with a graph, where it has no scope to be matched in.
    if (const auto *old = std::get_if<Ref<Graph>>(&before);
        old != nullptr && before.index() == after.index())
        return bytesOfGraph(**old).value_or("?") ==
                       bytesOfGraph(*std::get<Ref<Graph>>(after)).value_or("")
                   ? std::nullopt
                   : std::optional<std::string>("another graph");
    const auto itemwise = [&]<class List>(const List *olds) -> Result<std::optional<std::string>> {
        const List &news = std::get<List>(after);
        if (olds->size() != news.size())
            return formatted("{} → {}", olds->size(), counted(news.size(), "tensor"));
        for (std::size_t index = 0; index < news.size(); ++index) {
            TRY_ASSIGN(const auto change,
                       changeOf(AnyTensor((*olds)[index]), AnyTensor(news[index])));
            if (change)
                return formatted("item {}: {}", index, *change);
        }
        return std::nullopt;
    };
    if (const auto *olds = std::get_if<std::vector<Ref<Tensor>>>(&before);
        olds != nullptr && before.index() == after.index())
        return itemwise(olds);
    if (const auto *olds = std::get_if<std::vector<Ref<SparseTensor>>>(&before);
        olds != nullptr && before.index() == after.index())
        return itemwise(olds);
    if (isSameValue(before, after) ||
        ((oldTensor || newTensor) &&
         formatValue(before).value_or("?") == formatValue(after).value_or("")))
        return std::nullopt;
    const bool isSameType = before.index() == after.index() || oldTensor || newTensor;
    const auto text = [&](const AttributeValue &value) {
        return (isSameType ? "" : valueTypeName(value) + " ") + textOfValue(value);
    };
    return changeOfLongList<float>(before, after)
        .or_else([&] { return changeOfLongList<std::int64_t>(before, after); })
        .or_else([&] { return changeOfLongList<std::string>(before, after); })
        .value_or(formatted("{} → {}", text(before), text(after)));
}

Result<std::vector<ParameterComparer::Change>>
ParameterComparer::changesOf(const DiffGraph &oldGraph, const DiffNode &before,
                             const DiffGraph &newGraph, const DiffNode &after)
{
    std::vector<Change> changes;
    if (before.contentHash == after.contentHash && after.isHashWhole && before.isHashWhole)
        return changes;
    // If the hashes are equal, only the rest of large weights can differ, and only then are names
    // needed.
    bool isEqual = before.contentHash == after.contentHash &&
                   std::ranges::none_of(after.node->attributes, holdsTensors);
    for (std::size_t slot = 0; isEqual && slot < after.inputs.size(); ++slot) {
        if (const DiffValue *input = after.inputs[slot];
            input != nullptr && !input->isFingerprintWhole) {
            TRY_ASSIGN(const auto change,
                       changeOf(*before.inputs[slot]->constant, *input->constant));
            isEqual = !change;
        }
    }
    if (isEqual)
        return changes;
    NodeSettings olds = settingsOf(oldGraph, before);
    NodeSettings news = settingsOf(newGraph, after);
    const auto addDefaults = [](NodeSettings &settings, const NodeSettings &others,
                                const DiffGraph &graph, const DiffNode &entry) {
        for (const std::string &name : others | std::views::keys) {
            if (settings.contains(name))
                continue;
            const auto absent = parameterIfAny(graph.side.index, entry.id, name);
            settings[name].value =
                absent && absent->state == Parameter::State::Absent ? absent->value : std::nullopt;
        }
    };
    addDefaults(olds, news, oldGraph, before);
    addDefaults(news, olds, newGraph, after);
    for (const auto &[name, now] : news) {
        const NodeSetting &old = olds.at(name);
        std::optional<std::string> change;
        if (old.value && now.value) {
            TRY_ASSIGN(change, changeOf(*old.value, *now.value));
        } else if (textOfSetting(old) != textOfSetting(now)) {
            change = formatted("{} → {}", textOfSetting(old), textOfSetting(now));
        }
        if (change)
            changes.emplace_back(now.weight.empty() ? formatted("{} {}", printable(name), *change)
                                                    : formatted("{} ({}): {}", printable(name),
                                                                printable(now.weight), *change),
                                 isRetrained(*after.node, old, now));
    }
    return changes;
}

} // namespace smith
