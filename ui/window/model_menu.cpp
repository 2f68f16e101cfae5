#include "ui/window/model_menu.h"

#include "core/edit/kinds.h"
#include "core/edit/target.h"
#include "core/history/recipe.h"
#include "core/model/summary.h"
#include "ui/editing/requests.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/document_page.h"

#include <QFileDialog>

namespace smith {
namespace {

const Model &modelOf(DocumentPage &page)
{
    return *page.document().model();
}

std::vector<NodePath> selectedPaths(DocumentPage &page)
{
    return locateNodes(modelOf(page), page.document().selection().nodes);
}

bool hasNodes(DocumentPage &page)
{
    return !page.document().selection().nodes.empty();
}

bool hasOneNode(DocumentPage &page)
{
    return page.document().selection().nodes.size() == 1;
}

bool hasOneThing(DocumentPage &page)
{
    return hasOneNode(page) || !page.document().selection().value.empty();
}

bool hasAnything(DocumentPage &page)
{
    return hasNodes(page) || hasOneThing(page);
}

// The position of the selected value among the main graph's inputs or outputs.
std::optional<std::size_t> placeIn(DocumentPage &page, SharedList<ValueInfo> Graph::*list)
{
    const Selection &selection = page.document().selection();
    const Graph &graph = *modelOf(page).graph;
    const auto found = selection.graph == graph.id && !selection.value.empty()
                           ? positionsNamed(graph.*list, selection.value)
                           : std::vector<std::size_t>();
    return found.empty() ? std::nullopt : std::optional(found.front());
}

bool isInterface(DocumentPage &page)
{
    return placeIn(page, &Graph::inputs) || placeIn(page, &Graph::outputs);
}

// The values that leave the selection, or that enter it. A selected value does both.
Result<proto::Extract> boundary(DocumentPage &page)
{
    const Selection &selection = page.document().selection();
    if (hasNodes(page))
        return boundaryOf(modelOf(page), targetOf(modelOf(page), selectedPaths(page)));
    if (const auto value = chosenValue(page.document()); !value || !value->graph.isMain())
        return fail(ErrorCode::Refused, "this takes a value or nodes of the main graph");
    proto::Extract both;
    both.add_input()->set_name(selection.value);
    both.add_output(selection.value);
    return both;
}

using EditSource = std::function<Result<>(DocumentPage &, Edit &)>;

std::function<void(DocumentPage &)> running(const EditSource &fill)
{
    return [fill](DocumentPage &page) {
        Edit edit;
        if (const auto filled = fill(page, edit); filled)
            page.surgeon().run(edit);
        else
            tell(&page, "The model was not changed", asSentence(filled.error().message));
    };
}

std::function<void(DocumentPage &)>
asking(const std::function<std::optional<EditRequest>(DocumentPage &)> &requestFor)
{
    return [requestFor](DocumentPage &page) {
        if (auto request = requestFor(page))
            EditDialog(*std::move(request), page.document(), page.window()).exec();
    };
}

Result<> endHere(DocumentPage &page, Edit &edit)
{
    return boundary(page).transform([&](const proto::Extract &cut) {
        *edit.mutable_extract()->mutable_output() = cut.output();
    });
}

Result<> startHere(DocumentPage &page, Edit &edit)
{
    return boundary(page).transform(
        [&](const proto::Extract &cut) { *edit.mutable_extract()->mutable_input() = cut.input(); });
}

Result<> keepSelection(DocumentPage &page, Edit &edit)
{
    *edit.mutable_extract()->mutable_keep() = targetOf(modelOf(page), selectedPaths(page));
    return {};
}

Result<> exposeSelection(DocumentPage &page, Edit &edit)
{
    return boundary(page).transform([&](const proto::Extract &cut) {
        *edit.mutable_add_outputs()->mutable_value() = cut.output();
    });
}

Result<> unlistSelection(DocumentPage &page, Edit &edit)
{
    proto::Interface &names = *edit.mutable_remove_from_interface();
    *(placeIn(page, &Graph::outputs) ? names.add_output() : names.add_input()) =
        page.document().selection().value;
    return {};
}

Result<> moveInInterface(bool isUp, DocumentPage &page, Edit &edit)
{
    const Graph &graph = *modelOf(page).graph;
    const bool isOutput = placeIn(page, &Graph::outputs).has_value();
    const auto infos =
        isOutput ? graph.outputs | std::ranges::to<std::vector>() : realInputs(graph);
    auto names = infos | std::views::transform(&ValueInfo::name) | std::ranges::to<std::vector>();
    const auto at = static_cast<std::size_t>(
        std::ranges::find(names, page.document().selection().value) - names.begin());
    if (const std::size_t other = isUp ? at - 1 : at + 1; at < names.size() && other < names.size())
        std::swap(names[at], names[other]);
    proto::Interface &order = *edit.mutable_reorder_interface();
    (isOutput ? order.mutable_output() : order.mutable_input())->Add(names.begin(), names.end());
    return {};
}

Result<> removeSelection(bool bypasses, DocumentPage &page, Edit &edit)
{
    *edit.mutable_remove_nodes()->mutable_target() = targetOf(modelOf(page), selectedPaths(page));
    if (bypasses)
        edit.mutable_remove_nodes()->set_bypass(true);
    return {};
}

template <proto::Nothing *(Edit::*Kind)()>
Result<> plainEdit(DocumentPage & /*page*/, Edit &edit)
{
    (edit.*Kind)();
    return {};
}

std::optional<EditRequest> renaming(DocumentPage &page)
{
    if (const auto paths = selectedPaths(page); !paths.empty())
        return renameNodeRequest(modelOf(page), paths.front());
    return chosenValue(page.document())
        .transform(std::bind_front(renameValueRequest, std::cref(modelOf(page))));
}

void applyRecipe(DocumentPage &page)
{
    const QString path = QFileDialog::getOpenFileName(
        &page, "Apply a recipe", pathText(page.document().storage().path.parent_path()),
        "Recipes (*.textproto *.txtpb);;All files (*)");
    if (!path.isEmpty())
        running([&](DocumentPage &, Edit &edit) {
            return readRecipe(toPath(path)).transform([&](const proto::Recipe &recipe) {
                edit = editOf(recipe);
            });
        })(page);
}

void exportRecipe(DocumentPage &page)
{
    Document &document = page.document();
    const auto path = askForNewFile(
        &page, "Export the edits as a recipe", document.storage().path.parent_path(),
        pathText(toPath(document.title()).stem()) + "-edits", {"Recipes (*.textproto)"});
    if (!path)
        return;
    page.surgeon().job().start(
        [steps = document.history().stepsSinceOpening() | std::ranges::to<std::vector>(), path,
         storage = document.storage()](const Progress &) {
            return writeRecipe(steps, *path, storage);
        },
        [&page, path](const Result<> &written) {
            if (written)
                Q_EMIT page.document().announced("Saved " + pathText(path->filename()));
            else
                tell(&page, "The recipe was not saved", asSentence(written.error().message));
        });
}

} // namespace

std::vector<std::vector<SurgeryCommand>> surgeryCommands()
{
    using Page = DocumentPage;
    const auto onNodes = [](const auto &requestFor) {
        return asking([requestFor](Page &page) {
            const auto paths = selectedPaths(page);
            return paths.empty() ? std::nullopt
                                 : std::optional(requestFor(page.document().model(), paths));
        });
    };
    return {
        {{"endHere", "&End the Model Here", running(endHere), hasAnything},
         {"startHere", "&Start the Model Here", running(startHere), hasAnything},
         {"keepSelection", "&Keep Only the Selection", running(keepSelection), hasNodes}},
        {{"insertNode", "&Insert a Node After…", asking([](Page &page) {
              return chosenValue(page.document())
                  .transform(std::bind_front(insertRequest, page.document().model()));
          }),
          hasOneThing, Qt::CTRL | Qt::Key_N},
         {"replaceOperator", "Replace the &Operator…", onNodes(replaceRequest), hasNodes},
         {"rewire", "Re&wire an Input…",
          onNodes([](const Ref<Model> &model, std::span<const NodePath> paths) {
              return rewireRequest(*model, paths.front());
          }),
          hasOneNode},
         {"rename", "&Rename…", asking(renaming), hasOneThing, Qt::CTRL | Qt::SHIFT | Qt::Key_R},
         {"bypassNodes", "B&ypass", running(std::bind_front(removeSelection, true)), hasNodes,
          Qt::SHIFT | Qt::Key_Delete},
         {"deleteNodes", "&Delete", running(std::bind_front(removeSelection, false)), hasNodes,
          Qt::Key_Delete}},
        {{"changeBatch",
          "Change the &Batch Size…",
          asking([](Page &page) { return batchRequest(modelOf(page)); }),
          {},
          Qt::CTRL | Qt::Key_B},
         {"fixSizes", "&Fix Symbolic Sizes…",
          asking([](Page &page) { return sizesRequest(modelOf(page)); })},
         {"setInput", "Set an Input's &Type…", asking([](Page &page) {
              return inputTypeRequest(modelOf(page), page.document().selection().value);
          })},
         {"castInterface", "&Cast an Input or Output…", asking([](Page &page) {
              return castRequest(modelOf(page), page.document().selection().value);
          })}},
        {{"addOutput", "&Add as an Output", running(exposeSelection), hasAnything},
         {"unlist", "Remove the Input or Output", running(unlistSelection), isInterface},
         {"moveUp", "Move the Input or Output &Up", running(std::bind_front(moveInInterface, true)),
          isInterface},
         {"moveDown", "Move the Input or Output Dow&n",
          running(std::bind_front(moveInInterface, false)), isInterface}},
        {{"prune", "&Prune What No Output Needs", running(plainEdit<&Edit::mutable_prune>)},
         {"sortNodes", "Sort the Nodes", running(plainEdit<&Edit::mutable_sort_nodes>)},
         {"nameNodes", "Make Node Names Uni&que", running(plainEdit<&Edit::mutable_name_nodes>)},
         {"setVersion", "Change the Opset or IR &Version…",
          asking([](Page &page) { return versionRequest(modelOf(page)); })}},
        {{"applyRecipe", "App&ly a Recipe…", applyRecipe},
         {"exportRecipe", "E&xport the Edits as a Recipe…", exportRecipe,
          [](Page &page) { return page.document().history().position() > 0; }}},
    };
}

} // namespace smith
