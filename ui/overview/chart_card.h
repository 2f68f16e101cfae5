// One chart of the overview, under its title, with a choice of what it measures.
#pragma once

#include "core/analysis/overview.h"
#include "ui/document/document.h"

#include <QFrame>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QVBoxLayout;

namespace smith {

class BarChart;

/// A frame with a title, to which content is added.
class Card : public QFrame
{
public:
    explicit Card(const QString &title);

protected:
    QLabel *heading;
    QHBoxLayout *header;
    QVBoxLayout *content;
};

class ChartCard : public Card
{
public:
    enum class Unit : std::uint8_t { Operators, Count, Bytes, Seconds };
    struct Series
    {
        QString name;
        Unit unit = Unit::Count;
        Portions portions;
    };

    ChartCard(const QString &title, Document &document);

    /// `model` is the snapshot that they are of.
    void setSeries(Ref<Model> model, std::vector<Series> series);
    void setMessage(const QString &message);

private:
    void showSeries();
    void choose(std::size_t index);

    Document &m_document;
    Ref<Model> m_model;
    std::vector<Series> m_series;
    QComboBox *m_measure;
    BarChart *m_chart;
};

} // namespace smith
