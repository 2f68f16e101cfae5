// What the program did, for bug reports. An entry holds counts, kinds and times, and never a name,
// a value, a path or an error's message, since those may come from a model.
#pragma once

#include "core/base/result.h"

#include <QLoggingCategory>

namespace smith {

Q_DECLARE_LOGGING_CATEGORY(filesLog)
Q_DECLARE_LOGGING_CATEGORY(editsLog)
Q_DECLARE_LOGGING_CATEGORY(processesLog)
Q_DECLARE_LOGGING_CATEGORY(windowLog)

const char *loggedName(ErrorCode code);

/// "ok", or the kind of the error.
template <class T>
const char *loggedOutcome(const Result<T> &result)
{
    return result ? "ok" : loggedName(result.error().code);
}

} // namespace smith
