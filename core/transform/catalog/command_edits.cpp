#include "core/transform/catalog/command_edits.h"

#include "core/analysis/patterns/rules.h"
#include "core/base/text.h"
#include "core/io/text/text_file.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/literals/value_text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/basic/assign_parameter.h"
#include "core/transform/history/recipe.h"

namespace smith {
namespace {

// Each is `PARAM[:TYPE]=VALUE`.
Result<> addAssignments(const GivenArguments &given, Assignments &assignments)
{
    for (const std::string &argument : given.all("ASSIGNMENT")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        auto &assignment = *assignments.Add();
        const std::size_t colon = parts.first.rfind(':');
        assignment.set_name(parts.first.substr(0, colon));
        if (colon != std::string::npos)
            assignment.set_type(parts.first.substr(colon + 1));
        assignment.set_value(parts.second);
    }
    return {};
}

void addAll(std::span<const std::string> names,
            google::protobuf::RepeatedPtrField<std::string> &field)
{
    field.Add(names.begin(), names.end());
}

Result<> fillInterface(const GivenArguments &given, proto::Interface &names)
{
    if (!given.has("--input") && !given.has("--output") && !names.weights())
        return fail(ErrorCode::Usage, "give --input or --output");
    addAll(given.all("--input"), *names.mutable_input());
    addAll(given.all("--output"), *names.mutable_output());
    return {};
}

} // namespace

Result<std::int64_t> integerOption(const GivenArguments &given, std::string_view name)
{
    const auto number = parseValue(onnx::AttributeProto::INT, given.one(name));
    if (!number)
        return fail(ErrorCode::Usage, "{}: {}", name, number.error().message);
    return std::get<std::int64_t>(*number);
}

Result<Edit> setFrom(const GivenArguments &given)
{
    Edit edit;
    proto::SetParameters &set = *edit.mutable_set_parameters();
    set.mutable_target()->set_query(given.one("NODES"));
    TRY(addAssignments(given, *set.mutable_assignment()));
    return edit;
}

Result<Edit> unsetFrom(const GivenArguments &given)
{
    Edit edit;
    proto::UnsetParameters &unset = *edit.mutable_unset_parameters();
    unset.mutable_target()->set_query(given.one("NODES"));
    addAll(given.all("PARAM"), *unset.mutable_name());
    return edit;
}

Result<Edit> setMetaFrom(const GivenArguments &given)
{
    if (!given.has("ASSIGNMENT") && !given.has("--remove"))
        return fail(ErrorCode::Usage, "give KEY=VALUE or --remove KEY");
    Edit edit;
    for (const std::string &key : given.all("--remove"))
        edit.mutable_set_metadata()->add_entry()->set_key(key);
    for (const std::string &argument : given.all("ASSIGNMENT")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        const auto value = parseString(parts.second);
        if (!value)
            return failIn(printable(parts.first), value.error());
        auto &entry = *edit.mutable_set_metadata()->add_entry();
        entry.set_key(parts.first);
        entry.set_value(*value);
    }
    return edit;
}

Result<Edit> setTensorFrom(const GivenArguments &given)
{
    if (given.has("VALUE") == given.has("--from"))
        return fail(ErrorCode::Usage, "give either a VALUE or --from FILE");
    if (given.has("--reshape") && !given.has("--from"))
        return fail(ErrorCode::Usage, "--reshape goes with --from FILE");
    Edit edit;
    proto::SetTensor &set = *edit.mutable_set_tensor();
    set.mutable_target()->set_name(given.one("NAME"));
    if (given.has("VALUE"))
        set.set_value(given.one("VALUE"));
    else
        set.set_file(given.one("--from"));
    if (given.has("--reshape"))
        set.set_reshape(true);
    return edit;
}

Result<Edit> extractFrom(const GivenArguments &given)
{
    if (given.has("--keep") && (given.has("--input") || given.has("--output")))
        return fail(ErrorCode::Usage, "--keep excludes --input and --output");
    Edit edit;
    proto::Extract &cut = *edit.mutable_extract();
    for (const std::string &argument : given.all("--input")) {
        // A name may hold an equals sign too.
        const std::size_t equals = argument.rfind('=');
        const bool hasType = equals != std::string::npos && parseType(argument.substr(equals + 1));
        proto::Extract::Input &input = *cut.add_input();
        input.set_name(argument.substr(0, hasType ? equals : std::string::npos));
        if (hasType)
            input.set_type(argument.substr(equals + 1));
    }
    addAll(given.all("--output"), *cut.mutable_output());
    if (given.has("--keep"))
        cut.mutable_keep()->set_query(given.one("--keep"));
    return edit;
}

Result<Edit> insertFrom(const GivenArguments &given)
{
    Edit edit;
    proto::InsertNode &insertion = *edit.mutable_insert_node();
    insertion.set_op(given.one("OP"));
    if (given.has("--after") == given.has("--after-each"))
        return fail(ErrorCode::Usage, "give either --after VALUE or --after-each NODES");
    if (given.has("--after-each") && given.has("--before"))
        return fail(ErrorCode::Usage, "--before goes with --after");
    if (given.has("--after"))
        insertion.set_after(given.one("--after"));
    else
        insertion.mutable_after_each()->set_query(given.one("--after-each"));
    for (const std::string &argument : given.all("--reads")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        proto::InsertNode::Read &read = *insertion.add_read();
        read.set_input(parts.first);
        read.set_value(parts.second);
    }
    if (!given.one("--before").empty())
        insertion.mutable_before()->set_query(given.one("--before"));
    TRY(addAssignments(given, *insertion.mutable_assignment()));
    return edit;
}

Result<Edit> replaceFrom(const GivenArguments &given)
{
    Edit edit;
    proto::ReplaceOperator &replacement = *edit.mutable_replace_operator();
    replacement.mutable_target()->set_query(given.one("NODES"));
    replacement.set_op(given.one("OP"));
    TRY(addAssignments(given, *replacement.mutable_assignment()));
    return edit;
}

Result<Edit> rewireFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_rewire()->mutable_target()->set_query(given.one("NODE"));
    edit.mutable_rewire()->set_input(given.one("INPUT"));
    edit.mutable_rewire()->set_value(given.one("VALUE"));
    return edit;
}

