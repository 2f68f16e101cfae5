#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

ReportLine changeOfText(std::string subject, std::string name,
                        const std::optional<std::string> &before,
                        const std::optional<std::string> &after)
{
    const auto shown = [](const std::string &text) { return formatString(elided(text, 400)); };
    return {ReportLine::Assignment{std::move(subject), std::move(name), before.transform(shown),
                                   after.transform(shown), before == after}};
}

Result<Report> setMetadata(GraphEditor &editor, const proto::SetMetadata &edit)
{
    Report report;
    auto &entries = *editor.header().mutable_metadata_props();
    for (const auto &request : edit.entry()) {
        if (request.key().empty() && request.has_value())
            return fail(ErrorCode::BadValue, "a metadata key cannot be empty");
        const auto hasKey = [&](const auto &entry) { return entry.key() == request.key(); };
        const auto found = std::ranges::find_if(entries, hasKey);
        report.push_back(
            changeOfText("metadata", request.key(),
                         found == entries.end() ? std::nullopt : std::optional(found->value()),
                         request.has_value() ? std::optional(request.value()) : std::nullopt));
        if (!request.has_value()) {
            entries.erase(std::remove_if(found, entries.end(), hasKey), entries.end());
        } else if (found == entries.end()) {
            onnx::StringStringEntryProto &entry = *entries.Add();
            entry.set_key(request.key());
            entry.set_value(request.value());
        } else if (report.back().isChange()) {
            found->set_value(request.value());
            entries.erase(std::remove_if(found + 1, entries.end(), hasKey), entries.end());
        }
    }
    return report;
}
REGISTER_EDIT(setMetadata);

Result<Report> setDocString(GraphEditor &editor, const proto::SetDocString &edit)
{
    const ReportLine line =
        changeOfText("model", "doc string", editor.model().proto().doc_string(), edit.text());
    if (line.isChange() && edit.text().empty())
        editor.header().clear_doc_string();
    else if (line.isChange())

        editor.header().set_doc_string(edit.text());
    return Report{line};
}
REGISTER_EDIT(setDocString);

Result<Edit> setMetaFromCommand(proto::SetMetadata edit, const Arguments & /*given*/)
{
    for (proto::SetMetadata::Entry &entry : *edit.mutable_entry()) {
        if (!entry.has_value())
            continue;
        const auto value = parseString(entry.value());
        if (!value)
            return failIn(printable(entry.key()), value.error());
        entry.set_value(*value);
    }
    return edit;
}
REGISTER_FROM_COMMAND(setMetaFromCommand);

bool isShortMetadata(const proto::SetMetadata &edit)
{
    return isShort(edit);
}
REGISTER_QUICK(isShortMetadata);

bool isShortDocString(const proto::SetDocString &edit)
{
    return isShort(edit);
}
REGISTER_QUICK(isShortDocString);

} // namespace

} // namespace smith
