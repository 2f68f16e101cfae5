// The part of a SizeFitting that says what the nodes need of the open sizes, whatever their
// numbers.
#include "core/analysis/inference/size_fitting.h"
#include "core/analysis/inference/types.h"
#include "core/base/text.h"

#include <set>

namespace smith {
namespace {

using FoundNeed = proto::InferenceReply::SizeNeed;

std::optional<std::int64_t> valueAt(const Expr &size, std::int64_t number)
{
    return size.valueWith([number](std::string_view) { return number; });
}

// Says which numbers fit, given whether each from 0 on does. Empty if all do, or none.
std::string describeFitting(const std::vector<bool> &fits)
{
    const std::size_t half = fits.size() / 2;
    const auto large = fits | std::views::drop(half);
    if (std::ranges::all_of(large, std::identity()))
        return {};
    if (std::ranges::none_of(large, std::identity())) {
        const auto last = std::ranges::find_last(fits, true).begin() - fits.begin();
        if (std::cmp_equal(last, fits.size()))
            return {};
        return formatted("{} {}",
                         std::ranges::count(fits, true) == 1 ? "must be" : "must be at most", last);
    }
    for (std::size_t period = 2; period <= half / 2; ++period) {
        if (!std::ranges::equal(large | std::views::drop(period),
                                large | std::views::take(half - period)))
            continue;
        const std::size_t multiple = ((half / period) + 1) * period;
        const auto count =
            static_cast<std::size_t>(std::ranges::count(large | std::views::take(period), true));
        const auto allFit = [&](std::size_t first) {
            return std::ranges::all_of(fits | std::views::drop(first) | std::views::take(count),
                                       std::identity());
        };
        if (count == 1 && fits[multiple])
            return period == 2 ? "must be even" : formatted("must be a multiple of {}", period);
        if (allFit(multiple) || allFit(multiple + 1 - count))
            return formatted("must be a multiple of {}, or up to {} {}", period, count - 1,
                             allFit(multiple) ? "more" : "less");
        break;
    }
    std::vector<std::string> examples;
    for (std::size_t number = 2; examples.size() < 3 && number < fits.size(); ++number) {
        if (fits[number])
            examples.push_back(std::to_string(number));
    }
    return "fits only at some numbers, such as " + joined(examples, ", ");
}

} // namespace

bool SizeFitting::Demand::isMetAt(std::int64_t number) const
{
    const auto [first, second] = std::pair(valueAt(left, number), valueAt(right, number));
    return first == second || (broadcasts && (first == 1 || second == 1));
}

// A number on one side may be of any size, so only demands with the name on both sides count.
std::map<std::string, std::vector<const SizeFitting::Demand *>> SizeFitting::demandsByName() const
{
    std::map<std::string, std::vector<const Demand *>> byName;
    for (const Demand &one : m_demands) {
        if (const std::set<std::string> names = one.left.names();
            one.node != 0 && names.size() == 1 && names == one.right.names())
            byName[*names.begin()].push_back(&one);
    }
    return byName;
}

std::vector<SizeFitting::Impossibility> SizeFitting::findImpossibleSizes() const
{
    constexpr std::int64_t largestTried = 8192;
    std::vector<Impossibility> found;
    for (const auto &[name, demands] : demandsByName()) {
        std::vector<std::size_t> ruledOut(demands.size());
        const auto fits = [&](std::int64_t number) {
            const auto unmet = std::ranges::find_if(
                demands, [&](const Demand *one) { return !one->isMetAt(number); });
            if (unmet != demands.end())
                ++ruledOut[static_cast<std::size_t>(unmet - demands.begin())];
            return unmet == demands.end();
        };
        if (std::ranges::any_of(std::views::iota(1Z, largestTried + 1) | std::views::reverse, fits))
            continue;
        const Demand &worst = *demands[static_cast<std::size_t>(std::ranges::max_element(ruledOut) -
                                                                ruledOut.begin())];
        found.push_back(
            {worst.node, formatted("it needs the sizes {} and {} to fit together, and the model "
                                   "runs at no {} from 1 to {}",
                                   sizeText(worst.left), sizeText(worst.right), printable(name),
                                   grouped(largestTried))});
    }
    return found;
}

// The name has to be on one side only, though perhaps within a minimum, as where a mask is sliced.
// Whether it has to equal the other side is tried at a few numbers.
std::optional<SizeFitting::Tie> SizeFitting::tieIn(const Demand &demand, const std::string &name)
{
    const bool isOnLeft = demand.left.names().contains(name);
    if (isOnLeft == demand.right.names().contains(name))
        return std::nullopt;
    const Expr &own = isOnLeft ? demand.left : demand.right;
    Tie tie{isOnLeft ? demand.right : demand.left};
    for (const std::size_t spread : {7UZ, 31UZ}) {
        const auto numberFor = [spread](std::string_view other) {
            return static_cast<std::int64_t>(3 + (std::hash<std::string_view>{}(other) % spread));
        };
        const std::int64_t wanted = tie.value.valueWith(numberFor).value_or(0);
        const auto fits = [&](std::int64_t number) {
            return own.valueWith([&](std::string_view other) {
                return other == name ? number : numberFor(other);
            }) == wanted;
        };
        if (!fits(wanted) || fits(wanted - 1))
            return std::nullopt;
        tie.isLeast = fits(wanted + 1);
    }
    return tie;
}

std::map<std::size_t, SizeFitting::Tie> SizeFitting::findTies() const
{
    std::map<std::size_t, Tie> ties;
    const std::function<bool(const Expr &, std::size_t)> restsOn = [&](const Expr &value,
                                                                       std::size_t size) {
        return std::ranges::any_of(value.names(), [&](const std::string &name) {
            const auto place = m_places.find(name);
            return place == m_places.end() || place->second == size ||
                   (ties.contains(place->second) && restsOn(ties.at(place->second).value, size));
        });
    };
    for (const Demand &one : m_demands) {
        std::set<std::string> names = one.left.names();
        names.merge(one.right.names());
        // Of two equal sizes, N2 follows N.
        for (const std::string &name : names | std::views::reverse) {
            const auto place = m_places.find(name);
            const auto tie = place != m_places.end() && !ties.contains(place->second)
                                 ? tieIn(one, name)
                                 : std::nullopt;
            if (tie && !restsOn(tie->value, place->second))
                ties.emplace(place->second, *tie);
        }
    }
    return ties;
}

// A size of 1 meets any demand by broadcasting, so fitting alone may leave a tied size at that.
void SizeFitting::followTies()
{
    const std::map<std::size_t, Tie> ties = findTies();
    for (bool hasChanged = true; hasChanged;) {
        hasChanged = false;
        for (const auto &[size, tie] : ties) {
            const std::int64_t number = valueOf(tie.value).value_or(m_sizes[size]);
            if (!m_request.open_size(static_cast<int>(size)).is_settled() &&
                number != m_sizes[size]) {
                m_sizes[size] = number;
                hasChanged = true;
            }
        }
    }
}

std::vector<FoundNeed> SizeFitting::findNeeds() const
{
    constexpr std::size_t numbersTried = 4096;
    std::vector<FoundNeed> needs;
    for (const auto &[size, tie] : findTies()) {
        FoundNeed &need = needs.emplace_back();
        need.set_size(static_cast<std::uint32_t>(size));
        need.set_is_tied(true);
        need.set_sentence((tie.isLeast ? "is at least " : "is ") + sizeText(tie.value));
        for (const std::string &name : tie.value.names())
            need.add_source(static_cast<std::uint32_t>(m_places.at(name)));
    }
    for (const auto &[name, demands] : demandsByName()) {
        std::vector<bool> fits(numbersTried);
        for (std::size_t number = 1; number < numbersTried; ++number)
            fits[number] = std::ranges::all_of(demands, [&](const Demand *one) {
                return one->isMetAt(static_cast<std::int64_t>(number));
            });
        if (const std::string sentence = describeFitting(fits);
            !sentence.empty() && m_places.contains(name)) {
            needs.emplace_back().set_size(static_cast<std::uint32_t>(m_places.at(name)));
            needs.back().set_sentence(sentence);
        }
    }
    return needs;
}

} // namespace smith
