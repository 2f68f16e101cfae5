// What a card says and how large that makes it. Needs no painter, so it runs on a job's thread.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/graph_index.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/packed_weights.h"
#include "core/picture/diagram/arrangement.h"
#include "core/picture/figure/figure.pb.h"
#include "ui/canvas/text_widths.h"
#include "ui/theme/categories.h"

namespace smith {

struct SceneOptions
{
    Flow flow = Flow::TopDown;
    bool showsAttributes = false;
    bool showsWeights = true;
    bool showsNames = false;
    bool showsEveryNode =
        false; // also those that compute only constants or sizes, or that quantise

    proto::Figure::Coloring coloring = proto::Figure::PLAIN;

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
        bool countsHeads = false; // that value has the scores of an attention
    };

    static constexpr double headerHeight = 28;
    static constexpr double rowHeight = 17;
    static constexpr double smallLineHeight = 14;
    static constexpr double padding = 10;
    static constexpr double wordGap = 6;

    enum class Look : std::uint8_t { Card, Pill, Group, Sizes };

    Look look = Look::Card;
    TextStyle pillStyle = TextStyle::Title;
    std::string title;
    std::string subtitle;
    std::string detail; // on a card it follows the subtitle, and on a group it has a line below
    std::string badge;  // beside a block's title, which tells it from the operator of that name
    std::vector<Row> rows;
    std::vector<std::string> ends; // the model's inputs and outputs that a folded group holds
    /// Letters under the arrows of these values, in a strip that moves all else by `inset`.
    std::map<Index, std::string> inputNames;
    QPointF inset;
    Category category = Category::Math;
    QSizeF size;

    bool hasSecondLine() const { return !subtitle.empty() || !detail.empty(); }
    double firstRowTop() const { return inset.y() + headerHeight + 3 + (hasSecondLine() ? 11 : 0); }
};

/// What a figure knows that the canvas does not, when it makes its faces.
struct FigureFaces
{
    Ref<Analysis> analysis;
    bool isCompact = false; // a card's rows become a few words
    bool showsShapes = true;
    std::map<std::pair<bool, Index>, std::string> titles; // the user's, by member
};

class FaceMaker
{
public:
    FaceMaker(const Diagram &diagram, const SceneOptions &options, const TextWidths &widths,
              std::optional<FigureFaces> figure = {});

    CardFace faceOf(Diagram::Member member);
    std::string groupTitle(Index group) const;

private:
    CardFace nodeFace(const Diagram::Card &card);
    CardFace valueFace(const Diagram::Card &card) const;
    CardFace groupFace(Index index);
    CardFace blockFace(Index index) const;
    void addAttention(CardFace &face, Diagram::Member member) const;
    void settleRows(CardFace &face) const;
    double weightsOf(Index first, Index end);
    const std::string *ownTitleOf(Diagram::Member member) const;
    bool isCompact() const { return m_figure && m_figure->isCompact; }
    void fitToText(CardFace &face) const;
    void addRow(CardFace &face, std::string_view label, std::string_view text,
                RecordId body = 0) const;

    const Diagram &m_diagram;
    const SceneOptions &m_options;
    const TextWidths &m_widths;
    std::optional<FigureFaces> m_figure;
    std::optional<ParameterCounts> m_parameters;
    double m_totalWeights = 0;
    const GraphIndex m_index{*m_diagram.model};
    std::map<std::pair<std::string_view, std::string_view>, Ref<OperatorSchema>> m_schemas;
};

/// A few numbers as they are, and more by their shape: `‹64×3›`.
std::string constantText(const Tensor &tensor, bool isSliceBound = false);
/// The text of a row whose value is inferred.
std::string computedText(const CardFace::Row &row, const Inferred *inferred);

/// `1×24×112×112`, from a type's text; empty if the rank is not known.
std::string shapeLabel(std::string_view type);

} // namespace smith
