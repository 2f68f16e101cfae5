// The simplifier as an edit, and as a step after other edits.
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/simplify/simplify.h"
#include "core/transform/simplify/simplify.pb.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

namespace {

Result<std::vector<RecordId>> recordIdsOf(const Model &model, const proto::NodeSelection &selection)
{
    const GraphIndex index(model);
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, selection));
    return std::vector(std::from_range, nodes | std::views::transform([&](NodeId node) {
                                            return index.node(node).id;
                                        }));
}

Result<Applied> simplifyAsAsked(const Ref<Model> &model, const proto::Simplify &edit,
                                const EditSteps &steps)
{
    SimplifyOptions options{.skippedPasses = {std::from_range, edit.skip()}};
    if (edit.has_select()) {
        TRY_ASSIGN(options.selection, recordIdsOf(*model, edit.select()));
    }
    if (edit.has_leave()) {
        TRY_ASSIGN(options.leftAlone, recordIdsOf(*model, edit.leave()));
    }
    TRY_ASSIGN(Simplified result, simplify(model, options, steps));
    Applied applied{result.model, std::move(result.changes), std::move(result.report)};
    applied.changes.dropErased(model->lastId);
    if (applied.model != model)
        applied.guarantees = {{Guarantee::SameResults, model, applied.model}};
    return applied;
}
REGISTER_EDIT(simplifyAsAsked);

Listing listPasses()
{
    Listing rows;
    for (const SimplifyPass &pass : simplifyPasses())
        rows.push_back({std::string(pass.name), std::string(pass.summary)});
    return rows;
}
REGISTER_LISTING(proto::Simplify, listPasses);

} // namespace

Result<Applied> tidyNewNodes(const Ref<Model> &model, std::vector<RecordId> nodes,
                             const EditSteps &steps)
{
    TRY_ASSIGN(Simplified result, simplify(model, tidyingOptions(std::move(nodes)), steps));
    return Applied{result.model, std::move(result.changes)};
}

} // namespace smith
