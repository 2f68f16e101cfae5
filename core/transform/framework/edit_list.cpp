// The edit that makes other edits in order.
#include "core/transform/framework/registry.h"
#include "proto/edits.pb.h"

#include <ranges>

namespace smith {

namespace {

Result<Applied> applyAll(const Ref<Model> &model, const proto::EditList &list,
                         const EditSteps &steps)
{
    Applied all{model};
    std::vector<Edit> replayable;
    for (const auto &[index, part] : list.edit() | std::views::enumerate) {
        TRY(steps.progress.advance(0, 0));
        auto next = apply(all.model, Edit::unwrap(part), steps.progress, steps.analyzer);
        if (!next)
            return list.edit_size() == 1
                       ? next
                       : failIn(formatted("edit {} of {}", index + 1, list.edit_size()),
                                next.error());
        replayable.push_back(std::move(next->replayable));
        all.append(*std::move(next));
    }
    all.replayable = Edit::inOrder(replayable);
    return all;
}
REGISTER_EDIT(applyAll);

bool holdsOneQuickEdit(const proto::EditList &list)
{
    return list.edit_size() == 1 && isQuick(Edit::unwrap(list.edit(0)));
}
REGISTER_QUICK(holdsOneQuickEdit);

} // namespace

} // namespace smith
