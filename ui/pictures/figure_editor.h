// The figure that the user is making of a document, with its undo.
#pragma once

#include "ui/canvas/graph_view.h"

namespace smith {

class FigureEditor : public QObject
{
    Q_OBJECT

public:
    using Remarks = google::protobuf::RepeatedPtrField<proto::Figure::Remark>;
    enum class RemarkKind : std::uint8_t { Label, Note, Color };

    /// `draft` is the figure as it was when the model was last closed.
    FigureEditor(GraphView &view, std::optional<proto::Figure> draft, QObject *parent);

    GraphView &view() const { return m_view; }
    /// Null until it has been shown.
    const proto::Figure *figure() const
    {
        return m_steps.empty() ? nullptr : &m_steps[m_position].figure;
    }

    /// Whether the user has done more than look at it.
    bool hasChanges() const { return m_isDraft || m_position > 0; }

    /// Until it has changes, it starts from what the canvas shows. Several selected nodes become
    /// its subject.
    void show();
    void hide();
    void startOver();
    /// One step to undo, unless nothing changes.
    void change(const std::function<void(proto::Figure &)> &edit);
    /// -1 is undo and 1 redo.
    bool canStep(int direction) const
    {
        return direction < 0 ? m_position > 0 : m_position + 1 < m_steps.size();
    }
    void step(int direction);

    /// With the document's sizes, as it is to be saved.
    proto::Figure storedFigure() const;
    Result<> load(const proto::Figure &figure, const QString &name);
    /// Of the saved figure that this one is or comes from. Undo brings back the earlier name too.
    QString savedName() const { return m_steps[m_position].savedName; }
    void setSavedName(const QString &name) { m_steps[m_position].savedName = name; }

    /// Empty if nothing is selected that the figure can name.
    FigureNameList selectionNames() const;
    bool isSelectionHighlighted() const;
    void toggleHighlight();
    void hideSelection();
    void keepOnlySelection();
    void groupSelection();
    std::string remarkOn(RemarkKind kind, const FigureNameList &names) const;
    /// Empty text removes it.
    void setRemark(RemarkKind kind, const FigureNameList &names, const std::string &text);

Q_SIGNALS:
    void changed();

private:
    struct Step
    {
        proto::Figure figure;
        QString savedName;
    };

    void add(Step step);
    const FigureDrawer *drawer() const { return m_view.drawnFigure().get(); }
    proto::Figure figureOfCanvas() const;
    void setFolding(const OpenGroups &open);
    void toggleBodies(RecordId owner);
    void publish();

    GraphView &m_view;
    bool m_isDraft;
    Selection m_selectionOnLeaving;
    std::vector<Step> m_steps;
    std::size_t m_position = 0;
};

} // namespace smith
