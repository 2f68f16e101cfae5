// Finds numbers for the open sizes of inputs at which the nodes fit together: a weight may settle a
// size, or a mask may have to be as long as two other inputs.
#pragma once

#include "core/symbolic/operation.h"
#include "proto/worker.pb.h"

namespace smith {

class SizeFitting
{
public:
    explicit SizeFitting(const proto::WorkerRequest &request);

    bool isWanted() const { return !m_sizes.empty(); }
    /// Collects the sizes that the node needs to be equal.
    void addDemandsOf(const Operation &operation);
    /// One for each open size of the request: as it was, unless a demand settles it.
    std::vector<std::int64_t> fittedSizes();

private:
    struct Demand
    {
        Expr left;
        Expr right;
        bool broadcasts = false; // so a 1 on either side meets it too
    };

    void demand(const Expr &left, const Expr &right, bool broadcasts = false);
    void demandBroadcast(const Shape &a, const Shape &b, std::size_t skipped);
    std::optional<std::int64_t> valueOf(const Expr &size,
                                        std::vector<std::size_t> *used = nullptr) const;
    bool isMet(const Demand &demand) const;
    void meet(const Demand &demand);

    std::vector<std::int64_t> m_sizes;
    std::vector<bool> m_isSettled;
    std::map<std::string, std::size_t, std::less<>> m_places;
    std::vector<Demand> m_demands;
};

} // namespace smith
