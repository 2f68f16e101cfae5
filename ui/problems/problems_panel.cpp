#include "ui/problems/problems_panel.h"

#include "core/base/text.h"
#include "core/model/graph/dead_code.h"
#include "core/model/summary.h"
#include "core/transform/targets/deployment_target.h"
#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QScrollBar>

namespace smith {
namespace {

// These roles hold positions in `m_subjects` and in `m_fixes`.
constexpr int subjectRole = Qt::UserRole + 100;
constexpr int fixRole = subjectRole + 1;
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
                GraphEditor editor(model);
                return eliminateDeadCode(editor);
            },
            [this](const DeadCode &dead) {
                m_unneeded = dead.isEmpty() ? "" : describeDeadCode(dead);
                refresh();
            });
    });
    connect(&document, &Document::saved, this, &ProblemsPanel::refresh);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(this, signal, this, [this](const QListWidgetItem *row) {
            if (const QVariant fix = row->data(fixRole); fix.isValid())
                std::ignore = m_document.submit(
                    {parseEdit(m_fixes[fix.toUInt()].edit).value(), Submission::Origin::Command});
        });
    }
    connect(this, &QListWidget::itemSelectionChanged, this,
            [this] { selectSubjectOf(selectedItems().value(0)); });
    connect(this, &QListWidget::itemClicked, this, &ProblemsPanel::selectSubjectOf);
    connect(this, &QListWidget::itemActivated, this, &ProblemsPanel::selectSubjectOf);
    refresh();
}

void ProblemsPanel::selectSubjectOf(const QListWidgetItem *row)
{
    if (row == nullptr || row->data(fixRole).isValid())
        return;
    const Subject subject = m_subjects[row->data(subjectRole).toUInt()];
    if (subject.node != 0)
        m_document.select(Selection::ofNodes({subject.node}));
    else
        m_document.select(subject.value.empty() ? Selection()
                                                : Selection::ofValue(subject.graph, subject.value));
}

void ProblemsPanel::addRow(const QIcon &symbol, const Subject &subject, const QString &text,
                           const QString &label)
{
    auto *row = new QListWidgetItem(symbol, label.isEmpty() ? text : label + "  —  " + text, this);
    row->setData(IndentRole, 1);
    row->setData(subjectRole, static_cast<uint>(m_subjects.size()));
    m_subjects.push_back(subject);
    row->setToolTip(asToolTip((label + "\n" + text).trimmed()));
}

void ProblemsPanel::refresh()
{
    const QSignalBlocker blocker(this);
    const int scroll = verticalScrollBar()->value();
    const auto addNote = [this](const QIcon &symbol, const std::string &text) {
        addRow(symbol, {}, toQt(text), {});
        item(count() - 1)->setData(ToneRole, static_cast<int>(RowTone::Dim));
        item(count() - 1)->setFlags(Qt::NoItemFlags);
    };
    clear();
    m_subjects.clear();
    m_fixes.clear();
    const Ref<Assessment> assessment = m_document.assessment();
    if (!assessment) {
        addNote({}, "Checking…");
        return;
    }
    const auto addFix = [this](const Fix &fix) {
        addRow(icon("edit", &Theme::accent), {}, toQt(fix.title), {});
        item(count() - 1)->setData(ToneRole, static_cast<int>(RowTone::Link));
        item(count() - 1)->setData(fixRole, static_cast<uint>(m_fixes.size()));
        m_fixes.push_back(fix);
    };
    for (const Problem &problem : assessment->problems | std::views::take(mostProblemRows)) {
        addRow(severityIcon(problem.severity == Severity::Error), problem.subject,
               asSentence(problem.message), toQt(problem.nodeLabel));
        if (problem.fix && !std::ranges::contains(m_fixes, problem.fix->title, &Fix::title))
            addFix(*problem.fix);
    }
    if (assessment->problems.size() > mostProblemRows)
        addNote({}, formatted("and {} more, which the check command lists",
                              grouped(assessment->problems.size() - mostProblemRows)));
    if (assessment->problems.empty())
        addNote(icon("check"),
                m_document.target()
                    ? formatted("No problems, and nothing that {} is known to reject.",
                                printable(m_document.target()->facts.title()))
                    : "No problems.");
    if (const std::size_t count = weightInputs(*assessment->analysis->model->graph).size();
        count > 0) {
        addFix({formatted("Take {} off the inputs, so that runtimes treat them as constants",
                          counted(count, "weight")),
                "remove_from_interface { weights: true }"});
    }
    if (!m_unneeded.empty())
        addFix({formatted("Prune {} that no output needs", m_unneeded), "prune {}"});
    for (const Correction &correction : assessment->corrections | std::views::take(mostProblemRows))
        addRow(
            icon("info", &Theme::accent), {correction.node},
            QString(m_document.history().isModified() ? "Saving corrects the " : "Corrected the ") +
                toQt(describeCorrection(correction)),
            {});
    if (assessment->corrections.size() > mostProblemRows)
        addNote({}, formatted("and {} more corrections",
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
