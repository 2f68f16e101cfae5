// The 26 element types of ONNX tensors, as a table that the codecs are driven by.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace smith {

struct ElementType
{
    enum class Kind : std::uint8_t { Signed, Unsigned, Bool, Float, Complex, String };
    /// The field of TensorProto that holds the elements when `raw_data` does not.
    enum class Field : std::uint8_t { Float, Double, Int32, Int64, Uint64, String };

    int code; // TensorProto.DataType
    std::string_view name;
    Kind kind;
    int bits;
    Field field;
    int mantissaBits = 0; // of the IEEE-style floats, which are those with infinities

    bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
    /// Whether tensors of this type can be shown and typed as text.
    bool hasText() const
    {
        return kind == Kind::Float ? mantissaBits > 0
                                   : (isInteger() || kind == Kind::Bool) && bits >= 8;
    }
};

std::span<const ElementType> elementTypes();

/// Null if the code is unknown or UNDEFINED.
const ElementType *findElementType(std::int64_t code);

/// By our name (`float32`), ONNX's (`FLOAT`, `TensorProto.FLOAT`) or a common one (`fp16`,
/// `torch.half`), in any letter case.
const ElementType *findElementType(std::string_view name);

/// The IR version that brought the type.
int irVersionOfType(std::int64_t code);

/// The type's name, or `undefined`, or `type42` for an unknown code.
std::string elementTypeName(std::int64_t code);

} // namespace smith
