#include "core/analysis/problem.h"

namespace smith {

std::string_view ruleId(Rule rule)
{
    switch (rule) {
    case Rule::IrVersion:
        return "ir-version";
    case Rule::OpsetImport:
        return "opset-import";
    case Rule::UntypedInput:
        return "untyped-input";
    case Rule::DuplicateMetadata:
        return "duplicate-metadata";
    case Rule::Recursion:
        return "recursion";
    case Rule::UnknownOperator:
        return "unknown-operator";
    case Rule::DeprecatedOperator:
        return "deprecated-operator";
    case Rule::Attribute:
        return "attribute";
    case Rule::Arity:
        return "arity";
    case Rule::TensorData:
        return "tensor-data";
    case Rule::DataFile:
        return "data-file";
    case Rule::TypeVersion:
        return "type-version";
    case Rule::DuplicateValue:
        return "duplicate-value";
    case Rule::UndefinedValue:
        return "undefined-value";
    case Rule::UndefinedOutput:
        return "undefined-output";
    case Rule::NodeOrder:
        return "node-order";
    case Rule::Cycle:
        return "cycle";
    case Rule::DuplicateNodeName:
        return "duplicate-node-name";
    case Rule::Inference:
        return "inference";
    case Rule::Declaration:
        return "declaration";
    case Rule::UnverifiedDeclaration:
        return "unverified-declaration";
    case Rule::DeadBranch:
        return "dead-branch";
    case Rule::Runtime:
        return "runtime";
    case Rule::RuntimeGap:
        return "runtime-gap";
    case Rule::RuntimeShape:
        return "runtime-shape";
    case Rule::Kernel:
        return "kernel";
    case Rule::Results:
        return "results";
    case Rule::Target:
        return "target";
    case Rule::Worker:
        return "worker";
    }
    return {};
}

Fix fixByPass(std::string title, std::string_view pass)
{
    Fix fix{std::move(title)};
    fix.edit.mutable_run_pass()->set_name(pass);
    return fix;
}

} // namespace smith
