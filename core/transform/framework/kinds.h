// The edits that name their targets, one for each message of edits.proto. `apply` hands each an
// editor, which it commits if they succeed and drops if they fail.
#pragma once

#include "core/transform/framework/edit_context.h"
#include "core/transform/framework/node_selection.h"

namespace smith {

Result<Report> setParameters(GraphEditor &editor, const proto::SetParameters &edit,
                             const Progress &progress);
Result<Report> unsetParameters(GraphEditor &editor, const proto::UnsetParameters &edit);
Result<Report> setMetadata(GraphEditor &editor, const proto::SetMetadata &edit);
Result<Report> setDocString(GraphEditor &editor, const proto::SetDocString &edit);
Result<Report> setTensor(GraphEditor &editor, const proto::SetTensor &edit, EditContext &context);
Result<Report> setNodeText(GraphEditor &editor, const proto::SetNodeText &edit);
Result<Report> extract(GraphEditor &editor, const proto::Extract &edit, EditContext &context);
Result<Report> renameValue(GraphEditor &editor, const proto::RenameValue &edit);
Result<Report> renameNode(GraphEditor &editor, const proto::RenameNode &edit);
Result<Report> addOutputs(GraphEditor &editor, const proto::AddOutputs &edit,
                          const EditContext &context);
Result<Report> removeFromInterface(GraphEditor &editor, const proto::Interface &edit);
Result<Report> reorderInterface(GraphEditor &editor, const proto::Interface &edit);
Result<Report> setDeclaredType(GraphEditor &editor, const proto::SetDeclaredType &edit,
                               const EditContext &context);
Result<Report> declareInferred(GraphEditor &editor, const proto::Declare &edit,
                               const EditContext &context);
Result<Report> moveAttributes(GraphEditor &editor, const EditContext &context);
Result<Report> freeze(GraphEditor &editor, const proto::Freeze &edit, const EditContext &context);
Result<Report> makeConstant(GraphEditor &editor, const proto::MakeConstant &edit,
                            const EditContext &context);
Result<Report> rewrite(GraphEditor &editor, const proto::Rewrite &edit, EditContext &context);
Result<Report> expand(GraphEditor &editor, const proto::Expand &edit, EditContext &context);
Result<Report> fuse(GraphEditor &editor, const proto::Fuse &edit, EditContext &context);
Result<Report> preprocess(GraphEditor &editor, const proto::Preprocess &edit);
Result<Report> postprocess(GraphEditor &editor, const proto::Postprocess &edit,
                           const EditContext &context);
Result<Report> replaceOperator(GraphEditor &editor, const proto::ReplaceOperator &edit,
                               const EditContext &context);
Result<Report> removeNodes(GraphEditor &editor, const proto::RemoveNodes &edit);
Result<Report> castInterface(GraphEditor &editor, const proto::CastInterface &edit);
Result<Report> insertNode(GraphEditor &editor, const proto::InsertNode &edit,
                          const EditContext &context);
Result<Report> rewire(GraphEditor &editor, const proto::Rewire &edit);

} // namespace smith
