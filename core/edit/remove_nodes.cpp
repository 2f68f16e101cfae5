#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/renaming.h"
#include "core/edit/target.h"
#include "core/tensor/constants.h"

namespace smith {
namespace {

// Removes some nodes of one graph.
class NodeRemoval
{
public:
    NodeRemoval(Model &model, GraphPath path, std::set<std::size_t> positions)
        : m_model(model),
          m_before(model),
          m_path(std::move(path)),
          m_graph(graphAt(m_before, m_path)),
          m_positions(std::move(positions))
    {}

    Result<> bypass()
    {
        const bool hasChoice = std::ranges::any_of(m_positions, [&](std::size_t position) {
            return m_graph.nodes[position]->inputCount() > 1;
        });
        const NameSet constants = hasChoice ? constantNames(m_graph) : NameSet();
        for (const std::size_t position : m_positions) {
            if (const auto chosen = chooseSource(position, constants); !chosen)
                return failIn(nodeLabel(m_before, {m_path, position}), chosen.error());
        }
        // Through a chain of such nodes. Following them in order keeps each walk short.
        for (const std::size_t position : m_positions) {
            const auto entry = m_sources.find(m_graph.nodes[position]->firstOutput());
            for (std::size_t hops = 0;
                 entry != m_sources.end() && m_sources.contains(entry->second); ++hops) {
                if (hops > m_sources.size())
                    return fail(ErrorCode::Refused,
                                "the nodes form a cycle, so nothing comes before them");
                entry->second = m_sources.at(entry->second);
            }
        }
        TRY(keepOutputNames());
        Result<> outcome;
        changeGraph(m_model, m_path,
                    [&](Graph &graph) { outcome = redirectReads(graph, m_sources); });
        return outcome;
    }

    /// Returns what the nodes read.
    std::vector<ConstantName> finish()
    {
        std::vector<ConstantName> released;
        NameSet gone;
        for (const std::size_t position : m_positions) {
            const Node &node = *m_graph.nodes[position];
            forEachRead(node, [&](std::string_view name) {
                released.push_back({m_graph.id, std::string(name)});
            });
            gone.insert(node.proto().output().begin(), node.proto().output().end());
        }
        for (const auto &[source, output] : m_renamed)
            gone.insert(source);
        changeGraph(m_model, m_path, [&](Graph &graph) {
            for (const auto &[position, identity] : m_identities)
                graph.nodes.replace(position, identity);
            graph.nodes.eraseIf([&](const Node &, std::size_t position) {
                return m_positions.contains(position) && !m_identities.contains(position);
            });
            forgetValues(graph, gone);
        });
        for (const auto &[source, output] : m_renamed)
            renameEverywhere(m_model, m_path, source, output);
        return released;
    }

    std::string firstSource() const { return m_sources.empty() ? "" : m_sources.begin()->second; }
    std::size_t identityCount() const { return m_identities.size(); }

private:
    Result<> chooseSource(std::size_t position, const NameSet &constants)
    {
        const Node &node = *m_graph.nodes[position];
        const auto isComputed = [&](const std::string &name) {
            const auto outer = m_path.steps.empty()
                                   ? std::nullopt
                                   : findDefinition(m_before, {m_path, position}, name);
            return !name.empty() && !constants.contains(name) &&
                   (!outer || !constantValue(m_before, *outer));
        };
        const auto found = std::ranges::find_if(node.proto().input(), isComputed);
        const std::string_view source =
            found != node.proto().input().end() ? *found : node.input(0);
        if (source.empty())
            return fail(ErrorCode::Refused, "it has no input to take its place");
        if (m_path.isMain() && isUsedInTraining(m_before, node.firstOutput()))
            return fail(ErrorCode::Refused, "the model's training information reads its output");
        for (const std::string &other : node.proto().output() | std::views::drop(1)) {
            if (!findUses(m_before, m_path, other, 1).empty())
                return fail(ErrorCode::Refused,
                            "its further output {} is in use, and nothing would take its place",
                            inQuotes(other));
        }
        if (!node.firstOutput().empty())
            m_sources.emplace(node.firstOutput(), source);
        return {};
    }

    // The value before takes an output's name. If that has to keep its own, an Identity stays.
    Result<> keepOutputNames()
    {
        const std::vector<std::string> outputs = outputNames(m_before, m_path);
        for (const std::size_t position : m_positions) {
            const Node &node = *m_graph.nodes[position];
            const std::string name(node.firstOutput());
            if (name.empty() || !std::ranges::contains(outputs, name))
                continue;
            const std::string source = m_sources.at(name);
            const auto definition = findDefinition(m_before, {m_path, position}, source);
            const bool canTakeName =
                definition && definition->kind == Definition::Kind::Node &&
                definition->graph == m_path && !std::ranges::contains(outputs, source) &&
                !m_renamed.contains(source) && !isDefinedInSubgraphs(m_graph, name);
            if (canTakeName) {
                m_renamed.emplace(source, name);
            } else if (node.is("Identity") && node.input(0) == source && m_positions.size() == 1) {
                return fail(ErrorCode::Refused,
                            "{} has to stay: the output {} and {} both keep their names",
                            nodeLabel(m_before, {m_path, position}), inQuotes(name),
                            inQuotes(source));
            } else {
                auto identity = std::make_shared<Node>();
                identity->id = m_model.newId();
                TRY(assignOperator(m_model, m_path, *identity, "Identity"));
                identity->mutableProto().add_input(source);
                identity->mutableProto().add_output(name);
                m_identities.emplace(position, identity);
            }
            // Its declaration is now that of another node's output, and has to be looked at anew.
            changeGraph(m_model, m_path, [&](Graph &graph) {
                for (const std::size_t slot : positionsNamed(graph.outputs, name))
                    graph.outputs.replace(slot, std::make_shared<ValueInfo>(*graph.outputs[slot]));
            });
        }
        return {};
    }

    Model &m_model;
    const Model m_before; // which the names point into
    const GraphPath m_path;
    const Graph &m_graph;
    const std::set<std::size_t> m_positions;
    NameMap m_sources;
    std::map<std::string, std::string> m_renamed;
    std::map<std::size_t, Ref<Node>> m_identities;
};

} // namespace

Result<Changes> removeNodes(Model &model, const proto::RemoveNodes &edit)
{
    TRY_ASSIGN(const std::vector<NodePath> paths, resolveTarget(model, edit.target()));
    if (paths.empty())
        return fail(ErrorCode::NoMatch, "no node is chosen");
    std::map<GraphPath, std::set<std::size_t>> byGraph;
    for (const NodePath &path : paths)
        byGraph[path.graph].insert(path.position);
    std::string deed = std::format("{} {}", edit.bypass() ? "Bypassed" : "Deleted",
                                   paths.size() == 1 ? nodeLabel(model, paths.front())
                                                     : counted(paths.size(), "node"));

    // Inner graphs first, since removing a node shifts the paths into those after it.
    std::vector<ConstantName> released;
    std::size_t identities = 0;
    for (const auto &[path, positions] : byGraph | std::views::reverse) {
        NodeRemoval removal(model, path, positions);
        if (edit.bypass())
            TRY(removal.bypass());
        if (edit.bypass() && paths.size() == 1)
            deed += ", passing on " + printable(removal.firstSource());
        released.append_range(removal.finish());
        identities += removal.identityCount();
    }
    if (const std::size_t constants = removeUnusedConstants(model, released); constants > 0)
        deed += std::format(", with {} that nothing else read", counted(constants, "constant"));
    return Changes{
        {.note = identities > 0 ? "an Identity keeps the output's name" : "", .deed = deed}};
}

} // namespace smith
