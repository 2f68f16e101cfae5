// What a card says and how large that makes it. Needs no painter, so it runs on a job's thread.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/packed_weights.h"
#include "core/picture/diagram/arrangement.h"
#include "ui/theme/categories.h"

namespace smith {

enum class TextStyle : std::uint8_t { Title, Body, Small };

int pixelSizeOf(TextStyle style);
QFont sceneFont(TextStyle style);

/// The widths of characters, taken once: shaping every label would take longer than the layout.
class TextWidths
{
public:
    /// On the window's thread.
    TextWidths();

    double of(std::string_view text, TextStyle style) const;
    /// Printable, and cut to `width` with an ellipsis.
    std::string fitted(std::string_view text, TextStyle style, double width,
                       Qt::TextElideMode side = Qt::ElideRight) const;

private:
    std::array<std::array<float, 128>, 3> m_ascii{};
};

struct SceneOptions
{
    Flow flow = Flow::TopDown;
    bool showsAttributes = false;
    bool showsWeights = true;
    bool showsNames = false;
    bool showsEveryNode =
        false; // also those that compute only constants or sizes, or that quantise

    bool operator==(const SceneOptions &) const = default;
};

struct CardFace
{
    struct Row
    {
        std::string label;
        std::string text;
        std::string parameter;    // that a double click edits
        RecordId body = 0;        // the graph that a click opens
        Index computed = noIndex; // the value that gives the text, once it is inferred
    };

    static constexpr double headerHeight = 28;
    static constexpr double rowHeight = 17;
    static constexpr double padding = 10;

    std::string title;
    std::string subtitle;
    std::vector<Row> rows;
    Category category = Category::Math;
    /// True for a folded module or section, as against a block or the arithmetic on sizes.
    bool isPlainGroup = false;
    QSizeF size;

    double firstRowTop() const { return headerHeight + 3 + (subtitle.empty() ? 0 : rowHeight); }
};

class FaceMaker
{
public:
    FaceMaker(const Diagram &diagram, const SceneOptions &options, const TextWidths &widths);

    CardFace faceOf(Diagram::Member member);
    std::string groupTitle(Index group) const;

private:
    CardFace nodeFace(const Diagram::Card &card);
    CardFace valueFace(const Diagram::Card &card) const;
    CardFace groupFace(Index index);
    CardFace blockFace(Index index) const;
    void fitToText(CardFace &face) const;
    void addRow(CardFace &face, std::string_view label, std::string_view text,
                RecordId body = 0) const;

    const Diagram &m_diagram;
    const SceneOptions &m_options;
    const TextWidths &m_widths;
    std::optional<ParameterCounts> m_parameters;
    const GraphIndex m_index{*m_diagram.model};
    std::map<std::pair<std::string_view, std::string_view>, Ref<OperatorSchema>> m_schemas;
};

/// `1×24×112×112`, from a type's text; empty if the rank is not known.
std::string shapeLabel(std::string_view type);

} // namespace smith
