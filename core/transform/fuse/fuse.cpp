#include "core/transform/fuse/fuse.h"

#include "core/analysis/patterns/matcher.h"
#include "core/base/text.h"
#include "core/model/graph/substitute.h"
#include "core/transform/framework/registry.h"
#include "core/transform/fuse/fuse.pb.h"
#include "core/transform/fuse/fusions.h"
#include "core/transform/simplify/simplify.h"

namespace smith {
namespace {

struct FusedOperator
{
    std::string_view name;
    int since = 0;
    FusionRule *rule = nullptr;
};

const FusedOperator &operatorFor(BlockKind kind)
{
    static constexpr std::array<FusedOperator, blockTitles.size()> operators{
        {{"LayerNormalization", 17, fuseNorm},
         {"RMSNormalization", 23, fuseNorm},
         {"Gelu", 20, fuseActivation},
         {"Swish", 24, fuseActivation},
         {"HardSwish", 14, fuseActivation},
         {"RotaryEmbedding", 23, fuseRope},
         {"Attention", 23, fuseAttention},
         {}}};
    return operators[std::to_underlying(kind)];
}

} // namespace

std::string_view fusedOperatorName(BlockKind kind)
{
    return operatorFor(kind).name;
}

int opsetOfFusedOperator(BlockKind kind)
{
    return operatorFor(kind).since;
}

std::optional<double> Fusion::number(ValueId value) const
{
    double proven = 0;
    const auto data = known.provenData(value);
    return data && data->count() == 1 && data->readNumbers(0, {&proven, 1})
               ? proven
               : scalarOf(index, value);
}

Result<Report> fuseBlocks(GraphEditor &editor, std::span<const BlockKind> kinds,
                          const ChosenNodes &chosen, EditContext &context)
{
    TRY_ASSIGN(const Ref<Analysis> analysis, context.provenAnalysis());
    const KnownValues known(editor, *analysis);
    std::vector<Block> blocks;
    for (const GraphId graph : editor.graphs())
        blocks.append_range(findBlocks(editor, graph));
    std::map<BlockKind, std::size_t> fused;
    std::set<std::string> assumptions;
    std::map<std::pair<BlockKind, std::string>, std::size_t> left;
    for (std::size_t done = 0; const Block &block : blocks) {
        TRY(context.progress.advance(done++, blocks.size()));
        const FusedOperator &target = operatorFor(block.kind);
        const auto isOffered = [&](NodeId node) {
            return !editor.isErased(node) && analysis->reached(editor.node(node).id) &&
                   (!chosen || chosen->contains(node));
        };
        if (target.rule == nullptr || !std::ranges::contains(kinds, block.kind) ||
            !std::ranges::all_of(block.nodes, isOffered))
            continue;
        const std::int64_t opset = editor.opset(editor.graphOf(block.output)).value_or(0);
        Fusion fusion{editor, known, block, BodyBuilder(opset), {}, block.output};
        const auto result =
            opset < target.since
                ? cannotFuse(formatted("{} needs opset {}; convert the model to that first",
                                       target.name, target.since))
                : target.rule(fusion);
        if (!result) {
            ++left[{block.kind, result.error().message}];
            continue;
        }
        TRY(substitute(editor, {*fusion.body.finish({*result}),
                                editor.producer(fusion.output),
                                fusion.inputs,
                                {fusion.output}}));
        ++fused[block.kind];
        if (!fusion.assumption.empty())
            assumptions.insert(fusion.assumption);
    }
    context.guarantee = Guarantee::SameResults;
    context.followUp = tidyNewNodes;
    const auto describe = [](const auto &entry) {
        return formatted("{} {}", grouped(entry.second), operatorFor(entry.first).name);
    };
    Report report{fused.empty() ? remark("There is nothing to fuse")
                                : action("Fused " + joined(fused, ", ", describe))};
    for (const std::string &assumption : assumptions)
        report.push_back(remark("Assumed that " + assumption));
    for (const auto &[cause, count] : left)
        report.push_back(remark(
            formatted("Left {} {}: {}", grouped(count), titleOf(cause.first), cause.second)));
    return report;
}

namespace {

Result<Report> fuse(GraphEditor &editor, const proto::Fuse &edit, EditContext &context)
{
    TRY_ASSIGN(ChosenNodes chosen, chosenBy(editor, edit));
    if (edit.has_leave()) {
        TRY_ASSIGN(const std::vector<NodeId> left, resolveNodes(editor, edit.leave()));
        const std::vector<NodeId> all = editor.allNodes();
        chosen = chosen.value_or(ChosenNodes::value_type(all.begin(), all.end()));
        for (const NodeId node : left)
            chosen->erase(node);
    }
    const std::span fusable = std::span(blockTitles).first(std::to_underlying(BlockKind::Linear));
    std::vector<BlockKind> kinds;
    for (const std::string_view name :
         edit.only().empty() ? std::vector(std::from_range, fusable)
                             : std::vector<std::string_view>(std::from_range, edit.only())) {
        const auto title = std::ranges::find_if(fusable, std::bind_front(equalIgnoringCase, name));
        if (title == fusable.end())
            return fail(ErrorCode::NoMatch, "{} is no block that can be fused; those are {}",
                        inQuotes(name), joined(fusable, ", "));
        kinds.push_back(static_cast<BlockKind>(title - fusable.begin()));
    }
    return fuseBlocks(editor, kinds, chosen, context);
}
REGISTER_EDIT(fuse);

} // namespace

} // namespace smith
