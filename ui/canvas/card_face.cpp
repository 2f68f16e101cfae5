#include "ui/canvas/card_face.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/modules.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/type_text.h"

#include <QFontMetricsF>

#include <absl/container/flat_hash_set.h>

namespace smith {
namespace {

constexpr double narrowestCard = 84;
constexpr double widestText = 210;
constexpr std::size_t mostCardRows = 10;

// In the bounds of a Slice, exporters write a huge number for the edge of the axis.
std::string constantText(const Tensor &tensor, bool isSliceBound = false)
{
    const auto &dims = tensor.proto().dims();
    const ElementType *type = findElementType(tensor.proto().data_type());
    const std::uint64_t most = type != nullptr && type->isInteger() ? 8 : 4;
    if (elementCount(dims).value_or(UINT64_MAX) <= most &&
        (dims.size() <= 1 || elementCount(dims) == 1)) {
        if (const auto values = readTensorValues(tensor);
            values && type->kind != ElementType::Kind::String && type->partCount() == 1) {
            // The inspector has the exact values.
            const auto brief = [&](ElementBits bits) {
                const std::string text = formatElement(*values->type, bits);
                if (isSliceBound && text.size() == 19 && text.starts_with("92233720368547758"))
                    return std::string("end");
                if (isSliceBound && text.size() == 20 && text.starts_with("-92233720368547758"))
                    return std::string("start");
                return values->type->kind == ElementType::Kind::Float && text.size() > 7
                           ? formatted("{:.4g}", elementAsDouble(*values->type, bits))
                           : text;
            };
            const std::string list = joined(values->elements, ", ", brief);
            return dims.empty() ? list : "[" + list + "]";
        }
    }
    return "‹" + shapeLabel(formatType(tensor)) + "›";
}

// Loses whole parts from the start, where it can.
std::string fittedPath(const TextWidths &widths, std::string_view path, TextStyle style)
{
    const std::string text = widths.fitted(path, style, widestText, Qt::ElideLeft);
    const std::size_t slash = text.starts_with("…") ? text.find('/') : std::string::npos;
    return slash < text.size() / 2 ? "…" + text.substr(slash) : text;
}

std::string quantizationMark(const Diagram::Value &value)
{
    return value.quantizedType != 0 ? " " + elementTypeName(value.quantizedType) : "";
}

std::string roughCount(double count)
{
    for (const auto &[unit, letter] : {std::pair{1e9, "B"}, {1e6, "M"}, {1e3, "K"}}) {
        if (count >= unit * 0.9995)
            return formatted("{:.3g}{}", count / unit, letter);
    }
    return formatted("{}", count);
}

} // namespace

int pixelSizeOf(TextStyle style)
{
    return std::array{13, 11, 10}[static_cast<std::size_t>(style)];
}

QFont sceneFont(TextStyle style)
{
    QFont font({"IBM Plex Sans", "sans-serif"});
    font.setPixelSize(pixelSizeOf(style));
    font.setWeight(style == TextStyle::Title ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferNoHinting); // so that text scales evenly
    return font;
}

TextWidths::TextWidths()
{
    for (const TextStyle style : {TextStyle::Title, TextStyle::Body, TextStyle::Small}) {
        const QFontMetricsF metrics(sceneFont(style));
        for (char16_t character = ' '; character < 127; ++character)
            m_ascii[static_cast<std::size_t>(style)][character] =
                static_cast<float>(metrics.horizontalAdvance(QChar(character)));
    }
}

double TextWidths::of(std::string_view text, TextStyle style) const
{
    double width = 0;
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte < 0x80)
            width += m_ascii[static_cast<std::size_t>(style)][byte];
        else if (byte >= 0xc0) // most characters from U+3000 on are square
            width += pixelSizeOf(style) * (byte >= 0xe3 ? 1 : 0.62);
    }
    return width;
}

std::string TextWidths::fitted(std::string_view text, TextStyle style, double width,
                               Qt::TextElideMode side) const
{
    constexpr std::size_t longest = 200;
    std::string shown =
        printable(side == Qt::ElideLeft || text.size() <= longest ? text : elided(text, longest));
    if (static_cast<double>(shown.size()) * pixelSizeOf(style) <= width ||
        of(shown, style) <= width)
        return shown;
    std::string_view rest = shown;
    const auto isInsideCharacter = [&](std::size_t at) {
        return (static_cast<unsigned char>(rest[at]) & 0xc0U) == 0x80;
    };
    for (double excess = of(rest, style) + of("…", style) - width; excess > 0 && !rest.empty();) {
        std::size_t length = 1;
        while (length < rest.size() &&
               isInsideCharacter(side == Qt::ElideLeft ? length : rest.size() - length))
            ++length;
        excess -= of(rest.substr(side == Qt::ElideLeft ? 0 : rest.size() - length, length), style);
        rest = rest.substr(side == Qt::ElideLeft ? length : 0, rest.size() - length);
    }
    return side == Qt::ElideLeft ? "…" + std::string(rest) : std::string(rest) + "…";
}

