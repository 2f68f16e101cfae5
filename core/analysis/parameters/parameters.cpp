#include "core/analysis/parameters/parameters.h"

#include "core/analysis/parameters/implied_default.h"
#include "core/analysis/symbolic/fold_constant.h"
#include "core/base/text.h"
#include "core/model/tensor/constants.h"

#include <charconv>

namespace smith {
namespace {

// Keeps a typing mistake from padding a node with millions of empty inputs.
constexpr std::size_t mostSkippedInputs = 64;

class NodeParameters
{
public:
    NodeParameters(const GraphIndex &index, NodeId id)
        : m_index(index), m_id(id), m_node(index.node(id)), m_schema(index.schema(id))
    {}

    std::vector<Parameter> all() const
    {
        std::vector<Parameter> parameters;
        for (const Ref<Attribute> &set : m_node.attributes)
            parameters.push_back(attribute(set->name(), set.get()));
        // A Constant takes exactly one of its attributes.
        if (m_schema && (!m_node.is("Constant") || m_node.attributes.empty())) {
            for (const AttributeSchema &offered : m_schema->attributes) {
                if (!findAttribute(m_node, offered.name))
                    parameters.push_back(attribute(offered.name, nullptr));
            }
        }
        std::ranges::stable_sort(parameters, {}, &Parameter::name);
        for (std::size_t slot = 0; slot < inputCount(); ++slot) {
            if (Parameter parameter = input(slot); parameter.state != Parameter::State::Computed)
                parameters.push_back(std::move(parameter));
        }
        return parameters;
    }

    std::optional<Parameter> named(std::string_view name) const
    {
        if (const auto position = findAttribute(m_node, name))
            return attribute(name, m_node.attributes[*position].get());
        if (m_schema && m_schema->attribute(name) != nullptr)
            return attribute(name, nullptr);
        if (const auto slot = slotNamed(name))
            return input(*slot);
        // ONNX leaves names that start with two underscores to tools.
        if (!name.empty() && !name.starts_with('@') && (!m_schema || name.starts_with("__")))
            return attribute(name, nullptr);
        return std::nullopt;
    }

    Failure unknown(std::string_view name) const
    {
        const std::string op = printable(m_node.op());
        if (name.starts_with('@') || !m_schema) {
            return fail(ErrorCode::NoMatch, "{} has no parameter {}; inputs are @0, @1 and so on",
                        op, inQuotes(name));
        }
        if (const auto version = versionThatAdds(*m_schema, name)) {
            return fail(ErrorCode::NoMatch, "{} has {} only from opset {}, and this model uses {}",
                        op, name, *version,
                        m_index.opset(m_index.graphOf(m_id), m_node.key().domain).value_or(0));
        }
        std::vector<std::string> names;
        for (const Parameter &parameter : all())
            names.push_back(printable(parameter.name));
        if (names.empty())
            return fail(ErrorCode::NoMatch, "{} has no parameter {}, nor any other", op,
                        inQuotes(name));
        return fail(ErrorCode::NoMatch, "{} has no parameter {}; did you mean {}? It has: {}", op,
                    inQuotes(name), nearestWord(name, names), elided(joined(names, ", "), 400));
    }

private:
    std::size_t inputCount() const
    {
        if (!m_schema || m_schema->inputs.empty())
            return m_node.inputCount();
        const bool isVariadic = m_schema->inputs.back().arity == SlotSchema::Arity::Variadic;
        return std::max(m_node.inputCount(), m_schema->inputs.size() - (isVariadic ? 1 : 0));
    }

    std::optional<std::size_t> slotNamed(std::string_view name) const
    {
        if (name.starts_with('@')) {
            std::size_t slot = 0;
            const char *end = name.data() + name.size();
            const auto [stop, error] = std::from_chars(name.data() + 1, end, slot);
            const bool exists =
                slot < m_node.inputCount() || (slot < m_node.inputCount() + mostSkippedInputs &&
                                               (!m_schema || m_schema->input(slot) != nullptr));
            return error == std::errc() && stop == end && exists ? std::optional(slot)
                                                                 : std::nullopt;
        }
        for (std::size_t slot = 0; m_schema && slot < m_schema->inputs.size(); ++slot) {
            if (inputName(m_node, m_schema.get(), slot) == name)
                return slot;
        }
        return std::nullopt;
    }

