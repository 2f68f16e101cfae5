#include "core/analysis/inference/forward_pass.h"

#include "core/analysis/inference/function_calls.h"
#include "core/analysis/inference/loops.h"
#include "core/analysis/inference/node_inference.h"
#include "core/analysis/inference/size_fitting.h"
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/operators/runtime_schemas.h"
#include "core/model/tensor/constants.h"

#include <absl/container/flat_hash_map.h>

namespace smith {
namespace {

using Values = std::vector<ValueFacts>;
using Imports = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;

struct ValueScope
{
    const ValueScope *outer = nullptr;
    const Imports *imports = nullptr;
    absl::flat_hash_map<std::string_view, ValueFacts> values;
    absl::flat_hash_map<std::string_view, const onnx::TypeProto *> declared;
    bool isDead = false;      // in a branch that is never taken
    bool isExploring = false; // in a pass over a loop that only looks for its shapes
    std::optional<std::string> *callFault = nullptr; // in a function: where its first fault goes

    ValueFacts find(std::string_view name) const
    {
        for (const ValueScope *scope = this; scope != nullptr && !name.empty();
             scope = scope->outer) {
            if (const auto found = scope->values.find(name); found != scope->values.end())
                return found->second;
        }
        return {.isPoisoned = !name.empty()};
    }

    void declare(const auto &infos)
    {
        for (const onnx::ValueInfoProto &info : infos) {
            if (info.has_type())
                declared[info.name()] = &info.type();
        }
    }
};

std::uint32_t provenanceOf(std::span<const ValueFacts> values)
{
    return std::ranges::fold_left(values, 0U,
                                  [](std::uint32_t provenance, const ValueFacts &value) {
                                      return joinedProvenance(provenance, value.provenance);
                                  });
}

// Changes whenever an edit may have outdated what the file declares of the node's outputs.
std::uint32_t fingerprint(const onnx::NodeProto &node, std::span<const ValueFacts> inputs)
{
    std::string all = formatted("{} {}", node.op_type(), provenanceOf(inputs));
    for (const ValueFacts &input : inputs)
        all += (input.type != nullptr ? input.type->text : "?") +
               (input.data != nullptr ? input.data->SerializeAsString() : "");
    for (const onnx::AttributeProto &attribute : node.attribute())
        all += attribute.has_g() ? "" : attribute.SerializeAsString();
    return keyOf(all) | 1U;
}

bool lacksRank(const ValueFacts &value)
{
    return value.type == nullptr || (value.type->elementType() != 0 && !value.type->shape);
}

bool hasOpenSize(const ValueFacts &value)
{
    return value.type != nullptr && value.type->shape &&
           !std::ranges::all_of(*value.type->shape,
                                [](const Expr &size) { return size.number().has_value(); });
}

class ForwardPass
{
public:
    ForwardPass(const onnx::ModelProto &model, RecordIds &ids, const proto::WorkerRequest &request,
                std::atomic<RecordId> &currentNode)
        : m_model(model),
          m_ids(ids),
          m_functions(model, ids),
          m_currentNode(currentNode),
          m_request(request),
          m_fitting(request),
          m_reply(model.graph(), request)
    {
        for (const auto &shapes : request.shape_override())
            m_overrides.emplace(shapes.node(), &shapes);
    }

