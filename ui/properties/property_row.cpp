#include "ui/properties/property_row.h"

#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "ui/properties/choice_cell.h"
#include "ui/properties/large_editor.h"
#include "ui/properties/value_cell.h"
#include "ui/theme/icons.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QPointer>
#include <QResizeEvent>
#include <QToolButton>

namespace smith {
namespace {

constexpr std::size_t longestCellText = 400;
constexpr int markWidth = 14;
constexpr int buttonWidth = 20;
constexpr int mostButtons = 3;

std::size_t itemCount(const std::string &list)
{
    return list.starts_with('"') ? parseStringList(list).value_or(std::vector<std::string>()).size()
                                 : static_cast<std::size_t>(std::ranges::count(list, ',')) + 1;
}

} // namespace

PropertyRow::PropertyRow()
    : m_name(new ElidedLabel),
      m_summary(new ElidedLabel({}, "dim", Qt::ElideRight)),
      m_line(new ValueCell),
      m_choice(new ChoiceCell),
      m_reading(new ReadingLabel),
      m_open(addRowAction("forward", Qt::ALT | Qt::Key_Return)),
      m_expand(addRowAction("expand", Qt::Key_F4)),
      m_reset(addRowAction("reset", Qt::CTRL | Qt::Key_R)),
      m_makeConstant(addRowAction("weight", Qt::ALT | Qt::Key_K)),
      m_remove(addRowAction("close", Qt::ALT | Qt::Key_Delete))
{
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
        QMenu &menu = newContextMenu(this);
        menu.addActions(actions());
        menu.popup(mapToGlobal(point));
    });
    m_summary->setFont(scaledFont(0.88));
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_summary->setObjectName("summary");
    m_name->setObjectName("rowName");
    m_line->setMaxLength(INT_MAX);
    m_reading->setContentsMargins(2, 2, 0, 4);
    auto *layout = m_layout = new QGridLayout(this);
    layout->setContentsMargins(markWidth, 2, 6, 2);
    layout->setHorizontalSpacing(0);
    layout->setVerticalSpacing(0);
    layout->setRowMinimumHeight(0, 22);
    layout->addWidget(m_name, 0, 0);
    layout->addWidget(m_summary, 0, 1);
    for (QWidget *editor : std::initializer_list<QWidget *>{m_line, m_choice}) {
        editor->setFont(codeFont());
        editor->setProperty("cell", true);
        editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        editor->installEventFilter(this);
        layout->addWidget(editor, 0, 1);
    }
    m_choice->setFocusPolicy(Qt::StrongFocus);
    layout->setColumnStretch(1, 1);

    m_buttonStrip = new QWidget;
    auto *buttonRow = new QHBoxLayout(m_buttonStrip);
    buttonRow->setContentsMargins({});
    buttonRow->setSpacing(0);
    buttonRow->addStretch();
    for (QToolButton *button : std::as_const(m_buttons))
        buttonRow->addWidget(button);
    layout->addWidget(m_buttonStrip, 0, 2);
    layout->addWidget(m_reading, 2, 0, 1, 3);

    connect(m_line, &QLineEdit::textEdited, this, [this](const QString &text) {
        setDraft(text == toQt(m_property.text) ? std::nullopt : std::optional(text));
    });
    connect(m_choice, &QComboBox::textActivated, this, [this](const QString &text) {
        if (text != toQt(m_property.text))
            run([write = m_property.write, text] { return write(text.toStdString()); });
    });
    connect(m_open, &QAction::triggered, this, [this] { std::function(m_property.open)(); });
    connect(m_expand, &QAction::triggered, this, &PropertyRow::openLargeEditor);
    connect(m_reset, &QAction::triggered, this, [this] { run(m_property.reset); });
    connect(m_makeConstant, &QAction::triggered, this, [this] { run(m_property.makeConstant); });
    connect(m_remove, &QAction::triggered, this, [this] { run(m_property.remove); });
}

QAction *PropertyRow::addRowAction(const QString &iconName, const QKeySequence &shortcut)
{
    QAction *action = addAction(icon(iconName), QString(), shortcut);
    action->setObjectName(iconName);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    auto *button = new QToolButton;
    button->setDefaultAction(action);
    button->setIconSize({13, 13});
    button->setFixedSize(buttonWidth, 22);
    button->setFocusPolicy(Qt::NoFocus);
    m_buttons.append(button);
    return action;
}

