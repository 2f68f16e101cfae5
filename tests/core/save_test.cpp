#include "core/base/system/atomic_file.h"
#include "core/io/save.h"
#include "tests/support/models.h"

namespace smith::test {

class SaveTest : public QObject
{
    Q_OBJECT

    static onnx::ModelProto heavyModel()
    {
        onnx::ModelProto model = parseModel("g (float[2] x) => (float[2] y) { [n] y = Elu (x) }");
        *model.mutable_graph()->add_initializer() = zeros("w", 1 << 20);
        return model;
    }

    static Result<SavedModel> saveEdited(const OpenedModel &opened, const Path &path,
                                         NewerFile newerFile = NewerFile::Refuse)
    {
        return saveModel(edited(opened.model, metadataEdit("k", "v")), opened.storage, path,
                         {newerFile});
    }

    static std::string weightsSeenBy(const Path &path)
    {
        return parameterText(must(openModel(path)).model, "add", "B");
    }

    const std::string m_oneTwo{"\0\0\x80\x3f\0\0\0\x40", 8};

private Q_SLOTS:
    void aNewFileNeverReplacesOneThatAppearedMeanwhile()
    {
        const Folder folder;
        const auto file = must(AtomicFile::create(folder / "w.data"));
        must(file->write("ours"));
        folder.write("w.data", "theirs");
        QVERIFY(!file->commit(AtomicFile::Existing::Keep));
        QCOMPARE(folder.read("w.data"), "theirs");
    }

    void anOlderSnapshotSavesAfterItsFileWasSavedOver()
    {
        const Folder folder;
        const Path path = folder.write("模型 é.onnx", heavyModel());
        const OpenedModel opened = must(openModel(path));
        const SavedModel saved = must(saveEdited(opened, path));
        QVERIFY(readFile(path) != heavyModel().SerializeAsString());
        QVERIFY(!findChangedFile(saved.storage));
        must(saveModel(opened.model, saved.storage, path));
        QVERIFY(readFile(path) == heavyModel().SerializeAsString());
        QCOMPARE(folder.listing(), "模型 é.onnx");
    }

    void permissionsAndLinksAreKept()
    {
        namespace fs = std::filesystem;
        const Folder folder;
        const auto mode = static_cast<fs::perms>(0640);
        fs::permissions(folder.write("real/m.onnx", heavyModel()), mode);
        fs::create_symlink("real/m.onnx", folder / "link.onnx");
        const OpenedModel opened = must(openModel(folder / "link.onnx"));
        must(saveEdited(opened, folder / "link.onnx"));
        QVERIFY(fs::is_symlink(folder / "link.onnx"));
        QCOMPARE(fs::status(folder / "real/m.onnx").permissions(), mode);
        QCOMPARE(must(openModel(folder / "real/m.onnx")).model->proto().metadata_props_size(), 1);

        must(saveEdited(opened, folder / "copy.onnx"));
        QCOMPARE(fs::status(folder / "copy.onnx").permissions() & fs::perms::others_all,
                 fs::perms::none);
    }

    void aSourceRewrittenInPlaceIsNeverMixedIntoASave()
    {
        const Folder folder;
        const OpenedModel opened = must(openModel(folder.write("m.onnx", heavyModel())));
        std::string newer = heavyModel().SerializeAsString();
        newer[5000] = 1;
        folder.write("m.onnx", newer);
        QCOMPARE(findChangedFile(opened.storage), folder / "m.onnx");
        QCOMPARE(errorOf(saveEdited(opened, folder / "other.onnx")).code, ErrorCode::SourceChanged);
        QCOMPARE(errorOf(saveEdited(opened, folder / "m.onnx", NewerFile::Overwrite)).code,
                 ErrorCode::SourceChanged);
        QCOMPARE(folder.listing(), "m.onnx");
    }

    void aNewerFileIsOverwrittenOnlyWhenAsked()
    {
        const Folder folder;
        const OpenedModel opened = must(openModel(folder.write("m.onnx", heavyModel())));
        folder.replace("m.onnx", "newer");
        QCOMPARE(errorOf(saveEdited(opened, folder / "./m.onnx")).code, ErrorCode::TargetChanged);
        QCOMPARE(folder.read("m.onnx"), "newer");
        must(saveEdited(opened, folder / "m.onnx", NewerFile::Overwrite));
        QVERIFY(folder.read("m.onnx").starts_with(heavyModel().SerializeAsString()));
    }

