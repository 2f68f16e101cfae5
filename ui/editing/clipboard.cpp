#include "ui/editing/clipboard.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/graph/readable_values.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/compose/embed.h"
#include "core/transform/compose/snippet.h"
#include "core/transform/framework/node_selection.h"
#include "ui/editing/chosen_value.h"
#include "ui/editing/edit_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QClipboard>
#include <QMimeData>
#include <QPointer>

namespace smith {
namespace {

// Beside the nodes, the clipboard says who may not read the files that they are from.
constexpr const char *privacyMimeType = "application/x-onnxsmith-privacy";

QByteArray encodePrivacy(Privacy privacy)
{
    return QByteArray(privacy.isClosedToGroup ? "g" : "") + (privacy.isClosedToOthers ? "o" : "");
}

Privacy privacyOnClipboard(const QMimeData *data)
{
    const QByteArray closed = data != nullptr ? data->data(privacyMimeType) : QByteArray();
    return {closed.contains('g'), closed.contains('o')};
}

// A paste that follows at once has to wait for it.
QPointer<Job> &copyUnderWay()
{
    static QPointer<Job> job;
    return job;
}

Result<Edit> duplicateEdit(const Model &model, const GraphPath &graph, const Snippet &snippet)
{
    Edit edit;
    proto::Paste &paste = edit.as<proto::Paste>();
    paste.set_model(snippet.model);
    *paste.mutable_scope() = addressOf(model, graph);
    TRY_ASSIGN(const OpenedModel opened, openSnippet(paste, model));
    for (const Ref<ValueInfo> &input : opened.model->graph->inputs) {
        proto::Connection &read = *paste.add_read();
        read.set_input(input->name());
        read.set_value(input->name());
    }
    return edit;
}

// If several nodes are selected, such as a module, the wire is the last one's output.
std::optional<ChosenValue> selectedWire(const Document &document)
{
    const Selection &selection = document.selection();
    std::vector<NodePath> nodes = locateNodes(*document.model(), selection.nodes);
    std::erase_if(nodes, [graph = nodes.empty() ? GraphPath() : nodes.front().graph](
                             const NodePath &path) { return path.graph != graph; });
    if (nodes.size() > 1)
        nodes = {nodes.back()};
    return chosenValue({document.model(), nodes, {0, selection.graph, selection.value}});
}

struct PasteSite
{
    const GraphIndex &index;
    GraphId graph;
    ValueId wire;
    onnx::TypeProto wireType;

