#include "ui/run/differences_panel.h"

#include "ui/run/reports.h"
#include "ui/theme/icons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

DifferencesPanel::DifferencesPanel(Document &document)
    : ReportPanel("Differences", document), m_document(document)
{
    connect(&document, &Document::modelChanged, this, &DifferencesPanel::invalidate);
    connect(&document, &Document::saved, this, &DifferencesPanel::invalidate);
    connect(&document, &Document::changedOnDisk, this, &DifferencesPanel::invalidate);
    connect(&document, &Document::aboutToReset, this, [this] {
        m_job.abandon();
        setOverlay(nullptr);
        showReport({});
    });
}

Baseline DifferencesPanel::baseline() const
{
    if (m_other)
        return *m_other;
    return m_isFileChosen ? fileBaseline(m_document) : ownBaseline(m_document);
}

void DifferencesPanel::compareWithFile()
{
    m_other.reset();
    m_isFileChosen = true;
    invalidate();
}

void DifferencesPanel::chooseOtherModel()
{
    askForFile(this, "Compare with an older model", m_document.storage().path.parent_path(),
               modelFileFilter(), [this](const Path &path) { compareWith(path); });
}

void DifferencesPanel::compareWith(const Path &path)
{
    m_openJob.start([path](const Progress &progress) { return openModel(path, progress); },
                    [this, path](const Result<OpenedModel> &opened) {
                        if (!opened)
                            return tell(this, "This file cannot be opened",
                                        asSentence(opened.error().message));
                        compareWith(Baseline{opened->model,
                                             pathText(tellingPath(path, m_document.storage().path)),
                                             false, opened->storage});
                    });
}

void DifferencesPanel::compareWith(const Baseline &other)
{
    m_other = other;
    invalidate();
}

void DifferencesPanel::showEvent(QShowEvent *event)
{
    ReportPanel::showEvent(event);
    if (m_isStale || baseline().isOutdated())
        invalidate();
}

void DifferencesPanel::invalidate()
{
    m_isStale = !isVisible();
    if (m_isStale)
        return;
    using Outcome = std::pair<ModelDiff, Ref<Overlay>>;
    m_job.start(
        [compare = diffAgainst(m_document, baseline()),
         snapshot = m_document.model()](const Progress &progress) {
            return compare(progress).transform([&](const ModelDiff &diff) {
                return Outcome(
                    diff, diff.differences.empty()
                              ? nullptr
                              : std::make_shared<const Overlay>(comparisonOverlay(diff, snapshot)));
            });
        },
        [this, name = baseline().name](const Result<Outcome> &outcome) {
            RunReport report = outcome ? diffReport(outcome->first, name)
                                       : RunReport{icon("info"), "The models were not compared",
                                                   asSentence(outcome.error().message)};
            report.buttons = {{"Compare the Results", "verifyDifferences"},
                              {"Another Model…", "compare"}};
            if (m_other)
                report.buttons.push_back({"Against the Saved File", "differences"});
            showReport(std::move(report));
            setOverlay(outcome ? outcome->second : nullptr);
        });
}

} // namespace smith
