// A node's parameters: its attributes and its constant inputs, by their schema names. Operators
// have been moving the one into the other, and users should not have to care.
#pragma once
#include "core/model/graph/graph_index.h"

namespace smith {

struct Parameter
{
    enum class State : std::uint8_t {
        Set,
        Absent,
        Computed,  // an input whose value is known only in a run
        Reference, // an attribute that a function's caller gives
    };

    std::string name;                // `@N` for an input that has no name of its own
    std::optional<std::size_t> slot; // of an input
    State state = State::Absent;
    /// What text is read as. The schema's type wins over the node's, so that setting a value
    /// repairs a wrong type.
    AttributeType type = onnx::AttributeProto::UNDEFINED;
    /// If absent, its default where there is one.
    std::optional<AttributeValue> value;
    /// The input's value name, or the attribute that a reference names.
    std::string source;
    bool isFolded = false;  // nodes compute it, from constants alone
    bool isDefault = false; // it rests on an input's default, which a caller may override
    std::string whyComputed;
    std::optional<std::string> fault; // of an invalid attribute

    bool isRequired = false;
    std::string description;
    std::vector<std::string> allowedStrings;
    bool namesElementType = false;
};

/// The attributes that are set or offered, by name, and then the inputs in their order.
/// Computed inputs are left out.
std::vector<Parameter> listParameters(const GraphIndex &index, NodeId id);

/// An attribute wins a clash of names. A node without a schema has every attribute, absent and
/// untyped; for others an unknown name fails, naming the nearest.
Result<Parameter> findParameter(const GraphIndex &index, NodeId id, std::string_view name);

/// For an input only, which may also go by its number.
Result<Parameter> findInputParameter(const GraphIndex &index, NodeId id, const std::string &name);
/// Like findParameter, and cheaper where most nodes lack the parameter.
std::optional<Parameter> parameterIfAny(const GraphIndex &index, NodeId id, std::string_view name);

/// The name of an input as a parameter.
std::string inputName(const Node &node, const OperatorSchema *schema, std::size_t slot);

} // namespace smith
