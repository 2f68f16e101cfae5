// One property, edited in place. Text that is typed is a draft until it is applied: bad text never
// reaches the model, and only Escape throws it away.
#pragma once

#include "ui/properties/property.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QToolButton;

namespace smith {

class ReadingLabel;

class PropertyRow : public QWidget
{
    Q_OBJECT

public:
    PropertyRow();

    void showProperty(Property property, const std::optional<QString> &draft);
    /// How wide the name and the value are, or the longest choice.
    int nameWidth() const;
    int valueWidth() const;
    /// With no width for the name, the value goes below it.
    void arrange(std::optional<int> nameColumn);
    /// What a row takes besides its name and its value.
    static int marginWidth();

    /// Applies the draft, if there is one. Returns false if one remains.
    bool commit();
    /// Null if the value cannot be edited.
    QWidget *editor() const;
    /// All that can take the focus, in order.
    QList<QWidget *> tabStops() const;

Q_SIGNALS:
    void draftChanged(const std::optional<QString> &draft);
    void stepRequested(int direction);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void enterEvent(QEnterEvent *event) override;
    void leaveEvent(QEvent *event) override;

private:
    bool handleKey(QKeyEvent &event);
    bool isTooLongForCell() const;
    void setDraft(const std::optional<QString> &draft);
    void showValue();
    void showState();
    QString noteAtRest() const;
    void run(std::function<Result<>()> action);
    void openLargeEditor();
    QAction *addRowAction(const QString &iconName, const QKeySequence &shortcut);

    Property m_property;
    std::optional<QString> m_draft;
    std::optional<Error> m_failure; // of the last attempt to write
    bool m_isValueBelow = false;
    QGridLayout *m_layout = nullptr;
    QLabel *m_name;
    QLabel *m_summary;
    QWidget *m_buttonStrip = nullptr;
    QLineEdit *m_line;
    QComboBox *m_choice;
    ReadingLabel *m_reading;
    QList<QToolButton *> m_buttons; // before the actions, whose making fills it
    QAction *m_open;
    QAction *m_expand;
    QAction *m_reset;
    QAction *m_makeConstant;
    QAction *m_remove;
};

} // namespace smith
