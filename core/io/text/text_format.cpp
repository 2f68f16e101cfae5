#include "core/io/text/text_format.h"

#include "core/base/text.h"
#include "core/io/text/onnxtxt_printer.h"

#include <QRegularExpression>

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <onnx/defs/parser.h>

namespace smith {
namespace {

// Three messages or two brackets for each level of graphs, and some for types. The parsers recurse.
constexpr int deepestText = 250;

constexpr auto textExtensions = std::to_array<std::pair<std::string_view, TextFormat>>({
    {".textproto", TextFormat::Textproto},
    {".txtpb", TextFormat::Textproto},
    {".prototxt", TextFormat::Textproto},
    {".pbtxt", TextFormat::Textproto},
    {".json", TextFormat::Json},
    {".onnxjson", TextFormat::Json},
    {".onnxtxt", TextFormat::Onnxtxt},
    {".onnxtext", TextFormat::Onnxtxt},
});

class FirstTextError : public google::protobuf::io::ErrorCollector
{
public:
    explicit FirstTextError(std::string_view text) : m_text(text) {}

    void RecordError(int line, int column, std::string_view message) override
    {
        if (m_error)
            return;
        std::size_t start = 0;
        for (int skipped = 0; skipped < line; ++skipped)
            start = m_text.find('\n', start) + 1;
        // Protobuf counts bytes, with tab stops of 8; people count characters.
        std::size_t at = start;
        for (int counted = 0; counted < column && at < m_text.size(); ++at)
            counted += m_text[at] == '\t' ? 8 - (counted % 8) : 1;
        const auto characters = QString::fromUtf8(m_text.substr(start, at - start)).size();
        m_error = failAt({at, at < m_text.size() ? 1U : 0U}, "line {}, column {}: {}",
                         std::max(line, 0) + 1, characters + 1, printable(elided(message, 300)))
                      .error();
    }

    Failure failure() const
    {
        return Failure(m_error.value_or(Error{ErrorCode::BadValue, "it does not parse"}));
    }

private:
    std::string_view m_text;
    std::optional<Error> m_error;
};

// Calls `visit` for each character outside strings, and for the # of a comment but not its text.
void forEachSyntaxCharacter(std::string_view text, TextFormat format, const auto &visit)
{
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char character = text[at];
        visit(character);
        if (character == '#') {
            at = std::min(text.find('\n', at), text.size());
        } else if (character == '"' || (character == '\'' && format == TextFormat::Textproto)) {
            for (++at; at < text.size() && text[at] != character; ++at)
                at += text[at] == '\\' ? 1U : 0U;
        }
    }
}

Result<> parseOnnxtxt(const std::string &text,
                      const std::function<onnx::Common::Status(onnx::OnnxParser &)> &parse)
{
    int depth = 0;
    int deepest = 0;
    forEachSyntaxCharacter(text, TextFormat::Onnxtxt, [&](char character) {
        depth += (character == '(' || character == '{' ? 1 : 0) -
                 (character == ')' || character == '}' ? 1 : 0);
        deepest = std::max(deepest, depth);
    });
    if (deepest > deepestText)
        return fail(ErrorCode::BadValue, "its brackets are nested more than {} deep, the limit",
                    deepestText);
    if (text.contains('\0'))
        return fail(ErrorCode::BadValue, "it holds a zero byte");

    onnx::OnnxParser parser(text.c_str());
    std::string cause;
    try {
        const auto status = parse(parser);
        if (status.IsOK())
            return {};
        cause = status.ErrorMessage().substr(status.ErrorMessage().rfind('\n') + 1);
        // The parser says "Internal error" of anything unexpected in the place of an attribute's
        // value.
        if (cause == "Internal error")
            cause = "a value was expected";
    } catch (const std::logic_error &) {
        cause = "a number is out of range"; // from std::stof and its like
    }
    const auto position = QRegularExpression(R"((\d+)\D+(\d+))")
                              .match(QString::fromStdString(parser.GetCurrentPos()));
    return fail(ErrorCode::BadValue, "line {}, column {}: {}", position.captured(1).toInt(),
                position.captured(2).toInt(), printable(elided(cause, 300)));
}

// Python reads `-0` as an integer, without its sign, and refuses protobuf's text of the largest
// float as too large. Each number ends a line, which no string does.
std::string withNumbersForPython(std::string_view json)
{
    std::string result;
    bool isInDoubles = false;
    for (const auto part : json | std::views::split('\n')) {
        const std::string_view line(part);
        const std::string_view value = line.substr(0, line.size() - (line.ends_with(',') ? 1 : 0));
        isInDoubles = line.ends_with("\"double_data\": [") || (isInDoubles && !line.contains(']'));
        result += value;
        if (constexpr std::string_view largest = "3.40282347e+38";
            value.ends_with(largest) && !isInDoubles)
            result.replace(result.size() - largest.size(), largest.size(),
                           "3.4028234663852886e+38");
        else if (value.ends_with(" -0"))
            result += ".0";
        result += line.ends_with(',') ? ",\n" : (line.empty() ? "" : "\n");
    }
    return result;
}

} // namespace