void PropertyRow::showProperty(Property property, const std::optional<QString> &draft)
{
    const bool isSameText =
        property.text == m_property.text && draft == m_draft && !m_name->text().isEmpty();
    m_property = std::move(property);
    m_draft = m_property.write ? draft : std::nullopt;
    setObjectName(m_property.name);
    m_name->setText(m_property.name);
    m_name->setToolTip(asToolTip(
        (m_property.name + "  " + m_property.type + "\n" + m_property.description).trimmed()));
    setTone(*m_name, m_property.isSet ? "" : "dim");
    m_summary->setText(m_property.isChanged ? "was " + m_property.savedText : m_property.summary);
    m_summary->setToolTip(m_property.isChanged ? QString() : m_name->toolTip());
    setTone(*m_summary, m_property.isChanged ? "warning" : "dim");
    m_line->setToolTip(asToolTip(m_property.whyReadOnly));
    m_line->setPlaceholderText(m_property.placeholder);
    m_choice->setPlaceholderText(m_property.placeholder);
    m_line->setAccessibleName(m_property.name);
    m_choice->setAccessibleName(m_property.name);

    const auto offer = [](QAction *action, bool isPossible, const QString &text) {
        action->setVisible(isPossible);
        action->setText(asMenuText(text));
        action->setToolTip(asToolTip(text + "  (" + action->shortcut().toString() + ")"));
    };
    offer(m_open, m_property.open != nullptr, m_property.openText);
    offer(m_expand, m_property.write && m_property.layout != Property::Layout::None,
          "Open in the large editor");
    offer(m_reset, m_property.reset != nullptr, "Go back to " + m_property.savedText);
    offer(m_makeConstant, m_property.makeConstant != nullptr, "Make this constant");
    offer(m_remove, m_property.remove != nullptr, "Remove " + m_property.name);
    if (!isSameText) {
        m_failure.reset();
        showValue();
    }
    showState();
}

int PropertyRow::nameWidth() const
{
    return m_name->fontMetrics().horizontalAdvance(m_name->text()) + 12;
}

int PropertyRow::valueWidth() const
{
    constexpr int cellFrame = 18;
    constexpr int arrowWidth = 22;
    int widest = m_line->fontMetrics().horizontalAdvance(m_line->text());
    for (const QString &choice : m_property.choices)
        widest = std::max(widest, m_choice->fontMetrics().horizontalAdvance(choice) + arrowWidth);
    return widest + cellFrame;
}

int PropertyRow::marginWidth()
{
    return markWidth + 6 + (mostButtons * buttonWidth);
}

void PropertyRow::arrange(std::optional<int> nameColumn)
{
    const bool isBelow = !nameColumn;
    if (std::exchange(m_isValueBelow, isBelow) != isBelow) {
        for (QWidget *editor : tabStops()) {
            m_layout->removeWidget(editor);
            m_layout->addWidget(editor, isBelow ? 1 : 0, isBelow ? 0 : 1, 1, isBelow ? 3 : 1);
        }
    }
    m_summary->setVisible(isBelow);
    m_name->setFixedWidth(
        nameColumn.value_or(std::min(nameWidth(), parentWidget()->width() - marginWidth())));
    // Beside a field the buttons keep their room, so that the field never changes its width.
    m_buttonStrip->setMinimumWidth(isBelow ? 0 : mostButtons * buttonWidth);
}

bool PropertyRow::isTooLongForCell() const
{
    return !m_draft && m_property.text.size() > longestCellText;
}

void PropertyRow::showValue()
{
    const bool hasChoices = !m_property.choices.isEmpty() && m_property.write;
    m_line->setVisible(!hasChoices);
    m_choice->setVisible(hasChoices);
    m_line->setReadOnly(!m_property.write || isTooLongForCell());
    const bool isLongList = isTooLongForCell() && m_property.layout == Property::Layout::List;
    QString shown = toQt(isLongList ? counted(itemCount(m_property.text), "item")
                                    : elided(m_property.text, longestCellText));
    if (isLongList && m_property.type.contains('['))
        shown = m_property.type;
    m_line->setText(m_draft.value_or(shown));
    m_line->setCursorPosition(0);
    if (m_line->hasFocus() && !m_line->isReadOnly())
        m_line->selectAll();

    const QString current = toQt(m_property.text);
    m_choice->clear();
    m_choice->addItems(m_property.choices);
    if (hasChoices && !current.isEmpty() && !m_property.choices.contains(current))
        m_choice->insertItem(0, current);
    m_choice->setCurrentIndex(m_choice->findText(current));
}

// A value that is wider than its field is written out below it.
QString PropertyRow::noteAtRest() const
{
    const bool isCut = m_isValueBelow && m_choice->isHidden() && !isTooLongForCell() &&
                       valueWidth() > width() - markWidth - 6;
    return isCut ? m_line->text() : QString();
}

void PropertyRow::resizeEvent(QResizeEvent *event)
{
    if (event->size().width() != event->oldSize().width())
        showState();
}

void PropertyRow::showState()
{
    const auto reading = m_draft ? m_property.read(m_draft->toStdString()) : Result<std::string>();
    if (m_draft && (!reading || !m_failure))
        m_reading->showReading(reading);
    else if (m_failure)
        m_reading->showReading(Failure(*m_failure));
    else if (!m_property.fault.isEmpty())
        m_reading->showNote(m_property.fault, "error");
    else
        m_reading->showNote(noteAtRest(), "dim");
    m_reading->setVisible(!m_reading->text().isEmpty());

    const bool isQuiet = !m_draft && (!m_property.isSet || !m_property.write);
    const QString tone = isQuiet ? "dim" : "";
    setTone(*m_line, m_draft && (!reading || m_failure) ? "error" : tone);
    setTone(*m_choice, tone);
    // Rows stay calm until they are used.
    const bool isActive = underMouse() || m_line->hasFocus() || m_choice->hasFocus();
    for (QToolButton *button : std::as_const(m_buttons)) {
        const QAction *action = button->defaultAction();
        const bool isNeeded =
            action == m_reset || action == m_open || (action == m_expand && isTooLongForCell());
        button->setVisible(action->isVisible() && (isActive || isNeeded));
    }

    update();
}

