#include "ui/pictures/figure_panel.h"

#include "core/base/text.h"
#include "core/picture/figure/figure_file.h"
#include "ui/jobs/job_bar.h"
#include "ui/pictures/figure_files.h"
#include "ui/pictures/figure_marks_list.h"
#include "ui/theme/theme.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace smith {
namespace {

QLabel *panelHeading(const QString &text)
{
    QLabel *label = plainLabel(text);
    label->setFont(scaledFont(1, QFont::DemiBold));
    label->setContentsMargins(0, 6, 0, 0);
    return label;
}

QIcon swatchIcon(const QColor &color)
{
    QPixmap pixmap(32, 32);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(2, 2, 28, 28);
    return pixmap;
}

// Text that is being typed stays.
void showText(QLineEdit &field, const std::string &text)
{
    if (!field.isModified() && field.text() != toQt(text))
        field.setText(toQt(text));
}

} // namespace

FigurePanel::FigurePanel(FigureEditor &editor, QSettings &settings)
    : m_editor(editor),
      m_export(editor.view(), settings, this),
      m_name(new QLineEdit),
      m_marks(new FigureMarksList(editor)),
      m_state(new ReadingLabel)
{
    setObjectName("panel");
    setAccessibleName("Figure");
    auto *fields = new QWidget;
    auto *form = new QFormLayout(fields);
    form->setContentsMargins(12, 10, 12, 0);
    form->setSpacing(6);
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    addNameRow(*form);
    addSelectionRows(*form);
    form->addRow(m_marks);
    addPageRows(*form);
    addSwitches(*form);

    auto *scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setWidget(fields);
    fields->setObjectName("panel");

    auto *buttons = new QHBoxLayout;
    const auto addButton = [&](const QString &text, const std::function<void()> &run) {
        auto *button = new QPushButton(text);
        connect(button, &QPushButton::clicked, this, run);
        buttons->addWidget(button);
        return button;
    };
    addButton("Close", [this] { triggerCommand(*this, "figure"); });
    buttons->addStretch();
    m_exportButtons = {addButton("Copy", [this] { m_export.copy(); }),
                       addButton("Export…", [this] { m_export.chooseFile(); })};
    auto *bar = new JobBar(m_export.job());
    bar->setText("Drawing");
    m_state->setObjectName("figureState");
    auto *foot = new QVBoxLayout;
    foot->setContentsMargins(12, 4, 12, 10);
    foot->setSpacing(6);
    foot->addWidget(m_state);
    foot->addWidget(bar);
    foot->addLayout(buttons);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(scroll, 1);
    layout->addLayout(foot);

    connect(&editor, &FigureEditor::changed, this, &FigurePanel::refresh);
    connect(&editor.view(), &GraphView::figureDrawn, this, &FigurePanel::refresh);
    connect(&editor.view().document(), &Document::selectionChanged, this, &FigurePanel::refresh);
    connect(&m_export.job(), &Job::runningChanged, this, &FigurePanel::showState);
}

void FigurePanel::addNameRow(QFormLayout &form)
{
    m_name->setAccessibleName("Figure's name");
    m_name->setPlaceholderText("Name this figure");
    connect(m_name, &QLineEdit::returnPressed, this, &FigurePanel::save);
    m_readers.emplace_back(
        [this](const proto::Figure &) { showText(*m_name, m_editor.savedName().toStdString()); });
    auto *saving = new QPushButton("Save");
    saving->setToolTip("Save the figure beside the model");
    connect(saving, &QPushButton::clicked, this, &FigurePanel::save);
    auto *others = new QPushButton("Open…");
    connect(others, &QPushButton::clicked, this, [this, others] {
        QMenu &menu = newContextMenu(this);
        for (const QString &name : savedFigureNames(m_editor.view().document().storage().path))
            menu.addAction(asMenuText(name), this, [this, name] { open(name); });
        menu.addSeparator();
        menu.addAction("&New Figure", this, [this] {
            m_name->setModified(false);
            m_editor.startOver();
        });
        menu.popup(others->mapToGlobal(others->rect().bottomLeft()));
    });
    auto *row = new QHBoxLayout;
    row->addWidget(m_name, 1);
    row->addWidget(saving);
    row->addWidget(others);
    form.addRow(row);
}