std::string shapeLabel(std::string_view type)
{
    const std::size_t open = type.find('[');
    if (open == std::string_view::npos || !type.ends_with(']'))
        return {};
    std::string label;
    // A long name or expression would crowd out the numbers beside it.
    for (const auto size : type.substr(open + 1, type.size() - open - 2) | std::views::split(','))
        label += (label.empty() ? "" : "×") +
                 (size.size() > 16 ? "?" : std::string(std::string_view(size)));
    return label.empty() ? "scalar" : label;
}

FaceMaker::FaceMaker(const Diagram &diagram, const SceneOptions &options, const TextWidths &widths)
    : m_diagram(diagram), m_options(options), m_widths(widths)
{}

CardFace FaceMaker::faceOf(Diagram::Member member)
{
    if (member.isGroup)
        return m_diagram.groups[member.index].kind == Diagram::Group::Kind::Block
                   ? blockFace(member.index)
                   : groupFace(member.index);
    const Diagram::Card &card = m_diagram.cards[member.index];
    return card.node != nullptr ? nodeFace(card) : valueFace(card);
}

std::string FaceMaker::groupTitle(Index group) const
{
    return m_widths.fitted(m_diagram.groups[group].title(), TextStyle::Title, widestText,
                           Qt::ElideLeft);
}

void FaceMaker::addRow(CardFace &face, std::string_view label, std::string_view text,
                       RecordId body) const
{
    if (face.rows.size() < mostCardRows) {
        face.rows.push_back({m_widths.fitted(label, TextStyle::Body, 130),
                             m_widths.fitted(text, TextStyle::Body, 150),
                             body == 0 ? std::string(label) : "", body});
    } else if (face.rows.size() == mostCardRows) {
        face.rows.push_back({"…"});
    }
}

CardFace FaceMaker::nodeFace(const Diagram::Card &card)
{
    const Node &node = *card.node;
    const Model &model = *m_diagram.model;
    const auto [entry, isNew] = m_schemas.try_emplace({node.proto().domain(), node.op()});
    if (isNew)
        entry->second = m_index.schemaFor(m_index.graphAt(m_diagram.path), node);
    const OperatorSchema *schema = entry->second.get();

    CardFace face{.title = m_widths.fitted(node.op(), TextStyle::Title, widestText),
                  .category = categoryOf(node.key())};
    if (m_options.showsNames)
        face.subtitle = fittedPath(m_widths, node.name(), TextStyle::Small);
    // A layer that is a module by itself has no frame to carry its name.
    else if (const auto modules = face.category == Category::Layer
                                      ? modulePath(node)
                                      : std::vector<std::string_view>();
             !modules.empty() && card.group != 0 &&
             !m_diagram.groups[card.group].name.ends_with(modules.back()) &&
             m_diagram.groups[card.group].kind == Diagram::Group::Kind::Module)
        face.subtitle = fittedPath(m_widths, modules.back(), TextStyle::Small);
    for (const Ref<Attribute> &attribute : node.attributes) {
        for (std::size_t index = 0; index < attribute->subgraphCount(); ++index)
            addRow(face, attribute->name(),
                   counted(attribute->subgraph(index)->nodes.size(), "node") + " ›",
                   attribute->subgraph(index)->id);
    }
    if (node.is("If")) // exporters write else_branch first
        std::ranges::sort(face.rows, std::greater(), &CardFace::Row::label);
    if (const auto called = schema != nullptr && schema->sinceVersion == 0
                                ? m_index.findFunction(node.key(), node.proto().overload())
                                : std::nullopt)
        addRow(face, "function",
               counted(model.functions[*called]->body.nodes.size(), "node") + " ›",
               model.functions[*called]->body.id);
    for (std::size_t slot = 0; slot < card.inputs.size() && face.rows.size() <= mostCardRows;
         ++slot) {
        const Diagram::Value *value =
            card.inputs[slot] != noIndex ? &m_diagram.values[card.inputs[slot]] : nullptr;
        const auto label = [&] {
            return slot < node.inputCount() ? inputName(node, schema, slot)
                                            : std::string(value->name);
        };
        if (value == nullptr || ((value->constant || value->isHidden) && !m_options.showsWeights))
            continue;
        if (value->constant) {
            addRow(face, label(),
                   constantText(*value->constant, node.is("Slice") && (slot == 1 || slot == 2)) +
                       quantizationMark(*value));
        } else if (value->isHidden) {
            addRow(face, label(), "computed");
            face.rows.back().computed =
                face.rows.size() <= mostCardRows ? card.inputs[slot] : noIndex;
        } else if (!m_diagram.hasWire(card.inputs[slot],
                                      static_cast<Index>(&card - m_diagram.cards.data()))) {
            addRow(face, label(), "cycle: " + std::string(value->name));
        }
    }
    for (const Ref<Attribute> &attribute : node.attributes) {
        if (!(m_options.showsAttributes || (node.is("Cast") && attribute->name() == "to")) ||
            attribute->subgraphCount() > 0)
            continue;
        const auto value = valueOf(*attribute);
        if (attribute->tensor)
            addRow(face, attribute->name(), constantText(*attribute->tensor));
        else if (attribute->proto().has_i() &&
                 factsOf(node.key()).namesElementType(attribute->name()))
            addRow(face, attribute->name(), elementTypeName(attribute->proto().i()));
        else
            addRow(face, attribute->name(),
                   value ? formatValue(*value).value_or("?")
                         : "@" + attribute->proto().ref_attr_name());
    }

    fitToText(face);
    return face;
}

