// Dialogs that return at once and call back, so that no event loop runs inside another.
#pragma once

#include <QDialog>

#include <filesystem>
#include <functional>
#include <vector>

namespace smith {

/// Shows it, modal to its parent's window, and deletes it once it is closed.
void openDialog(QDialog *dialog);

/// Opens it at the window's right edge, for a dialog about nodes that should stay in view. It gets
/// this property.
void openBeside(QDialog *dialog);
constexpr const char *besideProperty = "isBeside";

struct Answer
{
    QString text;
    std::function<void()> then;
};

/// The text of these is always plain. The first answer is the default, so it should be the one that
/// loses nothing. Cancel is added.
void ask(QWidget *parent, const QString &question, const QString &detail,
         const std::vector<Answer> &answers, const std::function<void()> &onCancel = {});
/// Without Cancel. Escape gives the first answer.
void askEither(QWidget *parent, const QString &question, const QString &detail,
               const std::vector<Answer> &answers);
void tell(QWidget *parent, const QString &headline, const QString &detail);

QString modelFileFilter();

/// None of the file dialogs calls it after Cancel.
using PathTaker = std::function<void(const std::filesystem::path &)>;

void askForFile(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                const QString &filter, const PathTaker &take);
/// `take` is called for each.
void askForFiles(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                 const QString &filter, const PathTaker &take);
void askForFolder(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                  const PathTaker &take);

/// A name without an extension gets the first of the chosen filter, which looks like
/// "PNG pictures (*.png)". `stem` may be any text.
void askForNewFile(
    QWidget *parent, const QString &title, const std::filesystem::path &folder, QString stem,
    const QStringList &filters,
    const std::function<void(const std::filesystem::path &, const QString &filter)> &take);

} // namespace smith
