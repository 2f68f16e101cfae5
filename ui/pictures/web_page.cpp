#include "ui/pictures/web_page.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/type_text.h"
#include "core/picture/diagram/architecture.h"
#include "ui/pictures/picture.h"
#include "ui/pictures/svg_surface.h"
#include "ui/widgets/plain_text.h"

#include <QCryptographicHash>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <future>

namespace smith {
namespace {

std::string pageResource(const QString &name)
{
    QFile file(":/page/" + name);
    ENSURE(file.open(QFile::ReadOnly));
    return file.readAll().toStdString();
}

// What resources/page/page.js reads. Nodes go by their cards in the diagram that has them all.
class PageData
{
public:
    explicit PageData(const FigureDrawer &drawer)
        : m_shown(*drawer.diagram()),
          m_whole(m_shown.withAllNodes()),
          m_shapes(drawer.facts().shapes)
    {
        for (Index card = 0; card < m_whole.cards.size(); ++card) {
            if (m_whole.cards[card].node == nullptr)
                m_ends[{m_whole.cards[card].kind, m_whole.cards[card].ownValue}] = card;
        }
    }

    // A node's number, or minus a group's.
    qint64 targetOf(const Diagram &diagram, Diagram::Member member) const
    {
        if (member.isGroup)
            return -qint64{member.index};
        const Diagram::Card &card = diagram.cards[member.index];
        return card.node != nullptr ? m_whole.cardOfNode.at(card.node->id)
                                    : m_ends.at({card.kind, card.ownValue});
    }

    // A node is a list: name, operator, number of its details, group that draws it, and the node
    // whose card stands for it.
    QJsonArray nodes()
    {
        std::vector<Index> shownCards(m_whole.cards.size(), noIndex);
        for (Index card = 0; card < m_shown.cards.size(); ++card)
            shownCards[static_cast<std::size_t>(targetOf(m_shown, {false, card}))] = card;
        QJsonArray list;
        for (auto [card, shown] : std::views::zip(m_whole.cards, shownCards)) {
            if (const auto standIn = card.node != nullptr ? m_shown.cardOfNode.find(card.node->id)
                                                          : m_shown.cardOfNode.end();
                standIn != m_shown.cardOfNode.end())
                shown = standIn->second;
            // What the figure hides is not in the file.
            if (shown == noIndex) {
                list.append(QJsonValue());
                continue;
            }
            const std::string_view name =
                card.node == nullptr
                    ? m_whole.values[card.ownValue].name
                    : (card.node->name().empty() ? card.node->firstOutput()
                                                 : std::string_view(card.node->name()));
            const std::string kind =
                card.node != nullptr
                    ? card.node->op()
                    : (card.kind == Diagram::Card::Kind::Output ? "Output" : "Input");
            list.append(QJsonArray{toQt(printable(name)), toQt(printable(kind)), detailsOf(card),
                                   qint64{m_shown.cards[shown].group},
                                   targetOf(m_shown, {false, shown})});
        }
        return list;
    }

    QJsonArray details; // each has names and texts in turn

private:
    std::string textOf(Index value) const
    {
        const Diagram::Value &own = m_whole.values[value];
        if (own.constant)
            return isWeight(*own.constant) ? formatType(*own.constant)
                                           : constantText(*own.constant);
        const Inferred *inferred = m_shapes ? m_shapes->value(own.slot).inferred : nullptr;
        return inferred == nullptr
                   ? "?"
                   : inferred->briefText +
                         (inferred->contents.empty() ? "" : " = " + inferred->contents);
    }

    std::vector<std::string> rowsOf(const Diagram::Card &card)
    {
        constexpr std::size_t longestText = 200;
        if (card.node == nullptr)
            return {"type", textOf(card.ownValue)};
        std::vector<std::string> rows;
        for (const Ref<Attribute> &attribute : card.node->attributes) {
            const auto value = attribute->tensor || attribute->subgraphCount() > 0
                                   ? std::nullopt
                                   : valueOf(*attribute);
            rows.push_back(attribute->name());
            rows.push_back(attribute->tensor ? constantText(*attribute->tensor)
                                             : elided(value ? formatValue(*value).value_or("?")
                                                            : attributeTypeName(typeOf(*attribute)),
                                                      longestText));
        }
        const auto [schema, isNew] =
            m_schemas.try_emplace({card.node->proto().domain(), card.node->op()});
        if (isNew)
            schema->second = m_index.schemaFor(m_index.graphAt(m_whole.path), *card.node);
        for (std::size_t slot = 0; slot < card.node->inputCount(); ++slot) {
            if (card.inputs[slot] != noIndex)
                rows.append_range(std::array{inputName(*card.node, schema->second.get(), slot),
                                             textOf(card.inputs[slot])});
        }
        for (const Index output : card.outputs) {
            if (output != noIndex)
                rows.append_range(std::array<std::string, 2>{"gives", textOf(output)});
        }
        return rows;
    }

