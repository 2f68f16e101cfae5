#include "ui/problems/problems_panel.h"

#include "core/base/text.h"
#include "core/edit/pruning.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QScrollBar>

namespace smith {
namespace {

constexpr int nodeIdRole = Qt::UserRole + 100;
constexpr int commandRole = nodeIdRole + 1;
constexpr std::size_t mostProblemRows = 1000;

} // namespace

ProblemsPanel::ProblemsPanel(Document &document) : m_document(document)
{
    setObjectName("problems");
    setAccessibleName("Problems");
    setItemDelegate(new RowDelegate(this));
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(&document, &Document::assessed, this, [this] {
        m_unneeded.clear();
        refresh();
        m_job.start(
            [model = m_document.model()](const Progress &) {
                Model copy = *model;
                return dropUnneeded(copy);
            },
            [this](const Pruned &pruned) {
                m_unneeded = pruned.isEmpty() ? "" : describePruned(pruned);
                refresh();
            });
    });
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(this, signal, this, [this](const QListWidgetItem *row) {
            if (const QString command = row->data(commandRole).toString(); !command.isEmpty())
                triggerCommand(*this, command);
        });
    }
    connect(this, &QListWidget::itemSelectionChanged, this,
            [this] { selectNodeOf(selectedItems().value(0)); });
    connect(this, &QListWidget::itemClicked, this, &ProblemsPanel::selectNodeOf);
    connect(this, &QListWidget::itemActivated, this, &ProblemsPanel::selectNodeOf);
    refresh();
}

void ProblemsPanel::selectNodeOf(const QListWidgetItem *row)
{
    if (row == nullptr || row->data(commandRole).isValid())
        return;
    const RecordId node = row->data(nodeIdRole).toUInt();
    m_document.select(node != 0 ? Selection::ofNodes({node}) : Selection());
}

void ProblemsPanel::addRow(const QIcon &symbol, RecordId node, const QString &text,
                           const QString &label)
{
    auto *row = new QListWidgetItem(symbol, label.isEmpty() ? text : label + "  —  " + text, this);
    row->setData(IndentRole, 1);
    row->setData(nodeIdRole, node);
    row->setToolTip(asToolTip((label + "\n" + text).trimmed()));
}

void ProblemsPanel::refresh()
{
    const QSignalBlocker blocker(this);
    const int scroll = verticalScrollBar()->value();
    const auto addNote = [this](const QIcon &symbol, const std::string &text) {
        addRow(symbol, 0, toQt(text), {});
        item(count() - 1)->setData(ToneRole, static_cast<int>(RowTone::Dim));
        item(count() - 1)->setFlags(Qt::NoItemFlags);
    };
    clear();
    const Ref<Assessment> assessment = m_document.assessment();
    if (!assessment) {
        addNote({}, "Checking…");
        return;
    }
    const auto addFix = [this](const std::string &text, const char *command) {
        addRow(icon("edit", &Theme::accent), 0, toQt(text), {});
        item(count() - 1)->setData(ToneRole, static_cast<int>(RowTone::Link));
        item(count() - 1)->setData(commandRole, command);
    };
    for (const auto &[kind, text, command] :
         {std::tuple{"name", "Make the node names unique", "nameNodes"},
          {"order", "Sort the nodes", "sortNodes"}}) {
        if (std::ranges::contains(assessment->problems, kind, &Problem::kind))
            addFix(text, command);
    }
    for (const Problem &problem : assessment->problems | std::views::take(mostProblemRows))
        addRow(severityIcon(problem.severity == Severity::Error), problem.node,
               asSentence(problem.message), toQt(problem.nodeLabel));
    if (assessment->problems.size() > mostProblemRows)
        addNote({}, std::format("and {} more, which the check command lists",
                                grouped(assessment->problems.size() - mostProblemRows)));
    if (assessment->problems.empty())
        addNote(icon("check"), "No problems.");
    if (!m_unneeded.empty())
        addFix(std::format("Prune {} that no output needs", m_unneeded), "prune");
    for (const Correction &correction : assessment->corrections | std::views::take(mostProblemRows))
        addRow(
            icon("info", &Theme::accent), correction.node,
            QString(m_document.history().isModified() ? "Saving corrects the " : "Corrected the ") +
                toQt(describeCorrection(correction)),
            {});
    if (assessment->corrections.size() > mostProblemRows)
        addNote({}, std::format("and {} more corrections",
                                grouped(assessment->corrections.size() - mostProblemRows)));
    doItemsLayout();
    verticalScrollBar()->setValue(scroll);
}

QString problemCounts(const Problems &problems)
{
    QStringList parts;
    for (const auto &[severity, noun] :
         {std::pair{Severity::Error, "error"}, {Severity::Warning, "warning"}}) {
        if (const std::size_t count = countOf(problems, severity); count > 0)
            parts.append(toQt(counted(count, noun)));
    }
    return parts.isEmpty() ? "No problems" : parts.join(", ");
}

} // namespace smith
