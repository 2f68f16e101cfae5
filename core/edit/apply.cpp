#include "core/edit/apply.h"

#include "core/edit/kinds.h"

namespace smith {
namespace {

Result<Changes> dispatch(Model &model, const Edit &edit, const Progress &progress,
                         const AnalysisBefore &analysis)
{
    switch (edit.kind_case()) {
    case Edit::kSetParameters:
        return setParameters(model, edit.set_parameters());
    case Edit::kUnsetParameters:
        return unsetParameters(model, edit.unset_parameters());
    case Edit::kSetMetadata:
        return setMetadata(model, edit.set_metadata());
    case Edit::kSetDocString:
        return setDocString(model, edit.set_doc_string());
    case Edit::kSetTensor:
        return setTensor(model, edit.set_tensor(), progress);
    case Edit::kSetNodeText:
        return setNodeText(model, edit.set_node_text());
    case Edit::kExtract:
        return extract(model, edit.extract(), analysis);
    case Edit::kSetInput:
        return setInput(model, edit.set_input(), analysis, progress);
    case Edit::kSetBatch:
        return setBatch(model, edit.set_batch(), analysis);
    case Edit::kSetDim:
        return setDim(model, edit.set_dim());
    case Edit::kRenameValue:
        return renameValue(model, edit.rename_value());
    case Edit::kRenameNode:
        return renameNode(model, edit.rename_node());
    case Edit::kAddOutputs:
        return addOutputs(model, edit.add_outputs(), analysis);
    case Edit::kRemoveFromInterface:
        return removeFromInterface(model, edit.remove_from_interface());
    case Edit::kReorderInterface:
        return reorderInterface(model, edit.reorder_interface());
    case Edit::kReplaceOperator:
        return replaceOperator(model, edit.replace_operator());
    case Edit::kRemoveNodes:
        return removeNodes(model, edit.remove_nodes());
    case Edit::kSetVersion:
        return setVersion(model, edit.set_version(), progress);
    case Edit::kCastInterface:
        return castInterface(model, edit.cast_interface());
    case Edit::kInsertNode:
        return insertNode(model, edit.insert_node());
    case Edit::kRewire:
        return rewire(model, edit.rewire());
    case Edit::kPrune:
        return prune(model);
    case Edit::kSortNodes:
        return sortNodes(model);
    case Edit::kNameNodes:
        return nameNodes(model);
    case Edit::kAll:
    case Edit::KIND_NOT_SET:
        break;
    }
    return fail(ErrorCode::Refused, "the edit is empty");
}

} // namespace

Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress,
                      const Analyzer &analyzer)
{
    if (edit.has_all()) {
        Applied all{model, {}};
        const auto &parts = edit.all().edit();
        for (const auto &[index, part] : parts | std::views::enumerate) {
            TRY(progress.advance(0, 0));
            auto next = apply(all.model, part, progress, analyzer);
            if (!next)
                return parts.size() == 1
                           ? next
                           : failIn(std::format("edit {} of {}", index + 1, parts.size()),
                                    next.error());
            all.model = next->model;
            all.changes.append_range(next->changes | std::views::as_rvalue);
        }
        return all;
    }
    const auto copy = std::make_shared<Model>(*model);
    TRY_ASSIGN(Changes changes, dispatch(*copy, edit, progress, [&] {
                   return analyzer ? analyzer(model, progress) : analyze(model, progress);
               }));
    const bool isChanged = std::ranges::any_of(changes, &Change::isEffective);
    return Applied{isChanged ? copy : model, std::move(changes)};
}

} // namespace smith
