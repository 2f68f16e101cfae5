// `--dim NAME=SIZE`, for the commands that answer for those sizes and change nothing.
#pragma once

#include "app/commands/command.h"
#include "core/analysis/size_view.h"

namespace smith {

struct SizesOption
{
    std::vector<std::string> assignments;

    void addTo(CLI::App &parser);
    /// By the sizes' keys.
    Result<InputSizes> sizesFor(const Model &model) const;
    Result<Ref<SizeView>> viewOf(const Ref<Model> &model) const;
};

} // namespace smith
