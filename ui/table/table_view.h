// The table's cells, with a spreadsheet's keys: edit in place, fill down, copy and paste.
#pragma once

#include "ui/table/cell_properties.h"

#include <QPointer>
#include <QTableView>

class QLabel;
class QLineEdit;

namespace smith {

class TableView : public QTableView
{
    Q_OBJECT

public:
    TableView(Document &document, TableModel &model);

    /// The selected cells, or all if only one is. Only `Cells` takes a single cell by itself.
    void copy(TableFormat format);
    std::vector<int> selectedRowNumbers() const;
    /// Applies what is being typed, and returns whether nothing is left.
    bool commit();
    bool hasDraft() const;
    bool isEditing() const { return m_editor != nullptr; }
    /// Makes each column as wide as its title and its values, within reason.
    void fitColumns();

    void scrollTo(const QModelIndex &cell, ScrollHint hint = EnsureVisible) override;

Q_SIGNALS:
    /// How typed text would be read, or what went wrong.
    void reported(const smith::Result<std::string> &report);
    void editingEnded();

protected:
    bool event(QEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    void currentChanged(const QModelIndex &current, const QModelIndex &previous) override;
    void paintEvent(QPaintEvent *event) override;
    void updateGeometries() override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void beginEditing(const QString &firstText = {});
    void endEditing();
    void placeEditor();
    /// Of the names, which stay in view while the other columns scroll under them.
    int pinnedWidth() const;
    bool commitTo(const QModelIndexList &cells);
    void fillDown();
    void paste();
    void unset();
    bool write(const CellTexts &cells);

    Document &m_document;
    TableModel &m_model;
    QLabel *m_pinnedTitle;
    QPointer<QLineEdit> m_editor;
    QPersistentModelIndex m_edited;
};

} // namespace smith