    void aFileThatArrivesDuringTheSaveIsNotOverwritten()
    {
        const Folder folder;
        const OpenedModel opened = must(openModel(folder.write("m.onnx", heavyModel())));
        const Progress meddler{{}, [&](double) { folder.replace("m.onnx", "newer"); }};
        QCOMPARE(
            errorOf(saveModel(opened.model, opened.storage, folder / "m.onnx", {}, meddler)).code,
            ErrorCode::TargetChanged);
        QCOMPARE(folder.read("m.onnx"), "newer");
    }

    void aCancelledSaveLeavesNothingBehind()
    {
        const Folder folder;
        folder.write("in/sub/w.data", m_oneTwo);
        const OpenedModel opened =
            must(openModel(folder.write("in/m.onnx", externalModel("sub/w.data"))));
        const std::string before = folder.listing();
        const std::stop_source stop;
        const Progress duringTheData{stop.get_token(), [&](double) {
                                         if (exists(folder / "sub"))
                                             stop.request_stop();
                                     }};
        QCOMPARE(
            errorOf(saveModel(opened.model, opened.storage, folder / "m.onnx", {}, duringTheData))
                .code,
            ErrorCode::Cancelled);
        QCOMPARE(folder.listing(), before);
    }

    void dataFollowsTheModelOnceAndSparesANamesake()
    {
        const Folder folder;
        folder.write("in/w.data", m_oneTwo);
        folder.write("out/w.data", "theirs!!");
        const OpenedModel opened =
            must(openModel(folder.write("in/m.onnx", externalModel("w.data"))));
        must(saveEdited(opened, folder / "out/a.onnx"));
        const SavedModel saved = must(saveEdited(opened, folder / "out/b.onnx"));
        std::filesystem::remove_all(folder / "in");
        must(saveModel(opened.model, saved.storage, folder / "out/b.onnx"));
        QCOMPARE(folder.listing(), "out out/a.onnx out/b.onnx out/w-2.data out/w.data");
        QCOMPARE(folder.read("out/w.data"), "theirs!!");
        QCOMPARE(weightsSeenBy(folder / "out/a.onnx"), "1, 2");
        QCOMPARE(weightsSeenBy(folder / "out/b.onnx"), "1, 2");
    }

    void changedDataIsNeverPairedWithTheOldStructure()
    {
        for (const bool isReplaced : {false, true}) {
            const Folder folder;
            folder.write("w.data", m_oneTwo);
            const OpenedModel opened =
                must(openModel(folder.write("m.onnx", externalModel("w.data"))));
            if (isReplaced)
                folder.replace("w.data", "12345678");
            else
                folder.write("w.data", "12345678");
            QCOMPARE(findChangedFile(opened.storage), folder / "w.data");
            QCOMPARE(errorOf(saveEdited(opened, folder / "m.onnx")).code, ErrorCode::SourceChanged);
        }
    }

    void aModelIsNeverSavedOverItsOwnData()
    {
        const Folder folder;
        folder.write("w.data", m_oneTwo);
        const OpenedModel opened = must(openModel(folder.write("m.onnx", externalModel("w.data"))));
        VERIFY_CONTAINS(errorOf(saveEdited(opened, folder / "w.data")).message, "weights");
        QCOMPARE(folder.read("w.data"), m_oneTwo);
    }

    void dataOutsideTheFolderIsNeverRead()
    {
        const Folder folder;
        const Path secret = folder.write("secret", m_oneTwo);
        create_directories(folder / "in");
        create_symlink(secret, folder / "in/link");
        create_directory_symlink(folder / "", folder / "in/up");
        for (const std::string &location :
             {std::string("../secret"), secret.string(), std::string("link"),
              std::string("up/secret"), std::string("a/../../secret")}) {
            const OpenedModel opened =
                must(openModel(folder.write("in/m.onnx", externalModel(location))));
            QCOMPARE(opened.storage.dataFiles.begin()->second->state, DataFile::State::Outside);
            VERIFY_CONTAINS(errorOf(saveEdited(opened, folder / "m.onnx")).message, "outside");
            must(saveEdited(opened, folder / "in/beside.onnx"));
        }
    }

    void missingDataStillOpensAndSaves()
    {
        const Folder folder;
        const OpenedModel opened =
            must(openModel(folder.write("in/m.onnx", externalModel("gone.data"))));
        VERIFY_CONTAINS(must(saveEdited(opened, folder / "m.onnx")).notes.at(0), "missing");
        folder.write("other/gone.data", m_oneTwo);
        VERIFY_CONTAINS(errorOf(saveEdited(opened, folder / "other/m.onnx")).message,
                        "another model's weights");
    }

