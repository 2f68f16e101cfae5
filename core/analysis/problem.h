// Something that is wrong with a model. An error keeps it from running; a warning does not.
#pragma once

#include "core/model/subject.h"

#include <optional>
#include <vector>

namespace smith {

enum class Severity : std::uint8_t { Warning, Error };

enum class ProblemKind : std::uint8_t {
    IrVersion,
    OpsetImport,
    UntypedInput,
    DuplicateMetadata,
    Recursion,
    UnknownOperator,
    DeprecatedOperator,
    Attribute,
    Arity,
    TensorData,
    DataFile,
    TypeVersion,
    DuplicateValue,
    UndefinedValue,
    UndefinedOutput,
    NodeOrder,
    Cycle,
    DuplicateNodeName,
    Inference, // a node has at most one, and only if inference reached it
    Declaration,
    UnverifiedDeclaration, // an edit may have outdated it, which cannot be proven
    DeadBranch,
    Runtime,    // ONNX Runtime refuses the node, or fails to run it
    RuntimeGap, // the same, though ONNX allows the node
    RuntimeShape,
    Kernel,
    Results, // an edit that promised the same results gives others
    Target,  // the model is valid, but where it has to run is not up to it
    Worker,  // it crashed, or ran out of time or memory
};

/// A problem's id, such as `node-order`. The ids are public: `check --json` prints them.
std::string_view ruleId(ProblemKind rule);

/// An edit that mends all the problems of a rule.
struct Fix
{
    std::string title;
    std::string edit; // as a recipe spells it
};

struct Problem
{
    Severity severity = Severity::Error;
    ProblemKind rule = ProblemKind::Inference;
    Subject subject;
    /// Tells apart the problems that one rule finds at one node: an attribute's name, say.
    std::string key;
    std::string message;
    std::optional<Fix> fix;
    std::string nodeLabel; // filled in by `assess`

    /// By this it is recognised after an edit. A missing kernel is one problem, whichever node
    /// comes first.
    auto identity() const
    {
        return std::tuple(rule, rule == ProblemKind::Kernel ? 0 : subject.node,
                          std::string_view(key));
    }
};

using Problems = std::vector<Problem>;

} // namespace smith
