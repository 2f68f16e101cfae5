// An immutable list of records whose versions share all that they have in common.
//
// It is a shallow tree of blocks, so a change copies a few hundred pointers however long the list
// is. Each leaf also holds hashes of its records' keys (the value names that they mention). That
// makes "who mentions x" a scan of small integers, and no index has to follow edits and undo.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

namespace smith {

template <class T>
using Ref = std::shared_ptr<const T>;

using ListKey = std::uint32_t;

inline ListKey keyOf(std::string_view name)
{
    return static_cast<ListKey>(std::hash<std::string_view>{}(name));
}

/// `T` provides `void appendKeys(std::vector<ListKey> &) const`.
template <class T>
class SharedList
{
    struct Block
    {
        std::size_t size = 0;
        std::vector<Ref<T>> items;      // of a leaf
        std::vector<ListKey> keys;      // of a leaf
        std::vector<Ref<Block>> blocks; // of a branch
    };
    using Blocks = std::vector<Ref<Block>>;
    static constexpr std::size_t fanOut = 64;

public:
    using value_type = Ref<T>;

    /// Makes a list item by item, and hashes each block's keys while its records are in the cache.
    class Builder
    {
    public:
        void append(Ref<T> item)
        {
            m_items.push_back(std::move(item));
            if (m_items.size() == fanOut)
                m_leaves.append_range(leavesOf(std::exchange(m_items, {})));
        }

        SharedList finish() &&
        {
            m_leaves.append_range(leavesOf(std::move(m_items)));
            SharedList list;
            list.setRoot(std::move(m_leaves));
            return list;
        }

    private:
        std::vector<Ref<T>> m_items;
        Blocks m_leaves;
    };

    class Iterator
    {
    public:
        using value_type = Ref<T>;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const SharedList *list, std::size_t position)
            : m_list(list), m_position(position), m_run(list->runFrom(position))
        {}

        const Ref<T> &operator*() const { return m_run.front(); }
        Iterator &operator++()
        {
            ++m_position;
            m_run = m_run.size() > 1 ? m_run.subspan(1) : m_list->runFrom(m_position);
            return *this;
        }
        Iterator operator++(int)
        {
            Iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const Iterator &other) const { return m_position == other.m_position; }

    private:
        const SharedList *m_list = nullptr;
        std::size_t m_position = 0;
        std::span<const Ref<T>> m_run;
    };

    SharedList() = default;
    explicit SharedList(std::vector<Ref<T>> items) { setRoot(leavesOf(std::move(items))); }

    std::size_t size() const { return m_root ? m_root->size : 0; }
    bool empty() const { return !m_root; }
    const Ref<T> &operator[](std::size_t position) const { return runFrom(position).front(); }
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, size()}; }

    void replace(std::size_t position, Ref<T> item)
    {
        change(position, [&](auto &, auto at) { *at = std::move(item); });
    }
    void insert(std::size_t position, Ref<T> item)
    {
        change(position, [&](auto &items, auto at) { items.insert(at, std::move(item)); });
    }
    void append(Ref<T> item) { insert(size(), std::move(item)); }
    void erase(std::size_t position)
    {
        change(position, [](auto &items, auto at) { items.erase(at); });
    }

    /// One change to a list, at a position of the list as it was before all of them.
    struct Splice
    {
        std::size_t position = 0;
        bool removes = false; // what is there; otherwise the item goes before it
        Ref<T> item;          // null to only remove
    };

    /// The splices are in order of position. A few share the rest of the list; many rebuild it
    /// once.
    void apply(std::span<const Splice> splices)
    {
        if (splices.size() * fanOut <= size()) {
            for (const Splice &splice : splices | std::views::reverse) {
                change(splice.position, [&](auto &items, auto at) {
                    at = splice.removes ? items.erase(at) : at;
                    if (splice.item)
                        items.insert(at, splice.item);
                });
            }
            return;
        }
        std::vector<Ref<T>> items;
        items.reserve(size() + splices.size());
        Iterator next = begin();
        std::size_t position = 0;
        for (const Splice &splice : splices) {
            for (; position < splice.position; ++position)
                items.push_back(*next++);
            if (splice.item)
                items.push_back(splice.item);
            if (splice.removes) {
                ++next;
                ++position;
            }
        }
        for (; next != end(); ++next)
            items.push_back(*next);
        *this = SharedList(std::move(items));
    }

    /// The positions, in order, of the first `limit` records that have `key` and pass `test`. Keys
    /// collide, so the test must be the exact one.
    template <class Test>
    std::vector<std::size_t> positionsWith(ListKey key, const Test &test,
                                           std::size_t limit = SIZE_MAX) const
    {
        std::vector<std::size_t> positions;
        if (m_root)
            search(*m_root, 0, key, test, limit, positions);
        positions.resize(std::min(positions.size(), limit));
        return positions;
    }

