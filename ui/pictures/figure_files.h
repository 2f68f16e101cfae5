// Where the window keeps a model's figures: beside it, as MODEL.NAME.figure.
#pragma once

#include "core/io/storage.h"

#include <QStringList>

namespace smith {

QStringList savedFigureNames(const Path &model);
/// Fails if the model has no file yet, or the name cannot be part of a file's.
Result<Path> figurePath(const Path &model, const QString &name);

} // namespace smith
