#include "core/runtime/compare/ledger.h"

#include "core/analysis/trials/trial_runner.h"
#include "core/runtime/compare/part_trials.h"
#include "core/runtime/compare/region_pairs.h"

namespace smith {

class Ledger::Runs
{
    using Kind = Finding::Kind;

public:
    Runs(const Analysis &before, const Analysis &after, std::vector<ChangedPart> &parts)
        : m_before(before), m_after(after), m_parts(parts)
    {
        absl::flat_hash_map<RecordId, GraphId> oldGraphs;
        for (const GraphId graph : m_before.index.graphs())
            oldGraphs[m_before.index.graph(graph).id] = graph;
        for (const GraphId graph : m_after.index.graphs()) {
            if (const auto old = oldGraphs.find(m_after.index.graph(graph).id);
                old != oldGraphs.end())
                addPartsOf(old->second, graph);
        }
    }

    // Parts go to the runtime in batches, which bounds the memory for their values.
    Result<> runUnknownParts(bool areLarge, TrialRunner &runner, const Progress &progress)
    {
        constexpr std::uint64_t mostInBatch = 1U << 24U;
        std::vector<std::pair<std::size_t, PartTrials>> batch;
        std::uint64_t elements = 0;
        for (std::size_t index = 0; index < m_parts.size(); ++index) {
            const ChangedPart &part = m_parts[index];
            Entry &entry = m_entries[index];
            if (!entry.regions || entry.wasRun || part.finding.kind != Kind::Unknown ||
                (areLarge && !part.isRewritten))
                continue;
            runner.warmUp();
            if (auto trials =
                    trialsOfPart(m_before, m_after, *entry.regions, mostElements(part, areLarge))) {
                elements += trials->elements;
                batch.emplace_back(index, *std::move(trials));
            }
            if (elements > mostInBatch) {
                TRY(runBatch(std::exchange(batch, {}), runner, progress));
                elements = 0;
            }
        }
        return runBatch(std::move(batch), runner, progress);
    }

private:
    struct Entry
    {
        std::optional<RegionPair> regions; // if they can stand alone
        NodeId old;
        GraphId newGraph;
        bool wasRun = false;
    };

    static std::uint64_t mostElements(const ChangedPart &part, bool isLarge)
    {
        return 1ULL << (isLarge ? 29U : (part.isRewritten ? 21U : 17U));
    }

    Result<> runBatch(std::vector<std::pair<std::size_t, PartTrials>> batch, TrialRunner &runner,
                      const Progress &progress)
    {
        std::vector<proto::Trial> trials;
        for (PartTrials &both : batch | std::views::values) {
            trials.push_back(std::move(both.before));
            trials.push_back(std::move(both.after));
        }
        const auto results = runner.run(std::move(trials));
        TRY(progress.advance(0, 0));
        for (const auto &[place, planned] : batch | std::views::enumerate) {
            ChangedPart &part = m_parts[planned.first];
            m_entries[planned.first].wasRun = true;
            const auto first = static_cast<std::size_t>(2 * place);
            TRY_ASSIGN(
                PartOutcome outcome,
                results
                    ? judgePart(planned.second.attempts, (*results)[first], (*results)[first + 1])
                    : PartOutcome{{Kind::Unknown, "could not be run: " + results.error().message}});
            if (outcome.finding.kind == Kind::Different &&
                agreesFromEarlier(m_entries[planned.first], runner))
                outcome.finding = {Kind::Same};
            part.finding = {outcome.finding.kind, outcome.finding.text, part.finding.node};
            if (outcome.finding.kind == Kind::Different &&
                outcome.attempt.style == ValueStyle::Ordinary)
                part.alarmSetting = outcome.attempt.setting;
        }
        return {};
    }

    // A rewrite may rest on what an input is, as a table whose halves are equal. Random numbers are
    // not that.
    bool agreesFromEarlier(const Entry &entry, TrialRunner &runner)
    {
        constexpr int levels = 8;
        // A part that is wrong everywhere would be tried again for each of its weights.
        constexpr int mostFailures = 8;
        const GraphPair graphs{m_before.index, m_before.analysis, m_before.index.graphOf(entry.old),
                               m_after.index,  m_after.analysis,  entry.newGraph};
        auto regions = entry.regions && entry.regions->isRewritten && m_failedRetries < mostFailures
                           ? regionsFor(graphs, entry.old, levels)
                           : std::nullopt;
        if (!regions || !entry.regions ||
            regions->first.nodes.size() == entry.regions->before.nodes.size())
            return false;
        regions->first.keepsAllConstants = regions->second.keepsAllConstants = true;
        const auto trials =
            m_before.maker.keyOf(regions->first) && m_after.maker.keyOf(regions->second)
                ? trialsOfPart(m_before, m_after, {regions->first, regions->second, true},
                               1U << 21U)
                : std::nullopt;
        if (!trials)
            return false;
        const auto outcome =
            runner.run({trials->before, trials->after}).and_then([&](const auto &both) {
                return judgePart(trials->attempts, both[0], both[1]);
            });
        const bool agrees = outcome && outcome->finding.kind == Kind::Same;
        m_failedRetries += agrees ? 0 : 1;
        return agrees;
    }