bool FigurePanel::hasName() const
{
    return !m_name->text().trimmed().isEmpty();
}

QLineEdit *FigurePanel::remarkField(FigureEditor::RemarkKind kind, const QString &placeholder)
{
    auto *field = new QLineEdit;
    field->setPlaceholderText(placeholder);
    // A click elsewhere ends the typing before the selection changes.
    connect(field, &QLineEdit::editingFinished, this, [this, field, kind] {
        if (!field->isModified())
            return;
        field->setModified(false);
        m_editor.setRemark(kind, m_subject, field->text().trimmed().toStdString());
    });
    m_readers.emplace_back([this, field, kind](const proto::Figure &) {
        field->setEnabled(!m_subject.empty());
        showText(*field, m_editor.remarkOn(kind, m_subject));
    });
    return field;
}

void FigurePanel::addSelectionRows(QFormLayout &form)
{
    QLabel *heading = panelHeading({});
    form.addRow(heading);
    auto *buttons = new QHBoxLayout;
    buttons->setSpacing(4);
    for (const auto &[text, run] :
         std::initializer_list<std::pair<const char *, void (FigureEditor::*)()>>{
             {"Highlight", &FigureEditor::toggleHighlight},
             {"Hide", &FigureEditor::hideSelection},
             {"Group", &FigureEditor::groupSelection},
             {"Only This", &FigureEditor::keepOnlySelection}}) {
        QAction *action = m_selectionActions.emplace_back(new QAction(text, this));
        connect(action, &QAction::triggered, &m_editor, run);
        auto *button = new QToolButton;
        button->setDefaultAction(action);
        button->setObjectName("framed");
        button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        buttons->addWidget(button);
    }
    m_selectionActions.front()->setCheckable(true);
    form.addRow(buttons);
    form.addRow("&Label", m_label = remarkField(FigureEditor::RemarkKind::Label, "Your own title"));
    QLineEdit *note = remarkField(FigureEditor::RemarkKind::Note, "Words beside it");
    note->setAccessibleName("Note");
    form.addRow("&Note", note);

    auto *colors = new QHBoxLayout;
    colors->setSpacing(0);
    for (const auto &[name, code] : figureColors) {
        auto *button = new QToolButton;
        button->setIcon(swatchIcon(QColor(toQt(code))));
        button->setAccessibleName(toQt(name));
        button->setToolTip(toQt(name));
        button->setCheckable(true);
        button->setFixedWidth(26);
        connect(button, &QToolButton::clicked, this, [this, name](bool isOn) {
            m_editor.setRemark(FigureEditor::RemarkKind::Color, m_subject,
                               std::string(isOn ? name : ""));
        });
        m_readers.emplace_back([this, button, name](const proto::Figure &) {
            button->setEnabled(!m_subject.empty());
            button->setChecked(m_editor.remarkOn(FigureEditor::RemarkKind::Color, m_subject) ==
                               name);
        });
        colors->addWidget(button);
    }
    colors->addStretch();
    form.addRow("Colour", colors);

    m_readers.emplace_back([this, heading](const proto::Figure &) {
        heading->setText(m_subject.empty() ? "Select cards to mark them" : "The selection");
        for (QAction *action : std::as_const(m_selectionActions))
            action->setEnabled(!m_subject.empty());
        m_selectionActions.front()->setChecked(m_editor.isSelectionHighlighted());
        m_selectionActions[2]->setEnabled(m_editor.view().document().selection().nodes.size() > 1);
    });
}

