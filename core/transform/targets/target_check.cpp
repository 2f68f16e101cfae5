#include "core/transform/targets/target_check.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/picture_layout.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/framework/edit.h"

#include <absl/strings/str_split.h>
#include <onnx/defs/schema.h>

namespace smith {
namespace {

using TargetRow = proto::DeploymentTarget::Operator;

class TargetCheck
{
public:
    TargetCheck(const Analysis &analysis, const DeploymentTarget &target, std::string_view name)
        : m_analysis(analysis),
          m_target(target),
          m_facts(target.facts),
          m_title(printable(name.empty() ? m_facts.title() : name)),
          m_index(*analysis.model)
    {}

    Problems run() &&
    {
        checkVersions();
        checkSizes();
        for (const NodeId node : m_index.allNodes())
            checkNode(node);
        for (const std::string &doubt : m_target.unknownNames)
            m_problems.push_back({.severity = Severity::Warning,
                                  .rule = ProblemKind::Target,
                                  .key = doubt,
                                  .message = doubt});
        return std::move(m_problems);
    }

private:
    void add(Subject subject, std::string_view key, std::string message, std::string label = {})
    {
        m_problems.push_back({.rule = ProblemKind::Target,
                              .subject = std::move(subject),
                              .key = std::string(key),
                              .message = std::move(message),
                              .nodeLabel = std::move(label)});
    }

    void checkVersions()
    {
        const auto opset = m_index.opset(m_index.mainGraph());
        const bool isTooNew =
            opset && m_facts.has_highest_opset() && opset > m_facts.highest_opset();
        m_hasOtherOpset = isTooNew || (opset && opset < m_facts.lowest_opset());
        if (m_hasOtherOpset)
            add({}, opsetKey,
                formatted("the model has opset {}, and {} runs {} {}", opset.value_or(0), m_title,
                          isTooNew ? "up to" : "from",
                          isTooNew ? m_facts.highest_opset() : m_facts.lowest_opset()));
        if (const std::int64_t version = m_index.model().proto().ir_version();
            m_facts.has_highest_ir() && version > m_facts.highest_ir())
            add({}, irVersionKey,
                formatted("the model has IR version {}, and {} reads up to {}", version, m_title,
                          m_facts.highest_ir()));
    }

    void checkSizes()
    {
        if (!m_facts.needs_fixed_sizes())
            return;
        for (const Ref<ValueInfo> &input : realInputs(*m_index.model().graph)) {
            const onnx::TypeProto &type = input->proto().type();
            if (!type.tensor_type().has_shape() || std::ranges::contains(declaredDims(type), -1))
                add({0, m_index.model().graph->id, input->name()}, input->name(),
                    formatted("the input {} is {}, and {} needs fixed sizes",
                              printable(input->name()), formatType(type), m_title));
        }
    }

    const onnx::TypeProto::Tensor &inferredTensor(ValueId value) const
    {
        const Inferred *inferred = value ? m_analysis.inferred(m_index, value) : nullptr;
        const onnx::TypeProto &type =
            inferred != nullptr ? inferred->type : onnx::TypeProto::default_instance();
        return type.has_sequence_type() ? type.sequence_type().elem_type().tensor_type()
                                        : type.tensor_type();
    }

    int elementType(ValueId value) const
    {
        const auto stored = m_index.isWeight(value) ? m_index.storedTensor(value) : std::nullopt;
        return stored ? elementTypeOf(*stored) : inferredTensor(value).elem_type();
    }

    bool allows(const std::string &list, int type)
    {
        const auto [entry, isNew] = m_allowedTypes.try_emplace(&list);
        if (isNew) {
            for (const std::string_view name :
                 absl::StrSplit(std::string_view(list).substr(list.find(':') + 1), ' ')) {
                if (const ElementType *known = findElementType(name))
                    entry->second.push_back(known->code);
            }
        }
        return type == 0 || std::ranges::contains(entry->second, type) ||
               (type == onnx::TensorProto::FLOAT16 && m_facts.widens_float16() &&
                std::ranges::contains(entry->second, int{onnx::TensorProto::FLOAT}));
    }

    std::optional<std::string> typeObjection(NodeId node, const OperatorSchema *schema,
                                             const std::string &list)
    {
        ValueIds values;
        if (!list.contains(':')) {
            values.push_back(m_index.input(node, 0));
        } else if (schema != nullptr) {
            const std::string_view variable =
                trimmed(std::string_view(list).substr(0, list.find(':')));
            const auto collect = [&](const ValueIds &all, auto slotAt) {
                for (std::size_t slot = 0; slot < all.size(); ++slot) {
                    if (const SlotSchema *own = (schema->*slotAt)(slot);
                        own != nullptr && own->typeVariable == variable)
                        values.push_back(all[slot]);
                }
            };
            collect(m_index.inputs(node), &OperatorSchema::input);
            collect(m_index.outputs(node), &OperatorSchema::output);
        }
        for (const ValueId value : values) {
            if (!allows(list, elementType(value)))
                return "for " + elementTypeName(elementType(value));
        }
        return std::nullopt;
    }

