#include "core/values/tensor_text.h"

#include "core/base/text.h"
#include "core/values/number_list.h"
#include "core/values/type_text.h"

#include <ranges>

namespace smith {
namespace {

using Dims = std::vector<std::int64_t>;

constexpr std::size_t maxNesting = 32;

// Takes `float32` or `float32[1,3]` off the front, if it is there.
Result<> takeTypePrefix(const TypedText &typed, std::string_view &text, TensorForm &form)
{
    const std::string_view word = text.substr(0, text.find_first_of("[ \n"));
    const ElementType *type = findElementType(word);
    if (type == nullptr)
        return {};
    if (!type->hasText())
        return failAt(typed.placeOf(word), "tensors of {} cannot be typed as text", type->name);
    form.type = type;
    text.remove_prefix(word.size());
    if (text.starts_with('[')) {
        const std::string_view list = text.substr(0, std::min(text.find(']'), text.size() - 1) + 1);
        const auto sizes = parseNumberList(int64Type(), typed, list);
        if (!sizes)
            return failIn("the shape", sizes.error());
        form.shape = TensorForm::Shape::Fixed;
        form.dims = Dims(sizes->begin(), sizes->end());
        if (elementCount(*form.dims).value_or(UINT64_MAX) > maxTextElements) {
            return failAt(typed.placeOf(list),
                          "the shape must have no negative size and at most {} elements",
                          grouped(maxTextElements));
        }
        text.remove_prefix(list.size());
    }
    text = trimmed(text);
    return {};
}

bool isNested(std::string_view text)
{
    if (text.empty() || closingBracket(text[0]) == '\0')
        return false;
    const std::string_view inside = trimmed(text.substr(1));
    return !inside.empty() && closingBracket(inside[0]) != '\0';
}

// The bracketed list that `text` starts with.
Result<std::string_view> leadingList(const TypedText &typed, std::string_view text)
{
    if (closingBracket(text[0]) == '\0')
        return failAt(typed.placeOf(text.substr(0, 1)),
                      "the lists are ragged: expected a list here");
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += closingBracket(text[at]) != '\0' ? 1U : 0U;
        depth -= std::string_view("])}").contains(text[at]) ? 1U : 0U;
        if (depth > maxNesting)
            return failAt(typed.placeOf(text.substr(at, 1)), "more than {} lists deep", maxNesting);
        if (depth == 0)
            return text.substr(0, at + 1);
    }
    return failAt(typed.placeOf(text.substr(0, 1)), "the bracket {} is not closed", text[0]);
}

// Appends the elements and returns their shape.
Result<Dims> parseLists(const TypedText &typed, std::string_view text, TensorValues &values)
{
    if (!isNested(text)) {
        TRY_ASSIGN(const auto items, parseNumberList(*values.type, typed, text));
        values.elements.append_range(items);
        return Dims{std::ssize(items)};
    }
    TRY_ASSIGN(const std::string_view whole, leadingList(typed, text));
    if (whole.size() < text.size())
        return failAt(typed.placeOf(text.substr(whole.size())), "text follows the closing bracket");

    Dims dims{0};
    for (std::string_view rest = trimmed(text.substr(1, text.size() - 2)); !rest.empty();) {
        TRY_ASSIGN(const std::string_view list, leadingList(typed, rest));
        TRY_ASSIGN(const Dims inner, parseLists(typed, list, values));
        if (dims[0]++ == 0)
            dims.append_range(inner);
        else if (!std::ranges::equal(inner, dims | std::views::drop(1)))
            return failAt(typed.placeOf(list),
                          "the lists are ragged: this one differs from the first");
        rest = trimmed(rest.substr(list.size()));
        if (rest.starts_with(',') || rest.starts_with(';'))
            rest = trimmed(rest.substr(1));
    }
    return dims;
}

bool sameWithoutOnes(const Dims &a, const Dims &b)
{
    const auto significant = std::views::filter([](std::int64_t size) { return size != 1; });
    return std::ranges::equal(a | significant, b | significant);
}

Result<Dims> chooseShape(const TensorForm &form, const TensorValues &values, const Dims &typedDims,
                         bool isBare)
{
    const std::size_t count = values.elements.size();
    if (!form.dims || (form.shape != TensorForm::Shape::Fixed && typedDims.size() == 1))
        return form.shape == TensorForm::Shape::ScalarOrList && count == 1 && isBare ? Dims{}
                                                                                     : typedDims;

    const std::string type = formatType(values.type->code, *form.dims);
    const std::string typedType = formatType(values.type->code, typedDims);
    if (typedDims.size() > 1 && !sameWithoutOnes(typedDims, *form.dims)) {
        return fail(ErrorCode::BadValue,
                    "the lists make a {}, not a {}; to change the shape, put {} first", typedType,
                    type, typedType);
    }
    const std::uint64_t expected = elementCount(*form.dims).value_or(0);
    if (count == expected)
        return *form.dims;
    const std::string wayOut = count == 1
                                   ? std::format("to set all, write fill {}",
                                                 formatElement(*values.type, values.elements[0]))
                                   : std::format("to change the shape, put {} first", typedType);
    return fail(ErrorCode::BadValue, "{} takes {}, not {}; {}", type, counted(expected, "value"),
                grouped(count), wayOut);
}

Result<TensorValues> parseFill(const TypedText &typed, std::string_view number,
                               const TensorForm &form)
{
    if (!form.dims) {
        return fail(ErrorCode::BadValue, "fill needs a shape first, as in {}[2,3] fill 0",
                    form.type->name);
    }
    TRY_ASSIGN(const ElementBits bits, typed.located(number, parseLoneElement(*form.type, number)));
    return TensorValues{form.type, *form.dims,
                        std::vector(elementCount(*form.dims).value_or(0), bits)};
}

} // namespace

