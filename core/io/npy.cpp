#include "core/io/npy.h"

#include "core/base/text.h"
#include "core/model/literals/number_list.h"
#include "core/model/tensor/conversion.h"
#include "core/model/tensor/plane.h"

#include <QByteArrayView>
#include <QRegularExpression>
#include <QStringConverter>

#include <cstring>

namespace smith {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";
constexpr std::uint64_t longestNpyHeader = 1U << 16U;
constexpr std::size_t mostNpyAxes = 64;

// "f4", "i8", ...; empty for a type that NumPy lacks.
std::string numpyCode(const ElementType &type)
{
    using Kind = ElementType::Kind;
    if ((!type.isOrdinary() && type.kind != Kind::Complex) || type.name == "bfloat16")
        return {};
    return formatted("{}{}", "iubfc"[static_cast<int>(type.kind)], type.bits / 8);
}

struct NpyHeader
{
    std::string code;
    bool isBigEndian = false;
    bool isFortran = false;
    Dims dims;
    std::uint64_t dataOffset = 0;
};

Result<NpyHeader> readNpyHeader(const InputFile &file)
{
    std::string head;
    TRY(file.append({0, std::min(file.size(), longestNpyHeader)}, head));
    if (head.starts_with("PK"))
        return fail(ErrorCode::Unreadable,
                    "it is an archive, such as an .npz; save one array with numpy.save");
    if (!head.starts_with(npyMagic) || head.size() < 12)
        return fail(ErrorCode::Unreadable, "it is not a NumPy array file");
    const int version = static_cast<std::uint8_t>(head[6]);
    if (version < 1 || version > 3)
        return fail(ErrorCode::Unreadable, "it has .npy version {}, and 1 to 3 are known", version);
    const std::size_t start = version == 1 ? 10 : 12;
    std::uint32_t length = 0;
    std::memcpy(&length, &head[8], start - 8);

    const QString text = QString::fromUtf8(std::string_view(head).substr(start, length));
    const auto entry = [&](const char *key, const char *value) {
        return QRegularExpression(QString(R"(['"]%1['"]\s*:\s*%2)").arg(key, value))
            .match(text)
            .captured(1)
            .toStdString();
    };
    NpyHeader header{entry("descr", R"(['"]([^'"]+)['"])")};
    if (!entry("descr", R"((\[))").empty())
        return fail(ErrorCode::Unreadable, "it holds records; save one of their fields");
    const std::string order = entry("fortran_order", "(True|False)");
    std::string shape = entry("shape", R"((\([\d\s,L]*\)))");
    std::erase(shape, 'L'); // from Python 2
    const TypedText typed(shape);
    const auto sizes = parseNumberList(int64Type(), typed, typed.text());
    if (start + length > head.size() || header.code.empty() || order.empty() || shape.empty() ||
        !sizes)
        return fail(ErrorCode::Unreadable, "its header is damaged");
    if (sizes->size() > mostNpyAxes)
        return fail(ErrorCode::Unreadable, "it has {} axes, and the limit is {}", sizes->size(),
                    mostNpyAxes);
    header.isBigEndian = header.code.starts_with('>');
    header.code.erase(0, header.code.find_first_not_of("<>|="));
    header.isFortran = order == "True";
    header.dims.assign(sizes->begin(), sizes->end());
    header.dataOffset = start + length;
    return header;
}

Ref<ByteSource> withSwappedBytes(const Ref<ByteSource> &bytes, std::uint64_t width)
{
    return std::make_shared<ByteSource>(
        bytes->size(), [bytes, width](std::uint64_t offset, std::span<char> into) -> Result<> {
            const std::uint64_t start = offset / width * width;
            TRY_ASSIGN(
                std::string words,
                bytes->slice({start, (offset + into.size() - start + width - 1) / width * width}));
            for (const auto word : words | std::views::chunk(width))
                std::ranges::reverse(word);
            words.copy(into.data(), into.size(), offset - start);
            return {};
        });
}

Result<Ref<ByteSource>> inRowMajorOrder(const ByteSource &bytes, const Dims &dims,
                                        std::uint64_t width)
{
    constexpr std::uint64_t elementsPerRead = 1U << 16U;
    std::vector<std::uint64_t> strides;
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        strides.push_back(strideOf(dims, axis));
    std::string ordered(bytes.size(), '\0');
    Dims position(dims.size());
    std::uint64_t target = 0;
    for (std::uint64_t offset = 0; offset < bytes.size(); offset += elementsPerRead * width) {
        TRY_ASSIGN(const std::string part,
                   bytes.slice({offset, std::min(elementsPerRead * width, bytes.size() - offset)}));
        for (std::size_t at = 0; at < part.size(); at += width) {
            part.copy(&ordered[target * width], width, at);
            for (std::size_t axis = 0; axis < dims.size(); ++axis) {
                target += strides[axis];
                if (++position[axis] < dims[axis])
                    break;
                target -=
                    strides[axis] * static_cast<std::uint64_t>(std::exchange(position[axis], 0));
            }
        }
    }
    return bytesInMemory(std::move(ordered));
}

// NumPy pads each with zeros to one length, as bytes or as 32-bit characters.
Result<Ref<std::vector<std::string>>> readPaddedStrings(const ByteSource &bytes,
                                                        std::uint64_t width, bool isUnicode)
{
    auto strings = std::make_shared<std::vector<std::string>>();
    TRY_ASSIGN(const std::string all, bytes.slice({0, bytes.size()}));
    for (std::size_t at = 0; at < all.size(); at += width) {
        std::string item = all.substr(at, width);
        if (isUnicode)
            item = QString(QStringDecoder(QStringDecoder::Utf32LE,
                                          QStringDecoder::Flag::ConvertInitialBom)(item))
                       .toStdString();
        strings->push_back(item.substr(0, item.find_last_not_of('\0') + 1));
    }
    return strings;
}

Result<std::pair<std::string, Ref<ByteSource>>>
paddedStrings(const Ref<std::vector<std::string>> &strings)
{
    if (std::ranges::any_of(*strings, [](const std::string &item) { return item.ends_with('\0'); }))
        return fail(ErrorCode::Refused,
                    "NumPy would drop the zero byte at the end of a string; use .pb");
    const bool isUnicode = std::ranges::all_of(
        *strings, [](const std::string &item) { return QByteArrayView(item).isValidUtf8(); });
    const auto encoded = [isUnicode](const std::string &item) {
        const QString text =
            QStringDecoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom)(item);
        return isUnicode ? QByteArray(QStringEncoder(QStringEncoder::Utf32LE)(text)).toStdString()
                         : item;
    };
    std::size_t width = isUnicode ? 4 : 1;
    for (const std::string &item : *strings)
        width = std::max(width, encoded(item).size());
    const auto read = [=](std::uint64_t offset, std::span<char> into) {
        for (std::size_t done = 0; done < into.size();) {
            std::string item = encoded((*strings)[(offset + done) / width]);
            item.resize(width);
            done += item.copy(&into[done], into.size() - done, (offset + done) % width);
        }
        return Result<>();
    };
    return std::pair(isUnicode ? formatted("U{}", width / 4) : formatted("S{}", width),
                     std::make_shared<const ByteSource>(width * strings->size(), read));
}

} // namespace

Result<TensorData> readNpy(const Ref<InputFile> &file)
{
    TRY_ASSIGN(const NpyHeader header, readNpyHeader(*file));
    const std::string &code = header.code;
    if (code.starts_with('O'))
        return fail(ErrorCode::Unreadable, "it holds pickled Python objects, which are never read; "
                                           "save it with a number or str dtype");
    const bool isUnicode = code.starts_with('U');
    const bool isStrings = isUnicode || code.starts_with('S');
    const auto found = std::ranges::find(elementTypes(), code, numpyCode);
    const std::uint64_t width =
        std::uint64_t{QByteArrayView(code).sliced(code.empty() ? 0 : 1).toUInt()} *
        (isUnicode ? 4 : 1);
    if (width == 0 || (!isStrings && found == elementTypes().end()))
        return fail(ErrorCode::Unreadable,
                    "its dtype {} names no type of ONNX; save it with .astype(numpy.float32)",
                    inQuotes(elided(code, 40)));

    TensorData data{isStrings ? findElementType("string") : &*found, header.dims};
    if (elementCount(data.dims).value_or(UINT64_MAX) > (file->size() - header.dataOffset) / width)
        return fail(ErrorCode::Unreadable,
                    "it is truncated: its shape takes more data than it has");
    Ref<ByteSource> bytes = bytesInFile(file, {header.dataOffset, data.count() * width});
    if (header.isBigEndian && (isUnicode || !isStrings))
        bytes = withSwappedBytes(bytes, isUnicode ? 4 : width / data.type->partCount());
    if (header.isFortran && data.dims.size() > 1) {
        TRY_ASSIGN(bytes, inRowMajorOrder(*bytes, data.dims, width));
    }
    if (isStrings) {
        TRY_ASSIGN(data.strings, readPaddedStrings(*bytes, width, isUnicode));
    } else {
        data.bytes = bytes;
    }
    return data;
}

Result<Patchwork> encodeNpy(const TensorData &data, const Progress &progress)
{
    if (data.dims.size() > mostNpyAxes)
        return fail(ErrorCode::Refused, "NumPy has at most {} axes; use .pb", mostNpyAxes);
    std::string code = numpyCode(*data.type);
    Ref<ByteSource> bytes = data.bytes;
    if (data.strings) {
        TRY_ASSIGN(std::tie(code, bytes), paddedStrings(data.strings));
    } else if (code.empty()) {
        const ElementType &wider =
            data.type->isInteger()
                ? *findElementType(data.type->kind == ElementType::Kind::Signed ? "int8" : "uint8")
                : float32Type();
        TRY_ASSIGN(const Converted converted, convertElements(data, wider, progress));
        code = numpyCode(wider);
        bytes = converted.data.bytes;
    }
    std::string header =
        formatted("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}", code,
                  joined(data.dims, " ", [](std::int64_t size) { return formatted("{},", size); }));
    // Version 1, with the data at a multiple of 64 bytes.
    header.append(63 - ((10 + header.size()) % 64), ' ') += '\n';
    Patchwork file(std::string(npyMagic) + '\1' + '\0' + static_cast<char>(header.size()) +
                   static_cast<char>(header.size() >> 8U) + header);
    file.append(bytes);
    return file;
}

} // namespace smith
