#include "core/diff/matching.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

namespace smith {
namespace {

using NodeKey = std::function<std::optional<std::uint64_t>(const IndexedNode &)>;
using NodeHash = std::uint64_t IndexedNode::*;

void pairValues(IndexedValue *before, IndexedValue *after)
{
    if (before != nullptr && after != nullptr && before->twin == nullptr && after->twin == nullptr)
        std::tie(before->twin, after->twin) = std::pair(after, before);
}

// By name in the main graph, where a renamed one is known by its place; by position elsewhere.
ValuePairs pairInterface(std::span<IndexedValue *const> before,
                         std::span<IndexedValue *const> after, bool goesByName)
{
    absl::flat_hash_map<std::string_view, std::size_t> oldPlaces;
    for (std::size_t index = 0; goesByName && index < before.size(); ++index)
        oldPlaces.emplace(before[index]->name, index);
    const auto newNames = after | std::views::transform(&IndexedValue::name) |
                          std::ranges::to<absl::flat_hash_set<std::string_view>>();
    std::vector<bool> isTaken(before.size());
    ValuePairs pairs;
    for (std::size_t index = 0; index < after.size(); ++index) {
        const bool isInPlace =
            index < before.size() &&
            (!goesByName || before[index]->name == after[index]->name ||
             (!oldPlaces.contains(after[index]->name) && !newNames.contains(before[index]->name)));
        const auto namesake = oldPlaces.find(after[index]->name);
        const std::size_t place =
            isInPlace ? index : (namesake != oldPlaces.end() ? namesake->second : SIZE_MAX);
        pairs.emplace_back(place == SIZE_MAX ? nullptr : before[place], after[index]);
        if (place != SIZE_MAX)
            isTaken[place] = true;
    }
    for (std::size_t index = 0; index < before.size(); ++index) {
        if (!isTaken[index])
            pairs.emplace_back(before[index], nullptr);
    }
    return pairs;
}

class Matcher
{
public:
    Matcher(IndexedGraph &before, IndexedGraph &after) : m_before(before), m_after(after) {}

    Interfaces run()
    {
        const bool isMain = m_after.path.isMain();
        m_interfaces = {pairInterface(m_before.inputs, m_after.inputs, isMain),
                        pairInterface(m_before.outputs, m_after.outputs, isMain)};
        if (isMain && m_before.nodes.size() != m_after.nodes.size()) {
            separateCuts(m_interfaces.inputs);
            separateCuts(m_interfaces.outputs);
        }
        for (const auto &[before, after] : m_interfaces.inputs)
            pairValues(before, after);
        if (m_before.model.source == m_after.model.source)
            pairUnique([](const IndexedNode &indexed) {
                return indexed.node->id;
            }); // two snapshots of one document
        else
            matchExports();
        // Where the model was cut, and in a broken one.
        for (IndexedValue &value : m_after.values) {
            if (IndexedValue *old =
                    value.twin == nullptr && !value.constant ? m_before.find(value.name) : nullptr;
                old != nullptr &&
                (!old->constant || std::ranges::contains(m_after.inputs, &value)) &&
                (old->producer == nullptr || value.producer == nullptr))
                pairValues(old, &value);
        }
        return m_interfaces;
    }

private:
    // An input or output in the place of another is no new name for it, if the other model has a
    // value of that name elsewhere.
    void separateCuts(ValuePairs &pairs) const
    {
        for (std::size_t index = 0; index < pairs.size(); ++index) {
            const auto [before, after] = pairs[index];
            if (before != nullptr && after != nullptr && before->name != after->name &&
                (m_before.find(after->name) != nullptr || m_after.find(before->name) != nullptr)) {
                pairs[index].first = nullptr;
                pairs.emplace_back(before, nullptr);
            }
        }
    }

    void matchExports()
    {
        for (const IndexedGraph *graph : {&m_before, &m_after}) {
            for (const IndexedNode &indexed : graph->nodes) {
                if (const std::string_view name = indexed.node->name(); name.ends_with("_1"))
                    m_numberedStems.insert(name.substr(0, name.size() - 2));
            }
        }
        const auto when = [](bool applies, std::uint64_t key) {
            return applies ? std::optional(key) : std::nullopt;
        };
        pairUnique([&](const IndexedNode &indexed) {
            return when(!isNumbered(indexed), absl::HashOf(indexed.node->name()));
        });
        pairUnique([&](const IndexedNode &indexed) {
            return when(indexed.hasWeight, indexed.contentHash);
        });
        spread(&IndexedNode::contentHash, false);
        spread(&IndexedNode::contentHash, true);
        pairUnique([&](const IndexedNode &indexed) {
            return when(isNumbered(indexed), indexed.contentHash);
        });
        spread(&IndexedNode::contentHash, true);
        spread(&IndexedNode::operatorHash, true);
        pairUnique([&](const IndexedNode &indexed) {
            return when(!indexed.node->name().empty(),
                        absl::HashOf(indexed.node->name(), indexed.operatorHash));
        });
        spread(&IndexedNode::operatorHash, true);
        forward(&IndexedNode::readersHash, false); // another operator in the same place
    }

    // "/a/Add" is as good as numbered where there is an "/a/Add_1".
    bool isNumbered(const IndexedNode &indexed) const
    {
        const std::string &name = indexed.node->name();
        return name.empty() || (name.back() >= '0' && name.back() <= '9') ||
               m_numberedStems.contains(name);
    }

