#include "tests/support/runs.h"

#include "core/model/tensor/comparison.h"
#include "core/runtime/runtime.h"
#include "tests/support/property.h"

namespace smith::test {

NamedValues resultsOf(const Ref<Model> &model, const NamedValues &inputs)
{
    const RunOutcome outcome = must(runModel(model, inputs, {.optimizes = false}));
    if (outcome.failure)
        throw std::runtime_error(describeFailure(*outcome.failure));
    return outcome.values;
}

void requireSameResults(const NamedValues &expected, const NamedValues &given)
{
    for (const NamedValue &old : expected) {
        const auto found = std::ranges::find(given, old.name, &NamedValue::name);
        REQUIRE(found != given.end());
        Comparison comparison;
        must(compareTensors(old.value.tensor, found->value.tensor, {}, comparison));
        REQUIRE(comparison.agreement() <= Agreement::Close);
    }
}

} // namespace smith::test
