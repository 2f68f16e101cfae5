// What each dialog of the Model menu asks, and the edit that it makes of the answers.
#pragma once

#include "ui/editing/edit_dialog.h"

namespace smith {

/// The selected value, or the first output of the one selected node; with the graph that defines
/// it.
struct ChosenValue
{
    GraphPath graph;
    std::string name;
};
std::optional<ChosenValue> chosenValue(const Document &document);

/// `name` is preselected if it is one of the inputs, or outputs.
EditRequest batchRequest(const Model &model);
EditRequest sizesRequest(const Model &model);
EditRequest inputTypeRequest(const Model &model, const std::string &name);
EditRequest castRequest(const Model &model, const std::string &name);
EditRequest versionRequest(const Model &model);

EditRequest renameValueRequest(const Model &model, const ChosenValue &value);
EditRequest renameNodeRequest(const Model &model, const NodePath &node);
EditRequest insertRequest(const Ref<Model> &model, const ChosenValue &value);
EditRequest replaceRequest(const Ref<Model> &model, std::span<const NodePath> nodes);
EditRequest rewireRequest(const Model &model, const NodePath &node);

} // namespace smith
