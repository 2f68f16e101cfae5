#include "core/passes/opset_conversion.h"

#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/inference/request.h"
#include "core/literals/value_text.h"
#include "core/process/child_process.h"
#include "core/symbolic/fold_constant.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_values.h"

#include <google/protobuf/io/coded_stream.h>

#include <charconv>
#include <cmath>
#include <deque>

namespace smith {
namespace {

using ConvertedNodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;
using Initializers = google::protobuf::RepeatedPtrField<onnx::TensorProto>;

Ref<Attribute> attributeFrom(const onnx::AttributeProto &proto)
{
    if (!proto.has_t())
        return makeAttribute(proto);
    auto tensor = std::make_shared<Tensor>();
    tensor->mutableProto() = proto.t();
    return makeAttribute(proto.name(), Ref<Tensor>(tensor));
}

bool haveSameNames(const auto &ours, const auto &theirs)
{
    const auto named = [](const auto &names) {
        return std::ranges::subrange(
            names.begin(),
            std::ranges::find_if(names | std::views::reverse, std::not_fn(&std::string::empty))
                .base());
    };
    return std::ranges::equal(named(ours), named(theirs));
}

// The converter changes only numbers and strings, and saw nothing else whole.
Ref<Attribute> mergedAttribute(const Ref<Attribute> &old, const onnx::AttributeProto &proto)
{
    const auto ours = valueOf(*old);
    const AttributeType type = typeOf(*old);
    const bool isPlain =
        type <= onnx::AttributeProto::STRING ||
        (type >= onnx::AttributeProto::FLOATS && type <= onnx::AttributeProto::STRINGS);
    const auto theirs = ours && isPlain ? valueOf(*makeAttribute(proto)) : std::nullopt;
    return !theirs || isSameValue(*ours, *theirs) ? old : withValue(*old, *theirs);
}

std::vector<Ref<Attribute>> mergedAttributes(const Node &old, const onnx::NodeProto &proto)
{
    std::vector<Ref<Attribute>> attributes;
    for (const Ref<Attribute> &attribute : old.attributes) {
        if (const auto found = std::ranges::find(proto.attribute(), attribute->name(),
                                                 &onnx::AttributeProto::name);
            found != proto.attribute().end())
            attributes.push_back(mergedAttribute(attribute, *found));
    }
    for (const onnx::AttributeProto &attribute : proto.attribute()) {
        if (!findAttribute(old, attribute.name()))
            attributes.push_back(attributeFrom(attribute));
    }
    return attributes;
}

void takeConverted(Node &node, const onnx::NodeProto &proto)
{
    node.attributes = mergedAttributes(node, proto);
    node.mutableProto().set_op_type(proto.op_type());
    *node.mutableProto().mutable_input() = proto.input();
    *node.mutableProto().mutable_output() = proto.output();
}

class ConversionMerger
{
public:
    explicit ConversionMerger(GraphEditor &editor) : m_editor(editor) {}

    std::size_t changedNodes = 0;

