#include "core/run/promises/regions.h"

#include "core/analysis/trials/specimen.h"
#include "core/base/text.h"
#include "core/process/trial_runner.h"

#include <random>

namespace smith {
namespace {

constexpr std::size_t mostNodesInRegion = 64;
constexpr std::uint64_t mostElementsIfRewritten = 1U << 21U;
constexpr std::uint64_t mostElementsOtherwise = 1U << 17U;
constexpr std::uint64_t mostElementsInAll = 1U << 26U;

// One of the two snapshots.
struct RegionSide
{
    explicit RegionSide(const Analysis &analysis) : index(*analysis.model), maker(index, analysis)
    {}

    const GraphIndex index;
    SpecimenMaker maker;
};

struct RegionPair
{
    Region before;
    Region after;
    bool isRewritten = false; // otherwise only its operator has another version
};

// The nodes that make the outputs, back to values that the other snapshot has too.
bool gatherRegion(const GraphIndex &index, const std::function<bool(ValueId)> &isShared,
                  NodeId node, Region &region, std::size_t depth = 0)
{
    if (std::ranges::contains(region.nodes, node))
        return true;
    if (depth > mostNodesInRegion || region.nodes.size() > mostNodesInRegion ||
        index.isRandom(node) || index.node(node).hasSubgraphs())
        return false;
    for (const ValueId input : index.inputs(node)) {
        if (index.producer(input) && !index.storedTensor(input) && !isShared(input) &&
            !gatherRegion(index, isShared, index.producer(input), region, depth + 1))
            return false;
    }
    region.nodes.push_back(node);
    return true;
}

// The same for a name in both models, and not the same from one place to the next.
std::string randomPattern(const SpecimenPlan::Input &input)
{
    constexpr std::size_t length = 1004; // whole bytes of any type, and no multiple of usual sizes
    std::mt19937 generator(keyOf(input.name));
    const bool isFloat = input.type->part().kind == ElementType::Kind::Float;
    return patternOf(*input.type, length, [&]() -> double {
        if (isFloat)
            return (static_cast<double>(generator() % 2001) - 1000) / 500;
        return static_cast<double>(input.isArithmetic ? 1 + (generator() % 7) : generator() % 2);
    });
}

class RegionComparison
{
public:
    RegionComparison(const Analysis &before, const Analysis &after)
        : m_before(before), m_after(after)
    {}

    Result<Evidence> run(const Progress &progress)
    {
        TrialRunner runner({}, progress);
        runner.warmUp();
        absl::flat_hash_map<RecordId, GraphId> oldGraphs;
        for (const GraphId graph : m_before.index.graphs())
            oldGraphs[m_before.index.graph(graph).id] = graph;
        for (const GraphId graph : m_after.index.graphs()) {
            if (const auto old = oldGraphs.find(m_after.index.graph(graph).id);
                old != oldGraphs.end())
                addRegionsOf(old->second, graph);
        }
        const auto results = runner.run(std::move(m_trials));
        TRY(progress.advance(0, 0));
        if (!results)
            return Evidence{Evidence::Kind::Unknown, results.error().message};

        std::size_t compared = 0;
        for (const auto &[pair, both] : std::views::zip(m_pairs, *results | std::views::chunk(2))) {
            TRY_ASSIGN(Evidence evidence, judge(both[0], both[1]));
            evidence.node = m_after.index.node(pair.after.nodes.back()).id;
            if (evidence.kind == Evidence::Kind::Different)
                return evidence;
            compared += evidence.kind == Evidence::Kind::Same ? 1 : 0;
            if (evidence.kind == Evidence::Kind::Unknown && pair.isRewritten)
                noteUntried(pair.after.nodes.back(), evidence.text);
        }
        if (!m_doubt.empty() || compared == 0)
            return Evidence{Evidence::Kind::Unknown, m_doubt};
        return Evidence{Evidence::Kind::Same, counted(compared, "distinct part")};
    }

private:
    void noteUntried(NodeId node, const std::string &cause)
    {
        if (m_doubt.empty())
            m_doubt = std::format("{} {}", m_after.index.label(node), cause);
    }

