#include "core/analysis/problem.h"

namespace smith {

std::string_view ruleId(ProblemKind rule)
{
    switch (rule) {
    case ProblemKind::IrVersion:
        return "ir-version";
    case ProblemKind::OpsetImport:
        return "opset-import";
    case ProblemKind::UntypedInput:
        return "untyped-input";
    case ProblemKind::DuplicateMetadata:
        return "duplicate-metadata";
    case ProblemKind::Recursion:
        return "recursion";
    case ProblemKind::UnknownOperator:
        return "unknown-operator";
    case ProblemKind::DeprecatedOperator:
        return "deprecated-operator";
    case ProblemKind::Attribute:
        return "attribute";
    case ProblemKind::Arity:
        return "arity";
    case ProblemKind::TensorData:
        return "tensor-data";
    case ProblemKind::DataFile:
        return "data-file";
    case ProblemKind::TypeVersion:
        return "type-version";
    case ProblemKind::DuplicateValue:
        return "duplicate-value";
    case ProblemKind::UndefinedValue:
        return "undefined-value";
    case ProblemKind::UndefinedOutput:
        return "undefined-output";
    case ProblemKind::NodeOrder:
        return "node-order";
    case ProblemKind::Cycle:
        return "cycle";
    case ProblemKind::DuplicateNodeName:
        return "duplicate-node-name";
    case ProblemKind::Inference:
        return "inference";
    case ProblemKind::Declaration:
        return "declaration";
    case ProblemKind::UnverifiedDeclaration:
        return "unverified-declaration";
    case ProblemKind::DeadBranch:
        return "dead-branch";
    case ProblemKind::Runtime:
        return "runtime";
    case ProblemKind::RuntimeGap:
        return "runtime-gap";
    case ProblemKind::RuntimeShape:
        return "runtime-shape";
    case ProblemKind::Kernel:
        return "kernel";
    case ProblemKind::Results:
        return "results";
    case ProblemKind::Target:
        return "target";
    case ProblemKind::Worker:
        return "worker";
    }
    return {};
}

} // namespace smith
