// A spreadsheet of one plane of a tensor. It reads the cells that are on screen and no others. It
// is no QTableView, whose rows and pixels are counted in 32 bits.
#pragma once

#include "core/transform/basic/cell_block.h"
#include "core/transform/basic/parameters.pb.h"

#include <QAbstractScrollArea>

class QLineEdit;

namespace smith {

class TensorGrid : public QAbstractScrollArea
{
    Q_OBJECT

public:
    struct Cell
    {
        std::uint64_t row = 0;
        std::uint64_t column = 0;
    };
    using Writer = std::function<Result<>(const proto::SetTensor::Cells &)>;

    TensorGrid();

    /// Keeps its place if the plane has the same size. Without a writer it is read-only.
    void showPlane(TensorData tensor, const PlaneChoice &choice, Writer writer,
                   std::vector<std::string> columnNames = {});
    /// Marks the cells that differ from these, which need the same shape. Call it before
    /// `showPlane`.
    void compareWith(std::optional<TensorData> old, bool showsBoth);
    void goTo(Cell cell, bool extendsSelection = false);
    QRect cellRect(Cell cell) const;

    /// Applies what is being typed, and returns whether nothing is left.
    bool commit();
    bool hasDraft() const;
    /// Ends the editing. Text that is not valid is dropped, and the result says why.
    Result<> leave();

Q_SIGNALS:
    /// The current cell and its value, or what went wrong.
    void reported(const smith::Result<std::string> &report);

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void scrollContentsBy(int dx, int dy) override;
    void keyPressEvent(QKeyEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    Cell pageSize() const;
    Cell cellAt(QPoint point) const;
    CellBlock selection() const;
    void syncScrollBars();
    void placeEditor();
    void reportCurrent();
    bool commitTo(CellBlock block);
    void step(std::int64_t rows, std::int64_t columns, bool extendsSelection);
    void selectAll();
    void edit(const std::optional<QString> &firstText);
    void closeEditor();
    void copy();
    void paste();
    bool write(const Result<proto::SetTensor::Cells> &cells);
    void paintHeaders(QPainter &painter, Cell end) const;
    QString columnTitle(std::uint64_t column) const;

    TensorData m_data;
    std::optional<TensorData> m_old;
    bool m_showsBoth = false;
    Plane m_plane;
    Dims m_columnDims;                      // of the axes that the columns run through
    std::vector<std::string> m_columnNames; // in place of numbers
    Writer m_writer;
    QLineEdit *m_editor;
    QSize m_cellSize{80, 22};
    int m_headerWidth = 40;
    Cell m_corner; // the first on screen
    Cell m_current;
    Cell m_anchor;
    bool m_isSyncing = false;
    Error m_lastError;
};

} // namespace smith
