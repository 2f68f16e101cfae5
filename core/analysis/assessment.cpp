#include "core/analysis/assessment.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/tensor/type_text.h"

#include <map>
#include <set>
#include <unordered_map>

namespace smith {
namespace {

constexpr std::string_view declarationKind = "declaration";

using DeclarationList = SharedList<ValueInfo> Graph::*;

// Of the values that the graph declares and itself defines.
std::unordered_map<std::string_view, ValueSlot> declaredSlots(const Graph &graph)
{
    std::unordered_map<std::string_view, ValueSlot> slots;
    for (const auto *list : {&graph.outputs, &graph.valueInfos}) {
        for (const Ref<ValueInfo> &info : *list)
            slots.try_emplace(info->name());
    }
    for (const auto &[index, input] : graph.inputs | std::views::enumerate)
        slots[input->name()] = {graph.id, static_cast<std::size_t>(index)};
    for (const Ref<Node> &node : graph.nodes) {
        for (const auto &[index, name] : node->proto().output() | std::views::enumerate) {
            if (const auto slot = slots.find(name); slot != slots.end())
                slot->second = {node->id, static_cast<std::size_t>(index)};
        }
    }
    return slots;
}

class DeclarationReview
{
public:
    DeclarationReview(Assessment &result, const Analysis &opened)
        : m_result(result), m_now(*result.analysis), m_opened(opened)
    {}

    void review(const GraphPath &path, const Graph &graph)
    {
        const auto slots = declaredSlots(graph);
        std::vector<std::tuple<DeclarationList, std::size_t, Ref<ValueInfo>>> replacements;
        m_staleCount = 0;
        m_wrongTypes.clear();
        for (const DeclarationList list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfos}) {
            if (list == &Graph::inputs && path.isMain())
                continue;
            for (const auto &[position, info] : graph.*list | std::views::enumerate) {
                ValueSlot slot = slots.at(info->name());
                if (slot.owner == 0 &&
                    !path.steps.empty()) // a subgraph may declare what it captures
                    slot = outerSlot(path, info->name());
                const RecordId node = slot.owner == graph.id ? 0 : slot.owner;
                const Ref<ValueInfo> current = corrected(info, slot, path.function.has_value());
                if (current != info) {
                    replacements.emplace_back(list, position, current);
                    m_result.corrections.push_back({node, info->name(),
                                                    formatType(info->proto().type()),
                                                    formatType(current->proto().type()),
                                                    list == &Graph::outputs && path.isMain()});
                }
                reportMismatch(*current, m_now.value(slot), node);
                reportDoubt(*current, slot, node);
            }
        }
        reportWrongTypes(graph);
        if (m_staleCount > 1)
            m_result.problems[m_firstStale].message +=
                std::format(" (and likewise {})", counted(m_staleCount - 1, "later value"));
        if (replacements.empty())
            return;
        m_result.corrected = changedCopy(*m_result.corrected, [&](Model &model) {
            changeGraph(model, path, [&](Graph &copy) {
                for (const auto &[list, position, info] : replacements)
                    (copy.*list).replace(position, info);
            });
        });
    }

private:
    Ref<ValueInfo> corrected(const Ref<ValueInfo> &info, ValueSlot slot, bool isInFunction) const
    {
        const InferredValue now = m_now.value(slot);
        const InferredValue before = m_opened.value(slot);
        // One that an edit has touched may now describe another node's output.
        if (now.inferred == nullptr || (info->pristine && before.inferred != nullptr &&
                                        before.inferred->text == now.inferred->text))
            return info;
        onnx::TypeProto proven = now.inferred->type;
        // A shape that rests on declarations which an edit may have outdated proves nothing. A
        // change of element type can only be an edit's doing.
        if (now.provenance != 0 && now.provenance != before.provenance) {
            if (!proven.has_tensor_type() || before.inferred == nullptr)
                return info;
            proven.mutable_tensor_type()->clear_shape();
        }
        // A function's declarations hold for all its calls, and an expression is no name of the
        // model's.
        const auto mayWrite = [&](const Dimension &size) {
            return !isInFunction && !now.inferred->isExpression(size);
        };
        onnx::TypeProto type = info->proto().type();
        correctType(type, before.inferred != nullptr ? before.inferred->type : onnx::TypeProto(),
                    proven, mayWrite);
        if (!info->pristine)
            correctType(type, {}, proven, mayWrite);
        if (type.SerializeAsString() == info->proto().type().SerializeAsString())
            return info;
        return changedCopy(*info,
                           [&](ValueInfo &copy) { *copy.mutableProto().mutable_type() = type; });
    }

    ValueSlot outerSlot(const GraphPath &path, std::string_view name) const
    {
        const auto definition = findDefinition(*m_now.model, path.owner(), name);
        return definition ? slotOf(*m_now.model, *definition, name).value_or(ValueSlot())
                          : ValueSlot();
    }

