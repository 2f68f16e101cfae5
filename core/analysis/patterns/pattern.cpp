#include "core/analysis/patterns/pattern.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"

namespace smith {
namespace {

// Arithmetic is everywhere, so any other operator makes a better anchor.
bool isCommonOperator(const Pattern::Step &step)
{
    return factsOf(step.node->key()).has(Trait::Broadcasts);
}

Result<> orderSteps(Pattern &pattern)
{
    std::vector<Pattern::Step> &steps = pattern.steps;
    const auto rare = std::ranges::find_if_not(steps, isCommonOperator);
    std::iter_swap(steps.begin(), rare != steps.end() ? rare : steps.end() - 1);
    std::set<std::size_t> bound;
    for (auto next = steps.begin(); next != steps.end(); ++next) {
        const auto isBound = [&](std::size_t value) {
            return value != Pattern::omitted && bound.contains(value) && !pattern.constants[value];
        };
        // A value has one producer and may have many readers, so going backwards is cheaper.
        auto linked = std::find_if(next, steps.end(), [&](const Pattern::Step &step) {
            return std::ranges::any_of(step.outputs, isBound);
        });
        if (linked == steps.end())
            linked = std::find_if(next, steps.end(), [&](const Pattern::Step &step) {
                return bound.empty() || std::ranges::any_of(step.inputs, isBound);
            });
        if (linked == steps.end())
            return failAbout(next->node->firstOutput(), "is not connected to the other nodes");
        std::iter_swap(next, linked);
        bound.insert_range(next->inputs);
        bound.insert_range(next->outputs);
    }
    for (const auto &[value, name] : pattern.function->proto().input() | std::views::enumerate) {
        if (!bound.contains(static_cast<std::size_t>(value)))
            return failAbout(name, "is read by no node, so nothing says what it is");
    }
    return {};
}

} // namespace

Result<> checkNames(const Function &function)
{
    std::set<std::string_view> defined{""};
    const auto define = [&](const auto &names) -> Result<> {
        for (const std::string &name : names) {
            if (!name.empty() && !defined.insert(name).second)
                return failAbout(name, "is defined twice");
        }
        return {};
    };
    const auto read = [&](const auto &names) -> Result<> {
        for (const std::string &name : names) {
            if (!defined.contains(name))
                return failAbout(name, "is not defined before it is read");
        }
        return {};
    };
    TRY(define(function.proto().input()));
    for (const Ref<Node> &node : function.body.nodes) {
        if (node->hasSubgraphs())
            return failAbout(node->op(), "has a subgraph, which a rule cannot have");
        TRY(read(node->proto().input()));
        TRY(define(node->proto().output()));
    }
    return read(function.proto().output());
}

Result<Pattern> compilePattern(const Ref<Function> &function)
{
    constexpr std::size_t mostNodes = 200;
    TRY(checkNames(*function));
    if (function->body.nodes.size() > mostNodes)
        return fail(ErrorCode::BadValue, "it has more than {} nodes, the limit", mostNodes);
    Pattern pattern{function};
    const auto numbersOf = [&](const auto &names) {
        std::vector<std::size_t> numbers;
        for (const std::string &name : names) {
            numbers.push_back(name.empty() ? Pattern::omitted
                                           : static_cast<std::size_t>(
                                                 std::ranges::find(pattern.valueNames, name) -
                                                 pattern.valueNames.begin()));
            if (numbers.back() == pattern.valueNames.size())
                pattern.valueNames.push_back(name);
        }
        pattern.constants.resize(pattern.valueNames.size());
        return numbers;
    };
    const std::size_t inputCount = numbersOf(function->proto().input()).size();
    for (const Ref<Node> &node : function->body.nodes) {
        Pattern::Step step{node, numbersOf(node->proto().input()),
                           numbersOf(node->proto().output())};
        if (node->firstOutput().empty())
            return failAbout(node->op(), "has no first output");
        if (node->is("Constant") && node->attributes.size() != 1)
            return failAbout(node->firstOutput(), "needs one attribute for its value");
        pattern.looksThroughNoOps =
            pattern.looksThroughNoOps && !node->is("Identity") && !node->is("Cast");
        if (node->is("Constant"))
            pattern.constants[step.outputs.front()] = node;
        else
            pattern.steps.push_back(std::move(step));
    }
    pattern.outputs = numbersOf(function->proto().output());
    if (pattern.steps.empty() || pattern.outputs.empty() ||
        std::ranges::contains(function->proto().input(), ""))
        return fail(ErrorCode::BadValue,
                    "it needs a node that is no Constant, an output, and a name for each input");
    for (const std::size_t output : pattern.outputs) {
        if (output == Pattern::omitted || output < inputCount || pattern.constants[output])
            return fail(ErrorCode::BadValue,
                        "each output has to be made by a node that is no Constant");
    }
    TRY(orderSteps(pattern));
    return pattern;
}

} // namespace smith
