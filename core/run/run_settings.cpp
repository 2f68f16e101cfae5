#include "core/run/run_settings.h"

#include "core/base/text.h"
#include "core/values/value_text.h"

namespace smith {
namespace {

template <class Number>
Result<Number> parseNotNegative(AttributeType type, std::string_view subject, std::string_view text)
{
    const auto value = parseValue(type, text);
    if (!value)
        return failIn(printable(subject), value.error());
    if (const Number number = std::get<Number>(*value); number >= 0)
        return number;
    return fail(ErrorCode::BadValue, "{}: {} is not 0 or more", printable(subject), inQuotes(text));
}

} // namespace

Result<std::int64_t> parseCount(std::string_view subject, std::string_view text)
{
    return parseNotNegative<std::int64_t>(onnx::AttributeProto::INT, subject, text);
}

Result<double> parseTolerance(std::string_view subject, std::string_view text)
{
    return parseNotNegative<float>(onnx::AttributeProto::FLOAT, subject, text);
}

} // namespace smith
