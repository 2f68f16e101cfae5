// What an edit changed, as the editor recorded it.
#pragma once

#include "core/model/subject.h"

#include <unordered_set>
#include <vector>

namespace smith {

struct ChangeSet
{
    /// Nodes, in all graphs.
    std::vector<RecordId> created;
    std::vector<RecordId> modified;
    std::vector<RecordId>
        rewired; // they only follow a renamed or replaced value, or hold a changed subgraph
    std::vector<RecordId> erased;
    /// The values with another name, other elements or another declared type.
    std::vector<Subject> values;
    bool hasInterfaceChanged = false; // which inputs or outputs there are, or their order
    bool hasHeaderChanged = false;    // versions, imports, metadata or the list of functions

    /// What a later step has erased was neither changed nor created, and was there before only if
    /// its id is at most this.
    void dropErased(RecordId lastOldId)
    {
        const std::unordered_set<RecordId> gone(erased.begin(), erased.end());
        for (std::vector<RecordId> *ids : {&created, &modified, &rewired})
            std::erase_if(*ids, [&](RecordId id) { return gone.contains(id); });
        std::erase_if(erased, [&](RecordId id) { return id > lastOldId; });
    }

    void append(const ChangeSet &later)
    {
        created.append_range(later.created);
        modified.append_range(later.modified);
        rewired.append_range(later.rewired);
        erased.append_range(later.erased);
        values.append_range(later.values);
        hasInterfaceChanged = hasInterfaceChanged || later.hasInterfaceChanged;
        hasHeaderChanged = hasHeaderChanged || later.hasHeaderChanged;
    }
};

} // namespace smith
