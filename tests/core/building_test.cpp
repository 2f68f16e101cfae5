// Joining, pasting, and the steps before and after a model, judged by running.
#include "core/base/text.h"
#include "core/io/save.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/compare/verify.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/compose/snippet.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/history/document_folder.h"
#include "core/transform/history/recipe.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/runs.h"

namespace smith::test {

class BuildingTest : public QObject
{
    Q_OBJECT

    static std::string resultOf(const Ref<Model> &model,
                                const std::map<std::string, std::string> &typed)
    {
        const Ref<Model> saved = load(bytesOf(model));
        REQUIRE(checkerComplaint(saved).empty());
        return joined(
            resultsOf(saved, must(makeInputs(wantedInputs(saved), {.typed = typed})).values), "; ",
            [](const NamedValue &output) {
                return output.name + " " + must(previewOf(output.value));
            });
    }
    static Edit joinEdit(const Path &second, const std::string &more = {})
    {
        return editFrom(formatted("join {{ file: '{}' {} }}", second.string(), more));
    }
    static std::string interfaceOf(const Ref<Model> &model)
    {
        const auto describe = [](const Ref<ValueInfo> &info) {
            return info->name() + " " + formatType(info->proto().type());
        };
        return joined(realInputs(*model->graph), ", ", describe) + " → " +
               joined(model->graph->outputs, ", ", describe);
    }

private Q_SLOTS:
    void aJoinKeepsTheInterfacesNamesAndKeepsSizesApart()
    {
        const Folder folder;
        const Ref<Model> first =
            modelOf("g (float[N,2] x) => (float[N,2] y) { mask = Neg (x) y = Abs (mask) }");
        const Path second =
            folder.write("b.onnx", parseModel("g (float[B,2] x, float[N] mask) => (float[B,2] y) { "
                                              "s = ReduceSum (mask) y = Add (x, s) }",
                                              13));
        VERIFY_CONTAINS(errorOf(apply(first, joinEdit(second))).message, "--connect");
        const Ref<Model> both =
            edited(first, joinEdit(second, "connect { value: 'y' input: 'x' }"));
        QCOMPARE(interfaceOf(both), "x float32[N,2], mask float32[N_2] → y float32[N,2]");
        QCOMPARE(resultOf(both, {{"x", "-1, 2"}, {"mask", "1, 2, 3"}}), "y 7, 8");
    }

    void aJoinConvertsTheOlderModelAndRefusesEndsThatDoNotFit()
    {
        const Folder folder;
        const onnx::ModelProto old = parseModel(
            "g (float[1,2,2] x) => (float[1,2,2] y) { y = Softmax <axis = 1> (x) }", 11, 6);
        const onnx::ModelProto recent =
            parseModel("g (float[1,2,2] x) => (float[1,2,2] y) { y = Identity (x) }");
        for (const auto &[a, b] : {std::pair{old, recent}, {recent, old}})
            QCOMPARE(
                resultOf(edited(load(a), joinEdit(folder.write("b.onnx", b))), {{"x", "fill 1"}}),
                "y 0.25, 0.25, 0.25, 0.25");
        VERIFY_CONTAINS(errorOf(apply(modelOf("g (float[3] x) => (float[3] y) { y = Neg (x) }"),
                                      joinEdit(folder / "b.onnx")))
                            .message,
                        "is float32[3], and the input \"x\" takes float32[1,2,2]");
    }

    void aJoinOutlivesTheOtherModelsFiles()
    {
        const Folder folder;
        const std::array weights{1.0F, 2.0F};
        folder.write("b/w.data",
                     std::string(reinterpret_cast<const char *>(weights.data()), sizeof weights));
        const Edit edit = joinEdit(folder.write("b/m.onnx", externalModel("w.data")));
        OpenedModel first = must(openModel(
            folder.write("a.onnx", parseModel("g (float[2] x) => (float[2] y) { y = Neg (x) }"))));
        DocumentFolder own;
        const Applied applied =
            must(own.copyImports(first.model, must(apply(first.model, edit)), {}));
        first.storage.otherSources = applied.filesRead;
        VERIFY_CONTAINS(
            errorOf(saveModel(applied.model, first.storage, folder / "b/w.data")).message,
            "one of the inputs");
        std::filesystem::remove_all(folder / "b");
        must(saveModel(applied.model, first.storage, folder / "both.onnx"));
        const Ref<Model> both = must(openModel(folder / "both.onnx")).model;
        const NamedValues inputs =
            must(makeInputs(wantedInputs(both), {.typed = {{"x", "5, 5"}}})).values;
        QCOMPARE(must(previewOf(resultsOf(both, inputs).front().value)), "-4, -3");
        must(writeRecipe(std::array{recordedEdit(applied)}, folder / "r.textproto", first.storage));
        QCOMPARE(resultOf(edited(first.model, editOf(must(readRecipe(folder / "r.textproto")))),
                          {{"x", "5, 5"}}),
                 "y -4, -3");
    }

