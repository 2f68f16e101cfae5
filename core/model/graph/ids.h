// The vocabulary of the graph layer. Ids are dense, belong to one index, and stay good through all
// the changes of an editor. A RecordId is what outlives an index.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace smith {

/// An id is false where there is nothing, as for an omitted input.
template <class Tag>
struct Id
{
    std::uint32_t number = UINT32_MAX;

    explicit operator bool() const { return number != UINT32_MAX; }
    auto operator<=>(const Id &) const = default;

    template <class State>
    friend State AbslHashValue(State state, Id id) // NOLINT(*-identifier-naming)
    {
        return State::combine(std::move(state), id.number);
    }
};

using GraphId = Id<struct GraphTag>;
using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;

/// What an algorithm keeps for each node or value. It grows as needed, which moves its items.
template <class Key, class T>
class IdMap
{
public:
    T &operator[](Key key)
    {
        if (key.number >= m_items.size())
            m_items.resize(std::size_t{key.number} + 1);
        return m_items[key.number].value;
    }

    /// A default value for a key that was never set, or is false.
    const T &operator[](Key key) const
    {
        static const T none{};
        return key.number < m_items.size() ? m_items[key.number].value : none;
    }

private:
    struct Item // so that a map of bools has real references
    {
        T value{};
    };

    std::vector<Item> m_items;
};

/// One input of one node.
struct NodeSlot
{
    NodeId node;
    std::uint32_t slot = 0;

    auto operator<=>(const NodeSlot &) const = default;
};

enum class ValueKind : std::uint8_t {
    Undefined, // only read or declared, in a broken model or after its producer was erased
    Input,
    Initializer, // also one that is listed as an input
    SparseInitializer,
    NodeOutput,
};

/// The list of a graph that a declaration is in. A function's inputs and outputs count as
/// declarations without a type.
enum class Role : std::uint8_t { Input, Output, ValueInfo };

struct Declaration
{
    GraphId graph;
    Role role = Role::ValueInfo;
    std::uint32_t position = 0;
};

/// The one definition of "constant". A node's outputs have the highest level of all that it reads.
enum class Constancy : std::uint8_t {
    /// The value is the same in every run. Only such a value may be baked into the graph by a
    /// rewrite.
    Constant,
    /// The value depends on no real input, but a caller may override a default that it rests on, or
    /// an operator that we do not know computes it. Display, inference and `set` treat it as
    /// constant.
    Presumed,
    /// The value depends on an input, or on random numbers at any depth.
    Varying,
};

} // namespace smith
