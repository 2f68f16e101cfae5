// What a job is doing, how far it is, and Cancel. Shows only if the job takes long enough to
// notice.
#pragma once

#include "ui/jobs/job.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace smith {

class JobBar : public QWidget
{
public:
    explicit JobBar(Job &job, QWidget *parent = nullptr);

    void setText(const QString &text);
    void setCancelText(const QString &text);

private:
    QLabel *m_label;
    QPushButton *m_cancel;
};

} // namespace smith
