#include "ui/canvas/scene_painter.h"

#include "core/base/text.h"
#include "ui/canvas/wire_labels.h"
#include "ui/document/overlay.h"

namespace smith {
namespace {

constexpr double cardRadius = 6;
constexpr double groupRadius = 9;
// The scales from which shapes and wires can be made out.

constexpr double shapeScale = 0.16;
constexpr double wireScale = 0.04;
constexpr std::size_t mostWiresOnScreen = 900;

bool hasFlag(const std::vector<std::uint8_t> &flags, Index index, Marks::Flag flag)
{
    return !flags.empty() && (flags[index] & flag) != 0;
}

std::string_view nameOfBox(const Scene &scene, const Arrangement::Box &box)
{
    if (box.member.isGroup)
        return scene.diagram->groups[box.member.index].name;
    const Diagram::Card &card = scene.diagram->cards[box.member.index];
    if (card.node == nullptr)
        return scene.diagram->values[card.ownValue].name;
    return card.node->name().empty() ? card.node->firstOutput()
                                     : std::string_view(card.node->name());
}

class ScenePainter
{
public:
    ScenePainter(Surface &surface, const Scene &scene, const Marks &marks, const Theme &theme,
                 const QRectF &area, double scale)
        : m_surface(surface),
          m_scene(scene),
          m_placed(scene.arrangement),
          m_marks(marks),
          m_theme(theme),
          m_area(area.adjusted(-12, -12, 12, 12)),
          m_scale(scale),
          m_canvas(canvasColor(theme)),
          m_wireColor(mixed(m_canvas, theme.dim, 0.8F)),
          m_sizesColor(mixed(m_canvas, categoryColor(categoryOf("Shape"), theme), 0.5F))
    {}

    void paint()
    {
        const auto isSpeck = [&](const QRectF &bounds) {
            // A card that is only a pixel or two wide shows nothing that its neighbours do not.
            return std::max(bounds.width(), bounds.height()) * m_scale < (m_scale < 0.02 ? 9 : 5);
        };
        // Around a column of specks, a frame is only noise.
        const auto isNarrow = [&](const QRectF &bounds) {
            return std::min(bounds.width(), bounds.height()) * m_scale <
                   (m_scale < wireScale ? 48 : 24);
        };
        m_scene.frameIndex.query(m_area, isNarrow, [&](Index first, Index, const QRectF &bounds) {
            if (!isNarrow(bounds))
                paintFrame(first);
        });
        paintWires();
        const auto isThread = [&](const QRectF &bounds) {
            return isSpeck(bounds) || (std::min(bounds.width(), bounds.height()) * m_scale < 3 &&
                                       std::max(bounds.width(), bounds.height()) * m_scale < 120);
        };
        m_scene.boxIndex.query(m_area, isThread,
                               [&](Index first, Index count, const QRectF &bounds) {
                                   if (m_scale < shapeScale)
                                       paintSpeck(first, count, bounds);
                                   else
                                       paintBox(first);
                               });
        if (m_scale >= bodyTextScale)
            m_scene.outletIndex.query(m_area, [&](Index index) { paintLabel(index); });
        if (m_marks.tints && m_scale >= bodyTextScale)
            m_scene.boxIndex.query(m_area.adjusted(-220, 0, 0, 0),
                                   [&](Index index) { paintTag(index); });
    }

private:
    QColor faded(const QColor &color) const
    {
        return m_isFaded ? mixed(m_canvas, color, m_marks.fadedStrength) : color;
    }

    // The hottest among some boxes, or the first that a diff marks.
    const Marks::Tint *tintAmong(Index first, Index count) const
    {
        if (!m_marks.tints)
            return nullptr;
        const auto hottest = std::ranges::max_element(
            m_marks.tints->lower_bound(first), m_marks.tints->lower_bound(first + count), {},
            [](const auto &entry) { return entry.second.heat; });
        return hottest != m_marks.tints->lower_bound(first + count) ? &hottest->second : nullptr;
    }

