#include "ui/canvas/scene_painter.h"

#include "core/base/text.h"
#include "ui/canvas/wire_labels.h"

namespace smith {
namespace {

constexpr double cardRadius = 6;
constexpr double groupRadius = 9;
// The scales from which shapes and wires can be made out.

constexpr double shapeScale = 0.16;
constexpr double wireScale = 0.04;
constexpr std::size_t mostWiresOnScreen = 900;

QColor mixed(const QColor &base, const QColor &other, float share)
{
    return QColor::fromRgbF(std::lerp(base.redF(), other.redF(), share),
                            std::lerp(base.greenF(), other.greenF(), share),
                            std::lerp(base.blueF(), other.blueF(), share));
}

bool hasFlag(const std::vector<std::uint8_t> &flags, Index index, Marks::Flag flag)
{
    return !flags.empty() && (flags[index] & flag) != 0;
}

// On the top edge, clear of the wire that arrives in the middle.
QRectF tagRect(const Scene &scene, Index box, const Marks::Tint &tint)
{
    const QRectF &rect = scene.arrangement.boxes[box].rect;
    const double width = scene.widths.of(tint.tag, TextStyle::Small) + 12;
    return {std::max(rect.center().x() + 8, rect.right() - width - 10), rect.top() - 9, width, 15};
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
        return m_isFaded ? mixed(m_canvas, color, 0.22F) : color;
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
        QColor grey = mixed(m_canvas, m_theme.dim, 0.55F);
        if (tint == nullptr)
            return grey;
        if (tint->hue == Marks::Tint::Hue::Heat)
            return mixed(grey, m_theme.heat, tint->heat);
        return std::array{m_theme.added, m_theme.error, m_theme.warning,
                          m_theme.accent}[static_cast<std::size_t>(tint->hue)];
    }

    QColor colorOf(Category category) const
    {
        return m_marks.tints ? tintColor(m_tint) : categoryColor(category, m_theme);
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

    double titleIndent() const { return m_isComplete ? 12 : 26; }

    void paintChevron(QPointF centre, bool isOpen)
    {
        if (m_isComplete) // in a picture there is nothing to click
            return;
        const auto at = [&](double along, double across) {
            return centre + (isOpen ? QPointF(across, along) : QPointF(along, across));
        };
        m_surface.polygon(std::array{at(-2.5, -4), at(3, 0), at(-2.5, 4)}, faded(m_theme.faint));
    }

    void paintFrame(Index index)
    {
        const QRectF &rect = m_placed.frames[index].rect;
        const bool isSelected = hasFlag(m_marks.frames, index, Marks::Selected);
        const QColor fill = frameFill(m_scene.frameDepths[index]);
        m_surface.box(rect, groupRadius, fill,
                      isSelected ? m_theme.accent : mixed(fill, m_theme.dim, 0.25F),
                      isSelected ? 2 : 1);
        if (m_scale < titleScale || rect.top() < m_area.top() - frameHeaderHeight ||
            rect.left() < m_area.left() - 300)
            return;
        paintChevron(rect.topLeft() + QPointF(15, 14), true);
        m_surface.text(rect.topLeft() + QPointF(titleIndent(), 18.5), Qt::AlignLeft,
                       m_scene.frameTitles[index], TextStyle::Title, m_theme.dim);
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
        // Thousands look the same from a sample: of whole wires, or of the branches of a fan.
        const std::size_t most = mostWiresOnScreen * (m_scale < bodyTextScale ? 1 : 4);
        const std::size_t stride = m_isComplete ? 1 : (wires.size() / most) + 1;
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
        const QPointF anchor =
            outlet.point + (m_placed.flow == Flow::TopDown ? QPointF(6, 12) : QPointF(5, -5));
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
        m_surface.text(anchor, Qt::AlignLeft, label, TextStyle::Small,
                       faded(hasFlag(m_marks.values, outlet.value, Marks::Selected) ? m_theme.accent
                                                                                    : m_theme.dim));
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
        double radius = cardRadius;
        if (box.member.isGroup &&
            m_scene.diagram->groups[box.member.index].kind == Diagram::Group::Kind::Block) {
            paintCard(box.rect, face);
            if (m_scale >= bodyTextScale)
                paintChevron(box.rect.topLeft() + QPointF(13, 14), false);
        } else if (box.member.isGroup && !face.isPlainGroup) {
            paintSizes(box.rect, face);
        } else if (box.member.isGroup) {
            radius = groupRadius;
            paintGroup(box, face);
        } else if (m_scene.valueOf(box) != noIndex) {
            radius = CardFace::headerHeight / 2;
            paintPill(box, face);
        } else {
            paintCard(box.rect, face);
        }
        if (hasFlag(m_marks.boxes, index, Marks::Selected))
            m_surface.box(box.rect.adjusted(-2, -2, 2, 2), radius + 2, {}, m_theme.accent, 2);
        else if (hasFlag(m_marks.boxes, index, Marks::PartlySelected))
            m_surface.box({box.rect.left() - 2, box.rect.top() + 8, 4, box.rect.height() - 16}, 2,
                          m_theme.accent);
        paintBadges(index);
    }

    void paintCard(const QRectF &rect, const CardFace &face)
    {
        const QColor color = colorOf(face.category);
        const QColor tint =
            faded(mixed(m_theme.base, color,
                        (m_theme.isDark ? 0.26F : 0.15F) + (m_tint != nullptr ? 0.1F : 0)));
        const QColor outline = faded(mixed(m_theme.base, color, 0.62F));
        if (rect.height() > CardFace::headerHeight && m_scale >= titleScale) {
            m_surface.box(rect, cardRadius, faded(m_theme.base));
            m_surface.cap({rect.topLeft(), QSizeF(rect.width(), CardFace::headerHeight)},
                          cardRadius, tint);
            m_surface.box(rect, cardRadius, {}, outline);
        } else {
            m_surface.box(rect, cardRadius, m_scale >= titleScale ? tint : outline,
                          m_scale >= titleScale ? outline : QColor());
        }
        if (m_scale >= titleScale)
            m_surface.text({rect.center().x(), rect.top() + 18.5}, Qt::AlignHCenter, face.title,
                           TextStyle::Title,
                           faded(mixed(color, m_theme.text, m_theme.isDark ? 0.6F : 0.45F)));
        if (m_scale < bodyTextScale)
            return;
        if (!face.subtitle.empty())
            m_surface.text({rect.center().x(), rect.top() + face.firstRowTop() - 5},
                           Qt::AlignHCenter, face.subtitle, TextStyle::Small, faded(m_theme.dim));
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
                TextStyle::Body, faded(row.body != 0 ? m_theme.accent : m_theme.text));
            baseline += CardFace::rowHeight;
        }
    }

