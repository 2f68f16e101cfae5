#include "ui/window/manual_window.h"

#include "ui/theme/theme.h"

#include <QFile>
#include <QHBoxLayout>
#include <QListWidget>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>

namespace smith {
namespace {

QString manualFile(const QString &path)
{
    QFile file(":/manual/" + path);
    return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

class ManualPage : public QTextBrowser
{
public:
    ManualPage()
    {
        setAccessibleName("Page");
        setOpenLinks(false);

        document()->setDocumentMargin(24);
    }

    void showPage(const QString &name, const QString &section)
    {
        // Qt leaves the backslash of an escaped bar in a table's code, so a bar that needs none
        // stands in.
        setMarkdown(manualFile("docs/" + name).replace("\\|", "∣"));
        QTextCursor cursor(document());
        QTextBlock start = document()->begin();
        cursor.beginEditBlock();
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            restyle(block, cursor);
            static const QRegularExpression punctuation(R"([^\w -])");
            if (block.blockFormat().headingLevel() > 0 &&
                block.text().toLower().remove(punctuation).replace(' ', '-') == section)
                start = block;
        }
        cursor.endEditBlock();
        // From the end, so that the heading arrives at the top of the view.
        moveCursor(QTextCursor::End);
        setTextCursor(QTextCursor(start));
    }

    // Qt would scale a picture without smoothing it.
    QVariant loadResource(int type, const QUrl &name) override
    {
        constexpr int pictureWidth = 680;
        QImage picture(":/manual/docs/" + name.path());
        if (type != QTextDocument::ImageResource || picture.width() <= pictureWidth)
            return picture;
        picture = picture.scaledToWidth(qRound(pictureWidth * devicePixelRatio()),
                                        Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatio());
        return picture;
    }

private:
    static void restyle(const QTextBlock &block, QTextCursor &cursor)
    {
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        format.setTopMargin(format.headingLevel() > 1 ? 22 : format.topMargin());
        cursor.setPosition(block.position());
        cursor.setBlockFormat(format);
        for (QTextLayout::FormatRange range : block.textFormats()) {
            if (range.format.fontFixedPitch() || format.hasProperty(QTextFormat::BlockCodeLanguage))
                range.format.setFont(codeFont());
            if (range.format.isAnchor())
                range.format.setForeground(Theme::current().accent);
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(block.position() + range.start + range.length,
                               QTextCursor::KeepAnchor);
            cursor.setCharFormat(range.format);
        }
    }
};

QWidget *makeManualWindow(QWidget *parent)
{
    auto *window = new QWidget(parent, Qt::Window);
    window->setObjectName("manualWindow");
    window->setWindowTitle("Onnxsmith Manual");
    window->resize(1000, 680);
    for (const QKeySequence &keys :
         {QKeySequence(Qt::Key_Escape), QKeySequence(Qt::CTRL | Qt::Key_W)})
        window->addAction("Close", keys, window, &QWidget::close);
    auto *contents = new QListWidget;
    contents->setAccessibleName("Contents");
    contents->setFixedWidth(230);
    contents->setSpacing(2);
    // The README's table is the one list of the pages. It has three columns.
    static const QRegularExpression link(R"(\[([^\]]+)\]\(docs/([\w-]+\.md)\))");
    const QStringList rows =
        manualFile("README.md").split('\n').filter(QRegularExpression(R"(^\| \[)"));
    for (int column = 1; column <= 3; ++column) {
        for (const QString &row : rows) {
            for (const QRegularExpressionMatch &match :
                 link.globalMatch(row.section('|', column, column))) {
                const QString title =
                    manualFile("docs/" + match.captured(2)).section('\n', 0, 0).mid(2);
                (new QListWidgetItem(title, contents))->setData(Qt::UserRole, match.captured(2));
            }
        }
    }
    auto *page = new ManualPage;
    auto *layout = new QHBoxLayout(window);
    layout->setContentsMargins({});
    layout->setSpacing(1);
    layout->addWidget(contents);
    layout->addWidget(page);

    QObject::connect(contents, &QListWidget::currentItemChanged, page,
                     [page](const QListWidgetItem *item) {
                         page->showPage(item->data(Qt::UserRole).toString(), {});
                     });
    QObject::connect(page, &QTextBrowser::anchorClicked, page, [page, contents](const QUrl &url) {
        for (int row = 0; row < contents->count(); ++row) {
            if (contents->item(row)->data(Qt::UserRole) == url.path())
                contents->setCurrentRow(row);
        }
        if (url.hasFragment() && url.isRelative())
            page->showPage(contents->currentItem()->data(Qt::UserRole).toString(), url.fragment());
    });
    contents->setCurrentRow(0);
    return window;
}

} // namespace

void showManual(QWidget *parent)
{
    auto *window = parent->findChild<QWidget *>("manualWindow");
    if (window == nullptr)
        window = makeManualWindow(parent);
    window->show();
    window->activateWindow();
}

} // namespace smith
