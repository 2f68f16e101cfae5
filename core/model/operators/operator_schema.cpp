#include "core/model/operators/operator_schema.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/operators/runtime_schemas.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/element_type.h"

#include <onnx/defs/schema.h>

#include <mutex>

namespace smith {
namespace {

SlotSchema slotFrom(const onnx::OpSchema &op, const onnx::OpSchema::FormalParameter &formal)
{
    SlotSchema slot;
    slot.name = formal.GetName();
    slot.description = formal.GetDescription();
    if (formal.GetOption() == onnx::OpSchema::Optional)
        slot.arity = SlotSchema::Arity::Optional;
    if (formal.GetOption() == onnx::OpSchema::Variadic)
        slot.arity = SlotSchema::Arity::Variadic;
    if (formal.GetIsHomogeneous() && op.typeConstraintMap().contains(formal.GetTypeStr()))
        slot.typeVariable = formal.GetTypeStr();
    constexpr std::string_view prefix = "tensor(";
    for (const std::string *type : formal.GetTypes()) {
        const ElementType *element =
            type->starts_with(prefix)
                ? findElementType(type->substr(prefix.size(), type->size() - prefix.size() - 1))
                : nullptr;
        if (element != nullptr)
            slot.elementTypes.push_back(element->code);
    }
    std::ranges::sort(slot.elementTypes);
    slot.takesScalar =
        std::ranges::contains(factsOf({op.domain(), op.Name()}).details.scalarInputs, slot.name);
    return slot;
}

Ref<OperatorSchema> schemaFrom(const onnx::OpSchema &op)
{
    auto schema = std::make_shared<OperatorSchema>();
    schema->name = op.Name();
    schema->domain = op.domain();
    schema->sinceVersion = op.since_version();
    schema->isDeprecated = op.deprecated();
    schema->isRuntimeOnly = isRuntimeSchema(op);
    schema->documentation = op.doc() != nullptr ? op.doc() : "";
    const OperatorFacts &facts = factsOf(schema->key());
    for (const auto &[name, attribute] : op.attributes()) {
        schema->attributes.push_back(
            {name, attribute.type, attribute.description, attribute.required,
             valueOf(*makeAttribute(attribute.default_value)),
             facts.allowedStrings(name, op.since_version()),
             attribute.type == onnx::AttributeProto::INT && facts.namesElementType(name)});
    }
    std::ranges::sort(schema->attributes, {}, &AttributeSchema::name);
    for (const auto &formal : op.inputs())
        schema->inputs.push_back(slotFrom(op, formal));
    for (const auto &formal : op.outputs())
        schema->outputs.push_back(slotFrom(op, formal));
    return schema;
}

Ref<OperatorSchema> schemaAt(OpKey op, std::int64_t version)
{
    const onnx::OpSchema *known = knownSchema(op, version);
    return known != nullptr ? convertedSchema(*known) : nullptr;
}

// A function names its attributes without types; the nodes that refer to them have those.
AttributeType typeOfReference(const Graph &graph, std::string_view name)
{
    for (const Ref<Node> &node : graph.nodes) {
        for (const Ref<Attribute> &attribute : node->attributes) {
            AttributeType type = attribute->proto().ref_attr_name() == name
                                     ? attribute->proto().type()
                                     : onnx::AttributeProto::UNDEFINED;
            for (std::size_t index = 0;
                 type == onnx::AttributeProto::UNDEFINED && index < attribute->subgraphCount();
                 ++index)
                type = typeOfReference(*attribute->subgraph(index), name);
            if (type != onnx::AttributeProto::UNDEFINED)
                return type;
        }
    }
    return onnx::AttributeProto::UNDEFINED;
}

const SlotSchema *slotAt(const std::vector<SlotSchema> &slots, std::size_t slot)
{
    if (slot < slots.size())
        return &slots[slot];
    return !slots.empty() && slots.back().arity == SlotSchema::Arity::Variadic ? &slots.back()
                                                                               : nullptr;
}

} // namespace

const onnx::OpSchema *registeredSchema(OpKey op, std::int64_t version)
{
    return onnx::OpSchemaRegistry::Schema(
        std::string(op.name), static_cast<int>(std::clamp<std::int64_t>(version, 0, newestOpset())),
        std::string(op.domain));
}

const onnx::OpSchema *knownSchema(OpKey op, std::int64_t version)
{
    const onnx::OpSchema *standard = registeredSchema(op, version);
    return standard != nullptr ? standard : runtimeSchema(op, version);
}

const Ref<OperatorSchema> &convertedSchema(const onnx::OpSchema &registered)
{
    // The registry never changes, so its conversions are kept for the life of the process.
    static std::mutex mutex;
    static std::unordered_map<const onnx::OpSchema *, Ref<OperatorSchema>> converted;
    const std::scoped_lock lock(mutex);
    Ref<OperatorSchema> &schema = converted[&registered];
    if (!schema)
        schema = schemaFrom(registered);
    return schema;
}

Ref<OperatorSchema> functionSchema(const Function &function)
{
    const onnx::FunctionProto &proto = function.proto();
    auto schema = std::make_shared<OperatorSchema>();
    schema->name = proto.name();
    schema->domain = proto.domain();
    schema->documentation = proto.doc_string();
    for (const std::string &name : proto.attribute()) {
        AttributeSchema &attribute = schema->attributes.emplace_back();
        attribute.name = name;
        attribute.type = typeOfReference(function.body, name);
    }
    for (const Ref<Attribute> &fallback : function.defaults) {
        AttributeSchema &attribute = schema->attributes.emplace_back();
        attribute.name = fallback->name();
        attribute.type = typeOf(*fallback);
        attribute.description = fallback->proto().doc_string();
        attribute.defaultValue = valueOf(*fallback);
    }
    for (const std::string &name : proto.input())
        schema->inputs.emplace_back().name = name;
    for (const std::string &name : proto.output())
        schema->outputs.emplace_back().name = name;
    return schema;
}

int newestOpset()
{
    // ThreadSanitizer sees this static's guard, but not that of the one in libonnx.
    static const int newest =
        onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
    return newest;
}

bool isOffered(OpKey op, std::int64_t version)
{
    const onnx::OpSchema *schema = registeredSchema(op, version);
    return schema != nullptr && !schema->deprecated();
}

std::vector<std::string> standardOperators(std::int64_t opset)
{
    std::vector<std::string> names;
    for (const OperatorFacts &row : operatorTable()) {
        if (row.key.domain.empty() && isOffered(row.key, opset))
            names.emplace_back(row.key.name);
    }
    return names;
}

const AttributeSchema *OperatorSchema::attribute(std::string_view attributeName) const
{
    const auto found = std::ranges::find(attributes, attributeName, &AttributeSchema::name);
    return found == attributes.end() ? nullptr : &*found;
}

const SlotSchema *OperatorSchema::input(std::size_t slot) const
{
    return slotAt(inputs, slot);
}

const SlotSchema *OperatorSchema::output(std::size_t slot) const
{
    return slotAt(outputs, slot);
}

std::optional<std::size_t> OperatorSchema::inputInPlaceOf(std::string_view attributeName) const
{
    const bool wasPadsValue = key() == "Pad" && attributeName == "value";
    const auto found = std::ranges::find_if(inputs, [&](const SlotSchema &slot) {
        return equalIgnoringCase(slot.name, wasPadsValue ? "constant_value" : attributeName);
    });
    if (sinceVersion == 0 || attribute(attributeName) != nullptr || found == inputs.end() ||
        found == inputs.begin())
        return std::nullopt;
    return found - inputs.begin();
}

std::optional<std::int64_t> opsetVersion(const Model &model, const GraphPath &graph,
                                         std::string_view domain)
{
    const auto importedBy = [&](const auto &proto) -> std::optional<std::int64_t> {
        // Of two imports of one domain, runtimes take the last.
        for (const onnx::OperatorSetIdProto &import : proto.opset_import() | std::views::reverse) {
            if (import.domain() == domain ||
                (isDefaultDomain(domain) && isDefaultDomain(import.domain())))
                return import.version();
        }
        return std::nullopt;
    };
    if (graph.function) {
        if (const auto version = importedBy(model.functions[*graph.function]->proto()))
            return version;
    }
    const bool predatesImports = model.proto().ir_version() < 3 && isDefaultDomain(domain);
    const auto version = importedBy(model.proto());
    return !version && predatesImports ? 1 : version;
}

Ref<OperatorSchema> importedSchema(const Model &model, const GraphPath &graph, OpKey op)
{
    const auto version = opsetVersion(model, graph, op.domain);
    return version ? schemaAt(op, *version) : nullptr;
}

std::optional<int> versionThatAdds(const OperatorSchema &schema, std::string_view parameter)
{
    const auto newest = schemaAt(schema.key(), INT_MAX);
    for (int version = schema.sinceVersion + 1; newest && version <= newest->sinceVersion;
         ++version) {
        const auto later = schemaAt(schema.key(), version);
        if (later && (later->attribute(parameter) != nullptr ||
                      std::ranges::contains(later->inputs, parameter, &SlotSchema::name)))
            return version;
    }
    return std::nullopt;
}

} // namespace smith