    void paintPill(const Arrangement::Box &box, const CardFace &face)
    {
        const bool isOuter =
            m_scene.diagram->cards[box.member.index].kind == Diagram::Card::Kind::Outer;
        const QColor ink = m_tint != nullptr
                               ? tintColor(m_tint)
                               : mixed(m_theme.base, m_theme.text, m_theme.isDark ? 0.78F : 0.84F);
        m_surface.box(box.rect, CardFace::headerHeight / 2, faded(isOuter ? m_theme.base : ink),
                      faded(isOuter ? m_theme.faint : ink));
        if (m_scale < titleScale)
            return;
        m_surface.text({box.rect.center().x(), box.rect.top() + 18.5}, Qt::AlignHCenter, face.title,
                       TextStyle::Title, faded(isOuter ? m_theme.text : m_theme.base));
        if (!face.subtitle.empty())
            m_surface.text({box.rect.center().x(), box.rect.top() + 32}, Qt::AlignHCenter,
                           face.subtitle, TextStyle::Small, faded(m_theme.dim));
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

    void paintGroup(const Arrangement::Box &box, const CardFace &face)
    {
        const QRectF &rect = box.rect;
        const QColor outline =
            faded(m_tint != nullptr ? tintColor(m_tint) : mixed(m_theme.base, m_theme.dim, 0.5F));
        // A run is a stack of cards.
        for (int behind =
                 m_scene.diagram->groups[box.member.index].kind == Diagram::Group::Kind::Run ? 2
                                                                                             : 0;
             behind >= 0; --behind)
            m_surface.box(
                rect.adjusted(0, behind * 3, 0, behind * -3).translated(behind * 4, 0), groupRadius,
                faded(mixed(m_theme.base, outline, m_tint != nullptr ? 0.16F : 0)), outline);
        if (m_scale < titleScale)
            return;
        paintChevron(rect.topLeft() + QPointF(15, 16), false);
        m_surface.text(rect.topLeft() + QPointF(titleIndent(), 20.5), Qt::AlignLeft, face.title,
                       TextStyle::Title, faded(m_theme.text));
        if (m_scale >= bodyTextScale)
            m_surface.text(rect.topLeft() + QPointF(12, 38), Qt::AlignLeft, face.subtitle,
                           TextStyle::Body, faded(m_theme.dim));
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

QRectF paintedBounds(const Scene &scene, const Marks &marks)
{
    QRectF bounds = scene.arrangement.bounds;
    for (Index index = 0; index < scene.arrangement.outlets.size(); ++index) {
        const double end = scene.arrangement.outlets[index].point.x() + 6 +
                           scene.widths.of(outletLabel(scene, marks, index), TextStyle::Small);
        bounds.setRight(std::max(bounds.right(), end));
    }
    for (const auto &[box, tint] : marks.tints.value_or(std::map<Index, Marks::Tint>()))
        bounds |= tagRect(scene, box, tint);
    return bounds.adjusted(-24, -24, 24, 24);
}

} // namespace smith
