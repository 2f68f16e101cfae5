#include "core/io/tensor_file.h"

#include "core/base/system/atomic_file.h"
#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/npy.h"
#include "core/io/reader.h"
#include "core/io/writer.h"
#include "core/model/bytes/wire.h"
#include "core/model/literals/cell_text.h"

#include <QByteArrayView>

namespace smith {
namespace {

// A line for each position on all axes but the last; for a list, a line for each element.
Result<> writeCsv(const TensorData &data, AtomicFile &file, const Progress &progress)
{
    constexpr std::uint64_t cellsPerStep = 1U << 14U;
    const std::uint64_t total = data.count();
    const auto columns = static_cast<std::uint64_t>(data.dims.size() < 2 ? 1 : data.dims.back());
    // Without it, Excel takes UTF-8 for another encoding.
    TRY(file.write(data.strings ? "\xef\xbb\xbf" : ""));
    for (std::uint64_t first = 0; first < total; first += cellsPerStep) {
        TRY_ASSIGN(const auto cells, readCells(data, first, std::min(cellsPerStep, total - first)));
        std::string text;
        for (std::uint64_t index = first; const std::string &cell : cells) {
            const bool isText =
                data.strings && QByteArrayView((*data.strings)[index]).isValidUtf8();
            text +=
                data.strings ? spreadsheetField(isText ? (*data.strings)[index] : cell, ',') : cell;
            text += ++index % columns == 0 ? '\n' : ',';
        }
        TRY(file.write(text));
        TRY(progress.advance(first, total));
    }
    return {};
}

Result<TensorData> readAnyTensorFile(const Ref<InputFile> &file)
{
    const std::string extension = lowered(pathToText(file->path().extension()));
    if (extension == ".pb")
        return openTensor(file).and_then([](const Ref<Tensor> &tensor) { return dataOf(*tensor); });
    if (extension == ".csv")
        return fail(ErrorCode::Unreadable, "tensors are read from .npy and .pb files; cells of a "
                                           "spreadsheet can be pasted into the Tensor tab");
    return readNpy(file);
}

} // namespace

Result<TensorData> readTensorFile(const Path &path)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    auto data = readAnyTensorFile(file);
    return data ? data
                : fail(ErrorCode::Unreadable, "cannot read {}: {}", shownPath(path),
                       data.error().message);
}

Result<Patchwork> encodeTensorProto(const TensorExport &tensor)
{
    const TensorData &data = tensor.data;
    Tensor named;
    named.mutableProto().set_name(tensor.name);
    TRY_ASSIGN(const Ref<Tensor> filled, withData(named, data, tensor.form));
    Patchwork file(filled->proto().SerializeAsString());
    TRY_ASSIGN(const auto field, newDataField(*filled));
    file.append(field.second);
    if (file.size() > maxMessageSize)
        return fail(ErrorCode::Refused, "a .pb file cannot reach 2 GiB; use .npy");
    return file;
}

Result<> writeTensorFile(const TensorExport &tensor, const Path &path, const Storage &model,
                         const Progress &progress)
{
    const std::string extension = lowered(pathToText(path.extension()));
    if (extension != ".npy" && extension != ".pb" && extension != ".csv")
        return fail(ErrorCode::Usage, "{}: a tensor is written as .npy, .pb or .csv",
                    shownPath(path));
    TRY_ASSIGN(const auto file, createDerivedFile(path, FileKind::Tensor, model));
    if (extension == ".csv") {
        TRY(writeCsv(tensor.data, *file, progress));
    } else {
        TRY_ASSIGN(const Patchwork content, extension == ".npy" ? encodeNpy(tensor.data, progress)
                                                                : encodeTensorProto(tensor));
        TRY(content.writeTo(*file, nullptr, progress));
    }
    TRY(file->sync());
    return file->commit(AtomicFile::Existing::Replace);
}

} // namespace smith
