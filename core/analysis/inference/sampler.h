// Puts numbers in the place of open sizes, the same ones throughout a model, so that any node can
// be run by itself.
#pragma once

#include "core/analysis/inference/value_facts.h"
#include "proto/worker.pb.h"

#include <set>

namespace smith {

/// A computed value with more elements than this passes on only its shape.
constexpr std::size_t mostSampledElements = 32;

class Sampler
{
public:
    Sampler(const onnx::GraphProto &graph, const proto::WorkerRequest &request);

    void addSamples(const ValueFacts &value, proto::InferenceReply::Fact &fact) const;

private:
    std::optional<std::int64_t> sampled(const Expr &size, std::size_t setting) const;
    std::optional<std::string> sampledData(const Contents &contents, std::size_t setting) const;

    std::set<std::string, std::less<>> m_batchNames;
    /// The settings of the open sizes that the request gave, if any.
    std::vector<std::map<std::string, std::int64_t, std::less<>>> m_settings;
};

} // namespace smith
