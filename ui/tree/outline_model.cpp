#include "ui/tree/outline_model.h"

#include "core/base/text.h"
#include "ui/theme/categories.h"
#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QRegularExpression>

namespace smith {
namespace {

QVariant iconOfKind(OutlineItem::Kind kind)
{
    using enum OutlineItem::Kind;
    switch (kind) {
    case Model:
        return icon("model");
    case Module:
        return icon("module");
    case Subgraph:
        return icon("graph");
    case Function:
        return icon("function");
    case Input:
        return icon("input");
    case Output:
        return icon("output");
    case Weight:
    case WeightColumns:
    case Section:
    case Node:
        break;
    }
    return {};
}

QString sizeColumnOf(const OutlineItem &weight)
{
    if (weight.node != nullptr && !weight.node->is("Constant"))
        return weight.node->is("Identity") ? "alias" : "filled";
    return toQt(byteSize(weight.bytes)).replace(QRegularExpression("bytes?"), "B");
}

QVariant columnTitles(WeightOrder order, int role)
{
    using Column = WeightOrder::Column;
    const auto title = [&](const QString &text, Column column) {
        const bool isDescending = (column == Column::Size) != order.isReversed;
        return order.column != column ? text : QString(text + (isDescending ? " ↓" : " ↑"));
    };
    switch (role) {
    case Qt::DisplayRole:
        return title("Name", Column::Name);
    case TrailerRole:
        return title("Type", Column::Type);
    case LastColumnRole:
        return title("Size", Column::Size);
    case ToneRole:
        return static_cast<int>(RowTone::Dim);
    case Qt::ToolTipRole:
        return "Click a title to sort by it";
    default:
        return {};
    }
}

} // namespace

bool OutlineModel::setOutline(Outline outline)
{
    const auto placeOf = [](const OutlineItem &item) { return std::pair(item.key, item.row); };
    if (std::ranges::equal(outline.items, m_outline.items, {}, placeOf, placeOf)) {
        m_outline = std::move(outline);
        // Views repaint all that they show for a range.
        if (rowCount() > 0)
            Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, 0));
        return false;
    }
    beginResetModel();
    m_outline = std::move(outline);
    endResetModel();
    return true;
}

const OutlineItem &OutlineModel::itemAt(const QModelIndex &index) const
{
    return m_outline.items[index.isValid() ? index.internalId() : 0];
}

QModelIndex OutlineModel::indexOf(std::size_t item) const
{
    return item == 0 ? QModelIndex() : createIndex(m_outline.items[item].row, 0, item);
}

QModelIndex OutlineModel::index(int row, int column, const QModelIndex &parent) const
{
    if (row < 0 || row >= rowCount(parent) || column != 0)
        return {};
    return createIndex(row, 0, itemAt(parent).children[static_cast<std::size_t>(row)]);
}

QModelIndex OutlineModel::parent(const QModelIndex &child) const
{
    return indexOf(itemAt(child).parent);
}

int OutlineModel::rowCount(const QModelIndex &parent) const
{
    return static_cast<int>(itemAt(parent).children.size());
}

int OutlineModel::columnCount(const QModelIndex & /*parent*/) const
{
    return 1;
}

QVariant OutlineModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const OutlineItem &item = itemAt(index);
    if (role == EditedRole)
        return item.isEdited;
    if (role == BadgeRole)
        return item.severity ? QVariant(severityIcon(item.severity == Severity::Error))
                             : QVariant();
    if (item.kind == OutlineItem::Kind::Node)
        return nodeData(item, role);
    if (item.kind == OutlineItem::Kind::WeightColumns)
        return columnTitles(m_outline.weightOrder, role);
    switch (role) {
    case Qt::DisplayRole:
        return displayName(item.label);
    case Qt::DecorationRole:
        return iconOfKind(item.kind);
    case Qt::ToolTipRole:
        return item.kind == OutlineItem::Kind::Section
                   ? QString()
                   : asToolTip(displayName(item.label) + "  " + toQt(item.detail));
    case TrailerRole:
        return toQt(item.detail);
    case TellingRole:
        return qulonglong{item.tellingParts};
    case LastColumnRole:
        return item.kind == OutlineItem::Kind::Weight ? sizeColumnOf(item) : QString();
    case ToneRole:
        return static_cast<int>(item.parent == 0 ? RowTone::Heading : RowTone::Normal);
    default:
        return {};
    }
}

QVariant OutlineModel::nodeData(const OutlineItem &item, int role) const
{
    const Node &node = *item.node;
    switch (role) {
    case Qt::DisplayRole:
        return displayName(node.op());
    case DetailRole:
        return displayName(item.detail);
    case TellingRole:
        return qulonglong{item.tellingParts};
    case Qt::ToolTipRole:
        return asToolTip(displayName(node.name()));
    case Qt::AccessibleTextRole:
        return QString(displayName(node.op()) + " " + displayName(node.name()));
    case CategoryRole:
        return static_cast<int>(categoryOf(node.key()));
    default:
        return {};
    }
}

} // namespace smith