    void dataGoesBesideTheFileThatALinkLeadsTo()
    {
        const Folder folder;
        folder.write("in/w.data", m_oneTwo);
        folder.write("real/w.data", "theirs!!");
        create_symlink(Path("real/m.onnx"), folder / "link.onnx");
        must(saveEdited(must(openModel(folder.write("in/m.onnx", externalModel("w.data")))),
                        folder / "link.onnx"));
        QCOMPARE(weightsSeenBy(folder / "real/m.onnx"), "1, 2");
        QCOMPARE(weightsSeenBy(folder / "link.onnx"), "1, 2");
    }

    void editsCanBeSavedAfterTheFolderMovedOrTheDataVanished()
    {
        const Folder folder;
        folder.write("old/w.data", m_oneTwo);
        const OpenedModel opened =
            must(openModel(folder.write("old/m.onnx", externalModel("w.data"))));
        rename(folder / "old", folder / "new");
        QVERIFY(must(saveEdited(opened, folder / "new/m.onnx")).notes.empty());
        QCOMPARE(weightsSeenBy(folder / "new/m.onnx"), "1, 2");
        VERIFY_CONTAINS(must(saveEdited(opened, folder / "m.onnx")).notes.at(0), "missing");
    }

    void aHuggingFaceCacheIsReadAndNeverWritten()
    {
        const Folder folder;
        folder.write("repo/blobs/aa", externalModel("w.data"));
        folder.write("repo/blobs/bb", m_oneTwo);
        const Path snapshot = folder / "repo/snapshots/main";
        create_directories(snapshot);
        create_symlink(Path("../../blobs/aa"), snapshot / "m.onnx");
        create_symlink(Path("../../blobs/bb"), snapshot / "w.data");
        const OpenedModel opened = must(openModel(snapshot / "m.onnx"));
        QCOMPARE(errorOf(saveEdited(opened, snapshot / "m.onnx")).code, ErrorCode::SharedCache);
        QCOMPARE(errorOf(saveEdited(opened, snapshot / "new.onnx")).code, ErrorCode::SharedCache);
        must(saveEdited(opened, folder / "out.onnx"));
        QCOMPARE(weightsSeenBy(folder / "out.onnx"), "1, 2");
        QCOMPARE(folder.read("repo/blobs/aa"), externalModel("w.data").SerializeAsString());
    }

    void dataIsNotCopiedThroughALinkedSubfolder()
    {
        const Folder folder;
        folder.write("in/sub/w.data", m_oneTwo);
        create_directories(folder / "out");
        create_directories(folder / "cache");
        create_directory_symlink(folder / "cache", folder / "out/sub");
        must(saveEdited(must(openModel(folder.write("in/m.onnx", externalModel("sub/w.data")))),
                        folder / "out/m.onnx"));
        QVERIFY(is_empty(folder / "cache"));
        QCOMPARE(weightsSeenBy(folder / "out/m.onnx"), "1, 2");
    }

    void anUndoneEditHasItsWeightAgainAfterASaveThatLeftItOut()
    {
        const Folder folder;
        onnx::ModelProto proto = externalModel("w.data");
        onnx::TensorProto &spare = *proto.mutable_graph()->add_initializer() =
            proto.graph().initializer(0);
        spare.set_name("spare");
        auto &offset = *spare.add_external_data();
        offset.set_key("offset");
        offset.set_value("8");
        folder.write("in/w.data", m_oneTwo + std::string(8, '\0'));
        const OpenedModel opened = must(openModel(folder.write("in/m.onnx", proto)));
        const SavedModel saved = must(saveModel(edited(opened.model, setEdit("add", {"B=3, 4"})),
                                                opened.storage, folder / "m.onnx"));
        QVERIFY(!folder.read("w.data").contains(m_oneTwo));
        must(saveModel(opened.model, saved.storage, folder / "m.onnx"));
        QCOMPARE(weightsSeenBy(folder / "m.onnx"), "1, 2");
    }

    void anEditedExternalTensorMovesIntoTheModel()
    {
        const Folder folder;
        folder.write("in/w.data", m_oneTwo);
        const OpenedModel opened =
            must(openModel(folder.write("in/m.onnx", externalModel("w.data"))));
        must(saveModel(edited(opened.model, setEdit("add", {"B=3, 4"})), opened.storage,
                       folder / "m.onnx"));
        QCOMPARE(weightsSeenBy(folder / "m.onnx"), "3, 4");
        QCOMPARE(folder.listing(), "in in/m.onnx in/w.data m.onnx");
        QCOMPARE(folder.read("in/w.data"), m_oneTwo);
    }
};

REGISTER_SUITE(SaveTest)

} // namespace smith::test

#include "save_test.moc"
