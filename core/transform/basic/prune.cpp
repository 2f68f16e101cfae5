// Drops what no output needs, and tidies what is left if it is asked to.
#include "core/model/graph/dead_code.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

PassFunction sortNodes;
PassFunction nameNodes;

Result<Report> prune(GraphEditor &editor, EditContext &context, const PassFlags &flags)
{
    const DeadCode dead = eliminateDeadCode(editor);
    Report report{dead.isEmpty() ? remark("There is nothing to prune")
                                 : action("Pruned " + describeDeadCode(dead))};
    for (const auto &[flag, pass] : {std::pair{"sort", &sortNodes}, {"unique-names", &nameNodes}}) {
        if (flags.contains(flag)) {
            TRY_ASSIGN(const Report further, pass(editor, context, {}));
            report.append_range(further);
        }
    }
    return report;
}

} // namespace smith
