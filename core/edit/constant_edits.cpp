#include "core/edit/constant_edits.h"

#include "core/values/constants.h"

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
    onnx::TypeProto::Tensor &type = *info->mutableProto().mutable_type()->mutable_tensor_type();
    type.mutable_shape();
    fitDeclaration(type, tensor.proto());
    return info;
}

// A function of custom operators alone has no import that covers a Constant.
void importStandardOperators(Model &model, std::size_t position)
{
    const auto isStandard = [](const onnx::OperatorSetIdProto &import) {
        return isDefaultDomain(import.domain());
    };
    Ref<Function> &function = model.functions[position];
    const auto ours = std::ranges::find_if(model.proto().opset_import(), isStandard);
    if (ours != model.proto().opset_import().end() &&
        std::ranges::none_of(function->proto().opset_import(), isStandard))
        function = changedCopy(
            *function, [&](Function &copy) { *copy.mutableProto().add_opset_import() = *ours; });
}

template <class T>
void eraseNamed(SharedList<T> &list, std::string_view name)
{
    for (const std::size_t position : positionsNamed(list, name) | std::views::reverse)
        list.erase(position);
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
    if (reader.graph.function)
        importStandardOperators(model, *reader.graph.function);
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

void removeUnusedConstants(Model &model, std::span<const ConstantName> candidates)
{
    for (const auto &[graphId, name] : candidates) {
        const auto path = locateGraph(model, graphId);
        const auto definition = path ? findDefinition(model, {*path, 0}, name) : std::nullopt;
        if (!definition || definition->graph != path ||
            readerCount(model, definition->graph, name) > 0)
            continue;
        // From IR 4 an input's initializer is only its default, and callers may be giving it.
        if (model.proto().ir_version() >= 4 &&
            !positionsNamed(graphAt(model, definition->graph).inputs, name).empty())
            continue;
        changeGraph(model, definition->graph, [&](Graph &graph) {
            if (definition->kind == Definition::Kind::Node)
                graph.nodes.erase(definition->position);
            eraseNamed(graph.initializers, name);
            eraseNamed(graph.sparseInitializers, name);
            eraseNamed(graph.inputs, name);
            eraseNamed(graph.valueInfos, name);
        });
    }
}

} // namespace smith
