// The kinds of edit. `apply` hands them a private copy of the model, which it drops if they fail.
#pragma once

#include "core/edit/apply.h"

namespace smith {

using Changes = std::vector<Change>;

/// The analysis of the model as it was before the edit. It is worked out only if asked for.
using AnalysisBefore = std::function<Result<Ref<Analysis>>()>;

Result<Changes> setParameters(Model &model, const proto::SetParameters &edit);
/// One of them. `path` follows the node if a Constant goes in before it.
Result<Change> assignParameter(Model &model, NodePath &path,
                               const proto::SetParameters::Assignment &request);
Result<Changes> unsetParameters(Model &model, const proto::UnsetParameters &edit);
Result<Changes> setMetadata(Model &model, const proto::SetMetadata &edit);
Result<Changes> setDocString(Model &model, const proto::SetDocString &edit);
Result<Changes> setTensor(Model &model, const proto::SetTensor &edit, const Progress &progress);
Result<Changes> setNodeText(Model &model, const proto::SetNodeText &edit);

Result<Changes> extract(Model &model, const proto::Extract &edit, const AnalysisBefore &analysis);
/// The values of the main graph that enter and leave the nodes. Constants come along instead.
Result<proto::Extract> boundaryOf(const Model &model, const proto::Target &target);
Result<Changes> setInput(Model &model, const proto::SetInput &edit, const AnalysisBefore &analysis,
                         const Progress &progress);
Result<Changes> setBatch(Model &model, const proto::SetBatch &edit, const AnalysisBefore &analysis);
Result<Changes> setDim(Model &model, const proto::SetDim &edit);
Result<Changes> renameValue(Model &model, const proto::RenameValue &edit);
Result<Changes> renameNode(Model &model, const proto::RenameNode &edit);
Result<Changes> addOutputs(Model &model, const proto::AddOutputs &edit,
                           const AnalysisBefore &analysis);
Result<Changes> removeFromInterface(Model &model, const proto::Interface &edit);
Result<Changes> reorderInterface(Model &model, const proto::Interface &edit);
Result<Changes> replaceOperator(Model &model, const proto::ReplaceOperator &edit);
Result<Changes> removeNodes(Model &model, const proto::RemoveNodes &edit);
Result<Changes> setVersion(Model &model, const proto::SetVersion &edit, const Progress &progress);
Result<Changes> castInterface(Model &model, const proto::CastInterface &edit);
Result<Changes> insertNode(Model &model, const proto::InsertNode &edit);
Result<Changes> rewire(Model &model, const proto::Rewire &edit);
Result<Changes> prune(Model &model);
Result<Changes> sortNodes(Model &model);
Result<Changes> nameNodes(Model &model);

} // namespace smith
