#include "core/runtime/profile.h"

#include "core/model/paths.h"
#include "core/runtime/runnable_copy.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <charconv>

namespace smith {
namespace {

RecordId taggedNode(std::string_view name)
{
    RecordId id = 0;
    if (const std::size_t at = name.rfind(nodeTag); at != std::string_view::npos)
        std::from_chars(name.data() + at + nodeTag.size(), name.data() + name.size(), id);
    return id;
}

} // namespace

Result<Profile> readProfile(const Model &model, std::string_view text)
{
    // The runtime writes one event to a line, and does not escape the names in it.
    QJsonArray events;
    for (const auto line : text | std::views::split('\n')) {
        const std::string_view event(line);
        if (const QJsonDocument parsed = QJsonDocument::fromJson(
                QByteArrayView(event.substr(0, event.rfind('}') + 1)).toByteArray());
            parsed.isObject())
            events.append(parsed.object());
    }
    const auto endsRun = [](const QJsonValue &event) { return event["name"] == "model_run"; };
    const auto runs = static_cast<int>(std::count_if(events.begin(), events.end(), endsRun));
    if (runs == 0)
        return fail(ErrorCode::Refused,
                    "the run has more steps than the runtime's profiler records");

    Profile profile{.runs = std::max(runs - 1, 1)};
    // For each run. The median leaves out the runs in which the system had other things to do.
    using Times = std::vector<double>;
    std::unordered_map<RecordId, Times> byNode;
    std::map<std::string, Times> byOperator;
    const auto median = [](Times times) {
        std::ranges::sort(times);
        return times[times.size() / 2];
    };
    for (int run = 0; const QJsonValue event : events) {
        run += endsRun(event) ? 1 : 0;
        const std::string name = event["name"].toString().toStdString();
        if ((run == 0 && runs > 1) || !name.ends_with("_kernel_time"))
            continue;
        const RecordId node = taggedNode(name);
        Times &times = node != 0 ? byNode[node]
                                 : byOperator[event["args"]["op_name"].toString().toStdString()];
        times.resize(static_cast<std::size_t>(profile.runs));
        times[static_cast<std::size_t>(std::clamp(run - 1, 0, profile.runs - 1))] +=
            event["dur"].toDouble() * 1e-6;
    }
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (const auto found = byNode.find(node.id); found != byNode.end() && !node.hasSubgraphs())
            profile.nodes.push_back(
                {node.id, nodeLabel(model, {graph, position}), node.op(), median(found->second)});
    });
    for (const auto &[op, times] : byOperator)
        profile.nodes.push_back({0, "(added by the runtime)", op, median(times)});
    std::ranges::stable_sort(profile.nodes, std::greater(), &NodeTime::seconds);
    for (const NodeTime &time : profile.nodes)
        profile.total += time.seconds;
    return profile;
}

std::string durationText(double seconds)
{
    if (seconds < 0.9995e-3)
        return formatted("{:.0f} µs", seconds * 1e6);
    return seconds < 0.9995 ? formatted("{:.3g} ms", seconds * 1e3)
                            : formatted("{:.2f} s", seconds);
}

} // namespace smith