    // Runtimes reject a wrong element type, and only complain of a wrong shape.
    void reportMismatch(const ValueInfo &info, InferredValue now, RecordId node)
    {
        const Mismatch mismatch = now.inferred != nullptr
                                      ? findMismatch(info.proto().type(), now.inferred->type)
                                      : Mismatch::None;
        const bool isError = mismatch == Mismatch::Type && now.provenance == 0;
        if (mismatch == Mismatch::None || (!isError && m_staleCount++ > 0))
            return;
        Problem problem{isError ? Severity::Error : Severity::Warning, node,
                        std::string(declarationKind),
                        std::format("{} is declared as {}, but is {}", inQuotes(info.name()),
                                    formatType(info.proto().type()), now.inferred->text)};
        if (isError) {
            m_wrongTypes.emplace(info.name(), std::move(problem));
        } else {
            m_firstStale = m_result.problems.size();
            m_result.problems.push_back(std::move(problem));
        }
    }

    // Not those that only pass a wrong one on.
    void reportWrongTypes(const Graph &graph)
    {
        std::set<RecordId> followers;
        for (const Ref<Node> &node : m_wrongTypes.size() > 1 ? graph.nodes : SharedList<Node>()) {
            if (std::ranges::any_of(node->proto().input(), [&](const std::string &name) {
                    return m_wrongTypes.contains(name);
                }))
                followers.insert(node->id);
        }
        for (const auto &[name, problem] : m_wrongTypes) {
            if (!followers.contains(problem.node))
                m_result.problems.push_back(problem);
        }
    }

    // Runtimes trust a declaration, so one that may be stale and cannot be checked is worth a word.
    void reportDoubt(const ValueInfo &info, ValueSlot slot, RecordId node)
    {
        const InferredValue now = m_now.value(slot);
        const InferredValue before = m_opened.value(slot);
        if (now.provenance == 0 || before.inferred == nullptr ||
            now.provenance == before.provenance || !info.proto().type().tensor_type().has_shape() ||
            std::exchange(m_hasDoubt, true))
            return;
        m_result.problems.push_back(
            {Severity::Warning, node, std::string(doubtKind),
             std::format("{} stays declared as {}: it follows an unknown operator whose inputs or "
                         "attributes "
                         "changed, so it cannot be checked, and a runtime may trust it",
                         inQuotes(info.name()), formatType(info.proto().type()))});
    }

    Assessment &m_result;
    const Analysis &m_now;
    const Analysis &m_opened;
    std::size_t m_staleCount = 0;
    std::size_t m_firstStale = 0;
    std::map<std::string, Problem> m_wrongTypes; // by value
    bool m_hasDoubt = false;
};

// A conflict that rests on declarations may only mean that they are stale, unless those very
// declarations fitted before the edits.
Problem problemOf(const Analysis::Conflict &conflict, const Analysis &opened)
{
    const InferredValue before = opened.value({conflict.node, 0});
    if (conflict.provenance == 0 || before.provenance == conflict.provenance)
        return {Severity::Error, conflict.node, std::string(inferenceKind),
                conflict.message + (conflict.provenance != 0 ? ", going by declared shapes" : "")};
    return {Severity::Warning, conflict.node, std::string(inferenceKind),
            conflict.message + "; this rests on declared shapes that could not be verified"};
}

void labelAndSort(const Model &model, Problems &problems)
{
    std::vector<RecordId> ids;
    for (const Problem &problem : problems)
        ids.push_back(problem.node);
    std::unordered_map<RecordId, std::pair<std::size_t, std::string>> places{{0, {}}};
    for (const NodePath &path : locateNodes(model, ids))
        places.try_emplace(nodeAt(model, path).id, places.size(), nodeLabel(model, path));
    for (Problem &problem : problems)
        problem.nodeLabel = places[problem.node].second;
    std::ranges::stable_sort(problems, {}, [&](const Problem &problem) {
        return std::pair(problem.severity != Severity::Error, places[problem.node].first);
    });
}

} // namespace

Assessment assess(const Ref<Analysis> &now, const Analysis &opened)
{
    Assessment result{now, now->model, {}, now->problems};
    for (const Analysis::Conflict &conflict : now->conflicts)
        result.problems.push_back(problemOf(conflict, opened));
    DeclarationReview review(result, opened);
    forEachGraph(*now->model,
                 [&](const GraphPath &path, const Graph &graph) { review.review(path, graph); });
    labelAndSort(*now->model, result.problems);
    return result;
}

Problems addedErrors(const Assessment &before, const Assessment &after)
{
    std::set<std::pair<RecordId, std::string_view>> old;
    for (const Problem &problem : before.problems) {
        if (problem.severity == Severity::Error)
            old.emplace(problem.kind == workerKind ? 0 : problem.node, problem.kind);
    }
    Problems added;
    for (const Problem &problem : after.problems) {
        const bool needsInference =
            problem.kind == inferenceKind || problem.kind == declarationKind;
        const bool wasHidden = needsInference && problem.node <= before.analysis->model->lastId &&
                               !before.analysis->reached(problem.node);
        if (problem.severity == Severity::Error && !wasHidden &&
            !old.contains({problem.kind == workerKind ? 0 : problem.node, problem.kind}))
            added.push_back(problem);
    }
    return added;
}

std::size_t countOf(const Problems &problems, Severity severity)
{
    return static_cast<std::size_t>(std::ranges::count(problems, severity, &Problem::severity));
}

std::string describeProblem(const Problem &problem)
{
    return problem.nodeLabel.empty() ? problem.message : problem.nodeLabel + ": " + problem.message;
}

std::string describeCorrection(const Correction &correction)
{
    return std::format("declared type of {}{}: {} → {}", correction.isOutput ? "the output " : "",
                       printable(correction.value), correction.before, correction.after);
}

} // namespace smith
