#include "core/io/file_kind.h"

#include "core/base/text.h"
#include "core/io/foreign_file.h"
#include "core/io/reader.h"
#include "core/io/text/text_format.h"

#include <QRegularExpression>

namespace smith {
namespace {

constexpr auto foreignExtensions = std::to_array<std::string_view>(
    {".7z",     ".bz2",  ".ckpt",  ".csv",     ".engine", ".gguf",        ".gz",  ".h5",
     ".jpeg",   ".jpg",  ".keras", ".mlmodel", ".npy",    ".npz",         ".ort", ".pdf",
     ".pkl",    ".plan", ".png",   ".pt",      ".pth",    ".safetensors", ".svg", ".tar",
     ".tflite", ".tgz",  ".trt",   ".xml",     ".xz",     ".zip",         ".zst"});

bool holdsRecipe(std::string_view head)
{
    static const QRegularExpression version(R"(^\x{feff}?\s*(version\s*:\s*\d|edit\s*\{))",
                                            QRegularExpression::MultilineOption);
    return !head.contains("ir_version") && QString::fromUtf8(head).contains(version);
}

bool holdsPicture(std::string_view head)
{
    return head.starts_with("\x89PNG") ||
           head.contains(R"(<meta name="generator" content="Onnxsmith">)") ||
           head.starts_with("%PDF") || (head.contains("<svg") && !head.contains('\0'));
}

bool holdsTensor(const Ref<InputFile> &file, std::string_view head, std::string_view extension)
{
    return head.starts_with("\x93NUMPY") || (extension == ".csv" && !head.contains('\0')) ||
           (extension == ".pb" && openTensor(file));
}

// A damaged model can be replaced too, so its name counts unless its content says otherwise.
bool holdsModel(const Ref<InputFile> &file, std::string_view head, std::string_view extension)
{
    if (holdsRecipe(head) || holdsPicture(head) || holdsTensor(file, head, extension))
        return false;
    if (textFormatOf(file->path()))
        return head.contains("graph") || head.contains("ir_version") ||
               head.contains("irVersion") || head.contains("=>");
    return extension == ".onnx" ? !describeForeignFile(head) || !head.contains('\0')
                                : openModel(file->path()).has_value();
}

} // namespace

Result<> checkKind(const Path &destination, FileKind kind)
{
    const std::string extension = lowered(pathToText(destination.extension()));
    if (kind == FileKind::Model && std::ranges::contains(foreignExtensions, extension))
        return fail(ErrorCode::Unwritable, "cannot write {}: {} is {}; use .onnx",
                    shownPath(destination), extension,
                    extension == ".ort" ? "ONNX Runtime's own format" : "another format");
    const auto file = stampOf(destination) ? InputFile::open(destination) : Failure(Error{});
    if (!file || (*file)->size() == 0)
        return {};
    std::string head;
    TRY((*file)->append({0, std::min<std::uint64_t>((*file)->size(), 4096)}, head));
    const auto refuse = [&](std::string_view noun) {
        return fail(ErrorCode::Unwritable,
                    "cannot write {}: a file is there that is no {}; choose another name, or "
                    "delete it first",
                    shownPath(destination), noun);
    };
    switch (kind) {
    case FileKind::Model:
        return holdsModel(*file, head, extension) ? Result<>() : refuse("model");
    case FileKind::Recipe:
        return holdsRecipe(head) && !head.contains(figureHeading) ? Result<>() : refuse("recipe");
    case FileKind::Figure:
        return head.contains(figureHeading) || (holdsRecipe(head) && !head.contains("edit"))
                   ? Result<>()
                   : refuse("figure");
    case FileKind::Picture:
        return holdsPicture(head) ? Result<>() : refuse("picture");
    case FileKind::Tensor:
        break;
    }
    return holdsTensor(*file, head, extension) ? Result<>() : refuse("tensor");
}

} // namespace smith
