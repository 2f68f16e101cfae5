// Two dimensions of a tensor of any rank, as the grid and the heat map show them.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

struct PlaneChoice
{
    std::size_t rowAxis = 0;
    /// None for all the axes after the rows', one running through the other.
    std::optional<std::size_t> columnAxis;
    Dims position; // on each axis; only that on the others counts

    bool shows(std::size_t axis) const
    {
        return axis == rowAxis || (columnAxis ? axis == *columnAxis : axis > rowAxis);
    }
};

/// The last two axes, unless they are as small as a convolution's kernel.
PlaneChoice defaultPlane(const Dims &dims);

struct Plane
{
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    std::uint64_t first = 0;
    std::uint64_t rowStride = 0;
    std::uint64_t columnStride = 1;

    std::uint64_t indexAt(std::uint64_t row, std::uint64_t column) const
    {
        return first + (row * rowStride) + (column * columnStride);
    }
};

Plane planeOf(const Dims &dims, const PlaneChoice &choice);

/// How far apart two neighbours on the axis are.
std::uint64_t strideOf(const Dims &dims, std::size_t axis);

Dims coordinatesOf(const Dims &dims, std::uint64_t index);
/// "[2, 0, 1]".
std::string formatCoordinates(const Dims &dims, std::uint64_t index);

} // namespace smith
