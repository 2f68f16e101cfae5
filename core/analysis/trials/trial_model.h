// Makes a model of its own out of a few nodes, with stand-ins for their weights and other inputs.
#pragma once

#include "core/analysis/analysis.h"
#include "proto/runner.pb.h"

namespace smith {

/// A few nodes of one graph, producers first, and the values that they are to give.
struct Region
{
    absl::InlinedVector<NodeId, 1> nodes;
    ValueIds outputs;
    /// Otherwise constants that only take part in arithmetic get stand-ins, so that more regions
    /// are alike. The weights of layers always do.
    bool keepsAllConstants = false;
};

/// A convolution or a product of matrices, whose weights differ from node to node.
bool isLayer(const OperatorFacts &facts);

/// For each large size, the small one that takes its place.
using ReducedSizes = std::map<std::int64_t, std::int64_t>;

/// What has to be made up to run a region.
struct TrialPlan
{
    struct Input
    {
        std::string_view name;
        const ElementType *type = nullptr;
        std::vector<SampledTensor> samples;
        bool isArithmetic = false; // so it need not be a valid index
        bool isWeight = false;
    };

    std::vector<Input> inputs;
    /// The settings of the open sizes at which it is cheap to run. None if it can only be loaded.
    std::vector<std::size_t> settings;
    std::vector<std::uint64_t> elements; // of its inputs and outputs, at each setting
    bool hasOpenSizes = false;
    /// Whether the shapes of all its inputs and outputs are proven.
    bool isProven = true;
    /// False if an input is no tensor, or is a setting whose value is not known.
    bool canRun = true;

    /// `fill` gives the elements of an input that the plan leaves open.
    proto::Trial::Attempt attemptAt(std::size_t setting,
                                    const std::function<std::string(const Input &)> &fill) const;
};

class TrialMaker
{
public:
    TrialMaker(const GraphIndex &index, const Analysis &analysis)
        : m_index(index), m_analysis(analysis)
    {}

    /// Equal for regions that differ only in their names. Nothing for one that cannot stand alone:
    /// it has a large subgraph or attribute, or an input of unknown type.
    std::optional<std::uint64_t> keyOf(const Region &region);
    /// `planOf` and `modelOf` need a region that has a key. A run may hold up to `mostElements`.
    TrialPlan planOf(const Region &region, std::uint64_t mostElements);
    std::string modelOf(const Region &region, const ReducedSizes &reduced = {});

private:
    struct StandIn
    {
        const Inferred *inferred = nullptr; // of its type
        std::uint64_t typeKey = 0;
        std::uint64_t valueKey = 0;
        bool isStored = false; // and small enough to go along
        bool isProven = true;
    };
    struct Callees
    {
        std::vector<onnx::FunctionProto> functions;
        std::uint64_t key = 0;
    };

    StandIn standInFor(ValueId value);
    const Inferred &typeOfStored(const AnyTensor &tensor);
    bool keepsElements(const Region &region, NodeId node) const;
    const std::optional<Callees> &calleesOf(std::size_t function);
    /// Visits each value that the region reads from outside once, with its first reader.
    void forEachInput(const Region &region,
                      const std::function<void(ValueId, NodeSlot)> &visit) const;

    const GraphIndex &m_index;
    const Analysis &m_analysis;
    IdMap<ValueId, std::optional<StandIn>> m_standIns;
    std::map<std::pair<int, Dims>, Inferred> m_storedTypes;
    absl::flat_hash_map<const Inferred *, std::pair<std::uint64_t, std::uint64_t>> m_factKeys;
    std::map<std::size_t, std::optional<Callees>> m_callees;
};

/// A trial's pattern of `count` elements, each as near to what `nextNumber` gives as the type
/// allows.
std::string patternOf(const ElementType &type, std::size_t count,
                      const std::function<double()> &nextNumber);

} // namespace smith
