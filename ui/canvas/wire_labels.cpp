#include "ui/canvas/wire_labels.h"

#include "core/base/text.h"

#include <QRegularExpression>

namespace smith {
namespace {

const Inferred *inferredAt(const Scene &scene, const Marks &marks, Index value)
{
    return marks.analysis && value != noIndex
               ? marks.analysis->value(scene.diagram->values[value].slot).inferred
               : nullptr;
}

// An input's is worth a word unless it is the usual one.
bool changesElementType(const Scene &scene, const Marks &marks, Index value, int type)
{
    const Diagram &diagram = *scene.diagram;
    const Diagram::Indices &inputs = diagram.cards[diagram.values[value].producer].inputs;
    const auto wired = std::ranges::find_if(inputs, [&](Index input) {
        return input != noIndex && diagram.values[input].producer != noIndex;
    });
    const Inferred *before = wired != inputs.end() ? inferredAt(scene, marks, *wired) : nullptr;
    return type != 0 && type != (before != nullptr ? before->type.tensor_type().elem_type()
                                                   : onnx::TensorProto::FLOAT);
}

std::string labelOfValue(const Scene &scene, const Marks &marks, Index value)
{
    const Inferred *inferred = inferredAt(scene, marks, value);
    if (inferred == nullptr)
        return {};
    // For a shape that is being computed, the elements say more than the length.
    if (!inferred->contents.empty())
        return "= " + inferred->contents;
    const int type = inferred->type.tensor_type().elem_type();
    const int quantized = scene.diagram->values[value].quantizedType;
    std::string label = shapeLabel(inferred->briefText);
    if (quantized != 0)
        label += " as " + elementTypeName(quantized);
    else if (changesElementType(scene, marks, value, type))
        label += " " + elementTypeName(type);
    return printable(trimmed(label));
}

// There is room beside a card's last wire only, so that one speaks for all, from left to right.
std::string labelAfter(const Scene &scene, const Marks &marks, Diagram::Member member,
                       Index outermost)
{
    std::vector<std::string> labels;
    for (const Index value : member.isGroup ? Diagram::Indices{outermost}
                                            : scene.diagram->cards[member.index].outputs) {
        if (!scene.diagram->readersOf(value).empty() && labels.size() < 8)
            labels.push_back(labelOfValue(scene, marks, value));
    }
    const bool areAlike =
        labels.size() > 1 && std::ranges::count(labels, labels.front()) == std::ssize(labels);
    return areAlike ? (labels.front().empty() ? "" : "each " + labels.front())
                    : joined(labels, " | ");
}

} // namespace

std::map<Index, std::string> changedLabels(const Scene &scene, const Marks &marks,
                                           Diagram::Member member)
{
    const Diagram &diagram = *scene.diagram;
    const auto [first, end] = diagram.cardsOf(member);
    std::set<std::string> entering;
    std::vector<Index> leaving;
    for (const Diagram::Card &card : std::span(diagram.cards).subspan(first, end - first)) {
        for (const Index input : card.inputs) {
            if (const Inferred *inferred =
                    diagram.hasWire(input, first) ? inferredAt(scene, marks, input) : nullptr)
                entering.insert(shapeLabel(inferred->briefText));
        }
        std::ranges::copy_if(card.outputs, std::back_inserter(leaving), [&](Index output) {
            return !diagram.readersOf(output).empty() && diagram.readersOf(output).back() >= end;
        });
    }
    std::map<Index, std::string> labels;
    for (const Index value : leaving) {
        std::string label = member.isGroup || labels.empty()
                                ? labelAfter(scene, marks, member, value)
                                : labels.begin()->second;
        labels[value] = entering.contains(label) ? "" : std::move(label);
    }
    return labels;
}

std::string outletLabel(const Scene &scene, const Marks &marks, Index outlet)
{
    if (scene.sheet)
        return scene.sheet->labels[outlet];
    const Arrangement::Outlet &place = scene.arrangement.outlets[outlet];
    if (!place.isOutermost)
        return {};
    if (place.valueCount > 1)
        return counted(place.valueCount, "value");
    return elided(labelAfter(scene, marks, scene.arrangement.boxes[place.box].member, place.value),
                  scene.arrangement.flow == Flow::TopDown ? 44 : 21);
}

std::string fittedLabel(const Scene &scene, const std::string &label, double width)
{
    if (scene.widths.of(label, TextStyle::Small) <= width)
        return label;
    static const QRegularExpression longSymbol(R"(\b([[:alpha:]]{3})[[:alpha:]_]{4,}\b)");
    static const QRegularExpression cutNumber(R"(\d+…$)");
    const QString brief = QString::fromStdString(label).replace(longSymbol, R"(\1…)");
    return QString::fromStdString(scene.widths.fitted(brief.toStdString(), TextStyle::Small, width))
        .replace(cutNumber, "…")
        .toStdString();
}

std::string computedText(const Scene &scene, const Marks &marks, const CardFace::Row &row)
{
    return computedText(row, inferredAt(scene, marks, row.computed));
}

} // namespace smith
