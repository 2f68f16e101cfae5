#include "core/edit/constant_edits.h"

#include "core/edit/graph_edits.h"
#include "core/operators/operator_schema.h"
#include "core/tensor/constants.h"
#include "core/tensor/dimensions.h"

#include <ranges>

namespace smith {
namespace {

// Rewrites only what is wrong, so a symbolic size that still fits stays.
void fitDeclaration(onnx::TypeProto::Tensor &type, const onnx::TensorProto &tensor)
{
    type.set_elem_type(tensor.data_type());
    if (!type.has_shape())
        return;
    onnx::TensorShapeProto &shape = *type.mutable_shape();
    if (shape.dim_size() != tensor.dims_size())
        shape.clear_dim();
    for (int axis = 0; axis < tensor.dims_size(); ++axis) {
        if (axis == shape.dim_size())
            shape.add_dim()->set_dim_value(tensor.dims(axis));
        else if (shape.dim(axis).has_dim_value())
            shape.mutable_dim(axis)->set_dim_value(tensor.dims(axis));
    }
}

void fitDeclarationsIn(Graph &graph, std::string_view name, const Tensor &tensor)
{
    for (SharedList<ValueInfo> *list : {&graph.inputs, &graph.outputs, &graph.valueInfos}) {
        for (const std::size_t position : positionsNamed(*list, name)) {
            if (!(*list)[position]->proto().type().has_tensor_type())
                continue;
            list->replace(position, changedCopy(*(*list)[position], [&](ValueInfo &info) {
                              fitDeclaration(
                                  *info.mutableProto().mutable_type()->mutable_tensor_type(),
                                  tensor.proto());
                          }));
        }
    }
}

Ref<ValueInfo> declarationOf(const Tensor &tensor)
{
    auto info = std::make_shared<ValueInfo>();
    info->mutableProto().set_name(tensor.name());
    *info->mutableProto().mutable_type() = typeOfTensor(tensor.proto());
    return info;
}

// Removes unread constants from one graph. Returns the names that it does not define.
std::vector<std::string> sweepConstants(Model &model, const GraphPath &path,
                                        std::vector<std::string> pending, std::size_t &removed)
{
    const Graph graph = graphAt(model, path);
    const NameSet weights = weightNames(graph);

    const NameSet constants = constantNames(
        graph, path.steps.empty() ? nullptr : std::function([&](std::string_view name) {
            const auto definition = findDefinition(model, path.owner(), name);
            return definition && constantValue(model, *definition);
        }));
    if (path.steps.empty() && std::ranges::none_of(pending, [&](const std::string &name) {
            return constants.contains(name);
        }))
        return {};
    const NameSet own = path.steps.empty() ? NameSet() : definedNames(graph);
    const std::vector<std::string> outputs = outputNames(model, path);
    absl::flat_hash_map<std::string_view, const Node *> producers(constants.size());
    absl::flat_hash_map<std::string_view, std::size_t> readers(constants.size());
    const std::function<void(std::string_view)> count = [&](std::string_view name) {
        if (constants.contains(name))
            ++readers[name];
    };
    std::ranges::for_each(outputs, count);
    for (const Ref<Node> &node : graph.nodes) {
        forEachRead(*node, count);
        for (const std::string &output : node->proto().output()) {
            if (constants.contains(output))
                producers[output] = node.get();
        }
    }
    for (const auto &annotation : graph.proto().quantization_annotation()) {
        for (const auto &entry : annotation.quant_parameter_tensor_names())
            count(entry.value());
    }
    // From IR 4 an input's initializer is only its default, and callers may be giving it.
    for (const Ref<ValueInfo> &input :
         model.proto().ir_version() >= 4 || !path.isMain() ? graph.inputs : SharedList<ValueInfo>())
        count(input->name());
    const auto isUnread = [&](std::string_view name) {
        return (!readers.contains(name) || readers[name] == 0) &&
               (!path.isMain() || !isUsedInTraining(model, name));
    };

    std::vector<std::string> outer;
    NameSet gone;
    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        const auto producer = producers.find(name);
        if (const auto weight = weights.find(name); weight != weights.end()) {
            removed += isUnread(name) && gone.insert(*weight).second ? 1U : 0U;
        } else if (producer == producers.end()) {
            if (!own.contains(name))
                outer.push_back(name);
        } else if (const Node &node = *producer->second;
                   !gone.contains(name) && std::ranges::all_of(node.proto().output(), isUnread)) {
            gone.insert(node.proto().output().begin(), node.proto().output().end());
            ++removed;
            forEachRead(node, [&](std::string_view read) {
                --readers[read];
                pending.emplace_back(read);
            });
        }
    }
    gone.erase("");
    if (!gone.empty()) {
        changeGraph(model, path, [&](Graph &copy) {
            const auto isGone = [&](const auto &record, std::size_t) {
                return gone.contains(record.name());
            };
            copy.nodes.eraseIf([&](const Node &node, std::size_t) {
                return std::ranges::any_of(node.proto().output(), [&](const std::string &name) {
                    return gone.contains(name);
                });
            });
            copy.initializers.eraseIf(isGone);
            copy.sparseInitializers.eraseIf(isGone);
            copy.inputs.eraseIf(isGone);
            forgetValues(copy, gone);
        });
    }
    return outer;
}

// Exact up to two, which is all that matters here.
std::size_t readerCount(const Model &model, const GraphPath &graph, std::string_view name)
{
    return findUses(model, graph, name, 2).size() +
           (graph.isMain() && isUsedInTraining(model, name) ? 1 : 0);
}

} // namespace

