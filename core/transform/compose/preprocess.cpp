// Lets a model take what a camera or a decoder gives.
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/edge_steps.h"
#include "core/model/tensor/picture_layout.h"
#include "core/model/tensor/tensor_values.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/batch/set_input.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/framework/registry.h"

#include <cmath>

namespace smith {
namespace {

// The axis that the first convolution or pool takes for the channels.
std::optional<std::size_t> channelsAsRead(const GraphIndex &index, ValueId value, int depth = 0)
{
    constexpr int deepest = 8;
    for (const NodeSlot use : depth < deepest ? index.uses(value) : std::vector<NodeSlot>()) {
        const Node &node = index.node(use.node);
        const OperatorFacts &facts = factsOf(node.key());
        const auto order = node.is("Transpose") ? attributeAs<Dims>(node, "perm") : std::nullopt;
        if (use.slot == 0 && node.key().domain.empty() && facts.has(Trait::SlidesWindow))
            return 1;
        if (!order && !facts.has(Trait::Elementwise) && !node.is("Cast") && !node.is("Pad"))
            continue;
        const auto later = channelsAsRead(index, index.output(use.node), depth + 1);
        if (later && (!order || *later < order->size()))
            return order ? static_cast<std::size_t>((*order)[*later]) : later;
    }
    return std::nullopt;
}

class Preprocessor
{
public:
    Preprocessor(GraphEditor &editor, const proto::Preprocess &edit, ValueId input)
        : m_editor(editor),
          m_edit(edit),
          m_input(input),
          m_last(input),
          m_place(editor.after(input)),
          m_type(editor.declaration(input, Role::Input)->proto().type()),
          m_dims(declaredDims(m_type)),
          m_own(findElementType(m_type.tensor_type().elem_type()))
    {}

    Result<Report> run()
    {
        const std::string name(m_editor.name(m_input));
        const ElementType *fed = m_edit.has_type() ? findElementType(m_edit.type()) : m_own;
        if (m_own == nullptr)
            return fail(ErrorCode::Refused, "the input {} is no tensor of a known type",
                        inQuotes(name));
        if (fed == nullptr)
            return fail(ErrorCode::BadValue, "{} is no element type; write one such as uint8",
                        inQuotes(m_edit.type()));
        TRY_ASSIGN(const std::vector<double> divisor,
                   parseChannelNumbers("divide", m_edit.divide(), true));
        TRY_ASSIGN(const std::vector<double> mean,
                   parseChannelNumbers("mean", m_edit.mean(), false));
        TRY_ASSIGN(const std::vector<double> deviation,
                   parseChannelNumbers("std", m_edit.std(), true));
        TRY(findChannels(
            static_cast<std::int64_t>(std::max({divisor.size(), mean.size(), deviation.size()}))));

        const std::vector<NodeSlot> readers = m_editor.uses(m_input);
        // Bytes are moved before they become floats, which are four times as large.
        TRY(changeLayout());
        TRY(swapChannels());
        if (fed != m_own)
            add("Cast", {}, {makeAttribute("to", std::int64_t{m_own->code})});
        TRY(compute("Div", "divide", divisor));
        TRY(compute("Sub", "mean", mean));
        TRY(compute("Div", "std", deviation));
        if (m_last == m_input)
            return Report{remark(formatted("{} is as asked already", printable(name)))};
        m_editor.rename(m_last, m_editor.freshValueName(name + std::string(preprocessedSuffix)));
        for (const NodeSlot use : readers)
            m_editor.setInput(use.node, use.slot, m_last);
        m_type.mutable_tensor_type()->set_elem_type(fed->code);
        m_editor.retype(m_input, [&](onnx::TypeProto &type) { type = m_type; });
        Report report{action(formatted("The input {} is now {}, through {}", printable(name),
                                       formatType(m_type), joined(m_steps, ", ")),
                             {m_editor.node(m_editor.producer(m_last)).id})};
        if (m_isGuessed)
            report.front().note = "with a guess at the axis of the channels";
        return report;
    }

private:
    // What is no picture has its features on the last axis.
    Result<> findChannels(std::int64_t count)
    {
        const auto layout =
            m_dims.size() > 2 ? pictureLayoutOf(m_dims, count > 1 ? count : 3) : std::nullopt;
        auto channels = layout.and_then([](const PictureLayout &found) { return found.channels; });
        constexpr std::int64_t mostChannels = 16;
        if (const auto read = m_dims.size() == 4 ? channelsAsRead(m_editor, m_input) : std::nullopt;
            read == 1U || read == 3U)
            channels = read;
        else if (channels && m_dims.size() == 4 && m_dims[*channels] != count &&
                 (m_dims[*channels] < 0 || m_dims[*channels] > mostChannels) &&
                 (count > 1 || m_edit.has_layout() || m_edit.swaps_channels()))
            m_isGuessed = true;
        if (m_isGuessed && !m_edit.may_guess())
            return fail(ErrorCode::Refused,
                        "neither {} nor the nodes that read it tell which axis has the channels; "
                        "give that axis its size first",
                        formatType(m_type));
        m_isPicture = channels.has_value();
        m_channels = channels.value_or(m_dims.size() > 4 ? 1 : std::max(m_dims.size(), 1UZ) - 1);
        return {};
    }

