#include "core/transform/framework/edit_steps.h"

#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"

namespace smith {

Result<Applied> EditSteps::change(const Ref<Model> &model, const GraphChange &change) const
{
    GraphEditor editor(model);
    std::optional<Result<Ref<Analysis>>> analysis;
    const auto analyzeOnce = [&] {
        if (!analysis)
            analysis = analysisOf(model);
        return *analysis;
    };
    EditContext context{.progress = progress, .analysis = analyzeOnce, .provenAnalysis = [&] {
                            return analysisOf(withoutDefaults(model));
                        }};
    TRY_ASSIGN(Report report, change(editor, context));
    TRY(progress.advance(0, 0));
    TRY_ASSIGN(Committed committed, editor.commit());
    Applied applied{.model = committed.model,
                    .changes = std::move(committed.changes),
                    .report = std::move(report),
                    .attachments = std::move(context.attachments),
                    .variant = context.variant,
                    .alternative = std::move(context.alternative)};
    if (applied.model == model)
        return applied;
    if (context.followUp != nullptr) {
        TRY_ASSIGN(Applied further,
                   context.followUp(applied.model, applied.changes.created, *this));
        applied.append(std::move(further));
        applied.changes.dropErased(model->lastId);
    }
    if (context.guarantee != Guarantee::Nothing)
        applied.guarantees = {
            {context.guarantee, model, applied.model, context.acceptsOtherResults}};
    return applied;
}

Result<> EditSteps::add(Applied &whole, const Edit &edit) const
{
    TRY_ASSIGN(Applied step, smith::apply(whole.model, edit, progress, analyzer));
    whole.append(std::move(step));
    return {};
}

Result<> EditSteps::add(Applied &whole, const GraphChange &change) const
{
    TRY_ASSIGN(Applied step, this->change(whole.model, change));
    whole.append(std::move(step));
    return {};
}

Ref<Model> withoutDefaults(const Ref<Model> &model)
{
    const std::vector<Ref<ValueInfo>> defaulted = weightInputs(*model->graph);
    if (model->proto().ir_version() < 4 || defaulted.empty())
        return model;
    NameSet names;
    for (const Ref<ValueInfo> &input : defaulted)
        names.insert(input->name());
    return changedCopy(*model, [&](Model &copy) {
        changeGraph(copy, {}, [&](Graph &graph) {
            const auto dropFrom = [&]<class T>(SharedList<T> &list) {
                list = SharedList<T>(list | std::views::filter([&](const Ref<T> &weight) {
                                         return !names.contains(weight->name());
                                     }) |
                                     std::ranges::to<std::vector>());
            };
            dropFrom(graph.initializers);
            dropFrom(graph.sparseInitializers);
        });
    });
}

} // namespace smith
