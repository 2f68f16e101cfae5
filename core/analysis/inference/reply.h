// Collects what inference found, for the client.
#pragma once

#include "core/analysis/inference/sampler.h"
#include "core/analysis/inference/value_facts.h"
#include "proto/worker.pb.h"

#include <map>

namespace smith {

class Reply
{
public:
    Reply(const onnx::GraphProto &graph, const proto::WorkerRequest &request)
        : m_sampler(graph, request)
    {}

    /// The owner is a node or a graph. Only its first report counts: the body of a function is
    /// inferred once for each different call.
    void addValues(RecordId owner, std::span<const ValueFacts> values);
    void addConflict(RecordId node, const std::string &message, std::uint32_t provenance,
                     bool isDead);

    void addSizeNeed(const proto::InferenceReply::SizeNeed &need)
    {
        *m_message.add_size_need() = need;
    }
    void addFittedSetting(std::span<const std::int64_t> sizes)
    {
        m_message.add_fitted_setting()->mutable_size()->Assign(sizes.begin(), sizes.end());
    }
    const proto::InferenceReply &message() const { return m_message; }

private:
    std::uint32_t symbolOf(const Expr &size);
    std::vector<std::uint32_t> elementSymbols(const ValueFacts &value);

    Sampler m_sampler;
    std::unordered_map<std::string, std::uint32_t> m_symbols;
    proto::InferenceReply m_message;
    std::map<std::tuple<const InferredType *, std::string, std::vector<std::uint32_t>>,
             std::uint32_t>
        m_facts;
    std::vector<bool> m_isReported;
};

} // namespace smith
