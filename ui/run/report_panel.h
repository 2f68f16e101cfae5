// A panel below the graph that gives a verdict, with buttons, above a list that navigates.
#pragma once

#include "ui/document/document.h"
#include "ui/theme/theme.h"
#include "ui/widgets/row_delegate.h"

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QListWidget;
class QVBoxLayout;

namespace smith {

class PictureChart;

struct RunReport
{
    struct Row
    {
        QIcon symbol;
        QString text;
        QString trailer;
        std::optional<Selection> selection;
        QString command; // the id of one of the window's, for a click or Enter
        RowTone tone = RowTone::Normal;
    };
    struct Button
    {
        QString text;
        QString command;
    };

    QIcon symbol;
    QString headline;
    QString detail;
    std::vector<Row> rows;
    std::vector<Button> buttons;
    /// The rows need the room, and say more than the grid of scores would.
    bool listsClasses = false;
    QImage picture; // what the model was given, beside the rows
};

/// For a model that has been edited since.
RunReport asOutdated(RunReport report);

class ReportPanel : public QWidget
{
public:
    ReportPanel(const QString &title, Document &document);

    void showReport(RunReport report);
    /// Selects the next row, or with -1 the one before. It goes round at the ends.
    void step(int direction);
    /// Shows the widget in place of the list.
    void setBody(QWidget *body);
    /// What the canvas shows while this panel is in front.
    void setOverlay(Ref<Overlay> overlay);

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;
    void changeEvent(QEvent *event) override;

private:
    void choose(int row, bool isActivated);
    void showSymbol();
    void showPicture();

    Document &m_document;
    RunReport m_report;
    Ref<Overlay> m_overlay;
    QLabel *m_symbol;
    QLabel *m_headline;
    QLabel *m_detail;
    QHBoxLayout *m_buttons;
    QVBoxLayout *m_layout;
    QListWidget *m_list;
    QHBoxLayout *m_content;
    PictureChart *m_picture = nullptr;
};

} // namespace smith
