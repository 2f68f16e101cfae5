// The inferred types and the problems of one snapshot.
#pragma once

#include "core/analysis/problem.h"
#include "core/analysis/size_product.h"
#include "core/base/progress.h"
#include "core/model/graph/graph_index.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/tensor_data.h"

#include <map>

namespace smith {

struct ProcessLimits;
class TrialCache;
namespace proto {
class InferenceReply;
}

/// What a tensor would be if the model's open sizes had certain numbers.
struct SampledTensor
{
    Dims dims;                       // negative where the setting is too small for the model
    std::optional<std::string> data; // laid out as `raw_data`
};

struct Inferred
{
    onnx::TypeProto type;
    std::string text; // of the type; "?" if nothing is known
                      /// The type for the eye, with sizes such as `H/16`.
    std::string briefText;
    std::string contents;                 // where they are few and known
    std::vector<std::string> expressions; // sizes such as `2*seq`, which are not the model's names

    /// None if the rank is unknown, one if nothing is open, and otherwise one for each setting of
    /// the open sizes: usually three, from small to large.
    std::vector<SampledTensor> samples;
    /// The elements of a short list of integers, as far as they are numbers.
    std::vector<std::optional<std::int64_t>> numbers;
    /// For each size, and each element of such a list. Within one analysis, two are equal if what
    /// they stand for is equal in every run.
    std::vector<std::uint32_t> sizeSymbols;
    std::vector<std::uint32_t> elementSymbols;

    /// By axis, the sizes that are products of several factors.
    std::map<int, SizeProduct> products;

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
    Problems problems;                   // of the structure, and the worker's failure
    std::vector<Conflict> conflicts;     // that inference found at nodes without such an error
    std::vector<Conflict> deadConflicts; // in branches that are never taken
    /// Nodes that failed in each trial. That proves nothing by itself, since sizes or values were
    /// made up.
    std::vector<Conflict> suspects;
    absl::flat_hash_set<RecordId> triedWithSuccess;
    bool isComplete = false; // false if the worker or the runner failed

    InferredValue value(ValueSlot slot) const;
    /// The index must be of this snapshot, or an editor that has left the value as it was.
    const Inferred *inferred(const GraphIndex &index, ValueId id) const;
    /// Whether inference got to the node, with nothing wrong before it or with the node itself.
    bool reached(RecordId node) const;

    /// A copy whose shapes are those of the first sample. Null unless every size follows from the
    /// open
    /// ones, which have these names, since a sample makes up any other.
    Ref<Analysis> atFirstSample(const std::set<std::string> &openSizes) const;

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

/// Checks the model, infers its types, and has ONNX Runtime try its nodes. It blocks meanwhile, and
/// fails only if cancelled: a dead worker is one of the problems.
Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress = {});
Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress,
                              const ProcessLimits &limits, TrialCache *trials);
/// Analyses the model without trying its nodes in the runtime, for work that needs only types.
Result<Ref<Analysis>> inferTypes(const Ref<Model> &model, const Progress &progress);

/// What the strict inference of ONNX's full checker says. Nothing if the model passes.
std::optional<std::string> fullCheckComplaint(const Model &model, const Progress &progress);

/// A weight has none, since its type is its own.
ValueSlot slotOf(const GraphIndex &index, ValueId value);
std::optional<ValueSlot> slotOf(const Model &model, const Definition &definition,
                                std::string_view name);

} // namespace smith