    void addRegionsOf(GraphId oldGraph, GraphId newGraph)
    {
        const GraphIndex &olds = m_before.index;
        const GraphIndex &news = m_after.index;
        const auto isInNew = [&](ValueId value) {
            return static_cast<bool>(news.find(newGraph, olds.name(value)));
        };
        const auto isInOld = [&](ValueId value) {
            return static_cast<bool>(olds.find(oldGraph, news.name(value)));
        };
        for (const NodeId old : olds.nodes(oldGraph)) {
            const Node &record = olds.node(old);
            const NodeId now = news.producer(news.find(newGraph, record.firstOutput()));
            if (!now || record.hasSubgraphs() || record.is("Constant"))
                continue;
            RegionPair pair{.isRewritten = &news.node(now) != &record};
            if (!pair.isRewritten &&
                (olds.calledFunction(old) ? olds.pathOf(oldGraph).function.has_value()
                                          : olds.schema(old) == news.schema(now)))
                continue;
            pair.before.keepsAllConstants = pair.after.keepsAllConstants = pair.isRewritten;
            bool isWhole = gatherRegion(olds, isInNew, old, pair.before);
            for (const ValueId output : olds.outputs(old)) {
                const ValueId same = output ? news.find(newGraph, olds.name(output)) : ValueId();
                if (!news.producer(same))
                    continue;
                pair.before.outputs.push_back(output);
                pair.after.outputs.push_back(same);
                isWhole = isWhole && gatherRegion(news, isInOld, news.producer(same), pair.after);
            }
            if ((!isWhole || !addTrials(pair)) && pair.isRewritten)
                noteUntried(now, "cannot be run by itself");
        }
    }

    bool addTrials(const RegionPair &pair)
    {
        const auto oldKey = m_before.maker.keyOf(pair.before);
        const auto newKey = m_after.maker.keyOf(pair.after);
        if (!oldKey || !newKey)
            return false;
        const auto [entry, isNew] = m_isTried.try_emplace({*oldKey, *newKey}, false);
        if (!isNew)
            return entry->second;
        const std::uint64_t most =
            pair.isRewritten ? mostElementsIfRewritten : mostElementsOtherwise;
        const SpecimenPlan oldPlan = m_before.maker.planOf(pair.before, most);
        const SpecimenPlan newPlan = m_after.maker.planOf(pair.after, most);
        std::vector<std::size_t> settings;
        std::ranges::set_intersection(oldPlan.settings, newPlan.settings,
                                      std::back_inserter(settings));
        if (settings.empty() || m_elements > mostElementsInAll)
            return false;
        const auto add = [&](RegionSide &side, const Region &region, const SpecimenPlan &plan) {
            proto::Trial &trial = m_trials.emplace_back();
            trial.set_model(side.maker.modelOf(region));
            trial.set_gives_elements(true);
            for (const std::size_t setting : settings | std::views::take(2)) {
                *trial.add_attempt() = plan.attemptAt(setting, randomPattern);
                m_elements += plan.elements[setting];
            }
        };
        add(m_before, pair.before, oldPlan);
        add(m_after, pair.after, newPlan);
        m_pairs.push_back(pair);
        entry->second = true;
        return true;
    }

    static Result<Evidence> judge(const proto::TrialResult &before, const proto::TrialResult &after)
    {
        Evidence evidence{Evidence::Kind::Unknown, "did not run by itself before the edit"};
        if (after.has_load_failure() || after.has_crashed())
            return Evidence{Evidence::Kind::Unknown, "does not run in ONNX Runtime"};
        for (const auto &[old, now] : std::views::zip(before.run(), after.run())) {
            if (old.has_failure() ||
                (now.has_failure() && refusalOf(now.failure()) != Refusal::Invalid))
                continue;
            if (now.has_failure())
                return Evidence{Evidence::Kind::Different,
                                "it ran before, and now fails: " + plainMessageOf(now.failure())};
            for (const auto &[oldOutput, newOutput] : std::views::zip(old.output(), now.output())) {
                TRY_ASSIGN(const auto difference,
                           differenceBeyondRounding(valueOfOutput(oldOutput, nullptr),
                                                    valueOfOutput(newOutput, nullptr), {}));
                if (difference)
                    return Evidence{Evidence::Kind::Different,
                                    "its results would change: " + *difference};
            }
            evidence.kind = Evidence::Kind::Same;
        }
        return evidence;
    }

    RegionSide m_before;
    RegionSide m_after;
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, bool> m_isTried;
    std::vector<RegionPair> m_pairs;
    std::vector<proto::Trial> m_trials; // two for each pair
    std::uint64_t m_elements = 0;
    std::string m_doubt;
};

} // namespace

Result<Evidence> compareRegions(const Analysis &before, const Analysis &after,
                                const Progress &progress)
{
    return RegionComparison(before, after).run(progress);
}

} // namespace smith
