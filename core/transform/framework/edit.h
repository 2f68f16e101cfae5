// What a user asked to be done to a model: one of the messages that proto/edits.proto lists.
#pragma once

#include "core/base/result.h"

#include <google/protobuf/message.h>

#include <memory>
#include <span>
#include <vector>

namespace smith {

using ProtoMessage = google::protobuf::Message;

/// An Edit holds the message behind a pointer, so that only a feature's own files depend on its
/// options.
class Edit
{
public:
    Edit() = default;
    template <std::derived_from<ProtoMessage> Kind>
    Edit(Kind message) : m_message(std::make_unique<Kind>(std::move(message)))
    {}
    /// A message of this type with no field set.
    explicit Edit(const google::protobuf::Descriptor &kind);
    Edit(const Edit &other);
    Edit(Edit &&) noexcept = default;
    Edit &operator=(const Edit &other);
    Edit &operator=(Edit &&) noexcept = default;
    ~Edit() = default;

    /// One edit that makes these in order, all or nothing.
    static Edit inOrder(std::span<const Edit> parts);
    /// From and to the `Edit` message, in which recipes hold it.
    static Edit unwrap(const ProtoMessage &wrapper);
    void wrapIn(ProtoMessage &wrapper) const;

    bool isEmpty() const { return !m_message; }
    const ProtoMessage &message() const { return *m_message; }
    ProtoMessage &message() { return *m_message; }
    /// The kind as a recipe spells it, such as "set_parameters".
    std::string kindName() const;

    /// Null for another kind.
    template <class Kind>
    const Kind *get() const
    {
        return google::protobuf::DynamicCastMessage<Kind>(m_message.get());
    }
    /// An edit of another kind first becomes a blank one of this kind.
    template <class Kind>
    Kind &as()
    {
        if (get<Kind>() == nullptr)
            m_message = std::make_unique<Kind>();
        return static_cast<Kind &>(*m_message);
    }

private:
    std::unique_ptr<ProtoMessage> m_message;
};

/// The text that stands between `edit {` and `}` in a recipe.
Result<Edit> parseEdit(std::string_view text);
std::string editText(const Edit &edit);

/// The type of each kind, in the order of edits.proto.
std::vector<const google::protobuf::Descriptor *> editKinds();

} // namespace smith
