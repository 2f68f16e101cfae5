#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "ui/canvas/marks.h"

namespace smith {
namespace {

using BoxEntries = std::vector<const Overlay::Entry *>;

std::map<Index, BoxEntries> entriesByBox(const Scene &scene, const Overlay &overlay)
{
    const Diagram &diagram = *scene.diagram;
    const auto cards =
        cardsStandingFor(diagram, overlay.entries | std::views::transform(&Overlay::Entry::node) |
                                      std::ranges::to<std::vector>());
    std::map<Index, BoxEntries> boxes;
    std::multimap<std::string_view, const Overlay::Entry *> values;
    for (const Overlay::Entry &entry : overlay.entries) {
        if (const auto card = cards.find(entry.node); card != cards.end())
            boxes[scene.arrangement.boxOfCard[card->second]].push_back(&entry);
        else if (!entry.value.empty() && diagram.path.isMain())
            values.emplace(entry.value, &entry);
    }
    for (Index box = 0; !values.empty() && box < scene.arrangement.boxes.size(); ++box) {
        if (const Index value = scene.valueOf(scene.arrangement.boxes[box]); value != noIndex) {
            for (auto [entry, end] = values.equal_range(diagram.values[value].name); entry != end;
                 ++entry)
                boxes[box].push_back(entry->second);
        }
    }
    return boxes;
}

Marks::Tint diffTint(const BoxEntries &entries)
{
    const Difference::Kind kind = entries.front()->kind;
    const bool isOneKind = std::ranges::all_of(
        entries, [&](const Overlay::Entry *entry) { return entry->kind == kind; });
    const auto shown = static_cast<std::size_t>(isOneKind ? kind : Difference::Kind::Changed);
    const std::size_t nodes =
        (entries | std::views::transform(&Overlay::Entry::node) | std::ranges::to<std::set>())
            .size();
    const std::string word = std::array{"added", "removed", "changed"}[shown];
    const std::string &tag = entries.front()->tag;
    if (!tag.empty() && std::ranges::all_of(entries, [&](const Overlay::Entry *entry) {
            return entry->tag == tag;
        }))
        return {entries.front()->isMatch ? Marks::Tint::Hue::Matched : Marks::Tint::Hue::Changed, 0,
                tag};
    return {static_cast<Marks::Tint::Hue>(shown), 0,
            nodes > 1 ? formatted("{} {}", grouped(nodes), word) : word};
}

void addOverlay(const Scene &scene, const Overlay &overlay, Marks &marks)
{
    const auto boxes = entriesByBox(scene, overlay);
    const auto amountOf = [](const BoxEntries &entries) {
        return std::ranges::fold_left(entries | std::views::transform(&Overlay::Entry::amount), 0.0,
                                      std::plus());
    };
    double largest = 1e-9;
    for (const BoxEntries &entries : boxes | std::views::values)
        largest = std::max(largest, amountOf(entries));
    if (overlay.describeAmount != nullptr && !boxes.empty())
        marks.legend = {overlay.legendTitle, overlay.describeAmount(largest)};
    auto &tints = marks.tints.emplace();
    for (const auto &[box, entries] : boxes) {
        const double share = amountOf(entries) / largest;
        tints[box] =
            overlay.describeAmount == nullptr
                ? diffTint(entries)
                : Marks::Tint{Marks::Tint::Hue::Heat, static_cast<float>(std::sqrt(share)),
                              share >= 0.05 ? overlay.describeAmount(amountOf(entries)) : ""};
    }
}

double operationsOf(const Node &node, std::span<const double> byId)
{
    double sum = node.id < byId.size() ? byId[node.id] : 0;
    node.forEachSubgraph([&](const Ref<Graph> &body) {
        for (const Ref<Node> &inner : body->nodes)
            sum += operationsOf(*inner, byId);
    });
    return sum;
}

} // namespace

Ref<Overlay> overlayOfColoring(proto::Figure::Coloring coloring, const Model &model,
                               const RunCost *cost)
{
    if (coloring == proto::Figure::PARAMETERS)
        return std::make_shared<const Overlay>(
            overlayOfShares("Share of parameters", weightsByNode(model)));
    if (coloring == proto::Figure::MACS && cost != nullptr)
        return std::make_shared<const Overlay>(
            overlayOfShares("Share of MACs", cost->operations.byId));
    return nullptr;
}

void addColoring(const Scene &scene, const Overlay *overlay, Marks &marks)
{
    if (overlay != nullptr)
        return addOverlay(scene, *overlay, marks);
    if (scene.options.coloring != proto::Figure::TYPE)
        return;
    marks.legend.emplace();
    for (const CardFace &face : scene.faces) {
        if (face.look == CardFace::Look::Card)
            marks.legend->categories.insert(face.category);
    }
}

void addOperationShares(const Scene &scene, const RunCost *cost, Marks &marks)
{
    if (cost == nullptr || cost->operations.totalWithBodies == 0)
        return;
    const Diagram &whole = scene.diagram->withAllNodes();
    marks.operationShares.resize(scene.faces.size());
    for (const auto &[face, box, share] :
         std::views::zip(scene.faces, scene.arrangement.boxes, marks.operationShares)) {
        if (face.look != CardFace::Look::Group)
            continue;
        const auto [first, end] = whole.cardsOf(box.member);
        double sum = 0;
        for (const Diagram::Card &card : std::span(whole.cards).subspan(first, end - first))
            sum += card.node != nullptr ? operationsOf(*card.node, cost->operations.byId) : 0;
        share = static_cast<float>(sum / cost->operations.totalWithBodies);
    }
}

} // namespace smith
