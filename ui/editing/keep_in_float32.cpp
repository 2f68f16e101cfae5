#include "ui/editing/keep_in_float32.h"

#include "core/base/text.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/precision/precision.pb.h"

namespace smith {

bool isLastStepAConversion(const Document &document)
{
    const History &history = document.history();
    return history.steps()[history.position()].edit.get<proto::ChangePrecision>() != nullptr;
}

void keepSelection(Document &document)
{
    const History &history = document.history();
    const Model &before = *history.beforeLastEdit();
    const std::vector<NodePath> nodes = locateNodes(before, document.selection().nodes);
    if (!isLastStepAConversion(document) || nodes.empty()) {
        Q_EMIT document.announced("Select a node that was there before the conversion");
        return;
    }
    Edit edit = history.steps()[history.position()].edit;
    *edit.as<proto::ChangePrecision>().add_keep() = selectionOf(before, nodes);
    const std::string subject =
        nodes.size() == 1 ? nodeLabel(before, nodes.front()) : counted(nodes.size(), "node");
    std::ignore = document.submit(
        {.edit = edit,
         .origin = Submission::Origin::Command,
         .revised = document.model(),
         .summaryOfRevision = formatted("Kept {} out of the {} conversion", subject,
                                        edit.get<proto::ChangePrecision>()->type())});
}

} // namespace smith
