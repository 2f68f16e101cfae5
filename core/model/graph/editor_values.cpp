// The part of GraphEditor that replaces, renames and declares values.
#include "core/model/graph/graph_editor.h"
#include "core/model/graph/mentions.h"

namespace smith {

void GraphEditor::replaceAllUses(ValueId from, ValueId to, NodeId except)
{
    if (from == to)
        return;
    if (producer(from) && isDeclaredAs(from, Role::Output))
        moveOutput(from, to);
    for (const NodeSlot use : uses(from)) {
        if (use.node != except)
            redirect(use, to);
    }
}

bool GraphEditor::isDefinedBelow(GraphId graph, std::string_view name) const
{
    // What the editor adds later has fresh names, so collecting them once is enough.
    const auto [entry, isNew] = m_namesBelow.try_emplace(graph);
    if (!isNew)
        return entry->second.contains(name);
    for (std::vector pending{graph}; !pending.empty();) {
        const GraphId outer = pending.back();
        pending.pop_back();
        for (const NodeId node : nodes(outer))
            pending.append_range(subgraphs(node));
        if (outer == graph)
            continue;
        for (const ValueId value : values(outer))
            entry->second.insert(this->name(value));
    }
    return entry->second.contains(name);
}

bool GraphEditor::canTakeName(ValueId value, ValueId output) const
{
    if (!producer(value) || graphOf(value) != graphOf(output) || isDeclaredAs(value, Role::Output))
        return false;
    // A subgraph may use the name for a value of its own only while the outer one comes later.
    return (m_tables[producer(value)].isNew && !isUsed(value)) ||
           !isDefinedBelow(graphOf(output), name(output));
}

void GraphEditor::moveOutput(ValueId from, ValueId to)
{
    ENSURE(producer(from));
    m_tables.load(graphOf(from));
    if (!canTakeName(to, from))
        to = output(create(before(producer(from)), {"Identity", {to}, std::string(name(from))}));

    // Declarations go by name, so they trade values too.
    const std::string_view outputName = name(from);
    const std::string_view formerName = name(to);
    m_formerNames.try_emplace({graphOf(to), formerName}, to);
    writeName(from, formerName);
    writeName(to, outputName);
    std::swap(m_tables[from].declarations, m_tables[to].declarations);
    for (const Declaration declaration : m_tables[to].declarations)
        redeclare(declaration, [](ValueInfo &info) { info.needsReview = true; });
}

// In the tables and in the nodes, but not in declarations.
void GraphEditor::writeName(ValueId value, std::string_view name)
{
    ValueEntry &entry = m_tables[value];
    auto &valueByName = m_tables[entry.graph].valueByName;
    if (const auto old = valueByName.find(entry.name);
        old != valueByName.end() && old->second == value)
        valueByName.erase(old);
    valueByName[name] = value;
    const std::string_view formerName = std::exchange(entry.name, name);
    if (entry.producer) {
        Node &draft = draftOf(entry.producer);
        draft.mutableProto().set_output(static_cast<int>(entry.slot), name);
        renameShardedValue(draft, formerName, name);
    }
    for (const NodeSlot use : entry.uses) {
        Node &draft = draftOf(use.node);
        draft.mutableProto().set_input(static_cast<int>(use.slot), name);
        renameShardedValue(draft, formerName, name);
    }
}

void GraphEditor::rename(ValueId value, std::string_view name)
{
    m_tables.load(graphOf(value));
    m_formerNames.try_emplace({graphOf(value), this->name(value)}, value);
    m_valueNames.reserve(name);
    writeName(value, m_tables.intern(name));
    if (isWeight(value))
        replaceTensor(value, *storedTensor(value));
    for (const Declaration declaration : m_tables[value].declarations)
        redeclare(declaration, [&](ValueInfo &info) { info.mutableProto().set_name(name); });
    m_changedValues.push_back(value);
}

void GraphEditor::redeclare(Declaration declaration, const std::function<void(ValueInfo &)> &change)
{
    m_tables[declaration.graph]
        .list(declaration.role)
        .replace(declaration.position, changedCopy(*recordOf(declaration), change));
}

void GraphEditor::retypeDeclaration(ValueId value, Declaration declaration,
                                    const std::function<void(onnx::TypeProto &)> &change)
{
    const onnx::TypeProto &old = recordOf(declaration)->proto().type();
    onnx::TypeProto type = old;
    change(type);
    if (type.SerializeAsString() == old.SerializeAsString())
        return;
    redeclare(declaration, [&](ValueInfo &info) {
        *info.mutableProto().mutable_type() = std::move(type);
        info.needsReview = true;
    });
    if (value)
        m_changedValues.push_back(value);
}

void GraphEditor::retype(ValueId value, const std::function<void(onnx::TypeProto &)> &change)
{
    for (const Declaration declaration : m_tables.withDeclarations(value).declarations)
        retypeDeclaration(value, declaration, change);
}

void GraphEditor::retypeAll(const std::function<void(onnx::TypeProto &)> &change)
{
    for (const GraphId graph : graphs()) {
        for (const Role role : {Role::Input, Role::Output, Role::ValueInfo}) {
            m_tables[graph].list(role).forEach(
                [&](std::uint32_t position, const Ref<ValueInfo> &info) {
                    retypeDeclaration(find(graph, info->name()), {graph, role, position}, change);
                });
        }
    }
}

void GraphEditor::reviewDeclarations()
{
    for (const NodeId node : allNodes()) {
        for (const ValueId output : outputs(node)) {
            if (!output)
                continue;
            for (const Declaration declaration : m_tables.withDeclarations(output).declarations)
                redeclare(declaration, [](ValueInfo &info) { info.needsReview = true; });
        }
    }
}

void GraphEditor::dropDeclarations(ValueId value, Role role)
{
    auto &declarations = m_tables.withDeclarations(value).declarations;
    for (const Declaration declaration : declarations) {
        if (declaration.role == role)
            m_tables[declaration.graph].list(role).erase(declaration.position);
    }
    declarations.erase(std::ranges::remove(declarations, role, &Declaration::role).begin(),
                       declarations.end());
}

void GraphEditor::addToInterface(GraphId graph, Role role, const Ref<ValueInfo> &info)
{
    const std::uint32_t position = m_tables[graph].list(role).append(info);
    ValueId value = role == Role::Input ? m_tables.findLocal(graph, info->name())
                                        : m_tables.resolve(graph, info->name());
    if (role == Role::Input && kind(value) == ValueKind::Undefined) {
        value = m_tables.define(graph, m_tables.intern(info->name()), ValueKind::Input, position);
        dropDeclarations(value, Role::ValueInfo);
    }
    if (value)
        m_tables[value].declarations.push_back({graph, role, position});
    m_hasInterfaceChanged = true;
}

void GraphEditor::declare(ValueId value)
{
    const GraphId graph = graphOf(value);
    auto &declarations = m_tables.withDeclarations(value).declarations;
    const std::uint32_t position =
        m_tables[graph].list(Role::ValueInfo).append(untypedDeclaration(name(value)));
    declarations.push_back({graph, Role::ValueInfo, position});
}

void GraphEditor::setInterface(GraphId graph, Role role, const std::vector<Ref<ValueInfo>> &infos)
{
    if (infos == declarations(graph, role))
        return;
    m_tables.load(graph);
    const std::vector<ValueId> old = declaredValues(graph, role);
    for (const ValueId value : old) {
        if (value)
            dropDeclarations(value, role);
    }
    // A declaration without a name belongs to no value, so the loop above has left it.
    ListDraft<ValueInfo> &list = m_tables[graph].list(role);
    list.forEach([&](std::size_t position, const Ref<ValueInfo> &) { list.erase(position); });
    for (const Ref<ValueInfo> &info : infos)
        addToInterface(graph, role, info);
    m_hasInterfaceChanged = true;
    if (role != Role::Input)
        return;
    for (const ValueId value : old) {
        if (kind(value) == ValueKind::Input && !isDeclaredAs(value, Role::Input))
            undefine(value);
    }
    m_tables.forgetAllConstancy();
}

} // namespace smith
