#include "core/values/value_text.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/values/number_list.h"
#include "core/values/string_text.h"
#include "core/values/type_text.h"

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

Result<AttributeValue> parseTensorValue(std::string_view text, const AttributeValue *current,
                                        const TensorForm &newTensor)
{
    const auto *old = std::get_if<Ref<Tensor>>(current);
    if (old == nullptr) {
        TRY_ASSIGN(const TensorValues values, parseTensor(text, newTensor));
        return withValues({}, values);
    }
    if (const auto reason = whyTensorHasNoText(**old))
        return fail(ErrorCode::Refused, "{}", *reason);
    TRY_ASSIGN(TensorValues values, parseTensor(text, formOf(**old)));
    // Data that is missing or damaged can still be replaced.
    if (const auto before = readTensorValues(**old); before && before->type == values.type)
        keepUnchangedBits(*values.type, before->elements, values.elements);
    return withValues(**old, values);
}

std::string summaryOf(const Ref<Tensor> &tensor)
{
    const auto size = rawSize(tensor->proto());
    return formatType(*tensor) + (size ? std::format(" ({})", byteSize(*size)) : "");
}

std::string summaryOf(const Ref<SparseTensor> &tensor)
{
    return formatType(*tensor);
}

std::string summaryOf(const Ref<Graph> &graph)
{
    return std::format("graph {} ({})", inQuotes(graph->proto().name()),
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
    return std::ranges::contains(std::array{Proto::INT, Proto::FLOAT, Proto::STRING, Proto::INTS,
                                            Proto::FLOATS, Proto::STRINGS, Proto::TENSOR},
                                 type);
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
            [](const Ref<Tensor> &tensor) -> Text {
                if (whyTensorHasNoText(*tensor))
                    return summaryOf(tensor);
                TRY_ASSIGN(const TensorValues values, readTensorValues(*tensor));
                return formatNumberList(*values.type, values.elements);
            },
            [](const auto &other) -> Text { return summaryOf(other); },
        },
        value);
}

std::string valueTypeName(const AttributeValue &value)
{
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
    return std::format("{}: {}", kind, elided(text, 120));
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
        return parseTensorValue(text, current, newTensor);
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
    return std::visit(Overloaded{
                          [&](float) { return sameFloats(); },
                          [&](const std::vector<float> &) { return sameFloats(); },
                          [&](const Ref<Tensor> &tensor) {
                              const auto &other = std::get<Ref<Tensor>>(b);
                              if (tensor == other)
                                  return true;
                              const auto ours = readTensorValues(*tensor);
                              const auto theirs = ours ? readTensorValues(*other) : ours;
                              return theirs && *ours == *theirs;
                          },
                          [&](const onnx::TypeProto &) {
                              return formatValue(a).value() == formatValue(b).value();
                          },
                          [&](const std::vector<onnx::TypeProto> &) {
                              return formatValue(a).value() == formatValue(b).value();
                          },
                          [&]<class T>(const T &value) { return value == std::get<T>(b); },
                      },
                      a);
}

} // namespace smith
