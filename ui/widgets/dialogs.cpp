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
void showMessage(QWidget *parent, const QString &headline, const QString &detail,
                 const std::vector<Answer> &answers, bool hasCancel,
                 const std::function<void()> &onReject)
{
    QDialog &dialog = *new QDialog(parent);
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
    for (int index = 1; index < std::ssize(answers); ++index)
        addButton(answers[static_cast<std::size_t>(index)].text, index + 1);
    if (hasCancel)
        addButton("Cancel", QDialog::Rejected);
    QPushButton *preferred = addButton(answers.front().text, 1);
    preferred->setDefault(true);
    preferred->setFocus();
    QObject::connect(&dialog, &QDialog::finished, &dialog, [answers, onReject](int result) {
        const auto &then = result == QDialog::Rejected
                               ? onReject
                               : answers[static_cast<std::size_t>(result) - 1].then;
        if (then)
            then();
    });
    openDialog(&dialog);
}

void askForExisting(QFileDialog *dialog, QFileDialog::FileMode mode, const PathTaker &take)
{
    dialog->setFileMode(mode);
    dialog->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
    QObject::connect(dialog, &QDialog::accepted, dialog, [dialog, take] {
        for (const QString &path : dialog->selectedFiles())
            take(toPath(path));
    });
    openDialog(dialog);
}

} // namespace

void openDialog(QDialog *dialog)
{
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

void openBeside(QDialog *dialog)
{
    constexpr int margin = 8;
    const QRect window = dialog->parentWidget()->window()->geometry();
    dialog->setProperty(besideProperty, true);
    dialog->adjustSize();
    dialog->move(std::max(window.right() - dialog->width() - margin, window.left()),
                 window.top() +
                     std::clamp(window.height() - dialog->height() - (5 * margin), 0, 9 * margin));
    openDialog(dialog);
}

void ask(QWidget *parent, const QString &question, const QString &detail,
         const std::vector<Answer> &answers, const std::function<void()> &onCancel)
{
    showMessage(parent, question, detail, answers, true, onCancel);
}

void askEither(QWidget *parent, const QString &question, const QString &detail,
               const std::vector<Answer> &answers)
{
    showMessage(parent, question, detail, answers, false, answers.front().then);
}

void tell(QWidget *parent, const QString &headline, const QString &detail)
{
    askEither(parent, headline, detail, {{"OK"}});
}

QString modelFileFilter()
{
    return "ONNX models (*.onnx *.pb *.textproto *.txtpb *.prototxt *.pbtxt *.json *.onnxjson "
           "*.onnxtxt *.onnxtext);;All files (*)";
}

void askForFile(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                const QString &filter, const PathTaker &take)
{
    askForExisting(new QFileDialog(parent, title, pathText(folder), filter),
                   QFileDialog::ExistingFile, take);
}

void askForFiles(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                 const QString &filter, const PathTaker &take)
{
    askForExisting(new QFileDialog(parent, title, pathText(folder), filter),
                   QFileDialog::ExistingFiles, take);
}

void askForFolder(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                  const PathTaker &take)
{
    askForExisting(new QFileDialog(parent, title, pathText(folder)), QFileDialog::Directory, take);
}

void askForNewFile(QWidget *parent, const QString &title, const std::filesystem::path &folder,
                   QString stem, const QStringList &filters,
                   const std::function<void(const std::filesystem::path &, const QString &)> &take)
{
    auto *dialog = new QFileDialog(parent, title, pathText(folder));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto takeSuffix = [dialog](const QString &filter) {
        dialog->setDefaultSuffix(QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1));
    };
    takeSuffix(filters.front());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, takeSuffix);
    stem = stem.replace(QRegularExpression(R"([/\\:*?"<>|\s]+)"), " ").trimmed().left(120);
    dialog->selectFile(stem + "." + dialog->defaultSuffix());
    QObject::connect(dialog, &QDialog::accepted, dialog, [dialog, take] {
        take(toPath(QDir::cleanPath(dialog->selectedFiles().front())),
             dialog->selectedNameFilter());
    });
    openDialog(dialog);
}

} // namespace smith
