#include "ui/run/layer_rows.h"

#include "ui/document/overlay.h"
#include "ui/widgets/elision.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QRegularExpression>

namespace smith {
namespace {

double numberIn(const LayerError &layer, int column)
{
    return std::array{layer.relativeError, layer.ownError,
                      layer.share}[static_cast<std::size_t>(column - LayerRows::Error)];
}

QVariant alignmentOf(int column)
{
    return QVariant::fromValue((column == LayerRows::Name ? Qt::AlignLeft : Qt::AlignRight) |
                               Qt::AlignVCenter);
}

} // namespace

// PyTorch's exporter names each list twice, as in /stage3/stage3.2/Conv.
std::string shortNameOf(const LayerError &layer)
{
    static const QRegularExpression idle(R"(^/|(?<=/)([^/]+)/(?=\1\.))");
    return toQt(layer.label).remove(idle).toStdString();
}

void LayerRows::setLayers(std::vector<LayerError> layers)
{
    beginResetModel();
    m_layers = std::move(layers);
    m_names.assign_range(m_layers | std::views::transform(shortNameOf));
    m_tellingParts = tellingParts(std::vector<std::string_view>(std::from_range, m_names));
    sortOrder();
    endResetModel();
}

QModelIndex LayerRows::indexOf(std::size_t layer) const
{
    return index(static_cast<int>(std::ranges::find(m_order, layer) - m_order.begin()), Name);
}

int LayerRows::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int LayerRows::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : Share + 1;
}

QVariant LayerRows::data(const QModelIndex &index, int role) const
{
    const std::size_t position = layerAt(index.row());
    const LayerError &layer = m_layers[position];
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Name)
            return toQt(m_names[position]);
        return index.column() == Error || addsError(layer)
                   ? toQt(percentText(numberIn(layer, index.column())))
                   : "–";
    case Qt::ToolTipRole:
        return asToolTip(
            displayName(layer.op) + "  " +
            toQt(formatted("{}\nLargest difference: {:.2g}{}", layer.label, layer.largestError,
                           layer.cosine ? formatted("\nCosine: {:.6f}", *layer.cosine) : "")));
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case ToneRole:
        return static_cast<int>(addsError(layer) ? RowTone::Normal : RowTone::Dim);
    case TellingRole:
        return qulonglong{m_tellingParts[position]};
    default:
        return {};
    }
}

QVariant LayerRows::headerData(int section, Qt::Orientation /*orientation*/, int role) const
{
    if (role == Qt::DisplayRole)
        return QStringList{"Node", "Error", "Own", "Share"}.value(section);
    if (role == Qt::ToolTipRole)
        return QStringList{"Sorts in the order of the data",
                           "How far its result is from the old one",
                           "The same, if it is given the old model's values",
                           "Its estimated part in the error of the outputs"}
            .value(section);
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

void LayerRows::sort(int column, Qt::SortOrder direction)
{
    Q_EMIT layoutAboutToBeChanged();
    m_sortedColumn = column;
    m_direction = direction;
    const std::vector<std::size_t> former = m_order;
    sortOrder();
    for (const QModelIndex &old : persistentIndexList())
        changePersistentIndex(
            old,
            indexOf(former[static_cast<std::size_t>(old.row())]).siblingAtColumn(old.column()));
    Q_EMIT layoutChanged();
}

// By name means in the order of the data.
void LayerRows::sortOrder()
{
    m_order.assign_range(std::views::iota(0UZ, m_layers.size()));
    std::ranges::stable_sort(m_order, {}, [this](std::size_t position) {
        const double key = m_sortedColumn <= Name ? static_cast<double>(position)
                                                  : numberIn(m_layers[position], m_sortedColumn);
        return m_direction == Qt::AscendingOrder ? key : -key;
    });
}

} // namespace smith
