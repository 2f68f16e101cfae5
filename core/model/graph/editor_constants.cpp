// The part of GraphEditor that makes, changes and sweeps constants.
#include "core/model/graph/graph_editor.h"
#include "core/model/graph/mentions.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/dimensions.h"

namespace smith {
namespace {

// Rewrites only what is wrong, so a symbolic size that still fits stays.
void fitType(onnx::TypeProto::Tensor &type, const onnx::TensorProto &tensor)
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

Ref<Tensor> withName(const Ref<Tensor> &tensor, std::string_view name)
{
    if (tensor->name() == name)
        return tensor;
    return changedCopy(*tensor, [&](Tensor &copy) { copy.mutableProto().set_name(name); });
}

Ref<SparseTensor> withName(const Ref<SparseTensor> &tensor, std::string_view name)
{
    if (tensor->name() == name || !tensor->values)
        return tensor;
    return changedCopy(*tensor,
                       [&](SparseTensor &copy) { copy.values = withName(copy.values, name); });
}

} // namespace

bool GraphEditor::canHaveInitializers(GraphId graph) const
{
    return pathOf(graph).isMain() || (!pathOf(graph).function && model().proto().ir_version() >= 4);
}

ValueId GraphEditor::addInitializer(GraphId graph, std::string_view name, const Ref<Tensor> &tensor)
{
    const std::size_t position = m_tables[graph].initializers.append(withName(tensor, name));
    const ValueId value = m_tables.define(graph, name, ValueKind::Initializer, position);
    m_tables[value].hasAllUses = m_tables[value].hasAllDeclarations = true;
    if (model().proto().ir_version() < 4) {
        addToInterface(graph, Role::Input,
                       changedCopy(*untypedDeclaration(name), [&](ValueInfo &info) {
                           *info.mutableProto().mutable_type() = typeOfTensor(tensor->proto());
                       }));
    }
    return value;
}

ValueId GraphEditor::constant(Place place, const std::string &stem, const AnyTensor &tensor)
{
    const auto *dense = std::get_if<Ref<Tensor>>(&tensor);
    if (dense != nullptr && canHaveInitializers(place.graph))
        return addInitializer(place.graph, m_tables.intern(freshValueName(stem)), *dense);
    const NodeId node = create(place, {"Constant", {}, stem});
    draftOf(node).attributes = {
        dense != nullptr ? makeAttribute("value", withName(*dense, name(output(node))))
                         : makeAttribute("sparse_value", std::get<Ref<SparseTensor>>(tensor))};
    return output(node);
}

void GraphEditor::defineConstant(Place place, ValueId value, const Ref<Tensor> &tensor)
{
    ENSURE(kind(value) == ValueKind::Undefined && graphOf(value) == place.graph);
    m_tables.load(place.graph);
    if (canHaveInitializers(place.graph) && !isDeclaredAs(value, Role::Output)) {
        dropDeclarations(value, Role::ValueInfo);
        addInitializer(place.graph, name(value), tensor);
    } else {
        Node record;
        record.id = newId();
        record.mutableProto().set_op_type("Constant");
        record.mutableProto().add_output(name(value));
        record.attributes = {makeAttribute("value", withName(tensor, ""))};
        importDomain(place.graph, {});
        insert(place, record);
    }
    for (const NodeSlot use : m_tables[value].uses)
        m_tables.forgetConstancy(use.node);
    m_changedValues.push_back(value);
}

ValueId GraphEditor::sharedConstant(Place place, const std::string &stem, const Ref<Tensor> &tensor)
{
    if (!tensor->hasDataInProto())
        return constant(place, stem, tensor);
    auto &[value, record] =
        m_sharedConstants[{place.graph, withName(tensor, "")->proto().SerializeAsString()}];
    if (!value || denseTensor(value) != record) {
        value = constant(place, stem, tensor);
        record = denseTensor(value);
    }
    return value;
}

void GraphEditor::replaceTensor(ValueId value, const AnyTensor &tensor)
{
    GraphEntry &graph = m_tables[graphOf(value)];
    if (kind(value) == ValueKind::Initializer) {
        graph.initializers.replace(slotOf(value),
                                   withName(std::get<Ref<Tensor>>(tensor), name(value)));
    } else if (kind(value) == ValueKind::SparseInitializer) {
        graph.sparseInitializers.replace(
            slotOf(value), withName(std::get<Ref<SparseTensor>>(tensor), name(value)));
    } else {
        Ref<Attribute> &attribute = draftOf(producer(value)).attributes.front();
        const auto *dense = std::get_if<Ref<Tensor>>(&tensor);
        attribute = dense != nullptr ? constantAttribute(*attribute, *dense)
                                     : withValue(*attribute, std::get<Ref<SparseTensor>>(tensor));
    }
    // Whether a Dropout is random rests on the elements of one of its inputs.
    for (const NodeSlot use : m_tables[value].uses) {
        if (node(use.node).is("Dropout"))
            m_tables.forgetConstancy(use.node);
    }
}

void GraphEditor::fitDeclarations(ValueId value)
{
    const Ref<Tensor> tensor = denseTensor(value);
    retype(value, [&](onnx::TypeProto &type) {
        if (tensor && type.has_tensor_type())
            fitType(*type.mutable_tensor_type(), tensor->proto());
    });
}

void GraphEditor::setTensor(ValueId value, const AnyTensor &tensor)
{
    replaceTensor(value, tensor);
    fitDeclarations(value);
    m_changedValues.push_back(value);
    if (producer(value))
        m_modified.insert(producer(value));
}

ValueId GraphEditor::setConstantInput(NodeId node, std::size_t slot, const std::string &stem,
                                      const Ref<Tensor> &tensor)
{
    const ValueId old = input(node, slot);
    if (denseTensor(old) && useCount(old, 2) == 1 && !isUsedInTraining(old)) {
        setTensor(old, tensor);
        m_modified.insert(node);
        return old;
    }
    const ValueId value = sharedConstant(before(node), stem, tensor);
    setInput(node, slot, value);
    return value;
}

void GraphEditor::eraseWeight(ValueId weight)
{
    ENSURE(isWeight(weight));
    m_hasInterfaceChanged = m_hasInterfaceChanged || isFeedable(weight);
    dropDeclarations(weight, Role::Input);
    GraphEntry &graph = m_tables[graphOf(weight)];
    if (kind(weight) == ValueKind::Initializer)
        graph.initializers.erase(slotOf(weight));
    else
        graph.sparseInitializers.erase(slotOf(weight));
    undefine(weight);
}

bool GraphEditor::isNeeded(ValueId value)
{
    if (!value)
        return false;
    if (isUsed(value) || m_kept.contains(value) || isUsedInTraining(value))
        return true;
    if (!m_annotationParameters)
        m_annotationParameters = annotationParameters(*m_snapshot);
    return m_annotationParameters->contains(name(value));
}

std::size_t GraphEditor::sweepDeadConstants()
{
    std::size_t count = 0;
    while (!m_released.empty()) {
        const ValueId value = m_released.back();
        m_released.pop_back();
        const NodeId node = producer(value);
        if ((!node && !isWeight(value)) || m_tables[graphOf(value)].isErased || isNeeded(value))
            continue;
        if (!node && !isFeedable(value)) {
            eraseWeight(value);
            ++count;
        } else if (node && constancy(value) != Constancy::Varying &&
                   std::ranges::none_of(outputs(node),
                                        [&](ValueId other) { return isNeeded(other); })) {
            erase(node);
            ++count;
        }
    }
    return count;
}

} // namespace smith
