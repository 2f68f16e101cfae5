// Makes inputs constants.
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/tensor_values.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/inputs/input_role.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/framework/registry.h"
#include "core/transform/simplify/simplify.pb.h"

namespace smith {
namespace {

// The text is read as the input of a run would be.
Result<Ref<Tensor>> typedTensor(const GraphEditor &editor, const Ref<ValueInfo> &input,
                                const std::string &text, const Progress &progress)
{
    if (!input->proto().type().has_tensor_type())
        return fail(ErrorCode::Refused, "{} is no tensor, so a model cannot store it",
                    printable(input->name()));
    const WantedInput wanted{input, editor.snapshot()};
    TRY_ASSIGN(const RunInputs made,
               makeInputs({&wanted, 1}, {.typed = {{input->name(), text}}}, progress));
    return withData(Tensor(), made.values.front().value.tensor, DataForm::Raw);
}

// An axis of another input.
using SizeSource = std::pair<ValueId, std::int64_t>;

// Writes an input that is filled with one value, at the sizes that the remaining inputs have.
class Filler
{
public:
    Filler(GraphEditor &editor, const proto::Freeze &edit) : m_editor(editor)
    {
        for (const Ref<ValueInfo> &other : realInputs(*editor.model().graph)) {
            if (std::ranges::contains(edit.input(), other->name(), &proto::Freeze::Input::name))
                continue;
            const auto &sizes = other->proto().type().tensor_type().shape().dim();
            for (const auto &[axis, size] : sizes | std::views::enumerate) {
                if (!size.dim_param().empty() && !isPlaceholderName(size.dim_param()))
                    m_sources.try_emplace(size.dim_param(),
                                          editor.find(editor.mainGraph(), other->name()), axis);
            }
        }
    }

    static bool isNeededFor(const ValueInfo &input, std::string_view text)
    {
        return lowered(trimmed(text)).starts_with("fill") &&
               !std::ranges::all_of(input.proto().type().tensor_type().shape().dim(),
                                    [](const Dimension &size) { return isNumber(size); });
    }

    // The first axis whose size is open, and follows from no other input.
    std::optional<int> unnamedAxis(const ValueInfo &input) const
    {
        const auto &sizes = input.proto().type().tensor_type().shape().dim();
        for (int axis = 0; axis < sizes.size(); ++axis) {
            if (!isNumber(sizes[axis]) && !isPast(input, axis) &&
                !m_sources.contains(sizes[axis].dim_param()))
                return axis;
        }
        return std::nullopt;
    }

    // Says which sizes it has. The input has no unnamed axis.
    std::string fill(const ValueInfo &input, const Ref<Tensor> &element)
    {
        m_place = {m_editor.mainGraph(), {}, true};
        m_name = input.name();
        const auto &sizes = input.proto().type().tensor_type().shape().dim();
        ValueIds parts;
        std::string note = "at the sizes of the other inputs";
        for (int axis = 0; axis < sizes.size(); ++axis) {
            const bool isEmpty = isPast(input, axis);
            if (isEmpty)
                note += ", and empty as before a decoder's first step";
            if (isNumber(sizes[axis]) || isEmpty) {
                parts.push_back(list(std::max<std::int64_t>(sizes[axis].dim_value(), 0)));
            } else {
                const auto [other, otherAxis] = m_sources.at(sizes[axis].dim_param());
                parts.push_back(add("Gather", {add("Shape", {other}), list(otherAxis)}));
            }
        }
        const ValueId shape = add("Concat", parts, {makeAttribute("axis", std::int64_t{0})});
        const ValueId filled = add("Expand", {constant("fill", element), shape});
        m_editor.update(m_editor.producer(filled),
                        [&](Node &draft) { draft.mutableProto().set_output(0, m_name); });
        return note;
    }

private:
    bool isPast(const ValueInfo &input, int axis) const
    {
        const Dimension &size = input.proto().type().tensor_type().shape().dim(axis);
        return lowered(input.name() + size.dim_param()).contains("past") &&
               roleOfInput(m_editor, input).cacheAxis == axis;
    }

