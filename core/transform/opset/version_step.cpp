#include "core/transform/opset/version_step.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/base/text.h"
#include "core/model/tensor/element_codec.h"

#include <cmath>

namespace smith {

std::optional<onnx::TypeProto::Tensor> VersionStep::provenTypeOf(ValueId value) const
{
    if (!value)
        return std::nullopt;
    if (const Ref<Tensor> tensor = editor.denseTensor(value))
        return typeOfTensor(tensor->proto()).tensor_type();
    const auto analysis = m_whole.context.analysis();
    if (!analysis)
        return std::nullopt;
    // A node that a rule added may have taken over the name, so the snapshot is asked by that.
    const NodeId producer = editor.producer(value);
    ValueSlot slot = slotOf(editor, value);
    if (producer && slot.owner > editor.snapshot()->lastId) {
        const GraphIndex snapshot(*editor.snapshot());
        slot =
            slotOf(snapshot, snapshot.find(snapshot.graphAt(editor.pathOf(editor.graphOf(value))),
                                           editor.name(value)));
    }
    const InferredValue known = (*analysis)->value(slot);
    if (known.inferred == nullptr || !known.inferred->type.has_tensor_type())
        return std::nullopt;
    onnx::TypeProto::Tensor type = known.inferred->type.tensor_type();
    // A function's other calls may have other shapes.
    if (known.provenance != 0 || editor.pathOf(editor.graphOf(value)).function)
        type.clear_shape();
    return type;
}

std::optional<Dims> VersionStep::shapeOf(ValueId value) const
{
    const auto type = provenTypeOf(value);
    if (!type || !type->has_shape())
        return std::nullopt;
    Dims dims;
    for (const Dimension &size : type->shape().dim())
        dims.push_back(size.has_dim_value() ? size.dim_value() : -1);
    return dims;
}

std::vector<Dimension> VersionStep::sizesOf(ValueId value) const
{
    const auto type = provenTypeOf(value).value_or(onnx::TypeProto::Tensor());
    return {std::from_range, type.shape().dim()};
}

Result<std::int64_t> VersionStep::rankOf(ValueId value) const
{
    if (const auto shape = shapeOf(value))
        return std::ssize(*shape);
    return fail(ErrorCode::Refused, "that takes the rank of {}, which is not known",
                inQuotes(editor.name(value)));
}

Result<const ElementType *> VersionStep::elementTypeOf(ValueId value) const
{
    const auto type = provenTypeOf(value);
    if (const ElementType *element = type ? findElementType(type->elem_type()) : nullptr)
        return element;
    return fail(ErrorCode::Refused, "that takes the element type of {}, which is not known",
                inQuotes(editor.name(value)));
}

Result<TensorValues> VersionStep::constantAt(std::size_t slot) const
{
    const ValueId value = input(slot);
    const Ref<Tensor> tensor = value ? foldConstant(editor, value) : nullptr;
    if (!tensor)
        return fail(ErrorCode::Refused,
                    "its input {} would have to become an attribute, but is known only in a run",
                    inQuotes(editor.name(value)));
    if (editor.constancy(value) != Constancy::Constant)
        return fail(ErrorCode::Refused,
                    "{} would become an attribute, and could no longer be fed; remove that weight "
                    "from the inputs first",
                    inQuotes(editor.name(value)));
    return readTensorValues(*tensor);
}

Result<Dims> VersionStep::integersAt(std::size_t slot) const
{
    if (const auto numbers = constantIntegers(editor, input(slot), Defaults::AreUnknown))
        return *numbers;
    TRY(constantAt(slot));
    return fail(ErrorCode::Refused, "its input {} is no list of integers",
                inQuotes(editor.name(input(slot))));
}

Result<std::vector<float>> VersionStep::floatsAt(std::size_t slot) const
{
    TRY_ASSIGN(const TensorValues values, constantAt(slot));
    std::vector<float> numbers;
    for (const ElementBits bits : values.elements) {
        const double number = elementAsDouble(*values.type, bits);
        if (numbers.emplace_back(static_cast<float>(number)) != number && !std::isnan(number))
            return fail(ErrorCode::Refused, "{} would be rounded to float32 as an attribute",
                        inQuotes(editor.name(input(slot))));
    }
    return numbers;
}

void VersionStep::update(const std::function<void(Node &)> &change)
{
    editor.update(id, change);
    m_whole.changed.insert(id);
}

void VersionStep::set(const std::string &name, const AttributeValue &value)
{
    update([&](Node &draft) {
        if (const auto position = findAttribute(draft, name))
            draft.attributes[*position] = withValue(*draft.attributes[*position], value);
        else
            draft.attributes.push_back(makeAttribute(name, value));
    });
}

void VersionStep::drop(std::string_view name)
{
    if (has(name))
        update([&](Node &draft) {
            std::erase_if(draft.attributes, [&](const Ref<Attribute> &attribute) {
                return attribute->name() == name;
            });
        });
}

void VersionStep::become(std::string_view op)
{
    update([&](Node &draft) { draft.mutableProto().set_op_type(op); });
}

void VersionStep::setInput(std::size_t slot, ValueId value)
{
    editor.setInput(id, slot, value);
    m_whole.changed.insert(id);
}

void VersionStep::keepInputs(std::size_t count)
{
    if (const int size = node().proto().input_size(); std::cmp_greater(size, count))
        update([&](Node &draft) {
            draft.mutableProto().mutable_input()->DeleteSubrange(static_cast<int>(count),
                                                                 size - static_cast<int>(count));
        });
}

void VersionStep::keepOutputs(int count)
{
    if (const int size = node().proto().output_size(); size > count)
        update([&](Node &draft) {
            draft.mutableProto().mutable_output()->DeleteSubrange(count, size - count);
        });
}

std::string VersionStep::stemFor(std::string_view role) const
{
    return formatted("{}_{}",
                     node().name().empty() ? node().firstOutput() : std::string_view(node().name()),
                     role);
}

ValueId VersionStep::constant(std::string_view role, const TensorValues &values)
{
    // At the start, so that it comes before all the nodes that will share it.
    return editor.sharedConstant({editor.graphOf(id), {}, true}, stemFor(role),
                                 withValues({}, values));
}

ValueId VersionStep::integers(std::string_view role, const Dims &numbers)
{
    return constant(role, {&int64Type(), {std::ssize(numbers)}, {numbers.begin(), numbers.end()}});
}

ValueId VersionStep::scalar(std::string_view role, const ElementType &type, double number)
{
    if (type.kind != ElementType::Kind::Float)
        return constant(
            role,
            {&type,
             {},
             {static_cast<ElementBits>(static_cast<std::int64_t>(std::clamp(number, -9e18, 9e18))) &
              lowBits(type.bits)}});
    // A bound that the type cannot hold is as good as infinity.
    const double infinity = std::copysign(std::numeric_limits<double>::infinity(), number);
    return constant(
        role,
        {&type, {}, {nearestFloat(type, number).value_or(elementFromDouble(type, infinity))}});
}

ValueId VersionStep::floats(std::string_view role, std::span<const float> numbers)
{
    TensorValues values{&float32Type(), {std::ssize(numbers)}};
    for (const float number : numbers)
        values.elements.push_back(std::bit_cast<std::uint32_t>(number));
    return constant(role, values);
}

NodeId VersionStep::add(Place place, OpKey op, ValueIds inputs, Attributes attributes)
{
    NewNode added{
        op, std::move(inputs), stemFor(op.name), {}, node().name().empty() ? "" : stemFor(op.name)};
    for (const auto &[name, value] : attributes)
        added.attributes.push_back(makeAttribute(name, value));
    const NodeId created = editor.create(place, std::move(added));
    m_whole.pending.emplace_back(created, m_opset);
    m_whole.changed.insert(created);
    return created;
}

ValueId VersionStep::before(OpKey op, ValueIds inputs, Attributes attributes)
{
    return editor.output(add(editor.before(id), op, std::move(inputs), attributes));
}

void VersionStep::after(OpKey op, const ValueIds &furtherInputs, Attributes attributes)
{
    const std::string name(node().firstOutput());
    const std::string inner = editor.freshValueName(formatted("{}_before_{}", name, op.name));
    update([&](Node &draft) { draft.mutableProto().set_output(0, inner); });
    ValueIds inputs{editor.output(id)};
    std::ranges::copy(furtherInputs, std::back_inserter(inputs));
    const NodeId follower = add(editor.after(id), op, std::move(inputs), attributes);
    editor.update(follower, [&](Node &draft) { draft.mutableProto().set_output(0, name); });
}

// The quotient is 1 only where a size is 0. Unlike a comparison, it leaves the sizes known.
ValueId VersionStep::withLiteralZeros(ValueId target, const Dims &marks)
{
    const ValueId divisor = before("Add", {before("Abs", {target}), integers("one", {1})});
    return before("Sub", {target, before("Div", {integers("marks", marks), divisor})});
}

VersionRules byOperatorAndVersion(std::initializer_list<VersionRuleRow> rows)
{
    VersionRules rules;
    for (const VersionRuleRow &row : rows) {
        for (const auto word : row.operators | std::views::split(' ')) {
            const std::string_view op(word);
            ENSURE(factsOf({"", op}).isKnown());
            rules[{op, row.version}] = row.rule;
        }
    }
    return rules;
}

} // namespace smith
