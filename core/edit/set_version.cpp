#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/opset_conversion.h"
#include "core/model/tensor_walk.h"
#include "core/tensor/element_type.h"

namespace smith {
namespace {

int irVersionOfOpset(std::int64_t opset)
{
    int version = 3;
    for (const auto &[ir, first] : {std::pair{4, 9},
                                    {5, 10},
                                    {6, 11},
                                    {7, 12},
                                    {8, 15},
                                    {9, 19},
                                    {10, 21},
                                    {11, 23},
                                    {12, 24},
                                    {13, 25}})
        version = opset >= first ? ir : version;
    return version;
}

// The least IR version that has all that affects the model's results.
class IrNeeds
{
public:
    explicit IrNeeds(const Model &model)
    {
        forEachTensor(model, [&](const Tensor &tensor) {
            needType(tensor.proto().data_type(), tensor.name());
        });
        forEachGraph(model, [&](const GraphPath &, const Graph &graph) { visit(graph); });
        need(model.trainingInfos.empty() ? 0 : 7, "its training information");
        for (const Ref<Function> &function : model.functions) {
            const std::string name = "the function " + inQuotes(function->proto().name());
            need(8, name);
            need(function->defaults.empty() ? 0 : 9, "the default attributes of " + name);
            need(function->proto().overload().empty() ? 0 : 10, "the overload of " + name);
        }
    }

    int version = 3;
    std::string cause = "an import of opsets";

private:
    void need(int since, std::string_view what)
    {
        if (since > version)
            std::tie(version, cause) = std::pair(since, what);
    }

    void needType(std::int64_t code, std::string_view name)
    {
        if (findElementType(code) != nullptr && irVersionOfType(code) > version)
            need(irVersionOfType(code),
                 std::format("the type {} of {}", elementTypeName(code), inQuotes(name)));
    }

    void needType(const onnx::TypeProto &type, std::string_view name)
    {
        needType(std::max(type.tensor_type().elem_type(), type.sparse_tensor_type().elem_type()),
                 name);
        if (type.has_optional_type() || type.has_sparse_tensor_type())
            need(8, "the type of " + inQuotes(name));
        for (const onnx::TypeProto *inner :
             {&type.sequence_type().elem_type(), &type.optional_type().elem_type(),
              &type.map_type().value_type()}) {
            if (inner->value_case() != onnx::TypeProto::VALUE_NOT_SET)
                needType(*inner, name);
        }
    }

