#include "core/run/promises/regions.h"

#include "core/analysis/trials/specimen.h"
#include "core/base/text.h"
#include "core/process/trial_runner.h"
#include "core/run/promises/region_pairs.h"
#include "core/tensor/attributes.h"

#include <random>

namespace smith {
namespace {

constexpr std::uint64_t mostElementsIfRewritten = 1U << 21U;
constexpr std::uint64_t mostElementsOtherwise = 1U << 17U;
constexpr std::uint64_t mostElementsInAll = 1U << 26U;

// One of the two snapshots.
struct RegionSide
{
    explicit RegionSide(const Analysis &made)
        : analysis(made), index(*made.model), maker(index, made)
    {}

    const Analysis &analysis;
    const GraphIndex index;
    SpecimenMaker maker;
};

struct RegionPair
{
    Region before;
    Region after;
    bool isRewritten = false; // otherwise only its operator has another version
    NodeId old;
    GraphId newGraph;
};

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

// A rewrite may have changed a weight, so no stand-in will do for it.
std::optional<std::string> storedBytes(const GraphIndex &index, const Region &region,
                                       const SpecimenPlan::Input &input)
{
    const auto tensor =
        index.storedTensor(index.find(index.graphOf(region.nodes.back()), input.name));
    const auto data = tensor ? dataOf(*tensor) : Failure(Error{});
    if (!data || !data->bytes)
        return std::nullopt;
    auto bytes = data->bytes->slice({0, data->bytes->size()});
    return bytes ? std::optional(*std::move(bytes)) : std::nullopt;
}

// ONNX Runtime then reads past the tensor, and gives other numbers each time.
bool reflectsTooFar(const RegionSide &side, const Region &region, std::size_t setting)
{
    const auto dimsOf = [&](ValueId value) {
        const Inferred *inferred = side.analysis.inferred(side.index, value);
        return inferred == nullptr || inferred->samples.empty()
                   ? Dims()
                   : inferred->samples[std::min(setting, inferred->samples.size() - 1)].dims;
    };
    return std::ranges::any_of(region.nodes, [&](NodeId node) {
        return side.index.node(node).is("Pad") &&
               attributeAs<std::string>(side.index.node(node), "mode") == "reflect" &&
               !std::ranges::equal(
                   dimsOf(side.index.input(node, 0)), dimsOf(side.index.output(node)),
                   [](std::int64_t size, std::int64_t padded) { return padded - size < size; });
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
        const std::vector<RegionPair> pairs = std::exchange(m_pairs, {});
        const auto results = runner.run(std::exchange(m_trials, {}));
        TRY(progress.advance(0, 0));
        if (!results)
            return Evidence{Evidence::Kind::Unknown, results.error().message};

        std::size_t compared = 0;
        for (const auto &[pair, both] : std::views::zip(pairs, *results | std::views::chunk(2))) {
            TRY_ASSIGN(Evidence evidence, judge(both[0], both[1]));
            evidence.node = m_after.index.node(pair.after.nodes.back()).id;
            if (evidence.kind == Evidence::Kind::Different && !agreesFromEarlier(pair, runner))
                return progress.advance(0, 0).transform([&] { return evidence; });
            compared += evidence.kind != Evidence::Kind::Unknown ? 1 : 0;
            if (evidence.kind == Evidence::Kind::Unknown && pair.isRewritten)
                noteUntried(pair.after.nodes.back(), evidence.text);
        }
        if (!m_doubt.empty() || compared == 0)
            return Evidence{Evidence::Kind::Unknown, m_doubt};
        return Evidence{Evidence::Kind::Same, counted(compared, "distinct part")};
    }

private:
    // A rewrite may rest on what an input is, as a table whose halves are equal. Random numbers are
    // not that.
    bool agreesFromEarlier(const RegionPair &pair, TrialRunner &runner)
    {
        constexpr int levels = 8;
        const GraphPair graphs{m_before.index, m_before.analysis, m_before.index.graphOf(pair.old),
                               m_after.index,  m_after.analysis,  pair.newGraph};
        auto regions = pair.isRewritten ? regionsFor(graphs, pair.old, levels) : std::nullopt;
        if (!regions || regions->first.nodes.size() == pair.before.nodes.size())
            return false;
        regions->first.keepsAllConstants = regions->second.keepsAllConstants = true;
        m_isTried.clear();
        m_elements = 0;
        const auto results = addTrials({regions->first, regions->second, true})
                                 ? runner.run(std::exchange(m_trials, {}))
                                 : Failure(Error{});
        const auto evidence =
            results.and_then([](const auto &both) { return judge(both[0], both[1]); });
        return evidence && evidence->kind == Evidence::Kind::Same;
    }

    void noteUntried(NodeId node, const std::string &cause)
    {
        if (m_doubt.empty())
            m_doubt = std::format("{} {}", m_after.index.label(node), cause);
    }

    void addRegionsOf(GraphId oldGraph, GraphId newGraph)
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
            auto regions = regionsFor(graphs, old);
            if (regions)

                regions->first.keepsAllConstants = regions->second.keepsAllConstants = isChanged;
            if ((!regions ||
                 !addTrials({regions->first, regions->second, isChanged, old, newGraph})) &&
                isChanged)
                noteUntried(now, "cannot be run by itself");
        }
    }