    QColor tintColor(const Marks::Tint *tint) const
    {
        if (tint == nullptr || tint->hue == Marks::Tint::Hue::Heat)
            return heatColor(m_theme, tint != nullptr ? tint->heat : 0);
        return std::array{m_theme.added, m_theme.error, m_theme.warning,
                          m_theme.accent}[static_cast<std::size_t>(tint->hue)];
    }

    QColor colorOf(Category category) const
    {
        return m_ownColor.value_or(m_marks.tints ? tintColor(m_tint)
                                                 : categoryColor(category, m_theme));
    }

    void paintTag(Index index)
    {
        const Marks::Tint *tint = tintAmong(index, 1);
        if (tint == nullptr || tint->tag.empty())
            return;
        const QRectF place = tagRect(m_scene, index, *tint);
        m_surface.box(place, place.height() / 2, tintColor(tint), m_canvas);
        m_surface.text(place.center() + QPointF(0, 3.5), Qt::AlignHCenter, tint->tag,
                       TextStyle::Small, m_theme.base);
    }

    double titleIndent() const { return m_scene.sheet ? 12 : 26; }

    void paintChevron(QPointF centre, bool isOpen)
    {
        if (m_scene.sheet) // in a picture there is nothing to click
            return;
        const auto at = [&](double along, double across) {
            return centre + (isOpen ? QPointF(across, along) : QPointF(along, across));
        };
        m_surface.polygon(std::array{at(-2.5, -4), at(3, 0), at(-2.5, 4)}, faded(m_theme.faint));
    }

    void paintFrame(Index index)
    {
        const auto &[rect, member, isContinued] = m_placed.frames[index];
        m_surface.beginItem(Surface::Item::Frame, m_scene.diagram->groups[member.index].name,
                            member.index);
        m_isFaded = hasFlag(m_marks.frames, index, Marks::Faded);
        const auto own = m_marks.frameColors.find(index);
        const bool isColored = own != m_marks.frameColors.end();
        const QColor fill =
            isColored ? mixed(m_canvas, own->second, 0.12F) : frameFill(m_scene.frameDepths[index]);
        if (hasFlag(m_marks.frames, index, Marks::Selected))
            m_surface.box(rect, groupRadius, fill, m_theme.accent, 2);
        else if (isColored || hasFlag(m_marks.frames, index, Marks::Highlighted))
            m_surface.box(rect, groupRadius, fill, faded(isColored ? own->second : m_theme.dim),
                          1.4);
        else
            m_surface.box(rect, groupRadius, fill, mixed(fill, m_theme.dim, 0.25F));
        if (isContinued) {
            paintContinuedTitle(rect, m_scene.frameTitles[index]);
        } else if (m_scale >= titleScale && rect.top() >= m_area.top() - frameHeaderHeight &&
                   rect.left() >= m_area.left() - 300) {
            paintChevron(rect.topLeft() + QPointF(15, 14), true);
            m_surface.text(
                rect.topLeft() + QPointF(titleIndent(), 18.5), Qt::AlignLeft,
                m_scene.frameTitles[index], TextStyle::Title,
                faded(isColored ? mixed(own->second, m_theme.text, 0.35F) : m_theme.dim));
        }
        m_surface.endItem();
    }

    // At the first place along the top where no wire passes.
    void paintContinuedTitle(const QRectF &frame, const std::string &title)
    {
        for (const std::string &text : {title + ", continued", title}) {
            for (QRectF place(frame.left() + 7, frame.top() + 1,
                              m_scene.widths.of(text, TextStyle::Small) + 6, 11);
                 place.right() < frame.right(); place.translate(4, 0)) {
                bool isFree = true;
                m_scene.wireIndex.query(place, [&](Index) { isFree = false; });
                if (isFree)
                    return m_surface.text(place.bottomLeft() + QPointF(3, -1.5), Qt::AlignLeft,
                                          text, TextStyle::Small, faded(m_theme.dim));
            }
        }
    }

