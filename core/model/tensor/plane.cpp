#include "core/model/tensor/plane.h"

#include "core/base/text.h"

namespace smith {

PlaneChoice defaultPlane(const Dims &dims)
{
    constexpr std::uint64_t largestKernel = 256;
    const std::size_t rank = dims.size();
    PlaneChoice choice{rank < 2 ? 0 : rank - 2, std::nullopt, Dims(rank)};
    if (rank > 2 && elementCount(std::span(dims).last(2)) <= largestKernel) {
        const auto first = std::ranges::find_if(dims, [](std::int64_t size) { return size > 1; });
        choice.rowAxis = std::min(static_cast<std::size_t>(first - dims.begin()), rank - 2);
    }
    if (choice.rowAxis + 2 == rank)
        choice.columnAxis = rank - 1;
    return choice;
}

std::uint64_t strideOf(const Dims &dims, std::size_t axis)
{
    return elementCount(std::span(dims).subspan(axis + 1)).value_or(0);
}

Plane planeOf(const Dims &dims, const PlaneChoice &choice)
{
    if (dims.empty())
        return {1, 1};
    if (elementCount(dims).value_or(0) == 0)
        return {};
    Plane plane{static_cast<std::uint64_t>(dims[choice.rowAxis])};
    plane.rowStride = strideOf(dims, choice.rowAxis);
    plane.columns =
        choice.columnAxis ? static_cast<std::uint64_t>(dims[*choice.columnAxis]) : plane.rowStride;
    plane.columnStride = choice.columnAxis ? strideOf(dims, *choice.columnAxis) : 1;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (!choice.shows(axis))
            plane.first += static_cast<std::uint64_t>(choice.position[axis]) * strideOf(dims, axis);
    }
    return plane;
}

Dims coordinatesOf(const Dims &dims, std::uint64_t index)
{
    Dims coordinates(dims.size());
    for (std::size_t axis = dims.size(); axis-- > 0;) {
        const auto size = static_cast<std::uint64_t>(dims[axis]);
        coordinates[axis] = static_cast<std::int64_t>(std::exchange(index, index / size) % size);
    }
    return coordinates;
}

std::string formatCoordinates(const Dims &dims, std::uint64_t index)
{
    return "[" +
           joined(coordinatesOf(dims, index), ", ",
                  [](std::int64_t at) { return std::to_string(at); }) +
           "]";
}

} // namespace smith
