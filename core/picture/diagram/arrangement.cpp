#include "core/picture/diagram/arrangement.h"

#include "core/model/operators/operator_facts.h"

#include <absl/hash/hash.h>

#include <map>

namespace smith {
namespace {

using Pins = LayoutBox::Pins;

constexpr double framePadding = 16;
constexpr double usualLabelWidth = 92;

bool takesInputsInAnyOrder(const Diagram::Card &card)
{
    return card.node == nullptr || factsOf(card.node->key()).has(Trait::Commutative);
}

// What a node's bodies capture comes after its inputs, in any order.
double placeOfInput(const Diagram::Card &card, std::ptrdiff_t slot)
{
    return static_cast<double>(
        card.node == nullptr ? 0
                             : std::min(static_cast<std::size_t>(slot), card.node->inputCount()));
}

// An open group, in coordinates where the flow runs along y.
struct Level
{
    Index group = 0;
    const LevelLayout *layout = nullptr;
    const LayoutProblem *problem = nullptr;
    QPointF inset; // of the layout within the frame
    QSizeF size;
    std::vector<Index> values;                 // of the nets
    std::vector<Index> valueCounts;            // likewise
    std::vector<std::unique_ptr<Level>> inner; // for each member; null unless it is open
};

struct ProblemHash
{
    std::size_t operator()(const LayoutProblem &problem) const
    {
        std::size_t hash = 0;
        for (const LayoutBox &box : problem.boxes)
            hash = absl::HashOf(hash, box.width);
        for (const Net &net : problem.nets)
            hash = absl::HashOf(hash, net.source.box, net.sinks.back().box);
        return hash;
    }
};

class Arranger
{
public:
    Arranger(const Diagram &diagram, const OpenGroups &open, Flow flow,
             const std::function<QSizeF(Diagram::Member)> &sizeOf,
             const std::function<double(Index)> &titleWidthOf, const ArrangementOptions &options)
        : m_diagram(diagram),
          m_open(open),
          m_sizeOf(sizeOf),
          m_titleWidthOf(titleWidthOf),
          m_options(options),
          m_netOf(diagram.values.size(), noIndex)
    {
        m_result.flow = flow;
        m_result.boxOfCard.resize(diagram.cards.size(), noIndex);
    }

    Arrangement run() &&
    {
        const auto root = layOut(m_options.root);
        m_result.boxes.reserve(m_boxCount);
        m_result.outlets.reserve(m_boxCount);
        m_result.wires.reserve(m_wireCount);
        addToResult(*root, {});
        for (const auto *list : {&m_result.frames, &m_result.boxes}) {
            for (const Arrangement::Box &box : *list)
                m_result.bounds |= box.rect;
        }
        for (const Arrangement::Wire &wire : m_result.wires)
            m_result.bounds |= QRectF(wire.from, wire.to).normalized();
        return std::move(m_result);
    }

private:
    bool isSideways() const { return m_result.flow == Flow::LeftRight; }
    QPointF turned(QPointF point) const { return isSideways() ? point.transposed() : point; }
    QSizeF turned(QSizeF size) const { return isSideways() ? size.transposed() : size; }

