// The manual, which is built into the program, in a window of its own.
#pragma once

class QWidget;

namespace smith {

/// Brings the window forward if it is open already.
void showManual(QWidget *parent);

} // namespace smith