    ValueId constant(std::string_view role, const Ref<Tensor> &tensor)
    {
        return m_editor.constant({m_editor.mainGraph(), {}, true}, formatted("{}_{}", m_name, role),
                                 tensor);
    }
    ValueId list(std::int64_t number)
    {
        return constant("size",
                        withValues({}, {&int64Type(), {1}, {static_cast<ElementBits>(number)}}));
    }
    ValueId add(const char *op, ValueIds inputs, std::vector<Ref<Attribute>> attributes = {})
    {
        const std::string stem = formatted("{}_{}", m_name, op);
        const NodeId node =
            m_editor.create(m_place, {op, std::move(inputs), stem, std::move(attributes), stem});
        m_place = m_editor.after(node);
        return m_editor.output(node);
    }

    GraphEditor &m_editor;
    std::map<std::string, SizeSource> m_sources;
    Place m_place;
    std::string m_name;
};

Ref<ValueInfo> asScalar(const ValueInfo &input)
{
    return changedCopy(input, [](ValueInfo &copy) {
        copy.mutableProto().mutable_type()->mutable_tensor_type()->mutable_shape()->clear_dim();
    });
}

Result<Report> freeze(GraphEditor &editor, const proto::Freeze &edit, const EditContext &context)
{
    const GraphId graph = editor.mainGraph();
    Filler filler(editor, edit);
    Report report;
    for (const proto::Freeze::Input &request : edit.input()) {
        TRY_ASSIGN(const ValueId value, findValue(editor, graph, request.name()));
        const std::string name(editor.name(value));
        if (!editor.isFeedable(value))
            return fail(ErrorCode::Refused, "{} is no input{}", printable(name),
                        editor.isWeight(value) ? "; set-tensor changes a weight" : "");
        const bool hasDefault = editor.isWeight(value);
        if (request.has_value() ? trimmed(request.value()).empty() : !hasDefault)
            return fail(ErrorCode::BadValue, "{} needs a value", printable(name));
        const Ref<ValueInfo> declared = editor.declaration(value, Role::Input);
        const bool isOpen = Filler::isNeededFor(*declared, request.value());
        const auto unnamed = isOpen ? filler.unnamedAxis(*declared) : std::nullopt;
        if (unnamed && !edit.may_guess())
            return fail(ErrorCode::BadValue,
                        "{} is {}, and no other input names its size on axis {}; give both inputs "
                        "one name for it, or write the shape in numbers before fill",
                        printable(name), formatType(declared->proto().type()), *unnamed);
        const bool followsOthers = isOpen && !unnamed;
        Ref<Tensor> tensor;
        if (request.has_value()) {
            TRY_ASSIGN(tensor, typedTensor(editor, followsOthers ? asScalar(*declared) : declared,
                                           request.value(), context.progress));
        }
        if (tensor && hasDefault)
            editor.eraseWeight(value);
        std::vector<Ref<ValueInfo>> inputs = editor.declarations(graph, Role::Input);
        std::erase_if(inputs, [&](const Ref<ValueInfo> &input) { return input->name() == name; });
        editor.setInterface(graph, Role::Input, inputs);
        std::string note = unnamed ? "at the guessed sizes " + formatType(*tensor) : "";
        if (followsOthers) {
            note = filler.fill(*declared, tensor);
            editor.sortTopologically(graph);
        } else if (tensor) {
            editor.defineConstant({graph, {}, true}, value, tensor);
        }
        report.push_back(action(
            formatted("Froze {} as {}", printable(name),
                      tensor ? elided(printable(trimmed(request.value())), 60) : "its default"),
            editor.subjectOf(value)));
        report.back().note = note;
    }
    return report;
}
REGISTER_EDIT(freeze);

Result<Edit> freezeFromCommand(proto::Freeze edit, const Arguments & /*given*/)
{
    for (proto::Freeze::Input &input : *edit.mutable_input()) {
        const std::string text = input.name();
        if (const std::size_t equals = text.find('='); equals != std::string::npos) {
            input.set_name(trimmed(text.substr(0, equals)));
            input.set_value(text.substr(equals + 1));
        }
    }
    return edit;
}
REGISTER_FROM_COMMAND(freezeFromCommand);

} // namespace

} // namespace smith
