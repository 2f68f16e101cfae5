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
               modelFileFilter(), std::bind_front(&DifferencesPanel::compareWith, this));
}

void DifferencesPanel::compareWith(const Path &path)
{
    m_openJob.start(
        [path](const Progress &progress) { return openModel(path, progress); },
        [this, path](const Result<OpenedModel> &opened) {
            if (!opened)
                return tell(this, "This file cannot be opened", asSentence(opened.error().message));
            m_other = {opened->model, pathText(path.filename()), false, opened->storage};
            invalidate();
        });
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
    m_job.start(diffAgainst(m_document, baseline()),
                [this, name = baseline().name](const Result<ModelDiff> &diff) {
                    RunReport report = diff
                                           ? diffReport(*diff, name)
                                           : RunReport{icon("info"), "The models were not compared",
                                                       asSentence(diff.error().message)};
                    report.buttons = {{"Compare the Results", "verifyDifferences"},
                                      {"Another Model…", "compare"}};
                    if (m_other)
                        report.buttons.push_back({"The File", "differences"});
                    showReport(std::move(report));
                    setOverlay(diff && !diff->differences.empty()
                                   ? std::make_shared<const Overlay>(overlayOf(*diff, false))
                                   : nullptr);
                });
}

} // namespace smith
