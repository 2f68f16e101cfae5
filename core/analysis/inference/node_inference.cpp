#include "core/analysis/inference/node_inference.h"

#include "core/analysis/inference/conflicts.h"
#include "core/analysis/inference/runtime_shapes.h"
#include "core/analysis/inference/shape_rules.h"
#include "core/analysis/symbolic/evaluate.h"
#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/operators/runtime_schemas.h"
#include "core/model/tensor/constants.h"

namespace smith {
namespace {

using FaultKind = NodeFault::Kind;

// Ends libonnx's inference of a node whose subgraph gave an output without a type.
struct SubgraphGaveUp
{
    bool isPoisoned = false;
};

class NodeContext final : public onnx::InferenceContext, public onnx::GraphInferencer
{
public:
    NodeContext(const NodeCall &call, std::span<const InferredType *const> inputTypes,
                TypeTable &types)
        : outputs(static_cast<std::size_t>(call.node.output_size())),
          m_call(call),
          m_inputTypes(inputTypes),
          m_types(types)
    {}

    std::vector<onnx::TypeProto> outputs;
    std::uint32_t subgraphProvenance = 0;

    const onnx::AttributeProto *getAttribute(const std::string &name) const override
    {
        const auto found =
            std::ranges::find(m_call.node.attribute(), name, &onnx::AttributeProto::name);
        if (found != m_call.node.attribute().end())
            return &*found;
        // The operator's inference function takes the absent attribute for 0, where its schema says
        // 1.
        static const onnx::AttributeProto oneSided =
            makeAttribute("onesided", std::int64_t{1})->proto();
        return name == oneSided.name() && opKeyOf(m_call.node) == "STFT" ? &oneSided : nullptr;
    }
    std::size_t getNumInputs() const override { return m_inputTypes.size(); }
    std::size_t getNumOutputs() const override { return outputs.size(); }
    onnx::TypeProto *getOutputType(std::size_t index) override { return &outputs.at(index); }
    const onnx::SparseTensorProto *getInputSparseData(std::size_t /*index*/) const override
    {
        return nullptr;
    }
    const onnx::TensorShapeProto *getSymbolicInput(std::size_t /*index*/) const override
    {
        return nullptr;
    }

    const onnx::TypeProto *getInputType(std::size_t index) const override
    {
        return index < m_inputTypes.size() && m_inputTypes[index] != nullptr
                   ? &m_inputTypes[index]->proto
                   : nullptr;
    }

    const onnx::TensorProto *getInputData(std::size_t index) const override
    {
        if (index >= m_call.inputs.size())
            return nullptr;
        const ValueFacts &input = m_call.inputs[index];
        if (input.data != nullptr || !input.contents)
            return input.data;
        const auto values = valuesOf(*input.contents);
        return values ? &m_computedData.emplace_back(withValues({}, *values))->proto() : nullptr;
    }

    onnx::GraphInferencer *getGraphAttributeInferencer(const std::string &name) override
    {
        const onnx::AttributeProto *attribute = getAttribute(name);
        m_subgraph = attribute != nullptr ? &attribute->g() : nullptr;
        return attribute != nullptr ? this : nullptr;
    }