    void paintWires()
    {
        // Far out, only the long ones say anything.
        const double shortest = m_scale < wireScale ? 24 : 2;
        const auto isShort = [&](const QRectF &bounds) {
            return std::max(bounds.width(), bounds.height()) * m_scale < shortest;
        };
        const auto isThread = [&](const QRectF &bounds) {
            return m_scale < wireScale && std::min(bounds.width(), bounds.height()) * m_scale < 3;
        };
        std::vector<Index> wires;
        m_scene.wireIndex.query(
            m_area, [&](const QRectF &bounds) { return isShort(bounds) || isThread(bounds); },
            [&](Index first, Index count, const QRectF &bounds) {
                if (isShort(bounds))
                    return;
                if (isThread(bounds))
                    m_surface.box(bounds.adjusted(0, 0, 0.01, 0.01), 0,
                                  mixed(m_canvas, m_wireColor, 0.5F));
                else if (count == 1)
                    wires.push_back(first);
            });
        if (m_isComplete)
            return paintWholeWires(std::move(wires));

        // Thousands look the same from a sample: of whole wires, or of the branches of a fan.
        const std::size_t most = mostWiresOnScreen * (m_scale < bodyTextScale ? 1 : 4);
        const std::size_t stride = (wires.size() / most) + 1;
        const auto isSampled = [&](Index index) {
            const Index value = m_placed.wires[index].value;
            return stride == 1 ||
                   (m_scene.diagram->values[value].readers.size() > most ? index : value) %
                           stride ==
                       0;
        };
        for (const bool isSelected : {false, true}) {
            std::size_t passed = 0;
            for (const Index index : wires) {
                if (hasFlag(m_marks.values, m_placed.wires[index].value, Marks::Selected) ==
                        isSelected &&
                    ((isSelected && passed++ < 64) || isSampled(index)))
                    paintWire(m_placed.wires[index], isSelected);
            }
        }
    }

    // Each value's pieces together, in the order of the flow, so that they can be one path.
    void paintWholeWires(std::vector<Index> wires)
    {
        const auto valueOf = [&](Index wire) { return m_placed.wires[wire].value; };
        std::ranges::sort(wires, {}, [&](Index wire) { return std::pair(valueOf(wire), wire); });
        for (const auto pieces : wires | std::views::chunk_by([&](Index a, Index b) {
                                     return valueOf(a) == valueOf(b);
                                 })) {
            m_surface.beginItem(Surface::Item::Wire,
                                m_scene.diagram->values[valueOf(pieces.front())].name, 0);
            for (const Index piece : pieces)
                paintWire(m_placed.wires[piece], false);
            m_surface.endItem();
        }
    }

    void paintWire(Arrangement::Wire wire, bool isSelected)
    {
        m_isFaded = hasFlag(m_marks.values, wire.value, Marks::Faded);
        const QColor &plain =
            m_scene.diagram->values[wire.value].isSizes ? m_sizesColor : m_wireColor;
        const QColor color = faded(isSelected ? m_theme.accent : plain);
        if (wire.arrowAt != noIndex && m_scale >= titleScale) {
            const QPointF along =
                m_placed.flow == Flow::TopDown ? QPointF(0, 6.5) : QPointF(6.5, 0);
            const QPointF across = along.transposed() * 0.52;
            m_surface.polygon(
                std::array{wire.to, wire.to - along + across, wire.to - along - across}, color);
            wire.to -= along * 0.8;
        }
        m_surface.wire(wire, m_placed.flow, color, isSelected ? 1.8 : 1.2);
    }

    void paintLabel(Index index)
    {
        const Arrangement::Outlet &outlet = m_placed.outlets[index];
        m_isFaded = hasFlag(m_marks.values, outlet.value, Marks::Faded);
        std::string label = outletLabel(m_scene, m_marks, index);
        if (label.empty())
            return;
        const QPointF anchor = labelAnchor(m_scene, outlet);
        // A figure has kept room for it.
        if (!m_scene.sheet)
            label = makeRoomForLabel(label, anchor, outlet);
        m_surface.text(anchor, Qt::AlignLeft, label, TextStyle::Small,
                       faded(hasFlag(m_marks.values, outlet.value, Marks::Selected) ? m_theme.accent
                                                                                    : m_theme.dim));
    }

