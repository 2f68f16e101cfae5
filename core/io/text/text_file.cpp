#include "core/io/text/text_file.h"

#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/io/text/text_losses.h"
#include "core/io/text/whole_proto.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/tensor_data.h"

#include <QRegularExpression>
#include <QStringDecoder>

namespace smith {
namespace {

// A byte can take four characters, and protobuf parses less than 2 GiB.
constexpr std::uint64_t largestModelAsText = std::uint64_t{1} << 29U;

Result<onnx::TensorProto> tensorForFile(const Tensor &tensor, TextFormat format)
{
    if (tensor.isExternal())
        return tensor.proto();
    const bool needsTyped = format == TextFormat::Onnxtxt && dataFormOf(tensor) == DataForm::Raw;
    if (!needsTyped && !tensor.newData)
        return tensor.storedData.empty() ? tensor.proto() : withStoredData(tensor, maxMessageSize);
    const auto data = dataOf(tensor);
    if (!data)
        return failIn("the tensor " + inQuotes(tensor.name()), data.error());
    return protoWithData(tensor, *data, needsTyped ? DataForm::Typed : dataFormOf(tensor));
}

std::optional<std::string> hintAtOtherFormat(const std::string &text, TextFormat tried)
{
    for (const TextFormat format : {TextFormat::Textproto, TextFormat::Json, TextFormat::Onnxtxt}) {
        if (onnx::ModelProto model;
            format != tried && parseModelText(text, format, model) && model.has_graph())
            return formatted("it is one in {0}, so its name should end in .{0}",
                             textFormatName(format));
    }
    return std::nullopt;
}

} // namespace

Result<std::string> readText(const InputFile &file)
{
    if (file.size() > maxMessageSize)
        return fail(ErrorCode::Unreadable, "it has {}, and no text can reach 2 GiB",
                    byteSize(file.size()));
    std::string bytes;
    TRY(file.append({0, file.size()}, bytes));
    TRY(file.verifyUnchanged());
    QStringDecoder decoder(
        QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
        QStringConverter::Flag::Stateless);
    QString text = decoder(bytes);
    if (decoder.hasError() || text.startsWith('\b'))
        return fail(ErrorCode::Unreadable, "it is not text in UTF-8 or UTF-16");
    return text.replace(text.contains('\n') ? "\r\n" : "\r", "\n").toStdString();
}

std::string withoutCodeFences(const std::string &text)
{
    static const QRegularExpression fence(R"(^[ \t]*```\w*[ \t\r]*$)",
                                          QRegularExpression::MultilineOption);
    return QString::fromStdString(text).remove(fence).toStdString();
}

Result<std::string> binaryOfText(const InputFile &file, TextFormat format)
{
    TRY_ASSIGN(const std::string text, readText(file).transform_error([](Error error) {
        if (error.code == ErrorCode::Unreadable)
            error.message += "; a binary model's name should end in .onnx";
        return error;
    }));
    onnx::ModelProto model;
    if (const auto parsed = parseModelText(text, format, model); !parsed)
        return fail(ErrorCode::Unreadable, "it is no ONNX model in {}: {}", textFormatName(format),
                    hintAtOtherFormat(text, format).value_or(parsed.error().message));
    if (text.contains(
            formatted("doc_string{}: \"{}", format == TextFormat::Json ? "\"" : "", leftOutNote)))
        return fail(ErrorCode::Unreadable, "it is text for reading, which leaves out the large "
                                           "weights; convert makes a whole model in text");
    if (!model.has_graph())
        return fail(ErrorCode::Unreadable, "it holds no graph");
    return model.SerializeAsString();
}

Result<ModelText> modelAsText(const Model &model, TextFormat format, std::uint64_t binarySize,
                              const Progress &progress)
{
    if (binarySize > largestModelAsText)
        return fail(
            ErrorCode::Refused,
            "it takes {}, and at most {} can be saved as text; move its weights to a data file",
            byteSize(binarySize), byteSize(largestModelAsText));
    onnx::ModelProto whole;
    TRY(fillProto(model, whole, [&](const Ref<Tensor> &tensor) {
        return progress.advance(0, 0).and_then([&] { return tensorForFile(*tensor, format); });
    }));
    TextLosses losses;
    losses.replaceBadText(whole, format == TextFormat::Onnxtxt);
    TRY_ASSIGN(std::string text, messageAsText(whole, format));
    TRY(progress.advance(1, 2));

    onnx::ModelProto readBack;
    if (const auto parsed = parseModelText(text, format, readBack); !parsed)
        return fail(ErrorCode::Refused,
                    "{} cannot hold this model, as its text would not be read back ({})",
                    textFormatName(format), parsed.error().message);
    losses.compare(whole, readBack);
    return ModelText{std::move(text), losses.descriptions()};
}

} // namespace smith