    std::unique_ptr<Level> layOut(Index index)
    {
        const Diagram::Group &group = m_diagram.groups[index];
        auto level = std::make_unique<Level>(index);
        LayoutProblem problem{.labelRun = isSideways() && !m_options.roomBeside ? 84.0 : 14.0,
                              .isTight = m_options.roomBeside != nullptr};
        problem.boxes.reserve(group.members.size());
        problem.nets.reserve(group.members.size() + 4);
        for (const Diagram::Member &member : group.members) {
            const bool isOpen =
                member.isGroup && m_open.contains(m_diagram.groups[member.index].key);
            const Level *inner =
                level->inner.emplace_back(isOpen ? layOut(member.index) : nullptr).get();
            const QSizeF size = isOpen ? inner->size : turned(m_sizeOf(member));
            LayoutBox &box = problem.boxes.emplace_back(size.width(), size.height());
            if (!isOpen && m_options.roomBeside)
                makeRoom(m_options.roomBeside(member), box, problem);
            if (isOpen) {
                box.inputs = box.outputs = Pins::Fixed;
            } else if (!member.isGroup) {
                box.inputs = takesInputsInAnyOrder(m_diagram.cards[member.index]) ? Pins::Free
                                                                                  : Pins::Ordered;
                box.outputs = Pins::Ordered;
            }
        }
        for (Index box = 0; box < group.members.size(); ++box)
            connect(*level, problem, box);
        for (const Index value : level->values)
            m_netOf[value] = noIndex;
        bundle(*level, problem);

        auto known = m_layouts.find(problem);
        if (known == m_layouts.end()) {
            LevelLayout layout = layOutLevel(problem);
            known = m_layouts.emplace(std::move(problem), std::move(layout)).first;
        }
        level->problem = &known->first;
        level->layout = &known->second;
        m_boxCount += group.members.size();
        m_wireCount += level->layout->strokes.size() + (2 * level->values.size());
        frame(*level);
        return level;
    }

    void makeRoom(const RoomBeside &room, LayoutBox &box, LayoutProblem &problem) const
    {
        const QSizeF note = turned(room.note);
        box.depth = note.height();
        // The gaps between boxes are wide enough for a label that reaches a little into them.
        constexpr double nearer = 6;
        box.leftMargin = (note.isEmpty() ? 0 : note.width() + noteGap) - nearer;
        box.rightMargin = -nearer;
        if (room.labelWidth == 0)
            return;
        const double outermostPin =
            std::min(18 * static_cast<double>(room.outletCount - 1), box.width / 2);
        const double labelEnd = outermostPin + (isSideways() ? 14 : room.labelWidth + 6);
        box.rightMargin += std::max(labelEnd - (box.width / 2), 0.0);
        if (isSideways())
            problem.labelRun = std::max(problem.labelRun, room.labelWidth + 10);
    }

    void connect(Level &level, LayoutProblem &problem, Index box)
    {
        const Diagram::Group &group = m_diagram.groups[level.group];
        const Diagram::Member member = group.members[box];
        const auto netFor = [&](Index value, Pin source) -> Net & {
            if (m_netOf[value] == noIndex) {
                m_netOf[value] = static_cast<Index>(problem.nets.size());
                problem.nets.emplace_back(source).isMinor = m_diagram.values[value].isSizes;
                level.values.push_back(value);
            }
            return problem.nets[m_netOf[value]];
        };
        const auto leave = [&](Index value, double offset) {
            Net &net = netFor(value, {box, offset});
            if (m_diagram.values[value].readers.back() >= group.end)
                net.sinks.emplace_back();
        };
        if (const Level *inner = level.inner[box].get()) {
            const double centre = (inner->size.width() / 2) - inner->inset.x();
            for (std::size_t net = 0; net < inner->values.size(); ++net) {
                if (inner->problem->nets[net].source.box == noIndex)
                    netFor(inner->values[net], {})
                        .sinks.push_back({box, inner->layout->sources[net].x() - centre});
                else if (leavesLevel(inner->problem->nets[net]))
                    leave(inner->values[net], inner->layout->exits[net] - centre);
            }
            return;
        }
        const auto [first, end] = m_diagram.cardsOf(member);
        for (Index card = first; card < end; ++card) {
            for (const auto &[slot, value] : m_diagram.cards[card].inputs | std::views::enumerate) {
                if (!m_diagram.hasWire(value, first))
                    continue;
                auto &sinks = netFor(value, {}).sinks;
                if (!member.isGroup || sinks.empty() || sinks.back().box != box)
                    sinks.push_back(
                        {box, member.isGroup ? 0 : placeOfInput(m_diagram.cards[card], slot)});
            }
            for (const auto &[slot, value] :
                 m_diagram.cards[card].outputs | std::views::enumerate) {
                if (value != noIndex && !m_diagram.values[value].readers.empty() &&
                    m_diagram.values[value].readers.back() >= end)
                    leave(value, member.isGroup ? 0 : static_cast<double>(slot));
            }
        }
    }