    // Returns as much of it as fits.
    std::string makeRoomForLabel(std::string label, QPointF anchor,
                                 const Arrangement::Outlet &outlet)
    {
        QRectF place(anchor - QPointF(1, 9),
                     QSizeF(m_scene.widths.of(label, TextStyle::Small) + 2, 10.5));
        m_scene.boxIndex.query(QRectF(place), [&](Index box) {
            place.setRight(std::min(place.right(), m_placed.boxes[box].rect.left() - 2));
        });
        // A neighbour's own label begins at its wire.
        m_scene.wireIndex.query(QRectF(place), [&](Index other) {
            const QPointF offset = m_placed.wires[other].from - outlet.point;
            if (m_placed.flow == Flow::TopDown && offset.x() > 1 && std::abs(offset.y()) < 12)
                place.setRight(std::min(place.right(), m_placed.wires[other].from.x() - 3));
        });
        label = fittedLabel(m_scene, label, place.width() - 1.9);

        // Another wire that passes here goes behind the label.
        bool isCrossed = false;
        m_scene.wireIndex.query(place, [&](Index other) {
            isCrossed = isCrossed || m_placed.wires[other].from != outlet.point ||
                        m_placed.wires[other].to.x() > outlet.point.x() + 1;
        });
        if (isCrossed)
            m_surface.box(place, 2, backgroundOf(outlet.box));
        return label;
    }

    QColor frameFill(int depth) const
    {
        return depth == 0 ? m_canvas
                          : mixed(m_canvas, m_theme.accent, depth % 2 == 1 ? 0.055F : 0.015F);
    }

    QColor backgroundOf(Index box) const
    {
        const Diagram &diagram = *m_scene.diagram;
        const Diagram::Member member = m_placed.boxes[box].member;
        int depth = 0;
        for (Index group = member.isGroup ? diagram.groups[member.index].parent
                                          : diagram.cards[member.index].group;
             group != 0; group = diagram.groups[group].parent)
            ++depth;
        return frameFill(depth);
    }

    void paintSpeck(Index first, Index count, const QRectF &bounds)
    {
        const auto notable = std::ranges::lower_bound(m_marks.notableBoxes, first);
        const int flags = notable != m_marks.notableBoxes.end() && *notable < first + count
                              ? m_marks.boxes[*notable]
                              : 0;
        m_isFaded = hasFlag(m_marks.boxes, first, Marks::Faded);
        const Category category = m_scene.faces[first].category;
        QColor &plain = m_speckColors[static_cast<std::size_t>(category)];
        if (!plain.isValid())
            plain = mixed(m_canvas, categoryColor(category, m_theme), 0.7F);
        const Marks::Tint *tint = tintAmong(first, count);
        if ((flags & (Marks::Selected | Marks::PartlySelected | Marks::Error)) == 0)
            m_surface.box(tint != nullptr &&
                                  (tint->hue != Marks::Tint::Hue::Heat || tint->heat > 0.5F)
                              ? bounds.marginsAdded(QMarginsF(1, 1, 1, 1) / m_scale)
                              : bounds,
                          0, faded(m_marks.tints ? tintColor(tint) : plain));
        else
            m_surface.box(bounds.marginsAdded(QMarginsF(1, 1, 1, 1) / m_scale), 0,
                          (flags & (Marks::Selected | Marks::PartlySelected)) != 0 ? m_theme.accent
                                                                                   : m_theme.error);
    }

