#include "ui/canvas/figure_marks.h"

#include "core/picture/figure/figure_file.h"

namespace smith {
namespace {

struct Coverage
{
    std::set<Index> boxes;  // with some of the subject
    std::set<Index> frames; // that are wholly in it
};

Coverage coverageOf(const Scene &scene, const FigureSubject &subject)
{
    Coverage covered;
    std::vector<bool> isCovered(scene.diagram->cards.size());
    for (const Diagram::Member member : membersOf(*scene.diagram, subject))
        scene.diagram->forEachCard(member, [&](Index card) {
            isCovered[card] = true;
            covered.boxes.insert(scene.arrangement.boxOfCard[card]);
        });
    for (const auto &[index, frame] :
         std::views::zip(std::views::iota(Index{0}), scene.arrangement.frames)) {
        const auto [first, end] = scene.cardsOf(frame);
        if (std::all_of(isCovered.begin() + first, isCovered.begin() + end, std::identity()))
            covered.frames.insert(index);
    }
    return covered;
}

void addHighlight(const Scene &scene, const FigureSubject &subject, Marks &marks)
{
    const Diagram &diagram = *scene.diagram;
    const Coverage covered = coverageOf(scene, subject);
    marks.fadedStrength = 0.5F;
    for (Index box = 0; box < marks.boxes.size(); ++box)
        marks.boxes[box] |= covered.boxes.contains(box) ? Marks::Highlighted : Marks::Faded;
    for (Index frame = 0; frame < scene.arrangement.frames.size(); ++frame)
        marks.frames.push_back(covered.frames.contains(frame) ? Marks::Highlighted : Marks::Faded);
    const auto isBright = [&](Index card) {
        return card != noIndex && covered.boxes.contains(scene.arrangement.boxOfCard[card]);
    };
    for (const Diagram::Value &value : diagram.values) {
        const bool touches = isBright(value.producer) ||
                             std::ranges::any_of(value.readers, isBright) ||
                             std::ranges::contains(subject.values, value.name);
        marks.values.push_back(touches ? std::uint8_t{0} : std::uint8_t{Marks::Faded});
    }
}

} // namespace

void addFigureMarks(const Scene &scene, const FigureContent &content, Marks &marks)
{
    if (content.highlighted)
        addHighlight(scene, *content.highlighted, marks);
    for (const auto &[subject, text] : content.colors) {
        const QColor color(parseFigureColor(text).value_or(0));
        const Coverage covered = coverageOf(scene, subject);
        for (const Index box : covered.boxes) {
            marks.boxColors[box] = color;
            marks.boxes[box] &= static_cast<std::uint8_t>(~Marks::Faded);
        }
        for (const Index frame : covered.frames)
            marks.frameColors[frame] = color;
    }
}

} // namespace smith
