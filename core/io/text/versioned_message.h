// A file of protobuf text that starts with the version of its format.
#pragma once

#include "core/base/result.h"
#include "core/io/storage.h"

#include <google/protobuf/message.h>

namespace smith {

/// The message has a field `version`. Returns the file's text.
Result<std::string> readVersionedMessage(const Path &path, std::uint32_t version,
                                         google::protobuf::Message &message);

} // namespace smith
