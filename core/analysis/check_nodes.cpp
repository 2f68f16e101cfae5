#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/constants.h"

#include <absl/strings/str_split.h>

#include <map>

namespace smith {
namespace {

bool hasStrayDots(std::string_view equation)
{
    const auto isBad = [](std::string_view term) {
        const auto dots = std::ranges::count(term, '.');
        return dots != 0 && (dots != 3 || !term.contains("..."));
    };
    std::string compact(equation);
    std::erase(compact, ' ');
    const std::vector<std::string_view> terms = absl::StrSplit(compact, absl::ByAnyChar(",>"));
    return std::ranges::any_of(terms, isBad);
}

class NodeCheck
{
public:
    NodeCheck(const GraphIndex &index, Problems &problems) : m_index(index), m_problems(problems) {}

    void check(NodeId id)
    {
        const GraphPath &graph = m_index.pathOf(m_index.graphOf(id));
        const Node &node = m_index.node(id);
        m_node = &node;
        const auto [entry, isNew] = m_operators.try_emplace(
            {graph.function, node.proto().domain(), node.op(), node.proto().overload()});
        if (isNew)
            entry->second = m_index.schema(id);
        const OperatorSchema *schema = entry->second.get();
        if (schema == nullptr && isNew)
            reportUnknown(graph);
        for (std::size_t position = 0; position < node.attributes.size(); ++position)
            checkAttribute(graph, position, schema);
        if (schema == nullptr)
            return;
        if (schema->isDeprecated && isNew)
            // ONNX Runtime still has the old GroupNormalization.
            add(schema->key() == "GroupNormalization" ? Severity::Warning : Severity::Error,
                ProblemKind::DeprecatedOperator, {},
                formatted("{} was withdrawn from ONNX in opset {}", schema->name,
                          schema->sinceVersion));
        for (const AttributeSchema &attribute : schema->attributes) {
            if (attribute.isRequired && !findAttribute(node, attribute.name))
                add(Severity::Error, ProblemKind::Attribute, attribute.name,
                    formatted("{} requires the attribute {}", schema->name, attribute.name));
        }
        checkSlots(*schema, "input", schema->inputs, node.proto().input());
        if (!schema->inputs.empty() && schema->inputs.back().arity == SlotSchema::Arity::Variadic &&
            !schema->inputs.back().typeVariable.empty() &&
            std::ranges::contains(
                node.proto().input() | std::views::drop(schema->inputs.size() - 1), ""))
            add(Severity::Error, ProblemKind::Arity, "gap",
                formatted("one of its inputs is left out, which {} does not allow", schema->name));
        checkSlots(*schema, "output", schema->outputs, node.proto().output());
    }

private:
    void add(Severity severity, ProblemKind rule, std::string key, std::string message)
    {
        m_problems.push_back({severity, rule, {m_node->id}, std::move(key), std::move(message)});
    }

    // Once for each operator, at its first node.
    void reportUnknown(const GraphPath &graph)
    {
        const std::string &domain = m_node->proto().domain();
        const std::string name =
            printable(domain.empty() ? m_node->op() : domain + "." + m_node->op());
        const auto version = opsetVersion(m_index.model(), graph, domain);
        if (m_node->op().empty())
            add(Severity::Error, ProblemKind::UnknownOperator, {}, "it has no operator");
        else if (version && isDefaultDomain(domain))
            add(Severity::Warning, ProblemKind::UnknownOperator, {},
                formatted("ONNX has no operator {} at opset {}, so such nodes are not checked",
                          name, *version));
        else if (version)
            add(Severity::Warning, ProblemKind::UnknownOperator, {},
                formatted("{} is not a standard operator, so such nodes are not checked", name));
        if (version || m_node->op().empty() ||
            isDefaultDomain(domain)) // a missing standard opset is the model's problem
            return;
        add(Severity::Warning, ProblemKind::UnknownOperator, {},
            formatted("the model does not import the domain of {}, so its shapes are not inferred",
                      name));
        m_problems.back().fix = fixByImport(m_index, domain);
    }

