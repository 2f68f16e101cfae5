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

Result<std::pair<std::string, std::string>> splitAssignment(const std::string &argument)
{
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos) {
        return fail(ErrorCode::Usage,
                    "{} is not NAME=VALUE; put quotes around a value that has spaces",
                    inQuotes(argument));
    }
    return std::pair(std::string(trimmed(argument.substr(0, equals))), argument.substr(equals + 1));
}

Result<InputChoices> inputChoicesOf(const InputOptions &options)
{
    InputChoices choices{options.folder};
    for (const std::string &argument : options.files) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        choices.files[parts.first] = parts.second;
    }
    for (const std::string &argument : options.typed) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        if (choices.files.contains(parts.first))
            return fail(ErrorCode::Usage, "{} has both a file and a value", inQuotes(parts.first));
        choices.typed[parts.first] = parts.second;
    }
    for (const std::string &argument : options.sizes) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        TRY_ASSIGN(choices.sizes[parts.first], parseCount(parts.first, parts.second));
    }
    TRY_ASSIGN(const std::int64_t seed, parseCount("--seed", options.seed));
    choices.seed = static_cast<std::uint64_t>(seed);
    TRY_ASSIGN(choices.scaling.mean, parseChannelNumbers("--mean", options.mean, false));
    TRY_ASSIGN(choices.scaling.deviation, parseChannelNumbers("--std", options.deviation, true));
    return choices;
}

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
