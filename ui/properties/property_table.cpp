#include "ui/properties/property_table.h"

#include "ui/theme/theme.h"
#include "ui/widgets/pager.h"

#include <QApplication>
#include <QResizeEvent>
#include <QVBoxLayout>

namespace smith {

PropertyTable::PropertyTable() : m_layout(new QVBoxLayout(this)), m_pager(new Pager)
{
    m_layout->addWidget(m_pager);
    connect(m_pager, &Pager::aboutToTurn, this, &PropertyTable::commit);
    connect(m_pager, &Pager::turned, this, [this] { showPage(false); });
    m_layout->setContentsMargins({});
    m_layout->setSpacing(0);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void PropertyTable::showProperties(const Selection &subject, std::vector<Property> properties)
{
    const bool isSameSubject = subject == std::exchange(m_subject, subject);
    // More than any operator has parameters, and few enough to make in no time.
    constexpr std::size_t rowsPerPage = 25;
    const std::size_t first = m_pager->first();
    m_properties = std::move(properties);
    m_pager->setItems(m_properties.size(), rowsPerPage);
    if (!isSameSubject)
        m_pager->showItem(0);
    showPage(isSameSubject && first == m_pager->first());
}

void PropertyTable::showPage(bool keepsRows)
{
    std::vector<std::optional<Property>> pending(std::from_range,
                                                 m_properties | std::views::take(m_pager->end()) |
                                                     std::views::drop(m_pager->first()));
    m_areValuesBelow = m_areValuesBelow && keepsRows;
    const auto fill = [&](PropertyRow *row, std::optional<Property> &property) {
        Property taken = std::exchange(property, std::nullopt).value_or(Property());
        const std::optional<QString> draft = draftOf(taken.name);
        row->showProperty(std::move(taken), draft);
    };

    for (PropertyRow *row : std::exchange(m_rows, {})) {
        const auto match =
            std::ranges::find_if(pending, [&](const std::optional<Property> &property) {
                return keepsRows && property && property->name == row->objectName();
            });
        if (match != pending.end()) {
            m_rows.push_back(row);
            fill(row, *match);
            continue;
        }
        // Emptied first, since losing the focus would apply its draft.
        row->disconnect(this);
        row->showProperty({}, std::nullopt);
        if (row->isAncestorOf(QApplication::focusWidget()))
            setFocus();
        row->hide();
        row->deleteLater();
    }
    for (std::optional<Property> &property : pending) {
        if (property)
            fill(addRow(), property);
    }
    layOutColumns();
}

PropertyRow *PropertyTable::addRow()
{
    auto *row = new PropertyRow;
    m_rows.push_back(row);
    m_layout->addWidget(row);
    connect(row, &PropertyRow::draftChanged, this,
            [this, row](const std::optional<QString> &text) { setDraft(row->objectName(), text); });
    connect(row, &PropertyRow::stepRequested, this,
            [this, row](int direction) { step(row, direction); });
    return row;
}

void PropertyTable::setDraft(const QString &name, const std::optional<QString> &text)
{
    std::erase_if(m_drafts, [&](const Draft &draft) {
        return draft.name == name && draft.subject == m_subject;
    });
    if (text)
        m_drafts.push_back({m_subject, name, *text});
}

std::optional<QString> PropertyTable::draftOf(const QString &name) const
{
    for (const Draft &draft : m_drafts) {
        if (draft.name == name && draft.subject == m_subject)
            return draft.text;
    }
    return std::nullopt;
}

void PropertyTable::commit()
{
    // A copy, since each edit refreshes the rows.
    for (PropertyRow *row : std::vector(m_rows))
        row->commit();
}

void PropertyTable::discardDrafts(std::size_t count)
{
    m_drafts.erase(m_drafts.begin(), m_drafts.begin() + static_cast<std::ptrdiff_t>(
                                                            std::min(count, m_drafts.size())));
}

QList<QWidget *> PropertyTable::tabStops() const
{
    QList<QWidget *> stops;
    for (const PropertyRow *row : m_rows)
        stops += row->tabStops();
    return stops;
}

bool PropertyTable::focusEditor(const QString &name)
{
    const auto named = static_cast<std::size_t>(
        std::ranges::find(m_properties, name, &Property::name) - m_properties.begin());
    if (named < m_properties.size() && (named < m_pager->first() || named >= m_pager->end())) {
        m_pager->showItem(named);
        showPage(false);
    }
    // Without a name, the first that is set is likelier to be meant than a default.
    const auto set = std::ranges::find_if(
        m_properties, [](const Property &one) { return one.isSet && one.write; });
    const QString wanted =
        named == m_properties.size() && set != m_properties.end() ? set->name : name;
    auto row = std::ranges::find_if(m_rows, [&](const PropertyRow *one) {
        return one->objectName() == wanted && one->editor() != nullptr;
    });
    if (row == m_rows.end())
        row = std::ranges::find_if(m_rows, &PropertyRow::editor);
    if (row == m_rows.end())
        return false;
    (*row)->editor()->setFocus(Qt::TabFocusReason);
    return true;
}

void PropertyTable::step(PropertyRow *from, int direction)
{
    for (auto index = (std::ranges::find(m_rows, from) - m_rows.begin()) + direction;
         index >= 0 && index < std::ssize(m_rows); index += direction) {
        if (QWidget *editor = m_rows[static_cast<std::size_t>(index)]->editor()) {
            editor->setFocus(Qt::TabFocusReason);
            return;
        }
    }
}

void PropertyTable::resizeEvent(QResizeEvent *event)
{
    if (event->size().width() == event->oldSize().width())
        return;
    m_areValuesBelow = false;
    layOutColumns();
}

// All rows have one line or all have two, and an edit never takes them back to one.
void PropertyTable::layOutColumns()
{
    int name = 0;
    int value = 0;
    for (const PropertyRow *row : m_rows) {
        name = std::max(name, row->nameWidth());
        value = std::max(value, row->valueWidth());
    }
    m_areValuesBelow = m_areValuesBelow || name + value + PropertyRow::marginWidth() > width() ||
                       std::ranges::any_of(m_properties, [](const Property &property) {
                           return !property.summary.isEmpty();
                       });
    for (PropertyRow *row : m_rows)
        row->arrange(m_areValuesBelow ? std::nullopt : std::optional(name));
}

} // namespace smith