    void paintBox(Index index)
    {
        const Arrangement::Box &box = m_placed.boxes[index];
        const CardFace &face = m_scene.faces[index];
        m_isFaded = hasFlag(m_marks.boxes, index, Marks::Faded);
        m_tint = tintAmong(index, 1);
        const auto own = m_marks.boxColors.find(index);
        m_ownColor = own != m_marks.boxColors.end() ? std::optional(own->second) : std::nullopt;
        m_lineWidth = hasFlag(m_marks.boxes, index, Marks::Highlighted) ? 1.8 : 1;
        m_surface.beginItem(Surface::Item::Card, nameOfBox(m_scene, box), index);
        double radius = cardRadius;
        switch (face.look) {
        case CardFace::Look::Card:
            paintCard(index);
            break;
        case CardFace::Look::Sizes:
            paintSizes(box.rect, face);
            break;
        case CardFace::Look::Group:
            radius = groupRadius;
            paintGroup(index);
            break;
        case CardFace::Look::Pill:
            radius = CardFace::headerHeight / 2;
            paintPill(box, face);
            break;
        }
        if (hasFlag(m_marks.boxes, index, Marks::Selected))
            m_surface.box(box.rect.adjusted(-2, -2, 2, 2), radius + 2, {}, m_theme.accent, 2);
        else if (hasFlag(m_marks.boxes, index, Marks::PartlySelected))
            m_surface.box({box.rect.left() - 2, box.rect.top() + 8, 4, box.rect.height() - 16}, 2,
                          m_theme.accent);
        paintBadges(index);
        m_surface.endItem();
    }

    void paintCard(Index index)
    {
        const QRectF &rect = m_placed.boxes[index].rect;
        const CardFace &face = m_scene.faces[index];
        const QColor color = colorOf(face.category);
        const QColor tint = faded(
            mixed(m_theme.base, color,
                  (m_theme.isDark ? 0.26F : 0.15F) + (m_tint != nullptr || m_ownColor ? 0.1F : 0)));
        const QColor outline = faded(mixed(m_theme.base, color, m_lineWidth > 1 ? 1 : 0.62F));
        if (!face.rows.empty() && m_scale >= titleScale) {
            m_surface.box(rect, cardRadius, faded(m_theme.base));
            m_surface.cap({rect.topLeft(), QSizeF(rect.width(), face.firstRowTop() - 3)},
                          cardRadius, tint);
            m_surface.box(rect, cardRadius, {}, outline, m_lineWidth);
        } else {
            m_surface.box(rect, cardRadius, m_scale >= titleScale ? tint : outline,
                          m_scale >= titleScale ? outline : QColor(), m_lineWidth);
        }
        if (m_scale < titleScale)
            return;
        const QColor ink = faded(mixed(color, m_theme.text, m_theme.isDark ? 0.6F : 0.45F));
        const QPointF middle(rect.center().x() + (face.inset.x() / 2), rect.top() + face.inset.y());
        const bool hasChevron = m_placed.boxes[index].member.isGroup && !m_scene.sheet;
        paintWords(middle + QPointF(hasChevron ? 7 : 0, face.hasSecondLine() ? 17.5 : 18.5),
                   face.title, TextStyle::Title, ink, face.badge);
        if (m_scale < bodyTextScale)
            return;
        if (hasChevron)
            paintChevron(rect.topLeft() + face.inset + QPointF(12, 14), false);
        paintWords(middle + QPointF(0, 31), face.subtitle, TextStyle::Small, ink, face.detail);
        if (!face.inputNames.empty())
            paintInputNames(index, ink);
        paintRows(rect.adjusted(face.inset.x(), 0, 0, 0), face);
    }

    // Centred together, with the second one small and dim.
    void paintWords(QPointF middle, const std::string &first, TextStyle style, const QColor &color,
                    const std::string &second)
    {
        const auto halfOf = [&](const std::string &text, TextStyle its) {
            return text.empty() ? 0 : (m_scene.widths.of(text, its) + CardFace::wordGap) / 2;
        };
        if (!first.empty())
            m_surface.text(middle - QPointF(halfOf(second, TextStyle::Small), 0), Qt::AlignHCenter,
                           first, style, color);
        if (!second.empty() && m_scale >= bodyTextScale)
            m_surface.text(middle + QPointF(halfOf(first, style), 0), Qt::AlignHCenter, second,
                           TextStyle::Small, faded(m_theme.dim));
    }

