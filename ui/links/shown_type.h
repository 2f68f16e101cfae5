// What the inspector takes from the analysis: a value's type, and a node's problems.
#pragma once

#include "ui/document/document.h"

namespace smith {

struct ShownType
{
    QString text;     // empty if nothing is known
    QString before;   // if the last edit changed it
    QString contents; // of a computed value, where they are few and known
    bool isUnverified = false;
    std::optional<std::int64_t> rank;

    QString withNotes() const;
    /// "before → after".
    QString asChange() const;
};

ShownType shownType(const Document &document, const NodePath &reader, const std::string &name);

/// Node 0 is the model.
Problems problemsOf(const Document &document, RecordId node);

} // namespace smith
