#include "core/base/log.h"

namespace smith {

// Commands stay quiet unless QT_LOGGING_RULES asks for the entries.
Q_LOGGING_CATEGORY(filesLog, "onnxsmith.files", QtWarningMsg)
Q_LOGGING_CATEGORY(editsLog, "onnxsmith.edits", QtWarningMsg)
Q_LOGGING_CATEGORY(processesLog, "onnxsmith.processes", QtWarningMsg)
Q_LOGGING_CATEGORY(windowLog, "onnxsmith.window", QtWarningMsg)

const char *loggedName(ErrorCode code)
{
    switch (code) {
    case ErrorCode::BadValue:
        return "bad value";
    case ErrorCode::NoMatch:
        return "no match";
    case ErrorCode::Refused:
        return "refused";
    case ErrorCode::OtherShape:
        return "other shape";
    case ErrorCode::Unproven:
        return "unproven";
    case ErrorCode::Lossy:
        return "lossy";
    case ErrorCode::Usage:
        return "bad usage";
    case ErrorCode::Unreadable:
        return "unreadable";
    case ErrorCode::Unwritable:
        return "unwritable";
    case ErrorCode::SourceChanged:
        return "source changed";
    case ErrorCode::TargetChanged:
        return "target changed";
    case ErrorCode::SharedCache:
        return "shared cache";
    case ErrorCode::Internal:
        return "internal error";
    case ErrorCode::Cancelled:
        break;
    }
    return "cancelled";
}

} // namespace smith
