// Every kind of edit outlives a crash, the loss of the files that it read, and an undo past a save.
#include "core/transform/basic/clean_up.pb.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/dry_run.h"
#include "tests/ui/support/window_driver.h"
#include "ui/widgets/plain_text.h"

namespace smith::test {

class DurabilityTest : public QObject
{
    Q_OBJECT

    using Permissions = std::filesystem::perms;
    static constexpr Permissions ownerOnly = Permissions::owner_read | Permissions::owner_write;

    // Large enough to stay in its file when the model is read.
    static onnx::TensorProto ramp(const std::string &name, std::int64_t rows, float step)
    {
        onnx::TensorProto tensor = zeros(name, rows * 64);
        tensor.set_dims(0, rows);
        tensor.add_dims(64);
        std::vector<float> numbers;
        for (std::int64_t index = 0; index < rows * 64; ++index)
            numbers.push_back(step * static_cast<float>((index * 7 % 23) - 11));
        tensor.set_raw_data(numbers.data(), numbers.size() * sizeof(float));
        return tensor;
    }

    static onnx::ModelProto modelFor(const Edit &edit)
    {
        onnx::ModelProto model = parseModel(R"(
            g (float[N,64] x, float[1] gain, float[1] spare) => (float[N,64] y, float[N,64] z)
            <float[2] pair = {1, 2}> {
                [dense] h = MatMul (x, w) [act] a = LeakyRelu <alpha = 0.1> (h) [same] i = Identity (a)
                [gate] s = HardSigmoid <alpha = 0.16666667> (i) [swish] m = Mul (i, s)
                [hard] k = HardSwish (m) [scale] y = Mul (k, gain) z = Neg (h) [folds] f = Abs (pair) })");
        *model.mutable_graph()->add_initializer() = ramp("w", 64, 0.01F);
        if (edit.get<proto::SortNodes>() != nullptr)
            model.mutable_graph()->mutable_node()->SwapElements(0, 1);
        if (edit.get<proto::NameNodes>() != nullptr)
            model.mutable_graph()->mutable_node(1)->set_name("dense");
        if (edit.get<proto::Strip>() != nullptr)
            model.set_doc_string("by the author");
        if (edit.get<proto::MoveAttributes>() != nullptr)
            return parseModel("g (float[1,4] x) => (float[4] y) { y = Squeeze <axes = [0]> (x) }");
        return model;
    }

    static void writePrivateImports(const Folder &folder)
    {
        onnx::ModelProto head =
            parseModel("g (float[N,64] p) => (float[N,64] q) { q = MatMul (p, v) }");
        *head.mutable_graph()->add_initializer() = ramp("v", 64, 0.02F);
        for (const Path &path : {folder.write("in/head.onnx", head),
                                 folder.write("in/w.pb", ramp("w", 64, 0.03F).SerializeAsString()),
                                 folder.write("in/x.pb", ramp("x", 8, 0.1F).SerializeAsString())})
            permissions(path, ownerOnly);
    }

    // A kill leaves the folder as it is at that moment, with a lock that no longer holds.
    static void copyAsAfterAKill(const Path &root, const Path &copy)
    {
        std::filesystem::copy(root, copy, std::filesystem::copy_options::recursive);
        for (const Path &document : std::filesystem::directory_iterator(copy))
            std::filesystem::remove(document / "lock");
    }

    static void saveAs(WindowDriver &ui, const std::string &name)
    {
        ui.chooseFile(name);
        ui.trigger("saveAs");
    }