    void visit(const Graph &graph)
    {
        need(graph.sparseInitializers.empty() ? 0 : 6, "a sparse weight");
        for (const Ref<Tensor> &weight : version < 4 ? graph.initializers : SharedList<Tensor>())
            need(positionsNamed(graph.inputs, weight->name()).empty() ? 4 : 0,
                 "a weight that is no input");
        for (const auto *list : {&graph.inputs, &graph.outputs, &graph.valueInfos}) {
            for (const Ref<ValueInfo> &info : *list)
                needType(info->proto().type(), info->name());
        }
        for (const Ref<Node> &node : graph.nodes) {
            for (const Ref<Attribute> &attribute : node->attributes) {
                need(attribute->sparseTensor ? 6 : 0, "a sparse attribute");
                if (attribute->name() == "to" || attribute->name().ends_with("dtype"))
                    needType(attribute->proto().i(), node->firstOutput());
                if (attribute->proto().has_tp())
                    needType(attribute->proto().tp(), node->firstOutput());
            }
        }
    }
};

// From IR 4 on, a weight that is listed as an input is no constant any more.
std::size_t unlistWeights(Model &model)
{
    std::size_t count = 0;
    for (const GraphPath &path : graphsInsideOut(model)) {
        const Graph before = graphAt(model, path);
        SharedList<ValueInfo> inputs = before.inputs;
        const std::size_t erased =
            inputs.eraseIf([weights = weightNames(before)](const ValueInfo &input, std::size_t) {
                return weights.contains(input.name());
            });
        if (erased > 0)
            changeGraph(model, path, [&](Graph &graph) { graph.inputs = inputs; });
        count += erased;
    }
    return count;
}

Result<Change> setOpset(Model &model, std::int64_t opset, const Progress &progress)
{
    const auto old = opsetVersion(model, {}, "");
    if (opset < 1 || opset > newestOpset())
        return fail(ErrorCode::BadValue, "the opsets known here are 1 to {}", newestOpset());
    if (!old || *old < 1 || *old > newestOpset())
        return fail(
            ErrorCode::Refused,
            "the model imports no standard opset that is known here, so it cannot be converted");
    Change change{.subject = "model",
                  .name = "opset",
                  .before = std::to_string(*old),
                  .after = std::to_string(opset),
                  .isEffective = old != opset};
    if (!change.isEffective)
        return change;
    const auto converted = convertOpset(model, static_cast<int>(opset), progress);
    if (!converted)
        return failIn(std::format("cannot go from opset {} to {}", *old, opset), converted.error());
    change.note = counted(*converted, "node") + " changed or added";
    if (opset > newestRunnableOpset)
        change.note +=
            std::format("; warning: ONNX Runtime runs opsets only up to {}", newestRunnableOpset);

    // Elsewhere an unknown operator is only a warning.
    Result<Change> outcome = change;
    const std::vector<std::string> known = standardOperators(opset);
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (node.proto().domain().empty() && !std::ranges::binary_search(known, node.op()) &&
            !findSchema(model, graph, node))
            outcome = fail(ErrorCode::Refused, "opset {} has no {}, which {} is", opset,
                           printable(node.op()), nodeLabel(model, {graph, position}));
    });
    return outcome;
}

} // namespace

Result<Changes> setVersion(Model &model, const proto::SetVersion &edit, const Progress &progress)
{
    if (!edit.has_opset() && !edit.has_ir())
        return fail(ErrorCode::Usage, "give an opset, an IR version or both");
    if (edit.has_ir() && (edit.ir() < 3 || edit.ir() > onnx::IR_VERSION))
        return fail(ErrorCode::BadValue, "the IR versions that can be set are 3 to {}",
                    int{onnx::IR_VERSION});
    Changes changes;
    if (edit.has_opset()) {
        TRY_ASSIGN(changes.emplace_back(), setOpset(model, edit.opset(), progress));
    }
    const std::int64_t old = model.proto().ir_version();
    if (!edit.has_ir() && !changes.front().isEffective)
        return changes;
    const IrNeeds needs(model);
    // Only what the conversion added counts here: a model that was wrong before stays as it was.
    const std::int64_t wanted = edit.has_ir()
                                    ? edit.ir()
                                    : std::max<std::int64_t>({old, irVersionOfOpset(edit.opset()),
                                                              std::min(needs.version, 4)});
    if (edit.has_ir() && wanted < std::min<std::int64_t>(old, needs.version))
        return fail(ErrorCode::Refused, "the IR version cannot be {}: {} needs {}", wanted,
                    needs.cause, needs.version);
    if (!edit.has_ir() && wanted == old)
        return changes;
    Change &change = changes.emplace_back(Change{.subject = "model",
                                                 .name = "IR version",
                                                 .before = std::to_string(old),
                                                 .after = std::to_string(wanted),
                                                 .isEffective = wanted != old});
    if (const std::size_t unlisted = old < 4 && wanted >= 4 ? unlistWeights(model) : 0;
        unlisted > 0)
        change.note =
            std::format("{} left the inputs, to stay constant", counted(unlisted, "weight"));
    if (wanted != old && model.proto().opset_import().empty() && old < 3)
        model.mutableProto().add_opset_import()->set_version(edit.has_opset() ? edit.opset() : 1);
    model.mutableProto().set_ir_version(wanted);
    return changes;
}

} // namespace smith
