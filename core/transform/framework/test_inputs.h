// The inputs on which an edit judges itself, as the edit holds them.
#pragma once

#include "core/runtime/inputs/samples.h"
#include "core/transform/framework/attachment.h"
#include "core/transform/framework/edit.h"
#include "core/transform/framework/test_inputs.pb.h"

namespace smith {

proto::TestInputs testInputsOf(const InputChoices &choices);

/// For inputs that name one file or folder each, as a command line does.
Result<InputChoices> inputChoicesOf(const proto::TestInputs &inputs);
/// Gives them to the edit, or to each of its parts that takes inputs, in place of those it has.
void setTestInputs(Edit &edit, const InputChoices &choices);

/// The inputs of each sample, up to `mostSamples`.
Result<Samples> samplesOf(const proto::TestInputs &inputs);

/// Makes `inputs` name the very values that came from files, which become attachments.
void pinTestInputs(proto::TestInputs &inputs, std::span<const RunInputs> samples,
                   std::vector<Attachment> &attachments);

} // namespace smith
