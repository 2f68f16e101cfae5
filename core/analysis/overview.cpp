#include "core/analysis/overview.h"

#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/packed_weights.h"

namespace smith {
namespace {

constexpr std::size_t mostPortions = 12;

Portions withOthersJoined(Portions portions, std::size_t most)
{
    if (portions.size() <= most)
        return portions;
    Portion others{counted(portions.size() - most + 1, "other")};
    others.others.assign_range(portions | std::views::drop(most - 1) | std::views::as_rvalue);
    for (const Portion &portion : others.others)
        others.amount += portion.amount;
    portions.resize(most - 1);
    portions.push_back(std::move(others));
    return portions;
}

Portions largestFirst(Portions portions)
{
    std::erase_if(portions, [](const Portion &portion) { return portion.amount <= 0; });
    std::ranges::stable_sort(portions, std::greater(), &Portion::amount);
    return withOthersJoined(std::move(portions), mostPortions);
}

template <class Key>
Portions largestFirst(std::map<Key, Portion> portions)
{
    return largestFirst(portions | std::views::values | std::views::as_rvalue |
                        std::ranges::to<Portions>());
}

// Numbered siblings, where there are more than a chart could show, become one module `layers.*`.
ModuleTree withRepeatsJoined(const ModuleTree &tree)
{
    const auto stemOf = [](const ModuleTree::Module &module) {
        return std::pair(module.parent,
                         module.name.substr(0, module.name.find_last_not_of("0123456789") + 1));
    };
    std::map<std::pair<std::size_t, std::string>, std::size_t> siblings;
    for (const ModuleTree::Module &module : tree.modules)
        ++siblings[stemOf(module)];
    ModuleTree result{{tree.modules.front()}, {}};
    std::map<std::pair<std::size_t, std::string>, std::size_t> known;
    std::vector<std::size_t> newIndex{0};
    for (const ModuleTree::Module &module : tree.modules | std::views::drop(1)) {
        const std::string name =
            siblings[stemOf(module)] > mostPortions / 2 ? stemOf(module).second + "*" : module.name;
        const auto [entry, isNew] =
            known.try_emplace({newIndex[module.parent], name}, result.modules.size());
        if (isNew)
            result.modules.push_back({name, newIndex[module.parent]});
        newIndex.push_back(entry->second);
    }
    for (const std::size_t module : tree.moduleOfNode)
        result.moduleOfNode.push_back(newIndex[module]);
    return result;
}

// The position of the main graph's node that a tensor counts for.
std::optional<std::size_t> ownerOf(const GraphIndex &index, const TensorPlace &place)
{
    const GraphPath &graph = place.definition.graph;
    if (!graph.isMain())
        return graph.function ? std::nullopt : std::optional(graph.steps.front().node);
    const ValueId value = index.find(index.mainGraph(), place.name);
    if (const NodeId reader = value ? index.firstReader(value) : NodeId())
        return index.positionOf(index.ancestorIn(index.mainGraph(), reader));
    return place.definition.kind == Definition::Kind::Node
               ? std::optional(place.definition.position)
               : std::nullopt;
}

} // namespace

void openOthers(Portions &portions, std::size_t index)
{
    Portions opened = withOthersJoined(std::move(portions[index].others), 2 * mostPortions);
    portions.insert_range(portions.erase(portions.begin() + static_cast<std::ptrdiff_t>(index)),
                          opened | std::views::as_rvalue);
}

TensorSize totalWeights(const Model &model)
{
    TensorSize total;
    const ParameterCounts counts(model);
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        const TensorSize size = counts.sizeOf(place.tensor);
        total = {total.elements + size.elements, total.bytes + size.bytes};
    });
    return total;
}

std::vector<double> weightsByNode(const Model &model)
{
    std::vector<double> amounts(model.lastId + 1);
    const ParameterCounts counts(model);
    const GraphIndex index(model);
    IdMap<ValueId, bool> isCounted;
    for (const NodeId node : index.allNodes()) {
        for (const ValueId value : index.inputs(node)) {
            if (const auto stored = value ? index.storedTensor(value) : std::nullopt;
                stored && !std::exchange(isCounted[value], true))
                amounts.at(index.node(node).id) +=
                    static_cast<double>(counts.sizeOf(*stored).elements);
        }
    }
    return amounts;
}

