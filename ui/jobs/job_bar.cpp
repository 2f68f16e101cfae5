#include "ui/jobs/job_bar.h"

#include "ui/widgets/elided_label.h"

#include <QHBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace smith {

JobBar::JobBar(Job &job, QWidget *parent)
    : QWidget(parent), m_label(new ElidedLabel), m_cancel(new QPushButton("Cancel"))
{
    constexpr int steps = 1000;
    auto *bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->setAccessibleName("Progress");
    m_cancel->setFlat(true);
    m_cancel->setAutoDefault(false);
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 0, 6, 0);
    layout->setSpacing(10);
    layout->addWidget(m_label);
    layout->addWidget(bar, 1);
    layout->addWidget(m_cancel);
    hide();

    auto *timer = new QTimer(this);
    timer->setInterval(150);
    connect(m_cancel, &QPushButton::clicked, &job, &Job::cancel);
    connect(timer, &QTimer::timeout, this, [this, bar, &job] {
        bar->setMaximum(job.fraction() > 0 ? steps : 0);
        bar->setValue(static_cast<int>(job.fraction() * steps));
        show();
    });
    connect(&job, &Job::runningChanged, this, [this, timer](bool isRunning) {
        if (isRunning) {
            timer->start();
        } else {
            timer->stop();
            hide();
        }
    });
}

void JobBar::setCancelText(const QString &text)
{
    m_cancel->setText(text);
}

void JobBar::setText(const QString &text)
{
    m_label->setText(text);
}

} // namespace smith
