// A picture in its own proportions, in the place of a chart.
#pragma once

#include "ui/charts/chart.h"

#include <QImage>

namespace smith {

class PictureChart : public Chart
{
public:
    PictureChart() { setAccessibleName("Picture"); }
    void setPicture(QImage picture);
    const QImage &picture() const { return m_picture; }

protected:
    void build() override {}
    void paintOver(QPainter &painter) override;

private:
    QImage m_picture;
};

} // namespace smith
