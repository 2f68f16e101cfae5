// What the Tensor tab can show of the selection: the model's tensors, and the results of a run.
#pragma once

#include "core/model/tensor/tensor_place.h"
#include "core/runtime/probes.h"
#include "ui/document/document.h"

namespace smith {

std::vector<TensorPlace> selectedTensors(const Document &document);
/// The selected value, or the outputs of the selected nodes.
std::vector<Probe> selectedValues(const Document &document);
Selection selectionOf(const Model &model, const TensorPlace &place);

/// What the weight was in the model that the document is compared with, or else in the saved one.
/// Nothing if it is the same, or had another shape or type.
std::optional<TensorData> earlierValues(const Document &document, const TensorPlace &place);

struct TensorChoice
{
    std::string label;
    std::optional<TensorPlace> place; // nothing for a result
    ValuePart result;

    /// By name, since an edit may have moved it.
    bool isSameAs(const TensorChoice &other) const;
};

/// Results first. If nothing is selected, that is all of them.
std::vector<TensorChoice> tensorChoices(const Document &document);

} // namespace smith
