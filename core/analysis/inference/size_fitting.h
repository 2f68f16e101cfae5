// Finds numbers for the open sizes of inputs at which the nodes fit together: a weight may settle a
// size, or a mask may have to be as long as two other inputs.
#pragma once

#include "core/analysis/symbolic/operation.h"
#include "core/model/model.h"
#include "proto/worker.pb.h"

namespace smith {

class SizeFitting
{
public:
    explicit SizeFitting(const proto::WorkerRequest &request);

    /// Collects the sizes that the node needs to be equal. `node` is 0 for one that may not run.
    void addDemandsOf(const Operation &operation, RecordId node);
    /// A number for each open size of the request: the setting's, unless the graph demands another.
    std::vector<std::int64_t> fittedSizes(const proto::SizeSetting &setting);

    struct Impossibility
    {
        RecordId node = 0;
        std::string message;
    };
    /// For each size of the inputs that no number will do for, the node that rules out the most.
    std::vector<Impossibility> findImpossibleSizes() const;
    /// Which open sizes follow from others, and at which numbers the rest fit.
    std::vector<proto::InferenceReply::SizeNeed> findNeeds() const;

private:
    struct Demand
    {
        Expr left;
        Expr right;
        bool broadcasts = false; // so a 1 on either side meets it too
        RecordId node = 0;

        bool isMetAt(std::int64_t number) const;
    };

    /// The demands that have one and the same name on both sides, by that name.
    std::map<std::string, std::vector<const Demand *>> demandsByName() const;
    /// A size that follows from others.
    struct Tie
    {
        Expr value;
        bool isLeast = false; // a larger number fits too
    };
    /// By the size's place in the request.
    std::map<std::size_t, Tie> findTies() const;
    static std::optional<Tie> tieIn(const Demand &demand, const std::string &name);
    void followTies();
    void demand(const Expr &left, const Expr &right, bool broadcasts = false);
    void demandBroadcast(const Shape &a, const Shape &b, std::size_t skipped);
    std::optional<std::int64_t> valueOf(const Expr &size,
                                        std::vector<std::size_t> *used = nullptr) const;
    bool isMet(const Demand &demand) const;
    void addDemandsOfAttention(const Operation &attention);
    void addDemandOfLookUp(const Shape &table, const Shape &indices);
    void addWindowsOf(const Operation &operation);
    void makeRoomForWindows();
    void meet(const Demand &demand);

    std::vector<std::int64_t> m_sizes;
    std::vector<bool> m_isSettled;
    const proto::WorkerRequest &m_request;
    RecordId m_node = 0;
    std::map<std::string, std::size_t, std::less<>> m_places;
    std::vector<Demand> m_demands;
    Shape m_windows; // how often each fits
};

} // namespace smith
