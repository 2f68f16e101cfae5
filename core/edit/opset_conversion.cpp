#include "core/edit/opset_conversion.h"

#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/graph_edits.h"
#include "core/edit/renaming.h"
#include "core/inference/request.h"
#include "core/literals/value_text.h"
#include "core/process/child_process.h"
#include "core/symbolic/fold_constant.h"
#include "core/tensor/constants.h"

#include <QScopedValueRollback>

#include <google/protobuf/io/coded_stream.h>

#include <charconv>
#include <cmath>
#include <deque>

namespace smith {
namespace {

using ConvertedNodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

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

class ConversionMerger
{
public:
    explicit ConversionMerger(Model &model) : m_model(model) {}

    std::size_t changedNodes = 0;
    std::vector<ConstantName> released;

    // Returns whether anything changed.
    bool merge(Graph &graph, const ConvertedNodes &converted)
    {
        absl::flat_hash_map<RecordId, Ref<Node>> byId;
        // The converter makes new nodes for these two, with new names for their outputs.
        std::map<std::string, std::deque<Ref<Node>>> replaced;
        for (const Ref<Node> &node : graph.nodes) {
            byId[node->id] = node;
            if (node->is("Upsample") || node->is("Scatter"))
                replaced[node->is("Upsample") ? "Resize" : "ScatterElements"].push_back(node);
        }
        std::vector<Ref<Node>> nodes;
        // Its names are free in this graph only.
        const QScopedValueRollback outerNames(m_oldNames);
        for (onnx::NodeProto proto : converted) {
            RecordId id = 0;
            std::from_chars(proto.name().data(), proto.name().data() + proto.name().size(), id);
            Ref<Node> old = byId.contains(id) ? byId[id] : nullptr;
            if (std::deque<Ref<Node>> &waiting = replaced[proto.op_type()];
                !old && !waiting.empty()) {
                old = waiting.front();
                waiting.pop_front();
                m_oldNames[proto.output(0)] = old->firstOutput();
            }
            for (auto *names : {proto.mutable_input(), proto.mutable_output()}) {
                for (std::string &name : *names)
                    name = m_oldNames.contains(name) ? m_oldNames[name] : name;
            }
            nodes.push_back(merged(old, proto, graph.id));
        }
        const bool isChanged = !std::ranges::equal(nodes, graph.nodes);
        if (isChanged)
            graph.nodes = SharedList<Node>(std::move(nodes));
        return isChanged;
    }

    bool merge(Graph &graph, const onnx::GraphProto &converted)
    {
        const Graph before = graph;
        const NameSet weights = weightNames(before);
        for (const onnx::TensorProto &proto : converted.initializer()) {
            if (weights.contains(proto.name()))
                continue;
            auto tensor = std::make_shared<Tensor>();
            tensor->id = m_model.newId();
            tensor->mutableProto() = proto;
            graph.initializers.append(tensor);
        }
        return merge(graph, converted.node()) ||
               graph.initializers.size() > before.initializers.size();
    }

private:
    Ref<Attribute> merged(const Ref<Attribute> &old, const onnx::AttributeProto &proto)
    {
        if (old->graph) {
            auto body = std::make_shared<Graph>(*old->graph);
            return merge(*body, proto.g())
                       ? changedCopy(*old, [&](Attribute &copy) { copy.graph = body; })
                       : old;
        }
        // The converter changes only numbers and strings, and saw nothing else whole.
        const auto ours = valueOf(*old);
        const AttributeType type = typeOf(*old);
        const bool isPlain =
            type <= onnx::AttributeProto::STRING ||
            (type >= onnx::AttributeProto::FLOATS && type <= onnx::AttributeProto::STRINGS);
        const auto theirs = ours && isPlain ? valueOf(*makeAttribute(proto)) : std::nullopt;
        return !theirs || isSameValue(*ours, *theirs) ? old : withValue(*old, *theirs);
    }