QComboBox *FigurePanel::choice(const QStringList &items,
                               const std::function<int(const proto::Figure &)> &read,
                               const std::function<void(proto::Figure &, int)> &write)
{
    auto *box = new QComboBox;
    box->addItems(items);
    connect(box, &QComboBox::activated, this, [this, write](int index) {
        m_editor.change([&](proto::Figure &figure) { write(figure, index); });
    });
    m_readers.emplace_back(
        [box, read](const proto::Figure &figure) { box->setCurrentIndex(read(figure)); });
    return box;
}

void FigurePanel::addPageRows(QFormLayout &form)
{
    using Figure = proto::Figure;
    form.addRow(panelHeading("The page"));
    const auto addText = [&](const QString &title, const QString &placeholder,
                             const std::function<std::string(const Figure &)> &read,
                             const std::function<void(Figure &, const std::string &)> &write) {
        auto *field = new QLineEdit;
        field->setPlaceholderText(placeholder);
        field->setAccessibleName(QString(title).remove('&'));
        connect(field, &QLineEdit::editingFinished, this, [this, field, write] {
            if (!field->isModified())
                return;
            Figure next = *m_editor.figure();
            write(next, field->text().trimmed().toStdString());
            if (const Result<> checked = checkFigure(next); !checked)
                return m_state->showReading(Failure(checked.error()));
            field->setModified(false);
            m_editor.change([&](Figure &figure) { figure = next; });
            showState();
        });
        m_readers.emplace_back(
            [field, read](const Figure &figure) { showText(*field, read(figure)); });
        form.addRow(title, field);
    };
    addText(
        "&Caption", "A line below the figure",
        [this](const Figure &figure) {
            const Ref<FigureDrawer> drawer = m_editor.view().drawnFigure();
            return figure.has_caption() || !drawer ? figure.caption() : drawer->caption();
        },
        [](Figure &figure, const std::string &text) { figure.set_caption(text); });
    addText("&Width", "Any; or 17cm, 3.3in, 800px", &Figure::width,
            [](Figure &figure, const std::string &text) { figure.set_width(text); });
    addText(
        "PNG scale", "1", [](const Figure &figure) { return formatted("{:g}", figure.scale()); },
        [](Figure &figure, const std::string &text) {
            figure.set_scale(text.empty() ? 1 : toQt(text).replace(',', '.').toDouble());
        });
    form.addRow("&Direction",
                choice({"Down, in columns", "Right, in rows"}, &Figure::direction,
                       [](Figure &figure, int index) {
                           figure.set_direction(static_cast<Figure::Direction>(index));
                       }));
    form.addRow("Colour &by",
                choice({"Kind", "Kind, with a legend", "Share of parameters", "Share of MACs"},
                       &Figure::color_by, [](Figure &figure, int index) {
                           figure.set_color_by(static_cast<Figure::Coloring>(index));
                       }));
}

void FigurePanel::addSwitches(QFormLayout &form)
{
    using Figure = proto::Figure;
    auto *grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    const auto add = [&](const QString &text, const std::function<bool(const Figure &)> &read,
                         const std::function<void(Figure &, bool)> &write) {
        auto *box = new QCheckBox(text);
        connect(box, &QCheckBox::clicked, this, [this, write](bool isOn) {
            m_editor.change([&](Figure &figure) { write(figure, isOn); });
        });
        m_readers.emplace_back(
            [box, read](const Figure &figure) { box->setChecked(read(figure)); });
        grid->addWidget(box, grid->count() / 2, grid->count() % 2);
    };
    add("Shapes", std::not_fn(&Figure::no_shapes),
        [](Figure &figure, bool isOn) { figure.set_no_shapes(!isOn); });
    add("Weights", std::not_fn(&Figure::no_weights),
        [](Figure &figure, bool isOn) { figure.set_no_weights(!isOn); });
    add("Attributes", &Figure::attributes, &Figure::set_attributes);
    add("Names", &Figure::names, &Figure::set_names);
    add("Every node", &Figure::every_node, &Figure::set_every_node);
    add(
        "Repeats once",
        [this](const Figure &figure) {
            const Ref<FigureDrawer> drawer = m_editor.view().drawnFigure();
            return figure.has_repeats_once() || !drawer ? figure.repeats_once()
                                                        : drawer->drawn().repeatsOnce;
        },
        &Figure::set_repeats_once);
    add("Dark", &Figure::dark, &Figure::set_dark);
    add("Transparent", &Figure::transparent, &Figure::set_transparent);
    add(
        "Fold to fit", [](const Figure &figure) { return figure.expand().empty(); },
        [](Figure &figure, bool isOn) {
            figure.clear_expand();
            if (!isOn)
                figure.add_expand("modules");
        });
    form.addRow(grid);
}

