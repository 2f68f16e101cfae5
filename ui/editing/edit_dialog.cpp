#include "ui/editing/edit_dialog.h"

#include "core/base/text.h"
#include "ui/editing/edit_questions.h"
#include "ui/jobs/job_bar.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"
#include "ui/widgets/row_delegate.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QItemSelectionModel>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QModelIndex>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollArea>
#include <QShortcut>
#include <QSortFilterProxyModel>
#include <QStringListModel>

namespace smith {

namespace {

constexpr const char *checkingToApply = "Checking, to apply it if all is well…";

class ChoiceModel : public QStringListModel
{
public:
    ChoiceModel(const EditRequest &request, QObject *parent)
        : QStringListModel(request.searched, parent), m_trailerOf(request.trailerOf)
    {}

    QVariant data(const QModelIndex &index, int role) const override
    {
        return role == TrailerRole && m_trailerOf ? m_trailerOf(index.row())
                                                  : QStringListModel::data(index, role);
    }

private:
    std::function<QString(int)> m_trailerOf;
};

// An operator may have more parameters than a small screen has room for.
QScrollArea *scrollingForm(QFormLayout *form)
{
    auto *area = new QScrollArea;
    area->setObjectName("fields");
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto *content = new QWidget;
    content->setLayout(form);
    form->setContentsMargins({});
    area->setWidget(content);
    return area;
}

// The part of an operator's name that stands before the cursor. An input such as x1 is none.
QString wordAtCursor(const QLineEdit &line)
{
    static const QRegularExpression word(R"((?<![\w.=])(?!x\d*$)[A-Za-z][\w.]*$)");
    return word.match(line.text().left(line.cursorPosition())).captured();
}

// The last line of a list says what would help.
QString abridged(const std::string &message)
{
    constexpr qsizetype mostLines = 10;
    QStringList lines = toQt(message).split('\n');
    if (lines.size() > mostLines)
        lines = lines.first(mostLines - 2) + QStringList{"  …", lines.back()};
    return asSentence(joined(lines, "\n", [&](const QString &line) {
        return elided(line.toStdString(), lines.size() > 1 ? 300 : 900);
    }));
}

} // namespace

EditDialog::EditDialog(EditRequest request, Document &document, QWidget *parent)
    : QDialog(parent),
      m_request(std::move(request)),
      m_document(document),
      m_form(new QFormLayout),
      m_fields(scrollingForm(m_form)),
      m_outcome(new ReadingLabel)
{
    setWindowTitle(m_request.title);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->setSpacing(10);
    layout->addWidget(wrappingLabel(m_request.explanation, "dim"));
    layout->addWidget(m_fields);
    // What a choice brings has room of its own, so that the dialog keeps its size. It is below,
    // since the nodes are to stay in view beside the dialog.
    if (m_request.fieldsFor) {
        m_choiceForm = new QFormLayout;
        m_description = wrappingLabel({}, "dim");
        m_description->setAlignment(Qt::AlignTop);
        m_description->setFixedHeight(fontMetrics().lineSpacing() * 2);
        m_choiceForm->addRow(m_description);
        QScrollArea *area = scrollingForm(m_choiceForm);
        area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        area->setMinimumHeight(fontMetrics().lineSpacing() * 9);
        layout->addWidget(area, 2);
    }
    for (const EditField &field : m_request.fields)
        addField(field, *m_form);
    if (!m_request.searched.isEmpty())
        addChoices();
    if (!m_request.declared.preset().empty())
        addPresets();
    m_fields->setMinimumWidth(std::max(m_fields->minimumWidth(), m_form->minimumSize().width()));

    m_outcome->setObjectName("outcome");
    m_outcome->setAlignment(Qt::AlignTop);
    m_outcome->setMinimumSize(fontMetrics().averageCharWidth() * 64, fontMetrics().height() * 4);
    if (m_request.fieldsFor)
        m_outcome->setFixedHeight(fontMetrics().lineSpacing() * 6);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_apply = buttons->addButton("Apply", QDialogButtonBox::AcceptRole);
    if (!m_request.otherAnswer.isEmpty())
        connect(buttons->addButton(m_request.otherAnswer, QDialogButtonBox::ActionRole),
                &QPushButton::clicked, this, [this] {
                    reject();
                    m_request.onOtherAnswer();
                });
    layout->addWidget(m_outcome, 1);
    auto *bar = new JobBar(m_job);

    bar->setCancelText("Skip Verifying");
    auto *lastRow = new QHBoxLayout;
    lastRow->addWidget(bar, 1);
    lastRow->addWidget(buttons, 0, Qt::AlignRight);
    layout->addLayout(lastRow);
    m_apply->setDefault(true);
    std::ignore = readRows();
    if (auto *code = findChild<QPlainTextEdit *>())
        code->setFocus();
    else if (QLineEdit *first = m_filter != nullptr ? m_filter : findChild<QLineEdit *>())
        (first->isEnabled() ? first : m_rows.front().input)->setFocus();

    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    connect(&m_pause, &QTimer::timeout, this, &EditDialog::tryValues);
    connect(buttons, &QDialogButtonBox::accepted, this, &EditDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    changed();
}

void EditDialog::done(int result)
{
    m_pause.stop();
    m_job.abandon();
    if (m_ownOverlay && m_document.overlay() == m_ownOverlay)
        m_document.setOverlay(m_formerOverlay);
    QDialog::done(result);
}

void EditDialog::addField(const EditField &field, QFormLayout &form)
{
    if (field.kind == EditField::Kind::Code) {
        auto *code = new QPlainTextEdit(field.text);
        code->setFont(codeFont());
        code->setLineWrapMode(QPlainTextEdit::NoWrap);
        code->setTabChangesFocus(true);
        code->setMinimumSize(code->fontMetrics().averageCharWidth() * 68,
                             code->fontMetrics().lineSpacing() * 13);
        code->setAccessibleName(field.label);
        // Where the part to edit starts.
        code->find("replace", QTextDocument::FindWholeWords | QTextDocument::FindCaseSensitively);
        code->moveCursor(QTextCursor::Down);
        code->moveCursor(QTextCursor::StartOfLine);
        code->setFocus();
        connect(code, &QPlainTextEdit::textChanged, this, &EditDialog::changed);
        connect(new QShortcut(Qt::CTRL | Qt::Key_Return, this), &QShortcut::activated, this,
                [this] { m_apply->click(); });
        m_rows.push_back({field, code});
        return form.addRow(code);
    }
    if (field.kind == EditField::Kind::Flag) {
        auto *tick = new QCheckBox(field.label);
        connect(tick, &QCheckBox::toggled, this, &EditDialog::changed);
        m_rows.push_back({field, tick});
    } else if (!field.suggestions.isEmpty()) {
        auto *box = new QComboBox;
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr); // it would make a name of the number that is being typed
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setFont(codeFont());
        box->addItems(field.suggestions);
        box->setCurrentIndex(-1);
        box->setEditText(field.text);
        box->lineEdit()->setPlaceholderText(field.placeholder);
        connect(box, &QComboBox::editTextChanged, this, &EditDialog::changed);
        m_rows.push_back({field, box});
    } else if (field.choices.empty()) {
        auto *line = new QLineEdit(field.text);
        line->setFont(codeFont());
        line->setPlaceholderText(field.placeholder);
        line->selectAll();
        connect(line, &QLineEdit::textEdited, this, &EditDialog::changed);
        m_rows.push_back({field, line});
    } else {
        auto *box = new QComboBox;
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        qsizetype longest = 0;
        for (const EditChoice &choice : field.choices) {
            box->addItem(choice.text);
            longest = std::max(longest, choice.text.size());
        }
        box->setMinimumContentsLength(static_cast<int>(std::min<qsizetype>(longest, 48)));
        box->setCurrentText(field.text);
        connect(box, &QComboBox::currentIndexChanged, this, &EditDialog::changed);
        m_rows.push_back({field, box});
    }
    QWidget *input = m_rows.back().input;
    input->setAccessibleName(field.label);
    input->setToolTip(asToolTip(field.description));
    form.addRow(plainLabel(field.kind == EditField::Kind::Flag ? QString() : field.label), input);
    input->show(); // now, so that a quick Tab finds it
    if (m_rows.size() > 1)
        setTabOrder(m_rows[m_rows.size() - 2].input, input);
}

void EditDialog::addChoices()
{
    m_filter = static_cast<QLineEdit *>(m_rows.back().input);
    m_filter->installEventFilter(this);
    m_matches = new QSortFilterProxyModel(this);
    m_matches->setSourceModel(new ChoiceModel(m_request, this));
    m_matches->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_list = new QListView;
    m_list->setObjectName("choices");
    m_list->setAccessibleName("Choices");
    m_list->setModel(m_matches);
    m_list->setItemDelegate(new RowDelegate(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setEditTriggers(QListView::NoEditTriggers);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setFixedHeight(((findChild<QPlainTextEdit *>() != nullptr ? 3 : 8) *
                            RowDelegate::rowHeight(fontMetrics())) +
                           8);
    m_form->addRow(QString(), m_list);
    connect(m_filter, &QLineEdit::textEdited, this, &EditDialog::filterChoices);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &EditDialog::showChoice);
    connect(m_list, &QListView::doubleClicked, this, [this] {
        if (!completeWord())
            accept();
    });
}

void EditDialog::addPresets()
{
    auto *row = new QHBoxLayout;
    row->setSpacing(0);
    for (const proto::Dialog::Preset &preset : m_request.declared.preset()) {
        auto *button = new QPushButton(toQt(preset.title()));
        button->setFlat(true);
        button->setAutoDefault(false);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, &preset] {
            for (const proto::Dialog::Preset::Answer &answer : preset.answer()) {
                QWidget *input = std::ranges::find(m_rows, answer.option(), [](const Row &one) {
                                     return one.field.option;
                                 })->input;
                if (auto *line = qobject_cast<QLineEdit *>(input))
                    line->setText(toQt(answer.text()));
                else
                    static_cast<QComboBox *>(input)->setCurrentText(toQt(answer.text()));
            }
            changed();
        });
    }
    row->addStretch();
    m_form->addRow(plainLabel("Fill in for", "dim"), row);
}