private:
    std::span<const Ref<T>> runFrom(std::size_t position) const
    {
        if (position >= size())
            return {};
        const Block *block = m_root.get();
        while (!block->blocks.empty())
            block = block->blocks[descend(*block, position)].get();
        return std::span(block->items).subspan(position);
    }

    // Chooses the branch's block for `position`, and makes the position relative to that block.
    static std::size_t descend(const Block &branch, std::size_t &position)
    {
        std::size_t index = 0;
        for (; index + 1 < branch.blocks.size() && position >= branch.blocks[index]->size; ++index)
            position -= branch.blocks[index]->size;
        return index;
    }

    // Deals the items evenly into as few blocks as hold them.
    template <class Item, class Fill>
    static Blocks dealt(std::vector<Item> items, const Fill &fill)
    {
        const std::size_t count = (items.size() + fanOut - 1) / fanOut;
        const auto boundary = [&](std::size_t index) {
            return std::make_move_iterator(
                items.begin() + static_cast<std::ptrdiff_t>(items.size() * index / count));
        };
        Blocks blocks;
        for (std::size_t index = 0; index < count; ++index) {
            auto block = std::make_shared<Block>();
            fill(*block, std::vector<Item>(boundary(index), boundary(index + 1)));
            blocks.push_back(std::move(block));
        }
        return blocks;
    }

    static Blocks leavesOf(std::vector<Ref<T>> items)
    {
        return dealt(std::move(items), [](Block &leaf, std::vector<Ref<T>> part) {
            leaf.size = part.size();
            leaf.items = std::move(part);
            for (const Ref<T> &item : leaf.items)
                item->appendKeys(leaf.keys);
        });
    }

    static Blocks branchesOf(Blocks blocks)
    {
        return dealt(std::move(blocks), [](Block &branch, Blocks part) {
            branch.blocks = std::move(part);
            for (const Ref<Block> &block : branch.blocks)
                branch.size += block->size;
        });
    }

    void setRoot(Blocks blocks)
    {
        while (blocks.size() > 1)
            blocks = branchesOf(std::move(blocks));
        m_root = blocks.empty() ? nullptr : blocks.front();
    }

    template <class Change>
    void change(std::size_t position, const Change &apply)
    {
        const Block none;
        setRoot(changed(m_root ? *m_root : none, position, apply));
    }

    // What takes the block's place: nothing if it became empty, two blocks if it overflowed.
    template <class Change>
    static Blocks changed(const Block &block, std::size_t position, const Change &apply)
    {
        if (block.blocks.empty()) {
            std::vector<Ref<T>> items = block.items;
            apply(items, items.begin() + static_cast<std::ptrdiff_t>(position));
            return leavesOf(std::move(items));
        }
        Blocks blocks = block.blocks;
        const auto at = blocks.begin() + static_cast<std::ptrdiff_t>(descend(block, position));
        const Blocks replacement = changed(**at, position, apply);
        blocks.insert(blocks.erase(at), replacement.begin(), replacement.end());
        return branchesOf(std::move(blocks));
    }

    template <class Test>
    static void search(const Block &block, std::size_t first, ListKey key, const Test &test,
                       std::size_t limit, std::vector<std::size_t> &positions)
    {
        if (positions.size() >= limit)
            return;
        for (const Ref<Block> &child : block.blocks) {
            search(*child, first, key, test, limit, positions);
            first += child->size;
        }
        unsigned found = 0; // no early exit, so that the loop becomes vector instructions
        for (const ListKey other : block.keys)
            found |= static_cast<unsigned>(other == key);
        for (std::size_t index = 0; found != 0 && index < block.items.size(); ++index) {
            if (test(*block.items[index]))
                positions.push_back(first + index);
        }
    }

    Ref<Block> m_root;
};

} // namespace smith
