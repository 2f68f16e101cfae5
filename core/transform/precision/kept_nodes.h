// What changing the precision and quantising have in common.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/transform/framework/report.h"

#include <map>

namespace smith {

/// Why a node or a weight stays as it is. Each ends the sentence "They stay, since".
namespace stays {
constexpr std::string_view asked = "that was asked for";
constexpr std::string_view bySchema = "their operators do not take the new type";
constexpr std::string_view forTolerance = "the tolerance needs them";
constexpr std::string_view withoutKernel = "ONNX Runtime does not run them otherwise";
constexpr std::string_view asInput = "they are inputs too; take the weights off the inputs first";
constexpr std::string_view asInterface = "they are inputs or outputs that the new type cannot hold";
} // namespace stays

/// Nodes that stay, each with one of those causes.
using KeptNodes = std::map<RecordId, std::string_view>;

struct PrecisionSummary
{
    /// The nodes that compute in the new type, or with quantised weights.
    std::vector<RecordId> changedNodes;
    std::size_t changedWeights = 0;
    std::size_t addedCasts = 0;
    struct Kept
    {
        std::string label;
        RecordId node = 0; // none for a value
    };
    /// What stays, by the cause.
    std::map<std::string_view, std::vector<Kept>> kept;
};

/// A node without a name goes by its position, which has to be that in the model that the user has.
std::string labelIn(const Model &model, RecordId node, const std::string &laterLabel);
/// A line for each cause, which names a few of the nodes or weights.
Report describeKept(const Model &model, const PrecisionSummary &summary, bool ofWeights);

} // namespace smith