    // Each weight that the edit has made is tried, however like another it looks.
    std::vector<ValueId> newWeightsOf(const Region &region) const
    {
        std::vector<ValueId> weights;
        for (const NodeId node : region.nodes) {
            for (const ValueId input : m_after.index.inputs(node)) {
                if (const Ref<Tensor> tensor = input ? m_after.index.denseTensor(input) : nullptr;
                    tensor && tensor->newData)
                    weights.push_back(input);
            }
        }
        return weights;
    }

    bool addTrials(const RegionPair &pair)
    {
        const auto oldKey = m_before.maker.keyOf(pair.before);
        const auto newKey = m_after.maker.keyOf(pair.after);
        if (!oldKey || !newKey)
            return false;
        const auto [entry, isNew] = m_isTried.try_emplace(
            {*oldKey, absl::HashOf(*newKey, newWeightsOf(pair.after))}, false);
        if (!isNew)
            return entry->second;
        const std::uint64_t most =
            pair.isRewritten ? mostElementsIfRewritten : mostElementsOtherwise;
        SpecimenPlan oldPlan = m_before.maker.planOf(pair.before, most);
        SpecimenPlan newPlan = m_after.maker.planOf(pair.after, most);
        // Both need the same numbers, whichever node reads an input first.
        for (SpecimenPlan::Input &input : oldPlan.inputs) {
            if (const auto same =
                    std::ranges::find(newPlan.inputs, input.name, &SpecimenPlan::Input::name);
                same != newPlan.inputs.end())
                input.isArithmetic = same->isArithmetic = input.isArithmetic && same->isArithmetic;
        }
        std::vector<std::size_t> settings;
        std::ranges::set_intersection(oldPlan.settings, newPlan.settings,
                                      std::back_inserter(settings));
        std::erase_if(settings,
                      std::bind_front(reflectsTooFar, std::cref(m_before), std::cref(pair.before)));
        if (settings.empty() || m_elements > mostElementsInAll)
            return false;
        const auto add = [&](RegionSide &side, const Region &region, const SpecimenPlan &plan) {
            proto::Trial &trial = m_trials.emplace_back();
            trial.set_model(side.maker.modelOf(region));
            trial.set_gives_elements(true);
            for (const std::size_t setting : settings | std::views::take(2)) {
                *trial.add_attempt() =
                    plan.attemptAt(setting, [&](const SpecimenPlan::Input &input) {
                        return (pair.isRewritten ? storedBytes(side.index, region, input)
                                                 : std::nullopt)
                            .value_or(randomPattern(input));
                    });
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
