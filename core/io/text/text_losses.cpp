#include "core/io/text/text_losses.h"

#include "core/base/text.h"

#include <QByteArrayView>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/reflection.h>

namespace smith {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

std::vector<const FieldDescriptor *> setFieldsOf(const Message &message)
{
    std::vector<const FieldDescriptor *> fields;
    message.GetReflection()->ListFields(message, &fields);
    return fields;
}

std::optional<std::string> withEscapedBytes(std::string_view text, bool withZeros)
{
    if (QByteArrayView(text).isValidUtf8() && !(withZeros && text.contains('\0')))
        return std::nullopt;
    std::string result;
    while (!text.empty()) {
        const std::size_t length = withZeros && text[0] == '\0' ? 0 : characterLength(text);
        result += length > 0 ? text.substr(0, length)
                             : formatted("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

template <class T>
bool haveSameValues(const Message &a, const Message &b, const FieldDescriptor *field,
                    T (Reflection::*single)(const Message &, const FieldDescriptor *) const)
{
    const auto isSame = [](const T &ours, const T &theirs) {
        if constexpr (std::is_floating_point_v<T>)
            return std::bit_cast<std::array<char, sizeof(T)>>(ours) ==
                   std::bit_cast<std::array<char, sizeof(T)>>(theirs);
        else
            return ours == theirs;
    };
    const Reflection &reflection = *a.GetReflection();
    if (!field->is_repeated())
        return isSame((reflection.*single)(a, field), (reflection.*single)(b, field));
    const auto ours = reflection.GetRepeatedFieldRef<T>(a, field);
    const auto theirs = reflection.GetRepeatedFieldRef<T>(b, field);
    bool areSame = ours.size() == theirs.size();
    for (int index = 0; areSame && index < ours.size(); ++index)
        areSame = isSame(ours.Get(index), theirs.Get(index));
    return areSame;
}

// The field must not be a message.
bool haveSameField(const Message &a, const Message &b, const FieldDescriptor *field)
{
    switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
        return haveSameValues(a, b, field, &Reflection::GetFloat);
    case FieldDescriptor::CPPTYPE_DOUBLE:
        return haveSameValues(a, b, field, &Reflection::GetDouble);
    case FieldDescriptor::CPPTYPE_INT32:
        return haveSameValues(a, b, field, &Reflection::GetInt32);
    case FieldDescriptor::CPPTYPE_INT64:
        return haveSameValues(a, b, field, &Reflection::GetInt64);
    case FieldDescriptor::CPPTYPE_UINT64:
        return haveSameValues(a, b, field, &Reflection::GetUInt64);
    case FieldDescriptor::CPPTYPE_ENUM:
        return haveSameValues(a, b, field, &Reflection::GetEnumValue);
    default: // ONNX has no fields of the other number types
        return haveSameValues(a, b, field, &Reflection::GetString);
    }
}

} // namespace

void TextLosses::note(const Message &message, std::string what)
{
    // "ValueInfoProto" becomes "value info".
    std::string kind;
    const std::string_view name = message.GetDescriptor()->name();
    for (const char letter : name.substr(0, name.find("Proto")))
        kind += (letter < 'a' && !kind.empty() ? " " : "") + lowered({&letter, 1});
    ++m_counts[{kind, std::move(what)}];
}

void TextLosses::replaceBadText(Message &message, bool withBytes)
{
    const Reflection &reflection = *message.GetReflection();
    for (const FieldDescriptor *field : setFieldsOf(message)) {
        const bool isText = field->type() == FieldDescriptor::TYPE_STRING ||
                            (withBytes && field->type() == FieldDescriptor::TYPE_BYTES);
        const bool isList = field->is_repeated();
        if (!isText && field->message_type() == nullptr)
            continue;
        bool isChanged = false;
        for (int index = 0; index < (isList ? reflection.FieldSize(message, field) : 1); ++index) {
            if (!isText) {
                replaceBadText(isList ? *reflection.MutableRepeatedMessage(&message, field, index)
                                      : *reflection.MutableMessage(&message, field),
                               withBytes);
            } else if (auto escaped = withEscapedBytes(
                           isList ? reflection.GetRepeatedString(message, field, index)
                                  : reflection.GetString(message, field),
                           withBytes)) {
                isChanged = true;
                if (isList)
                    reflection.SetRepeatedString(&message, field, index, *std::move(escaped));
                else
                    reflection.SetString(&message, field, *std::move(escaped));
            }
        }
        if (isChanged)
            note(message, formatted("bytes that are not UTF-8 text in {}", field->name()));
    }
}

void TextLosses::compare(const Message &original, const Message &readBack)
{
    const Reflection &reflection = *original.GetReflection();
    if (!reflection.GetUnknownFields(original).empty())
        note(original, "unknown fields");
    std::vector<const FieldDescriptor *> fields = setFieldsOf(original);
    for (const FieldDescriptor *field : setFieldsOf(readBack)) {
        if (!std::ranges::contains(fields, field))
            fields.push_back(field);
    }
    for (const FieldDescriptor *field : fields) {
        const auto countIn = [&](const Message &message) {
            return field->is_repeated() ? reflection.FieldSize(message, field)
                                        : static_cast<int>(reflection.HasField(message, field));
        };
        const int count = countIn(original);
        const bool isMessage = field->message_type() != nullptr;
        if ((isMessage || field->is_repeated()) && count != countIn(readBack)) {
            note(original, std::string(field->name()));
        } else if (isMessage && !field->is_repeated()) {
            compare(reflection.GetMessage(original, field), reflection.GetMessage(readBack, field));
        } else if (isMessage) {
            for (int index = 0; index < count; ++index)
                compare(reflection.GetRepeatedMessage(original, field, index),
                        reflection.GetRepeatedMessage(readBack, field, index));
        } else if (!haveSameField(original, readBack, field)) {
            const bool isFloat = field->type() == FieldDescriptor::TYPE_FLOAT ||
                                 field->type() == FieldDescriptor::TYPE_DOUBLE;
            note(original, formatted("{}{}", isFloat ? "NaN payloads or subnormal numbers in " : "",
                                     field->name()));
        }
    }
}

std::vector<std::string> TextLosses::descriptions() const
{
    std::vector<std::string> lines;
    for (const auto &[key, count] : m_counts)
        lines.push_back(formatted("{} of {}", key.second,
                                  key.first == "model" ? "the model" : counted(count, key.first)));
    return lines;
}

} // namespace smith
