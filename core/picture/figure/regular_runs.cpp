#include "core/picture/figure/regular_runs.h"

namespace smith {
namespace {

// Cards count from a layer's end, since the first layer may start with work that all share.
struct LayerOutput
{
    Index fromEnd = 0;
    std::ptrdiff_t slot = 0;

    auto operator<=>(const LayerOutput &) const = default;
};

class RunReader
{
public:
    RunReader(const Diagram &diagram, const Diagram::Group &run, const Analysis *shapes)
        : m_diagram(diagram), m_run(run), m_shapes(shapes)
    {}

    std::pair<Index, Index> cardsOf(std::size_t layer) const
    {
        return m_diagram.cardsOf(m_run.members[layer]);
    }

    LayerOutput placeOf(Index value, std::size_t layer) const
    {
        const Index producer = m_diagram.values[value].producer;
        const Diagram::Indices &outputs = m_diagram.cards[producer].outputs;
        return {cardsOf(layer).second - producer,
                std::ranges::find(outputs, value) - outputs.begin()};
    }

    // An input comes from its own layer, from the one before at a place that the first has too, or
    // is shared by all.
    std::vector<std::tuple<int, LayerOutput, Index>> wiringOf(std::size_t layer) const
    {
        const auto [first, end] = cardsOf(layer);
        std::vector<std::tuple<int, LayerOutput, Index>> wiring;
        for (Index card = first; card < end; ++card) {
            for (const Index value : m_diagram.cards[card].inputs) {
                if (!m_diagram.hasWire(value, card))
                    continue;
                const Diagram::Value &read = m_diagram.values[value];
                if (read.producer >= first)
                    wiring.emplace_back(0, placeOf(value, layer), noIndex);
                else if (read.producer >= cardsOf(layer - 1).first && read.readers.back() < end)
                    wiring.emplace_back(1, placeOf(value, layer - 1), noIndex);
                else
                    wiring.emplace_back(2, LayerOutput(), value);
            }
        }
        return wiring;
    }

    bool isKnownToFirst(Index value) const
    {
        const auto isInFirst = [&](Index card) {
            return card >= cardsOf(0).first && card < cardsOf(0).second;
        };
        return std::ranges::any_of(m_diagram.values[value].readers, isInFirst) ||
               isInFirst(m_diagram.values[value].producer);
    }

    // The sizes that are numbers, of all that a layer computes. The names of open ones may differ
    // from layer to layer.
    std::set<std::vector<std::int64_t>> shapesOf(std::size_t layer) const
    {
        std::set<std::vector<std::int64_t>> shapes;
        for (Index card = cardsOf(layer).first; card < cardsOf(layer).second && m_shapes != nullptr;
             ++card) {
            for (const Index value : m_diagram.cards[card].outputs) {
                if (const Inferred *inferred =
                        value != noIndex ? m_shapes->value(m_diagram.values[value].slot).inferred
                                         : nullptr)
                    shapes.emplace(std::from_range,
                                   inferred->type.tensor_type().shape().dim() |
                                       std::views::transform(&Dimension::dim_value));
            }
        }
        return shapes;
    }

    Index counterpartInFirst(Index value, std::size_t layer) const
    {
        const auto [fromEnd, slot] = placeOf(value, layer);
        if (fromEnd > cardsOf(0).second - cardsOf(0).first)
            return noIndex;
        const Diagram::Card &card = m_diagram.cards[cardsOf(0).second - fromEnd];
        const Node *other = m_diagram.cards[m_diagram.values[value].producer].node;
        return card.node != nullptr && other != nullptr && card.node->op() == other->op() &&
                       slot < std::ssize(card.outputs)
                   ? card.outputs[static_cast<std::size_t>(slot)]
                   : noIndex;
    }

private:
    const Diagram &m_diagram;
    const Diagram::Group &m_run;
    const Analysis *m_shapes;
};

} // namespace

std::optional<std::map<Index, Index>>
firstLayerStandIns(const Diagram &diagram, const Diagram::Group &run, const Analysis *shapes)
{
    const std::size_t count = run.members.size();
    if (count < 2)
        return std::nullopt;
    const RunReader reader(diagram, run, shapes);
    const auto wiring = reader.wiringOf(1);
    const auto sizes = reader.shapesOf(1);
    const auto isDrawn = [&](const auto &input) {
        return std::get<Index>(input) == noIndex || reader.isKnownToFirst(std::get<Index>(input));
    };
    if (!std::ranges::all_of(wiring, isDrawn) || !std::ranges::includes(reader.shapesOf(0), sizes))
        return std::nullopt;
    for (std::size_t layer = 2; layer < count; ++layer) {
        if (reader.wiringOf(layer) != wiring || reader.shapesOf(layer) != sizes)
            return std::nullopt;
    }

    std::map<Index, Index> standIns;
    for (Index card = run.first; card < run.end; ++card) {
        for (const Index value : diagram.cards[card].outputs) {
            if (diagram.readersOf(value).empty() || diagram.readersOf(value).back() < run.end)
                continue;
            standIns[value] = card < reader.cardsOf(count - 1).first
                                  ? noIndex
                                  : reader.counterpartInFirst(value, count - 1);
            if (standIns[value] == noIndex)
                return std::nullopt;
        }
    }
    return standIns;
}

} // namespace smith
