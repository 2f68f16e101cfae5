// The panel beside a figure: its name, the marks on the selection, its page, and its export.
#pragma once

#include "ui/pictures/figure_editor.h"
#include "ui/pictures/figure_export.h"

#include <QFrame>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace smith {

class FigureMarksList;
class ReadingLabel;

class FigurePanel : public QFrame
{
public:
    FigurePanel(FigureEditor &editor, QSettings &settings);

    /// What can be done to the selection, for a context menu.
    const QList<QAction *> &selectionActions() const { return m_selectionActions; }
    void focusLabel();
    /// Under the name in its field.
    void save();
    bool hasName() const;

private:
    void addNameRow(QFormLayout &form);
    void addSelectionRows(QFormLayout &form);
    void addPageRows(QFormLayout &form);
    void addSwitches(QFormLayout &form);
    QLineEdit *remarkField(FigureEditor::RemarkKind kind, const QString &placeholder);
    QComboBox *choice(const QStringList &items,
                      const std::function<int(const proto::Figure &)> &read,
                      const std::function<void(proto::Figure &, int)> &write);

    void open(const QString &name);
    void refresh();
    void showState();

    FigureEditor &m_editor;
    FigureExport m_export;
    QLineEdit *m_name;
    FigureMarksList *m_marks;
    ReadingLabel *m_state;
    QLineEdit *m_label = nullptr;
    QList<QAction *> m_selectionActions;
    QList<QWidget *> m_exportButtons;
    FigureNameList m_subject; // that the fields are about
    /// Each shows one setting of the figure in its widget.
    std::vector<std::function<void(const proto::Figure &)>> m_readers;
};

} // namespace smith
