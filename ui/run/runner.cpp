#include "ui/run/runner.h"

#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/runtime/inputs/samples.h"
#include "core/runtime/value_file.h"
#include "ui/pictures/tensor_picture.h"
#include "ui/run/inputs_dialog.h"
#include "ui/run/reports.h"
#include "ui/tensor/tensor_choices.h"
#include "ui/theme/icons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QScrollArea>

namespace smith {
struct Runner::Ran
{
    Ref<Model> snapshot;
    RunInputs inputs;
    RunOutcome outcome;
    ClassLabels labels;
    std::size_t sample = 0;
    std::size_t sampleCount = 1;
    std::vector<std::string> skipped;
    QImage picture;
};

Runner::Runner(Document &document, QWidget *page)
    : QObject(page),
      m_document(document),
      m_page(page),
      m_results(new ReportPanel("Results", document)),
      m_profile(new ReportPanel("Profile", document))
{
    connect(&document, &Document::modelChanged, this, &Runner::refreshReports);
    connect(&document, &Document::saved, this, &Runner::refreshReports);
    connect(&document, &Document::aboutToReset, this, &Runner::clear);
    clear();
}

void Runner::clear()
{
    m_job.abandon();
    m_repeat = {"&Run", [this] { run(); }};
    m_resultsReport = {emptyResultsReport(), nullptr};
    m_profileReport = {emptyProfileReport(), nullptr};
    m_profile->setOverlay(nullptr);
    if (m_chart != nullptr)
        m_chart->hide();
    refreshReports();
}

void Runner::refreshReports()
{
    for (const auto &[panel, shown] :
         {std::pair{m_results, &m_resultsReport}, {m_profile, &m_profileReport}}) {
        const bool isOutdated = shown->second && shown->second != m_document.model();
        panel->showReport(isOutdated ? asOutdated(shown->first) : shown->first);
    }
}

void Runner::run()
{
    startRun({});
}

void Runner::runOn(const Path &path, const std::string &input)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*m_document.model()->graph);
    if (inputs.empty())
        return tell(m_page, "The model has no input",
                    "So there is nothing that this file could be given to.");
    const Ref<ValueInfo> chosen = std::ranges::max(inputs, {}, [&](const Ref<ValueInfo> &one) {
        return std::tuple(one->name() == input, looksLikeImage(*one),
                          one->proto().type().tensor_type().shape().dim_size());
    });
    RunSettings settings = m_document.runSettings();
    settings.inputs.typed.erase(chosen->name());
    settings.inputs.files[chosen->name()] = path;
    m_document.setRunSettings(std::move(settings));
    m_sample = 0;
    run();
}

void Runner::runNextSample()
{
    ++m_sample;
    run();
}

void Runner::probeSelection()
{
    startRun({.probes = selectedValues(m_document),
              .givesOutputs = false,
              .optimizes = false,
              .sharesBuffers = false});
}

void Runner::profile()
{
    startRun({.profiles = true});
}

void Runner::startRun(const RunOptions &options)
{
    m_repeat = {options.profiles ? "&Profile" : (options.givesOutputs ? "&Run" : "&Probe"),
                [this, options] { startRun(options); }};
    Q_EMIT started(options.profiles ? "Profiling" : "Running");
    m_job.start(
        [snapshot = m_document.model(), make = asItWouldBeSaved(m_document, m_document.model()),
         settings = m_document.runSettings(), sample = m_sample,
         options](const Progress &progress) -> Result<Ran> {
            TRY_ASSIGN(const Ref<Model> model, make(progress));
            TRY_ASSIGN(Samples samples, samplesOf(settings.inputs));
            const std::size_t count = samples.choices.size();
            TRY_ASSIGN(const std::size_t index, anyReadable(samples, sample % count));
            TRY_ASSIGN(ClassLabels labels, settings.labels.empty()
                                               ? classLabelsOf(*model)
                                               : readClassLabels(settings.labels));
            TRY_ASSIGN(RunInputs inputs,
                       makeInputs(wantedInputs(model), samples.choices[index], progress));
            if (count > 1)
                inputs.description += formatted(", sample {} of {}", index + 1, count);
            TRY_ASSIGN(RunOutcome outcome, runModel(model, inputs.values, options, progress));
            const QImage picture = pictureAmong(inputs, progress);
            return Ran{snapshot,
                       std::move(inputs),
                       std::move(outcome),
                       std::move(labels),
                       index,
                       count,
                       std::move(samples.skipped),
                       picture};
        },
        [this, options](const Result<Ran> &ran) {
            ran ? showRun(*ran, options) : showError(ran.error());
        });
}

