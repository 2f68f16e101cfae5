#include "ui/editing/simplify_dialog.h"

#include "core/base/text.h"
#include "core/io/writer.h"
#include "core/model/tensor_walk.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/simplify/simplify.pb.h"
#include "core/transform/simplify/simplify_passes.h"
#include "ui/charts/bar_chart.h"
#include "ui/document/document.h"
#include "ui/editing/edit_questions.h"
#include "ui/jobs/job_bar.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace smith {
namespace {

// Includes the weights in data files.
std::uint64_t bytesOnDisk(const Model &model)
{
    std::uint64_t bytes = encodeModel(model).transform(&Patchwork::size).value_or(0);
    forEachTensor(model, [&](const Tensor &tensor) {
        bytes += tensor.isExternal() ? rawSize(tensor.proto()).value_or(0) : 0;
    });
    return bytes;
}

// The operators that change most come first.
std::vector<BarChart::Bar> operatorBars(const Model &before, const Model &after)
{
    std::map<OpKey, std::pair<double, double>> counts;
    forEachNode(before, [&](const GraphPath &, std::size_t, const Node &node) {
        ++counts[node.key()].first;
    });
    forEachNode(after, [&](const GraphPath &, std::size_t, const Node &node) {
        ++counts[node.key()].second;
    });
    std::vector<BarChart::Bar> bars;
    for (const auto &[op, count] : counts) {
        const auto text = [](double number) {
            return toQt(grouped(static_cast<std::uint64_t>(number)));
        };
        bars.push_back({displayName(op.name), count.second,
                        count.first == count.second
                            ? text(count.first)
                            : text(count.first) + " → " + text(count.second),
                        categoryOf(op), count.first});
    }
    std::ranges::stable_sort(bars, std::greater(), [](const BarChart::Bar &bar) {
        return std::pair(std::abs(bar.amount - bar.formerAmount), bar.amount);
    });
    return bars;
}

QString changeText(const std::string &before, const std::string &after)
{
    return toQt(before == after ? before : before + " → " + after);
}

QScrollArea *scrolling(QLayout *layout)
{
    auto *area = new QScrollArea;
    area->setObjectName("fields");
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(new QWidget);
    area->widget()->setLayout(layout);
    layout->setContentsMargins(0, 0, 8, 0);
    return area;
}

} // namespace

struct SimplifyDialog::Preview
{
    DryRun run;
    std::vector<BarChart::Bar> bars;
    std::uint64_t bytesBefore = 0;
    std::uint64_t bytesAfter = 0;
};

SimplifyDialog::SimplifyDialog(const Selected &selected, Document &document, QWidget *parent)
    : QDialog(parent),
      m_document(document),
      m_selection(selectionOf(*selected.model, selected.nodes)),
      m_onlySelection(
          new QCheckBox(toQt("Only the " + counted(selected.nodes.size(), "selected node")))),
      m_nodes(plainLabel("…")),
      m_bytes(plainLabel("…")),
      m_chart(new BarChart),
      m_verdict(new ReadingLabel)
{
    setWindowTitle("Simplify");
    m_chart->setAccessibleName("Operators");
    m_verdict->setObjectName("outcome");
    m_verdict->setAlignment(Qt::AlignTop);
    m_verdict->setMinimumHeight(fontMetrics().lineSpacing() * 3);
    m_onlySelection->setChecked(selected.nodes.size() > 1);

    auto *grid = new QGridLayout;
    grid->setHorizontalSpacing(24);
    grid->setVerticalSpacing(2);
    for (const auto &[column, title, figure] :
         {std::tuple{0, "Nodes", m_nodes}, {1, "Size", m_bytes}}) {
        figure->setObjectName("figure");
        figure->setAccessibleName(title);
        grid->addWidget(plainLabel(title, "dim"), 0, column);
        grid->addWidget(figure, 1, column);
        grid->setColumnStretch(column, column == 0 ? 6 : 5);
    }
    grid->setRowMinimumHeight(2, 12);
    grid->addWidget(plainLabel("Passes, and how often each applied", "dim"), 3, 0);
    grid->addWidget(plainLabel("Operators: before in grey, after in colour", "dim"), 3, 1);
    grid->setRowMinimumHeight(4, 4);
    grid->addWidget(makePassList(), 5, 0);
    auto *chartLayout = new QVBoxLayout;
    chartLayout->addWidget(m_chart);
    chartLayout->addStretch();
    grid->addWidget(scrolling(chartLayout), 5, 1);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->setSpacing(10);
    layout->addLayout(grid, 1);
    layout->addWidget(m_onlySelection);
    m_onlySelection->setVisible(!selected.nodes.empty());
    layout->addWidget(m_verdict);
    layout->addLayout(makeButtons());
    m_apply->setDefault(true);
    m_apply->setFocus();
    resize(fontMetrics().averageCharWidth() * 136, fontMetrics().height() * 33);

    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    connect(&m_pause, &QTimer::timeout, this, &SimplifyDialog::startPreview);
    connect(m_onlySelection, &QCheckBox::toggled, this, &SimplifyDialog::changed);
    startPreview();
}

