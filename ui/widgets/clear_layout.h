// Empties a layout whose widgets may be in the middle of an event.
#pragma once

#include <QFormLayout>
#include <QWidget>

namespace smith {

/// A click takes the focus from a field, which applies its edit, which may rebuild the very widget
/// that was clicked. Qt goes on using that, so it is deleted only later.
inline void clearLayout(QLayout &layout)
{
    while (layout.count() > 0) {
        const QLayoutItem *item = layout.takeAt(0);
        if (QWidget *widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
        delete item;
    }
}

inline void clearForm(QFormLayout &form)
{
    clearLayout(form);
    while (form.rowCount() > 0)
        form.removeRow(0);
}

} // namespace smith
