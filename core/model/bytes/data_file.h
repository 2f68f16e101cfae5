// Finds the files that external tensors name, without ever leaving the model's folder.
#pragma once

#include "core/model/model.h"

#include <atomic>

namespace smith {

struct DataFile
{
    enum class State : std::uint8_t { Present, Missing, Outside };

    std::string location; // as a model writes it
    State state = State::Missing;
    Path path; // with links resolved, if present
    FileStamp stamp;

    /// Why the file cannot be read, or nothing if it is present.
    std::optional<std::string> fault() const;
    /// Fails unless it is still the file that was found. Data files are not held open, since a
    /// model can have more of them than a process has descriptors.
    Result<Ref<InputFile>> open() const;

    /// From now on it stays readable, even if it is deleted. For a file that a save has made
    /// needless.
    void hold() const;

    std::shared_ptr<std::atomic<Ref<InputFile>>> held =
        std::make_shared<std::atomic<Ref<InputFile>>>();
};

/// Looks beside `modelPath`, which need not exist. If the model is a symbolic link, as in a
/// Hugging Face cache, the folder that it leads to counts as the model's too.
DataFile findDataFile(const Path &modelPath, const std::string &location);

/// An entry of the tensor's `external_data`; the last one wins, as in other readers.
std::optional<std::string> externalEntry(const onnx::TensorProto &tensor, std::string_view key);

/// Where an external tensor's bytes are in its data file. Fails if they are not all there.
/// `expectedSize` serves where the tensor gives no length.
Result<ByteRange> externalRange(const Tensor &tensor, std::uint64_t expectedSize);

} // namespace smith
