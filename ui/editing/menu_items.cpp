#include "ui/editing/menu_items.h"

#include "core/transform/catalog/selection_edits.h"
#include "ui/editing/build_requests.h"
#include "ui/editing/requests.h"
#include "ui/editing/simplify_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QFileDialog>

namespace smith {

namespace {

void triggerNow(const MenuItem &item, const Selection &selection, Document &document,
                QWidget *parent)
{
    const Selected selected{document.model(),
                            locateNodes(*document.model(), selection.nodes),
                            {0, selection.graph, selection.value}};
    if (item.needs != MenuItem::Needs::Nothing && selected.nodes.size() != selection.nodes.size()) {
        tell(parent, "The model was not changed", "An earlier edit has removed what was selected.");
    } else if (item.id == "simplify") {
        SimplifyDialog(selected, document, parent).exec();
    } else if (item.id == "join") {
        if (const QString path = QFileDialog::getOpenFileName(
                parent, "Choose the model that comes after this one",
                pathText(document.storage().path.parent_path()), modelFileFilter());
            !path.isEmpty())
            joinFile(toPath(path), document, parent);
    } else if (!item.make) {
        if (auto request = requestFor(item.id, selected, document))
            EditDialog(*std::move(request), document, parent).exec();
    } else if (const Result<Edit> edit = item.make(selected); edit) {
        std::ignore = document.submit({*edit, Submission::Origin::Command});
    } else {
        tell(parent, "The model was not changed", asSentence(edit.error().message));
    }
}

} // namespace

std::vector<std::vector<const MenuItem *>> menuSections()
{
    std::map<MenuItem::Section, std::vector<const MenuItem *>> sections;
    for (const CatalogEntry &entry : editCatalog()) {
        for (const MenuItem &item : entry.menuItems)
            sections[item.section].push_back(&item);
    }
    return sections | std::views::values | std::ranges::to<std::vector>();
}

bool isAvailable(const MenuItem &item, const Document &document)
{
    const Selection &selection = document.selection();
    switch (item.needs) {
    case MenuItem::Needs::Anything:
        return !selection.nodes.empty() || !selection.value.empty();
    case MenuItem::Needs::Nodes:
        return !selection.nodes.empty();
    case MenuItem::Needs::OneNode:
        return selection.nodes.size() == 1;
    case MenuItem::Needs::OneThing:
        return selection.nodes.size() == 1 || !selection.value.empty();
    case MenuItem::Needs::InputOrOutput:
        return isInputOrOutput(*document.model(), {0, selection.graph, selection.value});
    case MenuItem::Needs::Input:
        return selection.graph == document.model()->graph->id && !selection.value.empty() &&
               !positionsNamed(document.model()->graph->inputs, selection.value).empty();
    case MenuItem::Needs::Computed:
        return selection.nodes.size() == 1 ||
               (!selection.value.empty() &&
                positionsNamed(document.model()->graph->inputs, selection.value).empty() &&
                positionsNamed(document.model()->graph->initializers, selection.value).empty());
    case MenuItem::Needs::Nothing:
        break;
    }
    return true;
}

void trigger(const MenuItem &item, Document &document, QWidget *parent)
{
    // Earlier edits may rename or move what is selected, so the edit is made when they are done.
    document.edits().afterEdits([&item, &document, parent, selection = document.selection()] {
        triggerNow(item, selection, document, parent);
    });
}

} // namespace smith
