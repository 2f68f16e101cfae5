// Gives attributes and constant inputs the values that a user typed.
#pragma once

#include "core/analysis/parameters/tied_type.h"
#include "core/model/graph/graph_editor.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/framework/report.h"

namespace smith {

using Assignments = google::protobuf::RepeatedPtrField<proto::SetParameters::Assignment>;

/// Use one writer for all the nodes of an edit, since it remembers the types that it found.
class ParameterWriter
{
public:
    explicit ParameterWriter(GraphEditor &editor) : m_editor(editor), m_types(editor) {}
    /// This one also finds the types that only inference knows, as after a Loop or a function.
    ParameterWriter(GraphEditor &editor, const EditContext &context);

    Result<ReportLine> assign(NodeId node, const proto::SetParameters::Assignment &request);
    Result<> assignAll(NodeId node, const Assignments &requests, Report &report);

private:
    GraphEditor &m_editor;
    TiedTypes m_types;
};

/// Takes the type out of each name that was typed as `PARAM:TYPE`.
void splitTypesFromNames(Assignments &assignments);

} // namespace smith
