#include "ui/inspector/model_totals.h"

#include "core/analysis/operation_count.h"
#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

Result<ModelTotals::Facts> countTotals(const Ref<Model> &model, const Progress &progress)
{
    const TensorSize weights = totalWeights(*model);
    const InputSizes sizes = openSizes(*model);
    TRY_ASSIGN(const OperationCount operations, countOperations(model, sizes, progress));
    std::string work =
        (operations.uncounted.empty() ? "" : "at least ") + roundedCount(operations.total);
    const auto fixedInputs = realInputs(*withInputSizes(model, sizes)->graph);
    if (!sizes.empty() && fixedInputs.size() == 1)
        work += " for " + formatType(fixedInputs.front()->proto().type());
    else if (!sizes.empty())
        work += std::ranges::max(sizes | std::views::values) == 1 ? ", with open sizes of 1"
                                                                  : ", with pictures of 224 × 224";
    return ModelTotals::Facts{
        {"Parameters",
         toQt(formatted("{} in {}", roundedCount(static_cast<double>(weights.elements)),
                        byteSize(weights.bytes)))},
        {"MACs", toQt(work)}};
}

} // namespace

const ModelTotals::Facts &ModelTotals::facts()
{
    // After the analysis, which the user is waiting for.
    if (m_document.isAssessed() && m_counted.lock() != m_document.model()) {
        m_counted = m_document.model();
        m_job.start(std::bind_front(countTotals, m_document.model()),
                    [this](const Result<Facts> &facts) {
                        m_facts = facts.value_or(m_facts);
                        Q_EMIT counted();
                    });
    }
    return m_facts;
}

} // namespace smith
