#include "core/operators/runtime_gaps.h"

#include "core/operators/operator_facts.h"

namespace smith {

bool isRuntimeGap(OpKey op, std::string_view message)
{
    // Parts of the runtime's messages. tests/peer/backend_test.py finds any that is missing.
    static const RuleTable<std::vector<std::string_view>> gaps{
        {"ConvInteger", {"Non per-tensor quantization"}},
        {"DFT", {"is_onesided and inverse"}},
        {"GRU", {"Batchwise recurrent operations"}},
        {"LSTM", {"Batchwise recurrent operations"}},
        {"RNN", {"Batchwise recurrent operations"}},
    };
    const auto *parts = gaps.find(op);
    return parts != nullptr && std::ranges::any_of(*parts, [&](std::string_view part) {
               return message.contains(part);
           });
}

} // namespace smith
