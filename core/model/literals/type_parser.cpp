#include "core/model/literals/type_parser.h"

#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/typed_text.h"

namespace smith {
namespace {

constexpr int deepestType = 16;

Result<int> parseElementType(std::string_view text)
{
    if (const ElementType *type = findElementType(text))
        return type->code;
    std::vector<std::string> names;
    for (const ElementType &type : elementTypes())
        names.emplace_back(type.name);
    return fail(
        ErrorCode::BadValue,
        "{} is no element type; did you mean {}? A type looks like float32[batch,3,224,224]",
        inQuotes(elided(trimmed(text), 40)), nearestWord(trimmed(text), names));
}

Result<> parseDimension(std::string_view text, onnx::TensorShapeProto::Dimension &dimension)
{
    const TypedText typed(text);
    const std::string_view plain = typed.text();
    if (plain.empty())
        return fail(ErrorCode::BadValue, "a size is empty; write a number, a name or ?");
    if (plain == "?" || plain == "-1" || plain == "None")
        return {};
    const auto size = parseLoneElement(int64Type(), plain);
    if (size && !plain.starts_with('-') && !std::isalpha(static_cast<unsigned char>(plain[0]))) {
        dimension.set_dim_value(static_cast<std::int64_t>(*size));
    } else if (plain.find_first_not_of("0123456789+-.xX ") == std::string_view::npos &&
               plain.find_first_of("0123456789") != std::string_view::npos) {
        return fail(ErrorCode::BadValue, "{} is no size; write whole numbers with commas between",
                    inQuotes(elided(plain, 40)));
    } else {
        TRY_ASSIGN(*dimension.mutable_dim_param(), parseString(trimmed(text)));
    }
    return {};
}

Result<> parseTensorType(std::string_view text, auto &type)
{
    const std::size_t open = text.find('[');
    TRY_ASSIGN(const int code, parseElementType(text.substr(0, open)));
    type.set_elem_type(code);
    if (open == std::string_view::npos)
        return {};
    if (!text.ends_with(']'))
        return fail(ErrorCode::BadValue, "the bracket [ is not closed");
    onnx::TensorShapeProto &shape = *type.mutable_shape();
    const std::string_view sizes = trimmed(text.substr(open + 1, text.size() - open - 2));
    // Exporters put commas into names, as in `Max(1, seq)`.
    int depth = 0;
    for (std::size_t start = 0, at = 0; at <= sizes.size() && start < sizes.size(); ++at) {
        if (at == sizes.size() || (sizes[at] == ',' && depth == 0)) {
            TRY(parseDimension(sizes.substr(start, at - start), *shape.add_dim()));
            start = at + 1;
        } else {
            depth += (sizes[at] == '(' ? 1 : 0) - (sizes[at] == ')' ? 1 : 0);
        }
    }
    return {};
}

Result<> parseTypeInto(std::string_view text, onnx::TypeProto &type, int depth)
{
    text = trimmed(text);
    const std::size_t open = text.find_first_of("<[");
    if (open == std::string_view::npos || text[open] == '[')
        return parseTensorType(text, *type.mutable_tensor_type());
    if (!text.ends_with('>') || depth > deepestType)
        return fail(ErrorCode::BadValue, "the bracket < is not closed, or more than {} deep",
                    deepestType);
    const std::string kind = lowered(trimmed(text.substr(0, open)));
    const std::string_view inside = trimmed(text.substr(open + 1, text.size() - open - 2));
    if (kind == "sequence")
        return parseTypeInto(inside, *type.mutable_sequence_type()->mutable_elem_type(), depth + 1);
    if (kind == "optional")
        return parseTypeInto(inside, *type.mutable_optional_type()->mutable_elem_type(), depth + 1);
    if (kind == "sparse")
        return parseTensorType(inside, *type.mutable_sparse_tensor_type());
    if (kind != "map" || !inside.contains(','))
        return fail(ErrorCode::BadValue,
                    "{} is no type; write sequence<T>, optional<T>, sparse<T> or map<K,T>",
                    inQuotes(elided(text, 40)));
    TRY_ASSIGN(const int key, parseElementType(inside.substr(0, inside.find(','))));
    type.mutable_map_type()->set_key_type(key);
    return parseTypeInto(inside.substr(inside.find(',') + 1),
                         *type.mutable_map_type()->mutable_value_type(), depth + 1);
}

} // namespace

Result<onnx::TypeProto> parseType(std::string_view text)
{
    onnx::TypeProto type;
    TRY(parseTypeInto(text, type, 0));
    return type;
}

Result<onnx::TypeProto> parseTypeOver(const onnx::TypeProto &old, std::string_view text)
{
    text = trimmed(text);
    return parseType((text.starts_with('[') ? elementTypeName(old.tensor_type().elem_type()) : "") +
                     std::string(text));
}

} // namespace smith
