#include "ui/text/text_panel.h"

#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/model/scope.h"
#include "ui/jobs/job_bar.h"
#include "ui/text/node_editor.h"
#include "ui/text/text_viewer.h"
#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QShortcut>
#include <QToolButton>

namespace smith {
namespace {

// A value is its weight or its producer, with what the graph declares of it.
Graph partForValue(const Model &model, const GraphPath &path, const std::string &name)
{
    const auto definition = findDefinition(model, {path, graphAt(model, path).nodes.size()}, name);
    const Graph &graph = graphAt(model, definition ? definition->graph : path);
    Graph part;
    const auto take = [&](auto list) {
        for (const std::size_t position : positionsNamed(graph.*list, name))
            (part.*list).append((graph.*list)[position]);
    };
    take(&Graph::initializers);
    take(&Graph::sparseInitializers);
    std::ranges::for_each(std::array{&Graph::inputs, &Graph::outputs, &Graph::valueInfos}, take);
    if (definition && definition->kind == Definition::Kind::Node)
        part.nodes.append(graph.nodes[definition->position]);
    return part;
}

Result<std::string> textOfSelection(const Model &model, const Selection &selection,
                                    TextFormat format, const Progress &progress)
{
    if (const auto paths = locateNodes(model, selection.nodes); !paths.empty())
        return readableText(model, paths, format, progress);
    const auto graph = selection.graph == 0 ? std::nullopt : locateGraph(model, selection.graph);
    if (!graph)
        return readableText(model, format, progress);
    return readableText(selection.kind == Selection::Kind::Value
                            ? partForValue(model, *graph, selection.value)
                            : graphAt(model, *graph),
                        format, progress);
}

// Letter case is ignored for ASCII.
std::vector<std::size_t> findInText(const std::string &text, const std::string &word,
                                    const Progress &progress)
{
    const auto lower = [](char byte) {
        return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    };
    const std::boyer_moore_horspool_searcher searcher(
        word.begin(), word.end(), [&](char byte) { return static_cast<std::size_t>(lower(byte)); },
        [&](char a, char b) { return lower(a) == lower(b); });
    std::vector<std::size_t> offsets;
    for (auto found = searcher(text.begin(), text.end());
         !word.empty() && found.first != text.end() && !progress.stop.stop_requested();
         found = searcher(found.second, text.end()))
        offsets.push_back(static_cast<std::size_t>(found.first - text.begin()));
    return offsets;
}

} // namespace

TextPanel::TextPanel(Document &document)
    : m_document(document),
      m_scope(new QComboBox),
      m_format(new QComboBox),
      m_find(new QLineEdit),
      m_matchCount(plainLabel({}, "dim")),
      m_edit(makeToolButton("edit", "Edit the Node as Text…",
                            [this] { editNodeAsText(m_document, window()); })),
      m_viewer(new TextViewer)
{
    m_scope->setAccessibleName("Scope");
    m_scope->addItems({"Selection", "Whole model"});
    m_format->setAccessibleName("Format");
    m_format->addItems({"Protobuf text", "JSON", "onnxtxt"}); // as TextFormat has them
    m_find->setAccessibleName("Find in the text");
    m_find->setPlaceholderText("Find");
    m_find->setToolTip("Enter goes to the next match, Shift+Enter to the one before");
    m_find->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_matchCount->setObjectName("matchCount");
    QHBoxLayout *bar = makeBar();
    for (QWidget *part :
         std::initializer_list<QWidget *>{m_scope, m_format, m_find, m_matchCount, m_edit})
        bar->addWidget(part, part == m_find ? 1 : 0);
    auto *jobBar = new JobBar(m_textJob);
    jobBar->setText("Writing the text");
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar->parentWidget());
    layout->addWidget(jobBar);
    layout->addWidget(m_viewer, 1);
    setFocusProxy(m_viewer);

    connect(&document, &Document::modelChanged, this, &TextPanel::invalidate);
    connect(&document, &Document::selectionChanged, this, &TextPanel::invalidate);
    for (const QComboBox *box : {m_scope, m_format})
        connect(box, &QComboBox::activated, this, &TextPanel::invalidate);
    connect(m_find, &QLineEdit::textChanged, this, &TextPanel::search);
    for (const auto &[modifier, direction] :
         {std::pair{Qt::NoModifier, 1}, {Qt::ShiftModifier, -1}}) {
        const auto step = [this, direction] { stepToMatch(direction); };
        new QShortcut(QKeyCombination(modifier, Qt::Key_F3), this, step,
                      Qt::WidgetWithChildrenShortcut);
        for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Enter})
            new QShortcut(QKeyCombination(modifier, key), m_find, step, Qt::WidgetShortcut);
    }
    new QShortcut(Qt::Key_Escape, m_find, [this] { m_viewer->setFocus(); }, Qt::WidgetShortcut);
}

bool TextPanel::beginSearch()
{
    if (m_find->hasFocus())
        return false;
    m_find->setFocus();
    m_find->selectAll();
    return true;
}

void TextPanel::refresh()
{
    m_edit->setEnabled(m_document.selection().nodes.size() == 1);
    const Subject subject{m_document.model(),
                          m_scope->currentIndex() == 0 ? m_document.selection() : Selection(),
                          m_format->currentIndex()};
    const Subject before = std::exchange(m_subject, subject);
    if (before == subject)
        return;
    m_textJob.start(
        [subject](const Progress &progress) {
            return textOfSelection(*subject.model, subject.selection,
                                   static_cast<TextFormat>(subject.format), progress)
                .transform([](std::string text) {
                    return std::make_shared<const RowedText>(std::move(text));
                });
        },
        [this, keepsPlace = before.selection == subject.selection &&
                            before.format == subject.format](const Result<Ref<RowedText>> &text) {
            if (!text)
                m_subject = {};
            m_viewer->setText(text ? *text
                                   : std::make_shared<RowedText>("# " + text.error().message),
                              keepsPlace);
            search();
        });
}

void TextPanel::search()
{
    m_matches.clear();
    m_viewer->setHighlight(m_find->text());
    m_searchJob.start(
        [text = m_viewer->text(), word = m_find->text().toStdString()](const Progress &progress) {
            return findInText(text->text, word, progress);
        },
        [this](std::vector<std::size_t> matches) {
            m_matches = std::move(matches);
            const auto next = std::ranges::lower_bound(m_matches, m_viewer->firstVisibleOffset());
            m_match =
                next == m_matches.end() ? 0 : static_cast<std::size_t>(next - m_matches.begin());
            showMatch();
        });
}

void TextPanel::stepToMatch(int direction)
{
    if (m_matches.empty())
        return;
    m_match = (m_match + (direction > 0 ? 1 : m_matches.size() - 1)) % m_matches.size();
    showMatch();
}

void TextPanel::showMatch()
{
    m_matchCount->setVisible(!m_find->text().isEmpty());
    m_matchCount->setText(m_matches.empty() ? "No match"
                                            : toQt(formatted("{} of {}", grouped(m_match + 1),
                                                             grouped(m_matches.size()))));
    if (!m_matches.empty())
        m_viewer->select({m_matches[m_match], m_find->text().toStdString().size()});
}

} // namespace smith
