// Calls of the model's own functions. Equal calls are inferred once, since calls within calls
// would otherwise take exponential time.
#pragma once

#include "core/analysis/inference/node_inference.h"
#include "core/analysis/inference/record_ids.h"

#include <set>

namespace smith {

class FunctionCalls
{
public:
    using Outputs = std::expected<std::vector<ValueFacts>, NodeFault>;

    FunctionCalls(const onnx::ModelProto &model, RecordIds &ids);

    const onnx::FunctionProto *find(const onnx::NodeProto &node) const;

    /// `inferBody` gets the function with the call's attributes in place of its references, and
    /// with the inputs that the call omits left out. A recursive call is not followed.
    Outputs call(const onnx::NodeProto &node, const onnx::FunctionProto &function,
                 std::span<const ValueFacts> inputs,
                 const std::function<Outputs(const onnx::FunctionProto &)> &inferBody);

private:
    RecordIds &m_ids;
    std::map<std::pair<OpKey, std::string_view>, const onnx::FunctionProto *> m_functions;
    std::set<const onnx::FunctionProto *> m_active;
    std::unordered_map<std::string, Outputs> m_results;
};

} // namespace smith
