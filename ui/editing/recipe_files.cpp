#include "ui/editing/recipe_files.h"

#include "core/transform/history/recipe.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

void applyRecipe(Document &document, QWidget *parent)
{
    askForFile(
        parent, "Apply a recipe", document.storage().path.parent_path(),
        "Recipes (*.textproto *.txtpb);;All files (*)", [&document, parent](const Path &path) {
            if (const auto recipe = readRecipe(path); recipe)
                std::ignore =
                    document.submit({.edit = editOf(*recipe),
                                     .origin = Submission::Origin::Command,
                                     .sources = {.privacy = privacyOfRecipe(*recipe, path)}});
            else
                tell(parent, "The model was not changed", asSentence(recipe.error().message));
        });
}

void exportRecipe(Document &document, Job &job, QWidget *parent)
{
    const auto write = [&document, &job, parent](const Path &path, const QString &) {
        job.start(
            [edits = recordedEdits(document.history().stepsSinceOpening()), path,
             storage = document.storage()](const Progress &progress) {
                return writeRecipe(edits, path, storage, ExistingRecipe::Replace, progress);
            },
            [&document, parent, path](const Result<> &written) {
                if (written)
                    Q_EMIT document.announced("Saved " + pathText(path.filename()));
                else if (written.error().code != ErrorCode::Cancelled)
                    tell(parent, "The recipe was not saved", asSentence(written.error().message));
            });
    };
    askForNewFile(parent, "Export the edits as a recipe", document.storage().path.parent_path(),
                  pathText(toPath(document.title()).stem()) + "-edits", {"Recipes (*.textproto)"},
                  write);
}

} // namespace smith
