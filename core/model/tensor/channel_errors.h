// How far two tensors are apart in each channel, since one large channel hides the others.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

struct ChannelError
{
    double error = 0;
    /// The largest old value of the channel. It is at least that of a typical channel, so that one
    /// whose terms have cancelled is not held to its own tiny scale.
    double scale = 0;
    std::uint64_t elements = 0;
};

/// For each position of the second axis and of the last, over the elements that are finite on both
/// sides. The tensors are real numbers of one shape.
Result<std::vector<ChannelError>> channelErrors(const TensorData &before, const TensorData &after);

} // namespace smith
