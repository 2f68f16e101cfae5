#include "core/edit/inferred_declaration.h"

namespace smith {

Result<Ref<ValueInfo>> inferredDeclaration(const GraphIndex &index, ValueId value,
                                           const EditContext &context)
{
    const Ref<ValueInfo> old = index.declaration(
        value, index.isDeclaredAs(value, Role::Output) ? Role::Output : Role::ValueInfo);
    auto info = std::make_shared<ValueInfo>(old ? *old : *untypedDeclaration(index.name(value)));
    info->needsReview = true;
    if (index.isWeight(value)) {
        const AnyTensor weight = index.storedTensor(value).value();
        onnx::TensorProto header; // runtimes make a sparse weight dense
        header.set_data_type(elementTypeOf(weight));
        *header.mutable_dims() =
            std::visit([](const auto &record) { return record->proto().dims(); }, weight);
        *info->mutableProto().mutable_type() = typeOfTensor(header);
        return info;
    }
    TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
    const Inferred *inferred = analysis->inferred(index, value);
    if (inferred == nullptr || inferred->type.value_case() == onnx::TypeProto::VALUE_NOT_SET)
        return info;

    const onnx::TypeProto::Tensor declared = info->proto().type().tensor_type();
    onnx::TypeProto &type = *info->mutableProto().mutable_type() = inferred->type;
    // An expression is ours, and no name of the model's.
    forEachDimension(type, [&](Dimension &size) {
        if (inferred->isExpression(size))
            size.Clear();
    });
    if (!type.tensor_type().has_shape()) {
        if (type.has_tensor_type() && declared.has_shape())
            *type.mutable_tensor_type()->mutable_shape() = declared.shape();
        return info;
    }
    // A declared name fills a gap, but a declared number may be stale.
    auto &sizes = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
    for (int axis = 0; axis < sizes.size() && declared.shape().dim_size() == sizes.size(); ++axis) {
        if (sizes[axis].value_case() == 0 && declared.shape().dim(axis).has_dim_param())
            sizes[axis] = declared.shape().dim(axis);
    }
    return info;
}

} // namespace smith
