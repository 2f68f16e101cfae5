// The tab of a model that is still being read.
#pragma once

#include "core/io/reader.h"
#include "ui/jobs/job.h"
#include "ui/window/model_reading.h"

#include <QFrame>

namespace smith {

class LoadingPage : public QFrame
{
public:
    using Done = std::function<void(LoadingPage &page, Result<OpenedModel> opened)>;

    LoadingPage(const std::shared_ptr<ModelReading> &reading, const Done &done);

    const Path &path() const { return m_path; }

private:
    Path m_path;
    Job m_job{this};
};

} // namespace smith
