// Collects what inference found, for the client.
#pragma once

#include "core/inference/sampler.h"
#include "core/inference/value_facts.h"
#include "proto/worker.pb.h"

#include <map>

namespace smith {

class Reply
{
public:
    explicit Reply(const onnx::GraphProto &graph) : m_sampler(graph) {}

    /// The owner is a node or a graph. Only its first report counts: the body of a function is
    /// inferred once for each different call.
    void addValues(RecordId owner, std::span<const ValueFacts> values);
    void addConflict(RecordId node, const std::string &message, std::uint32_t provenance,
                     bool isDead);

    const proto::InferenceReply &message() const { return m_message; }

private:
    Sampler m_sampler;
    proto::InferenceReply m_message;
    std::map<std::pair<const InferredType *, std::string>, std::uint32_t> m_facts;
    std::vector<bool> m_isReported;
};

} // namespace smith