void Runner::showRun(const Ran &ran, const RunOptions &options)
{
    const RunOutcome &outcome = ran.outcome;
    m_sample = ran.sample;
    if (!outcome.failure)
        m_document.showSizesOfRun(openSizesIn(wantedInputs(ran.snapshot), ran.inputs.values));
    if (!options.profiles || outcome.failure) {
        RunReport report = runReport(ran.inputs, outcome, ran.labels);
        if (!ran.skipped.empty())
            report.rows.push_back(
                {icon("warning", &Theme::warning), toQt(describeSkipped(ran.skipped))});
        if (ran.sampleCount > 1)
            report.buttons.insert(report.buttons.begin(), {"Next Sample", "nextSample"});
        report.picture = ran.picture;
        const bool listsClasses = report.listsClasses;
        showResults(std::move(report), {ran.snapshot, outcome.values}, ran.inputs.values,
                    ran.inputs.privacy);
        if (outcome.failure && outcome.failure->node != 0)
            m_document.select(Selection::ofNodes({outcome.failure->node}));
        if (options.givesOutputs && !outcome.values.empty())
            m_document.select(
                Selection::ofValue(outcome.values.front().graph, outcome.values.front().name));
        Q_EMIT panelRequested(outcome.failure || listsClasses ? "Graph" : "Tensor");
        return;
    }
    if (m_chart == nullptr) {
        m_chart = new ChartCard("Nodes by time", m_document);
        m_chart->setObjectName("panel");
        auto *area = new QScrollArea;
        area->setWidgetResizable(true);
        area->setWidget(m_chart);
        area->setMinimumHeight(1);
        m_profile->setBody(area);
    }
    m_chart->setSeries(ran.snapshot, profileSeries(*ran.snapshot, outcome.profile));
    m_chart->show();
    m_document.setProfile(outcome.profile);
    m_profileReport = {profileReport(ran.inputs, outcome.profile), ran.snapshot};
    refreshReports();
    m_profile->setOverlay(std::make_shared<const Overlay>(overlayOf(outcome.profile)));
    Q_EMIT panelRequested("Profile");
    Q_EMIT panelRequested("Graph");
}

void Runner::verify(const Baseline &baseline)
{
    m_repeat = {"&Verify", [this, baseline] {
                    verify(baseline.isSnapshot ? ownBaseline(m_document) : baseline);
                }};
    if (baseline.model == m_document.model() && !baseline.isOutdated()) {
        showResults({icon("info"),
                     "There are no edits to verify",
                     "Change something first, or compare the model with another one.",
                     {},
                     {{"Run", "run"}, {"Compare with Another Model…", "compare"}}},
                    m_document.results(), m_inputs, m_inputPrivacy);
        return;
    }
    Q_EMIT started("Verifying");
    m_job.start(
        [makeDiff = diffAgainst(m_document, baseline),
         settings = m_document.runSettings()](const Progress &progress) {
            return makeDiff({progress.stop}).and_then([&](const ModelDiff &diff) {
                return verifyModels(diff, settings.inputs, settings.tolerance, progress);
            });
        },
        [this, snapshot = m_document.model(),
         name = baseline.name](const Result<Verification> &verified) {
            if (!verified)
                return showError(verified.error());
            showResults(verificationReport(*verified, *snapshot, name),
                        {snapshot, verified->results}, verified->newInputs,
                        verified->inputs.privacy);
            if (const RecordId node = verified->divergence
                                          ? verified->divergence->node
                                          : verified->newFailure.value_or(RunFailure()).node;
                node != 0) {
                m_document.select(Selection::ofNodes({node}));
                Q_EMIT panelRequested("Graph");
            }
        });
}

void Runner::showResults(RunReport report, RunResults results, NamedValues inputs,
                         Privacy inputPrivacy)
{
    m_inputPrivacy = inputPrivacy;
    m_resultsReport = {std::move(report), results.model};
    m_inputs = std::move(inputs);
    m_document.setResults(std::move(results));
    refreshReports();
    Q_EMIT panelRequested("Results");
}

void Runner::showError(const Error &error)
{
    if (error.code == ErrorCode::Cancelled)
        Q_EMIT m_document.announced("The run was cancelled");
    else
        showResults({severityIcon(true),
                     "The model was not run",
                     asSentence(error.message),
                     {},
                     {{"Inputs…", "runInputs"}}},
                    {m_document.model()}, {}, {});
}

void Runner::chooseInputs()
{
    auto *dialog = new InputsDialog(m_document, m_document.runSettings(), m_repeat.title, m_page);
    connect(dialog, &QDialog::finished, this, [this, dialog](int answer) {
        if (answer != QDialog::Rejected)
            m_document.setRunSettings(dialog->settings());
        // A copy, since it is about to be replaced.
        if (const auto repeat = m_repeat.start; answer == InputsDialog::runResult)
            repeat();
    });
    openDialog(dialog);
}

void Runner::saveTestData()
{
    askForFolder(m_page, "Save the inputs and results in a folder",
                 m_document.storage().path.parent_path(), [this](const Path &folder) {
                     if (!stampOf(folder / "input_0.pb") && !stampOf(folder / "output_0.pb"))
                         return saveTestDataIn(folder);
                     ask(m_page, "Replace the test data in this folder?", pathText(folder),
                         {{"&Replace", [this, folder] { saveTestDataIn(folder); }}});
                 });
}

void Runner::saveTestDataIn(const Path &folder)
{
    if (m_saveJob.isRunning())
        return;
    Storage storage = m_document.storage();
    storage.otherSources.privacy.add(m_inputPrivacy);
    m_saveJob.start(
        [folder, inputs = m_inputs, outputs = m_document.results().values,
         storage](const Progress &progress) {
            return writeValueFiles(inputs, folder, "input", {}, storage, progress).and_then([&] {
                return writeValueFiles(outputs, folder, "output", {}, storage, progress);
            });
        },
        [this, folder](const Result<> &written) {
            if (written)
                Q_EMIT m_document.announced("Saved the test data in " + pathText(folder));
            else if (written.error().code != ErrorCode::Cancelled)
                tell(m_page, "The test data was not saved", asSentence(written.error().message));
        });
}

} // namespace smith