Portions portionsByModule(const Graph &graph, const ModuleTree &modules,
                          std::span<const double> amounts)
{
    const ModuleTree tree = withRepeatsJoined(modules);
    std::vector<double> sums(tree.modules.size());
    std::vector<double> largestPart(sums.size());
    for (const auto &[module, amount] : std::views::zip(tree.moduleOfNode, amounts))
        sums[module] += amount;
    for (std::size_t module = sums.size(); module-- > 1;) {
        const std::size_t parent = tree.modules[module].parent;
        sums[parent] += sums[module];
        largestPart[parent] = std::max(largestPart[parent], sums[module]);
    }

    // The module that stands for each, and whether that one is shown as its parts.
    std::vector<std::size_t> shownAs(sums.size());
    std::vector<bool> isSplit(sums.size(), true);
    std::vector<std::string> labels(sums.size());
    for (std::size_t module = 1; module < sums.size(); ++module) {
        const std::size_t parent = tree.modules[module].parent;
        shownAs[module] = isSplit[parent] ? module : shownAs[parent];
        isSplit[module] =
            isSplit[parent] && sums[module] > sums[0] * 0.6 && largestPart[module] > 0;
        if (isSplit[parent])
            labels[module] =
                (parent == 0 ? "" : labels[parent] + "/") + printable(tree.modules[module].name);
    }

    // The nodes that a split module has besides its parts go by operator, or singly if they are
    // few.
    const bool areFew =
        std::ranges::count_if(std::views::iota(0UZ, amounts.size()), [&](std::size_t position) {
            return amounts[position] > 0 && isSplit[shownAs[tree.moduleOfNode[position]]];
        }) <= 100;
    std::map<std::pair<std::size_t, std::string>, Portion> portions;
    for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
        const std::size_t module = shownAs[tree.moduleOfNode[position]];
        if (!isSplit[module] || amounts[position] > 0) {
            std::string label = labels[module];
            if (isSplit[module] && areFew)
                label = node->name().empty() ? formatted("{} {}", printable(node->op()),
                                                         printable(node->firstOutput()))
                                             : printable(node->name());
            else if (isSplit[module])
                label += formatted("{}all {}", label.empty() ? "" : ": ", printable(node->op()));
            Portion &portion = portions[{module, label}];
            portion.label = label;
            portion.amount += amounts[position];
            portion.nodes.push_back(node->id);
        }
        ++position;
    }
    return largestFirst(std::move(portions));
}

Overview overviewOf(const Model &model)
{
    Overview overview{countNodes(model), totalWeights(model)};
    std::map<std::string_view, Portion> operators;
    forEachNode(model, [&](const GraphPath &path, std::size_t, const Node &node) {
        if (path.function)
            return;
        Portion &portion = operators[node.op()];
        if (portion.nodes.empty())
            portion = {.label = printable(node.op()), .category = categoryOf(node.key())};
        portion.nodes.push_back(node.id);
        ++portion.amount;
    });
    overview.operators = largestFirst(std::move(operators));

    const Graph &graph = *model.graph;
    const GraphIndex index(model);
    std::vector<double> parameters(graph.nodes.size());
    std::vector<double> bytes(parameters.size());
    TensorSize unowned;
    std::map<int, Portion> parametersByType;
    std::map<int, Portion> bytesByType;
    Portions &largest = overview.largestTensors;
    const ParameterCounts counts(model);
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        const TensorSize size = counts.sizeOf(place.tensor);
        const auto owner = ownerOf(index, place);
        const int type = elementTypeOf(place.tensor);
        for (const auto &[portion, amount] : {std::pair{&parametersByType[type], size.elements},
                                              {&bytesByType[type], size.bytes}}) {
            portion->label = elementTypeName(type);
            portion->amount += static_cast<double>(amount);
            if (owner)
                portion->nodes.push_back(graph.nodes[*owner]->id);
        }
        if (owner) {
            parameters[*owner] += static_cast<double>(size.elements);
            bytes[*owner] += static_cast<double>(size.bytes);
        } else {
            unowned = {unowned.elements + size.elements, unowned.bytes + size.bytes};
        }
        const auto amount = static_cast<double>(size.bytes);
        if (const auto at =
                std::ranges::upper_bound(largest, amount, std::greater(), &Portion::amount);
            amount > 0 && at - largest.begin() < std::ptrdiff_t{mostPortions}) {
            largest.insert(at, {tensorLabel(model, place), amount, {}, place});
            largest.resize(std::min(largest.size(), mostPortions));
        }
    });
    overview.parametersByType = largestFirst(std::move(parametersByType));
    overview.bytesByType = largestFirst(std::move(bytesByType));
    const ModuleTree tree = buildModuleTree(index, index.mainGraph());
    overview.parametersByModule = portionsByModule(graph, tree, parameters);
    overview.bytesByModule = portionsByModule(graph, tree, bytes);
    if (unowned.elements > 0) {
        overview.parametersByModule.push_back(
            {"unused, or in functions", static_cast<double>(unowned.elements)});
        overview.bytesByModule.push_back(
            {"unused, or in functions", static_cast<double>(unowned.bytes)});
    }
    return overview;
}

} // namespace smith
