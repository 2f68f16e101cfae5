#include "core/analysis/analysis.h"

#include "core/analysis/checks.h"
#include "core/analysis/inference/request.h"
#include "core/analysis/trials/node_trials.h"
#include "core/base/process/child_process.h"
#include "core/base/text.h"
#include "core/model/tensor/element_type.h"
#include "core/model/tensor/type_text.h"
#include "proto/worker.pb.h"

namespace smith {
namespace {

Ref<Analysis> unfinished(const std::shared_ptr<Analysis> &analysis, RecordId node,
                         std::string message)
{
    analysis->isComplete = false;
    analysis->problems.push_back(
        {Severity::Error, ProblemKind::Worker, {node}, {}, std::move(message)});
    return analysis;
}

} // namespace

void Analysis::takeReply(const proto::InferenceReply &reply)
{
    for (const auto &fact : reply.fact()) {
        Inferred &inferred = m_facts.emplace_back();
        inferred.text =
            inferred.type.ParseFromString(fact.type()) ? formatType(inferred.type) : "?";
        inferred.briefText =
            fact.brief_size().empty() || !inferred.type.has_tensor_type()
                ? inferred.text
                : formatted("{}[{}]", elementTypeName(inferred.type.tensor_type().elem_type()),
                            joined(fact.brief_size(), ","));
        inferred.contents = fact.contents();
        inferred.sizeSymbols.assign_range(fact.size_symbol());
        inferred.elementSymbols.assign_range(fact.element_symbol());
        inferred.expressions.assign_range(fact.expression());
        for (const auto &product : fact.product())
            inferred.products[static_cast<int>(product.axis())] = {
                product.coefficient(), {std::from_range, product.factor()}};
        for (const auto &sample : fact.sample())
            inferred.samples.emplace_back(Dims(std::from_range, sample.dims()),
                                          sample.has_data() ? std::optional(sample.data())
                                                            : std::nullopt);
        for (const auto &[isNumber, number] : std::views::zip(fact.is_number(), fact.number()))
            inferred.numbers.push_back(isNumber ? std::optional(number) : std::nullopt);
    }
    m_spans.resize(std::size_t{model->lastId} + 1);
    std::uint32_t first = 0;
    for (const auto &[owner, count] : std::views::zip(reply.owner(), reply.value_count()))
        m_spans.at(owner) = {std::exchange(first, first + count), count, true};
    for (const auto &[fact, provenance] :
         std::views::zip(reply.value_fact(), reply.value_provenance()))
        m_values.emplace_back(fact, provenance);

    // What inference makes of a node that is wrong anyway is a consequence.
    for (const Problem &problem : problems) {
        if (problem.severity == Severity::Error && problem.rule != ProblemKind::DuplicateNodeName)
            m_spans[problem.subject.node].isReached = false;
    }
    for (const auto &conflict : reply.conflict()) {
        if (reached(conflict.node()))
            (conflict.is_dead() ? deadConflicts : conflicts)
                .push_back({conflict.node(), conflict.message(), conflict.provenance()});
    }
    isComplete = true;
}

Ref<Analysis> Analysis::atFirstSample(const std::set<std::string> &openSizes) const
{
    if (!isComplete || !conflicts.empty())
        return nullptr;
    auto copy = std::make_shared<Analysis>(*this);
    for (Inferred &fact : copy->m_facts) {
        if (fact.samples.empty() || !fact.type.tensor_type().has_shape())
            return nullptr;
        for (const auto &[size, number] :
             std::views::zip(*fact.type.mutable_tensor_type()->mutable_shape()->mutable_dim(),
                             fact.samples.front().dims)) {
            if (number < 0 || (!size.has_dim_value() && !openSizes.contains(size.dim_param()) &&
                               !fact.isExpression(size)))
                return nullptr;
            size.set_dim_value(number);
        }
    }
    return copy;
}

InferredValue Analysis::value(ValueSlot slot) const
{
    if (slot.owner >= m_spans.size() || slot.index >= m_spans[slot.owner].count)
        return {};
    const auto [fact, provenance] = m_values[m_spans[slot.owner].first + slot.index];
    return {&m_facts[fact], provenance};
}

const Inferred *Analysis::inferred(const GraphIndex &index, ValueId id) const
{
    return value(slotOf(index, id)).inferred;
}

bool Analysis::reached(RecordId node) const
{
    return node < m_spans.size() && m_spans[node].isReached;
}

Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress)
{
    TrialCache trials;
    return analyze(model, progress, {}, &trials);
}

