// A graph as a diff sees it: constants are values whatever holds them, and each node has a hash of
// what it does, in which no name takes part.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/tensor/tensor_place.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <deque>

namespace smith {

struct DiffNode;

struct DiffValue
{
    std::string_view name;
    DiffNode *producer = nullptr;
    std::size_t slot = 0; // among the producer's outputs
    std::optional<AnyTensor> constant;
    /// A hash of a constant's type, shape and first elements.
    std::uint64_t fingerprint = 0;
    bool isFingerprintWhole = true;
    bool isRead = false;
    DiffValue *twin = nullptr; // in the other model
};

/// A constant is compared by value instead.
inline bool carriesData(const DiffValue *value)
{
    return value != nullptr && !value->constant;
}

struct DiffNode
{
    const Node *node = nullptr;
    std::size_t position = 0;
    NodeId id;
    /// Null where a slot is omitted.
    absl::InlinedVector<DiffValue *, 3> inputs;
    absl::InlinedVector<DiffValue *, 1> outputs;
    std::uint64_t operatorHash = 0;
    std::uint64_t contentHash = 0; // with the attributes and the constant inputs
    std::uint64_t readersHash = 0; // of the contents of its readers
    std::uint64_t futureHash = 0;  // of all that follows it
    bool hasWeight = false;        // so that its content is likely to be its alone
    bool isHashWhole = true;
    DiffNode *twin = nullptr;
};

/// What the graphs of one of the two models share.
struct DiffSide
{
    explicit DiffSide(const Model &model) : index(model) {}

    const GraphIndex index;
    IdMap<ValueId, DiffValue *> values;
};

class DiffGraph
{
public:
    /// The graphs around this one must exist for as long as it does.
    DiffGraph(DiffSide &whole, GraphId id);
    DiffGraph(const DiffGraph &) = delete;
    DiffGraph &operator=(const DiffGraph &) = delete;

    DiffSide &side;
    const Model &model;
    const GraphPath path;
    const Graph &graph;
    /// Producers first, and without Constant nodes.
    std::vector<DiffNode> nodes;
    std::deque<DiffValue> values;
    /// Weights are no inputs here, even where they are listed as such.
    std::vector<DiffValue *> inputs;
    std::vector<DiffValue *> outputs;

    /// Here or in a graph around this one; null if there is none.
    DiffValue *find(std::string_view name) const;
    /// False for null, and for a node of a graph around this one.
    bool holds(const DiffNode *entry) const;

private:
    DiffValue *entryOf(ValueId value);
    DiffValue *read(ValueId value);
    static void hashContent(DiffNode &entry);
    void hashSurroundings();

    GraphId m_id;
};

/// The operator's name, with its domain unless that is the standard one.
std::string operatorName(const Node &node);

} // namespace smith