    Reply run() &&
    {
        ValueScope root{.imports = &m_model.opset_import()};
        Values inputs;
        for (const onnx::ValueInfoProto &input : m_model.graph().input())
            inputs.push_back({m_types.declared(input.type())});
        inferGraph(m_model.graph(), inputs, root, 0);
        // One cause gives one problem, also where it holds for the height and for the width.
        for (const auto &[node, message] : m_fitting.findImpossibleSizes() | std::views::take(1))
            m_reply.addConflict(node, message, 0, false);
        if (m_request.asks_for_needs()) {
            for (const proto::InferenceReply::SizeNeed &need : m_fitting.findNeeds())
                m_reply.addSizeNeed(need);
        }
        for (const proto::SizeSetting &setting : m_request.setting())
            m_reply.addFittedSetting(m_fitting.fittedSizes(setting));
        return std::move(m_reply);
    }

private:
    // `provenance` is that of a declared input type, if one has to be used.
    Values inferGraph(const onnx::GraphProto &graph, std::span<const ValueFacts> given,
                      const ValueScope &outer, std::uint32_t provenance)
    {
        ValueScope scope{&outer,         outer.imports, {}, {}, outer.isDead, outer.isExploring,
                         outer.callFault};
        scope.values.reserve(static_cast<std::size_t>(graph.node_size()) +
                             static_cast<std::size_t>(graph.initializer_size()));
        scope.declare(graph.value_info());
        scope.declare(graph.output());
        Values inputs(given.begin(), given.end());
        inputs.resize(static_cast<std::size_t>(graph.input_size()));
        for (auto &&[input, info] : std::views::zip(inputs, graph.input())) {
            useDeclared(input, &info.type(), provenance);
            scope.values[info.name()] = input;
        }
        if (!scope.isExploring)
            m_reply.addValues(m_ids.of(graph), inputs);
        for (const onnx::TensorProto &tensor : graph.initializer()) {
            // An input with symbolic sizes is there to be fed, whatever its default.
            ValueFacts &value = scope.values[tensor.name()];
            if (m_model.ir_version() < 4 || lacksRank(value) || !value.type->shape ||
                numbersOf(*value.type->shape))
                value = constantFacts(m_types, tensor);
        }
        for (const onnx::SparseTensorProto &tensor : graph.sparse_initializer())
            scope.values[tensor.values().name()] = constantFacts(m_types, tensor);
        for (const onnx::NodeProto &node : graph.node())
            visit(node, scope);
        Values outputs;
        for (const onnx::ValueInfoProto &output : graph.output())
            outputs.push_back(scope.find(output.name()));
        return outputs;
    }

    void useDeclared(ValueFacts &value, const onnx::TypeProto *declared, std::uint32_t provenance)
    {
        if (!lacksRank(value) || declared == nullptr)
            return;
        const InferredType *type = m_types.declared(*declared);
        if (value.type != nullptr && (type == nullptr || !type->shape))
            return;
        value.type = value.type != nullptr
                         ? m_types.ofTensor(value.type->elementType(), &*type->shape)
                         : type;
        value.provenance = joinedProvenance(value.provenance, provenance);
    }

    void visit(const onnx::NodeProto &node, ValueScope &scope)
    {
        m_currentNode = m_ids.of(node);
        Values inputs;
        for (const std::string &name : node.input())
            inputs.push_back(scope.find(name));
        Values outputs(static_cast<std::size_t>(node.output_size()), {.isPoisoned = true});
        if (std::ranges::none_of(inputs, &ValueFacts::isPoisoned)) {
            auto result = infer(node, inputs, scope);
            const bool isInherited = !result && result.error().kind == NodeFault::Kind::Inherited;
            if (result) {
                result->resize(outputs.size());
                outputs = *std::move(result);
                overrideShapes(node, outputs);
            } else {
                report(node, result.error(), provenanceOf(inputs), scope);
            }
            if (!scope.isExploring && !isInherited)
                m_reply.addValues(m_ids.of(node), outputs);
        }
        for (auto &&[name, output] : std::views::zip(node.output(), outputs)) {
            if (!name.empty())
                scope.values[name] = std::move(output);
        }
    }

    void overrideShapes(const onnx::NodeProto &node, Values &outputs)
    {
        const auto [first, last] = m_overrides.equal_range(m_ids.of(node));
        for (const auto *shapes : std::ranges::subrange(first, last) | std::views::values) {
            ValueFacts &output = outputs.at(shapes->slot());
            if (output.type == nullptr || output.type->shape != shapeOf(shapes->inferred()))
                continue;
            const Shape actual = shapeOf(shapes->actual());
            output = {.type = m_types.ofTensor(output.type->elementType(), &actual),
                      .provenance = output.provenance};
        }
    }

    void report(const onnx::NodeProto &node, const NodeFault &fault, std::uint32_t provenance,
                const ValueScope &scope)
    {
        const bool isDead = scope.isDead && fault.kind == NodeFault::Kind::Shapes;
        if (scope.isExploring || fault.kind == NodeFault::Kind::Inherited)
            return;
        if (scope.callFault == nullptr || isDead) {
            m_reply.addConflict(m_ids.of(node), fault.message, provenance, isDead);
        } else if (!*scope.callFault) {
            *scope.callFault =
                formatted("at the {} {} in its function: {}", printable(node.op_type()),
                          node.name().empty() ? "node" : printable(node.name()), fault.message);
        }
    }

