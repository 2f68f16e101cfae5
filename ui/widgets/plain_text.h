// Qt reads markup in labels and tooltips, and ampersands in tabs and menus. Text from a model or a
// file name goes through these, so that it stays text.
#pragma once

#include <QString>

#include <filesystem>

class QLabel;
class QWidget;

namespace smith {

inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(text);
}

QString pathText(const std::filesystem::path &path);
/// The file's name, with as many of its folders as it takes to tell it from the other.
std::filesystem::path tellingPath(const std::filesystem::path &path,
                                  const std::filesystem::path &other);
std::filesystem::path toPath(const QString &text);

/// A name from a model, made printable and cut to a length that widgets can lay out.
QString displayName(std::string_view name);

/// A message of the core as a sentence.
QString asSentence(std::string_view message);

QString asToolTip(const QString &text);
QString asMenuText(QString text);

/// `tone` is "dim", "error", "warning", "good" or empty; see resources/style.qss.
QLabel *plainLabel(const QString &text = {}, const QString &tone = {});
/// A plain label that wraps, and never widens its parent.
QLabel *wrappingLabel(const QString &text = {}, const QString &tone = {});
void setTone(QWidget &widget, const QString &tone);

} // namespace smith