    void recordingAgainLeavesACopyOfTheRecipeAsItWas()
    {
        const Folder folder;
        const Ref<Model> first = modelOf("g (float[2] x) => (float[2] y) { y = Neg (x) }");
        for (const std::string op : {"Abs", "Relu"}) {
            const Path second = folder.write(
                "b.onnx", parseModel("g (float[2] p) => (float[2] q) { q = " + op + " (p) }"));
            must(writeRecipe(std::array{recordedEdit(must(apply(first, joinEdit(second))))},
                             folder / "r.textproto", {}));
            folder.write(op + ".textproto", folder.read("r.textproto"));
        }
        for (const std::string op : {"Abs", "Relu"})
            QCOMPARE(
                operatorsOf(*edited(first, editOf(must(readRecipe(folder / (op + ".textproto")))))),
                "Neg " + op);
    }

    void aConstantPastTheLimitIsRefused()
    {
        const Ref<Model> model = modelOf("g (float[H,W] x) => (float[H,W] y) { y = Neg (x) }");
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("freeze { input { name: 'x' value: "
                                                      "'float32[100000,100000] fill 0' } }")))
                            .message,
                        "limit");
    }

    void textIsPastedAsAModelAsAGraphOrAsNodes()
    {
        const Ref<Model> model = modelOf("g (float[2] x) => (float[2] y) { y = Neg (x) }");
        for (const std::string text :
             {"```\ny = Mul (x,\u00a0x)\n```",
              "################################################\n# if a < b\ny = Mul (x, x)",
              "# squares\ng (float[2] x) => (float[2] y) { y = Mul (x, x) }",
              "<ir_version: 6, opset_import: [\"\": 11]> g (float[2] a) => (float[2] b) { u = "
              "Unsqueeze <axes = [0]> (a) s = Squeeze <axes = [0]> (u) b = Mul (s, a) }"}) {
            Edit edit = editFrom("paste { after: 'y' }");
            edit.as<proto::Paste>().set_text(text);
            QCOMPARE(resultOf(edited(model, edit), {{"x", "2, 3"}}), "y 4, 9");
            edit.as<proto::Paste>().set_after("x");
            QCOMPARE(resultOf(edited(model, edit), {{"x", "2, 3"}}), "y -4, -9");
        }
        VERIFY_CONTAINS(
            errorOf(apply(model, editFrom("paste { text: 'y = Add (a, b)' after: 'x' }"))).message,
            "say what the input \"b\"");
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("paste { text: 'y = Add (a, b)' after: 'x' "
                                                      "read { input: 'b' value: 'y' } }")))
                            .message,
                        "cycle");
    }

    void aModuleIsCopiedWithItsConstantsAndPastedIntoABranch()
    {
        const Ref<Model> model =
            modelOf(R"(g (float[2] x, bool c) => (float[2] y) <float[2] w = {2, 3}> {
["/m/Neg"] k = Neg (w) ["/m/Mul"] p = Mul (x, k) ["/m/Abs"] h = Abs (p)
[choose] y = If (c) <then_branch = t () => (float[2] a) { a = Neg (h) }, else_branch = e () => (float[2] b) { b = Identity (h) }> })");
        const Snippet snippet =
            must(copyNodes(*must(analyze(model)),
                           std::array{nodeNamed(model, "/m/Mul"), nodeNamed(model, "/m/Abs")}));
        QCOMPARE(interfaceOf(load(snippet.model)), "x float32[2] → h float32[2]");
        Edit edit = editFrom("paste { after: 'h' }");
        edit.as<proto::Paste>().set_text(snippet.text);
        QCOMPARE(nodeAt(*edited(model, edit), {{}, 5}).name(), "/m_2/Abs");
        edit = editFrom("paste { after: 'a' scope { subgraph { owner { name: 'choose' op: 'If' "
                        "first_output: 'y' } attribute: 'then_branch' } } }");
        edit.as<proto::Paste>().set_model(snippet.model);
        const Applied applied = must(apply(model, edit));
        QCOMPARE(resultOf(applied.model, {{"x", "1, 1"}, {"c", "true"}}), "y 4, 9");
        QCOMPARE(resultOf(applied.model, {{"x", "1, 1"}, {"c", "false"}}), "y 2, 3");
        const Folder folder;
        must(writeRecipe(std::array{recordedEdit(applied)}, folder / "r.textproto", {}));
        QCOMPARE(bytesOf(edited(model, editOf(must(readRecipe(folder / "r.textproto"))))),
                 bytesOf(applied.model));
    }

    void aCopyKeepsADefaultOpenAndAnInputMayBeLeftOffTheWire()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x, float[2] k = {2, 3}) => (float[2] y) { [mul] y = Mul (x, k) }");
        Edit edit = editFrom("paste { after: 'y' }");
        edit.as<proto::Paste>().set_model(
            must(copyNodes(*must(analyze(model)), std::array{nodeNamed(model, "mul")})).model);
        QCOMPARE(edited(model, edit)->graph->inputs.size(), 3U);
        QCOMPARE(resultOf(edited(model, edit), {{"x", "1, 1"}}), "y 4, 9");
        edit.as<proto::Paste>().add_read()->set_input("x");
        QCOMPARE(realInputs(*edited(model, edit)->graph).size(), 2U);
    }

    void anUnknownOperatorKeepsItsDeclaredResult()
    {
        const Folder folder;
        const std::string text = "g (float[2] x) => (float[2] y) { y = custom.Thing (x) }";
        const Path second = folder.write("b.onnx", parseModel(text));
        QCOMPARE(edited(modelOf(text), joinEdit(second))->graph->valueInfos.size(), 1U);
        QCOMPARE(edited(modelOf(text),
                        editFrom(formatted("paste {{ file: '{}' after: 'x' }}", second.string())))
                     ->graph->valueInfos.size(),
                 1U);
    }

    void anOldSoftmaxRunsOverOneAxisToo()
    {
        const Ref<Model> model =
            modelOf("g (float[1,2,2] x) => (float[1,2,2] y) { y = Neg (x) }", 11, 6);
        QCOMPARE(
            resultOf(edited(model, editFrom("postprocess { output: 'y' step: 'softmax' axis: 1 }")),
                     {{"x", "1, 5, 1, 5"}}),
            "probabilities 0.5, 0.5, 0.5, 0.5");
    }

    void probabilitiesGetNoSecondSoftmax()
    {
        const Ref<Model> model =
            modelOf("g (float[1,2] x) => (float[1,2] y) { s = Softmax (x) y = Identity (s) }");
        for (const Ref<Model> &given :
             {model, modelOf("g (float[1,2,1,1] x) => (float[1,2] y) { s = Softmax <axis = 1> (x) "
                             "y = Flatten (s) }")})
            QCOMPARE(edited(given, editFrom("postprocess { output: 'y' step: 'softmax' }")), given);
        QCOMPARE(
            resultOf(
                edited(model,
                       editFrom("postprocess { output: 'y' step: 'softmax' step: 'topk' k: 1 }")),
                {{"x", "-200, 200"}}),
            "top_scores 1; top_classes 1");
        QCOMPARE(operatorsOf(*edited(
                     model, editFrom("postprocess { output: 'y' step: 'softmax' axis: 0 }"))),
                 "Softmax Identity Softmax");
    }

    void channelsAreTheSmallEndOrElseAskedFor()
    {
        const auto withInput = [](const std::string &type) {
            return modelOf(formatted("g ({0} x) => ({0} y) {{ y = Neg (x) }}", type));
        };
        VERIFY_CONTAINS(interfaceOf(edited(withInput("float[N,32,32,2]"),
                                           editFrom("preprocess { input: 'x' layout: 'nchw' }"))),
                        "x float32[N,2,32,32]");
        VERIFY_CONTAINS(errorOf(apply(withInput("float[N,T,F]"),
                                      editFrom("preprocess { input: 'x' mean: '1, 2' }")))
                            .message,
                        "fix its size first");
    }

    void stepsAreAddedAtBothEndsAndVerifiedAcross()
    {
        const Ref<Model> model =
            modelOf("g (float[1,3,1,2] x) => (float[1,6] y) { y = Flatten (x) }");
        const Ref<Model> fed = edited(
            model, editFrom("preprocess { input: 'x' type: 'uint8' layout: 'nhwc' swaps_channels: "
                            "true divide: '2' mean: '0, 1, 2' std: '0.5' }"));
        QCOMPARE(resultOf(fed, {{"x", "10, 20, 30, 40, 50, 60"}}), "y 30, 60, 18, 48, 6, 36");
        const Ref<Model> ranked =
            edited(fed, editFrom("postprocess { output: 'y' step: 'softmax' step: 'topk' k: 2 }"));
        QCOMPARE(interfaceOf(ranked),
                 "x uint8[1,1,2,3] → top_scores float32[1,2], top_classes int64[1,2]");
        VERIFY_CONTAINS(resultOf(ranked, {{"x", "10, 20, 30, 40, 50, 60"}}), "top_classes 1, 3");
        QCOMPARE(must(verifyModels(must(diffModels(model, ranked)), {}, {})).verdict(),
                 Agreement::Identical);
        const Ref<Model> last =
            modelOf("g (float[1,1,2,3] x) => (float[1,6] y) { y = Flatten (x) }");
        QCOMPARE(resultOf(edited(last, editFrom("preprocess { input: 'x' layout: 'nchw' }")),
                          {{"x", "1, 2, 3, 4, 5, 6"}}),
                 "y 1, 3, 5, 2, 4, 6");
        VERIFY_CONTAINS(
            errorOf(apply(model, editFrom("preprocess { input: 'x' mean: '1, 2, 3, 4' }"))).message,
            "not one for each channel");
        VERIFY_CONTAINS(
            errorOf(apply(model, editFrom("preprocess { input: 'x' std: '1, 0, 3' }"))).message,
            "cannot be 0");
    }
};

REGISTER_SUITE(BuildingTest)

} // namespace smith::test

#include "building_test.moc"
