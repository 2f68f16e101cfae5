// The edits that are made of other edits.
#pragma once

#include "core/transform/framework/apply.h"

namespace smith {

/// What they work with.
struct EditSteps
{
    const Progress &progress;
    Analyzer analyzer;

    Result<Ref<Analysis>> analysisOf(const Ref<Model> &model) const
    {
        return analyzer(model, progress);
    }

    /// Each adds one step to `whole`, or leaves it as it is and fails.
    Result<> add(Applied &whole, const Edit &edit) const
    {
        TRY_ASSIGN(Applied step, smith::apply(whole.model, edit, progress, analyzer));
        whole.append(std::move(step));
        return {};
    }
    Result<> add(Applied &whole, const GraphChange &change) const
    {
        TRY_ASSIGN(Applied step, applyChange(whole.model, change, progress, analyzer));
        whole.append(std::move(step));
        return {};
    }
};

inline Edit opsetEdit(std::int64_t opset)
{
    Edit edit;
    edit.mutable_set_version()->set_opset(opset);
    return edit;
}

inline Edit irVersionEdit(std::int64_t version)
{
    Edit edit;
    edit.mutable_set_version()->set_ir(version);
    return edit;
}

Result<Applied> join(const Ref<Model> &model, const proto::Join &edit, const EditSteps &steps);
Result<Applied> paste(const Ref<Model> &model, const proto::Paste &edit, const EditSteps &steps);
Result<Applied> fit(const Ref<Model> &model, const proto::Fit &edit, const EditSteps &steps);
Result<Applied> changePrecision(const Ref<Model> &model, const proto::ChangePrecision &edit,
                                const EditSteps &steps);

} // namespace smith
