#include "ui/pictures/picture_decoder.h"

#include "core/base/system/files.h"
#include "core/base/system/process.h"
#include "core/base/text.h"
#include "ui/pictures/exif_orientation.h"
#include "ui/widgets/plain_text.h"

#include <QCoreApplication>
#include <QFile>
#include <QImageReader>

#include <mutex>

namespace smith {
namespace {

constexpr std::int64_t mostPixelsInFile = 1 << 28;

// Qt's decoders of JPEG and BMP make up what a file lacks, and report success. What gives such a
// file away is that they ask for bytes past its end.
class PictureFile : public QFile
{
public:
    using QFile::QFile;

    void forgetReads() { m_gaveLess = m_gaveNothing = false; }
    /// JPEG is read in blocks, the last of which is always short.
    bool isCutOff(const QByteArray &format) const
    {
        return format == "jpeg" ? m_gaveNothing : format == "bmp" && m_gaveLess;
    }

protected:
    qint64 readData(char *data, qint64 wanted) override
    {
        const qint64 got = QFile::readData(data, wanted);
        m_gaveLess = m_gaveLess || got < wanted;
        m_gaveNothing = m_gaveNothing || (got == 0 && wanted > 0);
        return got;
    }

private:
    bool m_gaveLess = false;
    bool m_gaveNothing = false;
};

// Qt scales colours that are multiplied by their alpha, which would turn transparent ones black.
Pixels scaledPixels(QImage image, QSize size)
{
    const auto scaled = [size](const QImage &whole) {
        return whole.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
            .convertToFormat(QImage::Format_RGBA64);
    };
    const bool isDeep = image.depth() > 32 || image.format() == QImage::Format_Grayscale16;
    QImage alphas;
    if (image.hasAlphaChannel()) {
        image.convertTo(isDeep ? QImage::Format_RGBA64 : QImage::Format_ARGB32);
        alphas = scaled(image);
    }
    image.convertTo(isDeep ? QImage::Format_RGBX64 : QImage::Format_RGB32);
    const QImage colors = scaled(image);
    if (alphas.isNull())
        alphas = colors;

    Pixels pixels{size.width(), size.height(), isDeep};
    pixels.colors.reserve(static_cast<std::size_t>(pixels.width * pixels.height));
    const auto level = [](quint16 part) { return static_cast<float>(part) / 65535; };
    for (int row = 0; row < colors.height(); ++row) {
        const auto rowOf = [row](const QImage &whole) {
            return std::span(reinterpret_cast<const QRgba64 *>(whole.constScanLine(row)),
                             static_cast<std::size_t>(whole.width()));
        };
        for (const auto [color, alpha] : std::views::zip(rowOf(colors), rowOf(alphas)))
            pixels.colors.push_back({level(color.red()), level(color.green()), level(color.blue()),
                                     level(alpha.alpha())});
    }
    return pixels;
}

Result<Pixels> decodeFile(PictureFile &file, std::int64_t width, std::int64_t height)
{
    const QTransform turn = exifOrientation(file);
    file.seek(0);
    QImageReader reader(&file);
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    const QByteArray format = reader.format();
    const QSize stored = reader.size();
    if (stored.isEmpty())
        return fail(ErrorCode::Unreadable, "it is {}",
                    file.size() == 0 ? "empty" : "damaged, or no PNG, JPEG, WebP, BMP or TIFF");
    if (stored.width() > mostPixelsInFile / stored.height())
        return fail(ErrorCode::Refused, "it has {} × {} pixels, and the limit is {}",
                    stored.width(), stored.height(), grouped(mostPixelsInFile));
    const bool isSideways = turn.m11() == 0 || reader.transformation().testFlag(
                                                   QImageIOHandler::TransformationRotate90);
    const QSize upright = isSideways ? stored.transposed() : stored;
    width = width < 0 ? upright.width() : width;
    height = height < 0 ? upright.height() : height;
    if (width == 0 || height == 0 || width > mostPixels / height)
        return fail(ErrorCode::Refused,
                    "an input made of it would have {} × {} pixels, and can have from 1 to {}",
                    width, height, grouped(mostPixels));
    const QSize size(static_cast<int>(width), static_cast<int>(height));
    // Only this decoder can leave out what a small input does not need.
    if (format == "jpeg")
        reader.setScaledSize(isSideways ? size.transposed() : size);
    file.forgetReads();
    QImage image = reader.read();
    if (image.isNull() || file.isCutOff(format))
        return fail(ErrorCode::Unreadable, "it is damaged or cut off");
    image = image.transformed(turn);
    return scaledPixels(std::move(image), size);
}

} // namespace

Result<Pixels> decodePicture(const Path &path, std::int64_t width, std::int64_t height)
{
    // A command has no application object, through which Qt would find the archive's decoders.
    if (QCoreApplication::instance() == nullptr)
        QCoreApplication::addLibraryPath(
            pathText(programFolder().parent_path() / "lib/qt6/plugins"));
    // Our own limit takes the place of Qt's, which ordinary photos pass.
    static std::once_flag once;
    std::call_once(once, QImageReader::setAllocationLimit, 0);
    TRY_ASSIGN(const Ref<InputFile> held, InputFile::open(path));
    PictureFile file(pathText(held->heldPath()));
    auto pixels = file.open(QFile::ReadOnly | QFile::Unbuffered)
                      ? decodeFile(file, width, height)
                      : fail(ErrorCode::Unreadable, "{}", file.errorString().toStdString());
    return pixels ? std::move(pixels)
                  : failIn("cannot read the picture " + shownPath(path), pixels.error());
}

} // namespace smith
