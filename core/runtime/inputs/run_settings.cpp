#include "core/runtime/inputs/run_settings.h"

#include "core/base/text.h"
#include "core/model/literals/tensor_text.h"

#include <cmath>

namespace smith {
namespace {

Result<ElementBits> parseNotNegative(const ElementType &type, std::string_view subject,
                                     std::string_view text)
{
    const auto value = parseTensor(text, {&type, TensorForm::Shape::Fixed, Dims()});
    if (!value)
        return failIn(printable(subject), value.error());
    if (value->type == &type && value->count() == 1 &&
        elementAsDouble(type, value->elements.front()) >= 0)
        return value->elements.front();
    return fail(ErrorCode::BadValue, "{}: {} is not a number of 0 or more", printable(subject),
                inQuotes(text));
}

} // namespace

Result<std::vector<double>> parseChannelNumbers(std::string_view subject, std::string_view text,
                                                bool areDivisors)
{
    std::vector<double> numbers;
    if (trimmed(text).empty())
        return numbers;
    const auto values =
        parseTensor(text, {findElementType(onnx::TensorProto::DOUBLE), TensorForm::Shape::List});
    if (!values)
        return failIn(subject, values.error());
    for (const ElementBits bits : values->elements) {
        const double number = numbers.emplace_back(elementAsDouble(*values->type, bits));
        if (!std::isfinite(number) || (areDivisors && number == 0))
            return fail(ErrorCode::BadValue, "{} cannot be {}", subject, number);
    }
    return numbers;
}

Result<std::int64_t> parseCount(std::string_view subject, std::string_view text)
{
    return parseNotNegative(int64Type(), subject, text);
}

Result<double> parseTolerance(std::string_view subject, std::string_view text)
{
    return parseNotNegative(*findElementType(onnx::TensorProto::DOUBLE), subject, text)
        .transform(std::bit_cast<double, ElementBits>);
}

} // namespace smith
