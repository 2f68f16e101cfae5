// The table of Error by Layer.
#pragma once

#include "core/runtime/compare/layer_errors.h"

#include <QAbstractTableModel>

namespace smith {

/// Without what PyTorch repeats in a name.
std::string shortNameOf(const LayerError &layer);

/// Whether it does more than hand an error on.
inline bool addsError(const LayerError &layer)
{
    return layer.ownError > 0 || layer.share > 0;
}

class LayerRows : public QAbstractTableModel
{
public:
    enum Column : std::uint8_t { Name, Error, OwnError, Share };

    using QAbstractTableModel::QAbstractTableModel;

    void setLayers(std::vector<LayerError> layers);
    /// Between the rows, as they are sorted, and the positions in that list.
    std::size_t layerAt(int row) const { return m_order[static_cast<std::size_t>(row)]; }
    QModelIndex indexOf(std::size_t layer) const;

    int rowCount(const QModelIndex &parent) const override;
    int columnCount(const QModelIndex &parent) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder direction) override;

private:
    void sortOrder();

    std::vector<LayerError> m_layers;
    std::vector<std::string> m_names;
    std::vector<std::uint64_t> m_tellingParts;
    std::vector<std::size_t> m_order;
    int m_sortedColumn = Name;
    Qt::SortOrder m_direction = Qt::AscendingOrder;
};

} // namespace smith
