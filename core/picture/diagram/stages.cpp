#include "core/picture/diagram/stages.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/tensor_values.h"
#include "core/picture/diagram/convolution_units.h"

namespace smith {
namespace {

constexpr double pooledWhole = HUGE_VAL;

// 0 stands for what is not known.
struct FeatureMap
{
    double stride = 0;
    std::int64_t channels = 0;
    double widthFactor = 1; // the stride of the width over that of the height
    bool isSum = false;     // of two maps, as at the end of a residual block

    bool isSpatial() const { return stride > 0 && stride != pooledWhole; }
};

// The factor by which a Resize enlarges the height, or 0 if only its sizes tell.
double resizeFactor(const Diagram &diagram, const Diagram::Card &card)
{
    for (const Index input : card.inputs | std::views::drop(1)) {
        const Tensor *scales = input != noIndex ? diagram.values[input].constant.get() : nullptr;
        if (scales == nullptr || scales->proto().data_type() != onnx::TensorProto::FLOAT ||
            elementCount(scales->proto().dims()) != 4)
            continue;
        if (const auto values = readTensorValues(*scales))
            return elementAsDouble(*values->type, values->elements[2]);
    }
    return 0;
}

FeatureMap mapAfter(const Diagram &diagram, const Diagram::Card &card,
                    std::span<const FeatureMap> maps)
{
    if (card.node == nullptr)
        return {1};
    const Node &node = *card.node;
    const OperatorFacts &facts = factsOf(node.key());
    FeatureMap map;
    int spatialCount = 0;
    std::int64_t allChannels = 0;
    for (const Index input : facts.has(Trait::ReadsOnlyShape) ? Diagram::Indices() : card.inputs) {
        const FeatureMap read = input != noIndex ? maps[input] : FeatureMap();
        spatialCount += read.isSpatial() ? 1 : 0;
        allChannels += read.channels;
        if (!map.isSpatial() && read.stride > 0)
            map = read;
    }
    map.isSum = spatialCount == 2 && (node.is("Add") || node.is("Sum"));
    const auto stride = static_cast<double>(facts.has(Trait::SlidesWindow) ? strideOf(node) : 1);
    if (node.is("Resize") || node.is("Upsample")) {
        const double factor = resizeFactor(diagram, card);
        map.stride = factor > 0 ? map.stride / factor : 0;
    } else if ((facts.category == Category::Pool && !facts.has(Trait::SlidesWindow)) ||
               facts.has(Trait::Reduces) || facts.has(Trait::MultipliesMatrices) ||
               facts.has(Trait::Recurrent) || node.is("Flatten")) {
        map.stride = map.stride > 0 ? pooledWhole : 0;
    } else {
        const auto strides = attributeAs<std::vector<std::int64_t>>(node, "strides").value_or({});
        const double power = node.is("ConvTranspose") ? -1 : 1;
        map.stride *= std::pow(stride, power);
        if (facts.has(Trait::SlidesWindow) && !strides.empty())
            map.widthFactor *= std::pow(static_cast<double>(strides.back()) / stride, power);
    }
    if (const Tensor *kernel = kernelOf(diagram, card))
        map.channels = kernel->proto().dims(node.is("ConvTranspose") ? 1 : 0);
    else if (node.is("Concat"))
        map.channels = attributeAs<std::int64_t>(node, "axis") == 1 ? allChannels : 0;
    else if (facts.category == Category::Layer || node.is("Split") || node.is("Slice"))
        map.channels = 0;
    return map;
}

std::vector<FeatureMap> featureMapsOfCards(const Diagram &diagram)
{
    std::vector<FeatureMap> ofValues(diagram.values.size());
    std::vector<FeatureMap> ofCards;
    for (const Diagram::Card &card : diagram.cards) {
        ofCards.push_back(mapAfter(diagram, card, ofValues));
        for (const Index output : card.outputs) {
            if (output != noIndex)
                ofValues[output] = ofCards.back();
        }
    }
    return ofCards;
}

// An inverted residual block widens, filters and narrows again.
bool followsExpansion(std::span<const FeatureMap> maps, std::size_t place)
{
    const std::int64_t wide = maps[place].channels;
    const auto next = std::ranges::find_if(maps.subspan(place), [&](const FeatureMap &map) {
        return map.isSpatial() && map.channels != wide;
    });
    return maps[place - 2].channels != 0 && maps[place - 2].channels < wide &&
           maps[place - 1].channels == wide && next != maps.end() && next->channels < wide;
}

// The places where the resolution changes for good, or the sums get another width. Branches that
// visit other resolutions, as a feature pyramid's do, stay in one stage. `widths` counts the values
// that pass each place.
std::set<std::size_t> stageStarts(std::span<const FeatureMap> maps, std::span<const int> widths)
{
    constexpr std::size_t longestBlock = 12;
    std::vector<double> coarsestFrom(maps.size() + 1, 0);
    for (std::size_t place = maps.size(); place-- > 0;)
        coarsestFrom[place] =
            std::max(coarsestFrom[place + 1], maps[place].isSpatial() ? maps[place].stride : 0);
    std::set<std::size_t> starts;
    // A block may change its resolution halfway, and the stage starts with the block.
    const auto startBefore = [&](std::size_t place) {
        const std::size_t earliest = std::max(place - std::min(place, longestBlock),
                                              starts.empty() ? 0 : *starts.rbegin() + 1);
        if (earliest > place)
            return;
        const std::size_t cut =
            std::ranges::min(std::views::iota(earliest, place + 1) | std::views::reverse, {},
                             [&](std::size_t one) { return widths[one]; });
        starts.insert(cut > earliest && cut > 1 && widths[cut - 1] <= widths[cut] &&
                              followsExpansion(maps, cut)
                          ? cut - 1
                          : cut);
    };
    double coarsest = 0;
    double level = 0;
    bool hasTurned = false; // towards finer maps
    bool goesBack = false;  // to coarser ones after that
    std::int64_t sumWidth = 0;
    std::size_t lastSum = 0;
    for (std::size_t place = 0; place < maps.size(); ++place) {
        const FeatureMap &map = maps[place];
        if (map.stride == pooledWhole && coarsestFrom[place] == 0) {
            starts.insert(place);
            break;
        }
        if (!map.isSpatial())
            continue;
        coarsest = std::max(coarsest, map.stride);
        const double next = std::min(coarsest, coarsestFrom[place]);
        if (!hasTurned && coarsest == coarsestFrom.front() && map.stride < coarsest) {
            hasTurned = true;
            goesBack = !std::ranges::is_sorted(maps.subspan(place) |
                                                   std::views::filter(&FeatureMap::isSpatial),
                                               std::greater(), &FeatureMap::stride);
            starts.insert(place);
        } else if (hasTurned && goesBack) {
            if (next != level && widths[place] == 1)
                starts.insert(place);
        } else if (next != level) {
            sumWidth = 0;
            startBefore(place);
        } else if (map.isSum && !hasTurned && sumWidth != 0 &&
                   map.channels !=
                       sumWidth) { // The block that changes the width has no sum itself.
            starts.insert(lastSum + 1);
        }
        level = next;
        if (map.isSum) {
            sumWidth = map.channels;
            lastSum = place;
        }
    }
    return starts;
}

std::string describeStage(std::span<const FeatureMap> maps, bool isPastPeak)
{
    std::vector<FeatureMap> spatial(std::from_range,
                                    maps | std::views::filter(&FeatureMap::isSpatial));
    if (spatial.empty())
        return {};
    const auto written = [](double stride) {
        return stride >= 1 ? formatted("/{:.3g}", stride) : formatted("×{:.3g}", 1 / stride);
    };
    const FeatureMap last = spatial.back();
    const auto [finest, coarsest] = std::ranges::minmax(spatial, {}, &FeatureMap::stride);
    // A pyramid that ends at several resolutions has no one width.
    if (isPastPeak && finest.stride < last.stride)
        return written(finest.stride) + " to " + written(coarsest.stride);
    std::erase_if(spatial, [](const FeatureMap &map) { return map.channels == 0; });
    return (spatial.empty() ? "" : formatted("{} ch · ", spatial.back().channels)) +
           (coarsest.stride > last.stride ? written(coarsest.stride) + " to " : "") +
           (last.widthFactor == 1 ? written(last.stride)
                                  : formatted("H{} W{}", written(last.stride),
                                              written(last.stride * last.widthFactor)));
}

} // namespace

std::vector<Stage> stagesAmong(const Diagram &diagram, std::span<const Diagram::Member> members,
                               std::span<const int> widths)
{
    if (std::ranges::none_of(diagram.cards, [&](const Diagram::Card &card) {
            return kernelOf(diagram, card) != nullptr;
        }))
        return {};
    const std::vector<FeatureMap> ofCards = featureMapsOfCards(diagram);
    std::vector<FeatureMap> maps(members.size());
    for (const auto &[map, member] : std::views::zip(maps, members))
        diagram.forEachCard(member, [&](Index card) { map = ofCards[card]; });
    std::set<std::size_t> ends = stageStarts(maps, widths);
    ends.insert(members.size());
    std::vector<Stage> stages;
    std::size_t start = 0;
    for (const std::size_t end : ends) {
        const std::span inside = std::span(maps).subspan(start, end - start);
        // What comes before the first convolution belongs with it.
        if (end < members.size() && std::ranges::none_of(inside, &FeatureMap::channels))
            continue;
        const auto coarsestOf = [](std::span<const FeatureMap> some) {
            return std::ranges::fold_left(some, 0.0, [](double most, const FeatureMap &map) {
                return map.isSpatial() ? std::max(most, map.stride) : most;
            });
        };
        stages.push_back({end, describeStage(inside, coarsestOf(std::span(maps).first(start)) ==
                                                         coarsestOf(maps))});
        start = end;
    }
    // A transformer that starts with a convolution or two is no convolutional network.
    const bool isMostlyHead = stages.size() > 1 && stages.back().description.empty() &&
                              stages[stages.size() - 2].end * 3 < members.size();
    return stages.size() > 1 && !isMostlyHead ? stages : std::vector<Stage>();
}

double largestStride(const Diagram &diagram)
{
    double largest = 1;
    for (const FeatureMap &map : featureMapsOfCards(diagram)) {
        if (map.widthFactor != 1)
            return 1;
        largest = map.isSpatial() ? std::max(largest, map.stride) : largest;
    }
    return largest;
}

} // namespace smith
