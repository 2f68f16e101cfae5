#include "core/transform/framework/inferred_declaration.h"

#include "core/analysis/declared_type.h"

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
    if (inferred != nullptr)
        *info->mutableProto().mutable_type() = typeToDeclare(*inferred, info->proto().type());
    if (info->proto().type().value_case() == onnx::TypeProto::VALUE_NOT_SET)
        info->mutableProto().clear_type();
    return info;
}

} // namespace smith
