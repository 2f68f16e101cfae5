#include "ui/window/loading_page.h"

#include "ui/jobs/job_bar.h"
#include "ui/widgets/plain_text.h"

#include <QVBoxLayout>

namespace smith {

LoadingPage::LoadingPage(const std::shared_ptr<ModelReading> &reading, const Done &done)
    : m_path(reading->path)
{
    setObjectName("panel");
    auto *bar = new JobBar(m_job);
    bar->setText("Opening " + pathText(m_path.filename()));
    bar->setFixedWidth(520);
    (new QVBoxLayout(this))->addWidget(bar, 0, Qt::AlignCenter);
    m_job.start([reading](const Progress &progress) { return reading->take(progress); },
                [this, done](Result<OpenedModel> opened) { done(*this, std::move(opened)); });
}

} // namespace smith
