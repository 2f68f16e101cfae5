#include "core/edit/apply.h"

#include "core/edit/kinds.h"

namespace smith {
namespace {

Result<Changes> dispatch(Model &model, const Edit &edit, const Progress &progress)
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
    case Edit::kAll: {
        Changes changes;
        for (const Edit &part : edit.all().edit()) {
            TRY_ASSIGN(const Changes more, dispatch(model, part, progress));
            changes.append_range(more);
        }
        return changes;
    }
    case Edit::KIND_NOT_SET:
        break;
    }
    return fail(ErrorCode::Usage, "the edit is empty");
}

} // namespace

Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress)
{
    const auto copy = std::make_shared<Model>(*model);
    TRY_ASSIGN(Changes changes, dispatch(*copy, edit, progress));
    const bool isChanged = std::ranges::any_of(changes, &Change::isEffective);
    return Applied{isChanged ? copy : model, std::move(changes)};
}

} // namespace smith