CardFace FaceMaker::blockFace(Index index) const
{
    const Diagram::Group &group = m_diagram.groups[index];
    CardFace face{.title = group.name,
                  .subtitle = fittedPath(m_widths, group.note, TextStyle::Small),
                  .category = categoryOf(group.block)};
    for (Index card = group.first;
         card < group.end && group.block == BlockKind::Linear && m_options.showsWeights; ++card) {
        const Diagram::Indices &inputs = m_diagram.cards[card].inputs;
        if (const Diagram::Value &weight = m_diagram.values[inputs.back()];
            m_diagram.cards[card].node->is("MatMul") && weight.constant)
            addRow(face, "W", constantText(*weight.constant) + quantizationMark(weight));
    }
    fitToText(face);
    // The card needs room for the arrow that unfolds it.
    face.size.rwidth() = std::max(
        face.size.width(), 2 * std::ceil((m_widths.of(face.title, TextStyle::Title) / 2) + 26));
    return face;
}

void FaceMaker::fitToText(CardFace &face) const
{
    constexpr double roomForSizes = 104;
    double width = std::max(m_widths.of(face.title, TextStyle::Title) + 12,
                            m_widths.of(face.subtitle, TextStyle::Small));
    for (const CardFace::Row &row : face.rows)
        width =
            std::max(width, m_widths.of(row.label, TextStyle::Body) + 14 +
                                (row.computed != noIndex ? roomForSizes
                                                         : m_widths.of(row.text, TextStyle::Body)));
    const bool hasBody = !face.rows.empty() || !face.subtitle.empty();
    face.size = {std::max(narrowestCard, 2 * std::ceil((width / 2) + CardFace::padding)),
                 hasBody ? face.firstRowTop() +
                               (static_cast<double>(face.rows.size()) * CardFace::rowHeight) + 4
                         : CardFace::headerHeight};
}

CardFace FaceMaker::valueFace(const Diagram::Card &card) const
{
    const Diagram::Value &value = m_diagram.values[card.ownValue];
    CardFace face{.title = fittedPath(m_widths, value.name, TextStyle::Title)};
    if (card.kind == Diagram::Card::Kind::Outer &&
        value.graph != graphAt(*m_diagram.model, m_diagram.path).id)
        face.subtitle = "from the outer graph";
    else if (value.constant)
        face.title += " = " + constantText(*value.constant);
    const double width = std::max(m_widths.of(face.title, TextStyle::Title),
                                  m_widths.of(face.subtitle, TextStyle::Small));
    face.size = {std::max(64.0, 2 * std::ceil((width / 2) + 18)),
                 CardFace::headerHeight + (face.subtitle.empty() ? 0 : 13)};
    return face;
}

// A group's face counts the nodes without a card too.
CardFace FaceMaker::groupFace(Index index)
{
    const Diagram &whole = m_diagram.withAllNodes();
    const Diagram::Group &group = whole.groups[index];
    if (group.kind == Diagram::Group::Kind::Sizes) {
        const std::string title =
            formatted("{} · {}", groupTitle(index), counted(group.end - group.first, "op"));
        return {.title = title,
                .category = categoryOf("Shape"),
                .size = {2 * std::ceil((m_widths.of(title, TextStyle::Body) / 2) + 19),
                         CardFace::headerHeight}};
    }
    if (!m_parameters)
        m_parameters.emplace(*whole.model);
    double weights = 0;
    absl::flat_hash_set<const Tensor *> seen;
    for (Index card = group.first; card < group.end; ++card) {
        for (const Index input : whole.cards[card].inputs) {
            const Diagram::Value *value = input != noIndex ? &whole.values[input] : nullptr;
            if (value != nullptr && value->constant && value->isStored &&
                isWeight(*value->constant) && seen.insert(value->constant.get()).second)
                weights += static_cast<double>(m_parameters->sizeOf(value->constant).elements);
        }
    }
    const Diagram::Group &shown = m_diagram.groups[index];
    CardFace face{.title = groupTitle(index), .isPlainGroup = true};
    face.subtitle = counted(group.nodeCount, "op") +
                    (weights > 0 ? " · " + roughCount(weights) + " weights" : "");
    if (const Index ends = shown.end - shown.first - shown.nodeCount; ends > 0)
        face.subtitle += formatted(" · {} in and out", grouped(ends));
    const double width = std::max(m_widths.of(face.title, TextStyle::Title) + 18,
                                  m_widths.of(face.subtitle, TextStyle::Body));
    face.size = {std::max(156.0, 2 * std::ceil((width / 2) + 14)), 50};
    return face;
}

} // namespace smith
