#include "core/inference/version_converter.h"

#include "core/literals/value_text.h"
#include "core/operators/operator_facts.h"
#include "core/tensor/constants.h"

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>
#include <onnx/version_converter/convert.h>

namespace smith {
namespace {

// The converter leaves nodes of other domains alone.
constexpr std::string_view shieldedDomain = "onnxsmith.shielded";
constexpr std::string_view domainForOneStep = "onnxsmith.step";
// Below it, the same signature may lack broadcasting or negative axes.
constexpr int lowestAlikeOpset = 11;

struct Obstacle
{
    std::string cause;
    RecordId node = 0;
};

onnx::AttributeProto *attributeOf(onnx::NodeProto &node, std::string_view name)
{
    const auto found =
        std::ranges::find(*node.mutable_attribute(), name, &onnx::AttributeProto::name);
    return found == node.mutable_attribute()->end() ? nullptr : &*found;
}

void addIfAbsent(onnx::NodeProto &node, const std::string &name, const AttributeValue &value)
{
    if (attributeOf(node, name) == nullptr)
        *node.add_attribute() = makeAttribute(name, value)->proto();
}

int changesMeaningAt(const std::string &op)
{
    return factsOf({"", op}).details.changesMeaningAt;
}

const std::string *optionFromOpset19(const onnx::NodeProto &node)
{
    const auto found =
        std::ranges::find_if(node.attribute(), [](const onnx::AttributeProto &attribute) {
            return attribute.s() == "wrap" || attribute.s() == "half_pixel_symmetric";
        });
    const bool hasOptions = node.op_type() == "Pad" || node.op_type() == "Resize";
    return hasOptions && found != node.attribute().end() ? &found->s() : nullptr;
}

void forEachNodeIn(auto &graph, const std::function<void(onnx::NodeProto &)> &visit)
{
    for (onnx::NodeProto &node : *graph.mutable_node()) {
        visit(node);
        for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
            if (attribute.has_g())
                forEachNodeIn(*attribute.mutable_g(), visit);
        }
    }
}

class Conversion
{
public:
    Conversion(int from, int to) : m_from(from), m_to(to) {}

    std::optional<Obstacle> run(onnx::ModelProto &model)
    {
        try {
            onnx::shape_inference::InferShapes(model);
        } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): few adapters need
                                           // shapes, and those say so
        }
        prepare(*model.mutable_graph(), {});
        if (m_obstacle)
            return m_obstacle;
        try {
            for (int version = m_from; version > std::max(m_to, lowestAlikeOpset); --version) {
                forEachNodeIn(*model.mutable_graph(),
                              [&](onnx::NodeProto &node) { stepDown(node, version); });
                model = onnx::version_conversion::ConvertVersion(model, version - 1);
                forEachNodeIn(*model.mutable_graph(), [](onnx::NodeProto &node) {
                    if (node.domain() == domainForOneStep)
                        node.clear_domain();
                });
            }
            model = onnx::version_conversion::ConvertVersion(model, m_to);
        } catch (const std::exception &error) {
            const std::string_view text = error.what();
            const std::size_t start = text.rfind("failed: ");
            std::string cause(start == std::string_view::npos ? text : text.substr(start + 8));
            std::erase(cause, '$');
            return Obstacle{"ONNX's converter says: " + cause};
        }
        forEachNodeIn(*model.mutable_graph(), [this](onnx::NodeProto &node) { repair(node); });
        return std::nullopt;
    }

