// What differs between the parameters of two nodes, by name and by value: an attribute equals the
// input that it has become, and a default equals the same value written out.
#pragma once

#include "core/analysis/diff/diff_graph.h"

namespace smith {

class ParameterComparer
{
public:
    explicit ParameterComparer(const Progress &progress) : m_progress(progress) {}

    struct Change
    {
        std::string text; // "alpha 1 → 2"
        bool isOfWeight = false;
    };

    /// Fails only if cancelled.
    Result<std::vector<Change>> changesOf(const DiffGraph &oldGraph, const DiffNode &before,
                                          const DiffGraph &newGraph, const DiffNode &after);
    /// Nothing if they are equal, or if one cannot be read.
    Result<std::optional<std::string>> changeOf(const AnyTensor &before, const AnyTensor &after);
    Result<std::optional<std::string>> changeOf(const AttributeValue &before,
                                                const AttributeValue &after);

    std::size_t unreadCount = 0;
    std::string firstUnreadCause;

private:
    const Progress &m_progress;
    std::map<std::pair<AnyTensor, AnyTensor>, std::optional<std::string>>
        m_known; // weights may be shared
};

} // namespace smith
