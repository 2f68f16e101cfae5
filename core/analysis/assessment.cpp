#include "core/analysis/assessment.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"

#include <map>
#include <set>
#include <unordered_map>

namespace smith {
namespace {

using DeclarationList = SharedList<ValueInfo> Graph::*;

std::ptrdiff_t openInputSizes(const Model &model)
{
    std::ptrdiff_t count = 0;
    for (const Ref<ValueInfo> &input : model.graph->inputs) {
        const auto &tensor = input->proto().type().tensor_type();
        count += tensor.has_shape()
                     ? std::ranges::count_if(tensor.shape().dim(), std::not_fn(isNumber))
                     : 1;
    }
    return count;
}

class DeclarationReview
{
public:
    DeclarationReview(Assessment &result, const Analysis &opened)
        : m_result(result), m_now(*result.analysis), m_opened(opened), m_index(*m_now.model)
    {}

    void review(const GraphPath &path, const Graph &graph)
    {

        std::vector<std::tuple<DeclarationList, std::size_t, Ref<ValueInfo>>> replacements;
        m_staleCount = 0;
        m_wrongTypes.clear();
        for (const DeclarationList list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfos}) {
            if (list == &Graph::inputs && path.isMain())
                continue;
            for (const auto &[position, info] : graph.*list | std::views::enumerate) {
                const ValueId value = m_index.find(m_index.graphAt(path), info->name());
                // Inference saw a function's inputs only as its first call gives them.
                const bool isFormal =
                    m_index.kind(value) == ValueKind::Input && path.isFunctionBody();
                const ValueSlot slot = isFormal ? ValueSlot() : slotOf(m_index, value);
                const RecordId node = m_index.producer(value) ? slot.owner : 0;
                const Ref<ValueInfo> current = corrected(info, slot, path.function.has_value(),
                                                         list == &Graph::outputs && path.isMain());
                if (current != info) {
                    replacements.emplace_back(list, position, current);
                    m_result.corrections.push_back({node, info->name(),
                                                    formatType(info->proto().type()),
                                                    formatType(current->proto().type()),
                                                    list == &Graph::outputs && path.isMain()});
                }
                reportMismatch(*current, m_now.value(slot), value,
                               list == &Graph::outputs && path.isMain());
                reportUnverified(*current, slot, node);
            }
        }
        reportWrongTypes();
        if (m_staleCount > 1)
            m_result.problems[m_firstStale].message +=
                formatted(" (and likewise {})", counted(m_staleCount - 1, "later value"));
        if (replacements.empty())
            return;
        if (!m_corrected)
            m_result.corrected = m_corrected = std::make_shared<Model>(*m_now.model);
        changeGraph(*m_corrected, path, [&](Graph &copy) {
            for (const auto &[list, position, info] : replacements)
                (copy.*list).replace(position, info);
        });
    }

private:
    Ref<ValueInfo> corrected(const Ref<ValueInfo> &info, ValueSlot slot, bool isInFunction,
                             bool isModelOutput) const
    {
        const InferredValue now = m_now.value(slot);
        const InferredValue before = m_opened.value(slot);

        if (now.inferred == nullptr || (!info->needsReview && before.inferred != nullptr &&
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
        if (info->needsReview)
            correctType(type, {}, proven, mayWrite);
        // ONNX's checker wants a type and a shape for each of the model's outputs.
        if (info->needsReview && isModelOutput && now.provenance == 0 &&
            (type.value_case() == onnx::TypeProto::VALUE_NOT_SET ||
             (type.has_tensor_type() && !type.tensor_type().has_shape())))
            type = typeToDeclare(*now.inferred, type);
        if (isModelOutput && m_hasFixedSizes)
            declareNumbers(type, proven);
        if (type.SerializeAsString() == info->proto().type().SerializeAsString())
            return info;
        return changedCopy(*info,
                           [&](ValueInfo &copy) { *copy.mutableProto().mutable_type() = type; });
    }

    // Runtimes reject a wrong element type, and only complain of a wrong shape.
    void reportMismatch(const ValueInfo &info, InferredValue now, ValueId value, bool isModelOutput)
    {
        const Mismatch mismatch = now.inferred != nullptr
                                      ? findMismatch(info.proto().type(), now.inferred->type)
                                      : Mismatch::None;
        const bool isError = mismatch == Mismatch::Type && now.provenance == 0;
        const bool varies = isModelOutput && now.inferred != nullptr && now.provenance == 0 &&
                            fixesVaryingSize(info.proto().type(), now.inferred->type);
        if (mismatch == Mismatch::None && !varies)
            return;
        // All stale shapes of inner values make one warning, which names the first.
        const bool isStale = !isError && !isModelOutput;
        if (isStale && ++m_staleCount > 1)
            return;
        Subject subject = m_index.subjectOf(value);
        subject.node = m_index.producer(value) ? slotOf(m_index, value).owner : 0;
        Problem problem{isError ? Severity::Error : Severity::Warning,
                        ProblemKind::Declaration,
                        subject,
                        {},
                        formatted("{} is declared as {}, but is {}", inQuotes(info.name()),
                                  formatType(info.proto().type()), now.inferred->text)};
        if (isModelOutput) {
            problem.fix = Fix{"Declare the outputs as they are inferred", "declare {}"};
        }
        if (isError) {
            m_wrongTypes.emplace(value, std::move(problem));
        } else {
            m_firstStale = isStale ? m_result.problems.size() : m_firstStale;
            m_result.problems.push_back(std::move(problem));
        }
    }

    // A node that only passes on a wrongly declared value is not reported as well.
    void reportWrongTypes()
    {
        const auto isWrong = [&](ValueId input) { return m_wrongTypes.contains(input); };
        for (const auto &[value, problem] : m_wrongTypes) {
            const NodeId producer = m_index.producer(value);
            if (!producer || std::ranges::none_of(m_index.inputs(producer), isWrong))
                m_result.problems.push_back(problem);
        }
    }

    // Runtimes trust a declaration, so one that may be stale and cannot be checked is worth a word.
    void reportUnverified(const ValueInfo &info, ValueSlot slot, RecordId node)
    {
        const InferredValue now = m_now.value(slot);
        const InferredValue before = m_opened.value(slot);
        if (now.provenance == 0 || before.inferred == nullptr ||
            now.provenance == before.provenance || !info.proto().type().tensor_type().has_shape() ||
            m_hasUnverified)
            return;
        m_hasUnverified = true;
        m_result.problems.push_back(
            {Severity::Warning,
             ProblemKind::UnverifiedDeclaration,
             {node},
             {},
             formatted("{} stays declared as {}: it follows an unknown operator whose inputs or "
                       "attributes changed, so it cannot be checked, and a runtime may trust it",
                       inQuotes(info.name()), formatType(info.proto().type()))});
    }

    Assessment &m_result;
    const Analysis &m_now;
    const Analysis &m_opened;
    // Only then do an output's open sizes become numbers: otherwise they are the user's choice.
    const bool m_hasFixedSizes = openInputSizes(*m_now.model) < openInputSizes(*m_opened.model);
    const GraphIndex m_index;
    std::shared_ptr<Model> m_corrected;
    std::size_t m_staleCount = 0;
    std::size_t m_firstStale = 0;
    std::map<ValueId, Problem> m_wrongTypes;
    bool m_hasUnverified = false;
};

// A conflict that rests on declarations may only mean that they are stale, unless those very
// declarations fitted before the edits.
Problem problemOf(const Analysis::Conflict &conflict, const Analysis &opened)
{
    const InferredValue before = opened.value({conflict.node, 0});
    if (conflict.provenance == 0 || before.provenance == conflict.provenance)
        return {Severity::Error,
                ProblemKind::Inference,
                {conflict.node},
                {},
                conflict.message + (conflict.provenance != 0 ? ", going by declared shapes" : "")};
    return {Severity::Warning,
            ProblemKind::Inference,
            {conflict.node},
            {},
            conflict.message + "; this rests on declared shapes that could not be verified"};
}

void labelAndSort(const Model &model, Problems &problems)
{
    std::vector<RecordId> ids;
    for (const Problem &problem : problems)
        ids.push_back(problem.subject.node);
    std::unordered_map<RecordId, std::pair<std::size_t, std::string>> places{{0, {}}};
    for (const NodePath &path : locateNodes(model, ids))
        places.try_emplace(nodeAt(model, path).id, places.size(), nodeLabel(model, path));
    for (Problem &problem : problems)
        problem.nodeLabel = places[problem.subject.node].second;
    std::ranges::stable_sort(problems, {}, [&](const Problem &problem) {
        return std::pair(problem.severity != Severity::Error, places[problem.subject.node].first);
    });
}

bool stopsARun(const Problem &problem)
{
    return problem.severity == Severity::Error || problem.rule == ProblemKind::RuntimeGap;
}

// A node that follows an error is not checked, and one with a conflict is not tried.
bool wasUnchecked(const Analysis &analysis, const Problem &problem)
{
    return !analysis.reached(problem.subject.node) ||
           (problem.rule == ProblemKind::Runtime &&
            std::ranges::contains(analysis.conflicts, problem.subject.node,
                                  &Analysis::Conflict::node));
}

// Failing every trial is an error in a node that passed one before, and otherwise a warning.
Problems newSuspects(const Analysis &before, const Analysis &after, Severity severity)
{
    const auto old = before.suspects | std::views::transform(&Analysis::Conflict::node) |
                     std::ranges::to<std::set>();
    Problems problems;
    for (const Analysis::Conflict &suspect : after.suspects) {
        if (!old.contains(suspect.node) &&
            before.triedWithSuccess.contains(suspect.node) == (severity == Severity::Error))
            problems.push_back(
                {severity, ProblemKind::Runtime, {suspect.node}, {}, suspect.message});
    }
    labelAndSort(*after.model, problems);
    return problems;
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
    if (before.analysis->model == after.analysis->model)
        return {};
    std::set<decltype(Problem().identity())> old;
    for (const Problem &problem : before.problems) {
        if (stopsARun(problem))
            old.insert(problem.identity());
    }
    Problems added;
    for (const Problem &problem : after.problems) {
        const bool needsInference =
            problem.rule == ProblemKind::Inference || problem.rule == ProblemKind::Declaration ||
            problem.rule == ProblemKind::Runtime || problem.rule == ProblemKind::RuntimeGap;
        const bool wasHidden = needsInference && before.analysis->isComplete &&
                               problem.subject.node <= before.analysis->model->lastId &&
                               wasUnchecked(*before.analysis, problem);
        // No verdict is no permission.
        if (problem.rule == ProblemKind::Worker ||
            (stopsARun(problem) && !wasHidden && !old.contains(problem.identity())))
            added.push_back(problem);
    }
    added.append_range(newSuspects(*before.analysis, *after.analysis, Severity::Error));
    return added;
}

Problems addedWarnings(const Assessment &before, const Assessment &after)
{
    std::set<decltype(Problem().identity())> old;
    for (const Problem &problem : before.problems)
        old.insert(problem.identity());
    constexpr std::array telling{ProblemKind::Inference,    ProblemKind::UnverifiedDeclaration,
                                 ProblemKind::DeadBranch,   ProblemKind::Kernel,
                                 ProblemKind::RuntimeShape, ProblemKind::UnknownOperator};
    Problems added;
    for (const Problem &problem : after.problems) {
        if (problem.severity == Severity::Warning && !old.contains(problem.identity()) &&
            std::ranges::contains(telling, problem.rule))
            added.push_back(problem);
    }
    added.append_range(newSuspects(*before.analysis, *after.analysis, Severity::Warning));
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
    return formatted("declared type of {}{}: {} → {}", correction.isOutput ? "the output " : "",
                     printable(correction.value), correction.before, correction.after);
}

} // namespace smith
