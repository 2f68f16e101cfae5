// Steps that several kinds of edit take with a graph's wiring. All of them respect scopes.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/reads.h"
#include "core/operators/operator_schema.h"

namespace smith {

/// Of a graph, or of the function whose body it is.
std::vector<std::string> outputNames(const Model &model, const GraphPath &graph);

/// By a name as it was typed, which may be in quotes. Fails, naming the nearest, unless the graph
/// itself defines it.
Result<std::string> findValue(const Model &model, const GraphPath &graph, const std::string &typed);

/// For an edit of an input's type, which its default would contradict.
Result<> refuseDefaultedInput(const Model &model, const std::string &name);

/// Removes what the graph says about values that are gone.
void forgetValues(Graph &graph, const NameSet &names);

/// Puts the nodes in order, and returns whether any moved. Fails at a cycle.
Result<bool> putInOrder(Model &model, const GraphPath &graph);

/// For an input or output of the main graph: the value's inferred type, completed by what the file
/// declares. It has no type if neither is known.
Ref<ValueInfo> declarationFor(const Analysis &analysis, const std::string &name);

/// `stem`, or `stem_2` and so on: the first that no node of the graph has.
std::string freshNodeName(const Graph &graph, const std::string &stem);

/// Names the outputs that the operator requires and the node lacks.
void addRequiredOutputs(const Model &model, const OperatorSchema &schema, Node &node);

/// Gives the node an operator by a name such as `Relu` or `com.microsoft.Gelu`, and imports its
/// domain. Fails, naming the nearest, for a standard operator that the model's opset lacks.
Result<> assignOperator(Model &model, const GraphPath &graph, Node &node, std::string_view name);

} // namespace smith
