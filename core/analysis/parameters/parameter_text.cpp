#include "core/analysis/parameters/parameter_text.h"

#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/operators/operator_facts.h"

namespace smith {
namespace {

using Types = onnx::AttributeProto;

const ElementType *namedElementType(const Parameter &parameter, const AttributeValue &value)
{
    const auto *code = std::get_if<std::int64_t>(&value);
    return parameter.namesElementType && code != nullptr ? findElementType(*code) : nullptr;
}

Result<AttributeType> chooseType(const Parameter &parameter, const OperatorSchema *schema,
                                 std::optional<AttributeType> given)
{
    if (!given && parameter.type == Types::UNDEFINED) {
        return fail(ErrorCode::BadValue,
                    "its type is not known; give one, as in {}:int=1 (int, float, string, ints, "
                    "floats, strings or tensor)",
                    printable(parameter.name));
    }
    if (!given || *given == parameter.type)
        return parameter.type;
    // Whether Slice's ends are a list or a tensor depends on the opset, which a script cannot know.
    if (parameter.slot &&
        std::ranges::contains(std::array{Types::INT, Types::INTS, Types::FLOAT, Types::FLOATS},
                              *given))
        return parameter.type;
    const AttributeSchema *attribute =
        schema != nullptr ? schema->attribute(parameter.name) : nullptr;
    if (parameter.slot || (attribute != nullptr && attribute->type != Types::UNDEFINED)) {
        return fail(ErrorCode::BadValue, "its type is {}, not {}",
                    attributeTypeName(parameter.type), attributeTypeName(*given));
    }
    return *given;
}

TensorForm newInputForm(TiedTypes &types, NodeId id, const OperatorSchema *schema, std::size_t slot)
{
    const SlotSchema *input = schema != nullptr ? schema->input(slot) : nullptr;
    if (input == nullptr)
        return {};
    return {types.ofInput(id, *schema, slot),
            input->takesScalar ? TensorForm::Shape::ScalarOrList : TensorForm::Shape::List,
            std::nullopt};
}

Result<AttributeValue> parseNewInput(std::string_view text, TensorForm form)
{
    // Where a scalar is expected, `0,5` is one number.
    if (form.shape == TensorForm::Shape::ScalarOrList && form.type != nullptr &&
        form.type->kind == ElementType::Kind::Float && !text.contains('[')) {
        form.shape = TensorForm::Shape::Fixed;
        form.dims.emplace();
    }
    return parseValue(Types::TENSOR, text, nullptr, form);
}

// Stored as a list of one, a lone number would give a scalar beside it an axis.
bool isLoneOperand(const OperatorSchema &schema, std::string_view text, const AttributeValue &value)
{
    const auto &dims = std::get<Ref<Tensor>>(value)->proto().dims();
    return factsOf(schema.key()).has(Trait::Broadcasts) && !text.contains('[') &&
           dims.size() == 1 && dims[0] == 1;
}

Result<AttributeValue> parseElementTypeCode(const Parameter &parameter, std::string_view text)
{
    if (const ElementType *type = findElementType(text))
        return std::int64_t{type->code};
    const auto number = parseValue(Types::INT, text);
    // Some operators use 0 for "as the input", and then have it as their default.
    if (number && (namedElementType(parameter, *number) != nullptr ||
                   (std::get<std::int64_t>(*number) == 0 && !parameter.isRequired)))
        return number;
    return failAt({0, text.size()}, "{} is not an element type; choose one of {}",
                  inQuotes(elided(text, 40)),
                  joined(elementTypes(), ", ", [](const ElementType &type) { return type.name; }));
}

Result<> checkAllowedStrings(const Parameter &parameter, AttributeValue &value)
{
    std::span<std::string> items;
    if (auto *item = std::get_if<std::string>(&value))
        items = {item, 1};
    if (auto *list = std::get_if<std::vector<std::string>>(&value))
        items = *list;
    if (parameter.allowedStrings.empty())
        return {};
    for (std::string &item : items) {
        item = std::string(trimmed(item));
        if (!std::ranges::contains(parameter.allowedStrings, item)) {
            return fail(ErrorCode::BadValue, "{} is not allowed; choose one of {}",
                        inQuotes(elided(item, 40)), joined(parameter.allowedStrings, ", "));
        }
    }
    return {};
}

Result<> checkInputType(const SlotSchema *input, const AttributeValue &value)
{
    const int type = std::get<Ref<Tensor>>(value)->proto().data_type();
    if (input == nullptr || input->elementTypes.empty() ||
        std::ranges::contains(input->elementTypes, type))
        return {};
    return fail(ErrorCode::BadValue, "it cannot be {}, only {}", elementTypeName(type),
                joined(input->elementTypes, ", ", elementTypeName));
}

} // namespace

Result<std::string> formatParameter(const Parameter &parameter)
{
    if (parameter.state == Parameter::State::Reference)
        return "@" + printable(parameter.source);
    if (!parameter.value)
        return std::string();
    if (const ElementType *type = namedElementType(parameter, *parameter.value))
        return std::string(type->name);
    return formatValue(*parameter.value);
}

std::string parameterTypeName(const Parameter &parameter)
{
    return parameter.value ? valueTypeName(*parameter.value) : attributeTypeName(parameter.type);
}

std::optional<std::string> whyNotEditable(const Parameter &parameter)
{
    if (parameter.state == Parameter::State::Computed)
        return parameter.whyComputed;
    const AttributeType type =
        parameter.slot && parameter.value ? typeOf(*parameter.value) : parameter.type;
    if (type != Types::UNDEFINED && !typeHasText(type))
        return formatted("a value of type {} cannot be edited as text", attributeTypeName(type));
    if (parameter.slot && type == Types::SPARSE_TENSOR)
        return "it is a sparse weight; use the Tensor tab or set-tensor";
    if (parameter.value && typeOf(*parameter.value) == type)
        return whyValueHasNoText(*parameter.value);
    return std::nullopt;
}

Result<AttributeValue> parseParameter(const GraphIndex &index, NodeId id,
                                      const Parameter &parameter, std::string_view text,
                                      std::optional<AttributeType> type, TiedTypes *types)
{
    if (const auto reason = whyNotEditable(parameter))
        return fail(ErrorCode::Refused, "{}", *reason);
    const Ref<OperatorSchema> schema = index.schema(id);
    TRY_ASSIGN(const AttributeType chosen, chooseType(parameter, schema.get(), type));
    const AttributeValue *current = parameter.value ? &*parameter.value : nullptr;
    const bool isSet = parameter.state == Parameter::State::Set;

    // What the model holds is accepted as it is, even where it could not be typed anew.
    if (isSet && current != nullptr && typeOf(*current) == chosen &&
        formatParameter(parameter) == text)
        return *current;
    if (parameter.namesElementType)
        return parseElementTypeCode(parameter, text);
    if (!parameter.slot) {
        TRY_ASSIGN(AttributeValue value, parseValue(chosen, text, current));
        TRY(checkAllowedStrings(parameter, value));
        return value;
    }
    TiedTypes ownTypes(index);
    TRY_ASSIGN(AttributeValue value,
               isSet ? parseValue(chosen, text, current)
                     : parseNewInput(text, newInputForm(types != nullptr ? *types : ownTypes, id,
                                                        schema.get(), *parameter.slot)));
    if (!isSet && schema && isLoneOperand(*schema, text, value))
        value = changedCopy(*std::get<Ref<Tensor>>(value),
                            [](Tensor &copy) { copy.mutableProto().clear_dims(); });
    TRY(checkInputType(schema ? schema->input(*parameter.slot) : nullptr, value));
    return value;
}

std::string describeReading(const Parameter &parameter, const AttributeValue &value)
{
    if (const ElementType *type = namedElementType(parameter, value))
        return formatted("element type {}, stored as {}", type->name, type->code);
    return describeValue(value);
}

} // namespace smith
