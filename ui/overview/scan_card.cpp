#include "ui/overview/scan_card.h"

#include "core/base/text.h"
#include "ui/jobs/job_bar.h"
#include "ui/links/connections.h"
#include "ui/links/link_list.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/widgets/plain_text.h"

#include <QLabel>
#include <QPushButton>

namespace smith {

ScanCard::ScanCard(Document &document)
    : Card("Unusual values"),
      m_document(document),
      m_verdict(wrappingLabel({}, "dim")),
      m_start(new QPushButton("Scan")),
      m_findings(new LinkList)
{
    m_verdict->setObjectName("scanVerdict");
    m_verdict->setContentsMargins(6, 0, 0, 0);
    m_findings->setAccessibleName("Unusual values");
    m_findings->hide();
    m_start->setFlat(true);
    auto *bar = new JobBar(m_job);
    bar->setText("Scanning");
    header->addWidget(m_start);
    content->addWidget(m_verdict);
    content->addWidget(bar);
    content->addWidget(m_findings);
    connect(m_start, &QPushButton::clicked, this, &ScanCard::scan);
    connect(m_findings, &LinkList::followed, &document, &Document::select);
}

void ScanCard::restart(std::uint64_t bytes)
{
    constexpr std::uint64_t mostBytesScannedUnasked = std::uint64_t{1} << 30U;
    m_job.abandon();
    m_findings->hide();
    m_start->show();
    m_verdict->setText(
        toQt(formatted("A scan reads {} and looks for NaN, infinities and values outside float16.",
                       byteSize(bytes))));
    if (bytes <= mostBytesScannedUnasked)
        scan();
}

void ScanCard::scan()
{
    m_start->hide();
    m_job.start([model = m_document.model()](
                    const Progress &progress) { return scanWeights(*model, progress); },
                [this, model = m_document.model()](const Result<std::vector<OddWeight>> &findings) {
                    m_start->setVisible(!findings);
                    if (findings)
                        showFindings(*model, *findings);
                });
}

void ScanCard::showFindings(const Model &model, const std::vector<OddWeight> &findings)
{
    m_verdict->setText(findings.empty()
                           ? "No weight holds NaN, an infinity or a value outside float16."
                           : toQt("Found in " + counted(findings.size(), "tensor") + ":"));
    std::vector<LinkRow> rows;
    for (const OddWeight &finding : findings | std::views::take(mostLinks)) {
        rows.push_back({.text = displayName(tensorLabel(model, finding.tensor)),
                        .target = selectionOf(model, finding.tensor),
                        .iconName = finding.isSevere ? "error" : "warning",
                        .tone = RowTone::Link});
        rows.push_back({.text = toQt(finding.message), .indent = 1, .tone = RowTone::Dim});
    }
    if (findings.size() > mostLinks)
        rows.push_back(moreRow(findings.size() - mostLinks));
    m_findings->setVisible(!rows.empty());
    m_findings->showRows(std::move(rows));
}

} // namespace smith