    void paintInputNames(Index index, const QColor &color)
    {
        const bool isDown = m_placed.flow == Flow::TopDown;
        m_scene.wireIndex.query(
            m_placed.boxes[index].rect.adjusted(-1, -1, 0, 0), [&](Index found) {
                const Arrangement::Wire &wire = m_placed.wires[found];
                const auto &names = m_scene.faces[index].inputNames;
                if (const auto name = names.find(wire.value);
                    wire.arrowAt == index && name != names.end())
                    m_surface.text(wire.to + (isDown ? QPointF(0, 11) : QPointF(4, 3.5)),
                                   isDown ? Qt::AlignHCenter : Qt::AlignLeft, name->second,
                                   TextStyle::Small, color);
            });
    }

    void paintRows(const QRectF &rect, const CardFace &face)
    {
        double baseline = rect.top() + face.firstRowTop() + 12.5;
        for (const CardFace::Row &row : face.rows) {
            m_surface.text({rect.left() + CardFace::padding, baseline}, Qt::AlignLeft, row.label,
                           TextStyle::Body, faded(m_theme.dim));
            m_surface.text(
                {rect.right() - CardFace::padding, baseline}, Qt::AlignRight,
                row.computed == noIndex
                    ? row.text
                    : m_scene.widths.fitted(computedText(m_scene, m_marks, row), TextStyle::Body,
                                            rect.width() - (2 * CardFace::padding) - 8 -
                                                m_scene.widths.of(row.label, TextStyle::Body)),
                TextStyle::Body,
                faded(row.body != 0 && !m_scene.sheet ? m_theme.accent : m_theme.text));
            baseline += CardFace::rowHeight;
        }
    }

    void paintPill(const Arrangement::Box &box, const CardFace &face)
    {
        const bool isOuter =
            m_scene.diagram->cards[box.member.index].kind == Diagram::Card::Kind::Outer;
        const QColor ink = m_ownColor.value_or(
            m_tint != nullptr ? tintColor(m_tint)
                              : mixed(m_theme.base, m_theme.text, m_theme.isDark ? 0.78F : 0.84F));
        const double radius = std::min(box.rect.height(), CardFace::headerHeight) / 2;
        m_surface.box(box.rect, radius, faded(isOuter ? m_theme.base : ink),
                      faded(isOuter ? m_ownColor.value_or(m_theme.faint) : ink));
        if (m_scale < titleScale)
            return;
        m_surface.text({box.rect.center().x(), box.rect.top() + radius + 4.2}, Qt::AlignHCenter,
                       face.title, face.pillStyle, faded(isOuter ? m_theme.text : m_theme.base));
        if (!face.subtitle.empty())
            m_surface.text({box.rect.center().x(), box.rect.top() + 32}, Qt::AlignHCenter,
                           face.subtitle, TextStyle::Small,
                           faded(isOuter ? m_theme.dim : m_theme.base));
    }

    // Quiet, so that the eye follows the data.
    void paintSizes(const QRectF &rect, const CardFace &face)
    {
        m_surface.box(rect, cardRadius, faded(m_theme.base),
                      faded(m_marks.tints ? tintColor(m_tint) : m_sizesColor));
        if (m_scale < bodyTextScale)
            return;
        paintChevron(rect.topLeft() + QPointF(14, 14), false);
        m_surface.text(rect.topLeft() + QPointF(25, 18), Qt::AlignLeft, face.title, TextStyle::Body,
                       faded(m_theme.dim));
    }

