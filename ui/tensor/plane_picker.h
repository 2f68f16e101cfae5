// Chooses the axes of the rows and the columns, and the position on all others.
#pragma once

#include "core/model/tensor/plane.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLabel;

namespace smith {

class PlanePicker : public QWidget
{
    Q_OBJECT

public:
    PlanePicker();

    /// Keeps the choice if the shape is the same.
    void setDims(const Dims &dims);
    const PlaneChoice &choice() const { return m_choice; }

Q_SIGNALS:
    void changed();

private:
    void showChoice();

    std::optional<Dims> m_dims;
    PlaneChoice m_choice;
    QComboBox *m_rows;
    QComboBox *m_columns;
    QWidget *m_positions;
};

} // namespace smith
