// Gives open sizes names that are short enough for a wire.
#include "core/analysis/input_sizes.h"
#include "core/base/text.h"
#include "core/model/summary.h"

#include <QRegularExpression>

namespace smith {
namespace {

// Empty if the name says nothing, as p2o.DynamicDimension.1 and unk__12 do.
std::string firstWordOf(const std::string &name)
{
    static const QRegularExpression generic(R"(dynamic|dim|^unk|\]$)",
                                            QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression word("[A-Za-z]+");
    const QString text = QString::fromStdString(name);
    const QString first = text.contains(generic) ? QString() : word.match(text).captured();
    return (first.size() > 6 ? first.left(3) : first).toStdString();
}

std::string nameByAxis(const ValueInfo &input, int axis)
{
    const auto &sizes = input.proto().type().tensor_type().shape().dim();
    if (axis == 0)
        return "N";
    if (!looksLikeImage(input))
        return "L";
    const bool hasChannelsFirst = sizes[1].dim_value() == 3 || sizes[1].dim_value() == 1;
    return {(hasChannelsFirst ? "NCHW" : "NHWC")[axis]};
}

} // namespace

SizeAliases sizeAliases(const Model &model)
{
    static const QRegularExpression shortName(R"(^(?!unk)[A-Za-z]\w{0,5}\z)");
    const InputSizes all = openSizes(model);
    SizeAliases aliases;
    std::set<std::string> seen;
    std::map<std::string, int> uses;
    std::set<std::string> taken(std::from_range, all | std::views::keys);
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        for (int axis = 0; axis < input->proto().type().tensor_type().shape().dim_size(); ++axis) {
            const auto key = openSizeName(*input, axis);
            if (!key || !seen.insert(*key).second)
                continue;
            if (QString::fromStdString(*key).contains(shortName)) {
                aliases.emplace_back(*key, *key);
                continue;
            }
            const std::string word = firstWordOf(*key);
            const std::string stem = word.empty() ? nameByAxis(*input, axis) : word;
            std::string alias = stem;
            while (!taken.insert(alias).second)
                alias = stem + std::to_string(++uses[stem] + 1);
            aliases.emplace_back(*key, alias);
        }
    }
    return aliases;
}

Result<InputSizes> resolveAliases(const Model &model, const InputSizes &given)
{
    const SizeAliases aliases = given.empty() ? SizeAliases() : sizeAliases(model);
    InputSizes sizes;
    for (const auto &[name, number] : given) {
        const auto found = std::ranges::find_if(aliases, [&](const auto &entry) {
            return entry.first == name || entry.second == name;
        });
        if (found == aliases.end())
            return fail(
                ErrorCode::NoMatch, "the model has no open size {}; it has {}", inQuotes(name),
                aliases.empty() ? "none"
                                : elided(joined(aliases, ", ",
                                                [](const auto &entry) {
                                                    return entry.first == entry.second
                                                               ? entry.second
                                                               : formatted("{} ({})",
                                                                           printable(entry.first),
                                                                           entry.second);
                                                }),
                                         300));
        sizes[found->first] = number;
    }
    return sizes;
}

} // namespace smith