    static bool leavesLevel(const Net &net) { return net.sinks.front().box == noIndex; }

    // Values that go from a folded group to the same places share one wire.
    void bundle(Level &level, LayoutProblem &problem)
    {
        const std::vector<Diagram::Member> &members = m_diagram.groups[level.group].members;
        const auto isClosed = [&](const Pin &pin) {
            return pin.box != noIndex && !level.inner[pin.box];
        };
        std::map<std::vector<Index>, std::size_t> routes;
        std::size_t kept = 0;
        for (std::size_t index = 0; index < problem.nets.size(); ++index) {
            const Net &net = problem.nets[index];
            const auto isFolded = [&](const Pin &pin) {
                return isClosed(pin) && members[pin.box].isGroup;
            };
            if (isClosed(net.source) && std::ranges::all_of(net.sinks, isClosed) &&
                (isFolded(net.source) || std::ranges::all_of(net.sinks, isFolded))) {
                std::vector<Index> route{net.source.box};
                route.append_range(net.sinks | std::views::transform(&Pin::box));
                if (const auto [entry, isNew] = routes.try_emplace(std::move(route), kept);
                    !isNew) {
                    ++level.valueCounts[entry->second];
                    m_result.bundled.emplace_back(level.values[index], level.values[entry->second]);
                    continue;
                }
            }
            std::swap(problem.nets[kept], problem.nets[index]);
            level.values[kept++] = level.values[index];
            level.valueCounts.push_back(1);
        }
        problem.nets.resize(kept);
        level.values.resize(kept);
    }

    void frame(Level &level) const
    {
        level.size = level.layout->size;
        if (level.group == m_options.root)
            return;
        const double title = m_titleWidthOf(level.group);
        level.inset = isSideways() ? QPointF(frameHeaderHeight + 4, 4)
                                   : QPointF(framePadding, frameHeaderHeight - 6);
        // No wire runs through the title.
        for (std::size_t net = 0; net < level.values.size() && !isSideways(); ++net) {
            if (level.problem->nets[net].source.box == noIndex)
                level.inset.rx() =
                    std::max(level.inset.x(), title - level.layout->sources[net].x());
        }
        // A usual label fits beside the outermost wire.
        double margin = framePadding;
        for (std::size_t net = 0;
             net < level.values.size() && !isSideways() && !level.problem->isTight; ++net) {
            if (const Index box = level.problem->nets[net].source.box;
                box != noIndex && !level.inner[box])
                margin = std::max(margin, level.layout->sources[net].x() + usualLabelWidth -
                                              level.size.width());
        }
        level.inset.rx() = std::max(level.inset.x(), margin);
        level.size += QSizeF(level.inset.x() + margin, level.inset.y() + 4);
        level.size = level.size.expandedTo(turned(QSizeF(title + 8, 0)));
    }

