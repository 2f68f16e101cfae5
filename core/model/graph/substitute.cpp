#include "core/model/graph/substitute.h"

#include "core/base/text.h"
#include "core/model/graph/mentions.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/constants.h"

namespace smith {
namespace {

class Substituter
{
public:
    Substituter(GraphEditor &editor, const Substitution &substitution)
        : m_editor(editor),
          m_wanted(substitution),
          m_anchor(editor.node(substitution.anchor)),
          m_place(editor.before(substitution.anchor)),
          m_attributes(substitution.attributes)
    {
        m_attributes.append_range(substitution.function.defaults);
    }

    Result<> run()
    {
        const onnx::FunctionProto &header = m_wanted.function.proto();
        for (const auto &[slot, name] : header.input() | std::views::enumerate)
            m_names[name] = slot < std::ssize(m_wanted.inputs)
                                ? m_editor.name(m_wanted.inputs[static_cast<std::size_t>(slot)])
                                : "";
        for (const Ref<Tensor> &weight : m_wanted.function.body.initializers)
            m_names[weight->name()] =
                m_editor.name(m_editor.constant(m_place, weight->name(), weight));
        for (const Ref<SparseTensor> &weight : m_wanted.function.body.sparseInitializers)
            m_names[weight->name()] =
                m_editor.name(m_editor.constant(m_place, weight->name(), weight));
        // An output that is an input too, or is given twice, takes an Identity.
        std::vector<std::pair<std::string, ValueId>> aliases;
        for (const auto &[name, output] : std::views::zip(header.output(), m_wanted.outputs)) {
            if (output && !m_names.try_emplace(name, m_editor.name(output)).second)
                aliases.emplace_back(name, output);
        }
        detachOutputs();
        for (const Ref<Node> &node : m_wanted.function.body.nodes) {
            TRY_ASSIGN(const Ref<Node> bound, boundCopy(*node));
            if (!shareConstant(*bound))
                add(*withRenamedValues(*bound,
                                       [this](const std::string &name) { return nameFor(name); }));
        }
        for (const auto &[name, output] : aliases)
            addAlias(nameFor(name), output);
        for (const ValueId output : m_wanted.outputs) {
            if (m_editor.isUsed(output) && m_editor.kind(output) == ValueKind::Undefined)
                return fail(ErrorCode::Refused, "nothing would make {}",
                            inQuotes(m_editor.name(output)));
        }
        for (const NodeId node : m_perhapsUnread | std::views::reverse)
            eraseIfUnread(m_editor, node, [&](NodeId unread) {
                return std::ranges::contains(m_perhapsUnread, unread) || !m_wanted.mayErase ||
                       m_wanted.mayErase(unread);
            });
        return {};
    }

private:
    void detachOutputs()
    {
        for (const ValueId output : m_wanted.outputs) {
            const NodeId producer = m_editor.producer(output);
            if (!producer)
                continue;
            const auto slot = static_cast<int>(m_editor.slotOf(output));
            const std::string unread = m_editor.freshValueName("unread");
            m_editor.update(producer,
                            [&](Node &draft) { draft.mutableProto().set_output(slot, unread); });
            m_perhapsUnread.push_back(producer);
        }
    }

    std::string nameFor(const std::string &local)
    {
        const auto [entry, isNew] = m_names.try_emplace(local);
        if (isNew && !local.empty())
            entry->second = m_editor.freshValueName(
                m_wanted.isBranch ? local : formatted("{}_{}", m_anchor.firstOutput(), local));
        return entry->second;
    }

    Result<> importOperator(OpKey op)
    {
        const auto &imports = m_wanted.function.proto().opset_import();
        const auto import =
            std::ranges::find(imports, op.domain, [](const onnx::OperatorSetIdProto &entry) {
                return OpKey(entry.domain(), {}).domain;
            });
        const auto theirs =
            import != imports.end() ? std::optional(import->version()) : std::nullopt;
        m_editor.importDomain(m_place.graph, op.domain, theirs);
        const std::int64_t ours = m_editor.opset(m_place.graph, op.domain).value_or(0);
        if (theirs && registeredSchema(op, *theirs) != registeredSchema(op, ours))
            return fail(ErrorCode::Refused, "{} is not the same at opsets {} and {}",
                        printable(op.name), *theirs, ours);
        return {};
    }

