#include "ui/widgets/plain_text.h"

#include "core/base/text.h"

#include <QFile>
#include <QLabel>
#include <QStyle>

namespace smith {

QString pathText(const std::filesystem::path &path)
{
    return QFile::decodeName(path.c_str());
}

std::filesystem::path toPath(const QString &text)
{
    return QFile::encodeName(text).toStdString();
}

QString displayName(std::string_view name)
{
    return toQt(printable(elided(name, 500)));
}

QString asSentence(std::string_view message)
{
    QString text = toQt(message);
    // Only a plain word is safe to capitalise: not a name, a path or a value.
    const QString first = text.section(' ', 0, 0);
    const QStringList openers{"a",    "an",   "another",  "attribute", "cannot", "choose",
                              "edit", "give", "name",     "with",      "it",     "item",
                              "its",  "no",   "nothing",  "shape",     "the",    "there",
                              "this", "not",  "verified:"};
    if (openers.contains(first))
        text[0] = text[0].toUpper();
    return text.endsWith('.') || text.endsWith('?') || text.isEmpty() ? text : text + '.';
}

QString asToolTip(const QString &text)
{
    if (text.isEmpty())
        return {};
    const char *wrapping = text.size() < 80 ? "pre" : "pre-wrap";
    return QString("<p style='white-space:%1'>%2</p>").arg(wrapping, text.toHtmlEscaped());
}

QString asMenuText(QString text)
{
    return text.replace('&', "&&").replace('\t', ' ');
}

QLabel *plainLabel(const QString &text, const QString &tone)
{
    auto *label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("tone", tone);
    return label;
}

QLabel *wrappingLabel(const QString &text, const QString &tone)
{
    QLabel *label = plainLabel(text, tone);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

void setTone(QWidget &widget, const QString &tone)
{
    if (widget.property("tone").toString() == tone)
        return;
    widget.setProperty("tone", tone);
    widget.style()->unpolish(&widget);
    widget.style()->polish(&widget);
    widget.update();
}

std::filesystem::path tellingPath(const std::filesystem::path &path,
                                  const std::filesystem::path &other)
{
    const bool isAmbiguous =
        path != other && path.filename() == other.filename() && path.parent_path().has_filename();
    return isAmbiguous ? tellingPath(path.parent_path(), other.parent_path()) / path.filename()
                       : path.filename();
}

} // namespace smith
