// Writes the nodes that take the place of an operator or a block, as a function.
#pragma once

#include "core/analysis/symbolic/operation.h"
#include "core/model/model.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/element_type.h"

namespace smith {

/// Values go by name. It writes each operator in the form that the opset has.
class BodyBuilder
{
public:
    using Attributes = std::vector<std::pair<std::string, AttributeValue>>;

    explicit BodyBuilder(std::int64_t opset) : m_opset(opset) {}

    std::int64_t opset() const { return m_opset; }
    /// The next of the function's inputs.
    std::string input();
    std::string add(std::string_view op, const std::vector<std::string> &inputs,
                    const Attributes &attributes = {});
    /// For Squeeze, Unsqueeze and the reductions.
    std::string withAxes(std::string_view op, const std::string &input, const Numbers &axes,
                         Attributes attributes = {});
    std::string number(double value, const ElementType &type);
    std::string integers(const Numbers &values);
    /// An empty name stands for an output that it does not give.
    Ref<Function> finish(const std::vector<std::string> &outputs);

private:
    std::int64_t m_opset;
    Function m_function;
    std::vector<Ref<Node>> m_nodes;
    std::map<std::string, int> m_counts;
};

} // namespace smith
