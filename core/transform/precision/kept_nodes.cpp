#include "core/transform/precision/kept_nodes.h"

#include "core/base/text.h"
#include "core/model/summary.h"

namespace smith {

std::string labelIn(const Model &model, RecordId node, const std::string &laterLabel)
{
    const std::vector<NodePath> found = locateNodes(model, std::array{node});
    return found.empty() ? laterLabel : nodeLabel(model, found.front());
}

Report describeKept(const Model &model, const PrecisionSummary &summary, bool ofWeights)
{
    constexpr std::size_t mostNamed = 3;
    const auto label = [&](const PrecisionSummary::Kept &one) {
        return labelIn(model, one.node, one.label);
    };
    Report report;
    for (const auto &[cause, kept] : summary.kept) {
        const bool areWeights = ofWeights || cause == stays::asInput;
        const char *kind = cause == stays::asInterface ? "value" : (areWeights ? "weight" : "node");
        report.push_back(
            remark(formatted("{} kept, since {}: {}{}", counted(kept.size(), kind), cause,
                             joined(kept | std::views::take(mostNamed), ", ", label),
                             kept.size() > mostNamed ? " and more" : "")));
    }
    return report;
}

} // namespace smith
