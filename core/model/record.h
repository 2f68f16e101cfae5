// What every part of a model has: an identity, its own fields, and its place in the source file.
#pragma once

#include "core/base/system/files.h"

#include <memory>
#include <vector>

namespace smith {

/// The identity of a node or a graph within one document, which stays through edits and saves.
/// Names are no identity: they can be empty or repeated. An id that was undone may be given out
/// again.
using RecordId = std::uint32_t;

/// Where a record's bytes are. A record that came from another model still names that model's file.
struct Origin
{
    std::shared_ptr<const InputFile> file;
    ByteRange body;
    /// Protobuf merges a singular message that occurs again; these are its further parts.
    std::vector<ByteRange> continuations;
    std::uint8_t headerSize = 0; // the tag and length before the body
    std::uint8_t fieldNumber = 0;
};

/// True in a record as it was read and false in every copy, so that no edit can forget to say
/// that it made one.
class PristineMark
{
public:
    PristineMark() = default;
    PristineMark(const PristineMark & /*original*/) {}
    PristineMark(PristineMark && /*original*/) noexcept {}
    PristineMark &operator=(const PristineMark &) = delete;
    PristineMark &operator=(PristineMark &&) = delete;
    ~PristineMark() = default;

    void set() { m_isSet = true; }
    explicit operator bool() const { return m_isSet; }

private:
    bool m_isSet = false;
};

/// Records are shared as `Ref<T>` and never change. To edit one, copy it and change the copy.
template <class Message>
class Record
{
public:
    using Proto = Message;

    RecordId id = 0;
    PristineMark pristine;
    Origin origin; // empty if an edit made the record

    /// The record's own fields. Those that hold other records are always empty here.
    const Proto &proto() const { return *m_proto; }
    /// Only for a record that no other thread can see yet. Whoever shares its message then holds a
    /// reference of their own, so a count of one proves that nobody does.
    Proto &mutableProto()
    {
        if (m_proto.use_count() > 1)
            m_proto = std::make_shared<Proto>(*m_proto);
        return *m_proto;
    }

private:
    // Shared, since every edit copies the model and the graph, whose metadata can be large.
    std::shared_ptr<Proto> m_proto = std::make_shared<Proto>();
};

} // namespace smith
