// Removes what tells of the author's machine, before a model is shared.
#include "core/base/text.h"
#include "core/transform/basic/clean_up.pb.h"
#include "core/transform/framework/registry.h"

#include <QRegularExpression>

namespace smith {
namespace {

// The two slashes of an address on the web do not count.
constexpr const char *pathPattern =
    R"((?<![\w/:.~])(?:/[\w.@-]+|~)/[\w.@-]|(?<!\w)[A-Za-z]:[\\/]+[\w.@-]|\\\\[\w.$-]{2,}\\+\w|file:/)";

bool holdsPath(const std::string &text)
{
    static const QRegularExpression path(pathPattern);
    return QString::fromStdString(text).contains(path);
}

// Labels and licences may hold any text, so they go only if they are a path and nothing else.
bool tellsOfMachine(const onnx::StringStringEntryProto &entry)
{
    static const QRegularExpression kept("names|label|class|char|vocab|token|licen[cs]e",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression onlyPath(QString(R"(^(?:%1)[^\n,"]*$)").arg(pathPattern));
    return holdsPath(entry.key()) || (QString::fromStdString(entry.key()).contains(kept)
                                          ? QString::fromStdString(entry.value()).contains(onlyPath)
                                          : holdsPath(entry.value()));
}

class Stripper
{
public:
    std::size_t docStrings = 0;
    std::size_t entries = 0;
    std::vector<std::string> modelKeys;

    /// Returns the record itself if it has nothing to remove, so that its bytes are copied.
    template <class T>
    Ref<T> stripped(const Ref<T> &record)
    {
        const std::size_t before = docStrings + entries;
        auto copy = std::make_shared<T>(*record);
        stripOwnFields(*copy);
        copy->childFields([this](int, auto &children) { stripChildren(children); });
        return docStrings + entries == before ? record : copy;
    }

private:
    template <class T>
    void stripOwnFields(T &record)
    {
        if constexpr (requires { record.proto().doc_string(); }) {
            if (!record.proto().doc_string().empty()) {
                ++docStrings;
                record.mutableProto().clear_doc_string();
            }
        }
        if constexpr (std::is_same_v<T, Model>) {
            auto &all = *record.mutableProto().mutable_metadata_props();
            for (const onnx::StringStringEntryProto &entry :
                 all | std::views::filter(tellsOfMachine))
                modelKeys.push_back(printable(entry.key()));
            all.erase(std::ranges::remove_if(all, tellsOfMachine).begin(), all.end());
            entries += modelKeys.size();
        } else if constexpr (requires { record.proto().metadata_props(); }) {
            if (const int count = record.proto().metadata_props_size(); count > 0) {
                entries += static_cast<std::size_t>(count);
                record.mutableProto().clear_metadata_props();
            }
        }
        // Some converters name a graph after the file that it came from.
        if constexpr (std::is_same_v<T, Graph>) {
            if (holdsPath(record.proto().name())) {
                ++entries;
                record.mutableProto().set_name("graph");
            }
        }
    }

    template <class T>
    void stripChildren(Ref<T> &child)
    {
        if (child)
            child = stripped(child);
    }

    template <class T>
    void stripChildren(std::vector<Ref<T>> &children)
    {
        for (Ref<T> &child : children)
            child = stripped(child);
    }

    template <class T>
    void stripChildren(SharedList<T> &children)
    {
        std::vector<Ref<T>> all(std::from_range, children);
        stripChildren(all);
        if (!std::ranges::equal(all, children))
            children = SharedList<T>(std::move(all));
    }
};

Result<Applied> strip(const Ref<Model> &model, const proto::Strip & /*edit*/,
                      const EditSteps & /*steps*/)
{
    Stripper stripper;
    Applied applied{stripper.stripped(model)};
    if (applied.model == model) {
        applied.report = {remark("There is nothing to strip")};
        return applied;
    }
    applied.report = {action(formatted("Removed {} and {} of metadata",
                                       counted(stripper.docStrings, "doc string"),
                                       counted(stripper.entries, "item")))};
    if (!stripper.modelKeys.empty())
        applied.report.front().note =
            "of the model's own: " + elided(joined(stripper.modelKeys, ", "), 300);
    return applied;
}
REGISTER_EDIT(strip);

} // namespace

} // namespace smith
