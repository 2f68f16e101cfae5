// Collects what inference found, for the client.
#pragma once

#include "proto/worker.pb.h"
#include "worker/known.h"

#include <map>

namespace smith {

class Reply
{
public:
    /// `tagged` is a node, graph or function of the request. Only its first report counts: the
    /// body of a function is inferred once for each different call.
    void addValues(const auto &tagged, std::span<const Known> values)
    {
        addValuesOf(idOf(tagged.doc_string()), values);
    }
    void addConflict(const onnx::NodeProto &node, const std::string &message, std::uint32_t basis);

    const proto::InferenceReply &message() const { return m_message; }

    static RecordId idOf(std::string_view docString);

private:
    void addValuesOf(RecordId owner, std::span<const Known> values);

    proto::InferenceReply m_message;
    std::map<std::pair<const InferredType *, std::string>, std::uint32_t> m_facts;
    std::vector<bool> m_isReported;
};

} // namespace smith
