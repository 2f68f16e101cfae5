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
        for (const EditCommand &command : editCommands()) {
            QStringList names;
            if (!command.name().empty())
                names.append("`" + QString::fromUtf8(command.name()) + " ");
            for (const proto::MenuItem &item : command.declared->menu())
                names.append(QString::fromUtf8(item.text()).remove('&').remove("…"));
            names.removeIf([&](const QString &name) { return manual.contains(name); });
            missing += names;
        }
        QCOMPARE(missing.join("; "), "");
    }

    void everyChoiceAndPresetIsAValueOfItsOption()
    {
        int count = 0;
        for (const EditCommand &command : editCommands()) {
            const auto fill = [&](const CommandOption &option, const std::string &text) {
                Edit edit(*command.kind);
                if (option.field != nullptr && !text.empty() && !option.isFlag())
                    must(option.fill(edit.message(), text, option.name()));
                ++count;
            };
            for (const CommandOption &option : command.options) {
                QVERIFY2(!option.help().empty(), option.name().c_str());
                for (const proto::Option::Choice &choice : option.declared->choice()) {
                    for (const std::string &text : choice.value())
                        fill(option, text);
                }
            }
            for (const proto::MenuItem &item : command.declared->menu()) {
                for (const proto::Dialog::Preset &preset : item.dialog().preset()) {
                    for (const proto::Dialog::Preset::Answer &answer : preset.answer()) {
                        const auto option = std::ranges::find(command.options, answer.option(),
                                                              &CommandOption::name);
                        QVERIFY2(option != command.options.end(), answer.option().c_str());
                        fill(*option, answer.text());
                    }
                }
            }
        }
        QVERIFY(count > 10);
    }

    void recipesOfEarlierReleasesNameAPass()
    {
        const Ref<Model> model =
            modelOf("g (float x) => (float y) { y = Neg (a) a = Abs (x) unread = Exp (x) }");
        QCOMPARE(operatorsOf(*edited(model, editFrom("run_pass { name: 'prune' flag: 'sort' }"))),
                 "Abs Neg");
        QCOMPARE(
            operatorsOf(*edited(model, editFrom("run_pass { name: 'sort-nodes' }"))).find("Abs"),
            0U);
    }

    void noTwoEntriesShareACommandAnIdOrAShortcut()
    {
        QStringList keys;
        for (const EditCommand &command : editCommands()) {
            keys.append("command " + QString::fromUtf8(command.name()));
            for (const proto::MenuItem &item : command.declared->menu()) {
                keys.append("id " + QString::fromUtf8(item.id()));
                if (!item.shortcut().empty())
                    keys.append(QString::fromUtf8(item.shortcut()));
            }
        }
        QCOMPARE(keys.removeDuplicates(), 0);
    }
};

REGISTER_SUITE(CatalogTest)

} // namespace smith::test

#include "catalog_test.moc"
