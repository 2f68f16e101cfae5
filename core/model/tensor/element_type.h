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

    /// Which bit patterns of a float are no ordinary numbers.
    enum class Specials : std::uint8_t {
        Ieee,           // the highest exponent holds the infinities and NaNs
        NanAtTop,       // the largest magnitude is NaN
        NanAtMinusZero, // which also moves the bias up by one
        None,
        PowersOfTwo, // no sign, no mantissa and no zero; the last pattern is NaN
    };

    int code; // TensorProto.DataType
    std::string_view name;
    Kind kind;
    int bits;
    Field field;
    int mantissaBits = 0;
    Specials specials = Specials::Ieee;

    bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
    /// A real number of the kind that every runtime computes with, and NumPy too, bfloat16 aside.
    bool isOrdinary() const
    {
        return kind != Kind::Complex && bits >= (kind == Kind::Float ? 16 : 8);
    }
    /// An element of a complex type is two numbers of type `part()`; any other is one of its own.
    std::size_t partCount() const { return kind == Kind::Complex ? 2 : 1; }
    const ElementType &part() const;
    /// The size of `count` elements in `raw_data`.
    std::uint64_t byteCount(std::uint64_t count) const
    {
        return (count * static_cast<std::uint64_t>(bits) + 7) / 8;
    }
};

std::span<const ElementType> elementTypes();

/// Null if the code is unknown or UNDEFINED.
const ElementType *findElementType(std::int64_t code);

/// By our name (`float32`), ONNX's (`FLOAT`, `TensorProto.FLOAT`) or a common one (`fp16`,
/// `torch.half`), in any letter case.
const ElementType *findElementType(std::string_view name);

const ElementType &int64Type();
const ElementType &float32Type();

/// The IR version that brought the type.
int irVersionOfType(std::int64_t code);

/// The type's name, or `undefined`, or `type42` for an unknown code.
std::string elementTypeName(std::int64_t code);

} // namespace smith
