// GELU, SiLU and HardSwish, whose forms are in resources/activations.onnxtxt. Their one part is
// "x".
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/base/ensure.h"
#include "core/io/text/text_format.h"
#include "core/model/from_proto.h"

#include <QFile>

namespace smith {
namespace {

struct ActivationForm
{
    Pattern pattern;
    BlockKind kind;
    std::string variant;
};

std::vector<ActivationForm> loadActivationForms()
{
    QFile file(":/activations.onnxtxt");
    ENSURE(file.open(QFile::ReadOnly));
    std::vector<ActivationForm> forms;
    for (const onnx::FunctionProto &function :
         parseFunctions(file.readAll().toStdString()).value()) {
        const std::size_t mark = std::min(function.name().find('_'), function.name().size());
        const auto *title = std::ranges::find(blockTitles, function.name().substr(0, mark));
        ENSURE(title != blockTitles.end());
        forms.emplace_back(compilePattern(recordOf<Function>(function)).value(),
                           static_cast<BlockKind>(title - blockTitles.begin()),
                           function.name().substr(std::min(mark + 1, function.name().size())));
        // Exporters round these numbers in their own ways.
        forms.back().pattern.tolerance = 1e-4;
    }
    return forms;
}

} // namespace

std::optional<Block> activationAt(const GraphIndex &index, Matcher &matcher, NodeId anchor)
{
    static const std::vector<ActivationForm> forms = loadActivationForms();
    for (const ActivationForm &form : forms) {
        const auto match = matcher.matchAt(form.pattern, anchor);
        if (!match)
            continue;
        BlockWalk walk(index, anchor);
        walk.block.variant = form.variant;
        for (const auto &[step, node] : std::views::zip(form.pattern.steps, match->nodes)) {
            // The node's operands may have been the other way round.
            for (const auto &[slot, input] :
                 index.inputs(walk.keep(node)) | std::views::enumerate) {
                if (std::ranges::contains(step.inputs, 0U) &&
                    walk.beforeCasts(input) == walk.beforeCasts(match->values.front()))
                    walk.name("x", node, static_cast<std::size_t>(slot));
            }
        }
        for (const NodeId noOp : match->noOps)
            walk.keep(noOp);
        if (auto block = walk.finish(form.kind, match->values[form.pattern.outputs.front()]))
            return block;
    }
    return std::nullopt;
}

} // namespace smith
