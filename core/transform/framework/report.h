// What an edit tells its user. What it changed in the model is the ChangeSet, which the editor
// records.
#pragma once

#include "core/model/subject.h"

#include <map>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace smith {

struct ReportLine
{
    /// Something that was done: "Renamed x → image".
    struct Action
    {
        std::string text;
    };
    /// Something that was found, with nothing done: "The nodes are in order".
    struct Remark
    {
        std::string text;
    };
    /// One value in place of another: "/fc/Gemm: alpha 1 → 2".
    struct Assignment
    {
        std::string owner; // a node's label, or "metadata"
        std::string name;
        std::optional<std::string> before;
        std::optional<std::string> after;
        bool isRedundant = false; // the value was there already
    };

    /// How often one of the edit's rewrites applied: "  fold-constants: 12".
    struct Count
    {
        std::string name;
        std::size_t count = 0;
    };

    std::variant<Action, Remark, Assignment, Count> content;
    Subject subject; // what the window then shows
    std::string note;

    bool isChange() const;
};

using Report = std::vector<ReportLine>;

inline ReportLine action(std::string text, Subject subject = {})
{
    return {ReportLine::Action{std::move(text)}, std::move(subject)};
}

inline ReportLine remark(std::string text)
{
    return {ReportLine::Remark{std::move(text)}};
}

std::map<std::string_view, std::size_t> countsIn(const Report &report);

std::string describeLine(const ReportLine &line);

/// One line for all that an edit did, as its undo step is called. The first action stands for all.
std::string summarizeReport(std::span<const ReportLine> report);

} // namespace smith
