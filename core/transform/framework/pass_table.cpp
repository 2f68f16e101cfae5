#include "core/transform/framework/edit_context.h"

namespace smith {

PassFunction prune;
PassFunction sortNodes;
PassFunction nameNodes;

std::span<const Pass> passTable()
{
    static const auto passes = std::to_array<Pass>({
        {"prune",
         "&Prune What No Output Needs",
         "Drop what no output needs",
         "prune model.onnx --in-place\n"
         "prune model.onnx --sort --unique-names -o out.onnx",
         prune,
         {{"sort", "Also put the nodes in order"},
          {"unique-names", "Also give nodes that share a name names of their own"}}},
        {"sort-nodes", "Sort the Nodes", "Put each node after the nodes that it reads",
         "sort-nodes model.onnx -o out.onnx", sortNodes},
        {"name-nodes", "Make Node Names Uni&que", "Give nodes that share a name names of their own",
         "name-nodes model.onnx -o out.onnx", nameNodes},
    });
    return passes;
}

} // namespace smith
