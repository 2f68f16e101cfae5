// Reads a file from the moment that it is made, which may be before there is a window.
#pragma once

#include "core/io/reader.h"

#include <atomic>
#include <future>
#include <stop_token>

namespace smith {

class ModelReading
{
public:
    explicit ModelReading(const Path &file);
    ModelReading(const ModelReading &) = delete;
    ModelReading &operator=(const ModelReading &) = delete;
    ~ModelReading() { m_stop.request_stop(); }

    const Path path;

    /// Waits for the model. Call it once.
    Result<OpenedModel> take(const Progress &progress);

private:
    std::stop_source m_stop;
    std::atomic<double> m_fraction = 0;
    std::future<Result<OpenedModel>> m_result;
};

} // namespace smith