    static constexpr auto edits = std::to_array<std::string_view>({
        "set_parameters { target { query: 'act' } assignment { name: 'alpha' value: '2' } }",
        "unset_parameters { target { query: 'act' } name: 'alpha' }",
        "set_metadata { entry { key: 'a' value: 'b' } }",
        "set_doc_string { text: 'words' }",
        "all { edit { set_tensor { target { name: 'w' } file: 'IN/w.pb' } } edit { join { file: "
        "'IN/head.onnx' connect { value: 'y' input: 'p' } } } }",
        "set_tensor { target { name: 'w' } file: 'IN/w.pb' }",
        R"(set_node_text { target { query: 'same' } text: 'op_type: "Neg" input: "a" output: "i"' })",
        "extract { output: 'a' }",
        "set_input { name: 'x' type: 'float32[3,64]' }",
        "set_batch { size: '2' force: true }",
        "set_dim { size { name: 'N' value: '2' } }",
        "rename_value { from: 'x' to: 'image' }",
        "rename_node { target { query: 'act' } to: 'leak' }",
        "add_outputs { value: 'h' }",
        "remove_from_interface { output: 'z' }",
        "reorder_interface { output: 'z' }",
        "replace_operator { target { query: 'same' } op: 'Abs' }",
        "remove_nodes { target { query: 'same' } bypass: true }",
        "set_version { opset: 21 }",
        "cast_interface { name: 'y' type: 'float16' }",
        "insert_node { op: 'Neg' after: 'h' }",
        "rewire { target { query: 'hard' } input: '@0' value: 'a' }",
        "run_pass { name: 'prune' }",
        "set_declared_type { name: 'z' type: 'float32[?,64]' is_output: true }",
        "declare { inner: true }",
        "simplify {}",
        "freeze { input { name: 'gain' value: '2' } }",
        "make_constant { name: 'f' }",
        "move_attributes {}",
        "strip {}",
        "rewrite { rule: 'find (x) => (y) { y = Identity (x) } replace (x) => (y) { y = Max (x, x) "
        "}' }",
        "expand { target { query: 'hard' } }",
        "fuse {}",
        "join { file: 'IN/head.onnx' connect { value: 'y' input: 'p' } }",
        "paste { file: 'IN/head.onnx' after: 'h' }",
        "preprocess { input: 'x' type: 'uint8' divide: '255' }",
        "postprocess { output: 'y' step: 'softmax' }",
        "fit { text: 'MatMul LeakyRelu Identity HardSigmoid Mul Neg Abs' }",
        "shrink { type: 'float16' inputs { given { name: 'x' file: 'IN/x.pb' } } }",
        "prune {}",
        "sort_nodes {}",
        "name_nodes {}",
    });

private Q_SLOTS:
    void noKindOfEditIsLeftOut()
    {
        std::set<std::string> kinds;
        for (const std::string_view text : edits)
            kinds.insert(editFrom(std::string(text)).kindName());
        QCOMPARE(kinds.size(), editKinds().size());
    }

    void aJournalWithItsImportsBesideItIsRestored()
    {
        WindowDriver ui;
        const Path model =
            ui.folder.write("m.onnx", parseModel("g (float[2] x) => (float[2] y) { y = Neg (x) }"));
        const FileStamp stamp = must(stampOf(model));
        ui.folder.write("recovery/open-1/values.1.onnx",
                        parseModel("g (float[2] p) => (float[2] q) { q = Abs (p) }"));
        ui.folder.write(
            "recovery/open-1/edits.textproto",
            formatted("version: 1 source {{ path: '{}' size: {} modified_seconds: {} "
                      "modified_nanoseconds: {} }} edit {{ join {{ file: 'values.1.onnx' }} }}",
                      model.string(), stamp.size, stamp.modifiedSeconds,
                      stamp.modifiedNanoseconds));
        ui.answer("Restore", "Restore");
        ui.window.enableRecovery(ui.folder / "recovery");
        ui.settle();
        saveAs(ui, "out.onnx");
        QCOMPARE(operatorsOf(*load(ui.folder.read("out.onnx"))), "Neg Abs");
    }

