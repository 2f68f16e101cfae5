#include "app/commands/commands.h"
#include "app/commands/editing.h"
#include "core/history/recipe.h"

namespace smith {
namespace {

EditMaker declareApply(CLI::App &parser)
{
    struct Arguments
    {
        std::string recipe;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "RECIPE", given->recipe, "From --record, or from the History panel");

    return [given](const EditOptions &) { return readRecipe(given->recipe).transform(editOf); };
}

} // namespace

const Command applyCommand{"apply", "Replay a recipe, all or nothing",
                           "  onnxsmith apply new_export.onnx edits.textproto -o out.onnx",
                           declareEdit<declareApply>};

} // namespace smith
