#include "ui/pictures/embedded_fonts.h"

#include "core/base/result.h"

#include <QRawFont>

#include <hb-subset.h>

namespace smith {
namespace {

template <auto destroy, class T>
auto owning(T *object)
{
    return std::unique_ptr<T, decltype(destroy)>(object, destroy);
}

// Qt gives a font's tables but not its file, so that is put together first.
QByteArray subsetOf(const QRawFont &font, const std::set<char32_t> &characters)
{
    const auto builder = owning<hb_face_destroy>(hb_face_builder_create());
    for (const char *tag :
         {"OS/2", "cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "name", "post"}) {
        const QByteArray table = font.fontTable(tag);
        const auto blob = owning<hb_blob_destroy>(
            hb_blob_create(table.data(), static_cast<unsigned>(table.size()),
                           HB_MEMORY_MODE_DUPLICATE, nullptr, nullptr));
        hb_face_builder_add_table(builder.get(), hb_tag_from_string(tag, -1), blob.get());
    }
    const auto file = owning<hb_blob_destroy>(hb_face_reference_blob(builder.get()));
    const auto face = owning<hb_face_destroy>(hb_face_create(file.get(), 0));
    const auto input = owning<hb_subset_input_destroy>(hb_subset_input_create_or_fail());
    hb_subset_input_set_flags(input.get(), HB_SUBSET_FLAGS_NO_HINTING);
    for (const char32_t character : characters)
        hb_set_add(hb_subset_input_unicode_set(input.get()), character);
    const auto subset = owning<hb_face_destroy>(hb_subset_or_fail(face.get(), input.get()));
    if (!subset)
        return {};
    const auto result = owning<hb_blob_destroy>(hb_face_reference_blob(subset.get()));
    unsigned length = 0;
    const char *data = hb_blob_get_data(result.get(), &length);
    return {data, static_cast<qsizetype>(length)};
}

} // namespace

void EmbeddedFonts::add(const QString &text, TextStyle style)
{
    m_characters[style == TextStyle::Title ? 1 : 0].insert_range(text.toUcs4());
}

std::string EmbeddedFonts::css() const
{
    std::string rules;
    for (const auto &[style, characters] :
         std::views::zip(std::array{TextStyle::Body, TextStyle::Title}, m_characters)) {
        const QFont font = sceneFont(style);
        if (const QByteArray subset =
                characters.empty() ? QByteArray() : subsetOf(QRawFont::fromFont(font), characters);
            !subset.isEmpty())
            rules += formatted("@font-face{{font-family:'IBM Plex "
                               "Sans';font-weight:{};src:url(data:font/ttf;base64,{})}}\n",
                               static_cast<int>(font.weight()), subset.toBase64().toStdString());
    }
    return rules;
}

} // namespace smith