    void checkAttribute(const GraphPath &graph, std::size_t position, const OperatorSchema *schema)
    {
        const Attribute &attribute = *m_node->attributes[position];
        const auto fault = [&](const std::string &cause, Severity severity = Severity::Error) {
            add(severity, ProblemKind::Attribute, attribute.name(),
                formatted("attribute {}: {}", inQuotes(attribute.name()), cause));
        };
        const AttributeSchema *expected =
            schema != nullptr ? schema->attribute(attribute.name()) : nullptr;
        if (const auto cause = attributeFault(attribute)) {
            fault(*cause);
        } else if (findAttribute(*m_node, attribute.name()) != position) {
            fault("the node has it twice");
        } else if (attribute.proto().type() == onnx::AttributeProto::UNDEFINED) {
            fault(formatted("it has no type; set it again as {}:{}", printable(attribute.name()),
                            attributeTypeName(typeOf(attribute))));
        } else if (!attribute.proto().ref_attr_name().empty() && !graph.function) {
            fault("it refers to a function's attribute, but is in no function");
        } else if (const auto slot = schema != nullptr ? schema->inputInPlaceOf(attribute.name())
                                                       : std::nullopt) {
            fault(formatted("at this opset, {} takes {} as an input", schema->name,
                            schema->inputs[*slot].name));
            m_problems.back().fix =
                Fix{"Move the attributes that have become inputs", "move_attributes {}"};
        } else if (expected == nullptr) { // LayerNormalization alone allows any, for the sake of
                                          // older runtimes.
            if (schema != nullptr && !attribute.name().starts_with("__") &&
                schema->key() != "LayerNormalization")
                fault(formatted("{} has no such attribute", printable(schema->name)),
                      schema->sinceVersion > 0 && !schema->isRuntimeOnly ? Severity::Error
                                                                         : Severity::Warning);
        } else if (expected->type != onnx::AttributeProto::UNDEFINED &&
                   expected->type != typeOf(attribute)) {
            fault(formatted("its type is {}, but {} takes {}", attributeTypeName(typeOf(attribute)),
                            printable(schema->name), attributeTypeName(expected->type)));
        } else if (m_node->is("Einsum") && hasStrayDots(attribute.proto().s())) {
            // ONNX Runtime never returns from some of these.
            fault("each of its terms may have one ellipsis, and no other dot");
        } else if (const std::string *bad = firstDisallowed(attribute, *expected)) {
            // ONNX Runtime overlooks letter case, an empty string and the opset.
            const auto isTolerated = [&](const std::string &allowed) {
                return bad->empty() || equalIgnoringCase(allowed, *bad);
            };
            const bool runs =
                std::ranges::any_of(expected->allowedStrings, isTolerated) ||
                std::ranges::any_of(std::views::iota(1, newestOpset() + 1), [&](int opset) {
                    return std::ranges::any_of(
                        factsOf(schema->key()).allowedStrings(expected->name, opset), isTolerated);
                });
            fault(formatted("{} is not one of {}", inQuotes(elided(*bad, 40)),
                            joined(expected->allowedStrings, ", ")),
                  runs || schema->isRuntimeOnly ? Severity::Warning : Severity::Error);
        }
    }

    static const std::string *firstDisallowed(const Attribute &attribute,
                                              const AttributeSchema &expected)
    {
        const onnx::AttributeProto &proto = attribute.proto();
        const auto isBad = [&](const std::string &value) {
            return !std::ranges::contains(expected.allowedStrings, value);
        };
        if (expected.allowedStrings.empty() || !proto.ref_attr_name().empty())
            return nullptr;
        if (expected.type == onnx::AttributeProto::STRING)
            return isBad(proto.s()) ? &proto.s() : nullptr;
        const auto bad = std::ranges::find_if(proto.strings(), isBad);
        return bad == proto.strings().end() ? nullptr : &*bad;
    }

    void checkSlots(const OperatorSchema &schema, const std::string &noun,
                    std::span<const SlotSchema> slots, const auto &names)
    {
        const auto count = static_cast<std::size_t>(names.size());
        if (count > slots.size() &&
            (slots.empty() || slots.back().arity != SlotSchema::Arity::Variadic)) {
            add(Severity::Error, ProblemKind::Arity, noun,
                formatted("it has {}, but {} has at most {}", counted(count, noun),
                          printable(schema.name), slots.size()));
            return;
        }
        // A function's caller may leave out what the body treats as optional.
        for (std::size_t slot = 0; schema.sinceVersion > 0 && slot < slots.size(); ++slot) {
            if (slots[slot].arity == SlotSchema::Arity::Single &&
                (slot >= count || names[static_cast<int>(slot)].empty()))
                add(Severity::Error, ProblemKind::Arity, noun + " " + slots[slot].name,
                    formatted("{} requires the {} {}", schema.name, noun, slots[slot].name));
        }
    }

    using OperatorKey = std::tuple<std::optional<std::size_t>, std::string_view, std::string_view,
                                   std::string_view>;

    const GraphIndex &m_index;
    Problems &m_problems;
    const Node *m_node = nullptr;
    absl::flat_hash_map<OperatorKey, Ref<OperatorSchema>> m_operators;
};

} // namespace

void checkNodes(const GraphIndex &index, Problems &problems)
{
    NodeCheck check(index, problems);
    for (const NodeId node : index.allNodes())
        check.check(node);
}

} // namespace smith