bool isSharedConstant(const Model &model, const Definition &definition, std::string_view name)
{
    return readerCount(model, definition.graph, name) > 1;
}

void fitDeclarations(Model &model, const GraphPath &graph, const std::string &name,
                     const Tensor &tensor)
{
    changeGraph(model, graph, [&](Graph &copy) { fitDeclarationsIn(copy, name, tensor); });
}

void replaceConstant(Model &model, const Definition &definition, const std::string &name,
                     const Ref<Tensor> &tensor)
{
    if (definition.kind == Definition::Kind::Node) {
        changeNode(model, definition.node(), [&](Node &node) {
            node.attributes.front() = constantAttribute(*node.attributes.front(), tensor);
        });
    }
    changeGraph(model, definition.graph, [&](Graph &graph) {
        if (definition.kind == Definition::Kind::Initializer)
            graph.initializers.replace(definition.position, tensor);
        fitDeclarationsIn(graph, name, *tensor);
    });
}

std::string addConstant(Model &model, NodePath &reader, const std::string &stem,
                        const Tensor &tensor)
{
    std::string name = freshValueName(model, stem);
    const Ref<Tensor> named = changedCopy(tensor, [&](Tensor &copy) {
        copy.id = model.newId();
        copy.mutableProto().set_name(name);
    });
    // Before IR 4 an initializer has to be an input too, which would change a subgraph's
    // signature. Functions have no initializers at all.
    const bool mustBeInput = model.proto().ir_version() < 4;
    if (!reader.graph.function && (!mustBeInput || reader.graph.isMain())) {
        changeGraph(model, reader.graph, [&](Graph &graph) {
            graph.initializers.append(named);
            if (mustBeInput)
                graph.inputs.append(declarationOf(*named));
        });
        return name;
    }
    importDomain(model, reader.graph, "");
    auto node = std::make_shared<Node>();
    node->id = model.newId();
    node->mutableProto().set_op_type("Constant");
    node->mutableProto().add_output(name);
    node->attributes.push_back(makeAttribute("value", named));
    changeGraph(model, reader.graph,
                [&](Graph &graph) { graph.nodes.insert(reader.position, node); });
    ++reader.position;
    return name;
}

std::size_t removeUnusedConstants(Model &model, std::span<const ConstantName> candidates)
{
    std::map<RecordId, std::vector<std::string>> pending;
    for (const auto &[graph, name] : candidates)
        pending[graph].push_back(name);
    std::size_t removed = 0;
    for (const GraphPath &path :
         pending.empty() ? std::vector<GraphPath>() : graphsInsideOut(model)) {
        const RecordId id = graphAt(model, path).id;
        if (pending[id].empty())
            continue;
        const std::vector<std::string> outer = sweepConstants(model, path, pending[id], removed);
        if (!path.steps.empty())
            pending[graphAt(model, path.owner().graph).id].append_range(outer);
    }
    return removed;
}

void importDomain(Model &model, const GraphPath &graph, const std::string &domain)
{
    const std::int64_t version =
        opsetVersion(model, graph, domain)
            .value_or(domain.empty() ? 17 : (domain == "ai.onnx.ml" ? 3 : 1));
    const auto import = [&](auto &record) {
        onnx::OperatorSetIdProto &entry = *record.mutableProto().add_opset_import();
        entry.set_domain(domain);
        entry.set_version(version);
    };
    const auto isTheDomain = [&](const onnx::OperatorSetIdProto &entry) {
        return entry.domain() == domain || (domain.empty() && isDefaultDomain(entry.domain()));
    };
    if (!opsetVersion(model, {}, domain))
        import(model);
    if (graph.function &&
        std::ranges::none_of(model.functions[*graph.function]->proto().opset_import(), isTheDomain))
        model.functions[*graph.function] = changedCopy(*model.functions[*graph.function], import);
}

} // namespace smith
