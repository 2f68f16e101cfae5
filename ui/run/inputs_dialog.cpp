#include "ui/run/inputs_dialog.h"

#include "core/base/text.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/classes.h"
#include "core/runtime/inputs/samples.h"
#include "core/runtime/value_file.h"
#include "ui/charts/picture_chart.h"
#include "ui/pictures/tensor_picture.h"
#include "ui/theme/theme.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/pager.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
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

QLineEdit *addNumber(const QString &label, const std::string &text, QFormLayout &form)
{
    auto *field = new QLineEdit(toQt(text));
    field->setAccessibleName(label);
    field->setMaximumWidth(field->fontMetrics().averageCharWidth() * 16);
    form.addRow(plainLabel(label), field);
    return field;
}

Path typedPath(QString text, const Path &folder)
{
    text = text.trimmed();
    return folder / toPath(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

struct InputsPreview
{
    std::string text;
    QImage picture; // of the first sample; null if no file gives one
    InputSizes sizes;
};

Result<InputsPreview> previewInputs(std::span<const WantedInput> inputs,
                                    const RunSettings &settings, const Progress &progress)
{
    TRY_ASSIGN(Samples samples, samplesOf(settings.inputs));
    TRY_ASSIGN(const std::size_t first, anyReadable(samples));
    TRY_ASSIGN(const RunInputs made, makeInputs(inputs, samples.choices[first], progress));
    InputsPreview preview{elided(joined(made.values, ", ",
                                        [](const NamedValue &input) {
                                            return printable(input.name) + " " +
                                                   describeType(input.value);
                                        }),
                                 240)};
    if (samples.choices.size() > 1)
        preview.text += "; " + counted(samples.choices.size(), "sample");
    if (!settings.labels.empty()) {
        TRY_ASSIGN(const ClassLabels labels, readClassLabels(settings.labels));
        preview.text += "; " + counted(labels.size(), "label");
    }
    if (!samples.skipped.empty())
        preview.text += ". " + elided(describeSkipped(samples.skipped), 200);
    preview.picture = pictureAmong(made, progress);
    preview.sizes = openSizesIn(inputs, made.values);
    return preview;
}

} // namespace

InputsDialog::InputsDialog(const Document &document, RunSettings settings, const QString &action,
                           QWidget *parent)
    : QDialog(parent),
      m_inputs(wantedInputs(document.model())),
      m_folder(document.storage().path.parent_path()),
      m_settings(std::move(settings)),
      m_pager(new Pager),
      m_form(new QFormLayout),
      m_reading(new ReadingLabel)
{
    setWindowTitle("Inputs");
    auto *fields = new QWidget;
    auto *form = new QFormLayout;
    auto *column = new QVBoxLayout(fields);
    column->setContentsMargins(20, 18, 20, 4);
    column->addWidget(m_pager);
    for (QFormLayout *part : {m_form, form}) {
        part->setHorizontalSpacing(14);
        column->addLayout(part);
    }
    column->addStretch();

    const InputChoices &chosen = m_settings.inputs;
    for (const WantedInput &input : m_inputs) {
        InputRow &row = m_rows.emplace_back();
        if (const auto file = chosen.files.find(input.declaration->name());
            file != chosen.files.end())
            row = {File, pathText(file->second)};
        else if (const auto typed = chosen.typed.find(input.declaration->name());
                 typed != chosen.typed.end())
            row = {Typed, toQt(typed->second)};
    }
    for (const auto &[name, likely] : likelyRunSizes(m_inputs))
        m_sizes.push_back(
            {name, likely,
             chosen.sizes.contains(name) ? QString::number(chosen.sizes.at(name)) : QString()});
    m_pager->setItems(m_rows.size() + m_sizes.size(), 20);
    connect(m_pager, &Pager::turned, this, &InputsDialog::showPage);
    showPage();

    addPictureFields(*form);
    addHeading("Random values", *form);
    m_seed = addNumber("Seed", std::to_string(m_settings.inputs.seed), *form);
    addHeading("Tolerance of Verify", *form);
    m_absolute = addNumber("Absolute", formatted("{:g}", m_settings.tolerance.absolute), *form);
    m_relative = addNumber("Relative", formatted("{:g}", m_settings.tolerance.relative), *form);

    auto *area = new QScrollArea;
    area->setObjectName("fields");
    area->setWidgetResizable(true);
    area->setWidget(fields);
    area->setFocusPolicy(Qt::NoFocus);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton *folder = buttons->addButton("Test Data &Folder…", QDialogButtonBox::ResetRole);
    QPushButton *run = buttons->addButton(action, QDialogButtonBox::ApplyRole);
    buttons->setContentsMargins(20, 0, 20, 16);
    m_reading->setObjectName("outcome");
    m_reading->setContentsMargins(20, 0, 20, 0);
    m_reading->setMinimumHeight(fontMetrics().height() * 3);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    m_preview = new PictureChart;
    m_preview->setFixedWidth(240);
    m_preview->setToolTip("What the model gets");
    m_preview->hide();
    auto *columns = new QHBoxLayout;
    columns->addWidget(area, 1);
    columns->addWidget(m_preview);
    layout->addLayout(columns, 1);
    layout->addWidget(m_reading);
    layout->addWidget(buttons);
    run->setDefault(true);
    resize(fontMetrics().averageCharWidth() * 76,
           std::min(fields->sizeHint().height() + (fontMetrics().height() * 8),
                    parent->window()->height() - 60));

    m_pause.setSingleShot(true);
    m_pause.setInterval(200);
    connect(&m_pause, &QTimer::timeout, this, &InputsDialog::check);
    for (const QLineEdit *field : {m_mean, m_deviation, m_labels, m_seed, m_absolute, m_relative})
        connect(field, &QLineEdit::textChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(folder, &QPushButton::clicked, this, &InputsDialog::takeFolder);
    connect(run, &QPushButton::clicked, this, [this] { done(runResult); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    fields->findChild<QLineEdit *>()->setFocus();
    check();
}

void InputsDialog::addPictureFields(QFormLayout &form)
{
    const auto addLine = [&](const QString &label, const QString &text, const QString &placeholder,
                             QWidget *button) {
        auto *field = new QLineEdit(text);
        field->setAccessibleName(label);
        field->setPlaceholderText(placeholder);
        auto *line = new QHBoxLayout;
        line->addWidget(field, 1);
        if (button != nullptr)
            line->addWidget(button);
        form.addRow(plainLabel(label), line);
        return field;
    };
    const auto listed = [](std::span<const double> numbers) {
        return toQt(joined(numbers, ", ", [](double number) { return formatted("{}", number); }));
    };
    auto *imageNet = new QPushButton("ImageNet");
    imageNet->setFlat(true);
    imageNet->setAutoDefault(false);
    addHeading("Pictures and classes", form);
    m_mean = addLine("Mean", listed(m_settings.inputs.scaling.mean),
                     "subtracted from pixels of 0 to 1", imageNet);
    m_deviation = addLine("Deviation", listed(m_settings.inputs.scaling.deviation),
                          "then they are divided by this", nullptr);
    m_labels =
        addLine("Labels", pathText(m_settings.labels), "a file, if not those of the metadata",
                makeToolButton("module", "Choose the Labels…", [this] {
                    askForFile(this, "Choose the labels of the classes", m_folder, {},
                               [this](const Path &path) { m_labels->setText(pathText(path)); });
                }));
    connect(imageNet, &QPushButton::clicked, this, [this] {
        m_mean->setText(imageNetMean);
        m_deviation->setText(imageNetDeviation);
    });
}

void InputsDialog::showPage()
{
    while (m_form->rowCount() > 0)
        m_form->removeRow(0);
    for (std::size_t index = m_pager->first(); index < m_pager->end(); ++index) {
        if (index == m_pager->first() || index == m_rows.size())
            addHeading(index < m_rows.size() ? "Inputs" : "Open sizes", *m_form);
        if (index < m_rows.size()) {
            addInputRow(index);
            continue;
        }
        SizeRow &size = m_sizes[index - m_rows.size()];
        QLineEdit *field = addNumber(displayName(size.name), size.text.toStdString(), *m_form);
        field->setPlaceholderText(QString::number(size.likely));
        size.field = field;
        connect(field, &QLineEdit::textChanged, this, [this, &size](const QString &text) {
            size.text = text;
            m_pause.start();
        });
    }
}

void InputsDialog::addInputRow(std::size_t index)
{
    const ValueInfo &input = *m_inputs[index].declaration;
    InputRow &row = m_rows[index];
    const QString name = displayName(elided(input.name(), 40));
    auto *source = new QComboBox;
    source->addItems({"Random", "File", "Values"});
    source->setCurrentIndex(row.source);
    source->setAccessibleName("Source of " + name);
    auto *field = new QLineEdit(row.text);
    field->setAccessibleName(name);
    field->setPlaceholderText(toQt(formatType(input.proto().type())));
    field->setToolTip(asToolTip(field->placeholderText() +
                                "\nThe path of a picture, an .npy or .pb file or a folder of them, "
                                "or values such as 1, 2, 3 or fill 0"));
    const auto take = [source, field](const Path &path) {
        source->setCurrentIndex(File);
        field->setText(pathText(path));
    };
    QToolButton *browse =
        makeToolButton("picture", "Choose a File for " + name + "…", [this, take] {
            askForFile(this, "Choose an input", m_folder,
                       toQt(formatted("Pictures and tensors (*{} *.npy *.pb);;All files (*)",
                                      joined(pictureExtensions, " *"))),
                       take);
        });
    QToolButton *browseFolder =
        makeToolButton("module", "Choose a Folder of Samples for " + name + "…", [this, take] {
            askForFolder(this, "Choose a folder of pictures or tensors", m_folder, take);
        });
    connect(field, &QLineEdit::textEdited, this, [source](const QString &text) {
        const bool isPath = text.endsWith(".npy", Qt::CaseInsensitive) ||
                            text.endsWith(".pb", Qt::CaseInsensitive) ||
                            isPictureFile(toPath(text)) || text.contains('/');
        if (text.isEmpty() || isPath || source->currentIndex() == Random)
            source->setCurrentIndex(text.isEmpty() ? Random : (isPath ? File : Typed));
    });
    const auto keep = [this, &row, source, field] {
        row = {static_cast<Source>(source->currentIndex()), field->text()};
        m_pause.start();
    };
    connect(source, &QComboBox::currentIndexChanged, this, keep);
    connect(field, &QLineEdit::textChanged, this, keep);

    auto *line = new QHBoxLayout;
    line->addWidget(source);
    line->addWidget(field, 1);
    line->addWidget(browse);
    line->addWidget(browseFolder);
    m_form->addRow(plainLabel(name), line);
}

void InputsDialog::showUsedSizes(const InputSizes &sizes)
{
    for (SizeRow &size : m_sizes) {
        if (const auto used = sizes.find(size.name); used != sizes.end())
            size.likely = used->second;
        if (size.field)
            size.field->setPlaceholderText(QString::number(size.likely));
    }
}

void InputsDialog::takeFolder()
{
    askForFolder(this, "Choose a folder with input_0.pb and so on", m_folder,
                 std::bind_front(&InputsDialog::takeFilesIn, this));
}

void InputsDialog::takeFilesIn(const Path &folder)
{
    const auto files =
        findInputFiles(folder, m_inputs | std::views::transform([](const WantedInput &input) {
                                   return input.declaration->name();
                               }) | std::ranges::to<std::vector>());
    if (!files)
        return m_reading->showReading(Failure(files.error()));
    for (auto &&[input, row] : std::views::zip(m_inputs, m_rows)) {
        if (const auto file = files->find(input.declaration->name()); file != files->end())
            row = {File, pathText(file->second)};
    }
    showPage();
    check();
}

Result<RunSettings> InputsDialog::readFields() const
{
    RunSettings read;
    for (const auto &[input, row] : std::views::zip(m_inputs, m_rows)) {
        const std::string &name = input.declaration->name();
        if (row.source != Random && row.text.isEmpty())
            return fail(ErrorCode::Usage, "give {} for {}",
                        row.source == File ? "a file" : "values", inQuotes(name));
        if (row.source == File)
            read.inputs.files[name] = typedPath(row.text, m_folder);
        else if (row.source == Typed)
            read.inputs.typed[name] = row.text.toStdString();
    }
    for (const SizeRow &size : m_sizes) {
        if (!size.text.trimmed().isEmpty()) {
            TRY_ASSIGN(read.inputs.sizes[size.name],
                       parseCount(size.name, size.text.toStdString()));
        }
    }
    TRY_ASSIGN(read.inputs.scaling.mean,
               parseChannelNumbers("the mean", m_mean->text().toStdString(), false));
    TRY_ASSIGN(read.inputs.scaling.deviation,
               parseChannelNumbers("the deviation", m_deviation->text().toStdString(), true));
    if (!m_labels->text().trimmed().isEmpty())
        read.labels = typedPath(m_labels->text(), m_folder);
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
        [inputs = m_inputs, read](const Progress &progress) {
            return read.and_then([&](const RunSettings &settings) {
                return previewInputs(inputs, settings, progress);
            });
        },
        [this, read](const Result<InputsPreview> &reading) {
            m_reading->showReading(
                reading.transform([](const InputsPreview &preview) { return preview.text; }));
            if (reading && m_preview->isHidden() != reading->picture.isNull()) {
                m_preview->setHidden(reading->picture.isNull());
                resize(width() + ((m_preview->isHidden() ? -1 : 1) * m_preview->width()), height());
            }
            m_preview->setPicture(reading ? reading->picture : QImage());
            if (reading)
                showUsedSizes(reading->sizes);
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
