// A line editor whose text, while it is not being edited, ends in an ellipsis where it is cut. A
// clipped number would read as another.
#pragma once

#include <QLineEdit>

namespace smith {

class ValueCell : public QLineEdit
{
protected:
    void paintEvent(QPaintEvent *event) override;
};

} // namespace smith
