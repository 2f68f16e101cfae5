// The weights that hold NaN, infinities or values that float16 cannot. A large model is scanned
// only on request, since that reads all of it.
#pragma once

#include "core/analysis/weight_scan.h"
#include "ui/overview/chart_card.h"

class QLabel;
class QPushButton;

namespace smith {

class LinkList;

class ScanCard : public Card
{
public:
    explicit ScanCard(Document &document);

    /// For a new snapshot, whose weights take this much.
    void restart(std::uint64_t bytes);

private:
    void scan();
    void showFindings(const Model &model, const std::vector<OddWeight> &findings);

    Document &m_document;
    QLabel *m_verdict;
    QPushButton *m_start;
    LinkList *m_findings;
    Job m_job{this};
};

} // namespace smith
