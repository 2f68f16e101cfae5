#include "core/edit/renaming.h"

#include "core/base/text.h"
#include "core/model/reads.h"
#include "core/model/scope.h"

namespace smith {
namespace {

template <class Change>
void changeSubgraphs(Node &node, const Change &change)
{
    for (Ref<Attribute> &attribute : node.attributes) {
        for (std::size_t index = 0; index < attribute->subgraphCount(); ++index) {
            auto body = std::make_shared<Graph>(*attribute->subgraph(index));
            if (change(*body))
                attribute =
                    changedCopy(*attribute, [&](Attribute &copy) { copy.subgraph(index) = body; });
        }
    }
}

// A node's mentions of values besides its inputs and outputs.
void renameMentions(Node &node, const NameMap &names)
{
    const auto rename = [&](std::string &name) {
        if (const auto found = names.find(name); found != names.end())
            name = found->second;
    };
    for (auto &configuration : *node.mutableProto().mutable_device_configurations()) {
        for (auto &sharding : *configuration.mutable_sharding_spec())
            rename(*sharding.mutable_tensor_name());
    }
    if (!node.is({trainingDomain, "Gradient"}))
        return;
    for (Ref<Attribute> &attribute : node.attributes) {
        attribute = changedCopy(*attribute, [&](Attribute &copy) {
            std::ranges::for_each(*copy.mutableProto().mutable_strings(), rename);
            if (copy.proto().has_s())
                rename(*copy.mutableProto().mutable_s());
        });
    }
}

void renameListed(auto &list, const std::string &from, const std::string &to)
{
    for (const std::size_t position : positionsNamed(list, from))
        list.replace(position, changedCopy(*list[position],
                                           [&](auto &copy) { copy.mutableProto().set_name(to); }));
}

void renameAnnotations(Graph &graph, const std::string &from, const std::string &to)
{
    if (graph.proto().quantization_annotation().empty())
        return;
    for (auto &annotation : *graph.mutableProto().mutable_quantization_annotation()) {
        if (annotation.tensor_name() == from)
            annotation.set_tensor_name(to);
        for (auto &entry : *annotation.mutable_quant_parameter_tensor_names()) {
            if (entry.value() == from)
                entry.set_value(to);
        }
    }
}

class Redirection
{
public:
    /// For a rename, what is declared of a value follows it, and what a Gradient says.
    explicit Redirection(bool isRename) : m_isRename(isRename) {}

    std::string shadowed;

    // Returns whether anything changed.
    bool inNodes(Graph &graph, const NameMap &names)
    {
        const auto isRedirected = [&](const std::string &name) { return names.contains(name); };
        std::vector<std::pair<std::size_t, Ref<Node>>> changed;
        for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
            const bool reads = std::ranges::any_of(node->proto().input(), isRedirected) ||
                               (m_isRename && node->is({trainingDomain, "Gradient"}));
            if (reads || node->hasSubgraphs()) {
                auto copy = std::make_shared<Node>(*node);
                changeSubgraphs(*copy, [&](Graph &body) { return inSubgraph(body, names); });
                if (reads)
                    redirect(*copy, names);
                if (reads || copy->attributes != node->attributes)
                    changed.emplace_back(position, std::move(copy));
            }
            ++position;
        }
        for (auto &[position, node] : changed)
            graph.nodes.replace(position, std::move(node));
        return !changed.empty();
    }

private:
    static void redirect(Node &node, const NameMap &names)
    {
        for (std::string &input : *node.mutableProto().mutable_input()) {
            if (const auto found = names.find(input); found != names.end())
                input = found->second;
        }
        renameMentions(node, names);
    }

