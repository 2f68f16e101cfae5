#include "core/passes/batch/batch_rewriter.h"

#include "core/edit/constant_edits.h"
#include "core/model/reads.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_values.h"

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
    BatchRewriter(Model &model, const BatchChange &change)
        : m_model(model),
          m_change(change),
          m_before(model.graph),
          m_nodes(m_before->nodes | std::ranges::to<std::vector>())
    {}

    void run(const BatchPlan &plan)
    {
        std::map<std::string_view, std::vector<const BatchRewrite *>> byInput;
        for (const BatchRewrite &rewrite : plan.rewrites)
            byInput[m_nodes[rewrite.node]->input(rewrite.slot)].push_back(&rewrite);
        absl::flat_hash_map<std::string_view, std::size_t> readers;
        const std::function<void(std::string_view)> count = [&](std::string_view name) {
            ++readers[name];
        };
        for (const Ref<Node> &node : m_before->nodes) {
            if (!byInput.empty())
                forEachRead(*node, count);
        }
        std::ranges::for_each(m_before->outputs, count, &ValueInfo::name);
        m_producers = producersOf(*m_before);

        std::vector<ConstantName> released;
        for (const auto &[name, rewrites] : byInput) {
            const auto agrees = [&](const BatchRewrite *rewrite) {
                return rewrite->kind == BatchRewrite::Kind::Replace &&
                       rewrite->sizes == rewrites.front()->sizes;
            };
            if (rewrites.size() == readers[name] && std::ranges::all_of(rewrites, agrees) &&
                replaceInPlace(std::string(name), rewrites.front()->sizes))
                continue;
            released.push_back({m_before->id, std::string(name)});
            for (const BatchRewrite *rewrite : rewrites)
                redirect(*rewrite);
        }

        std::vector<Ref<Node>> nodes = std::move(m_added[SIZE_MAX]);
        for (std::size_t position = 0; position < m_nodes.size(); ++position) {
            if (const auto added = m_added.find(position); added != m_added.end())
                nodes.append_range(added->second);
            nodes.push_back(std::move(m_nodes[position]));
        }
        changeGraph(m_model, {},
                    [&](Graph &graph) { graph.nodes = SharedList<Node>(std::move(nodes)); });
        removeUnusedConstants(m_model, released);
    }

private:
    std::optional<Dims> asNumbers(BatchSizes list) const
    {
        if (list.perSample &&
            (!m_change.newSize || qMulOverflow(list.sizes[*list.perSample], *m_change.newSize,
                                               &list.sizes[*list.perSample])))
            return std::nullopt;
        return list.sizes;
    }

    bool replaceInPlace(const std::string &name, const BatchSizes &list)
    {
        const auto numbers = asNumbers(list);
        if (const auto producer = m_producers.find(name);
            numbers && producer != m_producers.end()) {
            Ref<Node> &node = m_nodes[producer->second];
            const auto old = constantOutput(*node);
            if (!old || !std::holds_alternative<Ref<Tensor>>(*old))
                return false;
            node = changedCopy(*node, [&](Node &copy) {
                copy.attributes.front() = constantAttribute(
                    *copy.attributes.front(), integerList(*std::get<Ref<Tensor>>(*old), *numbers));
            });
            return true;
        }
        const auto positions = numbers ? positionsNamed(m_model.graph->initializers, name)
                                       : std::vector<std::size_t>();
        if (!positions.empty())
            changeGraph(m_model, {}, [&](Graph &graph) {
                graph.initializers.replace(
                    positions.back(), integerList(*graph.initializers[positions.back()], *numbers));
            });
        return !positions.empty();
    }

    void redirect(const BatchRewrite &rewrite)
    {
        const std::string old(m_nodes[rewrite.node]->input(rewrite.slot));
        std::string name = listFor(rewrite.sizes);
        if (rewrite.kind == BatchRewrite::Kind::Broadcast) {
            name = addNode(rewrite.node, "Expand", {old, name});
        } else if (rewrite.kind == BatchRewrite::Kind::Scale) {
            Dims divisors = rewrite.sizes.sizes;
            divisors[*rewrite.sizes.perSample] = m_change.oldSize;
            name = addNode(rewrite.node, "Mul",
                           {m_change.oldSize == 1
                                ? old
                                : addNode(rewrite.node, "Div", {old, listFor({divisors})}),
                            name});
        }
        m_nodes[rewrite.node] = changedCopy(*m_nodes[rewrite.node], [&](Node &node) {
            node.mutableProto().set_input(static_cast<int>(rewrite.slot), name);
        });
    }

    std::string listFor(const BatchSizes &list)
    {
        std::string &name = m_lists[list];
        if (!name.empty())
            return name;
        if (const auto numbers = asNumbers(list)) {
            NodePath anywhere;
            return name =
                       addConstant(m_model, anywhere, std::format("batch_sizes_{}", m_lists.size()),
                                   *integerList({}, *numbers));
        }
        if (m_batchSize.empty())
            m_batchSize =
                addNode(SIZE_MAX, "Gather",
                        {addNode(SIZE_MAX, "Shape", {m_change.inputs.front()}), listFor({{0}})});
        const auto at = list.sizes.begin() + static_cast<std::ptrdiff_t>(*list.perSample);
        std::vector<std::string> parts{
            *at == 1 ? m_batchSize : addNode(SIZE_MAX, "Mul", {m_batchSize, listFor({{*at}})})};
        if (at != list.sizes.begin())
            parts.insert(parts.begin(), listFor({Dims(list.sizes.begin(), at)}));
        if (at + 1 != list.sizes.end())
            parts.push_back(listFor({Dims(at + 1, list.sizes.end())}));
        return name = addNode(SIZE_MAX, "Concat", parts);
    }

    std::string addNode(std::size_t before, const std::string &op,
                        const std::vector<std::string> &inputs)
    {
        auto node = std::make_shared<Node>();
        node->id = m_model.newId();
        std::string output = freshValueName(m_model, std::format("batch_{}_{}", op, ++m_nodeCount));
        node->mutableProto().set_op_type(op);
        node->mutableProto().mutable_input()->Add(inputs.begin(), inputs.end());
        node->mutableProto().add_output(output);
        if (op == "Concat")
            node->attributes.push_back(makeAttribute("axis", std::int64_t{0}));
        m_added[before].push_back(node);
        return output;
    }

    Model &m_model;
    const BatchChange &m_change;
    const Ref<Graph> m_before; // which the names point into
    std::vector<Ref<Node>> m_nodes;
    Producers m_producers;
    std::map<std::size_t, std::vector<Ref<Node>>> m_added; // before a position; SIZE_MAX for all
    std::map<BatchSizes, std::string> m_lists;
    std::string m_batchSize;
    std::size_t m_nodeCount = 0;
};

} // namespace

void rewriteForBatch(Model &model, const BatchChange &change, const BatchPlan &plan)
{
    if (!plan.rewrites.empty())
        BatchRewriter(model, change).run(plan);
}

} // namespace smith