std::optional<TextFormat> textFormatOf(const Path &path)
{
    const std::string extension = lowered(pathToText(path.extension()));
    for (const auto &[known, format] : textExtensions) {
        if (extension == known)
            return format;
    }
    return std::nullopt;
}

std::string_view textFormatName(TextFormat format)
{
    return std::ranges::find(textExtensions, format, [](const auto &entry) { return entry.second; })
        ->first.substr(1);
}

std::optional<TextFormat> findTextFormat(std::string_view name)
{
    return textFormatOf(formatted("model.{}", name));
}

Result<std::string> messageAsText(const google::protobuf::Message &message, TextFormat format)
{
    if (format == TextFormat::Onnxtxt) {
        const auto *model = google::protobuf::DynamicCastMessage<onnx::ModelProto>(&message);
        return model != nullptr
                   ? asOnnxtxt(*model)
                   : asOnnxtxt(google::protobuf::DynamicCastMessage<onnx::GraphProto>(message));
    }
    std::string text;
    if (format == TextFormat::Json) {
        const auto status = google::protobuf::json::MessageToJsonString(
            message, &text, {.add_whitespace = true, .preserve_proto_field_names = true});
        if (!status.ok())
            return fail(ErrorCode::Refused, "it cannot be put as JSON: {}",
                        printable(status.message()));
        return withNumbersForPython(text);
    }
    google::protobuf::TextFormat::Printer printer;
    printer.SetUseShortRepeatedPrimitives(true);
    printer.SetUseUtf8StringEscaping(true);
    printer.SetHideUnknownFields(true);
    if (!printer.PrintToString(message, &text))
        return fail(ErrorCode::Refused, "it cannot be put as protobuf text");
    return text;
}

Result<> parseTextproto(std::string_view text, google::protobuf::Message &message)
{
    FirstTextError errors(text);
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&errors);
    parser.SetRecursionLimit(deepestText);
    return parser.ParseFromString(text, &message) ? Result<>() : errors.failure();
}

Result<> parseModelText(const std::string &text, TextFormat format, onnx::ModelProto &model)
{
    if (format == TextFormat::Textproto)
        return parseTextproto(text, model);
    if (format == TextFormat::Onnxtxt)
        return parseOnnxtxt(text, [&](onnx::OnnxParser &parser) { return parser.Parse(model); });
    const auto status = google::protobuf::json::JsonStringToMessage(text, &model);
    // Protobuf scatters spaces through its messages, so that nobody parses them.
    const QString cause = QString::fromUtf8(status.message()).simplified();
    return status.ok()
               ? Result<>()
               : fail(ErrorCode::BadValue, "{}", printable(elided(cause.toStdString(), 300)));
}

Result<std::vector<onnx::FunctionProto>> parseFunctions(const std::string &text)
{
    std::vector<onnx::FunctionProto> functions;
    TRY(parseOnnxtxt(text, [&](onnx::OnnxParser &parser) {
        auto status = onnx::Common::Status::OK();
        while (status.IsOK() && !parser.EndOfInput())
            status = parser.Parse(functions.emplace_back());
        return status;
    }));
    return functions;
}

bool hasComments(std::string_view text, TextFormat format)
{
    bool found = false;
    forEachSyntaxCharacter(text, format,
                           [&](char character) { found = found || character == '#'; });
    return found;
}

} // namespace smith