    Ref<Node> merged(const Ref<Node> &old, const onnx::NodeProto &proto, RecordId graph)
    {
        auto node = old ? std::make_shared<Node>(*old) : std::make_shared<Node>();
        node->attributes.clear();
        for (const Ref<Attribute> &attribute :
             old ? old->attributes : std::vector<Ref<Attribute>>()) {
            if (const auto found = std::ranges::find(proto.attribute(), attribute->name(),
                                                     &onnx::AttributeProto::name);
                found != proto.attribute().end())
                node->attributes.push_back(merged(attribute, *found));
        }
        for (const onnx::AttributeProto &attribute : proto.attribute()) {
            if (!findAttribute(*node, attribute.name()))
                node->attributes.push_back(attributeFrom(attribute));
        }
        if (old && node->attributes == old->attributes && old->op() == proto.op_type() &&
            haveSameNames(old->proto().input(), proto.input()) &&
            haveSameNames(old->proto().output(), proto.output()))
            return old;
        ++changedNodes;
        node->id = old ? old->id : m_model.newId();
        for (const std::string &input : node->proto().input())
            released.push_back({graph, input});
        node->mutableProto().set_op_type(proto.op_type());
        *node->mutableProto().mutable_input() = proto.input();
        *node->mutableProto().mutable_output() = proto.output();
        return node;
    }

    Model &m_model;
    NameMap m_oldNames;
};

// At opset 10, shrinking picks the neighbour above and growing the one below.
Result<> checkOldResizes(const Model &model)
{
    Result<> outcome;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (!node.is("Resize") ||
            attributeAs<std::string>(node, "mode").value_or("nearest") != "nearest")
            return;
        const Ref<Tensor> scales = foldInput(model, {graph, position}, 1);
        if (!scales)
            outcome = fail(ErrorCode::Refused,
                           "{}: its scales are known only in a run, and if they shrink, it would "
                           "pick other neighbours after opset 10",
                           nodeLabel(model, {graph, position}));
        for (const ElementBits bits :
             scales ? readTensorValues(*scales).value_or(TensorValues()).elements
                    : std::vector<ElementBits>()) {
            if (const double step = 1 / elementAsDouble(float32Type(), bits);
                step > 1 && step != std::floor(step))
                outcome = fail(
                    ErrorCode::Refused,
                    "{}: it shrinks by a fraction, and would pick other neighbours after opset 10",
                    nodeLabel(model, {graph, position}));
        }
    });
    return outcome;
}

Result<onnx::ModelProto> convertedCopy(const Model &model, int opset, const Progress &progress)
{
    const ProcessLimits limits{.time = std::chrono::minutes(10)};
    ChildProcess worker(limits, progress);
    Problems problems;
    const NodeOrders orders = checkWiring(model, problems);
    if (const auto error = std::ranges::find_if(problems,
                                                [](const Problem &problem) {
                                                    return problem.severity == Severity::Error &&
                                                           problem.kind != "name";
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

void importVersion(auto &record, int opset)
{
    for (onnx::OperatorSetIdProto &import : *record.mutableProto().mutable_opset_import()) {
        if (isDefaultDomain(import.domain()))
            import.set_version(opset);
    }
}

} // namespace

Result<std::size_t> convertOpset(Model &model, int opset, const Progress &progress)
{
    if (!model.trainingInfos.empty())
        return fail(ErrorCode::Refused, "its training information cannot be converted");
    if (opsetVersion(model, {}, "") == 10 && opset > 10)
        TRY(checkOldResizes(model));
    TRY_ASSIGN(const onnx::ModelProto converted, convertedCopy(model, opset, progress));
    ConversionMerger merger(model);
    if (auto graph = std::make_shared<Graph>(*model.graph); merger.merge(*graph, converted.graph()))
        model.graph = graph;
    importVersion(model, opset);
    for (const auto &[function, proto] : std::views::zip(model.functions, converted.functions())) {
        function = changedCopy(*function, [&](Function &copy) {
            merger.merge(copy.body, proto.node());
            importVersion(copy, opset);
        });
    }
    for (const ConstantName &constant :
         model.proto().ir_version() >= 4 ? merger.released : std::vector<ConstantName>()) {
        if (constant.graph == model.graph->id &&
            !positionsNamed(model.graph->inputs, constant.name).empty() &&
            findUses(model, {}, constant.name, 1).empty())
            return fail(ErrorCode::Refused,
                        "the input {} would become an attribute, and could no longer be fed; "
                        "remove it from the inputs first",
                        inQuotes(constant.name));
    }
    removeUnusedConstants(model, merger.released);
    return merger.changedNodes;
}

} // namespace smith