bool EditDialog::hasExpression() const
{
    return m_request.isExpression && m_request.isExpression(m_filter->text().toStdString());
}

bool EditDialog::completeWord()
{
    const QString word = wordAtCursor(*m_filter);
    if (!hasExpression() || !m_list->currentIndex().isValid())
        return false;
    const QString name = m_list->currentIndex().data().toString();
    m_filter->cursorBackward(true, static_cast<int>(word.size()));
    m_filter->insert(name + "(");
    m_filter->setFocus();
    return true;
}

// The very name wins, then the shortest that starts so.
void EditDialog::filterChoices()
{
    const QString typed = hasExpression() ? wordAtCursor(*m_filter) : m_filter->text().trimmed();
    m_matches->setFilterFixedString(typed);
    QModelIndex best;
    const auto rank = [&](const QModelIndex &index) {
        const QString name = index.data().toString();
        return std::tuple(name != typed, !name.startsWith(typed, Qt::CaseInsensitive), name.size());
    };
    for (int row = 0; !typed.isEmpty() && row < m_matches->rowCount(); ++row) {
        if (const QModelIndex index = m_matches->index(row, 0);
            !best.isValid() || rank(index) < rank(best))
            best = index;
    }
    m_list->setCurrentIndex(best);
    showChoice();
}

