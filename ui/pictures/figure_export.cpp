#include "ui/pictures/figure_export.h"

#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QClipboard>
#include <QFileInfo>
#include <QMimeData>
#include <QSettings>

namespace smith {

FigureExport::FigureExport(GraphView &view, QSettings &settings, QWidget *parent)
    : QObject(parent), m_view(view), m_settings(settings), m_parent(parent)
{}

bool FigureExport::isReady() const
{
    const Ref<FigureDrawer> drawer = m_view.drawnFigure();
    return drawer && drawer->facts().cost &&
           drawer->facts().cost->model == m_view.document().model() && !m_job.isRunning();
}

void FigureExport::chooseFile()
{
    QStringList filters{"SVG pictures (*.svg)", "PNG pictures (*.png)", "PDF pictures (*.pdf)",
                        "Web pages (*.html)"};
    filters.move(
        std::max<qsizetype>(filters.indexOf(m_settings.value("picture/filter").toString()), 0), 0);
    const Document &document = m_view.document();
    askForNewFile(
        m_parent, "Export the figure",
        toPath(m_settings.value("picture/folder", pathText(document.storage().path.parent_path()))
                   .toString()),
        QFileInfo(document.title()).completeBaseName(), filters,
        [this](const Path &path, const QString &filter) {
            m_settings.setValue("picture/filter", filter);
            m_settings.setValue("picture/folder", pathText(path.parent_path()));
            saveTo(path);
        });
}

void FigureExport::saveTo(const Path &path)
{
    const Document &document = m_view.document();
    const Ref<FigureDrawer> shown = m_view.drawnFigure();
    if (putOff([this, path] { saveTo(path); }))
        return;
    m_job.start(
        [path, shown, model = m_view.shownModel(), storage = document.storage(),
         title = document.title().toStdString()](const Progress &progress) -> Result<> {
            // The name that was typed decides, and a model's own can never be written over.
            TRY_ASSIGN(const PictureFormat format, figureFormatOf(path));
            const Ref<FigureDrawer> drawer =
                format != PictureFormat::Html
                    ? shown
                    : std::make_shared<const FigureDrawer>(
                          shown->figure(), resolveFigure(shown->figure(), model, true),
                          shown->facts(), shown->drawn().scene->widths);
            TRY_ASSIGN(const std::string bytes, renderPicture(*drawer, format, title));
            TRY(progress.advance(0, 0));
            return writePicture(bytes, path, storage);
        },
        [this, path](const Result<> &written) {
            if (written)
                Q_EMIT m_view.document().announced("Exported " + pathText(path));
            else if (written.error().code != ErrorCode::Cancelled)
                tell(m_parent, "The figure was not exported", asSentence(written.error().message));
        });
}

// The click that asks for it may have just ended the typing of a change.
bool FigureExport::putOff(const std::function<void()> &action)
{
    const bool isDrawn = m_view.drawnFigure() && !m_view.isDrawing();
    if (!isDrawn)
        connect(&m_view, &GraphView::figureDrawn, this, action, Qt::SingleShotConnection);
    return !isDrawn;
}

void FigureExport::copy()
{
    if (putOff([this] { copy(); }))
        return;
    m_job.start(
        [drawer = m_view.drawnFigure()](const Progress &) {
            return std::pair(renderPicture(*drawer, PictureFormat::Png, {}),
                             renderPicture(*drawer, PictureFormat::Svg, {}));
        },
        [this](const auto &pictures) {
            auto *content = new QMimeData;
            if (pictures.first)
                content->setData("image/png", QByteArray::fromStdString(*pictures.first));
            content->setData("image/svg+xml",
                             QByteArray::fromStdString(pictures.second.value_or("")));
            QApplication::clipboard()->setMimeData(content);
            Q_EMIT m_view.document().announced(
                pictures.first
                    ? "Copied the picture"
                    : "Copied the picture as SVG only, since it is too large for a bitmap");
        });
}

} // namespace smith
