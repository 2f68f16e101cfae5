#include "core/analysis/diff/diff.h"

#include "core/analysis/diff/counterparts.h"
#include "core/analysis/diff/parameter_changes.h"
#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/type_text.h"

#include <future>

namespace smith {
namespace {

using DifferenceKind = Difference::Kind;
using Facts = std::map<std::string, std::string>;

Facts opsetsOf(const auto &proto)
{
    Facts opsets;
    for (const onnx::OperatorSetIdProto &import : proto.opset_import())
        opsets[isDefaultDomain(import.domain()) ? "opset" : "opset " + printable(import.domain())] =
            std::to_string(import.version());
    return opsets;
}

Facts labelsOf(const Model &model)
{
    Facts facts;
    facts["IR version"] = std::to_string(model.proto().ir_version());
    for (const onnx::StringStringEntryProto &entry : model.proto().metadata_props())
        facts["metadata " + printable(entry.key())] = inQuotes(entry.value());
    return facts;
}

std::string functionLabel(const Function &function)
{
    const onnx::FunctionProto &proto = function.proto();
    return printable(formatted("function {}.{}{}", proto.domain(), proto.name(),
                               proto.overload().empty() ? "" : ":" + proto.overload()));
}

Facts factsOf(const Function &function)
{
    Facts facts;
    for (const auto &[name, version] : opsetsOf(function.proto()))
        facts[functionLabel(function) + ", " + name] = version;
    return facts;
}

class Differ
{
public:
    Differ(ModelDiff &diff, const Progress &progress)
        : m_diff(diff),
          m_quiet{progress.stop},
          m_progress(progress),
          m_parameters(m_quiet),
          m_before(*diff.before),
          m_after(*diff.after)
    {}

    Result<> run()
    {
        const Model &before = *m_diff.before;
        const Model &after = *m_diff.after;
        compareFacts(labelsOf(before), labelsOf(after));

        compareFacts(opsetsOf(before.proto()), opsetsOf(after.proto()));
        auto indexing = std::async(std::launch::async, [&] {
            return std::make_unique<DiffGraph>(m_before, m_before.index.mainGraph());
        });
        DiffGraph newMain(m_after, m_after.index.mainGraph());
        const auto oldMain = indexing.get();
        TRY(compareGraphs(*oldMain, newMain, {}));
        TRY(compareFunctions());
        if (m_renamed > 0)
            m_diff.notes.push_back(counted(m_renamed, "node") +
                                   (m_renamed == 1 ? " has another name" : " have other names"));
        if (describeProducer(before) != describeProducer(after))
            m_diff.notes.push_back(formatted("producer {} → {}", inQuotes(describeProducer(before)),
                                             inQuotes(describeProducer(after))));
        if (before.proto().doc_string() != after.proto().doc_string())
            m_diff.notes.emplace_back("the doc string differs");
        if (before.trainingInfos != after.trainingInfos)
            m_diff.notes.emplace_back("training information is not compared");
        if (m_parameters.unreadCount > 0)
            m_diff.unread = formatted("{} could not be compared: {}",
                                      counted(m_parameters.unreadCount, "weight"),
                                      m_parameters.firstUnreadCause);
        return {};
    }

private:
    Difference &add(DifferenceKind kind, std::string subject, std::string detail, RecordId node = 0)
    {
        return m_diff.differences.emplace_back(kind, std::move(subject), std::move(detail), node);
    }

    void compareFacts(const Facts &before, const Facts &after)
    {
        for (const auto &[name, now] : after) {
            if (const auto old = before.find(name); old == before.end())
                add(DifferenceKind::Added, name, elided(now, 120));
            else if (old->second != now)
                add(DifferenceKind::Changed, name,
                    formatted("{} → {}", elided(old->second, 120), elided(now, 120)));
        }
        for (const auto &[name, old] : before) {
            if (!after.contains(name))
                add(DifferenceKind::Removed, name, elided(old, 120));
        }
    }

    Result<> compareFunctions()
    {
        std::map<std::string, std::size_t> olds;
        for (std::size_t index = 0; const Ref<Function> &function : m_diff.before->functions)
            olds.emplace(functionLabel(*function), index++);
        for (std::size_t index = 0; const Ref<Function> &function : m_diff.after->functions) {
            const GraphId body = m_after.index.bodyOf(index++);
            const auto old = olds.extract(functionLabel(*function));
            if (!old) {
                add(DifferenceKind::Added, functionLabel(*function),
                    counted(function->body.nodes.size(), "node"));
                continue;
            }
            compareFacts(factsOf(*m_diff.before->functions[old.mapped()]), factsOf(*function));
            TRY(compareDefaults(*m_diff.before->functions[old.mapped()], *function));
            DiffGraph before(m_before, m_before.index.bodyOf(old.mapped()));
            DiffGraph after(m_after, body);
            TRY(compareGraphs(before, after, {.subject = functionLabel(*function)}));
        }
        for (const auto &[label, index] : olds)
            add(DifferenceKind::Removed, label,
                counted(m_diff.before->functions[index]->body.nodes.size(), "node"));
        return {};
    }

