#include "core/transform/framework/field_roles.h"

#include "core/transform/framework/addresses.pb.h"

namespace smith {

namespace {

void visitFields(ProtoMessage &owner,
                 const std::function<void(ProtoMessage &, const ProtoField &)> &visit)
{
    for (int index = 0; index < owner.GetDescriptor()->field_count(); ++index) {
        const ProtoField &field = *owner.GetDescriptor()->field(index);
        visit(owner, field);
        // A selection may list 100,000 nodes.
        if (field.message_type() == proto::NodeSelection::descriptor())
            continue;
        for (ProtoMessage *inner : messagesIn(owner, field))
            visitFields(*inner, visit);
    }
}

} // namespace

void forEachField(Edit &edit, const std::function<void(ProtoMessage &, const ProtoField &)> &visit)
{
    if (!edit.isEmpty())
        visitFields(edit.message(), visit);
}

std::vector<ProtoMessage *> messagesIn(ProtoMessage &owner, const ProtoField &field)
{
    const google::protobuf::Reflection &reflection = *owner.GetReflection();
    std::vector<ProtoMessage *> messages;
    if (field.message_type() == nullptr)
        return messages;
    if (!field.is_repeated() && reflection.HasField(owner, &field))
        messages.push_back(reflection.MutableMessage(&owner, &field));
    for (int item = 0; field.is_repeated() && item < reflection.FieldSize(owner, &field); ++item)
        messages.push_back(reflection.MutableRepeatedMessage(&owner, &field, item));
    return messages;
}

const ProtoField *fieldWithRole(const Edit &edit, proto::FieldRole role)
{
    const google::protobuf::Descriptor &kind = *edit.message().GetDescriptor();
    for (int index = 0; index < kind.field_count(); ++index) {
        if (roleOf(*kind.field(index)) == role)
            return kind.field(index);
    }
    return nullptr;
}

void setFlags(Edit &edit, proto::FieldRole role, bool isOn)
{
    forEachField(edit, [&](ProtoMessage &owner, const ProtoField &field) {
        if (roleOf(field) == role && isOn)
            owner.GetReflection()->SetBool(&owner, &field, true);
        else if (roleOf(field) == role)
            owner.GetReflection()->ClearField(&owner, &field);
    });
}

} // namespace smith
