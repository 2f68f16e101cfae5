// Copying, filling and pasting a rectangle of a tensor's plane.
#pragma once

#include "core/model/tensor/plane.h"
#include "core/transform/basic/parameters.pb.h"

namespace smith {

struct CellBlock
{
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    std::uint64_t rows = 1;
    std::uint64_t columns = 1;

    bool contains(std::uint64_t atRow, std::uint64_t atColumn) const
    {
        return atRow - row < rows && atColumn - column < columns;
    }
};

/// Gives the cells with tabs and line ends, as spreadsheets take them.
Result<std::string> copyCells(const TensorData &data, const Plane &plane, CellBlock block);

/// The value may also be arithmetic on what each cell holds, such as `*2` or `+=1`.
Result<proto::SetTensor::Cells> fillCells(const TensorData &data, const Plane &plane,
                                          CellBlock block, const std::string &value);

/// From the block's first cell on. A single value fills the block. Fails unless all of it fits.
Result<proto::SetTensor::Cells> pasteCells(const TensorData &data, const Plane &plane,
                                           CellBlock block, std::string_view text);

} // namespace smith