    Result<> compareDefaults(const Function &before, const Function &after)
    {
        std::map<std::string_view, std::pair<Ref<Attribute>, Ref<Attribute>>> pairs;
        for (const Ref<Attribute> &attribute : before.defaults)
            pairs[attribute->name()].first = attribute;
        for (const Ref<Attribute> &attribute : after.defaults)
            pairs[attribute->name()].second = attribute;
        for (const auto &[name, pair] : pairs) {
            const std::string subject =
                formatted("{}, default {}", functionLabel(after), printable(name));
            const auto old = pair.first ? valueOf(*pair.first) : std::nullopt;
            const auto now = pair.second ? valueOf(*pair.second) : std::nullopt;
            TRY_ASSIGN(const auto change,
                       old &&now ? m_parameters.changeOf(*old, *now) : std::nullopt);
            if (change || old.has_value() != now.has_value())
                add(change ? DifferenceKind::Changed
                           : (now ? DifferenceKind::Added : DifferenceKind::Removed),
                    subject, change.value_or(""));
        }
        return {};
    }

    // `owner` has the subject and the node under which to list what concerns an inner graph itself.
    Result<> compareGraphs(DiffGraph &before, DiffGraph &after, const Difference &owner)
    {
        const Interfaces interfaces = matchGraphs(before, after);
        TRY(compareInterface(before, after, interfaces.inputs, &Graph::inputs, owner));
        TRY(compareInterface(before, after, interfaces.outputs, &Graph::outputs, owner));
        for (std::size_t done = 0; const DiffNode &now : after.nodes) {
            if (after.path.isMain())
                TRY(m_progress.advance(done++, after.nodes.size()));
            if (now.twin == nullptr)
                add(DifferenceKind::Added, nodeLabel(after.model, {after.path, now.position}),
                    operatorName(*now.node), now.node->id);
            else
                TRY(compareNodes(before, after, now));
        }
        listRemovedNodes(before);
        TRY(compareUnreadConstants(before, after));
        if (after.path.isMain())
            keepCounterparts(m_diff, before, after, interfaces);
        return {};
    }

    Result<> compareInterface(const DiffGraph &before, const DiffGraph &after,
                              const ValuePairs &pairs, SharedList<ValueInfo> Graph::*list,
                              const Difference &owner)
    {
        const bool isMain = after.path.isMain();
        const std::string noun =
            (isMain ? "" : owner.subject + ", ") + (list == &Graph::inputs ? "input" : "output");
        const auto declared = [&](const DiffGraph &graph, const DiffValue *value) {
            const auto found = positionsNamed(graph.graph.*list, value->name);
            return isMain && !found.empty()
                       ? std::pair(found.front(),
                                   formatType((graph.graph.*list)[found.front()]->proto().type()))
                       : std::pair(0UZ, std::string());
        };
        std::vector<std::size_t> oldOrder;
        for (const auto &[old, now] : pairs) {
            const auto note = [&](DifferenceKind kind, std::string detail) {
                add(kind, noun + " " + printable((now != nullptr ? now : old)->name),
                    std::move(detail), owner.node)
                    .value = isMain && now != nullptr ? now->name : "";
            };
            if (old == nullptr || now == nullptr) {
                note(old == nullptr ? DifferenceKind::Added : DifferenceKind::Removed,
                     old == nullptr ? declared(after, now).second : declared(before, old).second);
                continue;
            }
            const auto [oldPlace, oldType] = declared(before, old);
            oldOrder.push_back(oldPlace);
            if (isMain && old->name != now->name)
                note(DifferenceKind::Changed, "renamed from " + printable(old->name));
            if (const std::string type = declared(after, now).second; type != oldType)
                note(DifferenceKind::Changed, formatted("{} → {}", oldType, type));
            TRY_ASSIGN(const auto change,
                       old->constant && now->constant
                           ? m_parameters.changeOf(*old->constant, *now->constant)
                           : rewiring(before, old, after, now));
            if (change)
                note(DifferenceKind::Changed, *change);
        }
        if (!std::ranges::is_sorted(oldOrder))
            add(DifferenceKind::Changed, noun + "s", "in another order");
        return {};
    }

