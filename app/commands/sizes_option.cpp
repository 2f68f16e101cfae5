#include "app/commands/sizes_option.h"

#include "core/transform/catalog/catalog.h"

namespace smith {

void SizesOption::addTo(CLI::App &parser)
{
    parser.add_option("--dim", assignments, "Answer for this number in place of an open size")
        ->allow_extra_args(false)
        ->type_name("NAME=SIZE");
}

Result<InputSizes> SizesOption::sizesFor(const Model &model) const
{
    if (assignments.empty())
        return InputSizes();
    TRY_ASSIGN(const InputChoices choices, inputChoicesOf({.values = {{"--dim", assignments}}}));
    return resolveAliases(model, choices.sizes);
}

Result<Ref<SizeView>> SizesOption::viewOf(const Ref<Model> &model) const
{
    TRY_ASSIGN(const InputSizes given, sizesFor(*model));
    return viewAtSizes(model, given, openSizes(*model));
}

} // namespace smith