    bool isDone() const { return m_pairs == std::min(m_before.nodes.size(), m_after.nodes.size()); }

    void pairNodes(IndexedNode &before, IndexedNode &after)
    {
        std::tie(before.twin, after.twin) = std::pair(&after, &before);
        for (const auto &[old, now] : std::views::zip(before.outputs, after.outputs))
            pairValues(old, now);
        ++m_pairs;
    }

    // Those whose key occurs once on each side.
    void pairUnique(const NodeKey &keyOfNode)
    {
        if (isDone())
            return;
        absl::flat_hash_map<std::uint64_t, std::array<std::pair<IndexedNode *, int>, 2>> found;
        for (const std::size_t side : {0UZ, 1UZ}) {
            for (IndexedNode &indexed : (side == 0 ? m_before : m_after).nodes) {
                if (const auto key = indexed.twin == nullptr ? keyOfNode(indexed) : std::nullopt) {
                    auto &[last, count] = found[*key][side];
                    last = &indexed;
                    ++count;
                }
            }
        }
        for (const auto &[key, sides] : found) {
            if (sides[0].second == 1 && sides[1].second == 1)
                pairNodes(*sides[0].first, *sides[1].first);
        }
    }

    void spread(NodeHash similarity, bool takesAnySibling)
    {
        forward(similarity, takesAnySibling);
        backward(similarity);
    }

    // Of what it reads, in terms of the old graph. Nothing while an input has no twin.
    static std::optional<std::uint64_t> wiringKey(const IndexedNode &indexed, NodeHash similarity,
                                                  bool isNew)
    {
        std::uint64_t key = indexed.*similarity;
        bool readsData = false;
        for (const IndexedValue *input : indexed.inputs) {
            if (input == nullptr || input->constant)
                continue;
            if (isNew && input->twin == nullptr)
                return std::nullopt;
            key = absl::HashOf(key, isNew ? input->twin : input);
            readsData = true;
        }
        return readsData || similarity == &IndexedNode::contentHash ? std::optional(key)
                                                                    : std::nullopt;
    }

    // Pairs nodes that read the same. Among siblings that do, the best hint decides.
    void forward(NodeHash similarity, bool takesAnySibling)
    {
        const auto hintsOf = [&](const IndexedNode &indexed, std::uint64_t key) {
            absl::InlinedVector<std::uint64_t, 4> hints{absl::HashOf(key, indexed.futureHash, 0),
                                                        absl::HashOf(key, indexed.readersHash, 1)};
            if (takesAnySibling)
                hints.insert(hints.end(), {absl::HashOf(key, indexed.node->name()), key});
            return hints;
        };
        if (isDone())
            return;
        absl::flat_hash_map<std::uint64_t, absl::InlinedVector<IndexedNode *, 1>>
            waiting; // the first at the back
        for (IndexedNode &old : m_before.nodes | std::views::reverse) {
            if (const auto key =
                    old.twin == nullptr ? wiringKey(old, similarity, false) : std::nullopt) {
                for (const std::uint64_t hint : hintsOf(old, *key))
                    waiting[hint].push_back(&old);
            }
        }
        for (IndexedNode &now : m_after.nodes) {
            const auto key = now.twin == nullptr ? wiringKey(now, similarity, true) : std::nullopt;
            for (const std::uint64_t hint :
                 key ? hintsOf(now, *key) : absl::InlinedVector<std::uint64_t, 4>()) {
                for (auto found = waiting.find(hint);
                     now.twin == nullptr && found != waiting.end() && !found->second.empty();
                     found->second.pop_back()) {
                    if (found->second.back()->twin == nullptr)
                        pairNodes(*found->second.back(), now);
                }
            }
        }
    }

    // Pairs the producers of what twins read.
    void backward(NodeHash similarity)
    {
        const auto pairProducers = [&](const IndexedValue *old, const IndexedValue *now) {
            if (old != nullptr && now != nullptr && isFree(old->producer, m_before) &&
                isFree(now->producer, m_after) && old->slot == now->slot &&
                old->producer->*similarity == now->producer->*similarity &&
                (similarity != &IndexedNode::contentHash ||
                 !readsOtherwise(*old->producer, *now->producer)))
                pairNodes(*old->producer, *now->producer);
        };
        for (const auto &[old, now] : m_interfaces.outputs)
            pairProducers(old, now);
        for (const IndexedNode &now : m_after.nodes | std::views::reverse) {
            for (std::size_t slot = 0;
                 now.twin != nullptr && slot < std::min(now.inputs.size(), now.twin->inputs.size());
                 ++slot)
                pairProducers(now.twin->inputs[slot], now.inputs[slot]);
        }
    }

    // Where their readers' inputs were swapped, two alike nodes are not to be taken for each other.
    static bool readsOtherwise(const IndexedNode &old, const IndexedNode &now)
    {
        const auto key = wiringKey(now, &IndexedNode::contentHash, true);
        return key && key != wiringKey(old, &IndexedNode::contentHash, false);
    }

    static bool isFree(const IndexedNode *indexed, const IndexedGraph &graph)
    {
        return graph.holds(indexed) && indexed->twin == nullptr;
    }

    IndexedGraph &m_before;
    IndexedGraph &m_after;
    Interfaces m_interfaces;
    absl::flat_hash_set<std::string_view> m_numberedStems;
    std::size_t m_pairs = 0;
};

} // namespace

Interfaces matchGraphs(IndexedGraph &before, IndexedGraph &after)
{
    return Matcher(before, after).run();
}

} // namespace smith
