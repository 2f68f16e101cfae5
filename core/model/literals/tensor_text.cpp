#include "core/model/literals/tensor_text.h"

#include "core/base/text.h"
#include "core/model/literals/number_list.h"
#include "core/model/literals/string_text.h"
#include "core/model/tensor/type_text.h"

#include <ranges>

namespace smith {
namespace {

constexpr std::size_t maxNesting = 32;

std::string_view firstWord(std::string_view text)
{
    return text.substr(0, text.find_first_of("[ \n"));
}

// Takes `float32` or `float32[1,3]` off the front, if it is there.
Result<> takeTypePrefix(const TypedText &typed, std::string_view &text, TensorForm &form)
{
    const std::string_view word = firstWord(text);
    const ElementType *type = findElementType(word);
    // For strings, a word alone is an item.
    if (type == nullptr || (form.type != nullptr && form.type->kind == ElementType::Kind::String &&
                            !text.substr(word.size()).starts_with('[')))
        return {};
    form.type = type;
    text.remove_prefix(word.size());
    if (text.starts_with('[')) {
        const std::string_view list = text.substr(0, std::min(text.find(']'), text.size() - 1) + 1);
        const auto sizes = parseNumberList(int64Type(), typed, list);
        if (!sizes)
            return failIn("the shape", sizes.error());
        form.shape = TensorForm::Shape::Fixed;
        form.dims = Dims(sizes->begin(), sizes->end());
        if (!elementCount(*form.dims))
            return failAt(typed.placeOf(list), "the shape has a negative size, or is too large");
        text.remove_prefix(list.size());
    }
    text = trimmed(text);
    return {};
}

bool isNested(std::string_view text, const ElementType &type)
{
    if (text.empty() || closingBracket(text[0]) == '\0')
        return false;
    const std::string_view inside = trimmed(text.substr(1));
    return !inside.empty() && closingBracket(inside[0]) != '\0' &&
           (inside[0] != '(' || type.partCount() == 1);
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
    if (!isNested(text, *values.type)) {
        TRY_ASSIGN(const auto items, parseNumberList(*values.type, typed, text));
        values.elements.append_range(items);
        return Dims{static_cast<std::int64_t>(items.size() / values.type->partCount())};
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

Result<Dims> chooseShape(const TensorForm &form, const TensorValues &values, const Dims &typedDims,
                         bool isBare)
{
    const std::size_t count = values.count();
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
                                   ? formatted("to set all, write fill {}", formatTensor(values))
                                   : formatted("to change the shape, put {} first", typedType);
    return fail(ErrorCode::BadValue, "{} takes {}, not {}; {}", type, counted(expected, "value"),
                grouped(count), wayOut);
}

// Where only one number fits, `0,5` is not ambiguous.
Result<> parseOne(const TypedText &typed, std::string_view text, TensorValues &values)
{
    if (values.type->kind == ElementType::Kind::Complex) {
        TRY_ASSIGN(const auto parts, typed.located(text, parseComplex(*values.type, text)));
        values.elements.append_range(parts);
    } else {
        TRY_ASSIGN(values.elements.emplace_back(),
                   typed.located(text, parseLoneElement(*values.type, text)));
    }
    return {};
}

// A tensor whose one element stands for all, or one that has them all.
struct ParsedTensor
{
    TensorValues values;
    bool isFill = false;
};

// Strings are taken from the text as it was typed, not from its ASCII form.
Result<ParsedTensor> parseStrings(std::string_view text, const TensorForm &form)
{
    TensorValues values{form.type};
    const bool isFill =
        form.dims && text.starts_with("fill ") && trimmed(text.substr(5)).starts_with('"');
    const auto items = parseStringList(isFill ? text.substr(5) : text);
    if (!items)
        return fail(ErrorCode::BadValue, "{}", items.error().message);
    values.strings = *items;
    if (isFill && items->size() == 1) {
        values.dims = *form.dims;
        return ParsedTensor{values, true};
    }
    TRY_ASSIGN(values.dims,
               chooseShape(form, values, {std::ssize(*items)}, !text.starts_with('[')));
    return ParsedTensor{values};
}

Result<ParsedTensor> parseAnyTensor(std::string_view text, TensorForm form)
{
    const TypedText typed(text);
    std::string_view body = typed.text();
    TRY(takeTypePrefix(typed, body, form));
    if (form.type == nullptr)
        return fail(ErrorCode::BadValue,
                    "the element type is not known here; put it first, as in float32[2] 0.5, 1");
    if (form.type->kind == ElementType::Kind::String)
        return parseStrings(body.empty() ? body : trimmed(text.substr(typed.placeOf(body).start)),
                            form);

    TensorValues values{form.type, form.dims.value_or(Dims())};
    if (equalIgnoringCase(body.substr(0, 4), "fill")) {
        if (!form.dims)
            return fail(ErrorCode::BadValue, "fill needs a shape first, as in {}[2,3] fill 0",
                        form.type->name);
        TRY(parseOne(typed, trimmed(body.substr(4)), values));
        return ParsedTensor{values, true};
    }

    body = withoutConstructor(body);
    const bool isBare = !body.empty() && closingBracket(body[0]) == '\0';
    const bool holdsOne =
        form.shape == TensorForm::Shape::Fixed && form.dims && elementCount(*form.dims) == 1;
    if (holdsOne && isBare && body.find_first_of(" \n;") == body.npos && !body.ends_with(',')) {
        TRY(parseOne(typed, body, values));
        return ParsedTensor{values};
    }
    TRY_ASSIGN(const Dims typedDims, parseLists(typed, body, values));
    TRY_ASSIGN(values.dims, chooseShape(form, values, typedDims, isBare));
    return ParsedTensor{values};
}

Result<TensorValues> spelledOutInFull(ParsedTensor parsed)
{
    TensorValues &values = parsed.values;
    const std::uint64_t count = elementCount(values.dims).value_or(0);
    if (count > maxTextElements)
        return fail(ErrorCode::BadValue, "a tensor typed as text holds at most {} values",
                    grouped(maxTextElements));
    if (parsed.isFill) {
        values.elements = std::views::repeat(values.elements, count) | std::views::join |
                          std::ranges::to<std::vector>();
        values.strings = std::views::repeat(values.strings, count) | std::views::join |
                         std::ranges::to<std::vector>();
    }
    return std::move(values);
}

} // namespace

bool sameWithoutOnes(const Dims &a, const Dims &b)
{
    const auto significant = std::views::filter([](std::int64_t size) { return size != 1; });
    return std::ranges::equal(a | significant, b | significant);
}

TensorForm formOf(const ElementType *type, std::span<const std::int64_t> dims)
{
    const bool isList =
        dims.size() == 1 && (dims[0] == 0 || (type != nullptr && type->isInteger()));
    return {type, isList ? TensorForm::Shape::List : TensorForm::Shape::Fixed,
            Dims(dims.begin(), dims.end())};
}

TensorForm formOf(const Tensor &tensor)
{
    return formOf(findElementType(tensor.proto().data_type()), tensor.proto().dims());
}

std::string formatTensor(const TensorValues &values)
{
    return values.strings.empty() ? formatNumberList(*values.type, values.elements)
                                  : formatStringList(values.strings);
}

Result<TensorValues> parseTensor(std::string_view text, const TensorForm &form)
{
    return parseAnyTensor(text, form).and_then(spelledOutInFull);
}

Result<TensorData> parseTensorData(std::string_view text, const TensorForm &form,
                                   std::uint64_t mostBytes)
{
    TRY_ASSIGN(const ParsedTensor parsed, parseAnyTensor(text, form));
    const TensorValues &values = parsed.values;
    if (!parsed.isFill)
        return dataOf(values);
    if (elementCount(values.dims) <= maxTextElements || !values.strings.empty())
        return spelledOutInFull(parsed).transform(
            [](const TensorValues &all) { return dataOf(all); });

    const ElementType &type = *values.type;
    const std::uint64_t count = elementCount(values.dims).value_or(0);
    if (type.byteCount(count) > mostBytes)
        return fail(ErrorCode::Refused, "{} takes {}, and the limit for fill is {}",
                    formatType(type.code, values.dims), byteSize(type.byteCount(count)),
                    byteSize(mostBytes));
    // Four of the narrowest elements make a byte, and the last byte's spare bits stay zero.
    const auto repeated = [&](std::size_t times) {
        return packedBits(type, std::views::repeat(values.elements, times) | std::views::join |
                                    std::ranges::to<std::vector>());
    };
    Ref<ByteSource> bytes = repeatedBytes(repeated(4), type.byteCount(count));
    if (const std::uint64_t spare =
            type.bits < 8 ? count % static_cast<std::uint64_t>(8 / type.bits) : 0;
        spare > 0)
        bytes = std::make_shared<ByteSource>(bytes, Patches{{bytes->size() - 1, repeated(spare)}});
    return TensorData{&type, values.dims, bytes};
}

bool startsWithElementType(std::string_view text)
{
    return findElementType(firstWord(trimmed(text))) != nullptr;
}

} // namespace smith