void PropertyRow::setDraft(const std::optional<QString> &draft)
{
    m_draft = draft;
    m_failure.reset();
    Q_EMIT draftChanged(draft);
    showState();
}

// By value: a successful action gives this row a new property.
void PropertyRow::run(
    std::function<Result<>()> action) // NOLINT(performance-unnecessary-value-param)
{
    const std::optional<QString> draft = m_draft;
    setDraft(std::nullopt);
    if (const Result<> outcome = action(); !outcome) {
        setDraft(draft);
        m_failure = outcome.error();
    }
    if (!m_draft)
        showValue();
    showState();
}

bool PropertyRow::commit()
{
    if (m_draft)
        run([write = m_property.write, text = m_draft->toStdString()] { return write(text); });
    return !m_draft;
}

void PropertyRow::openLargeEditor()
{
    const std::optional<QString> draft = m_draft;
    setDraft(std::nullopt);
    auto *editor =
        new LargeEditor(m_property, draft ? draft->toStdString() : m_property.text, window());
    connect(editor, &QDialog::finished, this, [this, draft](int result) {
        setDraft(result == QDialog::Accepted ? std::nullopt : draft);
        showValue();
    });
    openDialog(editor);
}

QWidget *PropertyRow::editor() const
{
    if (!m_property.write)
        return nullptr;
    return m_property.choices.isEmpty() ? static_cast<QWidget *>(m_line) : m_choice;
}

QList<QWidget *> PropertyRow::tabStops() const
{
    return {m_line, m_choice};
}

bool PropertyRow::handleKey(QKeyEvent &event)
{
    switch (event.key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (isTooLongForCell() && m_expand->isVisible()) {
            openLargeEditor();
        } else if (!commit() && m_failure && m_failure->place) {
            const auto [start, length] =
                placeInText(m_line->text().toStdString(), *m_failure->place);
            m_line->setSelection(start, length);
        }
        return true;
    case Qt::Key_Escape:
        if (!m_draft)
            return false;
        setDraft(std::nullopt);
        showValue();
        return true;
    default:
        return false;
    }
}

bool PropertyRow::eventFilter(QObject *watched, QEvent *event)
{
    switch (event->type()) {
    case QEvent::ShortcutOverride: {
        // While nothing is typed, undo is the document's and not the cell's.
        const auto *key = static_cast<QKeyEvent *>(event);
        return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo) ? !m_draft
                                                                                    : false;
    }
    case QEvent::KeyPress: {
        auto &key = *static_cast<QKeyEvent *>(event);
        // Also on a drop-down, where passing by must not change the model; Space opens it.
        if ((key.key() == Qt::Key_Up || key.key() == Qt::Key_Down) &&
            !key.modifiers().testFlag(Qt::AltModifier)) {
            Q_EMIT stepRequested(key.key() == Qt::Key_Up ? -1 : 1);
            return true;
        }
        return watched == m_line && handleKey(key);
    }
    case QEvent::Wheel: // scrolling past a drop-down must not change the model
        event->ignore();
        return true;
    case QEvent::MouseButtonRelease:
        // A default is not the user's own text, so what is typed takes its place.
        if (watched == m_line && !m_property.isSet && !m_draft && !m_line->isReadOnly() &&
            !m_line->hasSelectedText())
            m_line->selectAll();
        return false;
    case QEvent::MouseButtonDblClick:
        if (m_line->isReadOnly() && !m_expand->isVisible() && m_open->isVisible()) {
            m_open->trigger();
            return true;
        }
        if (!isTooLongForCell() || !m_expand->isVisible())
            return false;
        openLargeEditor();
        return true;
    case QEvent::FocusOut:
        if (const Qt::FocusReason reason = static_cast<QFocusEvent *>(event)->reason();
            reason != Qt::PopupFocusReason && reason != Qt::ActiveWindowFocusReason &&
            reason != Qt::MenuBarFocusReason)
            commit();
        [[fallthrough]];
    case QEvent::FocusIn:
        showState();
        return false;
    default:
        return false;
    }
}

void PropertyRow::paintEvent(QPaintEvent * /*event*/)
{
    if (!m_property.isChanged)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(Theme::current().edited);
    painter.drawEllipse(QPointF(5, m_name->geometry().center().y() + 1), 3.5, 3.5);
}

void PropertyRow::enterEvent(QEnterEvent * /*event*/)
{
    showState();
}

void PropertyRow::leaveEvent(QEvent * /*event*/)
{
    showState();
}

} // namespace smith