    bool inSubgraph(Graph &body, const NameMap &outer)
    {
        // Only the names that it takes from outside, so that a long list costs no more.
        const NameSet own = definedNames(body);
        NameMap names;
        const auto note = [&](std::string_view name) {
            if (const auto found = outer.find(name); found != outer.end() && !own.contains(name))
                names.insert(*found);
        };
        forEachCapture(body, note);
        std::ranges::for_each(body.valueInfos, note, &ValueInfo::name);
        for (const auto &[from, to] : names) {
            if (own.contains(to))
                shadowed = to;
            renameListed(body.outputs, from, to);
            renameListed(body.valueInfos, from, to);
            renameAnnotations(body, from, to);
        }
        return inNodes(body, names) || !names.empty();
    }

    bool m_isRename;
};

void renameInGraph(Graph &graph, const std::string &from, const std::string &to)
{
    const NameMap names{{from, to}};
    Redirection(true).inNodes(graph, names);
    for (const std::size_t position : graph.nodes.positionsWith(keyOf(from), [&](const Node &node) {
             return std::ranges::contains(node.proto().output(), from);
         })) {
        graph.nodes.replace(position, changedCopy(*graph.nodes[position], [&](Node &node) {
                                std::ranges::replace(*node.mutableProto().mutable_output(), from,
                                                     to);
                                renameMentions(node, names);
                            }));
    }
    for (SharedList<ValueInfo> *list : {&graph.inputs, &graph.outputs, &graph.valueInfos})
        renameListed(*list, from, to);
    renameListed(graph.initializers, from, to);
    for (const std::size_t position : positionsNamed(graph.sparseInitializers, from)) {
        graph.sparseInitializers.replace(
            position, changedCopy(*graph.sparseInitializers[position], [&](SparseTensor &sparse) {
                sparse.values = changedCopy(
                    *sparse.values, [&](Tensor &values) { values.mutableProto().set_name(to); });
            }));
    }
    renameAnnotations(graph, from, to);
}

// The algorithm shares the main graph's names; the initialization has its own.
void renameInTraining(TrainingInfo &training, const std::string &from, const std::string &to)
{
    if (training.algorithm)
        training.algorithm =
            changedCopy(*training.algorithm, [&](Graph &graph) { renameInGraph(graph, from, to); });
    for (auto &binding : *training.mutableProto().mutable_initialization_binding()) {
        if (binding.key() == from)
            binding.set_key(to);
    }
    for (auto &binding : *training.mutableProto().mutable_update_binding()) {
        for (std::string *name : {binding.mutable_key(), binding.mutable_value()})
            *name = *name == from ? to : *name;
    }
}

} // namespace

Result<> redirectReads(Graph &graph, const NameMap &sources)
{
    Redirection redirection(false);
    redirection.inNodes(graph, sources);
    if (!redirection.shadowed.empty())
        return fail(ErrorCode::Refused,
                    "a subgraph has a value {} of its own, which would hide the outer one; rename "
                    "one of them first",
                    inQuotes(redirection.shadowed));
    return {};
}

void renameEverywhere(Model &model, const GraphPath &graph, const std::string &from,
                      const std::string &to)
{
    changeGraph(model, graph, [&](Graph &copy) { renameInGraph(copy, from, to); });
    if (graph.isFunctionBody()) {
        Ref<Function> &function = model.functions[*graph.function];
        function = changedCopy(*function, [&](Function &copy) {
            std::ranges::replace(*copy.mutableProto().mutable_input(), from, to);
            std::ranges::replace(*copy.mutableProto().mutable_output(), from, to);
        });
    } else if (graph.isMain()) {
        for (Ref<TrainingInfo> &training : model.trainingInfos)
            training = changedCopy(*training,
                                   [&](TrainingInfo &copy) { renameInTraining(copy, from, to); });
    }
}

bool isDefinedInSubgraphs(const Graph &graph, std::string_view name)
{
    bool isDefined = false;
    forEachSubgraph({}, graph, [&](const GraphPath &, const Graph &body) {
        isDefined = isDefined || (occursIn(body, name) && (definedNames(body).contains(name) ||
                                                           isDefinedInSubgraphs(body, name)));
    });
    return isDefined;
}

} // namespace smith
