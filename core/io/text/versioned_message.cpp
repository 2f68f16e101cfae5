#include "core/io/text/versioned_message.h"

#include "core/io/text/text_file.h"
#include "core/io/text/text_format.h"

#include <QRegularExpression>

namespace smith {

Result<std::string> readVersionedMessage(const Path &path, std::uint32_t version,
                                         google::protobuf::Message &message)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    const auto text = readText(*file);
    if (!text)
        return fail(ErrorCode::Unreadable, "it is not text");
    // Before parsing, which would stumble over a later version's fields.
    const auto stated =
        QRegularExpression(R"(^\s*version\s*:\s*(\d+))", QRegularExpression::MultilineOption)
            .match(QString::fromUtf8(std::string_view(*text).substr(0, 4096)))
            .captured(1)
            .toULongLong();
    if (stated > version)
        return fail(ErrorCode::Unreadable,
                    "it has version {}, and this program reads up to {}; use a later Onnxsmith",
                    stated, version);
    TRY(parseTextproto(*text, message));
    if (message.GetReflection()->GetUInt32(
            message, message.GetDescriptor()->FindFieldByName("version")) != version)
        return fail(ErrorCode::Unreadable, "it has to start with the line version: {}", version);
    return *text;
}

} // namespace smith
