// Makes an edit of each command's arguments.
#pragma once

#include "core/transform/catalog/catalog.h"

namespace smith {

Result<std::int64_t> integerOption(const GivenArguments &given, std::string_view name);

using CommandEdit = Result<Edit>(const GivenArguments &given);

CommandEdit setFrom, unsetFrom, setMetaFrom, setTensorFrom, extractFrom, insertFrom, replaceFrom,
    rewireFrom, renameFrom, removeFrom, setBatchFrom, setDimFrom, setInputFrom, setOutputFrom,
    declareFrom, castFrom, addOutputFrom, removeIoFrom, reorderFrom, setVersionFrom, freezeFrom,
    simplifyFrom, rewriteFrom, expandFrom, fuseFrom, applyFrom;

} // namespace smith