TensorForm formOf(const Tensor &tensor)
{
    const ElementType *type = findElementType(tensor.proto().data_type());
    const Dims dims(tensor.proto().dims().begin(), tensor.proto().dims().end());
    const bool isList =
        dims.size() == 1 && (dims[0] == 0 || (type != nullptr && type->isInteger()));
    return {type, isList ? TensorForm::Shape::List : TensorForm::Shape::Fixed, dims};
}

Result<TensorValues> parseTensor(std::string_view text, const TensorForm &form)
{
    const TypedText typed(text);
    std::string_view body = typed.text();
    TensorForm actual = form;
    TRY(takeTypePrefix(typed, body, actual));
    if (actual.type == nullptr) {
        return fail(ErrorCode::BadValue,
                    "the element type is not known here; put it first, as in float32[2] 0.5, 1");
    }
    if (equalIgnoringCase(body.substr(0, 4), "fill"))
        return parseFill(typed, trimmed(body.substr(4)), actual);

    body = withoutConstructor(body);
    const bool isBare = !body.empty() && closingBracket(body[0]) == '\0';
    const bool holdsOne =
        actual.shape == TensorForm::Shape::Fixed && actual.dims && elementCount(*actual.dims) == 1;
    TensorValues values{actual.type, {}, {}};
    // Where only one number fits, `0,5` is not ambiguous.
    if (holdsOne && isBare && body.find_first_of(" \n;") == body.npos && !body.ends_with(',')) {
        TRY_ASSIGN(values.elements.emplace_back(),
                   typed.located(body, parseLoneElement(*actual.type, body)));
        values.dims = actual.dims.value_or(Dims{});
        return values;
    }
    TRY_ASSIGN(const Dims typedDims, parseLists(typed, body, values));
    if (values.elements.size() > maxTextElements) {
        return fail(ErrorCode::BadValue, "a tensor typed as text holds at most {} values",
                    grouped(maxTextElements));
    }
    TRY_ASSIGN(values.dims, chooseShape(actual, values, typedDims, isBare));
    return values;
}

} // namespace smith