    // A new producer is listed itself, and says as much.
    static std::optional<std::string> rewiring(const DiffGraph &before, const DiffValue *old,
                                               const DiffGraph &after, const DiffValue *now)
    {
        if ((!carriesData(old) && !carriesData(now)) ||
            (now != nullptr && old != nullptr &&
             (now->twin == old || (now->producer != nullptr && now->producer->twin == nullptr))))
            return std::nullopt;
        const bool isSameName = old != nullptr && now != nullptr && old->name == now->name;
        const auto source = [&](const DiffGraph &graph, const DiffValue *value) {
            if (value == nullptr)
                return std::string("(nothing)");
            if (isSameName && graph.holds(value->producer))
                return formatted("{} of {}",
                                 value->slot > 0 ? formatted("output {}", value->slot)
                                                 : "the output",
                                 nodeLabel(graph.model, {graph.path, value->producer->position}));
            return (value->constant ? "the constant " : "") + printable(value->name);
        };
        return formatted("from {} → {}", source(before, old), source(after, now));
    }

    Result<> compareNodes(DiffGraph &before, DiffGraph &after, const DiffNode &now)
    {
        const DiffNode &old = *now.twin;
        m_renamed += old.node->name() != now.node->name() ? 1 : 0;
        TRY_ASSIGN(std::vector<ParameterComparer::Change> changes,
                   m_parameters.changesOf(before, old, after, now));
        if (old.operatorHash != now.operatorHash)
            changes.emplace(changes.begin(), formatted("operator {} → {}", operatorName(*old.node),
                                                       operatorName(*now.node)));
        const auto inputAt = [](const DiffNode &entry, std::size_t slot) {
            return slot < entry.inputs.size() ? entry.inputs[slot] : nullptr;
        };
        for (std::size_t slot = 0; slot < std::max(old.inputs.size(), now.inputs.size()); ++slot) {
            if (const auto change = rewiring(before, inputAt(old, slot), after, inputAt(now, slot)))
                changes.emplace_back(formatted(
                    "input {} {}", inputName(*now.node, m_after.index.schema(now.id).get(), slot),
                    *change));
        }
        const auto outputCount = [](const DiffNode &entry) {
            return entry.outputs.size() -
                   static_cast<std::size_t>(std::ranges::count(entry.outputs, nullptr));
        };
        if (outputCount(old) != outputCount(now))
            changes.emplace_back(
                formatted("{} → {}", outputCount(old), counted(outputCount(now), "output")));
        if (changes.empty() && !old.node->hasSubgraphs() && !now.node->hasSubgraphs())
            return {};
        const std::string label = nodeLabel(after.model, {after.path, now.position});
        for (ParameterComparer::Change &change : changes) {
            Difference &added =
                add(DifferenceKind::Changed, label, std::move(change.text), now.node->id);
            added.twin = old.node->id;
            added.isOfWeight = change.isOfWeight;
        }
        return compareSubgraphs(before, after, now, label);
    }

    Result<> compareSubgraphs(DiffGraph &before, DiffGraph &after, const DiffNode &now,
                              const std::string &label)
    {
        using Steps = std::map<std::pair<std::string_view, std::size_t>, SubgraphStep>;
        const auto stepsOf = [](const DiffNode &entry) {
            Steps steps;
            for (std::size_t at = 0; at < entry.node->attributes.size(); ++at) {
                for (std::size_t index = 0; index < entry.node->attributes[at]->subgraphCount();
                     ++index)
                    steps[{entry.node->attributes[at]->name(), index}] = {entry.position, at,
                                                                          index};
            }
            return steps;
        };
        Steps olds = stepsOf(*now.twin);
        for (const auto &[key, step] : stepsOf(now)) {
            const std::string subject = formatted("{}, {}", label, printable(key.first));
            if (const auto old = olds.extract(key)) {
                DiffGraph oldBody(m_before,
                                  m_before.index.graphAt(before.path.child(old.mapped())));
                DiffGraph newBody(m_after, m_after.index.graphAt(after.path.child(step)));
                TRY(compareGraphs(oldBody, newBody, {.subject = subject, .node = now.node->id}));
            } else {
                add(DifferenceKind::Changed, subject, "a new subgraph", now.node->id);
            }
        }
        for (const auto &[key, step] : olds)
            add(DifferenceKind::Changed, formatted("{}, {}", label, printable(key.first)),
                "no subgraph any more", now.node->id);
        return {};
    }

