#include "core/analysis/trials/reduced_sizes.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"

namespace smith {
namespace {

bool takesAnySizes(const OperatorFacts &facts)
{
    return facts.has(Trait::Elementwise) || facts.has(Trait::PerSample) ||
           facts.has(Trait::Reduces) || facts.has(Trait::MultipliesMatrices) ||
           facts.category == Category::Activation || facts.category == Category::Normalization ||
           facts.category == Category::Quantization;
}

// The sizes of weights and channels, which have to stay since attributes such as `group` refer to.
std::set<std::int64_t> tiedSizes(const TrialPlan &plan, const OperatorFacts &facts)
{
    std::set<std::int64_t> sizes;
    for (const TrialPlan::Input &input : plan.inputs) {
        const Dims &dims = input.samples.front().dims;
        if (input.isWeight && !facts.has(Trait::Elementwise))
            sizes.insert_range(dims);
        else if (facts.has(Trait::PerSample) && dims.size() > 1)
            sizes.insert(dims[1]);
    }
    return sizes;
}

// A kernel or a block still has to fit.
std::int64_t smallestSizeFor(const Node &node)
{
    std::int64_t largest = 20;
    for (const Ref<Attribute> &attribute : node.attributes) {
        for (const std::int64_t number : attribute->proto().ints())
            largest = std::max(largest, number);
    }
    return 2 * std::min<std::int64_t>(largest, INT32_MAX);
}

} // namespace

ReducedSizes reduceSizes(TrialPlan &plan, const Node &node, std::uint64_t mostElements)
{
    const OperatorFacts &facts = factsOf(node.key());
    if (!plan.canRun || !takesAnySizes(facts) || facts.category == Category::Reshaping)
        return {};
    std::set<std::int64_t> sizes;
    for (const TrialPlan::Input &input : plan.inputs)
        sizes.insert_range(input.samples.front().dims);

    const std::set<std::int64_t> tied = tiedSizes(plan, facts);
    ReducedSizes reduced;
    std::int64_t next = smallestSizeFor(node);
    for (const std::int64_t size : sizes) {
        while (sizes.contains(next))
            ++next;
        if (size > 2 * next && !tied.contains(size))
            reduced[size] = next++;
    }

    std::vector<TrialPlan::Input> inputs = plan.inputs;
    std::uint64_t elements = 0;
    for (TrialPlan::Input &input : inputs) {
        input.samples.resize(1);
        for (std::int64_t &size : input.samples.front().dims)
            size = reduced.contains(size) ? reduced[size] : size;
        elements += elementCount(input.samples.front().dims).value_or(mostElements + 1);
    }
    if (reduced.empty() || elements > mostElements)
        return {};
    plan.inputs = std::move(inputs);
    plan.settings = {0};
    return reduced;
}

std::string describeReduction(const ReducedSizes &reduced)
{
    return joined(reduced, " and ", [](const auto &entry) {
        return formatted("{} in place of {}", entry.second, entry.first);
    });
}

} // namespace smith
