#include "core/runtime/compare/divergence.h"

#include "core/model/graph/topological_order.h"
#include "core/runtime/piecewise_run.h"

namespace smith {
namespace {

using Counterpart = ModelDiff::Counterpart;
using Comparisons = absl::flat_hash_map<std::string_view, Comparison>; // by the new name

constexpr std::size_t mostSuspectedValues = 512;

class DivergenceSearch
{
public:
    DivergenceSearch(const RunPair &pair, std::span<const std::string> outputs,
                     const Progress &progress)
        : m_pair(pair), m_index(*pair.diff.after), m_outputs(outputs), m_progress(progress)
    {
        Upstream relevant(m_index);
        for (const std::string &output : outputs)
            relevant.add(valueNamed(output));
        for (const Counterpart &value : pair.diff.counterparts) {
            if (outputs.empty() || relevant.contains(valueNamed(value.after)))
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
        if (!divergence && !m_outputs.empty() && producerOf(m_outputs.front()))
            divergence = divergenceAt(m_outputs.front(), "its value is now the output");
        return divergence;
    }

private:
    enum class Until : std::uint8_t { End, Difference };

    ValueId valueNamed(std::string_view name) const
    {
        return m_index.find(m_index.mainGraph(), name);
    }
    NodeId producerOf(std::string_view value) const { return m_index.producer(valueNamed(value)); }
    bool isChanged(NodeId node) const { return m_changed.contains(m_index.node(node).id); }

    bool dependsOn(std::string_view value, std::string_view earlier) const
    {
        Upstream upstream(m_index);
        for (const ValueId read : m_index.reads(producerOf(value)))
            upstream.add(read);
        return upstream.contains(valueNamed(earlier));
    }

    Divergence divergenceAt(std::string_view value, std::string detail) const
    {
        const NodeId node = producerOf(value);
        return {m_index.node(node).id, m_index.label(node), std::move(detail),
                m_index.isRandom(node) && !isChanged(node)};
    }

    // The first changed node with another result, however slightly: a later node may only amplify
    // that. It gives way to a later one that starts from agreement again and does worse.
    Result<std::optional<Divergence>> amongChangedNodes()
    {
        std::vector<std::string_view> suspects;
        NameSet wanted;
        for (const Counterpart &value : m_values) {
            if (const NodeId node = producerOf(value.after);
                node && wanted.size() < mostSuspectedValues &&
                (isChanged(node) || m_index.isRandom(node))) {
                suspects.push_back(value.after);
                wanted.insert(value.after);
                for (const ValueId read : m_index.reads(node))
                    wanted.insert(m_index.name(read));
            }
        }
        const auto probed = m_values | std::views::filter([&](const Counterpart &value) {
                                return wanted.contains(value.after);
                            }) |
                            std::ranges::to<std::vector>();
        TRY_ASSIGN(const Comparisons found, compare(probed, Until::End));
        if (found.size() < probed.size())
            return std::nullopt;
        const auto differs = [&](std::string_view name) {
            return found.contains(name) && found.at(name).agreement() == Agreement::Different;
        };
        std::optional<std::string_view> blamed;
        for (const std::string_view suspect : suspects) {
            const bool startsFromAgreement =
                std::ranges::none_of(m_index.reads(producerOf(suspect)),
                                     [&](ValueId read) { return differs(m_index.name(read)); });
            if (!blamed && !startsFromAgreement)
                break; // the cause lies earlier, as in a body or a function
            if (!blamed ? differs(suspect) || found.at(suspect).unequal > 0
                        : startsFromAgreement && differs(suspect) &&
                              (!differs(*blamed) || dependsOn(suspect, *blamed)))
                blamed = suspect;
        }
        return blamed.transform([&](std::string_view value) {
            return divergenceAt(value, describeComparison(found.at(value)));
        });
    }

    Result<std::optional<Divergence>> amongAllValues()
    {
        TRY_ASSIGN(const Comparisons found, compare(m_values, Until::Difference));
        for (const Counterpart &value : m_values | std::views::take(found.size())) {
            if (const Comparison &comparison = found.at(value.after);
                comparison.agreement() == Agreement::Different)
                return divergenceAt(value.after, describeComparison(comparison));
        }
        return std::nullopt;
    }

    // Compares the values as far as both models run.
    Result<Comparisons> compare(std::span<const Counterpart> values, Until until)
    {
        Comparisons found;
        const auto comparePiece = [&](const Piece &piece) -> Result<bool> {
            for (const auto &[value, old, now] :
                 std::views::zip(values.subspan(piece.first), piece.before, piece.after)) {
                TRY_ASSIGN(const Comparison one,
                           compareValues(old, now, m_pair.tolerance, m_progress));
                found[value.after] = one;
                if (until == Until::Difference && one.agreement() == Agreement::Different)
                    return false;
            }
            return true;
        };
        TRY(runInPieces({m_pair.diff.before, m_pair.oldInputs},
                        {m_pair.diff.after, m_pair.newInputs}, values, comparePiece, m_progress));
        return found;
    }

    const RunPair &m_pair;
    const GraphIndex m_index;
    std::span<const std::string> m_outputs;
    const Progress &m_progress;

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
