// A drop-down in which typing opens the list and moves to the choice that was typed. Nothing is
// chosen before Enter or Tab, so that a stray key does not change the model.
#pragma once

#include <QComboBox>

namespace smith {

class ChoiceCell : public QComboBox
{
public:
    void showPopup() override;

protected:
    void keyPressEvent(QKeyEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    /// Returns whether the key was one for the text.
    bool takeKey(const QKeyEvent &key);

    /// Qt's own search forgets its text after a short pause, and then takes the next letter for a
    /// first one.
    QString m_typed;
};

} // namespace smith
