#include "core/transform/framework/test_inputs.h"

#include "core/base/text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/framework/field_roles.h"

namespace smith {

proto::TestInputs testInputsOf(const InputChoices &choices)
{
    proto::TestInputs inputs;
    for (const auto &[name, path] : choices.files) {
        proto::TestInputs::Given &given = *inputs.add_given();
        given.set_name(name);
        given.set_file(pathToText(path));
    }
    for (const auto &[name, text] : choices.typed) {
        proto::TestInputs::Given &given = *inputs.add_given();
        given.set_name(name);
        given.set_value(text);
    }
    for (const auto &[name, number] : choices.sizes) {
        proto::TestInputs::Size &size = *inputs.add_size();
        size.set_name(name);
        size.set_value(std::to_string(number));
    }
    if (!choices.folder.empty())
        inputs.set_folder(pathToText(choices.folder));
    if (choices.seed != 0)
        inputs.set_seed(choices.seed);
    inputs.mutable_mean()->Assign(choices.scaling.mean.begin(), choices.scaling.mean.end());
    inputs.mutable_std()->Assign(choices.scaling.deviation.begin(),
                                 choices.scaling.deviation.end());
    return inputs;
}

Result<InputChoices> inputChoicesOf(const proto::TestInputs &inputs)
{
    InputChoices choices{
        .folder = pathFromText(inputs.folder()),
        .seed = inputs.seed(),
        .scaling = {{std::from_range, inputs.mean()}, {std::from_range, inputs.std()}}};
    for (const proto::TestInputs::Given &given : inputs.given()) {
        if (given.has_file())
            choices.files[given.name()] = pathFromText(given.file());
        else
            choices.typed[given.name()] = given.value();
        if (choices.files.contains(given.name()) && choices.typed.contains(given.name()))
            return fail(ErrorCode::Usage, "{} has both a file and a value", inQuotes(given.name()));
    }
    for (const proto::TestInputs::Size &size : inputs.size()) {
        TRY_ASSIGN(choices.sizes[size.name()], parseCount(size.name(), size.value()));
    }
    return choices;
}

void setTestInputs(Edit &edit, const InputChoices &choices)
{
    const proto::TestInputs inputs = testInputsOf(choices);
    forEachField(edit, [&](ProtoMessage &owner, const ProtoField &field) {
        if (field.message_type() == proto::TestInputs::descriptor() && inputs.ByteSizeLong() > 0)
            owner.GetReflection()->MutableMessage(&owner, &field)->CopyFrom(inputs);
    });
}

Result<Samples> samplesOf(const proto::TestInputs &inputs)
{
    TRY_ASSIGN(InputChoices shared, inputChoicesOf(inputs));
    shared.files.clear();
    SampleFiles files;
    for (const proto::TestInputs::Given &given : inputs.given()) {
        if (given.has_file())
            files[given.name()].push_back(pathFromText(given.file()));
    }
    return samplesOf(shared, files).and_then(spreadSamples);
}

void pinTestInputs(proto::TestInputs &inputs, std::span<const RunInputs> samples,
                   std::vector<Attachment> &attachments)
{
    erase_if(*inputs.mutable_given(), std::mem_fn(&proto::TestInputs::Given::has_file));
    inputs.clear_folder();
    for (const RunInputs &sample : samples) {
        for (const NamedValue &input : sample.values) {
            const auto file = sample.files.find(input.name);
            if (file == sample.files.end())
                continue;
            proto::TestInputs::Given &given = *inputs.add_given();
            given.set_name(input.name);
            given.set_file(pathToText(std::filesystem::absolute(file->second)));
            attachments.push_back(input.value.kind == RunValue::Kind::Tensor ? input.value.tensor
                                                                             : Attachment());
        }
    }
}

} // namespace smith
