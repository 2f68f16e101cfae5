// The rows of the graph tree for one snapshot. Building it is a pure function, done off the
// window's thread.
#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/problem.h"
#include "core/model/paths.h"
#include "core/picture/diagram/diagram_cache.h"
#include "ui/document/selection.h"

#include <unordered_set>

namespace smith {

struct OutlineItem
{
    enum class Kind : std::uint8_t {
        Model,
        Section,
        Module,
        Node,
        Subgraph,
        Function,
        Input,
        Output,
        Weight,
        WeightColumns
    };

    Kind kind = Kind::Section;
    std::string label;                // of all but nodes
    std::string detail;               // a type, a count, or a node's name
    const Node *node = nullptr;       // also of a weight that a node makes
    std::uint64_t bytes = 0;          // of a weight
    std::uint64_t tellingParts = 0;   // of its label, or of a node's name
    const Diagram *diagram = nullptr; // of a module
    Index group = 0;
    RecordId graph = 0; // that it is, or that it is in
    /// Tells the item from all others, and stays the same in the next snapshot's outline.
    std::size_t key = 0;
    std::size_t parent = 0;
    int row = 0;
    bool isEdited = false;            // it, or something below it
    std::optional<Severity> severity; // of the worst problem, likewise
    std::vector<std::size_t> children;
};

struct WeightOrder
{
    enum class Column : std::uint8_t { None, Name, Type, Size };

    Column column = Column::None; // for the order of the data
    bool isReversed = false;

    bool operator==(const WeightOrder &) const = default;
};

struct OutlineRequest
{
    Ref<Model> model;
    std::string filter;
    std::unordered_set<RecordId> editedNodes;
    Ref<Assessment> assessment;
    /// Set if the types to show are not those of the assessment.
    Ref<Analysis> atSizes; // it may be null, or of an earlier snapshot
    std::shared_ptr<DiagramCache> diagrams;
    WeightOrder weightOrder;
};

struct Outline
{
    Ref<Model> model; // which the items point into
    std::string filter;
    /// Item 0 is the unseen root. Parents come before their children.
    std::vector<OutlineItem> items{1};
    std::size_t matchCount = 0;
    std::vector<Ref<Diagram>> diagrams; // which modules point into
    WeightOrder weightOrder;

    Selection selectionOf(std::span<const std::size_t> chosen) const;
    std::vector<std::size_t> itemsOf(const Selection &selection) const;
};

/// With a filter, the matches are listed flat. Fails if the filter is no valid query.
Result<Outline> buildOutline(const OutlineRequest &request);

} // namespace smith
