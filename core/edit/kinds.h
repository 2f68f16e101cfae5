// The kinds of edit, one file each. `apply` hands them a private copy of the model, which it drops
// if they fail.
#pragma once

#include "core/edit/apply.h"

namespace smith {

using Changes = std::vector<Change>;

Result<Changes> setParameters(Model &model, const proto::SetParameters &edit);
Result<Changes> unsetParameters(Model &model, const proto::UnsetParameters &edit);
Result<Changes> setMetadata(Model &model, const proto::SetMetadata &edit);
Result<Changes> setDocString(Model &model, const proto::SetDocString &edit);
Result<Changes> setTensor(Model &model, const proto::SetTensor &edit, const Progress &progress);
Result<Changes> setNodeText(Model &model, const proto::SetNodeText &edit);

} // namespace smith
