#include "core/transform/catalog/deploy_edits.h"

#include "core/base/text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/framework/test_inputs.h"
#include "core/transform/targets/target_check.h"

namespace smith {
namespace {

Result<Edit> shrinkFrom(const GivenArguments &given, ElementType::Kind kind, std::string_view types)
{
    const ElementType *type = findElementType(given.one("TYPE"));
    if (type == nullptr || type->kind != kind)
        return fail(ErrorCode::Usage, "the type is {}, not {}", types, inQuotes(given.one("TYPE")));
    Edit edit;
    proto::ChangePrecision &shrink = *edit.mutable_shrink();
    shrink.set_type(type->name);
    for (const std::string &query : given.all("--keep"))
        shrink.add_keep()->set_query(query);
    if (given.has("--convert-io"))
        shrink.set_converts_io(true);
    if (given.has("--weights-only"))
        shrink.set_weights_only(true);
    if (given.has("--block")) {
        TRY_ASSIGN(const std::int64_t block, parseCount("--block", given.one("--block")));
        if (type->bits != 4)
            return fail(ErrorCode::Usage, "--block goes with int4");
        shrink.set_block(block);
    }
    if (given.has("--tolerance")) {
        TRY_ASSIGN(const double tolerance, parseTolerance("--tolerance", given.one("--tolerance")));
        shrink.set_tolerance(tolerance);
    }
    const auto listOf = [&](std::string_view name) {
        return std::vector(std::from_range, given.all(name));
    };
    TRY_ASSIGN(const InputChoices choices,
               inputChoicesOf({given.one("--inputs"), listOf("--input"), listOf("--value"),
                               listOf("--dim"), given.has("--seed") ? given.one("--seed") : "0",
                               given.one("--mean"), given.one("--std")}));
    if (const proto::TestInputs inputs = testInputsOf(choices); inputs.ByteSizeLong() > 0)
        *shrink.mutable_inputs() = inputs;
    return edit;
}

} // namespace

Result<Edit> joinFrom(const GivenArguments &given)
{
    Edit edit;
    edit.mutable_join()->set_file(given.one("B"));
    for (const std::string &argument : given.all("--connect")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        proto::Connection &pair = *edit.mutable_join()->add_connect();
        pair.set_value(parts.first);
        pair.set_input(trimmed(parts.second));
    }
    return edit;
}

Result<Edit> pasteFrom(const GivenArguments &given)
{
    Edit edit;
    proto::Paste &paste = *edit.mutable_paste();
    paste.set_file(given.one("SNIPPET"));
    if (given.has("--after"))
        paste.set_after(given.one("--after"));
    if (given.has("--outputs"))
        paste.set_adds_outputs(true);
    for (const std::string &argument : given.all("--reads")) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        proto::Connection &read = *paste.add_read();
        read.set_input(parts.first);
        read.set_value(parts.second);
    }
    return edit;
}

Result<Edit> preprocessFrom(const GivenArguments &given)
{
    Edit edit;
    proto::Preprocess &steps = *edit.mutable_preprocess();
    steps.set_input(given.one("INPUT"));
    using Steps = proto::Preprocess;
    for (const auto &[name, field] : {std::pair{"--type", &Steps::mutable_type},
                                      {"--layout", &Steps::mutable_layout},
                                      {"--divide", &Steps::mutable_divide},
                                      {"--mean", &Steps::mutable_mean},
                                      {"--std", &Steps::mutable_std}}) {
        if (given.has(name))
            *(steps.*field)() = given.one(name);
    }
    if (given.has("--swap-channels"))
        steps.set_swaps_channels(true);
    return edit;
}

Result<Edit> postprocessFrom(const GivenArguments &given)
{
    Edit edit;
    proto::Postprocess &steps = *edit.mutable_postprocess();
    steps.set_output(given.one("OUTPUT"));
    for (const std::string &step : given.all("STEP"))
        steps.add_step(step);
    for (const auto &[name, set] : {std::pair{"--axis", &proto::Postprocess::set_axis},
                                    {"--k", &proto::Postprocess::set_k}}) {
        if (given.has(name)) {
            TRY_ASSIGN(const std::int64_t number, integerOption(given, name));
            (steps.*set)(number);
        }
    }
    return edit;
}

Result<Edit> fitFrom(const GivenArguments &given)
{
    TRY_ASSIGN(const Ref<DeploymentTarget> target, findDeploymentTarget(given.one("--target")));
    Edit edit = fitEdit(*target);
    if (given.has("--force"))
        edit.mutable_fit()->set_force(true);
    return edit;
}

Result<Edit> precisionFrom(const GivenArguments &given)
{
    return shrinkFrom(given, ElementType::Kind::Float, "float16, bfloat16 or float32");
}

Result<Edit> quantizeFrom(const GivenArguments &given)
{
    return shrinkFrom(given, ElementType::Kind::Signed, "int8 or int4");
}

} // namespace smith