    void listRemovedNodes(const DiffGraph &before)
    {
        std::unordered_map<const DiffNode *, RecordId> readers;
        for (const DiffNode &old : before.nodes | std::views::reverse) {
            for (const DiffValue *input : old.inputs) {
                if (input != nullptr && input->producer != nullptr &&
                    input->producer->twin == nullptr)
                    readers[input->producer] =
                        old.twin != nullptr ? old.twin->node->id : readers[&old];
            }
        }
        for (const DiffNode &old : before.nodes) {
            if (old.twin == nullptr)
                add(DifferenceKind::Removed, nodeLabel(before.model, {before.path, old.position}),
                    operatorName(*old.node), readers[&old])
                    .oldNode = old.node->id;
        }
    }

    // Constants that a node reads were compared with that node. The rest may differ only in the
    // numbers that an exporter gave their names.
    Result<> compareUnreadConstants(const DiffGraph &before, const DiffGraph &after)
    {
        const auto unreadIn = [](const DiffGraph &graph) {
            return graph.values | std::views::filter([](const DiffValue &value) {
                       return value.constant && !value.isRead;
                   });
        };
        std::multimap<std::uint64_t, const DiffValue *> olds;
        for (const DiffValue &old : unreadIn(before))
            olds.emplace(old.fingerprint, &old);
        const auto note = [&](DifferenceKind kind, const DiffValue &value,
                              const std::string &detail) {
            Difference &unused = add(kind, "unused weight " + printable(value.name), detail);
            unused.value = kind != DifferenceKind::Removed && after.path.isMain() ? value.name : "";
        };
        std::vector<std::pair<const DiffValue *, const DiffValue *>> pairs;
        std::vector<const DiffValue *> strangers;
        for (const DiffValue &now : unreadIn(after)) {
            if (const auto old = olds.extract(now.fingerprint))
                pairs.emplace_back(old.mapped(), &now);
            else
                strangers.push_back(&now);
        }
        std::map<std::string_view, const DiffValue *> left;
        for (const DiffValue *old : olds | std::views::values)
            left[old->name] = old;
        for (const DiffValue *now : strangers) {
            if (const auto old = left.extract(now->name))
                pairs.emplace_back(old.mapped(), now);
            else if (const DiffValue *used = before.find(now->name);
                     used == nullptr || !used->constant)
                note(DifferenceKind::Added, *now, formatType(*now->constant));
        }
        for (const auto &[old, now] : pairs) {
            TRY_ASSIGN(const auto change, m_parameters.changeOf(*old->constant, *now->constant));
            if (change)
                note(DifferenceKind::Changed, *now, *change);
        }
        for (const DiffValue *old : left | std::views::values)
            note(DifferenceKind::Removed, *old, formatType(*old->constant));
        return {};
    }

    ModelDiff &m_diff;
    const Progress m_quiet; // single weights would make the bar jump
    const Progress &m_progress;
    ParameterComparer m_parameters;
    DiffSide m_before;
    DiffSide m_after;
    std::size_t m_renamed = 0;
};

} // namespace

Result<ModelDiff> diffModels(const Ref<Model> &before, const Ref<Model> &after,
                             const Progress &progress)
{
    ModelDiff diff{before, after};
    TRY(Differ(diff, progress).run());
    std::ranges::stable_partition(diff.differences, std::not_fn(&Difference::isOfWeight));
    return diff;
}

std::vector<Difference> withWeightsAsOne(const ModelDiff &diff)
{
    constexpr std::size_t mostListed = 3;
    const auto first = std::ranges::find_if(diff.differences, &Difference::isOfWeight);
    const auto count = static_cast<std::size_t>(diff.differences.end() - first);
    if (count <= mostListed)
        return diff.differences;
    std::vector<Difference> listed(diff.differences.begin(), first);
    listed.push_back({.subject = counted(count, "weight"),
                      .detail = formatted("other numbers, from {} to {}", first->subject,
                                          diff.differences.back().subject),
                      .isOfWeight = true});
    return listed;
}

std::string summarizeDiff(const ModelDiff &diff)
{
    std::vector<std::string> parts;
    for (const auto &[kind, word] : {std::pair{DifferenceKind::Changed, "changed"},
                                     {DifferenceKind::Added, "added"},
                                     {DifferenceKind::Removed, "removed"}}) {
        std::set<std::pair<RecordId, std::string_view>> subjects;
        for (const Difference &difference : diff.differences) {
            if (difference.kind == kind)
                subjects.emplace(difference.oldNode, difference.subject);
        }
        if (!subjects.empty())
            parts.push_back(formatted("{} {}", grouped(subjects.size()), word));
    }
    if (parts.empty())
        return diff.unread.empty() ? "No differences" : "No differences in what could be read";
    return joined(parts, ", ");
}

} // namespace smith