Result<Ref<Analysis>> inferTypes(const Ref<Model> &model, const Progress &progress)
{
    return analyze(model, progress, {}, nullptr);
}

Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress,
                              const ProcessLimits &limits, TrialCache *trials)
{
    std::optional<ChildProcess> worker(std::in_place, limits, progress);
    // Nodes are nearly always in order, so the worker does not wait for the proof.
    worker->send(workerRequest(*model, {}));
    TRY(progress.advance(0, 0));
    TrialRunner runner(limits, progress);
    if (trials != nullptr)
        runner.warmUp();
    const GraphIndex index(*model);
    Problems structural;
    const NodeOrders orders = checkWiring(index, structural);
    if (!orders.empty())
        worker.emplace(limits, progress).send(workerRequest(*model, orders));
    for (const auto check : {checkHeader, checkNodes, checkTensors}) {
        TRY(progress.advance(0, 0));
        check(index, structural);
    }

    // Where the runtime gives another shape, all that follows has to be inferred again.
    constexpr int mostRounds = 12;
    ShapeOverrides overrides;
    for (int round = 1;; ++round) {
        auto analysis = std::make_shared<Analysis>();
        analysis->model = model;
        analysis->problems = structural;
        proto::InferenceReply reply;
        const auto received = worker->receive(reply);
        TRY(progress.advance(0, 0));
        if (!received)
            return unfinished(
                analysis, received.error().node,
                formatted("shape inference {}{}, so shapes and types are not checked or corrected",
                          received.error().cause,
                          received.error().node != 0 ? " at this node" : ""));
        analysis->takeReply(reply);
        if (trials == nullptr)
            return analysis;

        const std::size_t known = overrides.size();
        const Result<> judged = tryNodes(index, *analysis, runner, *trials, overrides);
        TRY(progress.advance(0, 0));
        if (!judged)
            return unfinished(
                analysis, 0, judged.error().message + ", so it is not known whether the nodes run");
        if (overrides.size() == known || round == mostRounds)
            return analysis;
        worker.emplace(limits, progress).send(workerRequest(*model, orders, overrides));
    }
}

std::optional<std::string> fullCheckComplaint(const Model &model, const Progress &progress)
{
    const ProcessLimits limits;
    ChildProcess worker(limits, progress);
    proto::WorkerRequest request;
    request.set_checks_fully(true);
    worker.send(workerRequest(model, {}, {}, request));
    proto::InferenceReply reply;
    return worker.receive(reply) && reply.has_complaint() ? std::optional(reply.complaint())
                                                          : std::nullopt;
}

ValueSlot slotOf(const GraphIndex &index, ValueId value)
{
    if (const NodeId producer = index.producer(value))
        return {index.node(producer).id, index.slotOf(value)};
    if (index.kind(value) == ValueKind::Input)
        return {index.graph(index.graphOf(value)).id, index.slotOf(value)};
    return {};
}

std::optional<ValueSlot> slotOf(const Model &model, const Definition &definition,
                                std::string_view name)
{
    if (definition.kind == Definition::Kind::Input)
        return ValueSlot{graphAt(model, definition.graph).id, definition.position};
    if (definition.kind != Definition::Kind::Node)
        return std::nullopt;
    const Node &node = nodeAt(model, definition.node());
    const auto &outputs = node.proto().output();
    return ValueSlot{node.id,
                     static_cast<std::size_t>(std::ranges::find(outputs, name) - outputs.begin())};
}

} // namespace smith