    const onnx::OpSchema *schemaOf(const onnx::NodeProto &node, const ValueScope &scope) const
    {
        const OpKey op = opKeyOf(node);
        // Runtimes let the first If's branches differ in shape too, and its inference does not.
        const std::int64_t oldestVersion = op == "If" ? 11 : 0;
        for (const Imports *imports : {scope.imports, &m_model.opset_import()}) {
            for (const onnx::OperatorSetIdProto &import : *imports | std::views::reverse) {
                if (OpKey(import.domain(), op.name) == op)
                    return m_functions.find(node) != nullptr
                               ? registeredSchema(op, import.version())
                               : knownSchema(op, std::max(import.version(), oldestVersion));
            }
        }
        if (op.domain.empty())
            return m_model.ir_version() < 3 ? registeredSchema(op, 1) : nullptr;
        // ONNX Runtime runs its own operators without an import.
        return m_functions.find(node) == nullptr ? runtimeSchema(op, 1) : nullptr;
    }

    std::expected<Values, NodeFault> infer(const onnx::NodeProto &node, const Values &inputs,
                                           const ValueScope &scope)
    {
        const onnx::OpSchema *schema = schemaOf(node, scope);
        const onnx::FunctionProto *function = schema == nullptr ? m_functions.find(node) : nullptr;
        bool enteredSubgraph = false;
        Values carried;
        Values bodyOutputs;
        const auto inferSubgraph = [&](const onnx::GraphProto &graph,
                                       std::span<const ValueFacts> given) {
            enteredSubgraph = true;
            Values marked(given.begin(), given.end());
            for (ValueFacts &input : marked)
                input.provenance = provenanceOf(inputs);
            if (opKeyOf(node) == "Loop" && marked.size() == inputs.size() && marked.size() >= 2)
                carried = marked = loopInputs(graph, inputs, marked, scope);
            return bodyOutputs = inferGraph(graph, marked, scope, fingerprint(node, inputs));
        };

        std::expected<Values, NodeFault> outputs =
            Values(static_cast<std::size_t>(node.output_size()));
        if (auto taken = schema != nullptr && opKeyOf(node) == "If"
                             ? inferTakenBranch(node, inputs, scope)
                             : std::nullopt) {
            enteredSubgraph = true;
            outputs = *std::move(taken);
        } else if (schema != nullptr) {
            const bool alwaysRuns = scope.outer != nullptr &&
                                    scope.outer->imports == &m_model.opset_import() &&
                                    scope.outer->outer == nullptr && provenanceOf(inputs) == 0;
            if (!scope.isDead && (alwaysRuns || !m_request.setting().empty()) &&
                std::ranges::any_of(inputs, hasOpenSize))
                m_fitting.addDemandsOf(operationOf(node, inputs), alwaysRuns ? m_ids.of(node) : 0);
            outputs = inferNode({node, inputs, inferSubgraph}, *schema, m_types);
        } else if (function != nullptr) {
            outputs = inferCall(node, *function, inputs);
        }
        if (!outputs)
            return outputs;
        if (const auto fault = carried.empty()
                                   ? std::nullopt
                                   : finishLoop(inputs, carried, bodyOutputs, *outputs, m_types))
            return std::unexpected(NodeFault{NodeFault::Kind::Invalid, *fault});
        for (const onnx::AttributeProto &attribute : node.attribute()) {
            if (attribute.has_g() && !enteredSubgraph)
                inferGraph(attribute.g(), {}, scope, fingerprint(node, inputs));
        }

        const bool isOpaque = schema != nullptr ? !schema->has_type_and_shape_inference_function()
                                                : function == nullptr;
        for (auto &&[name, output] : std::views::zip(node.output(), *outputs)) {
            output.provenance = joinedProvenance(output.provenance, provenanceOf(inputs));
            if (!lacksRank(output) || (!isOpaque && output.provenance == 0))
                continue;
            const auto declared = scope.declared.find(name);
            output.provenance = joinedProvenance(output.provenance, fingerprint(node, inputs));
            useDeclared(output, declared == scope.declared.end() ? nullptr : declared->second, 0);
        }
        return outputs;
    }