    Result<> merge(GraphId graph, const ConvertedNodes &converted, const Initializers &weights = {})
    {
        const std::vector<NodeId> olds = pairWithOldNodes(graph, converted);
        NameSet oldWeights;
        for (const ValueId weight : m_editor.weights(graph))
            oldWeights.insert(m_editor.name(weight));
        for (const onnx::TensorProto &proto : weights) {
            if (oldWeights.contains(proto.name()))
                continue;
            auto tensor = std::make_shared<Tensor>();
            tensor->mutableProto() = proto;
            m_ourNames[{graph, proto.name()}] =
                m_editor.name(m_editor.constant({graph, {}, true}, proto.name(), tensor));
        }
        const auto firstOld =
            std::ranges::find_if(olds, [](NodeId old) { return static_cast<bool>(old); });
        Place place{graph, firstOld == olds.end() ? NodeId() : *firstOld};
        for (const auto &[old, original] : std::views::zip(olds, converted)) {
            onnx::NodeProto proto = original;
            if (old && m_editor.node(old).op() != proto.op_type() && proto.name().empty())
                m_ourNames[{graph, proto.output(0)}] = m_editor.node(old).firstOutput();
            restoreNames(graph, proto);
            if (old)
                TRY(mergeNode(old, proto));
            place = m_editor.after(old ? old : insertNode(place, proto));
        }
        return {};
    }

private:
    // For each converted node, the one that it was; false for a new one. The others are erased.
    std::vector<NodeId> pairWithOldNodes(GraphId graph, const ConvertedNodes &converted)
    {
        absl::flat_hash_map<std::string, NodeId> unpaired;
        // The converter makes new nodes for these two, with new names for their outputs.
        std::map<std::string_view, std::deque<NodeId>> replaced;
        for (const NodeId node : topologicalOrder(m_editor, graph).nodes) {
            const Node &record = m_editor.node(node);
            unpaired[std::to_string(record.id)] = node;
            if (record.is("Upsample") || record.is("Scatter"))
                replaced[record.is("Upsample") ? "Resize" : "ScatterElements"].push_back(node);
        }
        std::vector<NodeId> olds;
        for (const onnx::NodeProto &proto : converted) {
            std::string id = proto.name();
            if (std::deque<NodeId> &waiting = replaced[proto.op_type()];
                !unpaired.contains(id) && !waiting.empty()) {
                id = std::to_string(m_editor.node(waiting.front()).id);
                waiting.pop_front();
            }
            const auto paired = unpaired.extract(id);
            olds.push_back(paired ? paired.mapped() : NodeId());
        }
        for (const NodeId node : unpaired | std::views::values)
            m_editor.erase(node);
        return olds;
    }

    void restoreNames(GraphId graph, onnx::NodeProto &proto) const
    {
        for (auto *names : {proto.mutable_input(), proto.mutable_output()}) {
            for (std::string &name : *names) {
                for (GraphId scope = graph; scope; scope = m_editor.parentOf(scope)) {
                    if (const auto ours = m_ourNames.find({scope, name});
                        ours != m_ourNames.end()) {
                        name = ours->second;
                        break;
                    }
                }
            }
        }
    }

    NodeId insertNode(Place place, const onnx::NodeProto &proto)
    {
        Node node;
        node.id = m_editor.newId();
        takeConverted(node, proto);
        ++changedNodes;
        return m_editor.insert(place, node);
    }

    Result<> mergeNode(NodeId node, const onnx::NodeProto &proto)
    {
        const Node old = m_editor.node(node);
        for (const GraphId inner : m_editor.subgraphs(node)) {
            const Attribute &holder =
                *old.attributes[m_editor.pathOf(inner).steps.back().attribute];
            const auto converted =
                std::ranges::find(proto.attribute(), holder.name(), &onnx::AttributeProto::name);
            if (holder.graph && converted != proto.attribute().end())
                TRY(merge(inner, converted->g().node(), converted->g().initializer()));
        }
        if (mergedAttributes(old, proto) == old.attributes && old.op() == proto.op_type() &&
            haveSameNames(old.proto().input(), proto.input()) &&
            haveSameNames(old.proto().output(), proto.output()))
            return {};
        for (const ValueId input : m_editor.inputs(node)) {
            if (m_editor.isFeedable(input) &&
                !std::ranges::contains(proto.input(), m_editor.name(input)))
                return fail(ErrorCode::Refused,
                            "the input {} would become an attribute, and could no longer be fed; "
                            "remove it from the inputs first",
                            inQuotes(m_editor.name(input)));
        }
        m_editor.update(node, [&](Node &draft) { takeConverted(draft, proto); });
        ++changedNodes;
        return {};
    }

