#include "ui/tensor/plane_picker.h"

#include "ui/widgets/clear_layout.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>

namespace smith {

PlanePicker::PlanePicker()
    : m_rows(new QComboBox), m_columns(new QComboBox), m_positions(new QWidget)
{
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(6);
    for (const auto &[name, box] : {std::pair{"Rows", m_rows}, {"Columns", m_columns}}) {
        box->setAccessibleName(name);
        box->setProperty("cell", true);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        layout->addWidget(plainLabel(name, "dim"));
        layout->addWidget(box);
        layout->addSpacing(6);
    }
    (new QHBoxLayout(m_positions))->setContentsMargins({});
    layout->addWidget(m_positions);
    layout->addStretch();
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    // Choosing the other's axis swaps the two.
    connect(m_rows, &QComboBox::activated, this, [this](int index) {
        const auto axis = static_cast<std::size_t>(index);
        const std::size_t before = std::exchange(m_choice.rowAxis, axis);
        if (m_choice.columnAxis == axis)
            m_choice.columnAxis = before;
        else if (!m_choice.columnAxis && axis + 2 >= m_dims->size())
            m_choice.columnAxis = axis + 1 < m_dims->size() ? axis + 1 : before;
        showChoice();
        Q_EMIT changed();
    });
    connect(m_columns, &QComboBox::activated, this, [this](int index) {
        const auto axis = static_cast<std::size_t>(index);
        if (axis == m_choice.rowAxis)
            m_choice.rowAxis = m_choice.columnAxis.value_or(axis + 1);
        m_choice.columnAxis = axis < m_dims->size() ? std::optional(axis) : std::nullopt;
        showChoice();
        Q_EMIT changed();
    });
}

void PlanePicker::setDims(const Dims &dims)
{
    if (std::exchange(m_dims, dims) == dims)
        return;
    m_choice = defaultPlane(dims);
    showChoice();
}

void PlanePicker::showChoice()
{
    const Dims &dims = *m_dims;
    m_rows->clear();
    m_columns->clear();
    clearLayout(*m_positions->layout());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const QString title = QString("axis %1").arg(axis);
        for (QComboBox *box : {m_rows, m_columns})
            box->addItem(QString("%1 (%2)").arg(title).arg(dims[axis]));
        if (m_choice.shows(axis) || dims[axis] <= 1)
            continue;
        // A QSpinBox stops at 2^31.
        auto *position = new QDoubleSpinBox;
        position->setDecimals(0);
        position->setRange(0, static_cast<double>(dims[axis] - 1));
        position->setValue(static_cast<double>(m_choice.position[axis]));
        position->setAccessibleName("Position on " + title);
        position->setProperty("cell", true);
        m_positions->layout()->addWidget(plainLabel(title + " at", "dim"));
        m_positions->layout()->addWidget(position);
        connect(position, &QDoubleSpinBox::valueChanged, this, [this, axis](double value) {
            m_choice.position[axis] = static_cast<std::int64_t>(value);
            Q_EMIT changed();
        });
    }
    if (m_choice.rowAxis + 2 < dims.size())
        m_columns->addItem(QString("axes %1–%2").arg(m_choice.rowAxis + 1).arg(dims.size() - 1));
    m_rows->setCurrentIndex(static_cast<int>(m_choice.rowAxis));
    m_columns->setCurrentIndex(static_cast<int>(m_choice.columnAxis.value_or(dims.size())));
}

} // namespace smith
