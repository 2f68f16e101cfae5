#include "core/model/tensor/element_type.h"

#include "core/base/format.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace smith {
namespace {

constexpr auto elementTable = [] {
    using K = ElementType::Kind;
    using F = ElementType::Field;
    using S = ElementType::Specials;
    return std::to_array<ElementType>({
        {1, "float32", K::Float, 32, F::Float, 23},
        {10, "float16", K::Float, 16, F::Int32, 10},
        {16, "bfloat16", K::Float, 16, F::Int32, 7},
        {11, "float64", K::Float, 64, F::Double, 52},
        {7, "int64", K::Signed, 64, F::Int64},
        {6, "int32", K::Signed, 32, F::Int32},
        {5, "int16", K::Signed, 16, F::Int32},
        {3, "int8", K::Signed, 8, F::Int32},
        {13, "uint64", K::Unsigned, 64, F::Uint64},
        {12, "uint32", K::Unsigned, 32, F::Uint64},
        {4, "uint16", K::Unsigned, 16, F::Int32},
        {2, "uint8", K::Unsigned, 8, F::Int32},
        {9, "bool", K::Bool, 8, F::Int32},
        {8, "string", K::String, 0, F::String},
        {14, "complex64", K::Complex, 64, F::Float},
        {15, "complex128", K::Complex, 128, F::Double},
        {17, "float8e4m3fn", K::Float, 8, F::Int32, 3, S::NanAtTop},
        {18, "float8e4m3fnuz", K::Float, 8, F::Int32, 3, S::NanAtMinusZero},
        {19, "float8e5m2", K::Float, 8, F::Int32, 2},
        {20, "float8e5m2fnuz", K::Float, 8, F::Int32, 2, S::NanAtMinusZero},
        {24, "float8e8m0", K::Float, 8, F::Int32, 0, S::PowersOfTwo},
        {23, "float4e2m1", K::Float, 4, F::Int32, 1, S::None},
        {22, "int4", K::Signed, 4, F::Int32},
        {21, "uint4", K::Unsigned, 4, F::Int32},
        {26, "int2", K::Signed, 2, F::Int32},
        {25, "uint2", K::Unsigned, 2, F::Int32},
    });
}();

constexpr auto typeAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"float", "float32"},
    {"fp32", "float32"},
    {"double", "float64"},
    {"fp64", "float64"},
    {"half", "float16"},
    {"fp16", "float16"},
    {"bf16", "bfloat16"},
    {"long", "int64"},
});

} // namespace

const ElementType &ElementType::part() const
{
    if (kind != Kind::Complex)
        return *this;
    return *findElementType(bits == 64 ? "float32" : "float64");
}

const ElementType &int64Type()
{
    static const ElementType &type = *findElementType("int64");
    return type;
}

const ElementType &float32Type()
{
    static const ElementType &type = *findElementType("float32");
    return type;
}

std::span<const ElementType> elementTypes()
{
    return elementTable;
}

const ElementType *findElementType(std::int64_t code)
{
    const auto *found = std::ranges::find(elementTable, code, &ElementType::code);
    return found == elementTable.end() ? nullptr : found;
}

const ElementType *findElementType(std::string_view name)
{
    std::string key = lowered(trimmed(name));
    for (const std::string_view prefix : {"onnx.", "tensorproto.", "torch.", "numpy.", "np."}) {
        if (key.starts_with(prefix))
            key.erase(0, prefix.size());
    }
    for (const auto &[alias, meaning] : typeAliases) {
        if (key == alias)
            key = meaning;
    }
    const auto *found = std::ranges::find(elementTable, key, &ElementType::name);
    return found == elementTable.end() ? nullptr : found;
}

int irVersionOfType(std::int64_t code)
{
    // Codes were given out in order: each version with the first code that it brought.
    int version = 1;
    for (const auto &[since, first] :
         {std::pair{4, 16}, {9, 17}, {10, 21}, {11, 23}, {12, 24}, {13, 25}})
        version = code >= first ? since : version;
    return version;
}

std::string elementTypeName(std::int64_t code)
{
    if (const ElementType *type = findElementType(code))
        return std::string(type->name);
    return code == 0 ? "undefined" : formatted("type{}", code);
}

} // namespace smith