private:
    using Ranks = std::map<std::string, int>;

    bool crosses(int version) const
    {
        return std::min(m_from, m_to) < version && version <= std::max(m_from, m_to);
    }

    void refuse(const onnx::NodeProto &node, std::string cause)
    {
        m_obstacle = Obstacle{std::move(cause), static_cast<RecordId>(std::stoul(node.name()))};
    }

    void prepare(onnx::GraphProto &graph, Ranks ranks)
    {
        for (const auto *infos : {&graph.input(), &graph.output(), &graph.value_info()}) {
            for (const onnx::ValueInfoProto &info : *infos) {
                if (info.type().tensor_type().has_shape())
                    ranks[info.name()] = info.type().tensor_type().shape().dim_size();
            }
        }
        // The converter has no sparse weights, and needs only their names.
        for (const onnx::SparseTensorProto &sparse : graph.sparse_initializer())
            *graph.add_initializer() = sparse.values();
        graph.clear_sparse_initializer();
        for (onnx::NodeProto &node : *graph.mutable_node()) {
            if (isDefaultDomain(node.domain()))
                prepare(node, ranks);
            for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
                if (attribute.has_g())
                    prepare(*attribute.mutable_g(), ranks);
                // It cannot read these either. They go by their names, and are put back as they
                // were.
                if (attribute.has_ref_attr_name() || attribute.has_sparse_tensor() ||
                    !attribute.sparse_tensors().empty())
                    attribute = makeAttribute(attribute.name(), std::int64_t{0})->proto();
            }
        }
    }

    void prepare(onnx::NodeProto &node, const Ranks &ranks)
    {
        const std::string &op = node.op_type();
        const bool isSoftmax = op == "Softmax" || op == "LogSoftmax";
        if (std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_ref_attr_name)) {
            if (crosses(changesMeaningAt(op)))
                refuse(node, "its attributes come from its function's caller, and mean something "
                             "else at that opset");
            node.set_domain(shieldedDomain);
        } else if (crosses(13) && (op == "Hardmax" || (isSoftmax && m_to < m_from))) {
            // Before 13 these work on all axes from the given one on, which the converter
            // overlooks.
            addIfAbsent(node, "axis", std::int64_t{m_from < 13 ? 1 : -1});
            const auto rank = node.input().empty() ? ranks.end() : ranks.find(node.input(0));
            onnx::AttributeProto &axis = *attributeOf(node, "axis");
            if (axis.i() != -1 && (rank == ranks.end() || axis.i() != rank->second - 1))
                refuse(node, std::format("{} means something else on each side of opset 13, unless "
                                         "its axis is the last",
                                         op));
            else if (rank != ranks.end())
                axis.set_i(rank->second - 1);
            node.set_domain(shieldedDomain);
        } else if (op == "GroupNormalization" && crosses(21)) {
            refuse(node, "its scale and bias are for each group before opset 21, and for each "
                         "channel from then on");
        } else if (const std::string *option = optionFromOpset19(node);
                   option != nullptr && crosses(19)) {
            refuse(node, std::format("{} has {} only from opset 19", op, *option));
        } else if (op == "Scan" && crosses(9)) {
            refuse(node, "Scan has a batch axis in opset 8 and none after it");
        }
    }

    // The converter leaves these to the new defaults, which are other ones.
    void repair(onnx::NodeProto &node) const
    {
        if (node.op_type() == "Resize" && node.domain().empty() && crosses(11) && m_to > m_from) {
            addIfAbsent(node, "coordinate_transformation_mode", std::string("asymmetric"));
            addIfAbsent(node, "nearest_mode", std::string("floor"));
        }
    }

    // Most new versions only allow more types or options, and the converter has no way back from
    // them. A node that uses nothing new stays as it is; its types are checked afterwards.
    void stepDown(onnx::NodeProto &node, int version) const
    {
        const onnx::OpSchema *newer = isDefaultDomain(node.domain())
                                          ? onnx::OpSchemaRegistry::Schema(node.op_type(), version)
                                          : nullptr;
        const onnx::OpSchema *older =
            newer != nullptr && newer->since_version() == version
                ? onnx::OpSchemaRegistry::Schema(node.op_type(), version - 1)
                : nullptr;
        if (older == nullptr || changesMeaningAt(node.op_type()) == version)
            return;
        const auto valueIn = [](const onnx::AttributeProto &attribute) {
            return valueOf(*makeAttribute(attribute));
        };
        erase_if(*node.mutable_attribute(), [&](const onnx::AttributeProto &attribute) {
            const auto offered = newer->attributes().find(attribute.name());
            if (older->attributes().contains(attribute.name()) ||
                offered == newer->attributes().end())
                return false;
            // An older Split makes as many equal parts as it has outputs.
            const auto fallback = valueIn(offered->second.default_value);
            return attribute.name() == "num_outputs" ||
                   (fallback && valueIn(attribute) && isSameValue(*fallback, *valueIn(attribute)));
        });
        const auto keepsDefault = [&](const auto &entry) {
            const auto now = newer->attributes().find(entry.first);
            return attributeOf(node, entry.first) != nullptr || now == newer->attributes().end() ||
                   now->second.default_value.SerializeAsString() ==
                       entry.second.default_value.SerializeAsString();
        };
        const auto isOffered = [&](const onnx::AttributeProto &attribute) {
            return older->attributes().contains(attribute.name());
        };
        if (node.input_size() <= older->max_input() && node.output_size() <= older->max_output() &&
            std::ranges::all_of(node.attribute(), isOffered) &&
            std::ranges::all_of(older->attributes(), keepsDefault))
            node.set_domain(domainForOneStep);
    }

    int m_from;
    int m_to;
    std::optional<Obstacle> m_obstacle;
};

