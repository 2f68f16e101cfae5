#include "ui/canvas/figure_drawer.h"

#include "core/base/text.h"
#include "core/picture/diagram/architecture.h"
#include "core/picture/figure/figure_file.h"
#include "core/picture/figure/page_layout.h"
#include "ui/canvas/figure_marks.h"
#include "ui/canvas/marks.h"
#include "ui/canvas/sheet_painter.h"
#include "ui/canvas/wire_labels.h"

namespace smith {
namespace {

constexpr double tallestPage = 1.35; // in widths
constexpr std::size_t mostCardsToWrap = 400;
constexpr double roomForFooter = 80;
// At the last of these scales, the smallest type is 6 pt high.
constexpr std::array pageScales{0.95, 0.875, 0.802};

// All that is written outside the cards, each reaching to what it belongs to.
std::vector<QRectF> textsOf(const Scene &scene, const Marks &marks, const FaceMaker &maker)
{
    const Arrangement &placed = scene.arrangement;
    std::vector<QRectF> texts;
    for (const Arrangement::Box &frame : placed.frames)
        texts.emplace_back(
            frame.rect.topLeft(),
            QSizeF(scene.widths.of(maker.groupTitle(frame.member.index), TextStyle::Title) + 20,
                   frameHeaderHeight - 2));
    for (const auto &[outlet, label] : std::views::zip(placed.outlets, scene.sheet->labels)) {
        if (!label.empty())
            texts.emplace_back(outlet.point - QPointF(1, 1),
                               labelAnchor(scene, outlet) +
                                   QPointF(scene.widths.of(label, TextStyle::Small) + 1, 2));
    }
    for (const Sheet::Note &note : scene.sheet->notes)
        texts.push_back(noteRect(scene, note) | placed.boxes[note.box].rect);
    for (const auto &[box, tint] : marks.tints.value_or(std::map<Index, Marks::Tint>())) {
        if (!tint.tag.empty())
            texts.push_back(tagRect(scene, box, tint));
    }
    return texts;
}

Sheet::Note noteOf(const Scene &scene, const std::string &text)
{
    constexpr double widestNote = 140;
    Sheet::Note note{static_cast<Index>(scene.faces.size() - 1),
                     scene.widths.wrapped(text, TextStyle::Body, widestNote)};
    for (const std::string &line : note.lines)
        note.size = note.size.expandedTo(
            {std::max(scene.widths.of(line, TextStyle::Body) + 14, 30.0),
             (Sheet::lineHeight * static_cast<double>(note.lines.size())) + 8});
    return note;
}

// Texts that are equal where two faces, or the wires between two groups' members, look the same.
std::string wordsOf(const CardFace &face)
{
    return joined(
        std::array{face.title, face.subtitle, face.detail, face.badge, joined(face.ends, "\n"),
                   joined(face.inputNames | std::views::values, "\n"),
                   joined(face.rows, "\n",
                          [](const CardFace::Row &row) { return row.label + "\t" + row.text; })},
        "\f");
}

std::string wiringOf(const Diagram &diagram, const Diagram::Group &group)
{
    std::string wiring;
    absl::flat_hash_map<Index, std::size_t> numbers;
    const auto add = [&](Index value) {
        wiring += std::to_string(numbers.try_emplace(value, numbers.size()).first->second) + ",";
    };
    for (const Diagram::Member member : group.members) {
        const auto [first, end] = diagram.cardsOf(member);
        for (const Diagram::Card &card : std::span(diagram.cards).subspan(first, end - first)) {
            for (const Index input : card.inputs) {
                if (diagram.hasWire(input, first))
                    add(input);
            }
            for (const Index output : card.outputs) {
                if (const auto readers = diagram.readersOf(output);
                    !readers.empty() && readers.back() >= end) {
                    wiring += readers.back() >= group.end ? ">>" : ">";
                    add(output);
                }
            }
        }
        wiring += ";";
    }
    return wiring;
}

std::string centimetres(double pixels)
{
    return formatted("{:.1f} cm", pixels / 96 * 2.54);
}

} // namespace

SceneOptions optionsOf(const proto::Figure &figure)
{
    return {figure.direction() == proto::Figure::RIGHT ? Flow::LeftRight : Flow::TopDown,
            figure.attributes(),
            !figure.no_weights(),
            figure.names(),
            figure.every_node() || std::ranges::contains(figure.expand(), "all"),
            figure.color_by()};
}

void storeOptions(const SceneOptions &before, const SceneOptions &options, proto::Figure &figure)
{
    if (options.flow != before.flow)
        figure.set_direction(options.flow == Flow::LeftRight ? proto::Figure::RIGHT
                                                             : proto::Figure::DOWN);
    if (options.showsAttributes != before.showsAttributes)
        figure.set_attributes(options.showsAttributes);
    if (options.showsWeights != before.showsWeights)
        figure.set_no_weights(!options.showsWeights);
    if (options.showsNames != before.showsNames)
        figure.set_names(options.showsNames);
    if (options.showsEveryNode != before.showsEveryNode)
        figure.set_every_node(options.showsEveryNode);
    if (options.coloring != before.coloring)
        figure.set_color_by(options.coloring);
}

FigureDrawer::FigureDrawer(proto::Figure figure, FigureContent content, FigureFacts facts,
                           const TextWidths &widths)
    : m_figure(std::move(figure)),
      m_content(std::move(content)),
      m_facts(std::move(facts)),
      m_widths(widths.unabridged()),
      m_options(optionsOf(m_figure)),
      m_width(parseFigureWidth(m_figure.width()).value_or(std::nullopt)),
      m_caption(m_figure.caption())
{
    const Diagram &whole = *m_content.whole;
    std::vector<RecordId> &differences = m_content.differences;
    if (m_facts.overlay && m_facts.overlay->describeAmount == nullptr)
        differences.append_range(m_facts.overlay->entries |
                                 std::views::transform(&Overlay::Entry::node));
    if (!m_facts.overlay)
        m_facts.overlay = overlayOfColoring(m_options.coloring, *whole.model, m_facts.cost.get());
    m_revealed.insert(differences.begin(), differences.end());
    for (const Problem &problem : m_facts.assessment ? m_facts.assessment->problems : Problems())
        m_revealed.insert(problem.subject.node);
    for (const auto *remarks : {&m_content.labels, &m_content.notes}) {
        for (const FigureContent::Remark &remark : *remarks)
            m_revealed.insert(remark.subject.nodes.size() == 1 ? remark.subject.nodes.front() : 0);
    }
    for (const RecordId node :
         whole.cardOfNode | std::views::keys |
             std::views::take(m_options.showsEveryNode ? whole.cardOfNode.size() : 0))
        m_revealed.insert(node);
    m_diagram = m_options.showsEveryNode && m_content.omitted.isEmpty()
                    ? m_content.whole
                    : collapsedDiagram(m_content.whole, m_revealed, m_content.omitted);
    if (!m_figure.has_caption() && m_width && !whole.isExcerpt)
        m_caption = describeArchitecture(whole, m_facts.shapes.get());

    const std::vector<FigureFolding> foldings = foldingsOf(m_figure, m_content, *m_diagram);
    for (const FigureFolding &folding : foldings) {
        m_drawn = draw(folding, false);
        if (m_drawn.misfit.empty())
            return;
    }
    if (DrawnFigure cramped = draw(foldings.back(), true); cramped.misfit.empty())
        m_drawn = std::move(cramped);
}

FaceMaker FigureDrawer::faceMakerFor(const Diagram &diagram) const
{
    FigureFaces faces{m_facts.shapes, m_width && !m_options.showsAttributes, !m_figure.no_shapes()};
    for (auto &[card, title] : titlesOfEnds(diagram, m_content.names->diagram()))
        faces.titles[{false, card}] = printable(title);
    for (const auto &[subject, text] : m_content.labels) {
        for (const Diagram::Member member : membersOf(diagram, subject))
            faces.titles[{member.isGroup, member.index}] =
                m_widths.fitted(text, TextStyle::Title, 0);
    }
    return {diagram, m_options, m_widths, std::move(faces)};
}

std::map<Index, std::string> FigureDrawer::labelsOf(const Scene &scene,
                                                    Diagram::Member member) const
{
    const Diagram &diagram = *scene.diagram;
    std::map<Index, std::string> labels =
        changedLabels(scene, {m_figure.no_shapes() ? nullptr : m_facts.shapes}, member);
    // An input or an output has its label on its own card.
    const auto isEnd = [&](Index card) { return diagram.cards[card].node == nullptr; };
    for (auto &[value, label] : labels) {
        const Diagram::Value &own = diagram.values[value];
        for (const auto &[subject, text] : m_content.labels) {
            if (std::ranges::contains(subject.values, own.name) && !isEnd(own.producer) &&
                std::ranges::none_of(own.readers, isEnd))
                label = m_widths.fitted(text, TextStyle::Small, 0);
        }
    }
    return labels;
}

std::shared_ptr<Scene> FigureDrawer::emptyScene(Ref<Diagram> diagram, OpenGroups open) const
{
    auto scene = std::make_shared<Scene>(std::move(diagram), std::move(open), m_options, m_widths);
    scene->sheet = {.isDark = m_figure.dark()};
    return scene;
}

void FigureDrawer::arrangeSheet(Scene &scene, FaceMaker &maker, Index root) const
{
    const Diagram &diagram = *scene.diagram;
    std::multimap<Index, std::string> notes; // by card
    for (const auto &[subject, text] : m_content.notes) {
        const auto value =
            subject.values.empty()
                ? diagram.values.end()
                : std::ranges::find(diagram.values, subject.values.front(), &Diagram::Value::name);
        if (const auto members = membersOf(diagram, subject); !members.empty())
            notes.emplace(diagram.cardsOf(members.front()).first, text);
        else if (value != diagram.values.end())
            notes.emplace(value->producer, text);
    }
    std::vector<std::map<Index, std::string>> labels; // by box
    arrangeScene(
        scene, maker,
        {root, [&](Diagram::Member member) {
             RoomBeside room;
             for (const std::string &label :
                  labels.emplace_back(labelsOf(scene, member)) | std::views::values)
                 room.labelWidth = std::max(room.labelWidth, m_widths.of(label, TextStyle::Small));
             room.outletCount = std::max(labels.back().size(), 1UZ);
             if (room.outletCount > 1 && !m_figure.no_shapes())
                 room.labelWidth =
                     std::max(room.labelWidth,
                              m_widths.of(counted(room.outletCount, "value"), TextStyle::Small));
             const auto [first, end] = diagram.cardsOf(member);
             const std::string text =
                 joined(std::ranges::subrange(notes.lower_bound(first), notes.lower_bound(end)) |
                            std::views::values,
                        "\n");
             if (!text.empty())
                 room.note = scene.sheet->notes.emplace_back(noteOf(scene, text)).size;
             return room;
         }});
    for (const Arrangement::Outlet &outlet : scene.arrangement.outlets) {
        const bool isBundle = outlet.valueCount > 1 && !m_figure.no_shapes();
        scene.sheet->labels.push_back(!outlet.isOutermost
                                          ? ""
                                          : (isBundle ? counted(outlet.valueCount, "value")
                                                      : labels[outlet.box][outlet.value]));
    }
}

DrawnFigure FigureDrawer::draw(const FigureFolding &folding, bool isCramped) const
{
    const Omissions omitted = omissionsOf(m_content, *m_diagram, folding, m_facts.shapes.get());
    const auto scene = emptyScene(
        !folding.repeatsOnce ? m_diagram : collapsedDiagram(m_content.whole, m_revealed, omitted),
        folding.open);
    FaceMaker maker = faceMakerFor(*scene->diagram);
    arrangeSheet(*scene, maker, 0);

    DrawnFigure drawn{scene, assessmentMarks(*scene, m_facts.assessment.get()),
                      folding.repeatsOnce};
    drawn.marks.analysis = m_facts.shapes;
    addColoring(*scene, m_facts.overlay.get(), drawn.marks);
    addOperationShares(*scene, m_facts.cost.get(), drawn.marks);
    std::vector<QRectF> texts = textsOf(*scene, drawn.marks, maker);
    tighten(scene->arrangement, texts, isCramped);
    if (m_width)
        drawn.misfit = fitToPage(*scene, drawn.marks, texts);
    else
        addFooter(*scene, drawn.marks, m_caption.empty() && !drawn.marks.legend ? 0 : 300);
    indexScene(*scene, maker);
    addFigureMarks(*scene, m_content, drawn.marks);
    return drawn;
}

// The type shrinks only while the figure is taller than wide.
std::string FigureDrawer::fitToPage(Scene &scene, const Marks &marks,
                                    const std::vector<QRectF> &texts) const
{
    const Arrangement unwrapped = scene.arrangement;
    Sheet &sheet = *scene.sheet;
    const auto isTooWide = [&] { return sheet.rect.width() * sheet.scale > *m_width + 0.01; };
    const auto drawAt = [&](double scale) {
        scene.arrangement = unwrapped;
        sheet.scale = scale;
        if (std::vector<QRectF> moved = texts; unwrapped.boxes.size() <= mostCardsToWrap)
            wrap(scene.arrangement, moved, (*m_width / scale) - (2 * Sheet::margin),
                 (tallestPage * *m_width / scale) - roomForFooter);
        addFooter(scene, marks, *m_width / scale);
    };
    for (const double scale : pageScales) {
        drawAt(scale);
        if (!isTooWide() && sheet.rect.height() <= sheet.rect.width())
            break;
    }
    if (!isTooWide() && sheet.rect.height() <= tallestPage * sheet.rect.width())
        return {};
    return formatted("with type of 6 pt the figure takes {} × {}, more than a page of {} × {}; "
                     "fold or hide more of it",
                     centimetres(sheet.rect.width() * sheet.scale),
                     centimetres(sheet.rect.height() * sheet.scale), centimetres(*m_width),
                     centimetres(*m_width * tallestPage));
}

void FigureDrawer::addFooter(Scene &scene, const Marks &marks, double width) const
{
    constexpr double gap = 10;
    Sheet &sheet = *scene.sheet;
    sheet.rect =
        scene.arrangement.bounds.adjusted(-Sheet::margin, -Sheet::margin, Sheet::margin, 0);
    const double spare = std::max(width - sheet.rect.width(), 0.0) / 2;
    sheet.rect.adjust(-spare, 0, spare, 0);
    const double inner = sheet.rect.width() - (2 * Sheet::margin);
    sheet.legendTop = sheet.rect.bottom() + gap;
    if (marks.legend)
        sheet.rect.setBottom(
            sheet.legendTop +
            layOutLegend(*marks.legend, m_widths, Theme::light(), inner).size.height());
    sheet.captionTop = sheet.rect.bottom() + gap;
    sheet.caption = m_widths.wrapped(m_caption, TextStyle::Body, inner);
    if (!sheet.caption.empty())
        sheet.rect.setBottom(sheet.captionTop +
                             (Sheet::lineHeight * static_cast<double>(sheet.caption.size())));
    sheet.rect.adjust(0, 0, 0, Sheet::margin);
}

void FigureDrawer::drawEachGroup(
    const std::function<void(Index, std::size_t, const DrawnFigure *)> &take) const
{
    const Diagram &diagram = *m_diagram;
    FaceMaker maker = faceMakerFor(diagram);
    absl::flat_hash_map<std::string, std::size_t> numbers;
    for (Index group = 1; group < diagram.groups.size(); ++group) {
        if (diagram.groups[group].members.empty())
            continue;
        auto scene = emptyScene(m_diagram, {});
        std::string look = wiringOf(diagram, diagram.groups[group]);
        for (const Diagram::Member member : diagram.groups[group].members) {
            look += wordsOf(scene->faces.emplace_back(maker.faceOf(member))) +
                    joined(labelsOf(*scene, member) | std::views::values, "\n");
            scene->arrangement.boxes.push_back({{}, member});
        }
        DrawnFigure drawn{scene};
        addOperationShares(*scene, m_facts.cost.get(), drawn.marks);
        look += joined(drawn.marks.operationShares, " ", shareText) +
                (m_content.notes.empty() ? "" : std::to_string(group));
        const auto [entry, isNew] = numbers.try_emplace(std::move(look), numbers.size());
        if (isNew) {
            scene->faces.clear();
            arrangeSheet(*scene, maker, group);
            std::vector<QRectF> texts = textsOf(*scene, {}, maker);
            tighten(scene->arrangement, texts);
            scene->sheet->rect = scene->arrangement.bounds.adjusted(-Sheet::margin, -Sheet::margin,
                                                                    Sheet::margin, Sheet::margin);
            indexScene(*scene, maker);
        }
        take(group, entry->second, isNew ? &drawn : nullptr);
    }
}

} // namespace smith
