// The inputs on which an edit judges itself, as the edit holds them.
#pragma once

#include "core/runtime/inputs/samples.h"
#include "core/transform/framework/attachment.h"
#include "proto/edits.pb.h"

namespace smith {

proto::TestInputs testInputsOf(const InputChoices &choices);

/// One for each sample, up to `mostSamples`.
Result<Samples> samplesOf(const proto::TestInputs &inputs);

/// Makes `inputs` name the very values that came from files, which become attachments.
void pinTestInputs(proto::TestInputs &inputs, std::span<const RunInputs> samples,
                   std::vector<Attachment> &attachments);

} // namespace smith