int standardVersion(const auto &imports, int fallback)
{
    const auto found = std::ranges::find_if(imports, [](const onnx::OperatorSetIdProto &import) {
        return isDefaultDomain(import.domain());
    });
    return found == imports.end() ? fallback : static_cast<int>(found->version());
}

std::optional<Obstacle> convertGraph(onnx::GraphProto &graph, onnx::ModelProto frame, int from,
                                     int to)
{
    frame.set_ir_version(std::max<std::int64_t>(frame.ir_version(), 4));
    erase_if(*frame.mutable_opset_import(), [](const onnx::OperatorSetIdProto &import) {
        return isDefaultDomain(import.domain());
    });
    frame.add_opset_import()->set_version(from);
    frame.mutable_graph()->Swap(&graph);
    const auto obstacle = Conversion(from, to).run(frame);
    frame.mutable_graph()->Swap(&graph);
    return obstacle;
}

} // namespace

proto::ConversionReply convertModel(onnx::ModelProto &model, const RecordIds &ids, int opset)
{
    // The converter builds new messages, and of what identifies a node it keeps only the name.
    const auto nameById = [&](onnx::NodeProto &node) {
        node.set_name(std::to_string(ids.of(node)));
    };
    forEachNodeIn(*model.mutable_graph(), nameById);
    for (onnx::FunctionProto &function : *model.mutable_functions())
        forEachNodeIn(function, nameById);

    const int from = standardVersion(model.opset_import(), 1);
    onnx::ModelProto frame;
    frame.set_ir_version(model.ir_version());
    *frame.mutable_opset_import() = model.opset_import();
    *frame.mutable_functions() = model.functions();
    std::optional<Obstacle> obstacle = convertGraph(*model.mutable_graph(), frame, from, opset);

    // The converter drops functions, so each goes through it as a graph.
    for (onnx::FunctionProto &function : *model.mutable_functions()) {
        onnx::GraphProto body;
        for (const std::string &name : function.input())
            body.add_input()->set_name(name);
        for (const std::string &name : function.output())
            body.add_output()->set_name(name);
        body.mutable_node()->Swap(function.mutable_node());
        if (!obstacle)
            obstacle =
                convertGraph(body, frame, standardVersion(function.opset_import(), from), opset);
        for (const onnx::TensorProto &constant : body.initializer()) {
            onnx::NodeProto &node = *function.add_node();
            node.set_op_type("Constant");
            node.add_output(constant.name());
            addIfAbsent(node, "value", Ref<Tensor>(std::make_shared<Tensor>()));
            *node.mutable_attribute(0)->mutable_t() = constant;
        }
        function.mutable_node()->MergeFrom(body.node());
    }
    proto::ConversionReply reply;
    if (obstacle) {
        reply.set_obstacle(obstacle->cause);
        reply.set_node(obstacle->node);
    } else {
        reply.set_model(model.SerializeAsString());
    }
    return reply;
}

} // namespace smith