    void add(const char *op, ValueId operand, std::vector<Ref<Attribute>> attributes = {})
    {
        const NodeId node = m_editor.create(
            m_place, {op, operand ? ValueIds{m_last, operand} : ValueIds{m_last},
                      formatted("{}_{}", m_editor.name(m_input), op), std::move(attributes),
                      formatted("{}{}", preprocessModule, op)});
        m_place = m_editor.after(node);
        m_last = m_editor.output(node);
        m_steps.emplace_back(op);
    }

    ValueId constant(std::string_view role, const TensorValues &values)
    {
        return m_editor.constant(m_place, formatted("{}_{}", m_editor.name(m_input), role),
                                 withValues({}, values));
    }

    Result<> changeLayout()
    {
        if (!m_edit.has_layout())
            return {};
        const std::string layout = lowered(m_edit.layout());
        if (layout != "nhwc" && layout != "nchw")
            return fail(ErrorCode::BadValue, "the layout is nhwc or nchw, not {}",
                        inQuotes(m_edit.layout()));
        if (!m_isPicture)
            return fail(
                ErrorCode::Refused,
                "only an input with channels, a height and a width has a layout, and this is {}",
                formatType(m_type));
        const bool isLast = m_channels + 1 == m_dims.size();
        if (isLast == (layout == "nhwc"))
            return {};
        // For each of the model's axes, where it is in what is fed.
        Dims order(std::from_range, std::views::iota(0Z, std::ssize(m_dims)));
        std::ranges::rotate(order.end() - 3, order.end() - (isLast ? 2 : 1), order.end());
        const onnx::TensorShapeProto own = m_type.tensor_type().shape();
        for (const auto &[axis, fedAxis] : order | std::views::enumerate)
            *m_type.mutable_tensor_type()->mutable_shape()->mutable_dim(static_cast<int>(fedAxis)) =
                own.dim(static_cast<int>(axis));
        add("Transpose", {}, {makeAttribute("perm", order)});
        return {};
    }

    Result<> swapChannels()
    {
        if (!m_edit.swaps_channels())
            return {};
        const std::int64_t count = m_isPicture ? m_dims[m_channels] : 0;
        if (count != 3 && count != 4)
            return fail(
                ErrorCode::Refused,
                "swapping red and blue takes a picture of three or four channels, and this is {}",
                formatType(m_type));
        std::vector<ElementBits> order{2, 1, 0, 3};
        order.resize(static_cast<std::size_t>(count));
        add("Gather", constant("channels", {&int64Type(), {count}, order}),
            {makeAttribute("axis", static_cast<std::int64_t>(m_channels))});
        return {};
    }

    Result<> compute(const char *op, std::string_view role, std::span<const double> numbers)
    {
        if (numbers.empty())
            return {};
        if (m_own->kind != ElementType::Kind::Float || !m_own->isOrdinary())
            return fail(ErrorCode::Refused,
                        "{} takes a model that computes in floats, and this one takes {}", role,
                        m_own->name);
        TensorValues values{m_own};
        if (numbers.size() > 1) {
            if (m_dims.empty() ||
                (m_dims[m_channels] >= 0 && m_dims[m_channels] != std::ssize(numbers)))
                return fail(ErrorCode::BadValue,
                            "{} has {} numbers, which is not one for each channel of {}", role,
                            numbers.size(), formatType(m_type));
            if (m_dims.size() == 3 && m_dims[m_channels] < 0)
                return fail(ErrorCode::Refused,
                            "{} has {} numbers, and no axis of {} is known to be that long; fix "
                            "its size first",
                            role, numbers.size(), formatType(m_type));
            values.dims.assign(m_dims.size() - m_channels, 1);
            values.dims.front() = std::ssize(numbers);
        }
        for (const double number : numbers) {
            const auto bits = nearestFloat(*m_own, number);
            if (!bits || (number != 0 && elementAsDouble(*m_own, *bits) == 0))
                return fail(ErrorCode::BadValue, "{}: {} does not fit {}", role, number,
                            m_own->name);
            values.elements.push_back(*bits);
        }
        add(op, constant(role, values));
        return {};
    }

    GraphEditor &m_editor;
    const proto::Preprocess &m_edit;
    const ValueId m_input;
    ValueId m_last;
    Place m_place;
    onnx::TypeProto m_type; // that is fed
    const Dims m_dims;      // that the model takes
    const ElementType *m_own;
    std::size_t m_channels = 0;
    bool m_isGuessed = false;
    bool m_isPicture = false;
    std::vector<std::string> m_steps;
};

Result<Report> preprocess(GraphEditor &editor, const proto::Preprocess &edit)
{
    TRY_ASSIGN(const ValueId input, findValue(editor, editor.mainGraph(), edit.input()));
    TRY(refuseDefaultedInput(editor, input));
    if (editor.kind(input) != ValueKind::Input || editor.isDeclaredAs(input, Role::Output))
        return fail(ErrorCode::NoMatch, "{} is {}", inQuotes(editor.name(input)),
                    editor.kind(input) == ValueKind::Input ? "an output too"
                                                           : "no input of the model");
    if (editor.opset(editor.mainGraph()).value_or(newestOpset()) < 7)
        return fail(ErrorCode::Refused, "this takes opset 7 or later; convert the model first");
    return Preprocessor(editor, edit, input).run();
}
REGISTER_EDIT(preprocess);

} // namespace

} // namespace smith