void EditDialog::showChoice()
{
    const QModelIndex current = m_list->currentIndex();
    const std::string choice = (current.isValid() && !hasExpression() ? current.data().toString()
                                                                      : m_filter->text().trimmed())
                                   .toStdString();
    if (std::exchange(m_choice, choice) == choice)
        return;
    if (m_request.fieldsFor) {
        m_rows.resize(m_request.fields.size());
        while (m_choiceForm->rowCount() > 1) // the description stays
            m_choiceForm->removeRow(1);
        m_description->setText(m_request.describe(choice));
        for (const EditField &field : m_request.fieldsFor(choice))
            addField(field, *m_choiceForm);
    }
    changed();
}

bool EditDialog::eventFilter(QObject *watched, QEvent *event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent *>(event)->key() : 0;
    if (watched == m_filter && key == Qt::Key_Tab && completeWord())
        return true;
    if (watched != m_filter || (key != Qt::Key_Up && key != Qt::Key_Down))
        return QDialog::eventFilter(watched, event);
    QCoreApplication::sendEvent(m_list, event);
    return true;
}

Result<> EditDialog::fillFrom(const Row &row, Edit &edit) const
{
    const EditField &field = row.field;
    const auto *box = qobject_cast<const QComboBox *>(row.input);
    if (!field.choices.empty()) {
        const auto &fill = field.choices[static_cast<std::size_t>(box->currentIndex())].fill;
        return fill ? fill(edit) : Result<>();
    }
    if (const auto *tick = qobject_cast<const QCheckBox *>(row.input))
        return tick->isChecked() ? field.fill(edit, {}) : Result<>();
    std::string text;
    if (const auto *code = qobject_cast<const QPlainTextEdit *>(row.input))
        text = code->toPlainText().toStdString();
    else if (row.input == m_filter)
        text = m_choice;
    else
        text = (box != nullptr ? box->currentText() : static_cast<QLineEdit *>(row.input)->text())
                   .trimmed()
                   .toStdString();
    if (!text.empty())
        return field.fill(edit, text);
    if (!field.isRequired)
        return {};
    return fail(ErrorCode::Usage, "{}",
                m_request.declared.has_hint() ? m_request.declared.hint()
                                              : "fill in " + field.label.toStdString());
}

