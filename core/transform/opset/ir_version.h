// Which IR version a model needs.
#pragma once

#include "core/model/model.h"

namespace smith {

struct IrRequirement
{
    int version = 3;
    std::string cause = "an import of opsets";
};

/// The least IR version that has all that affects the model's results.
IrRequirement irRequirementOf(const Model &model);

/// The IR version of the release that brought the opset.
int irVersionOfOpset(std::int64_t opset);

} // namespace smith
