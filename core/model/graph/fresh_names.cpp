#include "core/model/graph/fresh_names.h"

#include "core/base/format.h"

namespace smith {
namespace {

// Collecting all names costs about as much as looking for this many.
constexpr int scansWorthOneCollection = 16;

bool occursInModel(const Model &model, std::string_view name)
{
    return occursIn(*model.graph, name) || trainingNames(model).contains(name) ||
           std::ranges::any_of(model.functions, [&](const Ref<Function> &function) {
               return occursIn(function->body, name) ||
                      std::ranges::contains(function->proto().input(), name);
           });
}

NameSet namesInModel(const Model &model)
{
    NameSet names = trainingNames(model);
    names.reserve(model.graph->nodes.size());
    collectNames(*model.graph, names);
    for (const Ref<Function> &function : model.functions) {
        collectNames(function->body, names);
        names.insert(function->proto().input().begin(), function->proto().input().end());
    }
    return names;
}

} // namespace

std::string FreshNames::claim(const std::string &stem)
{
    if (!m_claimed.contains(stem) && !m_wasTaken(stem))
        return *m_claimed.insert(stem).first;
    int &number = m_lastNumbers.try_emplace(stem, 1).first->second;
    while (true) {
        std::string name = formatted("{}_{}", stem, ++number);
        if (!m_wasTaken(name) && m_claimed.insert(name).second)
            return name;
    }
}

FreshNames freshValueNames(const Model &model)
{
    return FreshNames([&model, scans = 0, names = NameSet()](const std::string &name) mutable {
        if (++scans < scansWorthOneCollection)
            return occursInModel(model, name);
        if (scans == scansWorthOneCollection)
            names = namesInModel(model);
        return names.contains(name);
    });
}

FreshNames freshNodeNames(const Graph &graph)
{
    NameSet names(graph.nodes.size());
    for (const Ref<Node> &node : graph.nodes)
        names.insert(node->name());
    return FreshNames(
        [names = std::move(names)](const std::string &name) { return names.contains(name); });
}

} // namespace smith