    void addToResult(const Level &level, QPointF corner)
    {
        const QPointF origin = corner + level.inset;
        const std::vector<Diagram::Member> &members = m_diagram.groups[level.group].members;
        std::vector<Index> boxOfMember(members.size(), noIndex);
        for (std::size_t index = 0; index < members.size(); ++index) {
            const LayoutBox &box = level.problem->boxes[index];
            const QPointF place = origin + level.layout->corners[index];
            const QRectF rect(turned(place), turned(QSizeF(box.width, box.height)));
            if (level.inner[index]) {
                m_result.frames.push_back({rect, members[index]});
                addToResult(*level.inner[index], place);
                continue;
            }
            boxOfMember[index] = static_cast<Index>(m_result.boxes.size());
            m_result.boxes.push_back({rect, members[index]});
            const auto [first, end] = m_diagram.cardsOf(members[index]);
            std::fill(m_result.boxOfCard.begin() + first, m_result.boxOfCard.begin() + end,
                      boxOfMember[index]);
        }
        const auto addWire = [&](QPointF from, QPointF to, std::size_t net, Index arrowAt) {
            m_result.wires.push_back({turned(from), turned(to), level.values[net], arrowAt});
        };
        for (const Stroke &stroke : level.layout->strokes)
            addWire(origin + stroke.from, origin + stroke.to, stroke.net,
                    stroke.box == noIndex ? noIndex : boxOfMember[stroke.box]);
        std::vector<double> outermost(members.size(), -1e18);
        for (std::size_t net = 0; net < level.values.size(); ++net) {
            if (const Index box = level.problem->nets[net].source.box; box != noIndex)
                outermost[box] = std::max(outermost[box], level.layout->sources[net].x());
        }
        for (std::size_t net = 0; net < level.values.size(); ++net) {
            const QPointF source = origin + level.layout->sources[net];
            const Index box = level.problem->nets[net].source.box;
            if (box == noIndex)
                addWire({source.x(), corner.y()}, source, net, noIndex);
            else if (boxOfMember[box] != noIndex)
                m_result.outlets.push_back({turned(source), level.values[net],
                                            level.valueCounts[net], boxOfMember[box],
                                            level.layout->sources[net].x() == outermost[box]});
            if (const double x = origin.x() + level.layout->exits[net];
                leavesLevel(level.problem->nets[net]))
                addWire({x, origin.y() + level.layout->size.height()},
                        {x, corner.y() + level.size.height()}, net, noIndex);
        }
    }

    const Diagram &m_diagram;
    const OpenGroups &m_open;
    const std::function<QSizeF(Diagram::Member)> &m_sizeOf;
    const std::function<double(Index)> &m_titleWidthOf;
    const ArrangementOptions &m_options;
    std::vector<Index> m_netOf; // by value, for the level being connected
    std::unordered_map<LayoutProblem, LevelLayout, ProblemHash> m_layouts;
    std::size_t m_boxCount = 0; // both at most
    std::size_t m_wireCount = 0;
    Arrangement m_result;
};

} // namespace

Arrangement arrange(const Diagram &diagram, const OpenGroups &open, Flow flow,
                    const std::function<QSizeF(Diagram::Member)> &sizeOf,
                    const std::function<double(Index)> &titleWidthOf,
                    const ArrangementOptions &options)
{
    return Arranger(diagram, open, flow, sizeOf, titleWidthOf, options).run();
}

void keepShown(const Diagram &before, const Arrangement &placed, const Diagram &next,
               OpenGroups &open)
{
    std::unordered_map<std::size_t, Index> parentByKey;
    for (const Diagram::Group &group : next.groups)
        parentByKey.emplace(group.key, group.parent);
    std::vector<bool> holdsShown(next.groups.size());
    for (const Arrangement::Box &box : placed.boxes) {
        if (box.member.isGroup) {
            const Diagram::Group &group = before.groups[box.member.index];
            if (const auto found = parentByKey.find(group.key);
                found != parentByKey.end() &&
                (group.kind == Diagram::Group::Kind::Module ||
                 group.kind == Diagram::Group::Kind::Sizes ||
                 group.kind == Diagram::Group::Kind::Unit || group.isOneStep()))
                holdsShown[found->second] = true;
        } else if (const Node *node = before.cards[box.member.index].node) {
            if (const auto found = next.cardOfNode.find(node->id); found != next.cardOfNode.end())
                holdsShown[next.cards[found->second].group] = true;
        }
    }
    for (Index group = 0; group < next.groups.size(); ++group) {
        if (holdsShown[group])
            openUpTo(next, group, open);
    }
}

} // namespace smith