    // What a loop carries starts as its initial value. Each size that an exploring pass changes
    // becomes unknown, until the shapes hold for every iteration. `shapeless` is what libonnx would
    // give.
    Values loopInputs(const onnx::GraphProto &body, const Values &initial, Values shapeless,
                      const ValueScope &scope)
    {
        for (const int slot : {0, 1}) // the count and the condition are as the body declares them
            useDeclared(shapeless[static_cast<std::size_t>(slot)], &body.input(slot).type(), 0);
        shapeless[1].contents = trueLike(shapeless[1]); // or the body would not run
        Values state = shapeless;
        for (std::size_t slot = 2; slot < state.size(); ++slot)
            state[slot].type = initial[slot].type != nullptr && initial[slot].type->shape
                                   ? initial[slot].type
                                   : state[slot].type;
        const ValueScope exploring{&scope, scope.imports, {}, {}, scope.isDead, true};
        // The depth is bounded, since passes within passes multiply.
        for (int pass = 0; pass < 4 && m_exploringDepth < 3; ++pass) {
            ++m_exploringDepth;
            const Values next = inferGraph(body, state, exploring, 1);
            --m_exploringDepth;
            bool isSettled = true;
            for (std::size_t slot = 2; slot < state.size() && slot <= next.size(); ++slot) {
                const InferredType *wider =
                    widened(state[slot].type, next[slot - 1], m_varyingSizes, m_types);
                isSettled = wider == std::exchange(state[slot].type, wider) && isSettled;
            }
            if (isSettled)
                return state;
        }
        return shapeless;
    }

    // Exporters guard code for other ranks with conditions on shapes. There the branch that is not
    // taken need not fit, and the result is the other's.
    std::optional<std::expected<Values, NodeFault>>
    inferTakenBranch(const onnx::NodeProto &node, const Values &inputs, const ValueScope &scope)
    {
        const auto condition =
            inputs.size() == 1 && inputs[0].contents ? inputs[0].contents->numbers() : std::nullopt;
        const auto fits = [&](const onnx::AttributeProto &branch) {
            return branch.g().output_size() == node.output_size();
        };
        if (!condition || condition->size() != 1 || !std::ranges::all_of(node.attribute(), fits))
            return std::nullopt;
        std::optional<Values> outputs;
        std::optional<Values> others;
        for (const onnx::AttributeProto &branch : node.attribute()) {
            const bool isTaken =
                branch.name() == (condition->front() != 0 ? "then_branch" : "else_branch");
            const ValueScope around{
                &scope,         scope.imports, {}, {}, scope.isDead || !isTaken, scope.isExploring,
                scope.callFault};
            Values results = inferGraph(branch.g(), {}, around, 0);
            (isTaken ? outputs : others) = std::move(results);
        }
        for (const auto &[ours, theirs] :
             std::views::zip(outputs.value_or(Values()), others.value_or(Values()))) {
            if (ours.type != nullptr && theirs.type != nullptr &&
                ours.type->elementType() != theirs.type->elementType())
                return std::unexpected(
                    NodeFault{NodeFault::Kind::Invalid,
                              formatted("one branch gives {} and the other {}, but their element "
                                        "types must be the same",
                                        ours.type->text, theirs.type->text)});
        }
        return outputs;
    }

    std::expected<Values, NodeFault> inferCall(const onnx::NodeProto &node,
                                               const onnx::FunctionProto &function,
                                               const Values &inputs)
    {
        return m_functions.call(
            node, function, inputs,
            [&](const onnx::FunctionProto &bound) -> std::expected<Values, NodeFault> {
                std::optional<std::string> fault;
                ValueScope scope{.imports = &function.opset_import(), .callFault = &fault};
                scope.declare(bound.value_info());
                for (auto &&[name, input] : std::views::zip(bound.input(), inputs))
                    scope.values[name] = input;
                m_reply.addValues(m_ids.of(function), inputs);
                for (const onnx::NodeProto &inner : bound.node())
                    visit(inner, scope);
                if (fault)
                    return std::unexpected(NodeFault{NodeFault::Kind::Shapes, *fault});
                Values outputs;
                for (const std::string &name : bound.output())
                    outputs.push_back(scope.find(name));
                return outputs;
            });
    }

    const onnx::ModelProto &m_model;
    const RecordIds &m_ids;
    FunctionCalls m_functions;
    std::atomic<RecordId> &m_currentNode;
    TypeTable m_types;
    int m_exploringDepth = 0;
    Shape m_varyingSizes; // of what loops carry
    std::multimap<RecordId, const proto::WorkerRequest::ShapeOverride *> m_overrides;
    const proto::WorkerRequest &m_request;
    SizeFitting m_fitting;
    Reply m_reply;
};

} // namespace

Reply inferModel(const onnx::ModelProto &model, RecordIds &ids, const proto::WorkerRequest &request,
                 std::atomic<RecordId> &currentNode)
{
    return ForwardPass(model, ids, request, currentNode).run();
}

} // namespace smith