    std::optional<std::string>
    attributeObjection(NodeId node, const proto::DeploymentTarget::AttributeLimit &limit) const
    {
        const auto parameter = parameterIfAny(m_index, node, limit.name());
        if (!parameter || !parameter->value)
            return std::nullopt;
        const auto isSame = [&](const std::string &text) {
            const auto value = parseParameter(m_index, node, *parameter, text);
            return value && isSameValue(*value, *parameter->value);
        };
        if (std::ranges::none_of(limit.never(), isSame) &&
            (limit.only().empty() || std::ranges::any_of(limit.only(), isSame)))
            return std::nullopt;
        return formatted("with {} = {}", printable(limit.name()),
                         elided(formatParameter(*parameter).value_or("?"), 40));
    }

    // How a sentence goes on after "does not run Conv".
    std::optional<std::string> objection(NodeId node, const OperatorSchema *schema,
                                         const TargetRow &row)
    {
        for (const std::string &list : row.types()) {
            if (auto found = typeObjection(node, schema, list))
                return found;
        }
        for (const auto &limit : row.attribute()) {
            if (auto found = attributeObjection(node, limit))
                return found;
        }
        for (std::size_t slot = 0;
             schema != nullptr && slot < schema->inputs.size() && !row.constant_input().empty();
             ++slot) {
            const ValueId input = m_index.input(node, slot);
            if (input && std::ranges::contains(row.constant_input(), schema->inputs[slot].name) &&
                m_index.constancy(input) == Constancy::Varying)
                return formatted("unless its input {} is a constant", schema->inputs[slot].name);
        }
        const auto &first = inferredTensor(m_index.input(node, 0));
        if (!row.rank().empty() && first.has_shape() &&
            !std::ranges::contains(row.rank(), first.shape().dim_size()))
            return formatted("at rank {}", first.shape().dim_size());
        return std::nullopt;
    }

    bool runsByItsBody(NodeId node) const
    {
        const OpKey op = m_index.node(node).key();
        const std::int64_t opset = m_index.opset(m_index.graphOf(node), op.domain).value_or(0);
        const onnx::OpSchema *standard = registeredSchema(op, opset);
        if (standard == nullptr)
            return m_facts.calls_functions() && m_index.calledFunction(node);
        // Many operators got their bodies long after their last change.
        const auto isOfThatTime = [opset](int since) { return since <= opset; };
        return m_facts.expands_operators() &&
               (std::ranges::any_of(standard->function_opset_versions(), isOfThatTime) ||
                std::ranges::any_of(standard->context_dependent_function_opset_versions(),
                                    isOfThatTime));
    }

    void checkNode(NodeId id)
    {
        const Node &node = m_index.node(id);
        if (node.is("Constant"))
            return;
        const auto rows = m_target.rowsOf(node.key());
        const Ref<OperatorSchema> schema = m_index.schema(id);
        const int version = schema ? schema->sinceVersion : 0;
        std::optional<std::string> cause;
        for (const TargetRow &row : rows) {
            if (version != 0 &&
                (version < row.since() || (row.has_until() && version > row.until())))
                continue;
            cause = objection(id, schema.get(), row);
            if (!cause)
                return;
        }
        const bool isByVersion = !cause && !rows.empty();
        // The problem of the opset stands for these.
        if (runsByItsBody(id) || (isByVersion && m_hasOtherOpset))
            return;
        if (isByVersion)
            cause = formatted("as it is from opset {}", version);
        else if (!cause && m_index.calledFunction(id))
            cause = "or other functions of a model";
        add({node.id}, isByVersion ? operatorVersionKey : "",
            formatted("{} does not run {}{}", m_title, printable(node.op()),
                      cause ? " " + *cause : ""),
            m_index.label(id));
    }

    const Analysis &m_analysis;
    const DeploymentTarget &m_target;
    const proto::DeploymentTarget &m_facts;
    const std::string m_title;
    const GraphIndex m_index;
    absl::flat_hash_map<const std::string *, std::vector<int>> m_allowedTypes;
    bool m_hasOtherOpset = false;
    Problems m_problems;
};

} // namespace

Problems targetProblems(const Analysis &analysis, const DeploymentTarget &target,
                        std::string_view name)
{
    return TargetCheck(analysis, target, name).run();
}

proto::Fit fitEdit(const DeploymentTarget &target)
{
    proto::Fit edit;
    if (!target.shippedName.empty()) {
        edit.set_name(target.shippedName);
    } else {
        edit.set_text(target.text);
        edit.set_title(target.facts.title());
    }
    return edit;
}

void addTargetProblems(Assessment &assessment, const DeploymentTarget &target)
{
    Problems found = targetProblems(*assessment.analysis, target);
    if (countOf(found, Severity::Error) > 0)
        found.front().fix = {"Fit the model to " + printable(target.facts.title()),
                             editText(fitEdit(target))};
    assessment.problems.append_range(found | std::views::as_rvalue);
    std::ranges::stable_sort(assessment.problems, std::greater(), &Problem::severity);
}

} // namespace smith