// A pass is listed once it has applied, and then stays, so that nothing moves under the pointer.
QWidget *SimplifyDialog::makePassList()
{
    auto *grid = new QGridLayout;
    grid->setVerticalSpacing(6);
    for (const SimplifyPass &pass : simplifyPasses()) {
        const PassRow row{pass.name, new QCheckBox(toQt(pass.summary)), plainLabel({}, "dim")};
        row.tick->setObjectName(toQt(pass.name));
        row.tick->setToolTip(asToolTip(toQt(formatted("As a command: --skip {}", pass.name))));
        row.tick->setChecked(true);
        row.tick->hide();
        row.count->hide();
        connect(row.tick, &QCheckBox::toggled, this, &SimplifyDialog::changed);
        grid->addWidget(row.tick, static_cast<int>(m_passes.size()), 0);
        grid->addWidget(row.count, static_cast<int>(m_passes.size()), 1, Qt::AlignRight);
        m_passes.push_back(row);
    }
    grid->setColumnStretch(0, 1);
    grid->setRowStretch(static_cast<int>(m_passes.size()), 1);
    return scrolling(grid);
}

QLayout *SimplifyDialog::makeButtons()
{
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_apply = buttons->addButton("Apply", QDialogButtonBox::AcceptRole);
    m_applyAndSave = buttons->addButton("Apply and Save", QDialogButtonBox::ActionRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    for (QPushButton *button : {m_apply, m_applyAndSave}) {
        connect(button, &QPushButton::clicked, this, [this, button] {
            m_saves = button == m_applyAndSave;
            accept();
        });
    }
    m_bar = new JobBar(m_job);
    auto *row = new QHBoxLayout;
    row->addWidget(m_bar, 1);
    row->addWidget(buttons, 0, Qt::AlignRight);
    return row;
}

Edit SimplifyDialog::chosenEdit() const
{
    Edit edit;
    proto::Simplify &simplify = edit.as<proto::Simplify>();
    if (m_onlySelection->isChecked())
        *simplify.mutable_select() = m_selection;
    for (const PassRow &row : m_passes) {
        if (!row.tick->isChecked())
            simplify.add_skip(row.name);
    }
    return edit;
}

void SimplifyDialog::changed()
{
    m_job.abandon();
    m_run.reset();
    m_appliesWhenReady = false;
    m_pause.start();
}

void SimplifyDialog::startPreview()
{
    m_pause.stop();
    m_verdict->showNote("Simplifying…", "dim");
    m_bar->setCancelText("Stop");
    m_job.start(
        [analyses = m_document.analyses(), before = m_document.model(),
         edit = chosenEdit()](const Progress &progress) {
            return dryRun(*analyses, before, edit, progress, Verify::Skip)
                .transform([&](const DryRun &run) {
                    const Model &after = *run.after.corrected;
                    return Preview{run, operatorBars(*before, after), bytesOnDisk(*before),
                                   bytesOnDisk(after)};
                });
        },
        std::bind_front(&SimplifyDialog::showPreview, this));
}

// The figures show at once, and the verdict follows.
void SimplifyDialog::showPreview(Result<Preview> preview)
{
    if (!preview && preview.error().code == ErrorCode::Cancelled) {
        m_appliesWhenReady = false;
        for (const PassRow &row : m_passes)
            row.tick->show();
        return m_verdict->showNote("Stopped. Untick a pass, or apply, to start again.", "dim");
    }
    if (!preview)
        return showVerdict(Failure(preview.error()));
    const auto total = [&](double BarChart::Bar::*amount) {
        return grouped(static_cast<std::uint64_t>(std::ranges::fold_left(
            preview->bars | std::views::transform(amount), 0.0, std::plus())));
    };
    m_nodes->setText(
        changeText(total(&BarChart::Bar::formerAmount), total(&BarChart::Bar::amount)));
    m_bytes->setText(changeText(byteSize(preview->bytesBefore), byteSize(preview->bytesAfter)));
    constexpr std::size_t mostBars = 40;
    m_chart->setBars(preview->bars | std::views::take(mostBars) | std::ranges::to<std::vector>());
    const DryRun &run = preview->run;
    const auto counts = countsIn(run.applied.report);
    for (const PassRow &row : m_passes) {
        const auto count = counts.find(row.name);
        const bool hasApplied = count != counts.end();
        row.count->setText(hasApplied ? toQt(grouped(count->second)) : "–");
        if (hasApplied) {
            row.tick->show();
            row.count->show();
        }
    }
    if (run.applied.guarantees.empty() || !run.addedErrors.empty())
        return showVerdict(run);
    m_verdict->showNote("Running it against the model as it is…", "dim");
    m_bar->setCancelText("Skip Verifying");
    m_job.start(
        [analyses = m_document.analyses(), run](const Progress &progress) {
            DryRun verified = run;
            return verifyGuarantees(*analyses, verified, progress).transform([&] {
                return verified;
            });
        },
        [this, run](Result<DryRun> verified) {
            // To stop a long verification is to go on without it.
            const bool isSkipped = !verified && verified.error().code == ErrorCode::Cancelled;
            showVerdict(isSkipped ? run : std::move(verified));
        });
}

void SimplifyDialog::showVerdict(Result<DryRun> run)
{
    const bool canApply = run && run->applied.model != run->before && run->addedErrors.empty();
    m_apply->setEnabled(canApply);
    m_applyAndSave->setEnabled(canApply);
    if (!run)
        return m_verdict->showNote(asSentence(elided(run.error().message, 900)),
                                   run.error().code == ErrorCode::Cancelled ? "dim" : "error");
    if (!run->addedErrors.empty())
        return m_verdict->showNote(
            "This would damage the model. Leave out a pass, or select fewer nodes.\n" +
                listedProblems(run->addedErrors),
            "error");
    QStringList lines{run->verdict ? asSentence(elided(run->verdict->line(), 400)) : "",
                      listedProblems(run->addedWarnings)};
    for (const ReportLine &line : run->applied.report) {
        if (const auto *note = std::get_if<ReportLine::Remark>(&line.content))
            lines.append(asSentence(elided(note->text, 200)));
    }
    lines.removeAll("");
    if (canApply && run->verdict && !run->isInDoubt())
        lines.front().prepend("✓ ");
    m_verdict->showNote(
        lines.mid(0, 4).join('\n'),
        !canApply ? "" : (!run->isInDoubt() && run->addedWarnings.empty() ? "" : "warning"));
    if (canApply)
        m_run = *std::move(run);
    if (std::exchange(m_appliesWhenReady, false) && canApply)
        accept();
}

void SimplifyDialog::done(int result)
{
    m_pause.stop();
    m_job.abandon();
    QDialog::done(result);
}

void SimplifyDialog::accept()
{
    if (!m_run || m_run->before != m_document.model()) {
        m_appliesWhenReady = true;
        if (!m_job.isRunning())
            startPreview();
        return;
    }
    std::ignore = m_document.submit({m_run->edit, Submission::Origin::Command, m_run});
    QDialog::accept();
    if (m_saves)
        triggerCommand(*parentWidget(), "save");
}

} // namespace smith
