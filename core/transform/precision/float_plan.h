// Decides which nodes compute in another float type, and why the others do not.
#pragma once

#include "core/analysis/patterns/block.h"
#include "core/transform/precision/kept_nodes.h"
#include "core/transform/precision/value_ranges.h"

namespace smith {

namespace stays {
constexpr std::string_view asQuantization = "they quantise, or are quantised layers";
constexpr std::string_view inNorm = "they are the inside of a norm, or add an epsilon";
constexpr std::string_view asMask = "they make or apply a mask of huge numbers";
constexpr std::string_view asPositions = "they compute sizes or positions";
constexpr std::string_view asCentring = "they take a large offset from an input";
constexpr std::string_view beforeLogarithm = "they take the logarithm of what may round to 0";
constexpr std::string_view outOfRange = "their values leave the new type's range";
} // namespace stays

inline bool isOneOf(const Node &node, std::initializer_list<OpKey> operators)
{
    return std::ranges::contains(operators, node.key());
}

struct FloatRequest
{
    const ElementType &type;
    bool convertsInterface = false;
    const KeptNodes &kept;
    const Magnitudes &magnitudes;
};

class FloatPlan
{
public:
    /// The index must be as the analysis saw it.
    FloatPlan(const GraphIndex &index, const Analysis &analysis, const FloatRequest &request);

    /// The element type that it has now. 0 if it is no tensor of a known type.
    int typeOf(ValueId value) const { return m_types[value]; }
    /// Whether it is a float of a type that is to change.
    bool isConcerned(ValueId value) const;
    /// Whether the new type can hold it.
    bool fits(ValueId value) const
    {
        return m_roles[value] != ValueRole::OutOfRange && m_roles[value] != ValueRole::Mask;
    }
    bool converts(NodeId node) const { return m_converts[node]; }
    /// Empty unless there is something to tell.
    std::string_view causeToStay(NodeId node) const { return m_causes[node]; }

    /// Whether the input is to have the new type. Nothing if any type will do.
    std::optional<bool> wantsNewType(NodeSlot use) const;
    bool givesNewType(NodeId node, std::size_t slot) const;
    /// For the inputs and outputs of a graph.
    bool convertsInterfaceOf(GraphId graph) const;

private:
    enum class ValueRole : std::uint8_t {
        Data,
        Settled,   // from small constants alone
        Position,  // from sizes or indices, which have to stay exact
        Statistic, // a square or an epsilon on its way to a root and a division
        OutOfRange,
        Mask, // out of range whatever the inputs are
    };

    void classify(ValueId value);
    double magnitudeOf(ValueId value) const;
    void keepWhatBecomesIndices();
    void keepWhatCancels();
    void matchScaleToInput(const Block &norm);
    void planGraph(GraphId graph);
    void planNode(NodeId node);
    void planSubgraphs(NodeId node);
    void followRoles(NodeId node, std::span<const ValueId> floats);
    bool isAllowedBySchema(NodeId node) const;
    bool slotTakesNewType(const SlotSchema *slot) const;
    bool startsStatistic(NodeId node, std::span<const ValueId> floats) const;
    void stay(NodeId node, std::string_view cause, std::optional<ValueRole> roleOfOutputs = {});
    bool isWantedAsItIs(ValueId value) const;
    void spareCastsAroundMoves();

    const GraphIndex &m_index;
    const FloatRequest &m_request;
    const bool m_narrows;
    IdMap<ValueId, int> m_types;
    IdMap<ValueId, ValueRole> m_roles;
    IdMap<NodeId, bool> m_converts;
    IdMap<NodeId, std::string_view> m_causes;
    std::vector<NodeId> m_order;
};

} // namespace smith
