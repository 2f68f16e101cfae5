#include "ui/editing/menu_items.h"

#include "ui/editing/amendments.h"
#include "ui/editing/edit_dialog.h"
#include "ui/editing/join_dialog.h"
#include "ui/editing/simplify_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

namespace {

Result<> triggerNow(const MenuItem &item, const Selection &selection, Document &document,
                    QWidget *parent)
{
    const proto::MenuItem &declared = *item.declared;
    const Selected selected{document.model(),
                            locateNodes(*document.model(), selection.nodes),
                            {0, selection.graph, selection.value}};
    if (declared.needs() != proto::MenuItem::NOTHING &&
        selected.nodes.size() != selection.nodes.size())
        return fail(ErrorCode::NoMatch, "an earlier edit has removed what was selected");
    if (declared.id() == "simplify") {
        openDialog(new SimplifyDialog(selected, document, parent));
    } else if (declared.id() == "join") {
        askForFile(parent, "Choose the model that comes after this one",
                   document.storage().path.parent_path(), modelFileFilter(),
                   [&document, parent](const Path &path) { joinFile(path, document, parent); });
    } else if (declared.has_dialog()) {
        TRY_ASSIGN(EditRequest request, requestFor(item, selected, document));
        openBeside(new EditDialog(std::move(request), document, parent));
    } else {
        TRY_ASSIGN(const Edit edit, item.makeEdit(selected));
        return document.submit({edit, Submission::Origin::Command});
    }
    return {};
}

} // namespace

Result<EditRequest> requestFor(const MenuItem &item, const Selected &selected,
                               const Document &document)
{
    static const std::map<std::string, Amendment *> amendments{{"insertNode", amendInsert},
                                                               {"replaceOperator", amendReplace},
                                                               {"rewire", amendRewire},
                                                               {"rename", amendRename},
                                                               {"changeBatch", amendBatch},
                                                               {"fixSizes", amendSizes},
                                                               {"setInput", amendInputType},
                                                               {"freeze", amendFreeze},
                                                               {"setVersion", amendVersion},
                                                               {"fitTarget", amendFit},
                                                               {"replacePattern", amendPattern},
                                                               {"expandNodes", amendExpand},
                                                               {"fuse", amendFuse}};
    TRY_ASSIGN(EditRequest request, declaredRequest(item, selected, document));
    if (const auto amendment = amendments.find(item.declared->id()); amendment != amendments.end())
        TRY(amendment->second(request, selected, document));
    return request;
}

bool isAvailable(const MenuItem &item, const Document &document)
{
    const Selection &selection = document.selection();
    const Graph &graph = *document.model()->graph;
    const auto isIn = [&](const auto &list) {
        return !selection.value.empty() && !positionsNamed(list, selection.value).empty();
    };
    switch (item.declared->needs()) {
    case proto::MenuItem::ANYTHING:
        return !selection.nodes.empty() || !selection.value.empty();
    case proto::MenuItem::SOME_NODES:
        return !selection.nodes.empty();
    case proto::MenuItem::ONE_NODE:
        return selection.nodes.size() == 1;
    case proto::MenuItem::ONE_THING:
        return selection.nodes.size() == 1 || !selection.value.empty();
    case proto::MenuItem::INPUT_OR_OUTPUT:
        return selection.graph == graph.id && (isIn(graph.inputs) || isIn(graph.outputs));
    case proto::MenuItem::INPUT:
        return selection.graph == graph.id && isIn(graph.inputs);
    case proto::MenuItem::COMPUTED_VALUE:
        return selection.nodes.size() == 1 ||
               (!selection.value.empty() && !isIn(graph.inputs) && !isIn(graph.initializers));
    case proto::MenuItem::NOTHING:
        break;
    }
    return true;
}

void trigger(const MenuItem &item, Document &document, QWidget *parent)
{
    // Earlier edits may rename or move what is selected, so the edit is made when they are done.
    document.edits().afterEdits([item, &document, parent, selection = document.selection()] {
        if (const Result<> done = triggerNow(item, selection, document, parent); !done)
            tell(parent, "The model was not changed", asSentence(done.error().message));
    });
}

} // namespace smith
