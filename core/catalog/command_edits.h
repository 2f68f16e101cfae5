// Makes an edit of each command's arguments.
#pragma once

#include "core/catalog/catalog.h"

namespace smith {

using CommandEdit = Result<Edit>(const GivenArguments &given);

CommandEdit setFrom, unsetFrom, setMetaFrom, setTensorFrom, extractFrom, insertFrom, replaceFrom,
    rewireFrom, renameFrom, removeFrom, setBatchFrom, setDimFrom, setInputFrom, setOutputFrom,
    declareFrom, castFrom, addOutputFrom, removeIoFrom, reorderFrom, setVersionFrom, freezeFrom,
    simplifyFrom, rewriteFrom, expandFrom, fuseFrom, applyFrom;

/// Splits `NAME=VALUE` at its first equals sign.
Result<std::pair<std::string, std::string>> splitAssignment(const std::string &argument);

} // namespace smith