    GraphEditor &m_editor;
    // For the converter's own names, which are free only in the graph that it made them for.
    std::map<std::pair<GraphId, std::string>, std::string> m_ourNames;
};

// At opset 10, shrinking picks the neighbour above and growing the one below.
Result<> checkOldResize(const GraphIndex &index, NodeId resize)
{
    if (attributeAs<std::string>(index.node(resize), "mode").value_or("nearest") != "nearest")
        return {};
    const ValueId input = index.input(resize, 1);
    const Ref<Tensor> scales =
        index.constancy(input) == Constancy::Constant ? foldConstant(index, input) : nullptr;
    if (!scales)
        return fail(
            ErrorCode::Refused,
            "{}: its scales are known only in a run, and if they shrink, it would pick other "
            "neighbours after opset 10",
            index.label(resize));
    const TensorValues values = readTensorValues(*scales).value_or(TensorValues());
    for (const ElementBits bits : values.elements) {
        if (const double step = 1 / elementAsDouble(float32Type(), bits);
            step > 1 && step != std::floor(step))
            return fail(
                ErrorCode::Refused,
                "{}: it shrinks by a fraction, and would pick other neighbours after opset 10",
                index.label(resize));
    }
    return {};
}

Result<onnx::ModelProto> convertedCopy(const Model &model, int opset, const Progress &progress)
{
    const ProcessLimits limits{.time = std::chrono::minutes(10)};
    ChildProcess worker(limits, progress);
    Problems problems;
    const NodeOrders orders = checkWiring(GraphIndex(model), problems);
    if (const auto error = std::ranges::find_if(problems,
                                                [](const Problem &problem) {
                                                    return problem.severity == Severity::Error &&
                                                           problem.rule != Rule::DuplicateNodeName;
                                                });
        error != problems.end())
        return fail(ErrorCode::Refused, "its wiring has to be repaired first: {}", error->message);
    worker.send(workerRequest(model, orders, opset));
    proto::ConversionReply reply;
    const auto received = worker.receive(reply);
    TRY(progress.advance(0, 0));
    if (!received)
        return fail(ErrorCode::Refused, "ONNX's converter {}", received.error().cause);
    if (reply.has_obstacle()) {
        const auto paths = locateNodes(model, std::array{reply.node()});
        return fail(ErrorCode::Refused, "{}{}",
                    paths.empty() ? "" : nodeLabel(model, paths.front()) + ": ",
                    printable(trimmed(reply.obstacle())));
    }
    onnx::ModelProto converted;
    google::protobuf::io::CodedInputStream stream(
        reinterpret_cast<const std::uint8_t *>(reply.model().data()),
        static_cast<int>(reply.model().size()));
    stream.SetRecursionLimit(400);
    if (!converted.ParseFromCodedStream(&stream) ||
        std::cmp_not_equal(converted.functions_size(), model.functions.size()))
        return fail(ErrorCode::Refused, "ONNX's converter gave no model");
    return converted;
}

void importVersion(auto &header, int opset)
{
    for (onnx::OperatorSetIdProto &import : *header.mutable_opset_import()) {
        if (isDefaultDomain(import.domain()))
            import.set_version(opset);
    }
}

} // namespace

Result<std::size_t> convertOpset(GraphEditor &editor, int opset, const Progress &progress)
{
    const Model &model = *editor.snapshot();
    if (!model.trainingInfos.empty())
        return fail(ErrorCode::Refused, "its training information cannot be converted");
    for (const NodeId node : editor.allNodes()) {
        if (editor.node(node).is("Resize") && editor.opset(editor.graphOf(node)) == 10 &&
            opset > 10)
            TRY(checkOldResize(editor, node));
    }
    TRY_ASSIGN(const onnx::ModelProto converted, convertedCopy(model, opset, progress));
    ConversionMerger merger(editor);
    TRY(merger.merge(editor.mainGraph(), converted.graph().node(),
                     converted.graph().initializer()));
    importVersion(editor.header(), opset);
    for (std::size_t function = 0; const onnx::FunctionProto &proto : converted.functions()) {
        TRY(merger.merge(editor.bodyOf(function), proto.node()));
        importVersion(editor.functionHeader(function++), opset);
    }
    for (const GraphId graph : editor.graphs())
        editor.sortTopologically(graph);
    return merger.changedNodes;
}

} // namespace smith
