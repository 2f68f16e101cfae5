#include "core/transform/framework/edit.h"

#include "core/base/ensure.h"
#include "core/io/text/text_format.h"
#include "proto/edits.pb.h"

namespace smith {

namespace {

const google::protobuf::FieldDescriptor *wrapperFieldOf(const ProtoMessage &kind)
{
    const google::protobuf::Descriptor &wrapper = *proto::Edit::descriptor();
    int index = 0;
    while (index < wrapper.field_count() &&
           wrapper.field(index)->message_type() != kind.GetDescriptor())
        ++index;
    ENSURE(index < wrapper.field_count());
    return wrapper.field(index);
}

} // namespace

Edit::Edit(const google::protobuf::Descriptor &kind)
    : m_message(google::protobuf::MessageFactory::generated_factory()->GetPrototype(&kind)->New())
{}

Edit::Edit(const Edit &other)
{
    *this = other;
}

Edit &Edit::operator=(const Edit &other)
{
    if (this == &other)
        return *this;
    m_message.reset(other.isEmpty() ? nullptr : other.message().New());
    if (m_message)
        m_message->CopyFrom(other.message());
    return *this;
}

Edit Edit::inOrder(std::span<const Edit> parts)
{
    proto::EditList list;
    for (const Edit &part : parts)
        part.wrapIn(*list.add_edit());
    return list;
}

Edit Edit::unwrap(const ProtoMessage &wrapper)
{
    const google::protobuf::Reflection &reflection = *wrapper.GetReflection();
    const auto *field =
        reflection.GetOneofFieldDescriptor(wrapper, wrapper.GetDescriptor()->oneof_decl(0));
    if (field == nullptr)
        return {};
    Edit edit(*field->message_type());
    edit.message().CopyFrom(reflection.GetMessage(wrapper, field));
    return edit;
}

void Edit::wrapIn(ProtoMessage &wrapper) const
{
    if (m_message)
        wrapper.GetReflection()
            ->MutableMessage(&wrapper, wrapperFieldOf(message()))
            ->CopyFrom(message());
}

std::string Edit::kindName() const
{
    return m_message ? std::string(wrapperFieldOf(message())->name()) : "nothing";
}

Result<Edit> parseEdit(std::string_view text)
{
    proto::Edit wrapper;
    TRY(parseTextproto(text, wrapper));
    return Edit::unwrap(wrapper);
}

std::string editText(const Edit &edit)
{
    proto::Edit wrapper;
    edit.wrapIn(wrapper);
    return messageAsText(wrapper, TextFormat::Textproto).value();
}

std::vector<const google::protobuf::Descriptor *> editKinds()
{
    const google::protobuf::Descriptor &wrapper = *proto::Edit::descriptor();
    std::vector<const google::protobuf::Descriptor *> kinds;
    kinds.reserve(static_cast<std::size_t>(wrapper.field_count()));
    for (int index = 0; index < wrapper.field_count(); ++index)
        kinds.push_back(wrapper.field(index)->message_type());
    return kinds;
}

} // namespace smith
