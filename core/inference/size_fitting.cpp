#include "core/inference/size_fitting.h"

#include "core/operators/operator_facts.h"

namespace smith {

SizeFitting::SizeFitting(const proto::WorkerRequest &request)
{
    for (const auto &size : request.open_size()) {
        m_places.emplace(size.name(), m_sizes.size());
        m_sizes.push_back(size.value());
        m_isSettled.push_back(size.is_settled());
    }
}

void SizeFitting::demand(const Expr &left, const Expr &right, bool broadcasts)
{
    if (left != right && left.isKnown() && right.isKnown())
        m_demands.push_back({left, right, broadcasts});
}

void SizeFitting::demandBroadcast(const Shape &a, const Shape &b, std::size_t skipped)
{
    for (const auto &[left, right] :
         std::views::zip(a | std::views::reverse, b | std::views::reverse) |
             std::views::drop(skipped)) {
        if (left != Expr(1) && right != Expr(1))
            demand(left, right, true);
    }
}

void SizeFitting::addDemandsOf(const Operation &operation)
{
    const Shape *first = operation.input(0).shape;
    if (first == nullptr || first->empty())
        return;
    const OperatorFacts &facts = factsOf(operation.op);
    const OpKey like =
        facts.details.shapedLike != OpKey() ? facts.details.shapedLike : operation.op;
    const Shape *second = operation.input(facts.details.secondOperand).shape;
    const bool hasSecond = second != nullptr && !second->empty();

    if (facts.has(Trait::Elementwise) || like == "Concat") {
        const auto joinedAxis = normalAxis(operation.integer("axis", 0), first->size());
        for (const Operand &other : operation.inputs | std::views::drop(1)) {
            if (other.shape != nullptr && like != "Concat")
                demandBroadcast(*first, *other.shape, 0);
            for (std::size_t axis = 0; like == "Concat" && other.shape != nullptr &&
                                       axis < std::min(first->size(), other.shape->size());
                 ++axis)
                demand((*first)[axis], (axis == joinedAxis ? *first : *other.shape)[axis]);
        }
    } else if (const auto axis = normalAxis(operation.integer("axis", 0), first->size());
               like == "Gather" && axis) {
        const Shape indices = operation.list({}, 1).value_or(Shape());
        if (!indices.empty())
            demand(
                maximum((*first)[*axis], std::ranges::fold_left(indices, Expr(0),
                                                                [](const Expr &a, const Expr &b) {
                                                                    return maximum(a, b);
                                                                }) +
                                             1),
                (*first)[*axis]);
    } else if (operation.attribute("K") != nullptr) {
        demand(first->back(), operation.integer("K", 0));
    } else if (facts.has(Trait::MultipliesMatrices) && hasSecond) {
        const auto inner = [&](const Shape &shape, bool isLast) {
            return shape[shape.size() - (isLast || shape.size() < 2 ? 1 : 2)];
        };
        demand(inner(*first, operation.integer("transA", 0) == 0),
               inner(*second, operation.integer("transB", 0) != 0));
        demandBroadcast(*first, *second, 2);
    } else if (facts.has(Trait::Convolves) && hasSecond && first->size() > 2 &&
               second->size() > 2) {
        demand(operation.integer("channels_last", 0) != 0 ? first->back() : (*first)[1],
               like == "ConvTranspose" ? second->front()
                                       : (*second)[1] * operation.integer("group", 1));
    } else if (facts.has(Trait::Recurrent) && hasSecond && like.domain.empty()) {
        demand(first->back(), second->back());
    } else if (facts.category == Category::Normalization && hasSecond) {
        if (facts.has(Trait::PerSample) && first->size() > 1 && like.name != "GroupNormalization" &&
            like.domain.empty())
            demand((*first)[1], second->front());
        else if (!facts.has(Trait::PerSample))
            demandBroadcast(*first, *second, 0);
    } else if (const auto target = like == "Reshape" ? operation.list("shape", 1) : std::nullopt) {
        demand(productOf(*first), productOf(reshaped(operation, first, *target)));
    }
}

std::optional<std::int64_t> SizeFitting::valueOf(const Expr &size,
                                                 std::vector<std::size_t> *used) const
{
    return size.valueWith([&](std::string_view name) -> std::int64_t {
        const auto place = m_places.find(name);
        if (place == m_places.end())
            return 1;
        if (used != nullptr)
            used->push_back(place->second);
        return m_sizes[place->second];
    });
}

bool SizeFitting::isMet(const Demand &demand) const
{
    const auto left = valueOf(demand.left);
    const auto right = valueOf(demand.right);
    return left == right || (demand.broadcasts && (left == 1 || right == 1));
}

// A size that stands alone gives way first, as a total does to its parts; then the later ones.
void SizeFitting::meet(const Demand &demand)
{
    constexpr std::int64_t largestGuess = 4096;
    std::vector<std::size_t> candidates;
    const bool isLeftAlone = demand.left.isName() && !demand.right.isName();
    const auto other = valueOf(isLeftAlone ? demand.right : demand.left, &candidates);
    valueOf(isLeftAlone ? demand.left : demand.right, &candidates);

    const Demand exact{demand.left, demand.right};
    for (const std::size_t place : candidates | std::views::reverse) {
        if (m_isSettled[place])
            continue;
        const std::int64_t before = m_sizes[place];
        for (std::int64_t guess = 0; guess <= largestGuess; ++guess) {
            m_sizes[place] = guess == 0 ? other.value_or(1) : guess;
            if (m_sizes[place] > 0 && isMet(exact)) {
                m_isSettled[place] = true;
                return;
            }
        }
        m_sizes[place] = before;
    }
}

std::vector<std::int64_t> SizeFitting::fittedSizes()
{
    // Weights decide first. A demand that cannot be met costs a search, so those are counted.
    std::ranges::stable_partition(
        m_demands, [](const Demand &one) { return one.left.number() || one.right.number(); });
    std::size_t searchesLeft = m_sizes.size() + 16;
    for (int round = 0; round < 2; ++round) {
        for (const Demand &one : m_demands) {
            if (searchesLeft > 0 && !isMet(one)) {
                --searchesLeft;
                meet(one);
            }
        }
    }
    return m_sizes;
}

} // namespace smith
