// What a node's operator takes and gives, from libonnx at the model's opset or from a function of
// the model itself.
#pragma once

#include "core/model/operators/operator_facts.h"
#include "core/model/paths.h"
#include "core/model/tensor/attributes.h"

namespace onnx {
class OpSchema;
}

namespace smith {

/// The newest standard opset that the bundled ONNX Runtime runs.
constexpr int newestRunnableOpset = 28;
constexpr int newestRunnableIrVersion = 14;

struct AttributeSchema
{
    std::string name;
    AttributeType type = onnx::AttributeProto::UNDEFINED;
    std::string description;
    bool isRequired = false;
    std::optional<AttributeValue> defaultValue;
    std::vector<std::string> allowedStrings;
    bool namesElementType = false;
};

/// An input or an output.
struct SlotSchema
{
    enum class Arity : std::uint8_t { Single, Optional, Variadic };

    std::string name;
    std::string description;
    Arity arity = Arity::Single;
    /// Slots with the same variable, such as "T", have the same type. Empty if there is none.
    std::string typeVariable;
    std::vector<int> elementTypes; // those allowed for a tensor; empty if not known
    bool takesScalar = false;
};

struct OperatorSchema
{
    std::string name;
    std::string domain;
    int sinceVersion = 0; // 0 for a function of the model
    bool isDeprecated = false;
    bool isRuntimeOnly = false; // ONNX Runtime defines it, and ONNX does not
    std::string documentation;  // Markdown, if it is libonnx's
    std::vector<AttributeSchema> attributes;
    std::vector<SlotSchema> inputs;
    std::vector<SlotSchema> outputs;

    OpKey key() const { return {domain, name}; }
    const AttributeSchema *attribute(std::string_view attributeName) const;
    /// A variadic last slot answers for all that follow it. Null past the end.
    const SlotSchema *input(std::size_t slot) const;
    const SlotSchema *output(std::size_t slot) const;
    /// The input that has taken the place of an attribute of older versions.
    std::optional<std::size_t> inputInPlaceOf(std::string_view attributeName) const;
};

/// The one look-up in libonnx's registry, for this process and the worker. Null if it has none.
const onnx::OpSchema *registeredSchema(OpKey op, std::int64_t version);
/// The standard's schema, or else ONNX Runtime's own.
const onnx::OpSchema *knownSchema(OpKey op, std::int64_t version);
const Ref<OperatorSchema> &convertedSchema(const onnx::OpSchema &registered);
Ref<OperatorSchema> functionSchema(const Function &function);

/// The newest opset of the standard domain that libonnx knows.
int newestOpset();

/// Whether that version of its domain has the operator, and has not withdrawn it.
bool isOffered(OpKey op, std::int64_t version);
/// The names of the standard operators that the opset offers, sorted.
std::vector<std::string> standardOperators(std::int64_t opset);

/// The version that applies in `graph`: a function has imports of its own.
std::optional<std::int64_t> opsetVersion(const Model &model, const GraphPath &graph,
                                         std::string_view domain);

/// The known schema at the version that `graph` imports, or null.
Ref<OperatorSchema> importedSchema(const Model &model, const GraphPath &graph, OpKey op);

/// The first later version of the operator that has a parameter of this name.
std::optional<int> versionThatAdds(const OperatorSchema &schema, std::string_view parameter);

} // namespace smith
