// A graph as a diff sees it: constants are values whatever holds them, and each node has a hash of
// what it does, in which no name takes part.
#pragma once

#include "core/tensor/tensor_place.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <deque>

namespace smith {

struct IndexedNode;

struct IndexedValue
{
    std::string_view name;
    IndexedNode *producer = nullptr;
    std::size_t slot = 0; // among the producer's outputs
    std::optional<AnyTensor> constant;
    /// Of a constant's type, shape and first elements.
    std::uint64_t fingerprint = 0;
    bool isFingerprintWhole = true;
    bool isRead = false;
    IndexedValue *twin = nullptr; // in the other model
};

/// A constant is compared by value instead.
inline bool carriesData(const IndexedValue *value)
{
    return value != nullptr && !value->constant;
}

struct IndexedNode
{
    const Node *node = nullptr;
    std::size_t position = 0;
    /// Null where a slot is omitted.
    absl::InlinedVector<IndexedValue *, 3> inputs;
    absl::InlinedVector<IndexedValue *, 1> outputs;
    std::uint64_t operatorHash = 0;
    std::uint64_t contentHash = 0; // with the attributes and the constant inputs
    std::uint64_t readersHash = 0; // of the contents of its readers
    std::uint64_t futureHash = 0;  // of all that follows it
    bool hasWeight = false;        // so that its content is likely to be its alone
    bool isHashWhole = true;
    IndexedNode *twin = nullptr;
};

class IndexedGraph
{
public:
    IndexedGraph(const Model &whole, GraphPath place, IndexedGraph *outer = nullptr);
    IndexedGraph(const IndexedGraph &) = delete;
    IndexedGraph &operator=(const IndexedGraph &) = delete;

    const Model &model;
    const GraphPath path;
    const Graph &graph;
    /// Producers first, and without Constant nodes.
    std::vector<IndexedNode> nodes;
    std::deque<IndexedValue> values;
    /// Weights are no inputs here, even where they are listed as such.
    std::vector<IndexedValue *> inputs;
    std::vector<IndexedValue *> outputs;

    /// Here or in a graph around this one; null if there is none.
    IndexedValue *find(std::string_view name) const;
    /// As against null, or a node of a graph around this one.
    bool holds(const IndexedNode *indexed) const;

private:
    IndexedValue &define(std::string_view name);
    void defineConstant(std::string_view name, const AnyTensor &tensor);
    IndexedValue *read(std::string_view name);
    static void hashContent(IndexedNode &indexed);
    void hashSurroundings();

    IndexedGraph *m_outer;
    absl::flat_hash_map<std::string_view, IndexedValue *> m_byName;
};

/// With its domain, unless that is the standard one.
std::string operatorName(const Node &node);

} // namespace smith
