#include "ui/properties/choice_cell.h"

#include <QAbstractItemView>
#include <QKeyEvent>

namespace smith {

void ChoiceCell::showPopup()
{
    m_typed.clear();
    view()->installEventFilter(this);
    QComboBox::showPopup();
}

bool ChoiceCell::takeKey(const QKeyEvent &key)
{
    const QString text = key.text().trimmed();
    const bool erases = key.key() == Qt::Key_Backspace && view()->isVisible();
    if (!erases && (text.isEmpty() || !text.front().isPrint()))
        return false;
    if (!view()->isVisible())
        showPopup();
    m_typed = erases ? m_typed.left(m_typed.size() - 1) : m_typed + text;
    int row = -1;
    for (const auto match : {Qt::MatchFixedString, Qt::MatchStartsWith, Qt::MatchContains}) {
        if (row < 0 && !m_typed.isEmpty())
            row = findText(m_typed, match);
    }
    // After a text that is no choice, Enter leaves the value as it is.
    view()->setCurrentIndex(model()->index(row < 0 ? currentIndex() : row, 0));
    return true;
}

void ChoiceCell::keyPressEvent(QKeyEvent *event)
{
    if (takeKey(*event))
        return;
    // Qt would let these keys change the value of a closed list.
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ||
        (event->key() >= Qt::Key_Home && event->key() <= Qt::Key_PageDown))
        showPopup();
    else
        QComboBox::keyPressEvent(event);
}

bool ChoiceCell::eventFilter(QObject * /*watched*/, QEvent *event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const auto &key = *static_cast<QKeyEvent *>(event);
    if (key.key() != Qt::Key_Tab && key.key() != Qt::Key_Backtab)
        return takeKey(key);
    setCurrentIndex(view()->currentIndex().row());
    hidePopup();
    focusNextPrevChild(key.key() == Qt::Key_Tab);
    Q_EMIT textActivated(currentText());
    return true;
}

} // namespace smith
