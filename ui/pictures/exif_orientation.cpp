#include "ui/pictures/exif_orientation.h"

#include <QDataStream>
#include <QIODevice>
#include <QtEndian>

#include <array>

namespace smith {
namespace {

// Both formats are lists of chunks, each of which starts with its name and its length.
QByteArray exifChunkOf(QIODevice &file)
{
    constexpr qint64 headerSize = 8;
    constexpr qint64 mostBytes = 1 << 20;
    file.seek(0);
    const QByteArray start = file.read(12);
    const bool isPng = start.startsWith("\x89PNG");
    if (!isPng && !(start.startsWith("RIFF") && start.endsWith("WEBP")))
        return {};
    for (qint64 offset = isPng ? 8 : 12; offset + headerSize <= file.size();) {
        file.seek(offset);
        const QByteArray header = file.read(headerSize).leftJustified(headerSize);
        const qint64 length = isPng ? qFromBigEndian<quint32>(header.constData())
                                    : qFromLittleEndian<quint32>(header.constData() + 4);
        if (isPng ? header.endsWith("eXIf") : header.startsWith("EXIF"))
            return file.read(std::min(length, mostBytes));
        // A PNG chunk ends with a checksum, and a WebP chunk is padded to an even length.
        offset += headerSize + length + (isPng ? 4 : length % 2);
    }
    return {};
}

// From 1 to 8; 0 if there is none. EXIF data is a TIFF directory.
quint16 orientationIn(QByteArray exif)
{
    constexpr quint16 orientationTag = 0x112;
    if (exif.startsWith("Exif"))
        exif.remove(0, 6);
    QDataStream stream(exif);
    stream.setByteOrder(exif.startsWith("II") ? QDataStream::LittleEndian : QDataStream::BigEndian);
    quint32 directory = 0;
    quint16 entries = 0;
    stream.skipRawData(4);
    stream >> directory;
    if (directory >= exif.size() || !stream.device()->seek(directory))
        return 0;
    for (stream >> entries; entries > 0 && !stream.atEnd(); --entries) {
        quint16 tag = 0;
        quint16 value = 0;
        stream >> tag;
        stream.skipRawData(6);
        stream >> value;
        stream.skipRawData(2);
        if (tag == orientationTag)
            return value;
    }
    return 0;
}

} // namespace

QTransform exifOrientation(QIODevice &file)
{
    constexpr auto matrices = std::to_array<std::array<qreal, 4>>({{1, 0, 0, 1},
                                                                   {-1, 0, 0, 1},
                                                                   {-1, 0, 0, -1},
                                                                   {1, 0, 0, -1},
                                                                   {0, 1, 1, 0},
                                                                   {0, 1, -1, 0},
                                                                   {0, -1, -1, 0},
                                                                   {0, -1, 1, 0}});
    const std::size_t orientation = orientationIn(exifChunkOf(file));
    if (orientation == 0 || orientation > matrices.size())
        return {};
    const auto [m11, m12, m21, m22] = matrices[orientation - 1];
    return {m11, m12, m21, m22, 0, 0};
}

} // namespace smith
