#include "ui/document/sample_model.h"

#include "core/model/tensor/tensor_values.h"

#include <QFile>

#include <onnx/defs/parser.h>

#include <cmath>

namespace smith {

Result<OpenedModel> openSampleModel()
{
    QFile file(":/sample.onnxtxt");
    onnx::ModelProto model;
    if (!file.open(QFile::ReadOnly) ||
        !onnx::OnnxParser::Parse(model, file.readAll().constData()).IsOK())
        return fail(ErrorCode::Unreadable, "the sample model is missing from this build");

    // The text gives each weight a single placeholder.
    for (onnx::TensorProto &tensor : *model.mutable_graph()->mutable_initializer()) {
        if (tensor.float_data_size() != 1 || tensor.dims().empty())
            continue;
        tensor.clear_float_data();
        for (std::uint64_t index = 0; index < elementCount(tensor.dims()).value_or(0); ++index)
            tensor.add_float_data(std::round(std::sin(static_cast<float>(index + 1) * 2.4F) * 30) /
                                  100);
    }
    return openModelBytes(model.SerializeAsString(), "sample.onnx");
}

} // namespace smith
