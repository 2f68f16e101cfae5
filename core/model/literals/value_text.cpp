#include "core/model/literals/value_text.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/model/literals/number_list.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/tensor/sparse_data.h"
#include "core/model/tensor/type_text.h"

#include <bit>
#include <cmath>
#include <ranges>

namespace smith {
namespace {

using Elements = std::vector<ElementBits>;

ElementBits bitsOf(float number)
{
    return std::bit_cast<std::uint32_t>(number);
}

ElementBits bitsOf(std::int64_t number)
{
    return static_cast<ElementBits>(number);
}

// The numbers of a scalar or a list of `Number`; none if the value is something else.
template <class Number>
Elements elementsOf(const AttributeValue *value)
{
    Elements elements;
    if (const auto *number = std::get_if<Number>(value))
        elements.push_back(bitsOf(*number));
    if (const auto *list = std::get_if<std::vector<Number>>(value)) {
        for (const Number number : *list)
            elements.push_back(bitsOf(number));
    }
    return elements;
}

// Where the text of an element is what was shown, its bits stay. That matters for a NaN's payload,
// and for a bool that is stored as more than 1.
void keepUnchangedBits(const ElementType &type, const Elements &before, Elements &after)
{
    for (std::size_t index = 0; index < std::min(before.size(), after.size()); ++index) {
        const bool hasManyForms =
            type.kind == ElementType::Kind::Bool || std::isnan(elementAsDouble(type, after[index]));
        if (hasManyForms && formatElement(type, before[index]) == formatElement(type, after[index]))
            after[index] = before[index];
    }
}

template <class Number>
Result<AttributeValue> parseNumbers(std::string_view text, bool isList,
                                    const AttributeValue *current)
{
    using Bits = std::conditional_t<std::is_same_v<Number, float>, std::uint32_t, std::uint64_t>;
    const ElementType &type = std::is_same_v<Number, float> ? float32Type() : int64Type();
    const TypedText typed(text);
    Elements elements;
    if (isList) {
        TRY_ASSIGN(elements, parseNumberList(type, typed, typed.text()));
    } else {
        TRY_ASSIGN(elements.emplace_back(),
                   typed.located(typed.text(), parseLoneElement(type, typed.text())));
    }
    keepUnchangedBits(type, elementsOf<Number>(current), elements);
    std::vector<Number> numbers;
    for (const ElementBits bits : elements)
        numbers.push_back(std::bit_cast<Number>(static_cast<Bits>(bits)));
    return isList ? AttributeValue(std::move(numbers)) : AttributeValue(numbers.front());
}

// The three kinds of value that follow are each read, written and judged alike, alone and in lists.

std::optional<std::string> whyNoText(const Ref<Tensor> &tensor)
{
    return whyTensorHasNoText(*tensor);
}

std::optional<std::string> whyNoText(const Ref<SparseTensor> &tensor)
{
    return tensor->values
               ? whyTensorHasNoText(tensor->values->proto().data_type(), tensor->proto().dims())
               : std::nullopt;
}

std::optional<std::string> whyNoText(const onnx::TypeProto & /*type*/)
{
    return std::nullopt;
}

Result<TensorValues> valuesIn(const auto &tensor)
{
    if (const auto reason = whyNoText(tensor))
        return fail(ErrorCode::Refused, "{}", *reason);
    TRY_ASSIGN(const TensorData data, dataOf(*tensor));
    return readTensorValues(data);
}

Result<TensorValues> parseOver(const auto &old, std::string_view text, const TensorForm &form)
{
    if (const auto reason = whyNoText(old))
        return fail(ErrorCode::Refused, "{}", *reason);
    TRY_ASSIGN(TensorValues values, parseTensor(text, form));
    // Data that is missing or damaged can still be replaced.
    if (const auto before = valuesIn(old); before && before->type == values.type)
        keepUnchangedBits(values.type->part(), before->elements, values.elements);
    return values;
}

Result<Ref<Tensor>> parseItem(std::string_view text, const Ref<Tensor> *old,
                              const TensorForm &newTensor)
{
    TRY_ASSIGN(const TensorValues values, old != nullptr ? parseOver(*old, text, formOf(**old))
                                                         : parseTensor(text, newTensor));
    return withValues(old != nullptr ? **old : Tensor(), values);
}

Result<Ref<SparseTensor>> parseItem(std::string_view text, const Ref<SparseTensor> *old,
                                    const TensorForm &newTensor)
{
    const bool isTyped = old != nullptr && (*old)->values;
    TRY_ASSIGN(const TensorValues values,
               isTyped ? parseOver(*old, text,
                                   formOf(findElementType((*old)->values->proto().data_type()),
                                          (*old)->proto().dims()))
                       : parseTensor(text, newTensor));
    return withData(old != nullptr ? **old : SparseTensor(), dataOf(values));
}

Result<onnx::TypeProto> parseItem(std::string_view text, const onnx::TypeProto *old,
                                  const TensorForm & /*newTensor*/)
{
    return old != nullptr && formatType(*old) == trimmed(text) ? *old : parseType(text);
}

Result<std::string> formatItem(const auto &tensor)
{
    TRY_ASSIGN(const TensorValues values, valuesIn(tensor));
    return formatted("{} {}", formatType(values.type->code, values.dims), formatTensor(values));
}

Result<std::string> formatItem(const onnx::TypeProto &type)
{
    return formatType(type);
}

// A semicolon or a line end starts an item where a type follows, since it also separates numbers.
std::vector<std::string_view> splitBeforeTypes(std::string_view text, bool isAlways)
{
    std::vector<std::string_view> items;
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at < text.size() && text[at] == '"') {
            at = endOfQuoted(text, at).value_or(text.size()) - 1;
        } else if (at == text.size() ||
                   ((text[at] == ';' || text[at] == '\n') &&
                    (isAlways || startsWithElementType(text.substr(at + 1))))) {
            if (const auto item = trimmed(text.substr(start, at - start));
                !item.empty() && item != "[]")
                items.push_back(item);
            start = at + 1;
        }
    }
    return items;
}

