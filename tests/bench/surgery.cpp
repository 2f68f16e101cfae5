#include "core/analysis/analysis_cache.h"
#include "core/io/text/text_format.h"
#include "core/transform/batch/sizes.pb.h"
#include "core/transform/framework/apply.h"
#include "tests/bench/figures.h"

namespace smith {

// As in the window, the shapes of the model that is edited are there already.
Result<> measureSurgery(const Ref<Model> &opened, Figures &figures)
{
    const Graph &graph = *opened->graph;
    std::size_t position = graph.nodes.size() / 2;
    while (graph.nodes[position]->op() != "Softmax")
        ++position;
    const std::string_view value = graph.nodes[position]->firstOutput();
    const std::string target = formatted("target {{ query: 'at:{}' }}", position);
    const std::initializer_list<std::pair<const char *, std::string>> edits{
        {"end here", formatted("extract {{ output: '{}' }}", value)},
        {"start here", formatted("extract {{ input {{ name: '{}' }} }}", value)},
        {"rename", formatted("rename_value {{ from: '{}' to: 'other' }}", graph.inputs[0]->name())},
        {"add an output", formatted("add_outputs {{ value: '{}' }}", value)},
        {"replace", formatted("replace_operator {{ {} op: 'LogSoftmax' }}", target)},
        {"bypass", formatted("remove_nodes {{ {} bypass: true }}", target)},
        {"bypass all of a kind", "remove_nodes { target { query: 'op:Softmax' } bypass: true }"},
        {"IR version", "set_version { ir: 7 }"},
        {"cast",
         formatted("cast_interface {{ name: '{}' type: 'float16' }}", graph.inputs[0]->name())},
        {"insert", formatted("insert_node {{ op: 'Neg' after: '{}' }}", value)},
        {"rewire",
         formatted("rewire {{ {} input: '@0' value: '{}' }}", target, graph.inputs[0]->name())},
        {"prune", "run_pass { name: 'prune' }"},
        {"sort", "run_pass { name: 'sort-nodes' }"},
        {"unique names", "run_pass { name: 'name-nodes' }"},
        {"fix sizes", "set_dim { size { name: 'batch' value: '1' } }"},
        {"batch size", "set_batch { size: 'N' }"}, // of what the one before gave
    };
    AnalysisCache analyses(opened);
    Ref<Model> model = opened;
    for (const auto &[name, text] : edits) {
        TRY_ASSIGN(const Edit edit, parseEdit(text));
        TRY(analyses.analysisOf(model, {}));
        Result<Applied> applied;
        figures[name] = secondsOf([&] { applied = apply(model, edit, {}, analyses.analyzer()); });
        TRY(applied);
        model = edit.get<proto::SetDim>() != nullptr ? applied->model : model;
    }
    return {};
}

} // namespace smith
