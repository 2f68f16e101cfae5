#include "core/model/operators/runtime_schemas.h"

#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"

#include <absl/strings/str_split.h>
#include <onnx/defs/schema.h>

#include <charconv>
#include <mutex>

namespace smith {
namespace {

constexpr const char *runtimeSchemaFile = "ONNX Runtime";

// Each with three parts, of which the last may be empty.
std::vector<std::vector<std::string>> itemsOf(std::string_view list)
{
    std::vector<std::vector<std::string>> items;
    for (const std::string_view item : absl::StrSplit(list, ' ', absl::SkipEmpty())) {
        items.push_back(absl::StrSplit(item, ':'));
        items.back().resize(3);
    }
    return items;
}

onnx::OpSchema::FormalParameterOption arityOf(std::string_view mark)
{
    if (mark.empty())
        return onnx::OpSchema::Single;
    return mark == "?" ? onnx::OpSchema::Optional : onnx::OpSchema::Variadic;
}

template <class Number>
Number defaultNumber(std::string_view text)
{
    Number number{};
    ENSURE(std::from_chars(text.begin(), text.end(), number).ec == std::errc());
    return number;
}

onnx::OpSchema::Attribute attributeOf(const std::string &name, AttributeType type,
                                      std::string_view mark)
{
    if (!mark.starts_with('='))
        return {name, "", type, mark == "!"};
    mark.remove_prefix(1);
    AttributeValue value = std::string(mark);
    if (type == onnx::AttributeProto::INT)
        value = defaultNumber<std::int64_t>(mark);
    else if (type == onnx::AttributeProto::FLOAT)
        value = defaultNumber<float>(mark);
    return {name, "", makeAttribute(name, value)->proto()};
}

onnx::OpSchema schemaOfRow(const RuntimeSchemaRow &row)
{
    onnx::OpSchema schema(std::string(row.name), runtimeSchemaFile, 0);
    schema.SetDomain(std::string(row.domain)).SinceVersion(row.sinceVersion);
    schema.SetDoc(std::string(factsOf({row.domain, row.name}).details.summary));
    if (row.isDeprecated)
        schema.Deprecate();
    for (int slot = 0; const auto &input : itemsOf(row.inputs))
        schema.Input(slot++, input[0], "", input[1], arityOf(input[2]), input[2] != "+");
    for (int slot = 0; const auto &output : itemsOf(row.outputs))
        schema.Output(slot++, output[0], "", output[1], arityOf(output[2]), output[2] != "+");
    for (const auto &variable : itemsOf(row.typeVariables)) {
        const std::vector<std::string> types = absl::StrSplit(variable[1], '|');
        schema.TypeConstraint(variable[0], types, "");
    }
    for (const auto &attribute : itemsOf(row.attributes))
        schema.Attr(
            attributeOf(attribute[0], findAttributeType(attribute[1]).value(), attribute[2]));
    schema.Finalize();
    return schema;
}

} // namespace

const onnx::OpSchema *runtimeSchema(OpKey op, std::int64_t version)
{
    const auto versions =
        std::ranges::equal_range(runtimeSchemaRows(), op, {}, [](const RuntimeSchemaRow &row) {
            return OpKey(row.domain, row.name);
        });
    const auto later =
        std::ranges::upper_bound(versions, version, {}, &RuntimeSchemaRow::sinceVersion);
    if (later == versions.begin())
        return nullptr;
    // Each is made when it is first asked for, so that no start pays for them all.
    static std::mutex mutex;
    static std::map<const RuntimeSchemaRow *, onnx::OpSchema> made;
    const std::scoped_lock lock(mutex);
    const RuntimeSchemaRow &row = *std::prev(later);
    if (!made.contains(&row))
        made.emplace(&row, schemaOfRow(row));
    return &made.at(&row);
}

bool isRuntimeSchema(const onnx::OpSchema &schema)
{
    return schema.file() == runtimeSchemaFile;
}

} // namespace smith
