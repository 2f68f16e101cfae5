#include "core/base/text.h"
#include "core/model/literals/cell_text.h"
#include "core/runtime/compare/verify.h"
#include "tests/support/analyses.h"

#include <thread>

namespace smith::test {

class RunTest : public QObject
{
    Q_OBJECT

    static RunOutcome outcomeOf(const Ref<Model> &model, const InputChoices &choices = {},
                                const RunOptions &options = {})
    {
        return must(
            runModel(model, must(makeInputs(wantedInputs(model), choices)).values, options));
    }

    static std::string textOf(const RunOutcome &outcome)
    {
        return outcome.failure
                   ? describeFailure(*outcome.failure)
                   : joined(outcome.values, "; ", [](const NamedValue &named) {
                         return describeType(named.value) + " " + must(previewOf(named.value));
                     });
    }

    static Verification verified(const Ref<Model> &before, const Ref<Model> &after)
    {
        return must(verifyModels(must(diffModels(before, after)), {}, {}));
    }

    static Verification verified(const Ref<Model> &model, const std::string &edit)
    {
        return verified(model, assessmentOf(model, editFrom(edit)).corrected);
    }

    const std::string m_chain =
        R"(g (float[1,1,4,4] x) => (float[1,2,4,4] y) <float[1,1,3,3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
        [neg] n = Neg (x) [conv] c = Conv <pads = [1, 1, 1, 1]> (n, w) [act] r = Relu (c) [join] y = Concat <axis = 1> (r, x) })";

