#include "core/analysis/analysis.h"

#include "core/analysis/checks.h"
#include "core/inference/request.h"
#include "core/process/child_process.h"
#include "core/tensor/type_text.h"

namespace smith {

void Analysis::takeReply(const proto::InferenceReply &reply)
{
    for (const auto &fact : reply.fact()) {
        Inferred &inferred = m_facts.emplace_back();
        inferred.text =
            inferred.type.ParseFromString(fact.type()) ? formatType(inferred.type) : "?";
        inferred.contents = fact.contents();
        inferred.expressions.assign_range(fact.expression());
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
        if (problem.severity == Severity::Error && problem.rule != Rule::DuplicateNodeName)
            m_spans[problem.subject.node].isReached = false;
    }
    for (const auto &conflict : reply.conflict()) {
        if (reached(conflict.node()))
            conflicts.push_back({conflict.node(), conflict.message(), conflict.provenance()});
    }
    isComplete = true;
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
    return analyze(model, progress, {});
}

Result<Ref<Analysis>> analyze(const Ref<Model> &model, const Progress &progress,
                              const ProcessLimits &limits)
{
    auto analysis = std::make_shared<Analysis>();
    analysis->model = model;
    std::optional<ChildProcess> worker(std::in_place, limits, progress);
    // Nodes are nearly always in order, so the worker does not wait for the proof.
    worker->send(workerRequest(*model, {}));
    TRY(progress.advance(0, 0));
    const GraphIndex index(*model);
    if (const NodeOrders orders = checkWiring(index, analysis->problems); !orders.empty())
        worker.emplace(limits, progress).send(workerRequest(*model, orders));
    for (const auto check : {checkHeader, checkNodes, checkTensors}) {
        TRY(progress.advance(0, 0));
        check(index, analysis->problems);
    }
    proto::InferenceReply reply;
    const auto received = worker->receive(reply);
    TRY(progress.advance(0, 0));
    if (received) {
        analysis->takeReply(reply);
    } else {
        analysis->problems.push_back(
            {Severity::Error,
             Rule::Worker,
             {received.error().node},
             {},
             std::format("shape inference {}{}, so shapes and types are not checked or corrected",
                         received.error().cause,
                         received.error().node != 0 ? " at this node" : "")});
    }
    return analysis;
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
