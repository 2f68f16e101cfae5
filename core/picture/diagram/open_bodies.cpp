#include "core/picture/diagram/open_bodies.h"

namespace smith {
namespace {

class BodyOpener
{
public:
    BodyOpener(Model &model, const BodyOwners &owners) : m_model(model), m_owners(owners) {}

    OpenedBodies opened;

    void open(Graph &graph)
    {
        for (const Ref<ValueInfo> &input : graph.inputs)
            m_taken.insert(input->name());
        for (const Ref<Tensor> &weight : graph.initializers) {
            m_taken.insert(weight->name());
            m_weights.push_back(weight);
        }
        for (const Ref<Node> &node : graph.nodes)
            m_taken.insert(node->proto().output().begin(), node->proto().output().end());
        for (const Ref<Node> &node : graph.nodes)
            add(node, {});
        graph.nodes = SharedList<Node>(std::move(m_nodes));
        graph.initializers = SharedList<Tensor>(std::move(m_weights));
    }

private:
    // Two branches may use one name for different values.
    using NewNames = absl::flat_hash_map<std::string, std::string>;

    static std::string newName(const std::string &name, const NewNames &names)
    {
        const auto found = names.find(name);
        return found != names.end() ? found->second : name;
    }

    static Ref<Node> renamed(const Ref<Node> &node, const NewNames &names)
    {
        return names.empty() ? node : changedCopy(*node, [&](Node &copy) {
            for (auto *list :
                 {copy.mutableProto().mutable_input(), copy.mutableProto().mutable_output()}) {
                for (std::string &name : *list)
                    name = newName(name, names);
            }
            copy.replaceSubgraphs([&](const Ref<Graph> &body) {
                return changedCopy(*body, [&](Graph &inner) {
                    inner.nodes = SharedList<Node>(
                        {std::from_range,
                         body->nodes | std::views::transform([&](const Ref<Node> &one) {
                             return renamed(one, names);
                         })});
                });
            });
        });
    }

    void add(const Ref<Node> &node, const NewNames &names)
    {
        if (!m_owners.contains(node->id))
            return m_nodes.push_back(renamed(node, names));
        const Ref<Node> outside = renamed(
            changedCopy(*node,
                        [](Node &copy) {
                            std::erase_if(copy.attributes, [](const Ref<Attribute> &attribute) {
                                return attribute->subgraphCount() > 0;
                            });
                        }),
            names);
        Node owner = *outside;
        // Exporters write else_branch first.
        for (const Ref<Attribute> &attribute : node->attributes | std::views::reverse) {
            for (std::size_t index = 0; index < attribute->subgraphCount(); ++index) {
                const Graph &body = *attribute->subgraph(index);
                if (!body.inputs.empty())
                    owner.mutableProto().clear_input();
                for (const std::string &result : addBody(body, attribute->name(), *outside, names))
                    owner.mutableProto().add_input(result);
            }
        }
        m_nodes.push_back(std::make_shared<const Node>(std::move(owner)));
    }

    // Returns the names of its results.
    std::vector<std::string> addBody(const Graph &body, const std::string &title, const Node &owner,
                                     NewNames names)
    {
        const auto define = [&](const std::string &name) {
            if (!name.empty() && !m_taken.insert(name).second)
                names[name] = formatted("{} ({})", name, body.id);
            return newName(name, names);
        };
        const std::size_t place = opened.bodies.size();
        const std::size_t firstNode = m_nodes.size();
        opened.bodies.push_back({title});
        opened.owners.push_back(owner.id);
        if (!body.inputs.empty()) {
            auto entry = std::make_shared<Node>();
            entry->id = m_model.newId();
            entry->mutableProto().set_op_type("Each step");
            *entry->mutableProto().mutable_input() = owner.proto().input();
            for (const Ref<ValueInfo> &input : body.inputs)
                entry->mutableProto().add_output(define(input->name()));
            m_nodes.push_back(std::move(entry));
        }
        for (const Ref<Tensor> &weight : body.initializers) {
            const std::string name = define(weight->name());
            m_weights.push_back(name == weight->name() ? weight
                                                       : changedCopy(*weight, [&](Tensor &copy) {
                                                             copy.mutableProto().set_name(name);
                                                         }));
        }
        for (const Ref<Node> &node : body.nodes)
            std::ranges::for_each(node->proto().output(), define);
        for (const Ref<Node> &node : body.nodes)
            add(node, names);
        for (const Ref<Node> &node : m_nodes | std::views::drop(firstNode))
            opened.bodies[place].nodes.push_back(node->id);
        return {std::from_range,
                body.outputs | std::views::transform([&](const Ref<ValueInfo> &output) {
                    return newName(output->name(), names);
                })};
    }

    Model &m_model;
    const BodyOwners &m_owners;
    absl::flat_hash_set<std::string> m_taken;
    std::vector<Ref<Node>> m_nodes;
    std::vector<Ref<Tensor>> m_weights;
};

std::size_t nodesInBodies(const Node &node)
{
    std::size_t count = 0;
    node.forEachSubgraph([&](const Ref<Graph> &body) {
        for (const Ref<Node> &inner : body->nodes)
            count += 1 + nodesInBodies(*inner);
    });
    return count;
}

} // namespace

OpenedBodies withBodiesOpen(const Ref<Model> &model, const GraphPath &path,
                            const BodyOwners &owners)
{
    if (owners.empty() ||
        std::ranges::none_of(graphAt(*model, path).nodes,
                             [&](const Ref<Node> &node) { return owners.contains(node->id); }))
        return {model};
    const auto copy = std::make_shared<Model>(*model);
    BodyOpener opener(*copy, owners);
    changeGraph(*copy, path, [&](Graph &graph) { opener.open(graph); });
    opener.opened.model = copy;
    return std::move(opener.opened);
}

BodyOwners dominantOwners(const Model &model)
{
    constexpr std::size_t mostOuterNodes = 24;
    constexpr std::size_t fewestInnerNodes = 40;
    BodyOwners owners;
    if (model.graph->nodes.size() > mostOuterNodes)
        return owners;
    for (const Ref<Node> &node : model.graph->nodes) {
        if (nodesInBodies(*node) >= fewestInnerNodes)
            owners.insert(node->id);
    }
    return owners;
}

} // namespace smith
