#include "ui/window/welcome_page.h"

#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QFileInfo>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QShortcut>
#include <QVBoxLayout>

namespace smith {

WelcomePage::WelcomePage() : m_recentTitle(plainLabel("Recent", "dim")), m_recent(new QListWidget)
{
    setObjectName("panel");
    auto *logo = new QLabel;
    logo->setPixmap(icon("logo").pixmap({72, 72}, devicePixelRatio()));
    QLabel *title = plainLabel("Onnxsmith");
    title->setFont(scaledFont(2.2, QFont::DemiBold));
    auto *browse = new QPushButton("Open a Model…");
    browse->setDefault(true);
    auto *sample = new QPushButton("Try the Sample");
    sample->setAutoDefault(true);
    m_recentTitle->setFont(scaledFont(0.92, QFont::DemiBold));
    m_recentTitle->setIndent(4);
    m_recent->setObjectName("recent");
    m_recent->setAccessibleName("Recent files");
    m_recent->setItemDelegate(new RowDelegate(m_recent));
    m_recent->setSelectionMode(QAbstractItemView::NoSelection);
    m_recent->viewport()->setAttribute(Qt::WA_Hover);
    m_recentTitle->setFixedWidth(460);
    m_recent->setFixedWidth(460);

    auto *buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(browse);
    buttons->addWidget(sample);
    buttons->addStretch();
    auto *layout = new QVBoxLayout(this);
    layout->setSpacing(8);
    layout->addStretch(2);
    layout->addWidget(logo, 0, Qt::AlignHCenter);
    layout->addWidget(title, 0, Qt::AlignHCenter);
    layout->addWidget(plainLabel("Open an ONNX model, or drop one on this window.", "dim"), 0,
                      Qt::AlignHCenter);
    layout->addSpacing(14);
    layout->addLayout(buttons);
    layout->addSpacing(24);
    layout->addWidget(m_recentTitle, 0, Qt::AlignHCenter);
    layout->addWidget(m_recent, 0, Qt::AlignHCenter);
    layout->addStretch(3);
    setFocusProxy(browse);

    const auto openCurrent = [this] {
        if (const QListWidgetItem *item = m_recent->currentItem())
            Q_EMIT fileRequested(item->data(Qt::AccessibleTextRole).toString());
    };
    connect(browse, &QPushButton::clicked, this, &WelcomePage::browseRequested);
    connect(sample, &QPushButton::clicked, this, &WelcomePage::sampleRequested);
    connect(m_recent, &QListWidget::clicked, this, openCurrent);
    new QShortcut(Qt::Key_Return, m_recent, openCurrent, Qt::WidgetShortcut);
}

void WelcomePage::showRecentFiles(const QStringList &paths)
{
    m_recent->clear();
    for (const QString &path : paths.mid(0, 6)) {
        auto *item = new QListWidgetItem(icon("model"), QFileInfo(path).fileName(), m_recent);
        item->setData(DetailRole, QFileInfo(path).path());
        item->setData(Qt::AccessibleTextRole, path);
        item->setData(ToneRole, static_cast<int>(RowTone::Link));
    }
    m_recent->setFixedHeight(m_recent->count() * RowDelegate::rowHeight(fontMetrics()));
    m_recent->setVisible(!paths.isEmpty());
    m_recentTitle->setVisible(!paths.isEmpty());
}

} // namespace smith