Result<Edit> EditDialog::readRows()
{
    Edit edit = m_request.blank;
    bool isAnswered = !m_request.declared.has_hint();
    for (const Row &row : m_rows) {
        if (row.field.applies) {
            row.input->setEnabled(row.field.applies(edit));
            m_form->labelForField(row.input)->setEnabled(row.input->isEnabled());
        }
        const std::size_t sizeBefore = edit.message().ByteSizeLong();
        if (row.input->isEnabled())
            TRY(fillFrom(row, edit));
        // A list of which one has to be chosen has an answer from the start, so it does not count.
        if (!row.field.isRequired || row.field.choices.empty())
            isAnswered = isAnswered || edit.message().ByteSizeLong() != sizeBefore;
    }
    if (!isAnswered)
        return fail(ErrorCode::Usage, "{}", m_request.declared.hint());
    return edit;
}

void EditDialog::changed()
{
    std::ignore = readRows();
    m_job.abandon();
    m_preview.reset();
    m_isUnproven = m_isForced = m_appliesWhenReady = false;
    m_verify = Verify::ByRunning;
    m_apply->setText("Apply");
    m_apply->setEnabled(true);
    m_pause.start();
    fitToContent();
}

void EditDialog::fitToContent()
{
    const QRect room = screen()->availableGeometry().adjusted(0, 40, 0, -20);
    m_fields->setFixedHeight(std::min(m_form->sizeHint().height(), room.height() * 11 / 20));
    if (!isVisible())
        return;
    resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
    if (const int excess = geometry().bottom() - room.bottom(); excess > 0)
        move(x(), std::max(y() - excess, 0));
}

void EditDialog::tryValues()
{
    m_pause.stop();
    auto edit = readRows();
    if (!edit)
        return showOutcome(Failure(edit.error()));
    setFlags(*edit, proto::FORCES, m_isForced);
    m_outcome->showNote(m_appliesWhenReady ? checkingToApply : "Checking…", "dim");
    m_job.start(
        [analyses = m_document.analyses(), before = m_document.model(), edit,
         verify = m_verify](const Progress &progress) {
            return dryRun(*analyses, before, *edit, progress, verify);
        },
        std::bind_front(&EditDialog::showOutcome, this));
}

