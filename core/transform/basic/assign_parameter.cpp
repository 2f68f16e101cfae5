#include "core/transform/basic/assign_parameter.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"

namespace smith {
namespace {

// A later ONNX Runtime may have attributes that the bundled one lacks, so with a type any goes.
Result<Parameter> parameterToAssign(const GraphIndex &index, NodeId node,
                                    const proto::SetParameters::Assignment &request)
{
    Result<Parameter> parameter = findParameter(index, node, request.name());
    const Ref<OperatorSchema> schema = parameter ? nullptr : index.schema(node);
    if (schema && schema->isRuntimeOnly && request.has_type() && !request.name().empty() &&
        !request.name().starts_with('@'))
        return Parameter{.name = request.name()};
    return parameter;
}

// Returns a note for the user.
std::string assignInput(GraphEditor &editor, NodeId node, const Parameter &parameter,
                        std::size_t slot, const Ref<Tensor> &tensor)
{
    const Node &reader = editor.node(node);
    const std::string stem = formatted(
        "{}_{}", reader.name().empty() ? reader.firstOutput() : std::string_view(reader.name()),
        parameter.name.starts_with('@') ? formatted("input{}", slot) : parameter.name);
    const ValueId old = editor.input(node, slot);
    if (editor.setConstantInput(node, slot, stem, tensor) == old || !old)
        return {};
    if (!parameter.isFolded)
        return formatted("in a copy, since {} is shared", printable(parameter.source));
    editor.keep(old); // typing a value removes no nodes
    return formatted("a constant now stands in for the computed {}", printable(parameter.source));
}

// An untyped attribute that has the value is left alone, unless its type is asked for.
bool isAlreadySet(const Node &node, const Parameter &parameter, const AttributeValue &value,
                  bool hasType)
{
    if (parameter.state != Parameter::State::Set || !parameter.value ||
        !isSameValue(*parameter.value, value))
        return false;
    const auto position = parameter.slot ? std::nullopt : findAttribute(node, parameter.name);
    return !position ||
           (!parameter.fault && (!hasType || node.attributes[*position]->proto().has_type()));
}

// The new value's text, with its type where that changed too, since the same numbers would
// otherwise look like no change.
std::string textAfter(Parameter parameter, const AttributeValue &value)
{
    const bool isRetyped = typeOf(value) == onnx::AttributeProto::TENSOR &&
                           parameterTypeName(parameter) != valueTypeName(value);
    parameter.state = Parameter::State::Set;
    parameter.value = value;
    return (isRetyped ? valueTypeName(value) + " " : "") + formatParameter(parameter).value_or("?");
}

// Two long lists may look the same as far as they are shown.
void shortenToDifference(ReportLine::Assignment &change)
{
    std::string &after = *change.after;
    if (change.before && change.before != after) {
        const auto common = static_cast<std::size_t>(
            std::ranges::mismatch(*change.before, after).in2 - after.begin());
        if (const std::size_t cut = common > 24 ? after.rfind(", ", common - 2) : std::string::npos;
            cut != std::string::npos) {
            change.before = "…" + change.before->substr(cut);
            after = "…" + after.substr(cut);
        }
    }
    change.before =
        change.before.transform([](const std::string &text) { return elided(text, 400); });
    after = elided(after, 400);
}

} // namespace

ParameterWriter::ParameterWriter(GraphEditor &editor, const EditContext &context)
    : m_editor(editor), m_types(editor, [&](ValueId value) {
          const auto analysis = context.analysis();
          const Inferred *inferred = analysis ? (*analysis)->inferred(editor, value) : nullptr;
          return inferred != nullptr ? inferred->type.tensor_type().elem_type() : 0;
      })
{}

Result<ReportLine> ParameterWriter::assign(NodeId node,
                                           const proto::SetParameters::Assignment &request)
{
    const auto type = request.has_type() ? findAttributeType(request.type()) : std::nullopt;
    if (request.has_type() && !type) {
        return fail(ErrorCode::BadValue,
                    "{} is no type; use int, float, string, tensor, sparse_tensor or type_proto, "
                    "or a plural such as ints",
                    inQuotes(request.type()));
    }
    // An attribute that the operator now takes as an input gives way to that.
    const Ref<OperatorSchema> schema =
        findAttribute(m_editor.node(node), request.name()) ? m_editor.schema(node) : nullptr;
    if (const auto slot = schema ? schema->inputInPlaceOf(request.name()) : std::nullopt) {
        m_editor.update(node, [&](Node &draft) {
            std::erase_if(draft.attributes,
                          [&](const Ref<Attribute> &set) { return set->name() == request.name(); });
        });
        proto::SetParameters::Assignment moved;
        moved.set_name(schema->inputs[*slot].name);
        moved.set_value(request.value());
        TRY_ASSIGN(ReportLine line, assign(node, moved));
        line.note = "as an input, in place of the attribute";
        std::get<ReportLine::Assignment>(line.content).isRedundant = false;
        return line;
    }
    TRY_ASSIGN(const Parameter parameter, parameterToAssign(m_editor, node, request));
    ReportLine line{ReportLine::Assignment{m_editor.label(node), parameter.name},
                    {m_editor.node(node).id}};
    auto &change = std::get<ReportLine::Assignment>(line.content);
    if (parameter.state != Parameter::State::Absent)
        change.before = formatParameter(parameter).value_or("?");
    if (parameter.state == Parameter::State::Reference && change.before == request.value()) {
        change.after = change.before;
        change.isRedundant = true;
        return line;
    }

    const auto value = parseParameter(m_editor, node, parameter, request.value(), type, &m_types);
    if (!value)
        return failIn(printable(parameter.name), value.error());
    change.after = textAfter(parameter, *value);
    shortenToDifference(change);
    if (isAlreadySet(m_editor.node(node), parameter, *value, type.has_value()))
        change.isRedundant = true;
    else if (parameter.slot)
        line.note =
            assignInput(m_editor, node, parameter, *parameter.slot, std::get<Ref<Tensor>>(*value));
    else
        m_editor.update(node, [&](Node &draft) { setAttribute(draft, parameter.name, *value); });
    return line;
}

Result<> ParameterWriter::assignAll(NodeId node, const Assignments &requests, Report &report)
{
    for (const auto &request : requests) {
        TRY_ASSIGN(report.emplace_back(), assign(node, request));
    }
    return {};
}

void splitTypesFromNames(Assignments &assignments)
{
    for (proto::SetParameters::Assignment &assignment : assignments) {
        if (const std::size_t colon = assignment.name().rfind(':'); colon != std::string::npos) {
            assignment.set_type(assignment.name().substr(colon + 1));
            assignment.mutable_name()->resize(colon);
        }
    }
}

} // namespace smith
