// Shows an Outline in a tree view. An index's internal id is the item's number.
#pragma once

#include "ui/tree/outline.h"

#include <QAbstractItemModel>

namespace smith {

class OutlineModel : public QAbstractItemModel
{
public:
    using QAbstractItemModel::QAbstractItemModel;

    const Outline &outline() const { return m_outline; }
    /// Returns whether the rows differ, in which case the model was reset.
    bool setOutline(Outline outline);
    QModelIndex indexOf(std::size_t item) const;

    QModelIndex index(int row, int column, const QModelIndex &parent = {}) const override;
    QModelIndex parent(const QModelIndex &child) const override;
    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;

private:
    const OutlineItem &itemAt(const QModelIndex &index) const;
    QVariant nodeData(const OutlineItem &item, int role) const;

    Outline m_outline;
};

} // namespace smith
