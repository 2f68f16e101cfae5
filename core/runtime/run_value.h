// A value that goes into a run or comes out of it: a tensor, or a sequence, map or optional one.
#pragma once

#include "core/model/tensor/comparison.h"

namespace smith {

struct RunValue
{
    enum class Kind : std::uint8_t { Tensor, Sequence, Map, Optional };

    Kind kind = Kind::Tensor;
    TensorData tensor;
    std::vector<RunValue> items; // of a map, the keys and the values

    static RunValue of(TensorData data) { return {Kind::Tensor, std::move(data)}; }
};

struct NamedValue
{
    std::string name;
    RunValue value;
    RecordId graph = 0; // that defines it
};
using NamedValues = std::vector<NamedValue>;

namespace proto {
class RunnerValue;
}
/// What the runner gave. Its numbers are in the file or, without one, in the message.
RunValue valueOfOutput(const proto::RunnerValue &header, const Ref<InputFile> &file);

/// One tensor of a value.
struct ValuePart
{
    std::string suffix; // "[2]"; empty if it is the whole
    TensorData data;
    std::vector<std::string> columnNames; // the keys of maps
};

/// Maps with the same keys, as classifiers give one for each sample, make one table.
Result<std::vector<ValuePart>> partsOf(const RunValue &value);
/// "float32[1,3]", "sequence of 2 maps", ...
std::string describeType(const RunValue &value);
/// The first few elements.
Result<std::string> previewOf(const RunValue &value);

Result<Comparison> compareValues(const RunValue &before, const RunValue &after, Tolerance tolerance,
                                 const Progress &progress = {});

} // namespace smith
