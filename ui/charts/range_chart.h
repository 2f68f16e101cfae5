// The lowest and the highest value of each channel.
#pragma once

#include "core/model/tensor/profiles.h"
#include "ui/charts/chart.h"

namespace smith {

class RangeChart : public Chart
{
public:
    RangeChart();

    void setRanges(ChannelRanges ranges);
    const ChannelRanges &ranges() const { return m_ranges; }

protected:
    void build() override;
    void mouseMoveEvent(QMouseEvent *event) override;

private:
    ChannelRanges m_ranges;
    Interval m_whole;
};

} // namespace smith
