#include "ui/jobs/job_bar.h"

#include "ui/widgets/elided_label.h"

#include <QHBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace smith {

JobBar::JobBar(Job &job, QWidget *parent) : QWidget(parent), m_label(new ElidedLabel)
{
    constexpr int steps = 1000;
    auto *bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->setAccessibleName("Progress");
    auto *cancel = new QPushButton("Cancel");
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 6, 10, 6);
    layout->setSpacing(14);
    layout->addWidget(m_label);
    layout->addWidget(bar, 1);
    layout->addWidget(cancel);
    hide();

    auto *timer = new QTimer(this);
    timer->setInterval(150);
    connect(cancel, &QPushButton::clicked, &job, &Job::cancel);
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

void JobBar::setText(const QString &text)
{
    m_label->setText(text);
}

} // namespace smith
