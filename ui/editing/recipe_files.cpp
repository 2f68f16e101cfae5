#include "ui/editing/recipe_files.h"

#include "core/transform/history/recipe.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QFileDialog>

namespace smith {

void applyRecipe(Document &document, QWidget *parent)
{
    const QString path = QFileDialog::getOpenFileName(
        parent, "Apply a recipe", pathText(document.storage().path.parent_path()),
        "Recipes (*.textproto *.txtpb);;All files (*)");
    if (path.isEmpty())
        return;
    if (const auto recipe = readRecipe(toPath(path)); recipe)
        std::ignore =
            document.submit({.edit = editOf(*recipe),
                             .origin = Submission::Origin::Command,
                             .sources = {.privacy = privacyOfRecipe(*recipe, toPath(path))}});
    else
        tell(parent, "The model was not changed", asSentence(recipe.error().message));
}

void exportRecipe(Document &document, Job &job, QWidget *parent)
{
    const auto path = askForNewFile(
        parent, "Export the edits as a recipe", document.storage().path.parent_path(),
        pathText(toPath(document.title()).stem()) + "-edits", {"Recipes (*.textproto)"});
    if (!path)
        return;
    job.start(
        [edits = recordedEdits(document.history().stepsSinceOpening()), path,
         storage = document.storage()](const Progress &progress) {
            return writeRecipe(edits, *path, storage, ExistingRecipe::Replace, progress);
        },
        [&document, parent, path](const Result<> &written) {
            if (written)
                Q_EMIT document.announced("Saved " + pathText(path->filename()));
            else if (written.error().code != ErrorCode::Cancelled)
                tell(parent, "The recipe was not saved", asSentence(written.error().message));
        });
}

} // namespace smith
