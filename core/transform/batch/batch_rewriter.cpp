#include "core/transform/batch/batch_rewriter.h"

#include "core/base/text.h"
#include "core/model/tensor/tensor_values.h"

#include <QtNumeric>

namespace smith {
namespace {

Ref<Tensor> integerList(const Tensor &like, const Dims &numbers)
{
    return withValues(like,
                      {&int64Type(), {std::ssize(numbers)}, {numbers.begin(), numbers.end()}});
}

// New lists of sizes are made once and shared. Their nodes need only the input, and go first.
class BatchRewriter
{
public:
    BatchRewriter(GraphEditor &editor, const BatchChange &change)
        : m_editor(editor),
          m_change(change),
          m_start(editor.before(editor.nodes(editor.mainGraph()).front()))
    {}

    Result<> run(const BatchPlan &plan)
    {
        std::map<std::string_view, std::vector<const BatchRewrite *>> byInput;
        for (const BatchRewrite &rewrite : plan.rewrites)
            byInput[m_editor.name(inputOf(rewrite))].push_back(&rewrite);
        for (const auto &[name, rewrites] : byInput) {
            if (replaceInPlace(rewrites))
                continue;
            for (const BatchRewrite *rewrite : rewrites)
                TRY(redirect(*rewrite));
        }
        return {};
    }

private:
    ValueId inputOf(const BatchRewrite &rewrite) const
    {
        return m_editor.input(rewrite.node, rewrite.slot);
    }

    std::optional<Dims> asNumbers(BatchSizes list) const
    {
        if (list.perSample &&
            (!m_change.newSize || qMulOverflow(list.sizes[*list.perSample], *m_change.newSize,
                                               &list.sizes[*list.perSample])))
            return std::nullopt;
        return list.sizes;
    }

    // This works where all the readers of a stored list want the same numbers.
    bool replaceInPlace(std::span<const BatchRewrite *const> rewrites)
    {
        const BatchRewrite &first = *rewrites.front();
        const auto agrees = [&](const BatchRewrite *rewrite) {
            return rewrite->kind == BatchRewrite::Kind::Replace && rewrite->sizes == first.sizes;
        };
        const Ref<Tensor> old = m_editor.denseTensor(inputOf(first));
        const auto numbers = asNumbers(first.sizes);
        if (!old || !numbers || m_editor.isFeedable(inputOf(first)) ||
            rewrites.size() != m_editor.useCount(inputOf(first)) ||
            !std::ranges::all_of(rewrites, agrees))
            return false;
        m_editor.setTensor(inputOf(first), integerList(*old, *numbers));
        return true;
    }

    Result<> redirect(const BatchRewrite &rewrite)
    {
        const ValueId old = inputOf(rewrite);
        if (rewrite.kind == BatchRewrite::Kind::Replace &&
            m_editor.constancy(old) != Constancy::Constant)
            return fail(
                ErrorCode::Refused,
                "{}: its sizes, {}, rest on an input's default, which a caller may override; "
                "remove that weight from the inputs first",
                m_editor.label(rewrite.node), inQuotes(m_editor.name(old)));
        const Place place = m_editor.before(rewrite.node);
        ValueId value = listFor(rewrite.sizes);
        if (rewrite.kind == BatchRewrite::Kind::Broadcast) {
            value = addNode(place, "Expand", {old, value});
        } else if (rewrite.kind == BatchRewrite::Kind::Scale) {
            Dims divisors = rewrite.sizes.sizes;
            divisors[*rewrite.sizes.perSample] = m_change.oldSize;
            value = addNode(
                place, "Mul",
                {m_change.oldSize == 1 ? old : addNode(place, "Div", {old, listFor({divisors})}),
                 value});
        }
        m_editor.setInput(rewrite.node, rewrite.slot, value);
        return {};
    }

    ValueId listFor(const BatchSizes &list)
    {
        ValueId &value = m_lists[list];
        if (value)
            return value;
        if (const auto numbers = asNumbers(list))
            return value = m_editor.constant(m_start, formatted("batch_sizes_{}", m_lists.size()),
                                             integerList({}, *numbers));
        if (!m_batchSize)
            m_batchSize = addNode(m_start, "Gather",
                                  {addNode(m_start, "Shape", {m_change.inputs.front().value}),
                                   listFor({{m_change.inputs.front().axis}})});
        const auto at = list.sizes.begin() + static_cast<std::ptrdiff_t>(*list.perSample);
        ValueIds parts{*at == 1 ? m_batchSize
                                : addNode(m_start, "Mul", {m_batchSize, listFor({{*at}})})};
        if (at != list.sizes.begin())
            parts.insert(parts.begin(), listFor({Dims(list.sizes.begin(), at)}));
        if (at + 1 != list.sizes.end())
            parts.push_back(listFor({Dims(at + 1, list.sizes.end())}));
        return value = addNode(m_start, "Concat", parts, {makeAttribute("axis", std::int64_t{0})});
    }

    ValueId addNode(Place place, OpKey op, ValueIds inputs,
                    std::vector<Ref<Attribute>> attributes = {})
    {
        return m_editor.output(m_editor.create(
            place, {op, std::move(inputs), formatted("batch_{}_{}", op.name, ++m_nodeCount),
                    std::move(attributes)}));
    }

    GraphEditor &m_editor;
    const BatchChange &m_change;
    const Place m_start;
    std::map<BatchSizes, ValueId> m_lists;
    ValueId m_batchSize;
    std::size_t m_nodeCount = 0;
};

} // namespace

Result<> rewriteForBatch(GraphEditor &editor, const BatchChange &change, const BatchPlan &plan)
{
    return plan.rewrites.empty() ? Result<>() : BatchRewriter(editor, change).run(plan);
}

} // namespace smith
