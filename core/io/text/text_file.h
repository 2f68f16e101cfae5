// Whole models to and from text files. Unlike a binary model, one in text is held in memory.
#pragma once

#include "core/base/progress.h"
#include "core/io/text/text_format.h"
#include "core/model/model.h"

namespace smith {

/// UTF-8 with line feeds, from UTF-8 or from whatever a byte-order mark announces.
Result<std::string> readText(const InputFile &file);

/// Text that was copied from a web page brings the lines of backticks around it.
std::string withoutCodeFences(const std::string &text);

/// The model in the file, as the bytes of a binary one.
Result<std::string> binaryOfText(const InputFile &file, TextFormat format);

struct ModelText
{
    std::string text;
    std::vector<std::string> losses;
};

/// `binarySize` lets it refuse at once what would be too large.
Result<ModelText> modelAsText(const Model &model, TextFormat format, std::uint64_t binarySize,
                              const Progress &progress);

} // namespace smith