    void anUndoPastASaveIntoAnotherFolderIsRestored()
    {
        WindowDriver ui;
        ui.folder.write("w.data", std::string(8, '\0'));
        create_directory(ui.folder / "other");
        ui.window.enableRecovery(ui.folder / "recovery");
        ui.open(externalModel("w.data"));
        must(ui.document().submit(editFrom("set_doc_string { text: 'undone' }")));
        saveAs(ui, "other/n.onnx");
        ui.trigger("undo");
        copyAsAfterAKill(ui.folder / "recovery", ui.folder / "killed");
        ui.answer("Restore", "Restore");
        ui.window.enableRecovery(ui.folder / "killed");
        ui.settle();
        QVERIFY(!findChangedFile(ui.document().storage()));
        ui.trigger("save");
        const OpenedModel saved = must(openModel(ui.folder / "other/n.onnx"));
        QCOMPARE(saved.model->proto().doc_string(), "");
        QVERIFY(dataOf(*saved.model->graph->initializers[0]));
    }

    void theSavedModelIsTheSameAndNoMoreReadable_data()
    {
        QTest::addColumn<QString>("text");
        for (const std::string_view text : edits)
            QTest::newRow(std::string(text.substr(0, text.find(' '))).c_str()) << toQt(text);
    }
    void theSavedModelIsTheSameAndNoMoreReadable()
    {
        QFETCH(const QString, text);
        WindowDriver ui;
        const Folder &folder = ui.folder;
        const Edit edit =
            editFrom(QString(text).replace("IN/", pathText(folder / "in/")).toStdString());
        writePrivateImports(folder);
        ui.window.enableRecovery(folder / "recovery");
        ui.open(modelFor(edit));
        const std::string original = folder.read("m.onnx");
        AnalysisCache analyses(load(original));
        const std::string expected =
            bytesOf(must(dryRun(analyses, analyses.opened(), edit)).after.corrected);
        QVERIFY(expected != original);
        const Permissions readers =
            text.contains("IN/") ? ownerOnly : status(folder / "m.onnx").permissions();
        const auto checkSaveAs = [&](const std::string &name, const std::string &bytes) {
            saveAs(ui, name);
            QVERIFY2(folder.read(name) == bytes, name.c_str());
            QCOMPARE(status(folder / name).permissions(), readers);
        };
        const auto restoreFrom = [&](const std::string &root) {
            ui.answer("Restore", "Restore");
            ui.window.enableRecovery(folder / root);
            ui.settle();
        };

        must(ui.document().submit({edit, Submission::Origin::Command}));
        ui.settle();
        for (const char *name : {"in/head.onnx", "in/w.pb"})
            folder.write(name, std::string(20'000, 'x'));
        std::filesystem::remove(folder / "in/x.pb");
        copyAsAfterAKill(folder / "recovery", folder / "edited");
        ui.window.currentPage()->reloader().reloadAndReplay();
        ui.settle();
        ui.chooseFile("r.textproto");
        ui.trigger("exportRecipe");
        checkSaveAs("replayed.onnx", expected);
        ui.trigger("undo");
        copyAsAfterAKill(folder / "recovery", folder / "undone");
        ui.trigger("redo");
        checkSaveAs("redone.onnx", expected);
        ui.trigger("close");

        restoreFrom("edited");
        checkSaveAs("restored.onnx", expected);
        ui.trigger("close");
        restoreFrom("undone");
        // These originals have the error that their edit mends.
        if (edit.get<proto::MoveAttributes>() != nullptr || edit.get<proto::NameNodes>() != nullptr)
            ui.onOtherDialogs(
                [](QDialog &dialog) { WindowDriver::clickButton(dialog, "Save Anyway"); });
        checkSaveAs("original.onnx", original);
        ui.chooseFile("r.textproto");
        ui.trigger("applyRecipe");
        checkSaveAs("applied.onnx", expected);
        std::filesystem::remove(folder / "r.textproto");
        ui.chooseFile("r.textproto");
        ui.trigger("exportRecipe");
        QVERIFY(exists(folder / "r.textproto"));
        QVERIFY(ui.hasMetAllDialogs());
    }
};

REGISTER_SUITE(DurabilityTest)

} // namespace smith::test

#include "durability_test.moc"
