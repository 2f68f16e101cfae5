// Runs, probes, profiles and verifies a document in the background, and fills the panels with what
// came of it.
#pragma once

#include "core/runtime/inputs/run_settings.h"
#include "core/runtime/runtime.h"
#include "ui/run/baseline.h"
#include "ui/run/report_panel.h"

namespace smith {

class ChartCard;

class Runner : public QObject
{
    Q_OBJECT

public:
    Runner(Document &document, QWidget *page);

    Job &job() { return m_job; }
    Job &saveJob() { return m_saveJob; }
    /// The page takes these over.
    ReportPanel &resultsPanel() { return *m_results; }
    ReportPanel &profilePanel() { return *m_profile; }

    void run();
    /// Runs the model with a picture, a tensor or a folder of them for the input, or else for the
    /// likeliest one.
    void runOn(const Path &path, const std::string &input);
    void runNextSample();
    void probeSelection();
    void profile();
    void verify(const Baseline &baseline);
    /// Goes on to repeat the last of the above, or to run, if the user chooses that.
    void chooseInputs();
    void saveTestData();

Q_SIGNALS:
    void started(const QString &activity);
    void panelRequested(const QString &title);

private:
    void saveTestDataIn(const Path &folder);
    struct Ran;

    void startRun(const RunOptions &options);
    void showRun(const Ran &ran, const RunOptions &options);
    void showResults(RunReport report, RunResults results, NamedValues inputs,
                     Privacy inputPrivacy);
    void showError(const Error &error);
    void refreshReports();
    void clear();

    Document &m_document;
    QWidget *m_page;
    std::size_t m_sample = 0; // of a folder, counted round and round
    struct Repetition
    {
        QString title; // on its button
        std::function<void()> start;
    };
    Repetition m_repeat;
    Privacy m_inputPrivacy;
    NamedValues m_inputs; // of the document's results
    /// Each with the snapshot that it is of.
    std::pair<RunReport, Ref<Model>> m_resultsReport, m_profileReport;
    ReportPanel *m_results;
    ReportPanel *m_profile;
    ChartCard *m_chart = nullptr;
    Job m_job{this};
    Job m_saveJob{this}; // which no run supersedes
};

} // namespace smith
