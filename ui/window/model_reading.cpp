#include "ui/window/model_reading.h"

#include <chrono>

namespace smith {

ModelReading::ModelReading(const Path &file)
    : path(file), m_result(std::async(std::launch::async, [this] {
          return openModel(path, {m_stop.get_token(), [this](double done) { m_fraction = done; }});
      }))
{}

Result<OpenedModel> ModelReading::take(const Progress &progress)
{
    const std::stop_callback cancel(progress.stop, [this] { m_stop.request_stop(); });
    while (m_result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
        progress.report(m_fraction);
    return m_result.get();
}

} // namespace smith
