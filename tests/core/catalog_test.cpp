#include "core/transform/catalog/catalog.h"
#include "tests/support/models.h"

namespace smith::test {

class CatalogTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void theManualNamesEveryCommandAndMenuItem()
    {
        QString manual;
        for (const auto &entry : std::filesystem::directory_iterator(MANUAL_FOLDER)) {
            if (entry.path().extension() == ".md")
                manual += QString::fromStdString(readFile(entry.path())).simplified();
        }
        QStringList missing;
        for (const CatalogEntry &entry : editCatalog()) {
            QStringList names{"`" + QString::fromUtf8(entry.command) + " "};
            for (const MenuItem &item : entry.menuItems)
                names.append(QString::fromUtf8(item.text).remove('&').remove("…"));
            names.removeIf([&](const QString &name) { return manual.contains(name); });
            missing += names;
        }
        QCOMPARE(missing.join("; "), "");
    }

    void noTwoEntriesShareACommandAnIdOrAShortcut()
    {
        QStringList keys;
        for (const CatalogEntry &entry : editCatalog()) {
            keys.append("command " + QString::fromUtf8(entry.command));
            for (const MenuItem &item : entry.menuItems) {
                keys.append("id " + QString::fromUtf8(item.id));
                if (!item.shortcut.empty())
                    keys.append(QString::fromUtf8(item.shortcut));
            }
        }
        QCOMPARE(keys.removeDuplicates(), 0);
    }
};

REGISTER_SUITE(CatalogTest)

} // namespace smith::test

#include "catalog_test.moc"
