// Icons from resources/icons, drawn in the current theme's colours at any scale factor.
#pragma once

#include "ui/theme/theme.h"

#include <QIcon>

namespace smith {

QIcon icon(const QString &name, QColor Theme::*color = &Theme::dim);
QIcon severityIcon(bool isError);

} // namespace smith