template <class Item>
Result<AttributeValue> parseItems(std::string_view text, bool isList, const AttributeValue *current,
                                  const TensorForm &newTensor)
{
    if (!isList)
        return parseItem(text, std::get_if<Item>(current), newTensor);
    const auto *given = std::get_if<std::vector<Item>>(current);
    std::vector<Item> unused = given != nullptr ? *given : std::vector<Item>();
    const auto texts = splitBeforeTypes(text, std::is_same_v<Item, onnx::TypeProto>);
    // An item whose text is still there stays as it is, with its name, wherever it has moved.
    std::vector<std::optional<Item>> kept(texts.size());
    for (std::size_t index = 0; index < texts.size(); ++index) {
        const auto same = std::ranges::find_if(
            unused, [&](const Item &item) { return formatItem(item) == texts[index]; });
        if (same != unused.end()) {
            kept[index] = *same;
            unused.erase(same);
        }
    }
    std::vector<Item> items;
    std::size_t next = 0;
    for (std::size_t index = 0; index < texts.size(); ++index) {
        const Item *old = !kept[index] && next < unused.size() ? &unused[next++] : nullptr;
        const Result<Item> item =
            kept[index] ? *kept[index] : parseItem(texts[index], old, newTensor);
        if (!item)
            return fail(ErrorCode::BadValue, "entry {}: {}", index + 1, item.error().message);
        items.push_back(*item);
    }
    return items;
}

template <class T>
concept Structured = std::same_as<T, Ref<Tensor>> || std::same_as<T, Ref<SparseTensor>> ||
                     std::same_as<T, onnx::TypeProto>;

template <Structured T>
bool isSameItem(const T &a, const T &b)
{
    if constexpr (std::is_same_v<T, onnx::TypeProto>) {
        return formatType(a) == formatType(b);
    } else {
        if (a == b)
            return true;
        const auto ours = valuesIn(a);
        const auto theirs = ours ? valuesIn(b) : ours;
        return theirs && *ours == *theirs;
    }
}

std::string summaryOf(const Ref<Tensor> &tensor)
{
    const auto size = rawSize(tensor->proto());
    return formatType(*tensor) + (size ? formatted(" ({})", byteSize(*size)) : "");
}

std::string summaryOf(const Ref<SparseTensor> &tensor)
{
    return formatType(*tensor);
}

std::string summaryOf(const Ref<Graph> &graph)
{
    return formatted("graph {} ({})", inQuotes(graph->proto().name()),
                     counted(graph->nodes.size(), "node"));
}

std::string summaryOf(const onnx::TypeProto &type)
{
    return formatType(type);
}

template <class T>
std::string summaryOf(const std::vector<T> &list)
{
    return list.empty() ? "[]" : joined(list, "; ", [](const T &item) { return summaryOf(item); });
}

} // namespace

bool typeHasText(AttributeType type)
{
    using Proto = onnx::AttributeProto;
    return type != Proto::UNDEFINED && type != Proto::GRAPH && type != Proto::GRAPHS;
}

std::optional<std::string> whyValueHasNoText(const AttributeValue &value)
{
    using Reason = std::optional<std::string>;
    return std::visit(Overloaded{
                          []<Structured T>(const T &item) { return whyNoText(item); },
                          []<Structured T>(const std::vector<T> &items) {
                              Reason reason;
                              for (const T &item : items)
                                  reason = reason ? reason : whyNoText(item);
                              return reason;
                          },
                          []<class T>(const T &) { return Reason(); },
                      },
                      value);
}

