#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/picture/diagram/convolution_units.h"
#include "ui/canvas/card_face.h"
#include "ui/document/overlay.h"

#include <QRegularExpression>

namespace smith {
namespace {

std::string roughCount(double count)
{
    for (const auto &[unit, letter] : {std::pair{1e9, "B"}, {1e6, "M"}, {1e3, "K"}}) {
        if (count >= unit * 0.9995)
            return formatted("{:.3g}{}", count / unit, letter);
    }
    return formatted("{}", count);
}

double weightsInBodies(const Node &node, const ParameterCounts &counts)
{
    double weights = 0;
    node.forEachSubgraph([&](const Ref<Graph> &body) {
        for (const Ref<Tensor> &tensor : body->initializers)
            weights += isWeight(*tensor) ? static_cast<double>(counts.sizeOf(tensor).elements) : 0;
        for (const Ref<Node> &inner : body->nodes) {
            weights += weightsInBodies(*inner, counts);
            for (const Ref<Attribute> &attribute : inner->attributes)
                weights += attribute->tensor && isWeight(*attribute->tensor)
                               ? static_cast<double>(counts.sizeOf(attribute->tensor).elements)
                               : 0;
        }
    });
    return weights;
}

// "in: past.*.key ×30", with one line for all that differ only in their numbers.
std::vector<std::string> endsWithin(const Diagram &diagram, const Diagram::Group &group)
{
    constexpr std::size_t mostLines = 6;
    static const QRegularExpression number(R"(\d+)");
    std::map<std::string, std::vector<std::string>> alike;
    for (const Diagram::Card &card :
         std::span(diagram.cards).subspan(group.first, group.end - group.first)) {
        if (card.node != nullptr)
            continue;
        const std::string line = (card.kind == Diagram::Card::Kind::Output ? "out: " : "in: ") +
                                 std::string(diagram.values[card.ownValue].name);
        alike[QString::fromStdString(line).replace(number, "*").toStdString()].push_back(line);
    }
    std::vector<std::string> lines;
    for (const auto &[pattern, names] : alike | std::views::take(mostLines))
        lines.push_back(names.size() == 1 ? names.front()
                                          : formatted("{} ×{}", pattern, names.size()));
    if (alike.size() > mostLines)
        lines.back() = "and more";
    return lines;
}

} // namespace

double FaceMaker::weightsOf(Index first, Index end)
{
    const Diagram &whole = m_diagram.withAllNodes();
    if (!m_parameters) {
        m_parameters.emplace(*whole.model);
        m_totalWeights = static_cast<double>(totalWeights(*whole.model).elements);
    }
    double weights = 0;
    absl::flat_hash_set<const Tensor *> seen;
    for (const Diagram::Card &card : std::span(whole.cards).subspan(first, end - first)) {
        weights += card.node != nullptr ? weightsInBodies(*card.node, *m_parameters) : 0;
        for (const Index input : card.inputs) {
            const Diagram::Value *value = input != noIndex ? &whole.values[input] : nullptr;
            if (value != nullptr && value->constant && value->isStored &&
                isWeight(*value->constant) && seen.insert(value->constant.get()).second)
                weights += static_cast<double>(m_parameters->sizeOf(value->constant).elements);
        }
    }
    return weights;
}

// A group's face counts the nodes without a card too.
CardFace FaceMaker::groupFace(Index index)
{
    const Diagram::Group &group = m_diagram.withAllNodes().groups[index];
    if (group.kind == Diagram::Group::Kind::Sizes) {
        const std::string title =
            formatted("{} · {}", groupTitle(index), counted(group.end - group.first, "op"));
        return {.look = CardFace::Look::Sizes,
                .title = title,
                .category = categoryOf("Shape"),
                .size = {2 * std::ceil((m_widths.of(title, TextStyle::Body) / 2) + 19),
                         CardFace::headerHeight}};
    }

    const double weights = weightsOf(group.first, group.end);
    const Diagram::Group &shown = m_diagram.groups[index];
    const ConvolutionUnit unit = unitAtStartOf(m_diagram, shown.members);
    const bool isUnit = unit.length == shown.members.size();
    CardFace face{.look = CardFace::Look::Group, .title = groupTitle(index)};
    face.subtitle = isUnit ? printable(unit.title)
                           : counted(group.nodeCount, "op") +
                                 (weights > 0 ? " · " + roughCount(weights) + " weights" : "");
    if (weights > 0 && !(isUnit && isCompact()))
        face.detail = shareText(weights / m_totalWeights) + " weights";
    double width = std::max(
        {m_widths.of(face.title, TextStyle::Title) + (m_figure ? 0 : 18),
         m_widths.of(face.subtitle, TextStyle::Body),
         face.detail.empty() ? 0 : m_widths.of(face.detail + " · <0.1% MACs", TextStyle::Small)});
    for (const std::string &line : shown.end - shown.first > shown.nodeCount
                                       ? endsWithin(m_diagram, shown)
                                       : std::vector<std::string>())
        width = std::max(
            width, m_widths.of(face.ends.emplace_back(m_widths.fitted(line, TextStyle::Small, 240)),
                               TextStyle::Small));
    const std::size_t smallLines = face.ends.size() + (face.detail.empty() ? 0 : 1);
    face.size = {std::max(m_figure ? 0.0 : 156.0, 2 * std::ceil((width / 2) + 12)),
                 46 + (CardFace::smallLineHeight * static_cast<double>(smallLines))};
    return face;
}

} // namespace smith
