// Message boxes whose text is always plain.
#pragma once

#include <QStringList>

#include <filesystem>
#include <optional>

class QWidget;

namespace smith {

/// The index of the chosen answer, or nothing for Cancel. The first answer is the default, so it
/// should be the one that loses nothing.
std::optional<int> ask(QWidget *parent, const QString &question, const QString &detail,
                       const QStringList &answers);

/// Without Cancel, for when the first answer is that.
int askEither(QWidget *parent, const QString &question, const QString &detail,
              const QStringList &answers);

void tell(QWidget *parent, const QString &headline, const QString &detail);

QString modelFileFilter();

/// A name without an extension gets the first of the chosen filter, which looks like
/// "PNG pictures (*.png)". `stem` may be any text.
std::optional<std::filesystem::path> askForNewFile(QWidget *parent, const QString &title,
                                                   const std::filesystem::path &folder,
                                                   QString stem, const QStringList &filters,
                                                   QString *chosenFilter = nullptr);

} // namespace smith