    // Copies a node of the body with new ids and the call's attributes. A reference to an attribute
    // that is not given vanishes.
    Result<Ref<Node>> boundCopy(const Node &node)
    {
        TRY(importOperator(node.key()));
        auto copy = std::make_shared<Node>(node);
        copy->id = m_editor.newId();
        Result<> outcome;
        copy->replaceSubgraphs([&](const Ref<Graph> &inner) {
            return changedCopy(*inner, [&](Graph &graph) {
                graph.id = m_editor.newId();
                std::vector<Ref<Node>> nodes;
                for (const Ref<Node> &innerNode : inner->nodes) {
                    const auto bound = boundCopy(*innerNode);
                    nodes.push_back(bound.value_or(innerNode));
                    outcome = bound ? outcome : Failure(bound.error());
                }
                graph.nodes = SharedList<Node>(std::move(nodes));
            });
        });
        TRY(std::move(outcome));
        for (Ref<Attribute> &attribute : copy->attributes) {
            const std::string &reference = attribute->proto().ref_attr_name();
            if (reference.empty() || m_wanted.isBranch)
                continue;
            const auto given = std::ranges::find(m_attributes, reference, &Attribute::name);
            if (given != m_attributes.end() && (*given)->subgraphCount() > 0)
                return fail(ErrorCode::Refused,
                            "its attribute {} is a graph, which cannot be passed on",
                            printable(reference));
            attribute =
                given == m_attributes.end() ? nullptr : changedCopy(**given, [&](Attribute &bound) {
                    bound.mutableProto().set_name(attribute->name());
                });
        }
        std::erase(copy->attributes, nullptr);
        return copy;
    }

    // All the places that get this body then read one constant.
    bool shareConstant(const Node &node)
    {
        const auto value = node.is("Constant") && !m_names.contains(node.firstOutput())
                               ? constantOutput(node)
                               : std::nullopt;
        const auto *tensor = value ? std::get_if<Ref<Tensor>>(&*value) : nullptr;
        if (tensor == nullptr)
            return false;
        const std::string local(node.firstOutput());
        const ValueId constant = m_editor.sharedConstant({m_place.graph, {}, true}, local, *tensor);
        m_names[local] = m_editor.name(constant);
        return true;
    }

    void nameAfterAnchor(Node &node)
    {
        const std::string &name = m_anchor.name();
        const std::size_t slash = name.rfind('/');
        const std::string stem = slash != std::string::npos ? name.substr(0, slash + 1) + node.op()
                                                            : formatted("{}_{}", name, node.op());
        if (name.empty())
            node.mutableProto().clear_name();
        else
            node.mutableProto().set_name(m_editor.freshNodeName(m_place.graph, stem));
        // Exporters keep a node's module there.
        *node.mutableProto().mutable_metadata_props() = m_anchor.proto().metadata_props();
    }

    void add(Node node)
    {
        if (!m_wanted.isBranch)
            nameAfterAnchor(node);
        else if (!node.name().empty())
            node.mutableProto().set_name(m_editor.freshNodeName(m_place.graph, node.name()));
        while (node.inputCount() > 0 && node.input(node.inputCount() - 1).empty())
            node.mutableProto().mutable_input()->RemoveLast();
        m_perhapsUnread.push_back(m_editor.insert(m_place, node));
    }

    void addAlias(const std::string &source, ValueId output)
    {
        if (!m_editor.isDeclaredAs(output, Role::Output) && m_editor.find(m_place.graph, source))
            return m_editor.replaceAllUses(output, m_editor.find(m_place.graph, source));
        Node identity;
        identity.id = m_editor.newId();
        identity.mutableProto().set_op_type("Identity");
        identity.mutableProto().add_input(source);
        identity.mutableProto().add_output(m_editor.name(output));
        add(std::move(identity));
    }

    GraphEditor &m_editor;
    const Substitution &m_wanted;
    const Node m_anchor;
    const Place m_place;
    std::vector<Ref<Attribute>> m_attributes;
    absl::flat_hash_map<std::string, std::string> m_names;
    std::vector<NodeId> m_perhapsUnread;
};

} // namespace

Result<> substitute(GraphEditor &editor, const Substitution &substitution)
{
    return Substituter(editor, substitution).run();
}

} // namespace smith