    void addPartsOf(GraphId oldGraph, GraphId newGraph)
    {
        const GraphIndex &olds = m_before.index;
        const GraphIndex &news = m_after.index;
        const GraphPair graphs{olds, m_before.analysis, oldGraph, news, m_after.analysis, newGraph};
        for (const NodeId old : olds.nodes(oldGraph)) {
            const Node &record = olds.node(old);
            const NodeId now = news.producer(news.find(newGraph, record.firstOutput()));
            if (!now || record.is("Constant"))
                continue;
            const bool isChanged = isRewritten(graphs, old, now);
            if (!isChanged &&
                (record.hasSubgraphs() ||
                 (olds.calledFunction(old) ? olds.pathOf(oldGraph).function.has_value()
                                           : olds.schema(old) == news.schema(now))))
                continue;
            std::optional<RegionPair> pair;
            if (auto regions = regionsFor(graphs, old)) {
                regions->first.keepsAllConstants = regions->second.keepsAllConstants = isChanged;
                pair = {regions->first, regions->second, isChanged};
            }
            addPart({pair, old, newGraph}, now, isChanged);
        }
    }

    void addPart(Entry entry, NodeId now, bool isChanged)
    {
        const GraphIndex &olds = m_before.index;
        std::vector<RecordId> oldNodes;
        for (const NodeId node :
             entry.regions ? entry.regions->before.nodes : Region{{entry.old}}.nodes)
            oldNodes.push_back(olds.node(node).id);
        const auto oldKey =
            entry.regions ? m_before.maker.keyOf(entry.regions->before) : std::nullopt;
        const auto newKey =
            entry.regions ? m_after.maker.keyOf(entry.regions->after) : std::nullopt;
        if (!entry.regions || !oldKey || !newKey) {
            entry.regions.reset();
        } else if (const auto [place, isNew] = m_places.try_emplace(
                       {*oldKey, absl::HashOf(*newKey, newWeightsOf(*entry.regions))},
                       m_parts.size());
                   !isNew) {
            return m_parts[place->second].oldNodes.append_range(oldNodes);
        }
        ChangedPart &part = m_parts.emplace_back(
            Finding{Kind::Unknown, "cannot be run by itself", m_after.index.node(now).id},
            isChanged);
        part.oldNodes = std::move(oldNodes);
        for (const ValueId output : olds.outputs(entry.old)) {
            if (!output ||
                !m_after.index.producer(m_after.index.find(entry.newGraph, olds.name(output))))
                continue;
            part.results.push_back(
                {m_after.index.graph(entry.newGraph).id, std::string(olds.name(output))});
            const Inferred *inferred = m_before.analysis.inferred(olds, output);
            for (const SampledTensor &sample :
                 inferred != nullptr ? inferred->samples : std::vector<SampledTensor>())
                part.elements = std::max(part.elements, elementCount(sample.dims).value_or(0));
        }
        m_entries.push_back(std::move(entry));
    }

    // Each weight that the edit has made, or has given to a layer, is tried, however like another
    // it looks.
    std::vector<ValueId> newWeightsOf(const RegionPair &regions) const
    {
        const GraphIndex &news = m_after.index;
        NameSet readBefore;
        for (const NodeId node : regions.before.nodes) {
            for (const ValueId input : m_before.index.reads(node))
                readBefore.insert(m_before.index.name(input));
        }
        std::vector<ValueId> weights;
        for (const NodeId node : regions.after.nodes) {
            for (const ValueId input : news.reads(node)) {
                const Ref<Tensor> tensor = news.denseTensor(input);
                if (tensor && (tensor->newData || (isLayer(factsOf(news.node(node).key())) &&
                                                   !readBefore.contains(news.name(input)))))
                    weights.push_back(input);
            }
        }
        return weights;
    }

    RegionSide m_before;
    RegionSide m_after;
    std::vector<ChangedPart> &m_parts;
    std::vector<Entry> m_entries; // one for each part
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> m_places;
    int m_failedRetries = 0;
};

Ledger::Ledger(const Analysis &before, const Analysis &after)
    : m_runs(std::make_unique<Runs>(before, after, parts))
{}

Ledger::~Ledger() = default;

Result<> Ledger::runSmallParts(TrialRunner &runner, const Progress &progress)
{
    return m_runs->runUnknownParts(false, runner, progress);
}

Result<> Ledger::runLargeParts(TrialRunner &runner, const Progress &progress)
{
    return m_runs->runUnknownParts(true, runner, progress);
}

} // namespace smith
