#include "core/io/foreign_file.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace smith {
namespace {

using namespace std::string_view_literals;

struct Signature
{
    std::size_t offset;
    std::string_view bytes;
    std::string_view description;
};

constexpr std::array signatures{
    Signature{0, "version https://git-lfs",
              "a Git LFS pointer, not the model itself. Fetch the model with `git lfs pull`"},
    Signature{0, "/annex/objects/",
              "a git-annex pointer, not the model itself. Fetch the model with `git annex get`"},
    Signature{0, "\x80\x02",
              "a Python pickle, such as an old PyTorch checkpoint. Export it to ONNX first"},
    Signature{0, "\x80\x04", "a Python pickle. Export the model to ONNX first"},
    Signature{0, "\x80\x05", "a Python pickle. Export the model to ONNX first"},
    Signature{0, "\x1f\x8b", "a gzip archive. Unpack it first"},
    Signature{257, "ustar", "a tar archive. Unpack it first"},
    Signature{0, "\x89HDF", "an HDF5 file, such as a Keras model. Export it to ONNX first"},
    Signature{0, "GGUF", "a GGUF model, not an ONNX model"},
    Signature{0, "\x93NUMPY", "a NumPy array, not a model"},
    Signature{4, "TFL3", "a TensorFlow Lite model. Convert it to ONNX first"},
    Signature{4, "ORTM", "in ONNX Runtime's own .ort format. Open the .onnx that it was made from"},
    Signature{5, "\0\0\0{"sv, "a safetensors file, which holds weights but no graph"},
};

bool isPlainText(std::string_view head)
{
    return std::ranges::none_of(head, [](char c) {
        return static_cast<unsigned char>(c) < 0x20 && !"\t\r\n"sv.contains(c);
    });
}

} // namespace

std::optional<std::string> describeForeignFile(std::string_view head)
{
    if (head.empty())
        return "it is empty (0 bytes). Download or export it again";
    if (head.starts_with("\xef\xbb\xbf"))
        head.remove_prefix(3);
    for (const Signature &signature : signatures) {
        if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes))
            return "it is " + std::string(signature.description);
    }
    if (head.starts_with("PK\x03\x04")) {
        return head.contains(".pkl") || head.contains("/data/") || head.contains("archive/")
                   ? "it is a PyTorch checkpoint (a zip archive). Export it with torch.onnx.export"
                   : "it is a zip archive. Unpack it or, if it is a PyTorch checkpoint, export it "
                     "with torch.onnx.export";
    }
    if (head.find_first_not_of('\0') == std::string_view::npos)
        return "it starts with nothing but zeros, as an unfinished download does";
    if (!isPlainText(head))
        return std::nullopt;
    const std::string text = lowered(head);
    if (text.contains("<!doctype html") || text.contains("<html"))
        return "it is an HTML web page. Download the raw file, not the page that shows it";
    return "it is text, not a binary ONNX model. The name of a model in text has to end in "
           ".textproto, .json or .onnxtxt";
}

} // namespace smith
