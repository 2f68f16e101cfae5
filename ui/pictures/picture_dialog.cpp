#include "ui/pictures/picture_dialog.h"

#include "core/base/text.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "ui/canvas/painter_surface.h"
#include "ui/jobs/job_bar.h"
#include "ui/theme/theme.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QGridLayout>
#include <QMimeData>
#include <QPainter>
#include <QPushButton>
#include <QSettings>

namespace smith {
namespace {

enum PicturePart : std::uint8_t { WholeGraph, CurrentView, SelectedNodes };

enum PictureGroups : std::uint8_t { AsOnCanvas, ModulesOpen, AllOpen, AllFolded };

constexpr std::array<std::pair<const char *, bool SceneOptions::*>, 4> pictureDetails{
    {{"&Attributes", &SceneOptions::showsAttributes},
     {"W&eights", &SceneOptions::showsWeights},
     {"&Names", &SceneOptions::showsNames},
     {"E&very node", &SceneOptions::showsEveryNode}}};

// The scene of the canvas's graph, or of some of its nodes.
Result<Ref<Scene>> sceneForPicture(const Ref<Scene> &shown,
                                   const std::optional<std::vector<RecordId>> &nodes, int groups,
                                   const SceneOptions &options)
{
    Ref<Diagram> diagram = shown->diagram;
    if (nodes) {
        TRY_ASSIGN(diagram, diagramOfNodes(diagram->model, locateNodes(*diagram->model, *nodes)));
    }
    if (options.showsEveryNode != !diagram->whole)
        diagram = diagram->whole ? diagram->whole : collapsedDiagram(diagram);
    OpenGroups open = groups == AllOpen
                          ? allGroups(*diagram)
                          : (groups == ModulesOpen ? moduleGroups(*diagram) : OpenGroups());
    if (groups == AsOnCanvas) {
        // One group alone would be one card, which nobody means.
        open = nodes ? initialGroups(*diagram) : shown->open;
        keepShown(*shown->diagram, shown->arrangement, *diagram, open);
    }
    return buildScene(diagram, open, options, shown->widths);
}

QComboBox *choiceOf(const char *name, const QStringList &items, int current)
{
    auto *box = new QComboBox;
    box->setObjectName(name);
    box->addItems(items);
    box->setCurrentIndex(std::clamp(current, 0, box->count() - 1));
    return box;
}

} // namespace

PictureDialog::PictureDialog(GraphView &view, QSettings &settings, QWidget *parent)
    : QDialog(parent),
      m_view(view),
      m_settings(settings),
      m_part(choiceOf("part", {"The whole graph", "The view", "The selection"},
                      view.document().selection().nodes.size() > 1 ? SelectedNodes : WholeGraph)),
      m_format(choiceOf("format", {"PNG", "SVG", "PDF"}, settings.value("picture/format").toInt())),
      m_theme(choiceOf("theme", {"Light", "Dark"}, Theme::current().isDark ? 1 : 0)),
      m_groups(
          choiceOf("groups", {"As on the canvas", "Modules open", "All open", "All folded"}, 0)),
      m_direction(
          choiceOf("direction", {"Down", "Right"}, view.options().flow == Flow::LeftRight ? 1 : 0)),
      m_scale(new QDoubleSpinBox),
      m_transparent(new QCheckBox("T&ransparent background")),
      m_note(new ReadingLabel),
      m_preview(new QLabel)
{
    setWindowTitle("Export a picture");
    m_scale->setRange(0.1, 16);
    m_scale->setSuffix(" ×");
    m_scale->setButtonSymbols(QAbstractSpinBox::NoButtons);
    m_scale->setValue(settings.value("picture/scale", 2).toDouble());
    m_transparent->setChecked(settings.value("picture/transparent").toBool());
    m_note->setAlignment(Qt::AlignTop);
    m_note->setMinimumSize(fontMetrics().averageCharWidth() * 36, fontMetrics().height() * 4);
    auto *bar = new JobBar(m_job);
    bar->setText("Drawing");
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_copy = buttons->addButton("&Copy", QDialogButtonBox::ActionRole);
    m_save = buttons->addButton("&Save…", QDialogButtonBox::AcceptRole);

    m_preview->setObjectName("preview");
    m_preview->setAccessibleName("Preview");
    m_preview->setFixedSize(300, 340);
    m_preview->setAlignment(Qt::AlignCenter);
    auto *form = new QFormLayout;
    form->setSpacing(10);
    form->addRow("&What", m_part);
    form->addRow("&Groups", m_groups);
    form->addRow("&Direction", m_direction);
    auto *details = new QGridLayout;
    for (int place = 0; const auto &[title, option] : pictureDetails) {
        auto *box = m_details[static_cast<std::size_t>(place)] = new QCheckBox(title);
        box->setChecked(view.options().*option);
        connect(box, &QCheckBox::toggled, this, &PictureDialog::chooseSubject);
        details->addWidget(box, place / 2, place % 2);
        ++place;
    }
    form->addRow("Show", details);
    form->addRow("&Format", m_format);
    form->addRow("&Theme", m_theme);
    form->addRow("Sca&le", m_scale);
    form->addRow(QString(), m_transparent);
    form->addRow(QString(), m_note);
    auto *layout = new QGridLayout(this);
    layout->setContentsMargins(20, 20, 20, 16);
    layout->setSpacing(16);
    layout->addWidget(m_preview, 0, 0);
    layout->addLayout(form, 0, 1);
    layout->addWidget(bar, 1, 0, 1, 2);
    layout->addWidget(buttons, 2, 0, 1, 2);
    m_save->setDefault(true); // only once it is in the dialog

    for (const QComboBox *box : {m_part, m_groups, m_direction})
        connect(box, &QComboBox::currentIndexChanged, this, &PictureDialog::chooseSubject);
    connect(m_format, &QComboBox::currentIndexChanged, this, &PictureDialog::check);
    connect(m_theme, &QComboBox::currentIndexChanged, this, &PictureDialog::showPreview);
    connect(m_scale, &QDoubleSpinBox::valueChanged, this, &PictureDialog::check);
    connect(m_copy, &QPushButton::clicked, this, &PictureDialog::copy);
    connect(buttons, &QDialogButtonBox::accepted, this, &PictureDialog::save);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    chooseSubject();
}

PictureStyle PictureDialog::style() const
{
    return {static_cast<PictureFormat>(m_format->currentIndex()), m_theme->currentIndex() == 1,
            m_transparent->isChecked(), m_scale->value()};
}

void PictureDialog::chooseSubject()
{
    m_subject.reset();
    check();
    const Document &document = m_view.document();
    // The view is what it is.
    const bool isLaidOutAnew = m_part->currentIndex() != CurrentView;
    m_groups->setEnabled(isLaidOutAnew);
    m_direction->setEnabled(isLaidOutAnew);
    SceneOptions options{m_direction->currentIndex() == 1 ? Flow::LeftRight : Flow::TopDown};
    for (const auto &[box, detail] : std::views::zip(m_details, pictureDetails)) {
        box->setEnabled(isLaidOutAnew);
        options.*detail.second = box->isChecked();
    }
    m_job.start(
        [part = m_part->currentIndex(), groups = m_groups->currentIndex(), options,
         shown = m_view.scene(), view = m_view.camera().area(m_view.viewSize()),
         nodes = document.selection().nodes, overlay = m_view.document().overlay(),
         analyses = document.analyses()](const Progress &progress) -> Result<Subject> {
            const Ref<Model> &model = shown->diagram->model;
            TRY_ASSIGN(const Ref<Scene> scene,
                       part == CurrentView
                           ? shown
                           : sceneForPicture(
                                 shown, part == SelectedNodes ? std::optional(nodes) : std::nullopt,
                                 groups, options));
            TRY_ASSIGN(const Assessment assessment, analyses->assessmentOf(model, progress));
            Marks marks = assessmentMarks(*scene, &assessment);
            if (overlay)
                addOverlay(*scene, *overlay, marks);
            return Subject{scene, marks, part == CurrentView ? view : paintedBounds(*scene, marks)};
        },
        [this](Result<Subject> subject) {
            m_subject = std::move(subject);
            check();
            showPreview();
        });
}

void PictureDialog::check()
{
    const auto size = m_subject.value_or(Failure(Error{})).and_then([&](const Subject &subject) {
        return checkPictureSize(subject.area.size(), style()).transform([&] {
            const QSizeF pixels = subject.area.size() * m_scale->value();
            return formatted("{} × {} pixels",
                             grouped(static_cast<std::uint64_t>(std::ceil(pixels.width()))),
                             grouped(static_cast<std::uint64_t>(std::ceil(pixels.height()))));
        });
    });
    m_note->showReading(size);
    if (size)
        setTone(*m_note, "dim");
    m_copy->setEnabled(size.has_value());
    m_save->setEnabled(size.has_value());
}

void PictureDialog::showPreview()
{
    m_preview->clear();
    if (!m_subject || !*m_subject)
        return;
    const Subject &subject = **m_subject;
    const QSizeF size = m_preview->size() - QSize(16, 16);
    const double scale = std::min(
        1.0, subject.area.size().scaled(size, Qt::KeepAspectRatio).width() / subject.area.width());
    const Theme &theme = style().isDark ? Theme::dark() : Theme::light();
    QPixmap pixmap((subject.area.size() * scale * devicePixelRatio()).toSize().expandedTo({1, 1}));
    pixmap.setDevicePixelRatio(devicePixelRatio());
    pixmap.fill(canvasColor(theme));
    QPainter painter(&pixmap);
    PainterSurface surface(painter, subject.area, scale);
    paintScene(surface, *subject.scene, subject.marks, theme, subject.area, scale);
    painter.end();
    m_preview->setPixmap(pixmap);
}

void PictureDialog::render(const std::function<Result<>(const std::string &)> &store,
                           const std::function<void(const std::string &)> &done)
{
    m_settings.setValue("picture/format", m_format->currentIndex());
    m_settings.setValue("picture/scale", m_scale->value());
    m_settings.setValue("picture/transparent", m_transparent->isChecked());
    m_copy->setEnabled(false);
    m_save->setEnabled(false);
    m_job.start(
        [subject = **m_subject, chosen = style(),
         store](const Progress &progress) -> Result<std::string> {
            TRY_ASSIGN(std::string bytes,
                       renderPicture(*subject.scene, subject.marks, subject.area, chosen));
            TRY(progress.advance(0, 0));
            TRY(store(bytes));
            return bytes;
        },
        [this, done](const Result<std::string> &bytes) {
            check();
            if (!bytes) {
                m_note->showReading(bytes);
                return;
            }
            done(*bytes);
            accept();
        });
}

void PictureDialog::save()
{
    const QString extension = m_format->currentText().toLower();
    const Document &document = m_view.document();
    askForNewFile(
        this, "Save the picture",
        toPath(m_settings.value("picture/folder", pathText(document.storage().path.parent_path()))
                   .toString()),
        QFileInfo(document.title()).completeBaseName(),
        {QString("%1 pictures (*.%2)").arg(m_format->currentText(), extension)},
        [this](const Path &path, const QString &) { saveTo(path); });
}

void PictureDialog::saveTo(const Path &path)
{
    // The name that was typed decides, and a model's own can never be written over.
    const auto format = pictureFormatOf(path);
    if (!format) {
        m_note->showReading(Failure(format.error()));
        return;
    }
    m_format->setCurrentIndex(static_cast<int>(*format));
    m_settings.setValue("picture/folder", pathText(path.parent_path()));
    render([path, storage = m_view.document().storage()](
               const std::string &bytes) { return writePicture(bytes, path, storage); },
           [this, path](const std::string &) {
               Q_EMIT m_view.document().announced("Exported " + pathText(path));
           });
}

void PictureDialog::copy()
{
    render([](const std::string &) { return Result<>(); },
           [this, format = style().format](const std::string &bytes) {
               auto *content = new QMimeData;
               content->setData(std::array{"image/png", "image/svg+xml",
                                           "application/pdf"}[static_cast<std::size_t>(format)],
                                QByteArray::fromStdString(bytes));
               if (format == PictureFormat::Svg)
                   content->setText(toQt(bytes));
               QApplication::clipboard()->setMimeData(content);
               Q_EMIT m_view.document().announced("Copied the picture");
           });
}

} // namespace smith
