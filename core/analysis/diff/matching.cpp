#include "core/analysis/diff/matching.h"

#include "core/model/tensor/dimensions.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

namespace smith {
namespace {

using NodeKey = std::function<std::optional<std::uint64_t>(const DiffNode &)>;
using NodeHash = std::uint64_t DiffNode::*;

void pairValues(DiffValue *before, DiffValue *after)
{
    if (before != nullptr && after != nullptr && before->twin == nullptr && after->twin == nullptr)
        std::tie(before->twin, after->twin) = std::pair(after, before);
}

// By name in the main graph, where a renamed one is known by its place; by position elsewhere.
ValuePairs pairInterface(std::span<DiffValue *const> before, std::span<DiffValue *const> after,
                         bool goesByName)
{
    absl::flat_hash_map<std::string_view, std::size_t> oldPlaces;
    for (std::size_t index = 0; goesByName && index < before.size(); ++index)
        oldPlaces.emplace(before[index]->name, index);
    const auto newNames = after | std::views::transform(&DiffValue::name) |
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

// Another batch size leaves a value the same.
bool mayHaveOneShape(const onnx::TypeProto::Tensor &a, const onnx::TypeProto::Tensor &b)
{
    const auto agree = [](const Dimension &x, const Dimension &y) {
        return x.dim_value() <= 0 || y.dim_value() <= 0 || isSameSize(x, y);
    };
    const auto withoutBatch = std::views::drop(a.shape().dim_size() > 1 ? 1 : 0);
    return !a.has_shape() || !b.has_shape() ||
           std::ranges::equal(a.shape().dim() | withoutBatch, b.shape().dim() | withoutBatch,
                              agree);
}

class GraphPairing
{
public:
    GraphPairing(DiffGraph &before, DiffGraph &after) : m_before(before), m_after(after) {}

    Interfaces run()
    {
        const bool isMain = m_after.path.isMain();
        m_interfaces = {pairInterface(m_before.inputs, m_after.inputs, isMain),
                        pairInterface(m_before.outputs, m_after.outputs, isMain)};
        if (isMain && m_before.nodes.size() != m_after.nodes.size()) {
            separateCuts(m_interfaces.inputs);
            separateCuts(m_interfaces.outputs);
        }
        if (isMain)
            separateUnlike(m_interfaces.inputs, Role::Input);
        for (const auto &[before, after] : m_interfaces.inputs)
            pairValues(before, after);
        if (m_before.model.source == m_after.model.source)
            pairUnique([](const DiffNode &entry) {
                return entry.node->id;
            }); // two snapshots of one document
        else
            matchExports();
        // Where the model was cut, and in a broken one.
        for (DiffValue &value : m_after.values) {
            if (DiffValue *old =
                    value.twin == nullptr && !value.constant ? m_before.find(value.name) : nullptr;
                old != nullptr &&
                (!old->constant || std::ranges::contains(m_after.inputs, &value)) &&
                (old->producer == nullptr || value.producer == nullptr))
                pairValues(old, &value);
        }
        if (isMain) {
            followRenamedStarts();
            separateUnlike(m_interfaces.outputs, Role::Output);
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

    // Two that only have their place in common are not paired if they cannot be the same value.
    void separateUnlike(ValuePairs &pairs, Role role) const
    {
        const auto typeIn = [&](const DiffGraph &graph, const DiffValue *value) {
            const GraphIndex &index = graph.side.index;
            const ValueId id = index.find(index.mainGraph(), value->name);
            const Ref<ValueInfo> info = id ? index.declaration(id, role) : nullptr;
            return info ? info->proto().type().tensor_type() : onnx::TypeProto::Tensor();
        };
        for (std::size_t index = 0; index < pairs.size(); ++index) {
            const auto [before, after] = pairs[index];
            if (before == nullptr || after == nullptr || before->name == after->name ||
                after->twin == before)
                continue;
            const bool isCut = m_after.nodes.size() < m_before.nodes.size() &&
                               role == Role::Output && after->twin != nullptr &&
                               after->twin->producer != nullptr && before->producer != nullptr &&
                               before->producer->twin == nullptr;
            if (isCut || !mayHaveOneShape(typeIn(m_before, before), typeIn(m_after, after))) {
                pairs[index].first = nullptr;
                pairs.emplace_back(before, nullptr);
            }
        }
    }

    // A new input stands for the inner value that the twins of its readers read there.
    void followRenamedStarts()
    {
        for (const DiffNode &now : m_after.nodes) {
            if (now.twin == nullptr || now.twin->operatorHash != now.operatorHash)
                continue;
            for (const auto &[old, input] : std::views::zip(now.twin->inputs, now.inputs)) {
                if (!carriesData(old) || !carriesData(input) || input->producer != nullptr ||
                    old->producer == nullptr || old->twin != nullptr ||
                    old->producer->twin != nullptr)
                    continue;
                const auto pair =
                    std::ranges::find(m_interfaces.inputs, input, &ValuePairs::value_type::second);
                // An input that has its old name is the old input, and the nodes after it were
                // bypassed.
                if (pair == m_interfaces.inputs.end() ||
                    (input->twin != nullptr &&
                     (input->twin->name == input->name || input->twin->producer != nullptr)))
                    continue;
                if (DiffValue *former = std::exchange(pair->first, nullptr)) {
                    former->twin = input->twin = nullptr;
                    m_interfaces.inputs.emplace_back(former, nullptr);
                }
                pairValues(old, input);
            }
        }
    }

    void matchExports()
    {
        for (const DiffGraph *graph : {&m_before, &m_after}) {
            for (const DiffNode &entry : graph->nodes) {
                if (const std::string_view name = entry.node->name(); name.ends_with("_1"))
                    m_numberedStems.insert(name.substr(0, name.size() - 2));
            }
        }
        const auto when = [](bool applies, std::uint64_t key) {
            return applies ? std::optional(key) : std::nullopt;
        };
        pairUnique([&](const DiffNode &entry) {
            return when(!isNumbered(entry), absl::HashOf(entry.node->name()));
        });
        pairUnique([&](const DiffNode &entry) { return when(entry.hasWeight, entry.contentHash); });
        spread(&DiffNode::contentHash, false);
        spread(&DiffNode::contentHash, true);
        pairUnique(
            [&](const DiffNode &entry) { return when(isNumbered(entry), entry.contentHash); });
        spread(&DiffNode::contentHash, true);
        spread(&DiffNode::operatorHash, true);
        pairUnique([&](const DiffNode &entry) {
            return when(!entry.node->name().empty(),
                        absl::HashOf(entry.node->name(), entry.operatorHash));
        });
        spread(&DiffNode::operatorHash, true);
        forward(&DiffNode::readersHash, false); // another operator in the same place
    }

    // "/a/Add" is as good as numbered where there is an "/a/Add_1".
    bool isNumbered(const DiffNode &entry) const
    {
        const std::string &name = entry.node->name();
        return name.empty() || (name.back() >= '0' && name.back() <= '9') ||
               m_numberedStems.contains(name);
    }

    bool isDone() const { return m_pairs == std::min(m_before.nodes.size(), m_after.nodes.size()); }

    void pairNodes(DiffNode &before, DiffNode &after)
    {
        std::tie(before.twin, after.twin) = std::pair(&after, &before);
        for (const auto &[old, now] : std::views::zip(before.outputs, after.outputs))
            pairValues(old, now);
        ++m_pairs;
    }

    // Pairs the nodes whose key occurs once on each side.
    void pairUnique(const NodeKey &keyOfNode)
    {
        if (isDone())
            return;
        absl::flat_hash_map<std::uint64_t, std::array<std::pair<DiffNode *, int>, 2>> found;
        for (const std::size_t side : {0UZ, 1UZ}) {
            for (DiffNode &entry : (side == 0 ? m_before : m_after).nodes) {
                if (const auto key = entry.twin == nullptr ? keyOfNode(entry) : std::nullopt) {
                    auto &[last, count] = found[*key][side];
                    last = &entry;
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

    // A hash of what the node reads, in terms of the old graph. Nothing while an input has no twin.
    static std::optional<std::uint64_t> wiringKey(const DiffNode &entry, NodeHash similarity,
                                                  bool isNew)
    {
        std::uint64_t key = entry.*similarity;
        bool readsData = false;
        for (const DiffValue *input : entry.inputs) {
            if (input == nullptr || input->constant)
                continue;
            if (isNew && input->twin == nullptr)
                return std::nullopt;
            key = absl::HashOf(key, isNew ? input->twin : input);
            readsData = true;
        }
        return readsData || similarity == &DiffNode::contentHash ? std::optional(key)
                                                                 : std::nullopt;
    }

    // Pairs nodes that read the same. Among siblings that do, the best hint decides.
    void forward(NodeHash similarity, bool takesAnySibling)
    {
        const auto hintsOf = [&](const DiffNode &entry, std::uint64_t key) {
            absl::InlinedVector<std::uint64_t, 4> hints{absl::HashOf(key, entry.futureHash, 0),
                                                        absl::HashOf(key, entry.readersHash, 1)};
            if (takesAnySibling)
                hints.insert(hints.end(), {absl::HashOf(key, entry.node->name()), key});
            return hints;
        };
        if (isDone())
            return;
        absl::flat_hash_map<std::uint64_t, absl::InlinedVector<DiffNode *, 1>>
            waiting; // the first at the back
        for (DiffNode &old : m_before.nodes | std::views::reverse) {
            if (const auto key =
                    old.twin == nullptr ? wiringKey(old, similarity, false) : std::nullopt) {
                for (const std::uint64_t hint : hintsOf(old, *key))
                    waiting[hint].push_back(&old);
            }
        }
        for (DiffNode &now : m_after.nodes) {
            const auto key = now.twin == nullptr ? wiringKey(now, similarity, true) : std::nullopt;
            if (!key)
                continue;
            for (const std::uint64_t hint : hintsOf(now, *key)) {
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
        const auto pairProducers = [&](const DiffValue *old, const DiffValue *now) {
            if (old != nullptr && now != nullptr && isFree(old->producer, m_before) &&
                isFree(now->producer, m_after) && old->slot == now->slot &&
                old->producer->*similarity == now->producer->*similarity &&
                (similarity != &DiffNode::contentHash ||
                 !readsOtherwise(*old->producer, *now->producer)))
                pairNodes(*old->producer, *now->producer);
        };
        for (const auto &[old, now] : m_interfaces.outputs)
            pairProducers(old, now);
        for (const DiffNode &now : m_after.nodes | std::views::reverse) {
            for (std::size_t slot = 0;
                 now.twin != nullptr && slot < std::min(now.inputs.size(), now.twin->inputs.size());
                 ++slot)
                pairProducers(now.twin->inputs[slot], now.inputs[slot]);
        }
    }

    // Where their readers' inputs were swapped, two alike nodes are not to be taken for each other.
    static bool readsOtherwise(const DiffNode &old, const DiffNode &now)
    {
        const auto key = wiringKey(now, &DiffNode::contentHash, true);
        return key && key != wiringKey(old, &DiffNode::contentHash, false);
    }

    static bool isFree(const DiffNode *entry, const DiffGraph &graph)
    {
        return graph.holds(entry) && entry->twin == nullptr;
    }

    DiffGraph &m_before;
    DiffGraph &m_after;
    Interfaces m_interfaces;
    absl::flat_hash_set<std::string_view> m_numberedStems;
    std::size_t m_pairs = 0;
};

} // namespace

Interfaces matchGraphs(DiffGraph &before, DiffGraph &after)
{
    return GraphPairing(before, after).run();
}

} // namespace smith
