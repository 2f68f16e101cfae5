#include "ui/widgets/dialogs.h"

#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QDialog>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QVBoxLayout>

namespace smith {
namespace {

// Not a QMessageBox, whose second text guesses whether it is markup.
std::optional<int> showMessage(QWidget *parent, const QString &headline, const QString &detail,
                               const QStringList &answers, bool canCancel)
{
    QDialog dialog(parent);
    dialog.setWindowTitle("Onnxsmith");
    dialog.setAccessibleName(headline);
    auto *layout = new QVBoxLayout(&dialog);
    layout->setContentsMargins(24, 20, 24, 18);
    layout->setSpacing(10);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    QLabel *title = wrappingLabel(headline);
    title->setFont(scaledFont(1.15, QFont::DemiBold));
    QLabel *body = wrappingLabel(detail);
    body->setMinimumWidth(body->fontMetrics().averageCharWidth() * 68);
    auto *buttons = new QHBoxLayout;
    layout->addWidget(title);
    layout->addWidget(body);
    layout->addSpacing(8);
    layout->addLayout(buttons);
    buttons->addStretch();

    const auto addButton = [&](const QString &text, int result) {
        auto *button = new QPushButton(text);
        buttons->addWidget(button);
        QObject::connect(button, &QPushButton::clicked, &dialog,
                         [&dialog, result] { dialog.done(result); });
        return button;
    };
    for (int index = 1; index < answers.size(); ++index)
        addButton(answers[index], index + 1);
    if (canCancel)
        addButton("Cancel", QDialog::Rejected);
    QPushButton *preferred = addButton(answers.front(), 1);
    preferred->setDefault(true);
    preferred->setFocus();
    const int result = dialog.exec();
    return result == QDialog::Rejected ? std::nullopt : std::optional(result - 1);
}

} // namespace

std::optional<int> ask(QWidget *parent, const QString &question, const QString &detail,
                       const QStringList &answers)
{
    return showMessage(parent, question, detail, answers, true);
}

int askEither(QWidget *parent, const QString &question, const QString &detail,
              const QStringList &answers)
{
    return showMessage(parent, question, detail, answers, false).value_or(0);
}

void tell(QWidget *parent, const QString &headline, const QString &detail)
{
    showMessage(parent, headline, detail, {"OK"}, false);
}

QString modelFileFilter()
{
    return "ONNX models (*.onnx *.pb *.textproto *.txtpb *.prototxt *.pbtxt *.json *.onnxjson "
           "*.onnxtxt *.onnxtext);;All files (*)";
}

std::optional<std::filesystem::path> askForNewFile(QWidget *parent, const QString &title,
                                                   const std::filesystem::path &folder,
                                                   QString stem, const QStringList &filters,
                                                   QString *chosenFilter)
{
    QFileDialog dialog(parent, title, pathText(folder));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto suffixOf = [](const QString &filter) {
        return QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1);
    };
    dialog.setDefaultSuffix(suffixOf(filters.front()));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&](const QString &filter) { dialog.setDefaultSuffix(suffixOf(filter)); });
    stem = stem.replace(QRegularExpression(R"([/\\:*?"<>|\s]+)"), " ").trimmed().left(120);
    dialog.selectFile(stem + "." + dialog.defaultSuffix());
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    if (chosenFilter != nullptr)
        *chosenFilter = dialog.selectedNameFilter();
    return toPath(QDir::cleanPath(dialog.selectedFiles().front()));
}

} // namespace smith
