#include "core/run/divergence.h"

#include "core/model/reads.h"
#include "core/run/runtime.h"

namespace smith {
namespace {

using Counterpart = ModelDiff::Counterpart;
using Comparisons = absl::flat_hash_map<std::string_view, Comparison>; // by the new name

constexpr std::size_t mostProbesAtOnce = 512;

bool drawsRandomNumbers(const Node &node)
{
    return node.op().starts_with("Random") || node.is("Bernoulli") || node.is("Multinomial") ||
           (node.is("Dropout") && !node.input(2).empty());
}

class DivergenceSearch
{
public:
    DivergenceSearch(const RunPair &pair, std::span<const std::string> outputs,
                     const Progress &progress)
        : m_pair(pair),
          m_graph(*pair.diff.after->graph),
          m_outputs(outputs),
          m_progress(progress),
          m_producers(producersOf(m_graph))
    {
        const NameSet relevant = upstreamOf({outputs.begin(), outputs.end()});
        for (const Counterpart &value : pair.diff.counterparts) {
            if (outputs.empty() || relevant.contains(value.after))
                m_values.push_back(value);
        }
        for (const Difference &difference : pair.diff.differences)
            m_changed.insert(difference.node);
    }

    Result<std::optional<Divergence>> run()
    {
        TRY_ASSIGN(auto divergence, amongChangedNodes());
        if (!divergence) {
            TRY_ASSIGN(divergence, amongAllValues());
        }
        // Where the last nodes were removed, every value is as before but stands for another
        // output.
        if (!divergence && !m_outputs.empty() && m_producers.contains(m_outputs.front()))
            divergence = divergenceAt(m_outputs.front(), "its value is now the output");
        return divergence;
    }

private:
    const Node &producerOf(std::string_view value) const
    {
        return *m_graph.nodes[m_producers.at(value)];
    }

    NameSet upstreamOf(std::vector<std::string_view> pending) const
    {
        NameSet found;
        while (!pending.empty()) {
            const std::string_view name = pending.back();
            pending.pop_back();
            if (found.insert(name).second && m_producers.contains(name))
                forEachRead(producerOf(name),
                            [&](std::string_view read) { pending.push_back(read); });
        }
        return found;
    }

    Divergence divergenceAt(std::string_view value, std::string detail) const
    {
        const Node &node = producerOf(value);
        return {node.id, nodeLabel(*m_pair.diff.after, {{}, m_producers.at(value)}),
                std::move(detail), drawsRandomNumbers(node) && !m_changed.contains(node.id)};
    }

    // The first changed node with another result, however slightly: a later node may only amplify
    // that. It gives way to a later one that starts from agreement again and does worse.
    Result<std::optional<Divergence>> amongChangedNodes()
    {
        std::vector<std::string_view> suspects;
        NameSet wanted;
        for (const Counterpart &value : m_values) {
            if (const Node &node = producerOf(value.after);
                wanted.size() < mostProbesAtOnce &&
                (m_changed.contains(node.id) || drawsRandomNumbers(node))) {
                suspects.push_back(value.after);
                wanted.insert(value.after);
                forEachRead(node, [&](std::string_view read) { wanted.insert(read); });
            }
        }
        const auto probed = m_values | std::views::filter([&](const Counterpart &value) {
                                return wanted.contains(value.after);
                            }) |
                            std::ranges::to<std::vector>();
        TRY_ASSIGN(const std::optional<Comparisons> found,
                   suspects.empty() ? std::nullopt : compare(probed));
        const auto differs = [&](std::string_view name) {
            return found->contains(name) && found->at(name).agreement() == Agreement::Different;
        };
        std::optional<std::string_view> blamed;
        for (const std::string_view suspect : found ? suspects : std::vector<std::string_view>()) {
            std::vector<std::string_view> reads;
            forEachRead(producerOf(suspect), [&](std::string_view read) { reads.push_back(read); });
            const bool startsFromAgreement = std::ranges::none_of(reads, differs);
            if (!blamed && !startsFromAgreement)
                break; // the cause lies earlier, as in a body or a function
            if (!blamed ? differs(suspect) || found->at(suspect).unequal > 0
                        : startsFromAgreement && differs(suspect) &&
                              (!differs(*blamed) || upstreamOf(reads).contains(*blamed)))
                blamed = suspect;
        }
        return blamed.transform([&](std::string_view value) {
            return divergenceAt(value, describeComparison(found->at(value)));
        });
    }

    // In growing batches, since all values at once may not fit.
    Result<std::optional<Divergence>> amongAllValues()
    {
        std::span<const Counterpart> rest = m_values;
        for (std::size_t size = 32; !rest.empty() && size > 0;) {
            const auto batch = rest.first(std::min(size, rest.size()));
            TRY_ASSIGN(const std::optional<Comparisons> found, compare(batch));
            if (!found) {
                rest = batch; // what fails is among these
                size = batch.size() / 2;
                continue;
            }
            for (const Counterpart &value : batch) {
                if (const Comparison &comparison = found->at(value.after);
                    comparison.agreement() == Agreement::Different)
                    return divergenceAt(value.after, describeComparison(comparison));
            }
            rest = rest.subspan(batch.size());
            size = std::min(size * 4, mostProbesAtOnce);
        }
        return std::nullopt;
    }

    // Nothing unless both models run that far.
    Result<std::optional<Comparisons>> compare(std::span<const Counterpart> values)
    {
        RunOptions olds{.givesOutputs = false, .optimizes = false};
        RunOptions news = olds;
        for (const Counterpart &value : values) {
            olds.probes.push_back({m_pair.diff.before->graph->id, std::string(value.before)});
            news.probes.push_back({m_graph.id, std::string(value.after)});
        }
        TRY_ASSIGN(const RunOutcome after,
                   runModel(m_pair.diff.after, m_pair.newInputs, news, m_progress));
        TRY_ASSIGN(const RunOutcome before,
                   after.failure
                       ? after
                       : runModel(m_pair.diff.before, m_pair.oldInputs, olds, m_progress));
        if (before.failure)
            return std::nullopt;
        Comparisons found;
        for (const auto &[value, old, now] : std::views::zip(values, before.values, after.values)) {
            TRY_ASSIGN(found[value.after],
                       compareValues(old.value, now.value, m_pair.tolerance, m_progress));
        }
        return found;
    }

    const RunPair &m_pair;
    const Graph &m_graph;
    std::span<const std::string> m_outputs;
    const Progress &m_progress;
    Producers m_producers;
    std::vector<Counterpart> m_values; // that the differing outputs depend on
    std::set<RecordId> m_changed;
};

} // namespace

Result<std::optional<Divergence>>
findDivergence(const RunPair &pair, std::span<const std::string> outputs, const Progress &progress)
{
    return DivergenceSearch(pair, outputs, progress).run();
}

} // namespace smith
