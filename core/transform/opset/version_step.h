// One node on its way across one version of its operator, as the rules of conversion see it.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/tensor/tensor_values.h"
#include "core/transform/framework/edit_context.h"

#include <deque>

namespace smith {

/// What the conversion of one model shares.
struct OpsetConversion
{
    GraphEditor &editor;
    const EditContext &context;
    int target = 0;
    /// Nodes that are yet to be converted, each with the opset that it is written for.
    std::deque<std::pair<NodeId, int>> pending;
    absl::flat_hash_set<NodeId> changed;
};

class VersionStep
{
public:
    /// `opset` is the one that the node is to be written for.
    VersionStep(OpsetConversion &whole, NodeId converted, int opset)
        : editor(whole.editor), id(converted), m_whole(whole), m_opset(opset)
    {}

    GraphEditor &editor;
    const NodeId id;

    const Node &node() const { return editor.node(id); }
    int target() const { return m_whole.target; }
    ValueId input(std::size_t slot) const { return editor.input(id, slot); }
    template <class T>
    std::optional<T> attribute(std::string_view name) const
    {
        return attributeAs<T>(node(), name);
    }
    std::int64_t integer(std::string_view name, std::int64_t fallback) const
    {
        return attribute<std::int64_t>(name).value_or(fallback);
    }
    bool has(std::string_view name) const { return findAttribute(node(), name).has_value(); }

    // What is proven of a value. Declarations do not count, since they may be stale.

    /// -1 stands for a size that is no number.
    std::optional<Dims> shapeOf(ValueId value) const;
    /// Empty if the rank is not known. A size that follows from those of the inputs has a name.
    std::vector<Dimension> sizesOf(ValueId value) const;
    Result<std::int64_t> rankOf(ValueId value) const;
    Result<const ElementType *> elementTypeOf(ValueId value) const;
    /// Fails unless the input is a constant that no caller can override.
    Result<TensorValues> constantAt(std::size_t slot) const;
    Result<Dims> integersAt(std::size_t slot) const;
    Result<std::vector<float>> floatsAt(std::size_t slot) const;

    void set(const std::string &name, const AttributeValue &value);
    void drop(std::string_view name);
    void become(std::string_view op);
    void setInput(std::size_t slot, ValueId value);
    void keepInputs(std::size_t count);
    void keepOutputs(int count);
    void update(const std::function<void(Node &)> &change);

    ValueId constant(std::string_view role, const TensorValues &values);
    ValueId integers(std::string_view role, const Dims &numbers);
    ValueId scalar(std::string_view role, const ElementType &type, double number);
    ValueId floats(std::string_view role, std::span<const float> numbers);

    using Attributes = std::initializer_list<std::pair<std::string, AttributeValue>>;
    /// Adds a node before this one, and returns its output.
    ValueId before(OpKey op, ValueIds inputs, Attributes attributes = {});
    /// Adds a node that reads this one's first output, and takes over that output's name.
    void after(OpKey op, const ValueIds &furtherInputs, Attributes attributes = {});

    /// A target for a Reshape before opset 14, where a 0 copies a size. On the marked axes a 0
    /// becomes -1, which comes to 0 since there are no elements.
    ValueId withLiteralZeros(ValueId target, const Dims &marks);

private:
    std::string stemFor(std::string_view role) const;
    NodeId add(Place place, OpKey op, ValueIds inputs, Attributes attributes);
    std::optional<onnx::TypeProto::Tensor> provenTypeOf(ValueId value) const;

    OpsetConversion &m_whole;
    int m_opset;
};

/// Rewrites the node across one version of its operator, or says why that cannot be done.
using VersionRule = Result<> (*)(VersionStep &);

/// From the opset before `version` to it, and back. Null where no more than the schemas say
/// changes.
VersionRule upgradeRule(std::string_view op, int version);
VersionRule downgradeRule(std::string_view op, int version);

struct VersionRuleRow
{
    int version;
    std::string_view operators; // with spaces between
    VersionRule rule;
};
using VersionRules = std::map<std::pair<std::string_view, int>, VersionRule>;
VersionRules byOperatorAndVersion(std::initializer_list<VersionRuleRow> rows);

constexpr std::string_view oldBroadcasters = "Add And Div Equal Greater Less Mul Or Pow Sub Xor";
/// ReduceSum got its input earlier than these.
constexpr std::string_view laterReductions =
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSumSquare";

} // namespace smith