    qint64 detailsOf(const Diagram::Card &card)
    {
        const auto [entry, isNew] = m_detailNumbers.try_emplace(rowsOf(card), details.size());
        if (isNew) {
            QJsonArray texts;
            for (const std::string &text : entry->first)
                texts.append(toQt(printable(text)));
            details.append(texts);
        }
        return entry->second;
    }

    const Diagram &m_shown;
    const Diagram &m_whole;
    Ref<Analysis> m_shapes;
    const GraphIndex m_index{*m_whole.model};
    std::map<std::pair<Diagram::Card::Kind, Index>, Index> m_ends;
    std::map<std::pair<std::string_view, std::string_view>, Ref<OperatorSchema>> m_schemas;
    absl::flat_hash_map<std::vector<std::string>, qint64> m_detailNumbers;
};

} // namespace

std::string webPageOf(const FigureDrawer &drawer, std::string_view title)
{
    const Diagram &diagram = *drawer.diagram();
    PageData data(drawer);
    auto nodes = std::async(std::launch::async, &PageData::nodes, &data);
    EmbeddedFonts fonts;
    std::string drawings;
    const auto addDrawing = [&](const DrawnFigure &drawn) {
        SvgSurface surface(drawn.scene->sheet->rect, 1.15, fonts);
        paintPicture(surface, drawn, true);
        drawings += "<template>" + std::move(surface).finish() + "</template>\n";
    };

    // A group is a list: title, parent, number of its drawing, and the target of each box. Group 0
    // has the figure.
    std::vector<QJsonValue> groups(diagram.groups.size());
    QJsonArray shown;
    for (const Arrangement::Box &box : drawer.drawn().scene->arrangement.boxes)
        shown.append(data.targetOf(*drawer.drawn().scene->diagram, box.member));
    groups.front() = QJsonArray{toQt(printable(title)), 0, 0, shown};
    addDrawing(drawer.drawn());
    drawer.drawEachGroup([&](Index group, std::size_t number, const DrawnFigure *drawn) {
        QJsonArray targets;
        for (const Diagram::Member member : diagram.groups[group].members)
            targets.append(data.targetOf(diagram, member));
        groups[group] = QJsonArray{toQt(printable(diagram.groups[group].title())),
                                   qint64{diagram.groups[group].parent},
                                   static_cast<qint64>(number) + 1, targets};
        if (drawn != nullptr)
            addDrawing(*drawn);
    });

    QJsonArray groupList;
    std::ranges::copy(groups, std::back_inserter(groupList));
    QJsonObject all{{"summary", toQt(describeArchitecture(diagram.withAllNodes(),
                                                          drawer.facts().shapes.get()))},
                    {"groups", groupList},
                    {"nodes", nodes.get()}};
    all["details"] = data.details;
    const std::string script = pageResource("page.js");
    // The policy lets no other script run and nothing be fetched, whatever a model's text holds.
    return formatted(
        R"(<!DOCTYPE html>
<html lang="en" class="{}">
<meta charset="utf-8">
<meta name="generator" content="Onnxsmith">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; font-src data:; script-src 'sha256-{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{}{}</style>
{}{}<script id="model" type="application/json">{}</script>
<script>{}</script>
</html>
)",
        drawer.figure().dark() ? "dark" : "light",
        QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64().toStdString(),
        toQt(printable(title)).toHtmlEscaped().toStdString(), fonts.css(), pageResource("page.css"),
        pageResource("body.html"), drawings,
        QJsonDocument(all).toJson(QJsonDocument::Compact).replace('<', R"(\u003c)").toStdString(),
        script);
}

} // namespace smith
