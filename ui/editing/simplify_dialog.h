// Shows what simplifying would do, pass by pass, and verifies it before it is applied.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "core/transform/framework/dry_run.h"
#include "ui/jobs/job.h"

#include <QDialog>
#include <QTimer>

class QCheckBox;
class QLabel;

namespace smith {

class BarChart;
class Document;
class JobBar;
class ReadingLabel;

class SimplifyDialog : public QDialog
{
public:
    SimplifyDialog(const Selected &selected, Document &document, QWidget *parent);

    void accept() override;
    void done(int result) override;

private:
    struct Preview;
    struct PassRow
    {
        std::string_view name;
        QCheckBox *tick;
        QLabel *count;
    };

    QWidget *makePassList();
    QLayout *makeButtons();
    Edit chosenEdit() const;
    void changed();
    void startPreview();
    void showPreview(Result<Preview> preview);
    void showVerdict(Result<DryRun> run);

    Document &m_document;
    const proto::NodeSelection m_selection;
    QCheckBox *m_onlySelection;
    std::vector<PassRow> m_passes;
    QLabel *m_nodes;
    QLabel *m_bytes;
    BarChart *m_chart;
    ReadingLabel *m_verdict;
    JobBar *m_bar = nullptr;
    QPushButton *m_apply = nullptr;
    QPushButton *m_applyAndSave = nullptr;
    std::optional<DryRun> m_run; // once it is verified, or that was skipped
    bool m_appliesWhenReady = false;
    bool m_saves = false;
    QTimer m_pause;
    Job m_job{this};
};

} // namespace smith
