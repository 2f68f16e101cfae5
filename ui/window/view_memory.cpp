#include "ui/window/view_memory.h"

#include "ui/widgets/plain_text.h"

#include <QCryptographicHash>
#include <QSettings>

namespace smith {
namespace {

QString viewKeyOf(const Document &document)
{
    return "views/" + QCryptographicHash::hash(pathText(document.storage().path).toUtf8(),
                                               QCryptographicHash::Sha256)
                          .left(12)
                          .toHex();
}

} // namespace

ViewMemory recallView(const QSettings &settings, const Document &document)
{
    const QVariantMap stored = settings.value(viewKeyOf(document)).toMap();
    const qulonglong then = stored["nodes"].toULongLong();
    const std::size_t now = document.model()->graph->nodes.size();
    ViewMemory memory;
    if (stored.contains("open") && now < 2 * then && then < 2 * now) {
        memory.graph.open.emplace();
        for (const QVariant &key : stored["open"].toList())
            memory.graph.open->insert(key.toULongLong());
    }
    if (stored["zoom"].toDouble() > 0 && now == then)
        memory.graph.camera = {stored["centre"].toPointF(), stored["zoom"].toDouble()};
    if (proto::Figure figure; stored.contains("figure") &&
                              figure.ParseFromString(stored["figure"].toByteArray().toStdString()))
        memory.figure = std::move(figure);
    return memory;
}

void rememberView(QSettings &settings, const Document &document, const ViewMemory &memory)
{
    constexpr qsizetype mostModels = 30;
    if (document.storage().path.empty())
        return;
    const QString key = viewKeyOf(document);
    if (!memory.graph.open && !memory.figure)
        return settings.remove(key);
    QVariantMap stored{{"nodes", qulonglong{document.model()->graph->nodes.size()}}};
    if (memory.graph.open) {
        QVariantList keys;
        for (const qulonglong group : *memory.graph.open)
            keys.append(group);
        stored["open"] = keys;
    }
    if (memory.graph.camera) {
        stored["centre"] = memory.graph.camera->centre;
        stored["zoom"] = memory.graph.camera->zoom;
    }
    if (memory.figure)
        stored["figure"] = QByteArray::fromStdString(memory.figure->SerializeAsString());
    settings.setValue(key, stored);
    QStringList latest = settings.value("views/latest").toStringList();
    latest.removeAll(key);
    latest.prepend(key);
    while (latest.size() > mostModels)
        settings.remove(latest.takeLast());
    settings.setValue("views/latest", latest);
}

} // namespace smith
