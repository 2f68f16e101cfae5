// Puts all of one model, the guest, into a graph of another, the host.
#pragma once

#include "core/io/reader.h"
#include "core/model/graph/adopt.h"
#include "core/transform/framework/edit_steps.h"

namespace smith {

/// Fails unless all its data files can be read.
Result<OpenedModel> openGuest(const Path &path, const Progress &progress = {});

/// Where an operator is unknown, nothing but a declaration says what its result is.
void keepUnknownType(GraphEditor &editor, ValueId value, const ValueInfo &declaration);

/// Brings the host, which `whole` ends with, and the guest to the same versions, and returns the
/// guest. With `raisesHost` that is the higher opset, and otherwise the host's.
Result<Ref<Model>> matchVersions(Applied &whole, Ref<Model> guest, bool raisesHost,
                                 const EditSteps &steps);

/// The type of one of the host's values, as it could be declared.
onnx::TypeProto hostTypeOf(const GraphIndex &host, ValueId value, const Analysis &analysis);

struct Embedding
{
    Ref<Model> guest;
    Place place;
    /// By the name of an input of the guest. Its other inputs become the host's.
    std::map<std::string, ValueId, std::less<>> reads;
    /// What the guest's modules are put below, if their names clash and they have no common one.
    std::string name;
};

struct Embedded
{
    std::vector<NodeId> nodes;
    /// The guest's outputs: the values in the host, and their declarations by the guest's names.
    std::vector<std::pair<ValueId, Ref<ValueInfo>>> outputs;
    std::vector<std::pair<ValueId, Ref<ValueInfo>>> newInputs;
};

/// The analysis is of the editor's snapshot. The new inputs are listed, and the outputs are not.
Result<Embedded> embed(GraphEditor &editor, const Embedding &wanted, const Analysis &analysis);

/// Makes it an output of the model, by the declaration's name unless the interface has that.
void addEmbeddedOutput(GraphEditor &editor, ValueId value, const ValueInfo &declaration,
                       Report &report);

} // namespace smith