    std::vector<const onnx::TypeProto *>
    doInferencing(const std::vector<const onnx::TypeProto *> &inputTypes,
                  const std::vector<const onnx::TensorProto *> & /*data*/) override
    {
        if (std::cmp_not_equal(inputTypes.size(), m_subgraph->input_size())) {
            throw std::runtime_error(formatted("its subgraph is given {}, but has {}",
                                               counted(inputTypes.size(), "input"),
                                               m_subgraph->input_size()));
        }
        // No contents: they would be those of the first iteration only.
        std::vector<ValueFacts> inputs;
        for (const onnx::TypeProto *type : inputTypes)
            inputs.push_back({type != nullptr ? m_types.inferred(*type) : nullptr});
        const std::vector<ValueFacts> results = m_call.inferSubgraph(*m_subgraph, inputs);
        std::vector<const onnx::TypeProto *> types;
        for (const ValueFacts &result : results) {
            if (result.type == nullptr || result.isPoisoned)
                throw SubgraphGaveUp{std::ranges::any_of(results, &ValueFacts::isPoisoned)};
            subgraphProvenance = joinedProvenance(subgraphProvenance, result.provenance);
            types.push_back(&result.type->proto);
        }
        return types;
    }

private:
    const NodeCall &m_call;
    std::span<const InferredType *const> m_inputTypes;
    TypeTable &m_types;
    const onnx::GraphProto *m_subgraph = nullptr;
    mutable std::vector<Ref<Tensor>> m_computedData;
};

// An input of unknown type takes the element type of one that the schema ties it to.
std::vector<const InferredType *> inputTypesOf(const NodeCall &call, const OperatorSchema &schema,
                                               TypeTable &table)
{
    std::vector<const InferredType *> types;
    for (const ValueFacts &input : call.inputs)
        types.push_back(input.type);
    for (std::size_t slot = 0; slot < types.size(); ++slot) {
        const SlotSchema *input = schema.input(slot);
        if (types[slot] != nullptr || input == nullptr ||
            call.node.input(static_cast<int>(slot)).empty())
            continue;
        for (std::size_t other = 0; other < std::min<std::size_t>(types.size(), 16); ++other) {
            if (types[other] != nullptr && !input->typeVariable.empty() &&
                schema.input(other)->typeVariable == input->typeVariable)
                types[slot] = table.ofTensor(types[other]->elementType(), nullptr);
        }
    }
    return types;
}

std::string withInputs(const std::string &message, const OperatorSchema &schema,
                       std::span<const ValueFacts> inputs)
{
    std::vector<std::string> parts;
    for (std::size_t slot = 0; slot < std::min<std::size_t>(inputs.size(), 6); ++slot) {
        if (inputs[slot].type != nullptr && schema.input(slot) != nullptr)
            parts.push_back(
                formatted("{} is {}", schema.input(slot)->name, inputs[slot].type->text));
    }
    return parts.empty() ? message : formatted("{} ({})", message, joined(parts, ", "));
}

ValueFacts constantOutputOf(const onnx::AttributeProto &attribute, TypeTable &types)
{
    if (attribute.has_t())
        return constantFacts(types, attribute.t());
    if (attribute.has_sparse_tensor())
        return constantFacts(types, attribute.sparse_tensor());
    Node node;
    node.mutableProto().set_op_type("Constant");
    node.attributes.push_back(makeAttribute(attribute));
    const auto value = constantOutput(node);
    ValueFacts known =
        value ? constantFacts(types, std::get<Ref<Tensor>>(*value)->proto()) : ValueFacts();
    known.data = nullptr; // it was a temporary
    return known;
}

// Some element types follow from the operator alone.
std::vector<ValueFacts> outputsOfUntypedInputs(const Operation &operation,
                                               const OperatorSchema &schema, TypeTable &types)
{
    std::vector<ValueFacts> outputs(operation.outputCount);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
        const SlotSchema *output = schema.output(slot);
        if (const ElementType *type =
                operation.op == "Cast" ? findElementType(operation.integer("to", 0)) : nullptr)
            outputs[slot].type = types.ofTensor(type->code, nullptr);
        else if (output != nullptr && output->elementTypes.size() == 1)
            outputs[slot].type = types.ofTensor(output->elementTypes.front(), nullptr);
    }
    return outputs;
}

// For an output of one of the runtime's operators, where its schema allows several. 0 if unknown.
int openOutputType(const Operation &operation, std::size_t slot)
{
    // If there is no past to say otherwise, a cache has the type of the queries.
    if (slot > 0 && factsOf(operation.op).has(Trait::Attends))
        return operation.input(0).elementType;
    if (slot > 0)
        return factsOf(operation.op).category == Category::Normalization
                   ? static_cast<int>(operation.integer("stash_type", onnx::TensorProto::FLOAT))
                   : 0;
    const OperatorDetails &details = factsOf(operation.op).details;
    if (!details.typedLikeInput)
        return static_cast<int>(operation.integer(details.outputTypeAttribute, 0));
    // The input that decides the type is a zero point, without which QGemm gives floats.
    const Operand &like = operation.input(*details.typedLikeInput);
    const int fallback =
        operation.op.name == "QGemm" ? onnx::TensorProto::FLOAT : onnx::TensorProto::UINT8;
    return like.isPresent ? like.elementType : fallback;
}

std::optional<NodeFault> runLibonnx(NodeContext &context, const onnx::OpSchema &schema)
{
    auto kind = FaultKind::Shapes;
    try {
        schema.GetTypeAndShapeInferenceFunction()(context);
        kind = FaultKind::Invalid;
        schema.CheckInputOutputType(context);
    } catch (const SubgraphGaveUp &stop) {
        if (stop.isPoisoned)
            return NodeFault{FaultKind::Inherited, {}};
        std::ranges::fill(context.outputs, onnx::TypeProto());
    } catch (const std::bad_alloc &) {
        throw;
    } catch (const std::exception &error) {
        return NodeFault{kind, reworded(error.what())};
    }
    return std::nullopt;
}

} // namespace

