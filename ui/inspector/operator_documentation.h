// An operator's schema as text for the inspector. Null stands for an unknown operator.
#pragma once

#include "core/model/operators/operator_schema.h"
#include "ui/inspector/content.h"

namespace smith {

Documentation documentationOf(const OperatorSchema *schema);

} // namespace smith