Result<std::string> formatValue(const AttributeValue &value)
{
    using Text = Result<std::string>;
    const auto floats = [&] { return formatNumberList(float32Type(), elementsOf<float>(&value)); };
    const auto ints = [&] {
        return formatNumberList(int64Type(), elementsOf<std::int64_t>(&value));
    };
    return std::visit(
        Overloaded{
            [&](float) -> Text { return floats(); },
            [&](const std::vector<float> &) -> Text { return floats(); },
            [&](std::int64_t) -> Text { return ints(); },
            [&](const std::vector<std::int64_t> &) -> Text { return ints(); },
            [](const std::string &bytes) -> Text { return formatString(bytes); },
            [](const std::vector<std::string> &list) -> Text { return formatStringList(list); },
            []<Structured T>(const T &item) -> Text {
                if constexpr (!std::is_same_v<T, onnx::TypeProto>) {
                    if (!whyNoText(item))
                        return valuesIn(item).transform(formatTensor);
                }
                return summaryOf(item);
            },
            [&]<Structured T>(const std::vector<T> &items) -> Text {
                if (items.empty() || whyValueHasNoText(value))
                    return summaryOf(items);
                std::vector<std::string> texts;
                for (const T &item : items) {
                    TRY_ASSIGN(texts.emplace_back(), formatItem(item));
                }
                return joined(texts, "; ");
            },
            []<class T>(const T &other) -> Text { return summaryOf(other); },
        },
        value);
}

std::string valueTypeName(const AttributeValue &value)
{
    if (const auto *sparse = std::get_if<Ref<SparseTensor>>(&value))
        return formatType(**sparse);
    const auto *tensor = std::get_if<Ref<Tensor>>(&value);
    return tensor != nullptr ? formatType(**tensor) : attributeTypeName(typeOf(value));
}

std::string describeValue(const AttributeValue &value)
{
    std::string kind = valueTypeName(value);
    std::visit(Overloaded{
                   [&]<class T>(const std::vector<T> &list) {
                       kind =
                           counted(list.size(), std::string_view(kind).substr(0, kind.size() - 1));
                   },
                   [](const auto &) {},
               },
               value);
    const auto *bytes = std::get_if<std::string>(&value);
    const std::string text = bytes != nullptr ? inQuotes(*bytes) : formatValue(value).value_or("?");
    return formatted("{}: {}", kind, elided(text, 120));
}

Result<AttributeValue> parseValue(AttributeType type, std::string_view text,
                                  const AttributeValue *current, const TensorForm &newTensor)
{
    using Proto = onnx::AttributeProto;
    switch (type) {
    case Proto::INT:
    case Proto::INTS:
        return parseNumbers<std::int64_t>(text, type == Proto::INTS, current);
    case Proto::FLOAT:
    case Proto::FLOATS:
        return parseNumbers<float>(text, type == Proto::FLOATS, current);
    case Proto::STRING:
        return parseString(text);
    case Proto::STRINGS:
        return parseStringList(text);
    case Proto::TENSOR:
    case Proto::TENSORS:
        return parseItems<Ref<Tensor>>(text, type == Proto::TENSORS, current, newTensor);
    case Proto::SPARSE_TENSOR:
    case Proto::SPARSE_TENSORS:
        return parseItems<Ref<SparseTensor>>(text, type == Proto::SPARSE_TENSORS, current,
                                             newTensor);
    case Proto::TYPE_PROTO:
    case Proto::TYPE_PROTOS:
        return parseItems<onnx::TypeProto>(text, type == Proto::TYPE_PROTOS, current, newTensor);
    default:
        return fail(ErrorCode::Refused, "a value of type {} cannot be edited as text",
                    attributeTypeName(type));
    }
}

bool isSameValue(const AttributeValue &a, const AttributeValue &b)
{
    if (a.index() != b.index())
        return false;
    const auto sameFloats = [&] { return elementsOf<float>(&a) == elementsOf<float>(&b); };
    return std::visit(
        Overloaded{
            [&](float) { return sameFloats(); },
            [&](const std::vector<float> &) { return sameFloats(); },
            [&]<Structured T>(const T &item) { return isSameItem(item, std::get<T>(b)); },
            [&]<Structured T>(const std::vector<T> &items) {
                return std::ranges::equal(items, std::get<std::vector<T>>(b), isSameItem<T>);
            },
            [&]<class T>(const T &value) { return value == std::get<T>(b); },
        },
        a);
}

} // namespace smith