Result<Edit> renameFrom(const GivenArguments &given)
{
    Edit edit;
    if (given.has("--node")) {
        edit.mutable_rename_node()->mutable_target()->set_query(given.one("OLD"));
        edit.mutable_rename_node()->set_to(given.one("NEW"));
    } else {
        edit.mutable_rename_value()->set_from(given.one("OLD"));
        edit.mutable_rename_value()->set_to(given.one("NEW"));
    }
    return edit;
}

Result<Edit> removeFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_remove_nodes()->mutable_target()->set_query(given.one("NODES"));
    if (given.has("--bypass"))
        edit.mutable_remove_nodes()->set_bypass(true);
    return edit;
}

Result<Edit> setBatchFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_set_batch()->set_size(given.one("SIZE"));
    if (given.has("--force"))
        edit.mutable_set_batch()->set_force(true);
    return edit;
}

Result<Edit> setDimFrom(const GivenArguments &given)
{
    Edit edit;
    for (const std::string &argument : given.all("ASSIGNMENT")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        proto::SetDim::Size &size = *edit.mutable_set_dim()->add_size();
        size.set_name(parts.first);
        size.set_value(parts.second);
    }
    return edit;
}

Result<Edit> setInputFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_set_input()->set_name(given.one("NAME"));
    edit.mutable_set_input()->set_type(given.one("TYPE"));
    if (given.has("--force"))
        edit.mutable_set_input()->set_force(true);
    return edit;
}

Result<Edit> setOutputFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_set_declared_type()->set_name(given.one("NAME"));
    edit.mutable_set_declared_type()->set_type(given.one("TYPE"));
    edit.mutable_set_declared_type()->set_is_output(true);
    return edit;
}

Result<Edit> declareFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_declare()->set_inner(given.has("--inner"));
    return edit;
}

Result<Edit> castFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_cast_interface()->set_name(given.one("NAME"));
    edit.mutable_cast_interface()->set_type(given.one("TYPE"));
    return edit;
}

Result<Edit> addOutputFrom(const GivenArguments &given)
{
    Edit edit;
    addAll(given.all("VALUE"), *edit.mutable_add_outputs()->mutable_value());
    return edit;
}

Result<Edit> removeIoFrom(const GivenArguments &given)
{
    Edit edit;
    if (given.has("--weights"))
        edit.mutable_remove_from_interface()->set_weights(true);
    TRY(fillInterface(given, *edit.mutable_remove_from_interface()));
    return edit;
}

Result<Edit> reorderFrom(const GivenArguments &given)
{
    Edit edit;
    TRY(fillInterface(given, *edit.mutable_reorder_interface()));
    return edit;
}

Result<Edit> setVersionFrom(const GivenArguments &given)
{
    Edit edit;
    proto::SetVersion &versions = *edit.mutable_set_version();
    if (given.has("--opset")) {
        TRY_ASSIGN(const std::int64_t opset, integerOption(given, "--opset"));
        versions.set_opset(opset);
    }
    if (given.has("--domain"))
        versions.set_domain(given.one("--domain"));
    if (given.has("--ir")) {
        TRY_ASSIGN(const std::int64_t ir, integerOption(given, "--ir"));
        versions.set_ir(ir);
    }
    return edit;
}

Result<Edit> freezeFrom(const GivenArguments &given)
{
    Edit edit;
    for (const std::string &argument : given.all("ASSIGNMENT")) {
        proto::Freeze::Input &input = *edit.mutable_freeze()->add_input();
        const auto parts = splitAssignment(argument);
        input.set_name(parts ? parts->first : argument);
        if (parts)
            input.set_value(parts->second);
    }
    return edit;
}

Result<Edit> simplifyFrom(const GivenArguments &given)
{
    Edit edit;
    addAll(given.all("--skip"), *edit.mutable_simplify()->mutable_skip());
    if (given.has("--select"))
        edit.mutable_simplify()->mutable_select()->set_query(given.one("--select"));
    return edit;
}

Result<Edit> rewriteFrom(const GivenArguments &given)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(pathFromText(given.one("RULE"))));
    Edit edit;
    const auto text = readText(*file);
    const auto rules = text.and_then(parseRules);
    if (!rules)
        return failIn(printable(given.one("RULE")), rules.error());
    edit.mutable_rewrite()->set_rule(*text);
    if (given.has("--select"))
        edit.mutable_rewrite()->mutable_select()->set_query(given.one("--select"));
    return edit;
}

Result<Edit> expandFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_expand()->mutable_target()->set_query(given.one("NODES"));
    return edit;
}

Result<Edit> fuseFrom(const GivenArguments &given)
{
    Edit edit;
    addAll(given.all("--only"), *edit.mutable_fuse()->mutable_only());
    if (given.has("--select"))
        edit.mutable_fuse()->mutable_select()->set_query(given.one("--select"));
    return edit;
}

Result<Edit> applyFrom(const GivenArguments &given)
{
    return readRecipe(given.one("RECIPE")).transform(editOf);
}

} // namespace smith