    Parameter attribute(std::string_view name, const Attribute *set) const
    {
        Parameter parameter;
        parameter.name = name;
        if (const AttributeSchema *schema = m_schema ? m_schema->attribute(name) : nullptr) {
            parameter.type = schema->type;
            parameter.isRequired = schema->isRequired;
            parameter.description = schema->description;
            parameter.allowedStrings = schema->allowedStrings;
            parameter.namesElementType = schema->namesElementType;
            if (set == nullptr) {
                parameter.value = schema->defaultValue.or_else(
                    [&] { return impliedDefault(m_index, m_id, *m_schema, name); });
            }
        }
        if (set == nullptr)
            return parameter;
        parameter.source = set->proto().ref_attr_name();
        parameter.state =
            parameter.source.empty() ? Parameter::State::Set : Parameter::State::Reference;
        parameter.value = valueOf(*set);
        parameter.fault = attributeFault(*set);
        if (parameter.type == onnx::AttributeProto::UNDEFINED) {
            parameter.type = typeOf(*set);
        } else if (!parameter.fault && parameter.type != typeOf(*set)) {
            parameter.fault =
                formatted("its type is {}, but {} takes {}", attributeTypeName(typeOf(*set)),
                          printable(m_node.op()), attributeTypeName(parameter.type));
        }
        return parameter;
    }

    Parameter input(std::size_t slot) const
    {
        Parameter parameter;
        parameter.name = inputName(m_node, m_schema.get(), slot);
        parameter.slot = slot;
        parameter.type = onnx::AttributeProto::TENSOR;
        parameter.source = m_node.input(slot);
        if (const SlotSchema *schema = m_schema ? m_schema->input(slot) : nullptr) {
            parameter.description = schema->description;
            parameter.isRequired = schema->arity != SlotSchema::Arity::Optional;
        }
        if (parameter.source.empty()) {
            if (m_schema)
                parameter.value = impliedDefault(m_index, m_id, *m_schema, parameter.name);
            return parameter;
        }
        const ValueId value = m_index.input(m_id, slot);
        if (const auto stored = m_index.storedTensor(value)) {
            parameter.value = asAttributeValue(*stored);
        } else if (const Ref<Tensor> folded = foldConstant(m_index, value)) {
            parameter.value = folded;
            parameter.isFolded = true;
        }
        parameter.state = parameter.value ? Parameter::State::Set : Parameter::State::Computed;
        if (parameter.value)
            parameter.isDefault = m_index.constancy(value) != Constancy::Constant;
        else
            parameter.whyComputed = describeSource(value);
        return parameter;
    }

    std::string describeSource(ValueId value) const
    {
        if (const NodeId producer = m_index.producer(value))
            return formatted("its value is known only in a run: the {} node {} computes it",
                             printable(m_index.node(producer).op()), m_index.label(producer));
        const std::string name = inQuotes(m_index.name(value));
        return m_index.kind(value) == ValueKind::Undefined
                   ? formatted("it reads {}, which nothing defines", name)
                   : formatted("it is the input {}, whose value is known only in a run", name);
    }

    const GraphIndex &m_index;
    const NodeId m_id;
    const Node &m_node;
    Ref<OperatorSchema> m_schema;
};

} // namespace

std::string inputName(const Node &node, const OperatorSchema *schema, std::size_t slot)
{
    const SlotSchema *input = schema != nullptr ? schema->input(slot) : nullptr;
    if (input == nullptr || input->arity == SlotSchema::Arity::Variadic ||
        schema->attribute(input->name) != nullptr || findAttribute(node, input->name))
        return formatted("@{}", slot);
    return input->name;
}

std::vector<Parameter> listParameters(const GraphIndex &index, NodeId id)
{
    return NodeParameters(index, id).all();
}

Result<Parameter> findParameter(const GraphIndex &index, NodeId id, std::string_view name)
{
    const NodeParameters parameters(index, id);
    if (auto parameter = parameters.named(name))
        return *std::move(parameter);
    return parameters.unknown(name);
}

Result<Parameter> findInputParameter(const GraphIndex &index, NodeId id, const std::string &name)
{
    const bool isPosition =
        !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
    TRY_ASSIGN(Parameter input, findParameter(index, id, (isPosition ? "@" : "") + name));
    if (!input.slot)
        return fail(ErrorCode::NoMatch, "{} is no input; inputs are also @0, @1 and so on",
                    inQuotes(name));
    return input;
}

std::optional<Parameter> parameterIfAny(const GraphIndex &index, NodeId id, std::string_view name)
{
    return NodeParameters(index, id).named(name);
}

} // namespace smith
