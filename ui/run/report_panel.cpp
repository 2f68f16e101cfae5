#include "ui/run/report_panel.h"

#include "ui/charts/picture_chart.h"
#include "ui/theme/icons.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QListWidget>
#include <QPushButton>

namespace smith {

RunReport asOutdated(RunReport report)
{
    report.symbol = icon("info");
    report.headline =
        "Before the last edit: " + report.headline.left(1).toLower() + report.headline.mid(1);
    return report;
}

ReportPanel::ReportPanel(const QString &title, Document &document)
    : m_document(document),
      m_symbol(new QLabel),
      m_headline(new ElidedLabel),
      m_detail(wrappingLabel({}, "dim")),
      m_buttons(new QHBoxLayout),
      m_layout(new QVBoxLayout(this)),
      m_list(new QListWidget),
      m_content(new QHBoxLayout)
{
    setObjectName("panel");
    setAccessibleName(title);
    setAttribute(Qt::WA_StyledBackground);
    m_headline->setFont(scaledFont(1, QFont::DemiBold));
    m_detail->setContentsMargins(38, 0, 12, 4);
    m_detail->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_list->setAccessibleName(title + " list");
    m_list->setItemDelegate(new RowDelegate(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->viewport()->setAttribute(Qt::WA_Hover);
    m_list->setMinimumHeight(1);
    setFocusProxy(m_list);

    auto *header = new QHBoxLayout;
    header->setContentsMargins(16, 4, 6, 0);
    header->setSpacing(6);
    header->addWidget(m_symbol);
    header->addWidget(m_headline, 1);
    header->addLayout(m_buttons);
    m_buttons->setSpacing(0);
    m_layout->setContentsMargins({});
    m_layout->setSpacing(0);
    m_layout->setSizeConstraint(QLayout::SetNoConstraint);
    m_layout->addLayout(header);
    m_layout->addWidget(m_detail);
    m_layout->addLayout(m_content, 1);
    m_content->addWidget(m_list, 2);
    setMinimumHeight(1); // or the panel with the longest text would set the height of all

    connect(m_list, &QListWidget::itemSelectionChanged, this,
            [this] { choose(m_list->currentRow(), false); });
    for (const auto signal : {&QListWidget::clicked, &QListWidget::activated})
        connect(m_list, signal, this,
                [this](const QModelIndex &index) { choose(index.row(), true); });
}

void ReportPanel::showReport(RunReport report)
{
    m_report = std::move(report);
    showSymbol();
    showPicture();
    m_headline->setText(m_report.headline);
    m_detail->setText(m_report.detail);
    m_detail->setVisible(!m_report.detail.isEmpty());
    // The focus would otherwise go on to a field of the inspector, where a key changes the model.
    if (m_buttons->indexOf(focusWidget()) >= 0 && focusWidget()->hasFocus())
        setFocus();
    clearLayout(*m_buttons);
    for (const RunReport::Button &choice : m_report.buttons) {
        auto *button = new QPushButton(choice.text);
        button->setFlat(true);
        m_buttons->addWidget(button);
        connect(button, &QPushButton::clicked, this,
                [this, id = choice.command] { triggerCommand(*this, id); });
    }
    const QSignalBlocker blocker(m_list);
    m_list->clear();
    m_list->scrollToTop();
    for (const RunReport::Row &row : m_report.rows) {
        auto *item = new QListWidgetItem(row.symbol, row.text, m_list);
        item->setData(IndentRole, 1);
        item->setData(TrailerRole, row.trailer);
        item->setData(ToneRole, static_cast<int>(row.tone));
        item->setToolTip(asToolTip(row.text));
    }
}

void ReportPanel::showSymbol()
{
    m_symbol->setPixmap(m_report.symbol.pixmap(QSize(16, 16), devicePixelRatio()));
}

void ReportPanel::showPicture()
{
    if (m_picture == nullptr && !m_report.picture.isNull()) {
        m_picture = new PictureChart;
        m_picture->setAccessibleName("The given picture");
        m_picture->setToolTip("What the model got");
        m_picture->setMinimumSize(1, 1);
        m_content->insertWidget(0, m_picture, 1);
    }
    if (m_picture != nullptr) {
        m_picture->setPicture(m_report.picture);
        m_picture->setHidden(m_report.picture.isNull());
    }
}

void ReportPanel::setBody(QWidget *body)
{
    const bool hadFocus = m_list->hasFocus();
    m_content->addWidget(body, 1);
    setFocusProxy(body);
    body->show();
    if (hadFocus)
        setFocus();
    m_list->hide();
}

void ReportPanel::setOverlay(Ref<Overlay> overlay)
{
    m_overlay = std::move(overlay);
    if (isVisible())
        m_document.setOverlay(m_overlay);
}

void ReportPanel::step(int direction)
{
    if (const int count = m_list->count(); count > 0) {
        // The focus alone makes the first row current, though nobody has gone there.
        const int from =
            !m_list->selectedItems().isEmpty() ? m_list->currentRow() : (direction < 0 ? 0 : -1);
        m_list->setCurrentRow((from + direction + count) % count);
        choose(m_list->currentRow(), false);
    }
}

void ReportPanel::choose(int row, bool isActivated)
{
    if (row < 0 || std::cmp_greater_equal(row, m_report.rows.size()))
        return;
    const RunReport::Row chosen = m_report.rows[static_cast<std::size_t>(row)];
    if (chosen.selection)
        m_document.select(*chosen.selection);
    if (isActivated && !chosen.command.isEmpty())
        triggerCommand(*this, chosen.command);
}

void ReportPanel::showEvent(QShowEvent * /*event*/)
{
    m_document.setOverlay(m_overlay);
}

void ReportPanel::hideEvent(QHideEvent * /*event*/)
{
    if (m_document.overlay() == m_overlay)
        m_document.setOverlay(nullptr);
}

void ReportPanel::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange)
        showSymbol();
}

} // namespace smith
