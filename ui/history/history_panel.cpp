#include "ui/history/history_panel.h"

#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

namespace smith {

HistoryPanel::HistoryPanel(Document &document) : m_document(document)
{
    setObjectName("history");
    setAccessibleName("History");
    setItemDelegate(new RowDelegate(this));
    setUniformItemSizes(true);
    setTextElideMode(Qt::ElideMiddle);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(&document, &Document::modelChanged, this, &HistoryPanel::refresh);
    connect(&document, &Document::saved, this, &HistoryPanel::refresh);
    connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0)
            m_document.moveTo(static_cast<std::size_t>(row));
    });
    refresh();
}

void HistoryPanel::refresh()
{
    const QSignalBlocker blocker(this);
    const History &history = m_document.history();
    const auto steps = history.steps();
    while (std::cmp_greater(count(), steps.size()))
        delete takeItem(count() - 1);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const int row = static_cast<int>(index);
        if (row == count())
            addItem(QString());
        QListWidgetItem &entry = *item(row);
        const bool isSaved =
            steps[index].model == history.saved() && !m_document.storage().path.empty();
        entry.setText(toQt(steps[index].summary));
        entry.setData(IndentRole, 1);
        entry.setData(DetailRole, steps.size() == 1 ? "Your edits will be listed here." : "");
        entry.setData(TrailerRole, isSaved && steps.size() > 1 ? "on disk" : "");
        entry.setData(ToneRole, static_cast<int>(index > history.position() ? RowTone::Dim
                                                                            : RowTone::Normal));
    }
    setCurrentRow(static_cast<int>(history.position()));
}

} // namespace smith
