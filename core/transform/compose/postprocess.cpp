// Turns the scores that a model gives into probabilities or classes.
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/edge_steps.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/framework/inferred_declaration.h"
#include "core/transform/framework/registry.h"
#include "core/transform/simplify/rewriter.h"

namespace smith {
namespace {

struct Tail
{
    GraphEditor &editor;
    ValueId scores;
    onnx::TypeProto type; // of the scores
    int axis = 0;
    std::int64_t opset = 0;
    std::vector<Ref<ValueInfo>> outputs;

    NodeId add(const char *op, ValueIds inputs, const std::string &stem,
               std::vector<Ref<Attribute>> attributes)
    {
        return editor.create({editor.mainGraph()},
                             {op, std::move(inputs), stem, std::move(attributes),
                              formatted("{}{}", postprocessModule, op)});
    }

    void give(ValueId value, const onnx::TypeProto &valueType)
    {
        outputs.push_back(
            changedCopy(*untypedDeclaration(editor.name(value)), [&](ValueInfo &info) {
                *info.mutableProto().mutable_type() = valueType;
                info.needsReview = true;
            }));
    }
};

// Also through nodes that keep the values and their order.
NodeId softmaxBefore(const GraphIndex &index, ValueId value)
{
    constexpr auto passed =
        std::to_array<OpKey>({"Cast", "DequantizeLinear", "Flatten", "Identity", "QuantizeLinear",
                              "Reshape", "Squeeze", "Unsqueeze"});
    constexpr int mostPassed = 8; // which also ends a cycle
    NodeId source = index.producer(value);
    for (int count = 0;
         count < mostPassed && source && std::ranges::contains(passed, index.node(source).key());
         ++count)
        source = index.producer(index.input(source, 0));
    return source && index.node(source).is("Softmax") ? source : NodeId();
}

// Whether it sums over the same elements as one over the tail's axis would.
bool normalizesAlike(NodeId softmax, const Tail &tail, const Analysis &analysis)
{
    const Inferred *inferred = analysis.inferred(tail.editor, tail.editor.output(softmax));
    if (inferred == nullptr)
        return false;
    const auto sizesOf = [](const onnx::TypeProto &type, std::int64_t first, std::int64_t count) {
        std::vector<std::string> sizes;
        for (const Dimension &size :
             type.tensor_type().shape().dim() | std::views::drop(first) | std::views::take(count)) {
            if (size.dim_value() != 1)
                sizes.push_back(size.SerializeAsString());
        }
        return sizes;
    };
    const int rank = inferred->type.tensor_type().shape().dim_size();
    const std::int64_t given = attributeAs<std::int64_t>(tail.editor.node(softmax), "axis")
                                   .value_or(tail.opset < 13 ? 1 : -1);
    const std::int64_t first = std::clamp<std::int64_t>(given < 0 ? given + rank : given, 0, rank);
    const std::int64_t count = tail.opset < 13 ? rank - first : 1;
    return sizesOf(inferred->type, first, count) == sizesOf(tail.type, tail.axis, 1) &&
           sizesOf(inferred->type, first + count, INT_MAX) ==
               sizesOf(tail.type, tail.axis + 1, INT_MAX);
}

// Before opset 13 it would take all later axes along.
void addSoftmax(Tail &tail)
{
    const int rank = tail.type.tensor_type().shape().dim_size();
    const bool swaps = tail.opset < 13 && tail.axis + 1 < rank;
    const auto step = [&](const char *op, const char *stem, const Ref<Attribute> &attribute) {
        tail.scores = tail.editor.output(tail.add(op, {tail.scores}, stem, {attribute}));
    };
    if (!swaps)
        return step("Softmax", "probabilities", makeAttribute("axis", std::int64_t{tail.axis}));
    Dims order(std::from_range, std::views::iota(0, rank));
    std::swap(order[static_cast<std::size_t>(tail.axis)], order.back());
    step("Transpose", "classes_last", makeAttribute("perm", order));
    step("Softmax", "probabilities_last", makeAttribute("axis", std::int64_t{rank - 1}));
    step("Transpose", "probabilities", makeAttribute("perm", order));
}

void addArgMax(Tail &tail)
{
    onnx::TypeProto type = tail.type;
    type.mutable_tensor_type()->set_elem_type(onnx::TensorProto::INT64);
    type.mutable_tensor_type()->mutable_shape()->mutable_dim()->DeleteSubrange(tail.axis, 1);
    tail.give(tail.editor.output(tail.add("ArgMax", {tail.scores}, "best_class",
                                          {makeAttribute("axis", std::int64_t{tail.axis}),
                                           makeAttribute("keepdims", std::int64_t{0})})),
              type);
}

Result<> addTopK(Tail &tail, std::int64_t count)
{
    onnx::TypeProto type = tail.type;
    Dimension &size = *type.mutable_tensor_type()->mutable_shape()->mutable_dim(tail.axis);
    if (count < 1 || (isNumber(size) && count > size.dim_value()))
        return fail(ErrorCode::BadValue, "there are no best {} on axis {} of {}", count, tail.axis,
                    formatType(tail.type));
    size.set_dim_value(count);
    GraphEditor &editor = tail.editor;
    ValueIds inputs{tail.scores};
    std::vector<Ref<Attribute>> attributes;
    attributes.push_back(makeAttribute("axis", std::int64_t{tail.axis}));
    if (tail.opset < 10)
        attributes.push_back(makeAttribute("k", count));
    else
        inputs.push_back(
            editor.constant({editor.mainGraph()}, "top_k", tensorOf(integerValues({1}, {count}))));
    const NodeId node = tail.add("TopK", inputs, "top_scores", attributes);
    tail.give(editor.output(node), type);
    type.mutable_tensor_type()->set_elem_type(onnx::TensorProto::INT64);
    tail.give(editor.addOutput(node, "top_classes"), type);
    return {};
}

Result<Report> postprocess(GraphEditor &editor, const proto::Postprocess &edit,
                           const EditContext &context)
{
    const GraphId main = editor.mainGraph();
    TRY_ASSIGN(const ValueId output, findValue(editor, main, edit.output()));
    const std::string name(editor.name(output));
    if (!editor.isDeclaredAs(output, Role::Output))
        return fail(ErrorCode::NoMatch, "{} is no output of the model", inQuotes(name));
    TRY_ASSIGN(const Ref<ValueInfo> declared, inferredDeclaration(editor, output, context));
    const onnx::TypeProto &type = declared->proto().type();
    const int rank = type.tensor_type().shape().dim_size();
    if (edit.axis() < -rank || edit.axis() >= rank)
        return fail(ErrorCode::BadValue, "{} is {}, which is not known to have an axis {}",
                    inQuotes(name), formatType(type), edit.axis());

    Tail tail{editor, output, type, static_cast<int>((edit.axis() + rank) % rank),
              editor.opset(main).value_or(newestOpset())};
    // A second Softmax would flatten the probabilities.
    TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
    const NodeId earlier = softmaxBefore(editor, output);
    const bool areProbabilities = earlier && normalizesAlike(earlier, tail, *analysis);
    Report remarks;
    for (const std::string &typed : edit.step()) {
        const std::string step = lowered(typed);
        if (step == "softmax" && earlier)
            remarks = {
                remark(formatted("{} comes from a Softmax already, {}", printable(name),
                                 areProbabilities ? "so none is added" : "over other axes"))};
        if (step == "softmax") {
            if (!areProbabilities && tail.scores == output)
                addSoftmax(tail);
        } else if (step == "argmax")
            addArgMax(tail);
        else if (step == "topk")
            TRY(addTopK(tail, edit.k()));
        else
            return fail(ErrorCode::BadValue, "the steps are softmax, argmax and topk, not {}",
                        inQuotes(typed));
    }
    if (edit.step().empty())
        return fail(ErrorCode::Usage, "give a step: softmax, argmax or topk");
    if (tail.scores == output && tail.outputs.empty())
        return remarks;
    if (editor.producer(tail.scores) && !editor.isUsed(tail.scores))
        tail.give(tail.scores, type);
    std::vector<Ref<ValueInfo>> outputs = editor.declarations(main, Role::Output);
    outputs.insert_range(outputs.erase(std::ranges::find(outputs, name, &ValueInfo::name)),
                         tail.outputs);
    editor.setInterface(main, Role::Output, outputs);
    const auto describe = [](const Ref<ValueInfo> &info) {
        return info->name() + " " + formatType(info->proto().type());
    };
    Report report{
        action(formatted("In place of {}, the model gives {}", printable(name),
                         joined(tail.outputs, " and ", describe)),
               {editor.node(editor.producer(editor.find(main, tail.outputs.front()->name()))).id})};
    report.append_range(remarks);
    return report;
}
REGISTER_EDIT(postprocess);

} // namespace

} // namespace smith
