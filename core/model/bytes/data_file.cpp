#include "core/model/bytes/data_file.h"

#include "core/base/text.h"

#include <charconv>

namespace smith {
namespace {

Result<std::uint64_t> externalNumber(const Tensor &tensor, std::string_view key,
                                     std::uint64_t fallback)
{
    const auto text = externalEntry(tensor.proto(), key);
    if (!text || text->empty())
        return fallback;
    std::uint64_t number = 0;
    const char *end = text->data() + text->size();
    if (const auto [stop, error] = std::from_chars(text->data(), end, number);
        error != std::errc() || stop != end) {
        return fail(ErrorCode::Unreadable,
                    "its external data has the {} {}, which is no byte count", key,
                    inQuotes(*text));
    }
    return number;
}

// Both must have their links resolved.
bool isWithin(const Path &folder, const Path &path)
{
    return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

} // namespace

std::optional<std::string> DataFile::fault() const
{
    if (state == State::Present)
        return std::nullopt;
    return formatted("the data file {} {}", inQuotes(location),
                     state == State::Missing ? "is missing from the model's folder"
                                             : "lies outside the model's folder and is never read");
}

Result<Ref<InputFile>> DataFile::open() const
{
    if (const auto cause = fault())
        return fail(ErrorCode::Unreadable, "{}", *cause);
    if (Ref<InputFile> kept = held->load(); kept && !stampOf(path))
        return kept;
    auto file = InputFile::open(path);
    if (file ? (*file)->stamp() != stamp : stampOf(path) != stamp) {
        return fail(ErrorCode::SourceChanged,
                    "another program changed or removed {} after the model was opened",
                    shownPath(path));
    }
    return file;
}

void DataFile::hold() const
{
    if (const auto file = open())
        held->store(*file);
}

DataFile findDataFile(const Path &modelPath, const std::string &location)
{
    DataFile file;
    file.location = location;
    const Path relative = Path(location).lexically_normal();
    if (relative.is_absolute() || location.contains('\0') ||
        std::ranges::contains(relative, Path(".."))) {
        file.state = DataFile::State::Outside;
        return file;
    }
    std::error_code error; // a path that does not resolve comes back empty
    const std::array folders{std::filesystem::canonical(modelPath.parent_path(), error),
                             std::filesystem::canonical(modelPath, error).parent_path()};
    for (const Path &folder : folders) {
        const Path path = folder.empty() ? Path() : canonical(folder / relative, error);
        if (path.empty())
            continue;
        if (!isWithin(folders[0], path) && !isWithin(folders[1], path)) {
            file.state = DataFile::State::Outside;
        } else if (const auto stamp = stampOf(path)) {
            file.state = DataFile::State::Present;
            file.path = path;
            file.stamp = *stamp;
        }
        break;
    }
    return file;
}

std::optional<std::string> externalEntry(const onnx::TensorProto &tensor, std::string_view key)
{
    std::optional<std::string> value;
    for (const onnx::StringStringEntryProto &entry : tensor.external_data()) {
        if (entry.key() == key)
            value = entry.value();
    }
    return value;
}

Result<ByteRange> externalRange(const Tensor &tensor, std::uint64_t expectedSize)
{
    const DataFile &file = *tensor.dataFile;
    if (const auto cause = file.fault())
        return fail(ErrorCode::Unreadable, "{}", *cause);
    TRY_ASSIGN(const std::uint64_t offset, externalNumber(tensor, "offset", 0));
    TRY_ASSIGN(const std::uint64_t given, externalNumber(tensor, "length", 0));
    const std::uint64_t length = given == 0 ? expectedSize : given; // as ONNX Runtime reads it
    if (offset > file.stamp.size || length > file.stamp.size - offset) {
        return fail(
            ErrorCode::Unreadable,
            "the data file {} is too short: it has {}, and the tensor takes {} from byte {}",
            inQuotes(file.location), counted(file.stamp.size, "byte"), grouped(length),
            grouped(offset));
    }
    return ByteRange{offset, length};
}

} // namespace smith
