#include "ui/pictures/figure_marks_list.h"

#include "core/base/text.h"
#include "ui/theme/icons.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QHeaderView>
#include <QKeyEvent>

namespace smith {

FigureMarksList::FigureMarksList(FigureEditor &editor) : m_editor(editor)
{
    setAccessibleName("Marks");
    setColumnCount(2);
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setFrameShape(QFrame::NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setMinimumSectionSize(24);
    header()->resizeSection(1, 28);
    connect(
        this, &QTreeWidget::clicked, this,
        [this](const QModelIndex &index) {
            if (index.column() == 1)
                removeRow(index.row());
        },
        Qt::QueuedConnection);
}

void FigureMarksList::removeRow(int row)
{
    if (row >= 0 && std::cmp_less(row, m_removers.size()))
        m_editor.change(auto(m_removers[static_cast<std::size_t>(row)]));
}

void FigureMarksList::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Delete)
        removeRow(currentIndex().row());
    else
        QTreeWidget::keyPressEvent(event);
}

void FigureMarksList::add(const QString &title, const FigureNameList &names,
                          std::function<void(proto::Figure &)> remove)
{
    const std::string subject = names.size() == 1 ? names.front() : counted(names.size(), "node");
    auto *row = new QTreeWidgetItem(
        this, {title + ": " +
               displayName(subject.substr(subject.starts_with(groupPrefix) ||
                                                  subject.starts_with(valuePrefix)
                                              ? subject.find(':') + 1
                                              : 0))});
    row->setToolTip(0, asToolTip(row->text(0)));
    row->setIcon(1, icon("close"));
    row->setToolTip(1, "Remove (Delete)");
    m_removers.push_back(std::move(remove));
    const Ref<FigureDrawer> drawer = m_editor.view().drawnFigure();
    for (const auto &[name, message] :
         drawer ? drawer->content().unmatched : decltype(FigureContent::unmatched)()) {
        if (std::ranges::contains(names, name)) {
            row->setIcon(0, icon("warning"));
            row->setToolTip(0, asToolTip(asSentence(message)));
        }
    }
}

void FigureMarksList::refresh()
{
    using Figure = proto::Figure;
    constexpr int mostSingleRows = 20;
    clear();
    m_removers.clear();
    Figure figure = *m_editor.figure();
    if (!figure.select().empty())
        add("Only", {std::from_range, figure.select()}, &Figure::clear_select);
    using Names = google::protobuf::RepeatedPtrField<std::string> *(Figure::*)();
    for (const auto &[title, field] : std::initializer_list<std::pair<const char *, Names>>{
             {"Hidden", &Figure::mutable_hide}, {"Highlighted", &Figure::mutable_highlight}}) {
        const auto &names = *(figure.*field)();
        if (names.size() > mostSingleRows)
            add(title, {std::from_range, names},
                [field](Figure &changed) { (changed.*field)()->Clear(); });
        for (int place = 0; place < names.size() && names.size() <= mostSingleRows; ++place)
            add(title, {names[place]},
                [field, place](Figure &changed) { (changed.*field)()->DeleteSubrange(place, 1); });
    }
    using Remarks = FigureEditor::Remarks *(Figure::*)();
    for (const auto &[title, field] : std::initializer_list<std::pair<const char *, Remarks>>{
             {"Group “%1”", &Figure::mutable_group},
             {"Colour %1", &Figure::mutable_color},
             {"Label “%1”", &Figure::mutable_label},
             {"Note “%1”", &Figure::mutable_note}}) {
        for (int place = 0; const Figure::Remark &remark : *(figure.*field)()) {
            add(QString(title).arg(displayName(elided(remark.text(), 24))),
                {std::from_range, remark.nodes()},
                [field, place](Figure &changed) { (changed.*field)()->DeleteSubrange(place, 1); });
            ++place;
        }
    }
    constexpr int mostRowsInView = 5;
    setVisible(topLevelItemCount() > 0);
    setFixedHeight(
        (std::max(sizeHintForRow(0), 0) * std::min(topLevelItemCount(), mostRowsInView)) + 2);
}

} // namespace smith