private Q_SLOTS:
    void typedValuesSettleTheSizesOfRandomOnes()
    {
        const Ref<Model> model = modelOf(
            "g (int64[B,S] ids, int64[B,S] mask) => (int64[B,S] y) { y = Mul (ids, mask) }");
        QCOMPARE(textOf(outcomeOf(model, {.typed = {{"ids", "7, 8, 9"}}})), "int64[1,3] 7, 8, 9");
        QCOMPARE(textOf(outcomeOf(model, {.typed = {{"ids", "[[7], [8]]"}}})), "int64[2,1] 7, 8");
        QCOMPARE(textOf(outcomeOf(model, {.typed = {{"ids", "fill 4"}}, .sizes = {{"S", 0}}})),
                 "int64[1,0] ");
        VERIFY_CONTAINS(errorOf(makeInputs(wantedInputs(model), {.sizes = {{"T", 1}}})).message,
                        "it has B, S");
        VERIFY_CONTAINS(
            errorOf(makeInputs(wantedInputs(model), {.sizes = {{"S", INT64_MAX}}})).message,
            "smaller sizes");
    }

    void randomInputsAreSeededAndIndicesStayInRange()
    {
        const Ref<Model> model = modelOf("g (int32[500] i) => (float[500] y) <float[3] table = {0, "
                                         "1, 2}> { k = Cast <to = 7> (i) y = Gather (table, k) }");
        const TensorData picked = outcomeOf(model).values.at(0).value.tensor;
        QCOMPARE(joined(must(readCells(picked, 0, 500)) | std::ranges::to<std::set>(), " "),
                 "0 1 2");
        QCOMPARE(textOf(outcomeOf(model)), textOf(outcomeOf(model)));
        QVERIFY(textOf(outcomeOf(model)) != textOf(outcomeOf(model, {.seed = 1})));
    }

    void anErrorIsTiedToItsNodeEvenWithoutAName()
    {
        const Ref<Model> model = modelOf(
            "g (float[N] x) => (float[2] y) <int64[1] s = {2}> { a = Abs (x) y = Reshape (a, s) }");
        const RunFailure failure = must(outcomeOf(model, {.typed = {{"x", "1, 2, 3"}}}).failure);
        QCOMPARE(failure.node, model->graph->nodes[1]->id);
        VERIFY_CONTAINS(describeFailure(failure),
                        "at:1: ONNX Runtime: The input tensor cannot be reshaped");
        VERIFY_CONTAINS(
            textOf(outcomeOf(modelOf("g (float x) => (float y) { y = Neg (x) }", 29, 13))),
            "set-version --opset 27");
    }

    void valuesInBodiesAndFunctionsCanBeProbed()
    {
        const Ref<Model> model = modelOf(R"(g (float x, bool c) => (float y) <int64 n = {3}> {
            l = Loop (n, "", x) <body = b (int64 i, bool k, float s) => (bool k2, float s2) { k2 = Identity (k) twice = Add (s, s) s2 = Identity (twice) }>
            f = custom.F (l)
            y = If (c) <then_branch = t () => (float r) { yes = Neg (f) r = Abs (yes) }, else_branch = e () => (float q) { no = Abs (f) q = Neg (no) }> }
            <domain: "custom", opset_import: ["": 17]> F (p) => (o) { square = Mul (p, p) o = Neg (square) })");
        RunOptions options;
        for (const char *name : {"twice", "square", "yes", "no", "x"})
            options.probes.push_back(must(findProbe(*model, name)));
        QCOMPARE(textOf(outcomeOf(model, {.typed = {{"x", "1"}, {"c", "true"}}}, options)),
                 "float32[] 64; float32[3] 2, 4, 8; float32[] 64; float32[] 64; float32[0] ; "
                 "float32[] 1");
    }

    void externalDataIsReadInPlaceAndNeverFromOutside()
    {
        const Folder folder;
        folder.write("in/w.bin", std::string("\0\0\x80\x3f\0\0\0\x40", 8));
        const InputChoices nothing{.typed = {{"x", "0, 0"}}};
        QCOMPARE(
            textOf(outcomeOf(
                must(openModel(folder.write("in/m.onnx", externalModel("w.bin")))).model, nothing)),
            "float32[2] 1, 2");
        for (const std::string &location :
             {std::string("../in/w.bin"), (folder / "in/w.bin").relative_path().string()}) {
            const Ref<Model> model =
                must(openModel(folder.write("out/m.onnx", externalModel(location)))).model;
            QVERIFY(!runModel(model, must(makeInputs(wantedInputs(model), nothing)).values));
        }
    }

    void largeWeightsAreReadFromTheSourceEvenOnceItIsReplaced()
    {
        onnx::ModelProto proto = parseModel(
            "g (float x) => (float y) { a = Add (x, w) y = ReduceMax <keepdims = 0> (a) }");
        *proto.mutable_graph()->add_initializer() = zeros("w", 100'000);
        proto.mutable_graph()->mutable_initializer(0)->mutable_raw_data()->back() = '\x40';
        const Folder folder;
        const Ref<Model> model = must(openModel(folder.write("m.onnx", proto))).model;
        folder.replace("m.onnx", "something else");
        QCOMPARE(textOf(outcomeOf(model, {.typed = {{"x", "1"}}})), "float32[] 3");
    }

    void aProfileTimesEachNodeAndLeavesNoFile()
    {
        const Folder temporary;
        const QByteArray before = qgetenv("TMPDIR");
        qputenv("TMPDIR", (temporary / "").string());
        const Profile profile = outcomeOf(modelOf(m_chain), {}, {.profiles = true}).profile;
        qputenv("TMPDIR", before.isEmpty() ? "/tmp" : before);
        QCOMPARE(joined(profile.nodes | std::views::transform(&NodeTime::label) |
                            std::ranges::to<std::set>(),
                        " "),
                 "act conv join neg");
        QVERIFY(profile.total > 0 && profile.runs > 1);
        QCOMPARE(temporary.listing(), "");
    }

    void cancellingEndsARunThatNeverWould()
    {
        const Ref<Model> model = modelOf(R"(g (float x) => (float y) <bool c = {1}> {
            y = Loop ("", c, x) <body = b (int64 i, bool k, float s) => (bool k2, float s2) { k2 = Identity (k) s2 = Neg (s) }> })");
        const std::stop_source stop;
        const std::jthread canceller([stop] {
            std::this_thread::sleep_for(std::chrono::milliseconds(400));
            std::stop_source(stop).request_stop();
        });
        QCOMPARE(errorOf(runModel(model, must(makeInputs(wantedInputs(model), {})).values, {},
                                  {stop.get_token()}))
                     .code,
                 ErrorCode::Cancelled);
        QVERIFY(childProcesses().empty());
    }

    void verifyPointsAtTheEditedNode()
    {
        const Ref<Model> model = modelOf(m_chain);
        const Verification moved =
            verified(model, edited(model, setEdit("conv", {"pads=0,0,2,2"})));
        QCOMPARE(verdictOf(moved), "The results differ");
        QCOMPARE(must(moved.divergence).label, "conv");
        VERIFY_CONTAINS(conditionsOf(moved), "random inputs (seed 0); tolerance 1e-05");

        const Verification broken =
            verified(model, edited(model, setEdit("conv", {"pads=0,0,0,0"})));
        QCOMPARE(must(broken.newFailure).nodeLabel, "join");
        QCOMPARE(must(broken.divergence).detail, "float32[1,1,4,4] → float32[1,1,2,2]");
        QCOMPARE(must(verified(model, "insert_node { op: 'Abs' after: 'n' }").divergence).label,
                 "Abs");
        QCOMPARE(
            must(
                verified(model, "remove_nodes { target { query: 'neg' } bypass: true }").divergence)
                .label,
            "conv");
    }

    void editsOfTheInterfaceAreVerifiedOnWhatBothHave()
    {
        const Ref<Model> model = modelOf(m_chain);
        for (const char *edit :
             {"rename_value { from: 'x' to: 'image' }", "rename_value { from: 'y' to: 'out' }",
              "set_batch { size: 'N' }", "cast_interface { name: 'x' type: 'uint8' }",
              "cast_interface { name: 'x' type: 'float64' }", "set_version { opset: 21 }",
              "extract { output: 'c' }", "extract { input { name: 'c' } }",
              "add_outputs { value: 'n' }"})
            QVERIFY2(verified(model, edit).verdict() == Agreement::Identical, edit);
        QCOMPARE(verified(model, "cast_interface { name: 'y' type: 'float16' }").verdict(),
                 Agreement::Different);
    }

    void whatWasNotComparedIsNeverTheSame()
    {
        const auto verdict = [](const std::string &before, const std::string &after) {
            return verdictOf(verified(modelOf(before), modelOf(after)));
        };
        const std::string empty = "g (float[0] x) => (float[0] y) { y = Neg (x) }";
        VERIFY_CONTAINS(verdict(empty, empty), "Inconclusive: a result is empty");
        const std::string dead =
            "g (float x) => (float y) { y = Neg (x) unused = custom.Mystery (x) }";
        VERIFY_CONTAINS(verdict(dead, dead), "neither model runs");
        VERIFY_CONTAINS(
            verdict("g (float x) => (float a, float y) { a = Abs (x) y = Neg (x) }",
                    "g (float x) => (float a, float z) { a = Abs (x) y = Neg (x) z = Exp (y) }"),
            "was exchanged");
        onnx::ModelProto nameless = parseModel(empty);
        nameless.mutable_graph()->mutable_input(0)->clear_name();
        QVERIFY(!verifyModels(must(diffModels(load(nameless), load(nameless))), {}, {}));
    }

    void theBlameGoesToTheChangeThatMatters()
    {
        const auto blamed = [](std::string_view before, std::string_view after) {
            const auto with = [](std::string_view weights) {
                return modelOf(formatted(
                    "g (float[8] x) => (float[8] y) <float big = {{1000000}}, {}> {{ [dead] d = "
                    "Mul (x, u) [up] a = Mul (x, u) [down] b = Mul (a, v) [shift] c = Add (b, e) "
                    "[gap] g = Sub (c, b) [gain] y = Mul (g, big) }}",
                    weights));
            };
            return must(verified(with(before), with(after)).divergence).label;
        };
        const char *plain = "float u = {1}, float v = {1}, float e = {0}";
        QCOMPARE(blamed(plain, "float u = {1}, float v = {1}, float e = {0.000002}"), "shift");
        QCOMPARE(blamed(plain, "float u = {2}, float v = {0.5}, float e = {1}"), "shift");
    }

    void chanceAndUntakenBranchesProveNothing()
    {
        const std::string noisy =
            "g (float[8] x) => (float[8] y) { [noise] n = RandomNormalLike (x) y = Add (x, n) }";
        QCOMPARE(verdictOf(verified(modelOf(noisy), modelOf(noisy))),
                 "Inconclusive: the model draws random numbers");
        const Ref<Model> model = modelOf(
            "g (float x) => (float y) <bool c = {1}> { y = If (c) <then_branch = t () => (float r) "
            "{ r = Abs (x) }, else_branch = e () => (float q) { [idle] q = Neg (x) }> }");
        QCOMPARE(
            verdictOf(verified(model, "replace_operator { target { query: 'idle' } op: 'Exp' }")),
            "Inconclusive: these inputs do not reach idle");
    }

    void theRoundingOfACastInputShows()
    {
        const Verification rounded =
            verified(modelOf(m_chain), "cast_interface { name: 'x' type: 'float16' }");
        QCOMPARE(rounded.verdict(), Agreement::Different);
        VERIFY_CONTAINS(conditionsOf(rounded),
                        "x converted from float32 to float16 for the new model");
    }

    void removingTheLastNodePartsAtTheNewLast()
    {
        const Ref<Model> model =
            modelOf("g (float[8] x) => (float[8] y) { [neg] n = Neg (x) [act] y = Relu (n) }");
        QCOMPARE(
            must(
                verified(model, "remove_nodes { target { query: 'act' } bypass: true }").divergence)
                .label,
            "neg");
    }

    void whatIsNotFiniteIsNeverTheSame()
    {
        const auto with = [](std::string_view divisor) {
            return modelOf(formatted(
                "g (float[4] x) => (float[4] y) <float k = {{{}}}> {{ y = Div (x, k) }}", divisor));
        };
        QCOMPARE(verified(with("0"), with("0")).verdict(), Agreement::Inconclusive);
        QCOMPARE(verified(with("1"), with("0")).verdict(), Agreement::Different);
        QCOMPARE(verified(with("1"), with("1.000001")).verdict(), Agreement::Close);
        const Comparison halved =
            must(verified(with("1"), with("2")).values.at(0).deviation).measured;
        QCOMPARE(halved.largestRelativeError, 0.5);
        QCOMPARE(must(halved.cosine()), 1.0);
    }
};

REGISTER_SUITE(RunTest)

} // namespace smith::test

#include "run_test.moc"
