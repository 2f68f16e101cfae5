// A picture as the input of a run.
#pragma once

#include "core/base/system/path_text.h"
#include "core/runtime/run_value.h"

#include <array>

namespace smith {

/// The most pixels of an input that is made of a picture.
constexpr std::int64_t mostPixels = 1 << 26;

constexpr auto pictureExtensions = std::to_array<std::string_view>(
    {".png", ".jpg", ".jpeg", ".jfif", ".jpe", ".webp", ".bmp", ".tif", ".tiff"});
/// For messages.
constexpr std::string_view inputFileKinds = "PNG, JPEG, WebP, BMP, TIFF, .npy or .pb file";

/// Red, green, blue and alpha from 0 to 1, row by row.
struct Pixels
{
    std::int64_t width = 0;
    std::int64_t height = 0;
    bool hasSixteenBits = false;
    std::vector<std::array<float, 4>> colors;
};

/// A side of -1 is the picture's own.
using PictureDecoder = Result<Pixels>(const Path &path, std::int64_t width, std::int64_t height);
/// The program sets it at its start. The worker and the runner link this library too, and must not
/// have to load Qt's pictures for it.
inline PictureDecoder *pictureDecoder = nullptr;

/// For floats: each is empty, one number, or one for each channel.
struct PictureScaling
{
    std::vector<double> mean;
    std::vector<double> deviation;
};

constexpr const char *imageNetMean = "0.485, 0.456, 0.406";
constexpr const char *imageNetDeviation = "0.229, 0.224, 0.225";

bool isPictureFile(const Path &path);

/// Resized and laid out as `dims` say, where -1 is an open size. Floats get 0 to 1, and integers 0
/// to 255, or to 65,535 if both the picture and the type have 16 bits.
Result<TensorData> pictureAsInput(const Path &path, const ElementType &type, Dims dims,
                                  const PictureScaling &scaling);

} // namespace smith
