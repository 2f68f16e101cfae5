#include "core/analysis/inference/record_ids.h"

#include "core/base/ensure.h"

namespace smith {
namespace {

using google::protobuf::Message;
using Parts = std::vector<const Message *>;

// The order is that of the records' `childFields`, in which the client lists the ids.
void collectParts(const onnx::AttributeProto &attribute, Parts &parts);

void collectBody(const auto &body, Parts &parts)
{
    parts.push_back(&body);
    for (const onnx::NodeProto &node : body.node()) {
        parts.push_back(&node);
        for (const onnx::AttributeProto &attribute : node.attribute())
            collectParts(attribute, parts);
    }
}

void collectParts(const onnx::AttributeProto &attribute, Parts &parts)
{
    if (attribute.has_g())
        collectBody(attribute.g(), parts);
    for (const onnx::GraphProto &graph : attribute.graphs())
        collectBody(graph, parts);
}

void collectParts(const onnx::FunctionProto &function, Parts &parts)
{
    collectBody(function, parts);
    for (const onnx::AttributeProto &attribute : function.attribute_proto())
        collectParts(attribute, parts);
}

} // namespace

RecordIds::RecordIds(const onnx::ModelProto &model, std::span<const RecordId> ids)
{
    Parts parts;
    collectBody(model.graph(), parts);
    for (const onnx::FunctionProto &function : model.functions())
        collectParts(function, parts);
    ENSURE(parts.size() == ids.size());
    m_ids.reserve(ids.size());
    for (const auto &[part, id] : std::views::zip(parts, ids))
        m_ids.emplace(part, id);
}

RecordId RecordIds::of(const Message &message) const
{
    const auto found = m_ids.find(&message);
    return found == m_ids.end() ? 0 : found->second;
}

void RecordIds::shareParts(const auto &original, const auto &copy)
{
    Parts originals;
    Parts copies;
    collectParts(original, originals);
    collectParts(copy, copies);
    for (const auto &[from, to] : std::views::zip(originals, copies))
        m_ids.insert_or_assign(to, of(*from));
}

void RecordIds::share(const onnx::FunctionProto &original, const onnx::FunctionProto &copy)
{
    shareParts(original, copy);
}

void RecordIds::share(const onnx::AttributeProto &original, const onnx::AttributeProto &copy)
{
    shareParts(original, copy);
}

} // namespace smith
