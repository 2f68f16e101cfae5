// Makes an edit of the arguments of each command that builds a model or gets it ready to deploy.
#pragma once

#include "core/transform/catalog/command_edits.h"

namespace smith {

CommandEdit joinFrom, pasteFrom, preprocessFrom, postprocessFrom, fitFrom, precisionFrom,
    quantizeFrom;

} // namespace smith
