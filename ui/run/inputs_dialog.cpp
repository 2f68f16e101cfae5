#include "ui/run/inputs_dialog.h"

#include "core/base/text.h"
#include "core/run/value_file.h"
#include "core/tensor/type_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace smith {
namespace {

void addHeading(const QString &text, QFormLayout &form)
{
    QLabel *heading = plainLabel(text);
    heading->setFont(scaledFont(1, QFont::DemiBold));
    heading->setContentsMargins(0, form.rowCount() > 0 ? 10 : 0, 0, 0);
    form.addRow(heading);
}

Path typedPath(QString text, const Path &folder)
{
    text = text.trimmed();
    return folder / toPath(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

} // namespace

InputsDialog::InputsDialog(const Document &document, RunSettings settings, QWidget *parent)
    : QDialog(parent),
      m_inputs(wantedInputs(document.model())),
      m_folder(document.storage().path.parent_path()),
      m_settings(std::move(settings)),
      m_reading(new ReadingLabel)
{
    setWindowTitle("Inputs");
    auto *fields = new QWidget;
    auto *form = new QFormLayout(fields);
    form->setContentsMargins(20, 18, 20, 4);
    form->setHorizontalSpacing(14);
    if (!m_inputs.empty())
        addHeading("Inputs", *form);
    for (const WantedInput &input : m_inputs)
        addInputRow(*input.declaration, *form);
    addHeading("Random values", *form);
    for (const auto &[name, likely] : likelyRunSizes(m_inputs)) {
        const auto chosen = m_settings.inputs.sizes.find(name);
        m_sizes[name] = addNumber(
            displayName(name),
            chosen != m_settings.inputs.sizes.end() ? std::to_string(chosen->second) : "", *form);
        m_sizes[name]->setPlaceholderText(QString::number(likely));
    }
    m_seed = addNumber("Seed", std::to_string(m_settings.inputs.seed), *form);
    addHeading("Tolerance of Verify", *form);
    m_absolute = addNumber("Absolute", std::format("{:g}", m_settings.tolerance.absolute), *form);
    m_relative = addNumber("Relative", std::format("{:g}", m_settings.tolerance.relative), *form);

    auto *area = new QScrollArea;
    area->setObjectName("fields");
    area->setWidgetResizable(true);
    area->setWidget(fields);
    area->setFocusPolicy(Qt::NoFocus);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton *folder = buttons->addButton("Test Data &Folder…", QDialogButtonBox::ResetRole);
    QPushButton *run = buttons->addButton("&Run", QDialogButtonBox::ApplyRole);
    buttons->setContentsMargins(20, 0, 20, 16);
    m_reading->setObjectName("outcome");
    m_reading->setContentsMargins(20, 0, 20, 0);
    m_reading->setMinimumHeight(fontMetrics().height() * 3);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(area, 1);
    layout->addWidget(m_reading);
    layout->addWidget(buttons);
    run->setDefault(true);
    resize(fontMetrics().averageCharWidth() * 76,
           std::min(fields->sizeHint().height() + (fontMetrics().height() * 8),
                    parent->window()->height() - 60));

    m_pause.setSingleShot(true);
    m_pause.setInterval(200);
    connect(&m_pause, &QTimer::timeout, this, &InputsDialog::check);
    for (const QLineEdit *field : findChildren<QLineEdit *>())
        connect(field, &QLineEdit::textChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(folder, &QPushButton::clicked, this, &InputsDialog::takeFolder);
    connect(run, &QPushButton::clicked, this, [this] { done(runResult); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    (m_rows.empty() ? m_seed : m_rows.front().text)->setFocus();
    check();
}

void InputsDialog::addInputRow(const ValueInfo &input, QFormLayout &form)
{
    const InputRow row = m_rows.emplace_back(input.name(), new QComboBox, new QLineEdit);
    const QString name = displayName(elided(input.name(), 40));
    row.source->addItems({"Random", "File", "Values"});
    row.source->setAccessibleName("Source of " + name);
    row.text->setAccessibleName(name);
    row.text->setPlaceholderText(toQt(formatType(input.proto().type())));
    row.text->setToolTip(
        asToolTip(row.text->placeholderText() +
                  "\nThe path of an .npy or .pb file, or values such as 1, 2, 3 or fill 0"));
    if (const auto file = m_settings.inputs.files.find(row.name);
        file != m_settings.inputs.files.end()) {
        row.source->setCurrentIndex(File);
        row.text->setText(pathText(file->second));
    } else if (const auto typed = m_settings.inputs.typed.find(row.name);
               typed != m_settings.inputs.typed.end()) {
        row.source->setCurrentIndex(Typed);
        row.text->setText(toQt(typed->second));
    }
    QToolButton *browse = makeToolButton("module", "Choose a File for " + name + "…", [this, row] {
        if (const QString path = QFileDialog::getOpenFileName(
                this, "Choose an input", pathText(m_folder), "Tensors (*.npy *.pb);;All files (*)");
            !path.isEmpty()) {
            row.source->setCurrentIndex(File);
            row.text->setText(path);
        }
    });
    connect(row.text, &QLineEdit::textEdited, this, [row](const QString &text) {
        const bool isPath =
            text.endsWith(".npy", Qt::CaseInsensitive) || text.endsWith(".pb", Qt::CaseInsensitive);
        if (text.isEmpty() || isPath || row.source->currentIndex() == Random)
            row.source->setCurrentIndex(text.isEmpty() ? Random : (isPath ? File : Typed));
    });
    connect(row.source, &QComboBox::currentIndexChanged, &m_pause, qOverload<>(&QTimer::start));
    auto *line = new QHBoxLayout;
    line->addWidget(row.source);
    line->addWidget(row.text, 1);
    line->addWidget(browse);
    form.addRow(plainLabel(name), line);
}

QLineEdit *InputsDialog::addNumber(const QString &label, const std::string &text, QFormLayout &form)
{
    auto *field = new QLineEdit(toQt(text));
    field->setAccessibleName(label);
    field->setMaximumWidth(fontMetrics().averageCharWidth() * 16);
    form.addRow(plainLabel(label), field);
    return field;
}

void InputsDialog::takeFolder()
{
    const QString folder = QFileDialog::getExistingDirectory(
        this, "Choose a folder with input_0.pb and so on", pathText(m_folder));
    if (folder.isEmpty())
        return;
    const auto files =
        findInputFiles(toPath(folder), m_rows | std::views::transform(&InputRow::name) |
                                           std::ranges::to<std::vector>());
    if (!files)
        return m_reading->showReading(Failure(files.error()));
    for (const InputRow &row : m_rows) {
        if (const auto file = files->find(row.name); file != files->end()) {
            row.source->setCurrentIndex(File);
            row.text->setText(pathText(file->second));
        }
    }
}

Result<RunSettings> InputsDialog::readFields() const
{
    RunSettings read;
    for (const InputRow &row : m_rows) {
        if (row.source->currentIndex() != Random && row.text->text().isEmpty())
            return fail(ErrorCode::Usage, "give {} for {}",
                        row.source->currentIndex() == File ? "a file" : "values",
                        inQuotes(row.name));
        if (row.source->currentIndex() == File)
            read.inputs.files[row.name] = typedPath(row.text->text(), m_folder);
        else if (row.source->currentIndex() == Typed)
            read.inputs.typed[row.name] = row.text->text().toStdString();
    }
    for (const auto &[name, field] : m_sizes) {
        if (!field->text().trimmed().isEmpty()) {
            TRY_ASSIGN(read.inputs.sizes[name], parseCount(name, field->text().toStdString()));
        }
    }
    TRY_ASSIGN(const std::int64_t seed, parseCount("seed", m_seed->text().toStdString()));
    read.inputs.seed = static_cast<std::uint64_t>(seed);
    TRY_ASSIGN(read.tolerance.absolute,
               parseTolerance("absolute", m_absolute->text().toStdString()));
    TRY_ASSIGN(read.tolerance.relative,
               parseTolerance("relative", m_relative->text().toStdString()));
    return read;
}

void InputsDialog::check()
{
    m_pause.stop();
    const Result<RunSettings> read = readFields();
    m_job.start(
        [inputs = m_inputs, read](const Progress &progress) -> Result<std::string> {
            TRY(read);
            TRY_ASSIGN(const RunInputs made, makeInputs(inputs, read->inputs, progress));
            return elided(joined(made.values, ", ",
                                 [](const NamedValue &input) {
                                     return printable(input.name) + " " + describeType(input.value);
                                 }),
                          240);
        },
        [this, read](const Result<std::string> &reading) {
            m_reading->showReading(reading);
            if (const auto result = std::exchange(m_pendingResult, std::nullopt);
                result && reading) {
                m_settings = *read;
                QDialog::done(*result);
            }
        });
}

void InputsDialog::done(int result)
{
    if (result == Rejected)
        return QDialog::done(result);
    m_pendingResult = result;
    check();
}

} // namespace smith
