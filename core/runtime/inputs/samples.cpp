#include "core/runtime/inputs/samples.h"

#include "core/base/text.h"

#include <set>

namespace smith {
namespace {

bool isSampleFile(const Path &path)
{
    const std::string extension = lowered(pathToText(path.extension()));
    return isPictureFile(path) || extension == ".npy" || extension == ".pb";
}

// Links are followed, since data sets are often put together from them.
Result<std::vector<Path>> sampleFilesIn(const Path &top, std::vector<std::string> &skipped)
{
    constexpr std::size_t mostEntries = 200'000;
    std::vector<Path> files;
    std::set<std::string> others;
    std::set<Path> visited;
    std::vector<Path> folders{top};
    std::error_code error;
    for (std::size_t next = 0, count = 0; next < folders.size(); ++next) {
        const Path folder = folders[next];
        if (!visited.insert(canonical(folder, error)).second)
            continue;
        const std::filesystem::directory_iterator entries(folder, error);
        if (error)
            others.insert(formatted("{} ({})", shownPath(folder), error.message()));
        for (const auto &entry : entries) {
            if (++count > mostEntries)
                return fail(ErrorCode::Refused,
                            "{} has more than {} files, the limit for a folder of samples",
                            shownPath(top), grouped(mostEntries));
            // Some systems leave a hidden companion beside each file.
            if (pathToText(entry.path().filename()).starts_with('.'))
                continue;
            if (entry.is_directory(error))
                folders.push_back(entry.path());
            else if (isSampleFile(entry.path()))
                files.push_back(entry.path());
            else
                others.insert(shownPath(entry.path().lexically_relative(top)) +
                              " (not a kind of file that runs take)");
        }
    }
    skipped.append_range(others);
    if (files.empty())
        return fail(ErrorCode::Unreadable, "{} holds no {}{}", shownPath(top), inputFileKinds,
                    skipped.empty() ? "" : ". " + describeSkipped(skipped));
    std::ranges::sort(files);
    return files;
}

Result<> checkSampleFiles(const InputChoices &sample)
{
    for (const Path &path : sample.files | std::views::values) {
        if (const auto stamp = stampOf(path); !stamp || stamp->size == 0)
            return fail(ErrorCode::Unreadable, "{} ({})", shownPath(path),
                        stamp ? "empty" : "missing");
        if (isPictureFile(path))
            TRY(pictureDecoder(path, 1, 1));
    }
    return {};
}

} // namespace

Result<Samples> samplesOf(const InputChoices &shared, SampleFiles files)
{
    Samples samples;
    std::size_t count = 1;
    for (auto &[name, paths] : files) {
        for (const Path &path : std::exchange(paths, {})) {
            if (std::error_code error; !is_directory(path, error)) {
                paths.push_back(path);
                continue;
            }
            TRY_ASSIGN(const std::vector<Path> found, sampleFilesIn(path, samples.skipped));
            paths.append_range(found);
            if (found.size() > samples.names.size())
                samples.names.assign_range(found | std::views::transform([&](const Path &file) {
                                               return file.lexically_relative(path);
                                           }));
        }
        if (paths.size() > 1 && count > 1 && paths.size() != count)
            return fail(ErrorCode::Refused, "{} has {}, and another input has {}", inQuotes(name),
                        counted(paths.size(), "sample"), grouped(count));
        count = std::max(count, paths.size());
    }
    samples.choices.assign(count, shared);
    for (std::size_t index = 0; index < count; ++index) {
        for (const auto &[name, paths] : files)
            samples.choices[index].files[name] = paths[index % paths.size()];
    }
    return samples;
}

Result<Samples> samplesOf(const InputChoices &choices)
{
    SampleFiles files;
    for (const auto &[name, path] : choices.files)
        files[name] = {path};
    return samplesOf(choices, std::move(files));
}

std::optional<std::size_t> nextReadable(Samples &samples, std::size_t index)
{
    for (; index < samples.choices.size(); ++index) {
        // Without a folder there is nothing to go on with, so the error comes when it is read.
        const Result<> checked =
            samples.names.empty() ? Result<>() : checkSampleFiles(samples.choices[index]);
        if (checked)
            return index;
        if (!std::ranges::contains(samples.skipped, checked.error().message))
            samples.skipped.push_back(checked.error().message);
    }
    return std::nullopt;
}

Result<std::size_t> anyReadable(Samples &samples, std::size_t index)
{
    if (const auto found = nextReadable(samples, index))
        return *found;
    if (index > 0)
        return anyReadable(samples);
    return fail(ErrorCode::Unreadable, "no sample can be read. {}",
                describeSkipped(samples.skipped));
}

Result<Samples> spreadSamples(Samples samples)
{
    const std::size_t all = samples.choices.size();
    const std::size_t count = std::min(all, mostSamples);
    Samples spread;
    TRY_ASSIGN(std::optional index, anyReadable(samples));
    while (index) {
        spread.choices.push_back(samples.choices[*index]);
        index = nextReadable(samples, std::max(*index + 1, spread.choices.size() * all / count));
    }
    spread.skipped = std::move(samples.skipped);
    return spread;
}

std::string describeSkipped(std::span<const std::string> skipped)
{
    constexpr std::size_t mostNamed = 5;
    return formatted("Skipped {}: {}{}", counted(skipped.size(), "file"),
                     joined(skipped.first(std::min(skipped.size(), mostNamed)), "; "),
                     skipped.size() > mostNamed ? "; and more" : "");
}

} // namespace smith
