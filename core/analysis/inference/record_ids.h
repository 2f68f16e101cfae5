// Leads from the worker's messages back to the client's records, without a mark in the model.
#pragma once

#include "core/model/record.h"

#include <absl/container/flat_hash_map.h>
#include <onnx/onnx_pb.h>

#include <span>

namespace smith {

class RecordIds
{
public:
    /// `ids` are those of the request that brought the model.
    RecordIds(const onnx::ModelProto &model, std::span<const RecordId> ids);

    /// 0 for a message that is no graph, function or node of the request.
    RecordId of(const google::protobuf::Message &message) const;

    /// Gives the parts of a copy the ids that they have in the original.
    void share(const onnx::FunctionProto &original, const onnx::FunctionProto &copy);
    void share(const onnx::AttributeProto &original, const onnx::AttributeProto &copy);

private:
    void shareParts(const auto &original, const auto &copy);

    absl::flat_hash_map<const google::protobuf::Message *, RecordId> m_ids;
};

} // namespace smith
