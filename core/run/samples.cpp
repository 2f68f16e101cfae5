#include "core/run/samples.h"

#include "core/base/text.h"

namespace smith {
namespace {

Result<std::vector<Path>> sampleFilesIn(const Path &folder)
{
    std::vector<Path> files;
    std::error_code error;
    for (const auto &entry : std::filesystem::directory_iterator(folder, error)) {
        const std::string extension = lowered(pathToText(entry.path().extension()));
        // Some systems leave a hidden companion beside each file.
        if ((isPictureFile(entry.path()) || extension == ".npy" || extension == ".pb") &&
            !pathToText(entry.path().filename()).starts_with('.'))
            files.push_back(entry.path());
    }
    if (files.empty())
        return fail(ErrorCode::Unreadable, "{} holds no PNG, JPEG, .npy or .pb file",
                    shownPath(folder));
    std::ranges::sort(files);
    return files;
}

} // namespace

Result<std::vector<InputChoices>> samplesOf(const InputChoices &shared, SampleFiles files)
{
    std::size_t count = 1;
    for (auto &[name, paths] : files) {
        for (const Path &path : std::exchange(paths, {})) {
            std::error_code error;
            TRY_ASSIGN(const std::vector<Path> found,
                       is_directory(path, error) ? sampleFilesIn(path) : std::vector{path});
            paths.append_range(found);
        }
        if (paths.size() > 1 && count > 1 && paths.size() != count)
            return fail(ErrorCode::Refused, "{} has {}, and another input has {}", inQuotes(name),
                        counted(paths.size(), "sample"), grouped(count));
        count = std::max(count, paths.size());
    }
    std::vector<InputChoices> samples(count, shared);
    for (std::size_t index = 0; index < count; ++index) {
        for (const auto &[name, paths] : files)
            samples[index].files[name] = paths[index % paths.size()];
    }
    return samples;
}

Result<std::vector<InputChoices>> samplesOf(const InputChoices &choices)
{
    SampleFiles files;
    for (const auto &[name, path] : choices.files)
        files[name] = {path};
    return samplesOf(choices, std::move(files));
}

std::vector<InputChoices> spreadSamples(const std::vector<InputChoices> &samples)
{
    const std::size_t count = std::min(samples.size(), mostSamples);
    std::vector<InputChoices> chosen;
    chosen.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
        chosen.push_back(samples[index * samples.size() / count]);
    return chosen;
}

} // namespace smith
