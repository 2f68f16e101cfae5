#include "core/analysis/analysis_cache.h"
#include "core/edit/apply.h"
#include "core/text/text_format.h"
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
    const std::string target = std::format("target {{ query: 'at:{}' }}", position);
    const std::initializer_list<std::pair<const char *, std::string>> edits{
        {"end here", std::format("extract {{ output: '{}' }}", value)},
        {"start here", std::format("extract {{ input {{ name: '{}' }} }}", value)},
        {"rename",
         std::format("rename_value {{ from: '{}' to: 'other' }}", graph.inputs[0]->name())},
        {"add an output", std::format("add_outputs {{ value: '{}' }}", value)},
        {"replace", std::format("replace_operator {{ {} op: 'LogSoftmax' }}", target)},
        {"bypass", std::format("remove_nodes {{ {} bypass: true }}", target)},
        {"bypass all of a kind", "remove_nodes { target { query: 'op:Softmax' } bypass: true }"},
        {"IR version", "set_version { ir: 7 }"},
        {"cast",
         std::format("cast_interface {{ name: '{}' type: 'float16' }}", graph.inputs[0]->name())},
        {"insert", std::format("insert_node {{ op: 'Neg' after: '{}' }}", value)},
        {"rewire",
         std::format("rewire {{ {} input: '@0' value: '{}' }}", target, graph.inputs[0]->name())},
        {"prune", "run_pass { name: 'prune' }"},
        {"sort", "run_pass { name: 'sort-nodes' }"},
        {"unique names", "run_pass { name: 'name-nodes' }"},
        {"fix sizes", "set_dim { size { name: 'batch' value: '1' } }"},
        {"batch size", "set_batch { size: 'N' }"}, // of what the one before gave
    };
    AnalysisCache analyses(opened);
    Ref<Model> model = opened;
    for (const auto &[name, text] : edits) {
        Edit edit;
        TRY(parseTextproto(text, edit));
        TRY(analyses.analysisOf(model, {}));
        Result<Applied> applied;
        figures[name] = secondsOf([&] { applied = apply(model, edit, {}, analyses.analyzer()); });
        TRY(applied);
        model = edit.has_set_dim() ? applied->model : model;
    }
    return {};
}

} // namespace smith