    bool fits(const Ref<ValueInfo> &end) const
    {
        return wire && findMismatch(end->proto().type(), wireType) == Mismatch::None;
    }
};

EditRequest pasteRequest(const Edit &blank, const Graph &snippet, const PasteSite &site)
{
    constexpr std::size_t mostListed = 100;
    const GraphIndex &index = site.index;
    const std::vector<ValueId> near =
        site.wire ? std::vector{site.wire} : index.declaredValues(site.graph, Role::Input);
    const std::vector<NodeId> readers(std::from_range, index.uses(site.wire) |
                                                           std::views::transform(&NodeSlot::node));
    QStringList names;
    for (const ValueId value :
         readableValues(index, site.graph, readers, near) | std::views::take(mostListed))
        names.append(toQt(index.name(value)));
    const std::vector<Ref<ValueInfo>> inputs = realInputs(snippet);
    const auto onWire = std::ranges::find_if(inputs, std::bind_front(&PasteSite::fits, &site));
    const bool isMain = site.graph == index.mainGraph();

    EditRequest request{"Paste", toQt(formatted("Say what the {} are to read.",
                                                snippet.nodes.size() == 1
                                                    ? "node's inputs"
                                                    : counted(snippet.nodes.size(), "node")))};
    request.blank = blank;
    for (const Ref<ValueInfo> &input : inputs) {
        const int place = request.blank.as<proto::Paste>().read_size();
        request.blank.as<proto::Paste>().add_read()->set_input(input->name());
        const bool hasNamesake = static_cast<bool>(index.find(site.graph, input->name()));
        request.fields.push_back(
            {.label = describeInterface(*input),
             .text = toQt(onWire != inputs.end() && *onWire == input
                              ? index.name(site.wire)
                              : (hasNamesake ? input->name() : std::string_view())),
             .placeholder = isMain ? "a new input of the model" : "a value",
             .suggestions = names,
             .fill = filling<proto::Paste>([place](proto::Paste &edit, const std::string &text) {
                 edit.mutable_read(place)->set_value(text);
             })});
    }
    EditField result{.label = "The result", .choices = {{"Nothing reads it yet"}}};
    if (isMain)
        result.choices.push_back(
            {"It is an output of the model",
             filling<proto::Paste>([](proto::Paste &edit) { edit.set_adds_outputs(true); })});
    if (site.wire)
        result.choices.push_back(
            {"It takes the place of " + displayName(index.name(site.wire)),
             filling<proto::Paste>([wire = std::string(index.name(site.wire))](proto::Paste &edit) {
                 edit.set_after(wire);
             })});
    if (!snippet.outputs.empty() && site.fits(snippet.outputs[0]))
        result.text = result.choices.back().text;
    request.fields.push_back(result);
    return request;
}

} // namespace

void copySelection(Document &document, AfterCopy then, QWidget *parent)
{
    const Ref<Model> model = document.model();
    const std::vector<NodePath> nodes = locateNodes(*model, document.selection().nodes);
    auto *job = new Job(&document);
    copyUnderWay() = job;
    job->start(
        [analyses = document.analyses(), model, nodes](const Progress &progress) {
            return analyses->analysisOf(model, progress)
                .and_then(
                    [&](const Ref<Analysis> &analysis) { return copyNodes(*analysis, nodes); });
        },
        [=, &document](const Result<Snippet> &snippet) {
            job->deleteLater();
            const auto duplicate = snippet.and_then([&](const Snippet &copy) {
                return then == AfterCopy::Duplicate
                           ? duplicateEdit(*model, nodes.front().graph, copy)
                           : Edit();
            });
            if (!duplicate)
                return tell(parent, "Nothing was copied", asSentence(duplicate.error().message));
            if (then == AfterCopy::Duplicate) {
                std::ignore = document.submit({*duplicate, Submission::Origin::Command});
                return;
            }
            auto *data = new QMimeData;
            data->setData(onnxMimeType, QByteArray::fromStdString(snippet->model));
            data->setData(privacyMimeType, encodePrivacy(sourcesOf(document.storage()).privacy));
            data->setText(toQt(snippet->text));
            QApplication::clipboard()->setMimeData(data);
            Q_EMIT document.announced(toQt("Copied " + counted(nodes.size(), "node")));
            if (then == AfterCopy::Remove) {
                Edit removal;
                *removal.as<proto::RemoveNodes>().mutable_target() = selectionOf(*model, nodes);
                removal.as<proto::RemoveNodes>().set_bypass(true);
                // What cannot be bypassed is deleted, after a question if that breaks the model.
                std::ignore = document.submit(
                    {.edit = removal,
                     .origin = Submission::Origin::Command,
                     .onFailure = [removal, &document](const Error &error) mutable {
                         removal.as<proto::RemoveNodes>().clear_bypass();
                         if (error.code != ErrorCode::Cancelled)
                             std::ignore = document.submit({removal, Submission::Origin::Command});
                     }});
            }
        });
}

void pasteInto(Document &document, const GraphPath &shown, QWidget *parent)
{
    if (const QPointer<Job> job = copyUnderWay(); job && job->isRunning()) {
        QObject::connect(
            job, &Job::runningChanged, &document,
            [&document, shown, parent] {
                document.edits().afterEdits(
                    [&document, shown, parent] { pasteInto(document, shown, parent); });
            },
            Qt::QueuedConnection);
        return;
    }
    const Ref<Model> model = document.model();
    const QMimeData *data = QApplication::clipboard()->mimeData();
    Edit edit;
    proto::Paste &paste = edit.as<proto::Paste>();
    if (data != nullptr && data->hasFormat(onnxMimeType))
        paste.set_model(data->data(onnxMimeType).toStdString());
    else
        paste.set_text(QApplication::clipboard()->text().toStdString());
    const Sources sources{.privacy = privacyOnClipboard(data)};
    const auto snippet = openSnippet(paste, *model);
    if (!snippet || snippet->model->graph->nodes.empty())
        return tell(parent, "The clipboard holds no nodes",
                    snippet ? "Copy some, or their text in ONNX's syntax."
                            : asSentence(snippet.error().message));

    const GraphIndex index(*model);
    const std::optional<ChosenValue> wire = selectedWire(document);
    const GraphPath &graph = wire ? wire->graph : shown;
    PasteSite site{index, index.graphAt(graph)};
    site.wire = wire ? index.find(site.graph, wire->name) : ValueId();
    if (site.wire && document.assessment())
        site.wireType = hostTypeOf(index, site.wire, *document.assessment()->analysis);
    if (!graph.isMain())
        *paste.mutable_scope() = addressOf(*model, graph);
    const Graph &body = *snippet->model->graph;
    const std::vector<Ref<ValueInfo>> inputs = realInputs(body);
    if (inputs.size() != 1 || body.outputs.empty() || !site.fits(inputs.front()) ||
        !site.fits(body.outputs[0])) {
        EditRequest request = pasteRequest(edit, body, site);
        request.sources = sources;
        openDialog(new EditDialog(std::move(request), document, parent));
        return;
    }
    paste.set_after(index.name(site.wire));
    std::ignore =
        document.submit({.edit = edit, .origin = Submission::Origin::Command, .sources = sources});
}

} // namespace smith