    void paintGroup(Index index)
    {
        const Arrangement::Box &box = m_placed.boxes[index];
        const CardFace &face = m_scene.faces[index];
        const QRectF &rect = box.rect;
        const bool isColored = m_tint != nullptr || m_ownColor;
        const QColor outline =
            faded(isColored ? colorOf(face.category)
                            : mixed(m_theme.base, m_theme.dim, m_lineWidth > 1 ? 1 : 0.5F));
        // A run is a stack of cards.
        for (int behind =
                 m_scene.diagram->groups[box.member.index].kind == Diagram::Group::Kind::Run ? 2
                                                                                             : 0;
             behind >= 0; --behind)
            m_surface.box(rect.adjusted(0, behind * 3, 0, behind * -3).translated(behind * 4, 0),
                          groupRadius, faded(mixed(m_theme.base, outline, isColored ? 0.16F : 0)),
                          outline, m_lineWidth);
        if (m_scale < titleScale)
            return;
        paintChevron(rect.topLeft() + QPointF(15, 16), false);
        m_surface.text(rect.topLeft() + QPointF(titleIndent(), 20.5), Qt::AlignLeft, face.title,
                       TextStyle::Title, faded(m_theme.text));
        if (m_scale < bodyTextScale)
            return;
        QPointF start = rect.topLeft() + QPointF(12, 36);
        m_surface.text(start, Qt::AlignLeft, face.subtitle, TextStyle::Body, faded(m_theme.dim));
        const auto addLine = [&](const std::string &line) {
            start.ry() += CardFace::smallLineHeight;
            m_surface.text(start, Qt::AlignLeft, line, TextStyle::Small, faded(m_theme.dim));
        };
        if (const float share =
                m_marks.operationShares.empty() ? 0 : m_marks.operationShares[index];
            !face.detail.empty())
            addLine(face.detail + (share > 0 ? " · " + shareText(share) + " MACs" : ""));
        std::ranges::for_each(face.ends, addLine);
    }

    void paintBadges(Index index)
    {
        const QRectF &rect = m_placed.boxes[index].rect;
        const auto disc = [&](QPointF centre, double radius, const QColor &color) {
            m_surface.box({centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)},
                          radius, color, m_canvas, 1.5);
        };
        if (hasFlag(m_marks.boxes, index, Marks::Edited))
            disc(rect.topLeft() + QPointF(1, 1), 5, m_theme.edited);
        const bool isError = hasFlag(m_marks.boxes, index, Marks::Error);
        if (isError || hasFlag(m_marks.boxes, index, Marks::Warning)) {
            disc(rect.topRight() + QPointF(-1, 1), 8, isError ? m_theme.error : m_theme.warning);
            m_surface.text(rect.topRight() + QPointF(-1, 5.6), Qt::AlignHCenter, "!",
                           TextStyle::Title, m_theme.base);
        }
    }

    Surface &m_surface;
    const Scene &m_scene;
    const Arrangement &m_placed;
    const Marks &m_marks;
    const Theme &m_theme;
    QRectF m_area;
    double m_scale;
    bool m_isComplete = m_scale == fullDetail;
    QColor m_canvas;
    QColor m_wireColor;
    QColor m_sizesColor;
    std::array<QColor, static_cast<std::size_t>(Category::Math) + 1> m_speckColors;
    // These members describe the item that is being painted.
    bool m_isFaded = false;
    const Marks::Tint *m_tint = nullptr;
    std::optional<QColor> m_ownColor;
    double m_lineWidth = 1;
};

} // namespace

QColor canvasColor(const Theme &theme)
{
    return theme.isDark ? QColor(0x171a20) : QColor(0xfafbfc);
}

void paintScene(Surface &surface, const Scene &scene, const Marks &marks, const Theme &theme,
                const QRectF &area, double scale)
{
    ScenePainter(surface, scene, marks, theme, area, scale).paint();
}

QColor mixed(const QColor &base, const QColor &other, float share)
{
    return QColor::fromRgbF(std::lerp(base.redF(), other.redF(), share),
                            std::lerp(base.greenF(), other.greenF(), share),
                            std::lerp(base.blueF(), other.blueF(), share));
}

QColor heatColor(const Theme &theme, float heat)
{
    return mixed(mixed(canvasColor(theme), theme.dim, 0.55F), theme.heat, heat);
}

// On the top edge, clear of the wire that arrives in the middle.
QRectF tagRect(const Scene &scene, Index box, const Marks::Tint &tint)
{
    const QRectF &rect = scene.arrangement.boxes[box].rect;
    const double width = scene.widths.of(tint.tag, TextStyle::Small) + 12;
    return {std::max(rect.center().x() + 8, rect.right() - width - 10), rect.top() - 9, width, 15};
}

} // namespace smith
