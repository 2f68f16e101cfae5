// The inferred types and the problems of one snapshot.
#pragma once

#include "core/analysis/problem.h"
#include "core/base/progress.h"
#include "core/graph/graph_index.h"
#include "core/tensor/dimensions.h"

namespace smith {

struct ProcessLimits;
namespace proto {
class InferenceReply;
}

struct Inferred
{
    onnx::TypeProto type;
    std::string text;                     // of the type; "?" if nothing is known
    std::string contents;                 // where they are few and known
    std::vector<std::string> expressions; // sizes such as `2*seq`, which are not the model's names

    bool isExpression(const Dimension &size) const
    {
        return std::ranges::contains(expressions, size.dim_param());
    }
};

struct InferredValue
{
    const Inferred *inferred = nullptr; // null if inference did not reach it
    /// 0 if proven. Otherwise the type rests on what the file declares, and while this number
    /// stays the same, no edit has touched anything that those declarations depend on.
    std::uint32_t provenance = 0;
};

/// A node's output or a graph's input.
struct ValueSlot
{
    RecordId owner = 0;
    std::size_t index = 0;
};

class Analysis
{
public:
    struct Conflict
    {
        RecordId node;
        std::string message;
        std::uint32_t provenance;
    };

    Ref<Model> model;
    Problems problems;               // of the structure, and the worker's failure
    std::vector<Conflict> conflicts; // that inference found at nodes without such an error
    bool isComplete = false;         // false if the worker failed

    InferredValue value(ValueSlot slot) const;
    /// The index must be of this snapshot, or an editor that has left the value as it was.
    const Inferred *inferred(const GraphIndex &index, ValueId id) const;
    /// Whether inference got to the node, with nothing wrong before it or with the node itself.
    bool reached(RecordId node) const;

    /// The problems of the structure must be there already.
    void takeReply(const proto::InferenceReply &reply);

private:
    struct Span
    {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        bool isReached = false;
    };

    std::vector<Inferred> m_facts;
    std::vector<Span> m_spans;                                     // by record id
    std::vector<std::pair<std::uint32_t, std::uint32_t>> m_values; // fact, provenance
};

/// Blocks while the worker runs. Fails only if cancelled: a dead worker is one of the problems.
Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress = {});
Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress,
                              const ProcessLimits &limits);

/// A weight has none, since its type is its own.
ValueSlot slotOf(const GraphIndex &index, ValueId value);
std::optional<ValueSlot> slotOf(const Model &model, const Definition &definition,
                                std::string_view name);

} // namespace smith