Operation operationOf(const onnx::NodeProto &node, std::span<const ValueFacts> inputs)
{
    Operation operation{opKeyOf(node), {}, static_cast<std::size_t>(node.output_size())};
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        const ValueFacts &input = inputs[slot];
        operation.inputs.push_back(
            {!node.input(static_cast<int>(slot)).empty(),
             input.type != nullptr && input.type->shape ? &*input.type->shape : nullptr,
             input.contents.get(), input.type != nullptr ? input.type->elementType() : 0});
    }
    for (const onnx::AttributeProto &attribute : node.attribute())
        operation.attributes.push_back(&attribute);
    return operation;
}

std::expected<std::vector<ValueFacts>, NodeFault>
inferNode(const NodeCall &call, const onnx::OpSchema &schema, TypeTable &types)
{
    const auto fault = [](FaultKind kind, std::string message) {
        return std::unexpected(NodeFault{kind, std::move(message)});
    };
    try {
        // libonnx rejects every withdrawn operator, but ONNX Runtime still has this one.
        if (!isRuntimeSchema(schema) &&
            (!schema.deprecated() || opKeyOf(call.node) != "GroupNormalization"))
            schema.Verify(call.node);
    } catch (const std::runtime_error &error) {
        return fault(FaultKind::Invalid, reworded(error.what()));
    }
    if (opKeyOf(call.node) == "Constant" && call.node.attribute_size() == 1)
        return std::vector{constantOutputOf(call.node.attribute(0), types)};

    const OperatorSchema &ours = *convertedSchema(schema);
    const std::vector<const InferredType *> inputTypes = inputTypesOf(call, ours, types);
    Operation operation = operationOf(call.node, call.inputs);
    if (auto conflict = findTypeConflict(ours, inputTypes))
        return fault(FaultKind::Invalid, *std::move(conflict));
    if (auto conflict = ours.isRuntimeOnly ? std::nullopt : findShapeConflict(operation))
        return fault(FaultKind::Shapes, *std::move(conflict));

    std::vector<ValueFacts> outputs(operation.outputCount);
    for (std::size_t slot = 0; slot < inputTypes.size(); ++slot) {
        if (operation.inputs[slot].isPresent && inputTypes[slot] == nullptr)
            return outputsOfUntypedInputs(operation, ours, types);
    }
    NodeContext context(call, inputTypes, types);
    if (const auto type = libonnxMisjudges(operation) ? inputTypes.front()->elementType() : 0;
        type != 0)
        context.outputs.front().mutable_tensor_type()->set_elem_type(type);
    else if (const auto failure = runLibonnx(context, schema))
        return fault(failure->kind, withInputs(failure->message, ours, call.inputs));

    const onnx::AttributeProto *value = operation.attribute("value");
    const ValueFacts filler =
        value != nullptr && value->has_t() ? constantFacts(types, value->t()) : ValueFacts();
    operation.valueAttribute = filler.contents.get();
    auto contents = evaluate(operation);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
        const auto shape =
            contents ? shapeOf(contents->dims)
                     : (ours.isRuntimeOnly ? runtimeOperatorShape : symbolicShape)(operation, slot);
        if (ours.isRuntimeOnly && context.outputs[slot].value_case() == 0 &&
            openOutputType(operation, slot) != 0)
            context.outputs[slot].mutable_tensor_type()->set_elem_type(
                openOutputType(operation, slot));
        const InferredType *type =
            types.inferred(std::move(context.outputs[slot]), shape ? &*shape : nullptr);
        const auto isNegative = [](const Expr &size) { return size.number().value_or(0) < 0; };
        if (type != nullptr && type->shape && std::ranges::any_of(*type->shape, isNegative))
            return fault(FaultKind::Shapes,
                         withInputs("its output would be " + type->text, ours, call.inputs));
        outputs[slot] = {type, nullptr, nullptr, context.subgraphProvenance};
    }
    if (contents && !outputs.empty() && outputs.front().type != nullptr &&
        outputs.front().type->shape == shapeOf(contents->dims))
        outputs.front().contents = std::make_shared<const Contents>(*std::move(contents));
    return outputs;
}

} // namespace smith
