#include "ui/canvas/card_face.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/modules.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/type_text.h"
#include "core/picture/diagram/architecture.h"
#include "core/picture/diagram/convolution_units.h"

namespace smith {
namespace {

constexpr double narrowestCard = 84;
constexpr double widestText = 210;
constexpr std::size_t mostCardRows = 10;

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

// A layer that is a module by itself has no frame to carry its name.
std::string_view ownModuleOf(const Diagram &diagram, const Diagram::Card &card)
{
    const Category category = categoryOf(card.node->key());
    const Diagram::Group &group = diagram.groups[card.group];
    const bool isLayer = category == Category::Layer || category == Category::Normalization ||
                         (card.node->is("Gather") && !card.inputs.empty() &&
                          card.inputs[0] != noIndex && diagram.values[card.inputs[0]].constant);
    const auto modules = isLayer && (group.kind == Diagram::Group::Kind::Module ||
                                     group.kind == Diagram::Group::Kind::Run)
                             ? modulePath(*card.node)
                             : std::vector<std::string_view>();
    if (modules.empty() || group.name.ends_with(modules.back()))
        return {};
    // A figure leaves out some frames, so the nodes of a module may stand in another.
    const auto index = static_cast<std::size_t>(&card - diagram.cards.data());
    for (const std::size_t other : {index - 1, index + 1}) {
        if ((card.group == 0 || group.kind == Diagram::Group::Kind::Run) &&
            other < diagram.cards.size() && diagram.cards[other].node != nullptr &&
            modulePath(*diagram.cards[other].node) == modules)
            return {};
    }
    return modules.back();
}

// "3×3 /2 · 64 ch" for a convolution, and otherwise the shape of the first matrix, or a constant
// operand.
std::string briefWeightOf(const Diagram &diagram, const Diagram::Card &card)
{
    if (const Tensor *kernel = kernelOf(diagram, card))
        return formatted("{} · {} ch", describeKernel(diagram, card),
                         kernel->proto().dims(card.node->is("ConvTranspose") ? 1 : 0));
    for (const Index input : card.inputs) {
        const Diagram::Value *value = input != noIndex ? &diagram.values[input] : nullptr;
        if (value != nullptr && value->constant && value->constant->proto().dims_size() > 1 &&
            isWeight(*value->constant))
            return shapeLabel(formatType(*value->constant)) + quantizationMark(*value);
    }
    const Index last = card.inputs.size() == 2 && factsOf(card.node->key()).has(Trait::Broadcasts)
                           ? card.inputs.back()
                           : noIndex;
    return last != noIndex && diagram.values[last].constant
               ? constantText(*diagram.values[last].constant)
               : "";
}

// The module's name leads and the operator follows, unless that name is a mere number.
void leadWith(CardFace &face, std::string name)
{
    if (name != face.title && name.find_first_not_of("0123456789") != std::string::npos)
        face.subtitle = std::exchange(face.title, std::move(name));
}

} // namespace

// In the bounds of a Slice, exporters write a huge number for the edge of the axis.
std::string constantText(const Tensor &tensor, bool isSliceBound)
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

std::string computedText(const CardFace::Row &row, const Inferred *inferred)
{
    if (row.countsHeads)
        return headsOf(inferred)
            .transform([](std::int64_t heads) { return std::to_string(heads); })
            .value_or(row.text);
    if (inferred == nullptr || shapeLabel(inferred->briefText).empty())
        return row.text;
    return inferred->contents.empty() ? "‹" + shapeLabel(inferred->briefText) + "›"
                                      : inferred->contents;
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

FaceMaker::FaceMaker(const Diagram &diagram, const SceneOptions &options, const TextWidths &widths,
                     std::optional<FigureFaces> figure)
    : m_diagram(diagram), m_options(options), m_widths(widths), m_figure(std::move(figure))
{}

CardFace FaceMaker::faceOf(Diagram::Member member)
{
    if (member.isGroup && m_diagram.groups[member.index].kind != Diagram::Group::Kind::Block &&
        m_diagram.groups[member.index].kind != Diagram::Group::Kind::Unit)
        return groupFace(member.index);
    if (!member.isGroup && m_diagram.cards[member.index].node == nullptr)
        return valueFace(m_diagram.cards[member.index]);
    CardFace face =
        member.isGroup ? blockFace(member.index) : nodeFace(m_diagram.cards[member.index]);
    if (const std::string *title = ownTitleOf(member)) {
        face.subtitle = face.subtitle.empty() ? face.title : face.subtitle;
        face.title = *title;
    }
    addAttention(face, member);
    if (m_figure)
        settleRows(face);
    fitToText(face);
    return face;
}

const std::string *FaceMaker::ownTitleOf(Diagram::Member member) const
{
    if (!m_figure)
        return nullptr;
    const auto found = m_figure->titles.find({member.isGroup, member.index});
    return found != m_figure->titles.end() ? &found->second : nullptr;
}

void FaceMaker::addAttention(CardFace &face, Diagram::Member member) const
{
    std::optional<AttentionParts> parts =
        face.category == Category::Layer ? attentionOf(m_diagram, member) : std::nullopt;
    if (!parts)
        return;
    face.inputNames = std::move(parts->inputNames);
    face.rows.insert(face.rows.begin(), {.label = "heads",
                                         .text = parts->heads ? std::to_string(*parts->heads) : "?",
                                         .computed = parts->heads ? noIndex : parts->scores,
                                         .countsHeads = true});
}

// A figure has its shapes before its layout, so its cards are as wide as their texts.
void FaceMaker::settleRows(CardFace &face) const
{
    for (CardFace::Row &row : face.rows) {
        if (const Index value = std::exchange(row.computed, noIndex);
            value != noIndex && m_figure->analysis)
            row.text = printable(computedText(
                row, m_figure->analysis->value(m_diagram.values[value].slot).inferred));
    }
    std::erase_if(face.rows,
                  [](const CardFace::Row &row) { return row.countsHeads && row.text == "?"; });
    if (!isCompact())
        return;
    if (!face.rows.empty() && face.rows.front().countsHeads)
        face.detail = face.rows.front().text + (face.rows.front().text == "1" ? " head" : " heads");
    std::erase_if(face.rows, [](const CardFace::Row &row) { return row.body == 0; });
}

std::string FaceMaker::groupTitle(Index group) const
{
    if (const std::string *title = ownTitleOf({true, group}))
        return *title;

    return m_widths.fitted(m_diagram.groups[group].title(), TextStyle::Title, widestText,
                           Qt::ElideLeft);
}

void FaceMaker::addRow(CardFace &face, std::string_view label, std::string_view text,
                       RecordId body) const
{
    if (face.rows.size() < mostCardRows) {
        // A figure cuts no text short, so it counts what is too long.
        constexpr std::size_t longestInFigure = 48;
        const auto commas = static_cast<std::uint64_t>(std::ranges::count(text, ','));
        const std::string shown =
            m_widths.elides() || text.size() <= longestInFigure
                ? std::string(text)
                : (commas > 0 ? counted(commas + 1, "value") : byteSize(text.size()));
        face.rows.push_back({m_widths.fitted(label, TextStyle::Body, 130),
                             m_widths.fitted(shown, TextStyle::Body, 150),
                             body == 0 ? std::string(label) : "", body});
    } else if (face.rows.size() == mostCardRows) {
        face.rows.push_back({"and more"});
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
    else
        leadWith(face, fittedPath(m_widths, ownModuleOf(m_diagram, card), TextStyle::Title));
    if (isCompact() && m_options.showsWeights)
        face.detail = briefWeightOf(m_diagram, card);

    for (const Ref<Attribute> &attribute : node.attributes) {
        for (std::size_t index = 0; index < attribute->subgraphCount(); ++index)
            addRow(face, attribute->name(),
                   counted(attribute->subgraph(index)->nodes.size(), "node") +
                       (m_figure ? "" : " ›"),
                   attribute->subgraph(index)->id);
    }
    if (node.is("If")) // exporters write else_branch first
        std::ranges::sort(face.rows, std::greater(), &CardFace::Row::label);
    if (const auto called = schema != nullptr && schema->sinceVersion == 0
                                ? m_index.findFunction(node.key(), node.proto().overload())
                                : std::nullopt)
        addRow(face, "function",
               counted(model.functions[*called]->body.nodes.size(), "node") +
                   (m_figure ? "" : " ›"),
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
    return face;
}

CardFace FaceMaker::blockFace(Index index) const
{
    const Diagram::Group &group = m_diagram.groups[index];
    if (group.kind == Diagram::Group::Kind::Unit) {
        const Diagram::Card &card = *std::ranges::find_if(
            std::span(m_diagram.cards).subspan(group.first), &Diagram::Card::node);
        const Tensor *kernel = kernelOf(m_diagram, card);
        const Node &first = *card.node;
        CardFace face{.title = printable(group.name), .category = categoryOf(first.key())};
        // On a page, a narrow card leaves room for another column.
        if (const std::size_t plus = face.title.find(" + ");
            isCompact() && kernel != nullptr && plus != std::string::npos) {
            face.subtitle = face.title.substr(plus + 1);
            face.title.resize(plus);
        } else if (kernel != nullptr && !isCompact()) {
            face.badge =
                formatted("{} ch", kernel->proto().dims(first.is("ConvTranspose") ? 1 : 0));
        }
        return face;
    }
    CardFace face{.title = group.name,
                  .badge = counted(group.nodeCount, "op"),
                  .category = categoryOf(group.block)};
    leadWith(face, fittedPath(m_widths, group.note, TextStyle::Title));
    for (Index card = group.first;
         card < group.end && group.block == BlockKind::Linear && m_options.showsWeights; ++card) {
        const Diagram::Card &product = m_diagram.cards[card];
        if (!product.node->is("MatMul") || product.inputs.back() == noIndex)
            continue;
        if (const Diagram::Value &weight = m_diagram.values[product.inputs.back()]; isCompact())
            face.detail = briefWeightOf(m_diagram, product);
        else if (weight.constant)
            addRow(face, "W", constantText(*weight.constant) + quantizationMark(weight));
    }
    return face;
}

void FaceMaker::fitToText(CardFace &face) const
{
    constexpr double roomForSizes = 104;
    // On the canvas, a block also has the arrow that unfolds it.
    const double besideTitle =
        face.badge.empty() ? 8 : m_widths.of(face.badge, TextStyle::Small) + (m_figure ? 8 : 24);
    double width = std::max(m_widths.of(face.title, TextStyle::Title) + besideTitle,
                            m_widths.of(face.subtitle, TextStyle::Small) +
                                m_widths.of(face.detail, TextStyle::Small) + CardFace::wordGap);
    for (const CardFace::Row &row : face.rows)
        width = std::max(width, m_widths.of(row.label, TextStyle::Body) + 14 +
                                    (row.computed != noIndex && !row.countsHeads
                                         ? roomForSizes
                                         : m_widths.of(row.text, TextStyle::Body)));
    face.size = {
        std::max(isCompact() ? 56 : narrowestCard, 2 * std::ceil((width / 2) + CardFace::padding)),
        face.firstRowTop() +
            (face.rows.empty()
                 ? -3
                 : (static_cast<double>(face.rows.size()) * CardFace::rowHeight) + 4)};
    if (face.inputNames.empty())
        return;
    const double roomForLetters =
        24 + (20 * static_cast<double>(std::min(face.inputNames.size(), 6UZ) - 1));
    if (m_options.flow == Flow::TopDown) {
        face.inset = {0, 9};
        face.size = (face.size + QSizeF(0, 9)).expandedTo({roomForLetters + 20, 0});
    } else {
        face.inset = {face.inputNames.size() < 3 ? 24.0 : 10.0,
                      std::max(roomForLetters - face.size.height(), 0.0) / 2};
        face.size += QSizeF(face.inset.x(), 2 * face.inset.y());
    }
}

CardFace FaceMaker::valueFace(const Diagram::Card &card) const
{
    const Diagram::Value &value = m_diagram.values[card.ownValue];
    CardFace face{.look = CardFace::Look::Pill,
                  .title = fittedPath(m_widths, value.name, TextStyle::Title)};
    if (const std::string *title =
            ownTitleOf({false, static_cast<Index>(&card - m_diagram.cards.data())}))
        face.title = *title;
    if (card.kind == Diagram::Card::Kind::Outer &&
        value.graph != graphAt(*m_diagram.model, m_diagram.path).id)
        face.subtitle = "from the outer graph";
    else if (value.constant)
        face.title += " = " + constantText(*value.constant);
    // Of the wires that leave one group only the last has a label, so several outputs carry their
    // own.
    const bool isOneOfSeveral = card.kind == Diagram::Card::Kind::Output && card.group == 0 &&
                                !m_diagram.isExcerpt && m_diagram.model->graph->outputs.size() > 1;
    if (const Inferred *inferred =
            isOneOfSeveral && m_figure && m_figure->showsShapes && m_figure->analysis
                ? m_figure->analysis->value(value.slot).inferred
                : nullptr)
        face.subtitle = printable(shapeLabel(inferred->briefText));
    // On a page, the many ends of a cache or an excerpt step back.
    const bool isMinor = isCompact() && (card.group != 0 || m_diagram.isExcerpt);
    face.pillStyle = isMinor ? TextStyle::Body : TextStyle::Title;
    const double width = std::max(m_widths.of(face.title, face.pillStyle),
                                  m_widths.of(face.subtitle, TextStyle::Small));
    face.size = {std::max(64.0, 2 * std::ceil((width / 2) + (isMinor ? 10 : 18))),
                 CardFace::headerHeight + (face.subtitle.empty() ? (isMinor ? -6 : 0) : 13)};
    return face;
}

} // namespace smith