void EditDialog::lightReplaced(const Result<DryRun> &outcome)
{
    if (m_request.declared.tag_of_replaced().empty() || !outcome)
        return;
    auto overlay = std::make_shared<Overlay>();
    for (const RecordId node : outcome->applied.changes.erased)
        overlay->entries.push_back(
            {.node = node, .tag = m_request.declared.tag_of_replaced(), .isMatch = true});
    m_document.setOverlay(m_ownOverlay = overlay);
}

void EditDialog::showOutcome(Result<DryRun> outcome)
{
    lightReplaced(outcome);
    const bool wasAsked = std::exchange(m_appliesWhenReady, false);
    // To cancel a long verification is to go on without it.
    if (!outcome && outcome.error().code == ErrorCode::Cancelled && m_verify == Verify::ByRunning) {
        m_verify = Verify::Skip;
        m_appliesWhenReady = wasAsked;
        return tryValues();
    }
    m_isUnproven = !outcome && outcome.error().code == ErrorCode::Unproven;
    const bool isRisky = m_isUnproven || (outcome && !outcome->addedErrors.empty());
    m_apply->setEnabled(outcome || m_isUnproven);
    m_apply->setText(isRisky ? "Apply Anyway" : "Apply");
    // Enter is for what is safe.
    m_apply->setAutoDefault(!isRisky);
    m_apply->setDefault(!isRisky);
    if (!outcome) {
        m_outcome->showNote(abridged(outcome.error().message),
                            outcome.error().code == ErrorCode::Usage
                                ? "dim"
                                : (m_isUnproven ? "warning" : "error"));
    } else if (isRisky) {
        m_outcome->showNote(
            toQt("This adds " + counted(outcome->addedErrors.size(), "error") + ":\n") +
                listedProblems(outcome->addedErrors),
            "warning");
    } else {
        const Report &report = outcome->applied.report;
        const std::string text =
            report.size() > 9 || (report.size() > 4 &&
                                  std::holds_alternative<ReportLine::Assignment>(report[1].content))
                ? summarizeReport(report)
                : joined(report, "\n",
                         [](const ReportLine &line) { return elided(describeLine(line), 400); });
        QStringList lines{"Tried on a copy: " + toQt(text), listedProblems(outcome->addedWarnings)};
        if (outcome->verdict)
            lines.append(asSentence(elided(outcome->verdict->line(), 400)));
        lines.removeAll("");
        const bool isSound = outcome->addedWarnings.empty() && !outcome->isInDoubt();
        const char *tone = outcome->applied.model == outcome->before ? "dim" : "good";
        m_outcome->showNote(lines.join('\n'), isSound ? tone : "warning");
    }
    m_outcome->setToolTip(m_request.fieldsFor ? asToolTip(m_outcome->text()) : QString());
    fitToContent();
    if (outcome)
        m_preview = *std::move(outcome);
    if (wasAsked && m_preview && (!isRisky || m_isForced))
        accept();
    else if (wasAsked && focusWidget() == m_filter && m_rows.back().input != m_filter)
        m_rows[m_request.fields.size()].input->setFocus(); // what is missing is likely to be there
}

void EditDialog::accept()
{
    if (m_preview && m_preview->before == m_document.model()) {
        std::ignore = m_document.submit({.edit = m_preview->edit,
                                         .origin = Submission::Origin::Command,
                                         .accepted = m_preview,
                                         .sources = m_request.sources});
        QDialog::accept();
        return;
    }
    m_appliesWhenReady = true;
    m_isForced = m_isForced || m_isUnproven;
    if (m_job.isRunning())
        m_outcome->showNote(checkingToApply, "dim");
    else
        tryValues();
}

} // namespace smith
