// What a model loses on its way through a text format, found by reading the text back.
#pragma once

#include <google/protobuf/message.h>

#include <map>

namespace smith {

class TextLosses
{
public:
    /// Python reads no text that is not UTF-8, so such bytes become `\xNN`. `withBytes` extends
    /// that to the strings of attributes and tensors, and to zero bytes.
    void replaceBadText(google::protobuf::Message &message, bool withBytes);

    /// A number or a string that is absent equals its default.
    void compare(const google::protobuf::Message &original,
                 const google::protobuf::Message &readBack);

    /// "metadata_props of 12 nodes", ...
    std::vector<std::string> descriptions() const;

private:
    void note(const google::protobuf::Message &message, std::string what);

    std::map<std::pair<std::string, std::string>, std::uint64_t>
        m_counts; // by kind of message, and what
};

} // namespace smith
