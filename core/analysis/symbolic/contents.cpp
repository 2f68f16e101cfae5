#include "core/analysis/symbolic/contents.h"

#include <cmath>

namespace smith {
namespace {

Expr integerFor(const ElementType &type, const Expr &value)
{
    const auto number = value.number();
    if (type.kind == ElementType::Kind::Bool)
        return number ? Expr(*number != 0 ? 1 : 0)
                      : (Expr(1).isAtMost(value.allowingEmptyInputs()) ? Expr(1) : Expr::unknown());
    // Sizes are taken to fit 32 bits.
    if (!number)
        return type.bits >= 32 ? value : Expr::unknown();
    const auto bits = static_cast<ElementBits>(*number);
    const ElementBits kept =
        type.bits == 64 ? bits : bits & ((ElementBits{1} << static_cast<unsigned>(type.bits)) - 1);
    const bool fits = elementAsInteger(type, kept) == *number &&
                      (*number >= 0 || type.kind == ElementType::Kind::Signed);
    return fits ? value : Expr::unknown();
}

} // namespace

std::optional<std::vector<Expr>> Contents::integers() const
{
    std::vector<Expr> result;
    for (const Element &element : elements) {
        if (!std::holds_alternative<Expr>(element))
            return std::nullopt;
        result.push_back(std::get<Expr>(element));
    }
    return result;
}

std::optional<std::vector<std::int64_t>> Contents::numbers() const
{
    std::vector<std::int64_t> result;
    for (const Element &element : elements) {
        const auto *integer = std::get_if<Expr>(&element);
        const auto number = integer != nullptr ? integer->number() : std::nullopt;
        if (!number)
            return std::nullopt;
        result.push_back(*number);
    }
    return result;
}

std::optional<Contents> contentsOf(const Tensor &tensor)
{
    if (elementCount(tensor.proto().dims()).value_or(UINT64_MAX) > maxContentElements)
        return std::nullopt;
    const auto values = readTensorValues(tensor);
    if (!values || !values->type->isOrdinary())
        return std::nullopt;
    const ElementType &type = *values->type;
    Contents contents{&type, values->dims, {}};
    for (const ElementBits bits : values->elements) {
        if (type.kind == ElementType::Kind::Float)
            contents.elements.emplace_back(elementAsDouble(type, bits));
        else
            contents.elements.emplace_back(integerFor(type, elementAsInteger(type, bits)));
    }
    return contents;
}

std::optional<TensorValues> valuesOf(const Contents &contents)
{
    const ElementType &type = *contents.type;
    TensorValues values{&type, contents.dims, {}};
    for (const Element &element : contents.elements) {
        if (const auto *real = std::get_if<double>(&element)) {
            values.elements.push_back(elementFromDouble(type, *real));
        } else if (const auto number = std::get<Expr>(element).number()) {
            const auto spare = static_cast<unsigned>(64 - type.bits);
            values.elements.push_back(static_cast<ElementBits>(*number) << spare >> spare);
        } else {
            return std::nullopt;
        }
    }
    return values;
}

Element convertedTo(const ElementType &type, const Element &element)
{
    const auto *integer = std::get_if<Expr>(&element);
    if (type.kind == ElementType::Kind::Float) {
        const auto number = integer != nullptr ? integer->number() : std::nullopt;
        if (integer != nullptr && !number)
            return type.bits >= 32 ? element : Expr::unknown();
        return elementAsDouble(type, elementFromDouble(type, number ? static_cast<double>(*number)
                                                                    : std::get<double>(element)));
    }
    if (integer != nullptr)
        return integerFor(type, *integer);
    const double real = std::get<double>(element);
    if (type.kind == ElementType::Kind::Bool)
        return Expr(real != 0 ? 1 : 0);
    return std::abs(real) < 0x1p63 ? integerFor(type, static_cast<std::int64_t>(real))
                                   : Expr::unknown();
}

} // namespace smith
