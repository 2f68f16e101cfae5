#include "core/runtime/compare/batch_runs.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/runtime/compare/batch_slices.h"
#include "core/runtime/compare/paired_runs.h"
#include "core/runtime/inputs/inputs.h"

namespace smith {
namespace {

class BatchRuns
{
    using Kind = Finding::Kind;

public:
    BatchRuns(const Ref<Model> &before, const Ref<Model> &after, const Progress &progress)
        : m_before(before), m_after(after), m_index(*after), m_quiet{progress.stop}
    {}

    Result<Finding> run() const
    {
        if (drawsRandomNumbers(m_index))
            return Finding{Kind::Unknown, "the model draws random numbers"};
        const auto inputs = makeLargerBatch();
        TRY(m_quiet.advance(0, 0));
        if (!inputs)
            return Finding{Kind::Unknown, inputs.error().message};
        const std::set<std::int64_t> starts{0, m_many - m_few};
        std::vector<NamedValues> slices;
        for (const std::int64_t start : starts) {
            TRY_ASSIGN(slices.emplace_back(),
                       samplesOfInputs(inputs->values, m_pairing, start, m_few));
        }
        const Ref<Model> &larger = m_isGrown ? m_after : m_before;
        const Ref<Model> &smaller = m_isGrown ? m_before : m_after;
        TRY_ASSIGN(const auto outcomes,
                   runSides({larger, {&inputs->values, 1}, boundedRun(*larger)},
                            {smaller, slices, boundedRun(*smaller)}, m_quiet));
        for (const auto &[start, part] : std::views::zip(starts, outcomes.second)) {
            TRY_ASSIGN(Finding finding, judge(outcomes.first.front(), part, start));
            if (finding.kind != Kind::Same)
                return finding;
        }
        if (m_few == m_many)
            return Finding{Kind::Same, formatted("a batch of {} gives the same results", m_few)};
        return Finding{Kind::Same,
                       formatted("each sample gives the same in a batch of {} as in one of {}",
                                 m_pairing.newSize, m_pairing.oldSize)};
    }

private:
    // Each sample has padding of its own, so that one that takes its neighbour's mask shows.
    Result<RunInputs> makeLargerBatch() const
    {
        constexpr double mostInputElements = 1U << 25U;
        const std::vector<WantedInput> wanted = wantedInputs(m_isGrown ? m_after : m_before);
        InputChoices choices{.style = {Padding::Right}};
        double elements = 0;
        for (const WantedInput &input : wanted) {
            if (const auto axis = m_pairing.axes.find(input.declaration->name());
                axis != m_pairing.axes.end()) {
                if (const auto name =
                        openSizeName(*input.declaration, static_cast<int>(axis->second)))
                    choices.sizes[*name] = m_many;
            }
            double count = 1;
            for (const Dimension &size :
                 input.declaration->proto().type().tensor_type().shape().dim())
                count *= std::max(static_cast<double>(size.dim_value()), 1.0);
            elements += count;
        }
        if (elements > mostInputElements)
            return fail(ErrorCode::Refused, "a batch of that size is too large to try");
        return makeInputs(wanted, choices, m_quiet);
    }

    // A list of integers that has not grown may be the batch size itself.
    bool mayBeSizes(const RunValue &all, const RunValue &some) const
    {
        return m_few != m_many && all.kind == RunValue::Kind::Tensor &&
               all.tensor.type->isInteger() && all.tensor.dims.size() <= 1 &&
               all.tensor.dims == some.tensor.dims &&
               std::ranges::any_of(m_index.allNodes(), [&](NodeId node) {
                   return factsOf(m_index.node(node).key()).has(Trait::ReadsOnlyShape);
               });
    }

    Result<Finding> judge(RunOutcome whole, RunOutcome part, std::int64_t start) const
    {
        for (auto &&[all, some] : std::views::zip(whole.values, part.values)) {
            TRY_ASSIGN(all.value,
                       mayBeSizes(all.value, some.value)
                           ? some.value
                           : samplesOfOutput(all.value, some.value, start, m_few, m_many));
        }
        if (!m_isGrown)
            std::swap(whole, part);
        TRY_ASSIGN(const ComparedRun run, compareRuns(part, whole, roundingOfWhole(m_index)));
        return run.finding(m_index);
    }

    const Ref<Model> &m_before;
    const Ref<Model> &m_after;
    const GraphIndex m_index;
    const Progress m_quiet;
    const BatchPairing m_pairing = pairBatches(*m_before, *m_after);
    const bool m_isGrown = m_pairing.newSize >= m_pairing.oldSize;
    const std::int64_t m_few = std::min(m_pairing.oldSize, m_pairing.newSize);
    const std::int64_t m_many = std::max(m_pairing.oldSize, m_pairing.newSize);
};

} // namespace

Result<Finding> compareSampleBySample(const Ref<Model> &before, const Ref<Model> &after,
                                      const Progress &progress)
{
    return BatchRuns(before, after, progress).run();
}

} // namespace smith