void FigurePanel::focusLabel()
{
    m_label->setFocus();
    m_label->selectAll();
}

void FigurePanel::refresh()
{
    if (!m_editor.view().showsFigure())
        return;
    m_subject = m_editor.selectionNames();
    for (const auto &read : m_readers)
        read(*m_editor.figure());
    m_marks->refresh();
    showState();
}

void FigurePanel::showState()
{
    for (QWidget *button : std::as_const(m_exportButtons))
        button->setEnabled(m_export.isReady());
    const Ref<FigureDrawer> &drawer = m_editor.view().drawnFigure();
    if (!drawer)
        return;
    const auto &unmatched = drawer->content().unmatched;
    const QSizeF size = pictureSize(*drawer, PictureFormat::Svg) / 96 * 2.54;
    const QSize pixels = pictureSize(*drawer, PictureFormat::Png).toSize();
    if (!unmatched.empty())
        m_state->showNote(
            toQt(formatted("{} no longer found: {}", counted(unmatched.size(), "name"),
                           printable(elided(joined(unmatched | std::views::keys, ", "), 80)))),
            "warning");
    else if (!drawer->drawn().misfit.empty())
        m_state->showNote(asSentence(drawer->drawn().misfit), "warning");
    else
        m_state->showNote(toQt(formatted("{:.1f} × {:.1f} cm; as PNG, {} × {} pixels", size.width(),
                                         size.height(), pixels.width(), pixels.height())),
                          "dim");
}

void FigurePanel::open(const QString &name)
{
    m_name->setModified(false);
    const Result<> opened =
        figurePath(m_editor.view().document().storage().path, name)
            .and_then(readFigure)
            .and_then([&](const proto::Figure &figure) { return m_editor.load(figure, name); });
    if (!opened)
        tell(this, "The figure did not open as it was saved", asSentence(opened.error().message));
}

void FigurePanel::save()
{
    // This applies what is being typed.
    if (QWidget *field = focusWidget(); field != nullptr && field != m_name)
        field->clearFocus();
    const Storage &storage = m_editor.view().document().storage();
    const QString name = m_name->text().trimmed();
    const Result<Path> path = figurePath(storage.path, name);
    if (!path) {
        m_name->setFocus();
        return m_state->showReading(Failure(path.error()));
    }
    const auto write = [this, name, path = *path] {
        Document &document = m_editor.view().document();
        if (const Result<> written = writeFigure(m_editor.storedFigure(), path, document.storage());
            !written)
            return tell(this, "The figure was not saved", asSentence(written.error().message));
        m_editor.setSavedName(name);
        m_name->setModified(false);
        Q_EMIT document.announced("Saved the figure as " + pathText(path));
    };
    if (name == m_editor.savedName() || !savedFigureNames(storage.path).contains(name))
        write();
    else
        askEither(this, "Replace the figure " + name + "?",
                  "This model has a saved figure of that name.",
                  {{"&Keep It", [] {}}, {"&Replace It", write}});
}

} // namespace smith
