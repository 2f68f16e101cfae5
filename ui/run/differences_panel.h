// Lists what differs from the file on disk or from another model, and keeps up with edits while it
// is in front.
#pragma once

#include "ui/run/baseline.h"
#include "ui/run/report_panel.h"

namespace smith {

class DifferencesPanel : public ReportPanel
{
public:
    explicit DifferencesPanel(Document &document);

    Baseline baseline() const;
    void compareWithFile();
    void chooseOtherModel();
    void compareWith(const Path &path);
    void compareWith(const Baseline &other);
    Job &job() { return m_job; }

protected:
    void showEvent(QShowEvent *event) override;

private:
    void invalidate();

    Document &m_document;
    std::optional<Baseline> m_other;
    bool m_isFileChosen = false;
    bool m_isStale = true;
    Job m_job{this};
    Job m_openJob{this};
};

} // namespace smith
