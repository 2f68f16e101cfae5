// Finds an edit's fields by their declared role or their type, whichever edit it is.
#pragma once

#include "core/transform/framework/declaration.pb.h"
#include "core/transform/framework/edit.h"

#include <functional>

namespace smith {

using ProtoField = google::protobuf::FieldDescriptor;

/// Visits every field, set or not, of the edit and of the messages in it, except for those within
/// a selection of nodes.
void forEachField(Edit &edit,
                  const std::function<void(ProtoMessage &owner, const ProtoField &)> &visit);

/// The messages that a field holds: none, one, or a list.
std::vector<ProtoMessage *> messagesIn(ProtoMessage &owner, const ProtoField &field);

inline proto::FieldRole roleOf(const ProtoField &field)
{
    return field.options().GetExtension(proto::role);
}

/// Among the edit's own fields. Null if none has the role.
const ProtoField *fieldWithRole(const Edit &edit, proto::FieldRole role);

/// Sets or clears each flag with this role, in the parts of a list too.
void setFlags(Edit &edit, proto::FieldRole role, bool isOn);

} // namespace smith
