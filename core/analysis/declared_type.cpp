#include "core/analysis/declared_type.h"

#include "core/analysis/analysis.h"
#include "core/model/tensor/dimensions.h"

#include <algorithm>

namespace smith {
namespace {

bool isUnknown(const Dimension &dimension)
{
    return !isNumber(dimension) && dimension.dim_param().empty();
}

void writeSize(Dimension &declared, const Dimension &inferred, const SizeFilter &mayWrite)
{
    declared.clear_value();
    if (!mayWrite(inferred))
        return;
    if (inferred.has_dim_value())
        declared.set_dim_value(inferred.dim_value());
    else if (inferred.has_dim_param())
        declared.set_dim_param(inferred.dim_param());
}

// Short of one number against another, a declaration is wrong only if inference had shown it to
// be that very size, and no longer does.
bool isOutdated(const Dimension &declared, const Dimension &before, const Dimension &now)
{
    if (isUnknown(declared) || isSameSize(before, now) || isSameSize(declared, now))
        return false;
    const bool followsAnInput = isUnknown(before) && now.has_dim_param();
    return (isNumber(declared) && (isNumber(now) || followsAnInput)) ||
           isSameSize(declared, before);
}

void correctShape(onnx::TensorShapeProto &declared, const onnx::TypeProto::Tensor &before,
                  const onnx::TensorShapeProto &now, const SizeFilter &mayWrite)
{
    const bool matchedBefore =
        before.has_shape() && before.shape().dim_size() == declared.dim_size();
    if (declared.dim_size() == now.dim_size()) {
        for (int axis = 0; axis < now.dim_size(); ++axis) {
            if (isOutdated(declared.dim(axis),
                           matchedBefore ? before.shape().dim(axis) : Dimension(), now.dim(axis)))
                writeSize(*declared.mutable_dim(axis), now.dim(axis), mayWrite);
        }
        return;
    }
    if (before.has_shape() && before.shape().dim_size() == now.dim_size())
        return; // the rank was wrong before any edit
    const onnx::TensorShapeProto old = declared;
    declared.clear_dim();
    for (const Dimension &size : now.dim()) {
        Dimension &written = *declared.add_dim();
        writeSize(written, size, mayWrite);
        // A symbolic size that only moved keeps the user's name for it.
        for (int axis = 0; matchedBefore && size.has_dim_param() && axis < old.dim_size(); ++axis) {
            if (old.dim(axis).has_dim_param() && isSameSize(before.shape().dim(axis), size))
                written = old.dim(axis);
        }
    }
}

} // namespace

Mismatch findMismatch(const onnx::TypeProto &declared, const onnx::TypeProto &inferred)
{
    if (declared.value_case() == onnx::TypeProto::VALUE_NOT_SET ||
        inferred.value_case() == onnx::TypeProto::VALUE_NOT_SET ||
        declared.has_sparse_tensor_type())
        return Mismatch::None;
    if (declared.value_case() != inferred.value_case())
        return Mismatch::Type;
    if (declared.has_sequence_type())
        return findMismatch(declared.sequence_type().elem_type(),
                            inferred.sequence_type().elem_type());
    if (declared.has_map_type())
        return declared.map_type().key_type() != inferred.map_type().key_type()
                   ? Mismatch::Type
                   : findMismatch(declared.map_type().value_type(),
                                  inferred.map_type().value_type());
    if (declared.has_optional_type())
        return findMismatch(declared.optional_type().elem_type(),
                            inferred.optional_type().elem_type());
    const auto &ours = declared.tensor_type();
    const auto &theirs = inferred.tensor_type();
    if (ours.elem_type() != 0 && ours.elem_type() != theirs.elem_type())
        return Mismatch::Type;
    const auto agree = [](const Dimension &a, const Dimension &b) {
        return !isNumber(a) || !isNumber(b) || isSameSize(a, b);
    };
    return !ours.has_shape() || !theirs.has_shape() ||
                   std::ranges::equal(ours.shape().dim(), theirs.shape().dim(), agree)
               ? Mismatch::None
               : Mismatch::Sizes;
}

bool fixesVaryingSize(const onnx::TypeProto &declared, const onnx::TypeProto &inferred)
{
    return std::ranges::any_of(
        std::views::zip(declared.tensor_type().shape().dim(), inferred.tensor_type().shape().dim()),
        [](const auto &sizes) {
            return isNumber(std::get<0>(sizes)) && std::get<1>(sizes).has_dim_param();
        });
}

onnx::TypeProto typeToDeclare(const Inferred &inferred, const onnx::TypeProto &declared)
{
    if (inferred.type.value_case() == onnx::TypeProto::VALUE_NOT_SET)
        return declared;
    onnx::TypeProto type = inferred.type;
    // An expression is ours, and no name of the model's.
    forEachDimension(type, [&](Dimension &size) {
        if (inferred.isExpression(size))
            size.Clear();
    });
    if (declared.has_denotation())
        type.set_denotation(declared.denotation());
    if (!type.tensor_type().has_shape()) {
        if (type.has_tensor_type() && declared.tensor_type().has_shape())
            *type.mutable_tensor_type()->mutable_shape() = declared.tensor_type().shape();
        return type;
    }
    // A declared name fills a gap, but a declared number may be stale.
    auto &sizes = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
    const auto &declaredSizes = declared.tensor_type().shape().dim();
    for (int axis = 0; axis < sizes.size() && declaredSizes.size() == sizes.size(); ++axis) {
        if (sizes[axis].value_case() == 0 && declaredSizes[axis].has_dim_param())
            sizes[axis] = declaredSizes[axis];
        else if (declaredSizes[axis].has_denotation())
            sizes[axis].set_denotation(declaredSizes[axis].denotation());
    }
    return type;
}

void correctType(onnx::TypeProto &declared, const onnx::TypeProto &before,
                 const onnx::TypeProto &now, const SizeFilter &mayWrite)
{
    if (declared.value_case() != now.value_case() && now.value_case() != before.value_case() &&
        declared.value_case() != 0 && now.value_case() != 0 && !declared.has_sparse_tensor_type()) {
        declared = now; // as when a ZipMap is bypassed
        for (int axis = 0; axis < now.tensor_type().shape().dim_size(); ++axis) {
            Dimension &size = *declared.mutable_tensor_type()->mutable_shape()->mutable_dim(axis);

            writeSize(size, now.tensor_type().shape().dim(axis), mayWrite);
        }
    } else if (declared.has_sequence_type() && now.has_sequence_type() &&
               declared.sequence_type().has_elem_type()) {
        correctType(*declared.mutable_sequence_type()->mutable_elem_type(),
                    before.sequence_type().elem_type(), now.sequence_type().elem_type(), mayWrite);
    } else if (declared.has_optional_type() && now.has_optional_type() &&
               declared.optional_type().has_elem_type()) {
        correctType(*declared.mutable_optional_type()->mutable_elem_type(),
                    before.optional_type().elem_type(), now.optional_type().elem_type(), mayWrite);
    } else if (declared.has_tensor_type() && now.has_tensor_type()) {
        onnx::TypeProto::Tensor &tensor = *declared.mutable_tensor_type();
        if (tensor.elem_type() != 0 &&
            now.tensor_type().elem_type() != before.tensor_type().elem_type())
            tensor.set_elem_type(now.tensor_type().elem_type());
        if (tensor.has_shape() && now.tensor_type().has_shape())
            correctShape(*tensor.mutable_shape(), before.tensor_type(), now.tensor_type().shape(),
                         mayWrite);
    }
}

void declareNumbers(onnx::TypeProto &declared, const onnx::TypeProto &inferred)
{
    const auto &sizes = inferred.tensor_type().shape().dim();
    if (declared.tensor_type().shape().dim_size() != sizes.size())
        return;
    for (int axis = 0; axis < sizes.size(); ++axis) {
        if (isNumber(sizes[axis]) && !isNumber(declared.tensor_type().shape().dim(axis)))
            assignSize(*declared.mutable_tensor_type()->mutable_shape()->mutable_dim(axis),
                       sizes[axis]);
    }
}

} // namespace smith
