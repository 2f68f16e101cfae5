// What only ONNX Runtime knows of a node reaches the problems.
#include "core/transform/framework/dry_run.h"
#include "tests/support/analyses.h"

namespace smith::test {

class TrialsTest : public QObject
{
    Q_OBJECT

    static std::string problemsOf(const std::string &text, int opset = 17)
    {
        return problemLines(assessmentOf(modelOf(text, opset)).problems);
    }

private Q_SLOTS:
    void whatTheRuntimeRefusesIsAnErrorAtTheNode()
    {
        for (const char *text : {
                 "g (float[1,1,5] x) => (float[1,1,?] y) {"
                 "[it] y = AveragePool <kernel_shape = [3], pads = [3, 3]> (x) }",
                 "g (float[1,3,2,2] x) => (float[1,3,2,2] y) <float[3] s = {1, 2, 3}> {"
                 "[it] y = PRelu (x, s) }",
                 "g (float[1,1,2,2] x) => (float[1,1,4,4] y) <float[4] s = {1, 1, 2, 2}> {"
                 "[it] y = Resize <mode = \"Nearest\"> (x, , s) }",
                 "g (float[2,1,3] x, float[1,6,3] w, float[1,6,2] r) => (float[2,1,1,5] y) {"
                 "[it] y = GRU <hidden_size = 5> (x, w, r) }",
                 "g (float[2,1,3] x, float[1,8,3] w, float[1,8,2] r) => (float[2,1,1,5] y) {"
                 "[it] y = LSTM <hidden_size = 5> (x, w, r) }",
                 "g (float[2] x) => (float[2] y) { [it] y = unimported.Op (x) }",
                 "g (float[2] x) => (float[2] y) { [it] y = com.microsoft.BiasGelu (x) }",
                 "g (float[2] x) => (float[2] y) { [it] y = Scan <num_scan_inputs = 1,"
                 "scan_input_directions = [0, 1], body = b (float p) => (float q) { q = Neg (p) }> "
                 "(x) }",
                 "g (int32[2] x) => (int32[2] y) <int32 d = {0}> { [it] y = Div (x, d) }",
                 "g (float[2] x) => (float[2] y) { [it] y = Scan <num_scan_inputs = 1,"
                 "scan_input_directions = [2], body = b (float p) => (float q) { q = Neg (p) }> "
                 "(x) }",
                 "g (float x, bool[2] c) => (float y) { [it] y = If (c) <then_branch = t () => "
                 "(float p)"
                 "{ p = Neg (x) }, else_branch = e () => (float q) { q = Abs (x) }> }",
                 "g (float[2] x) => (float[2] y) { [it] y = Mod (x, x) }",
                 "g (float[2] x) => (float[4] y) <int64[2] p = {2, 0}> { [it] y = Pad <mode = "
                 "\"reflect\"> (x, p) }",
                 "g (float[2] x) => (float[2] y) { [it] y = Mish (x) }",
             })
            VERIFY_CONTAINS(problemsOf(text) + "\n" + text, "error it: ");
    }

    void whatTheRuntimeRunsIsNoError()
    {
        for (const char *text : {
                 "g (float[1,1,2] x) => (float[1,1,4] y) <float[3] s = {1, 1, 2}> {"
                 "y = Resize <coordinate_transformation_mode = \"tf_half_pixel_for_nn\"> (x, , s) "
                 "}",
                 "g (float[2] x) => (float[2] y) <float d = {0}> { y = Div (x, d) }",
                 "g (float[1,6,2] x, float[3] s) => (float[1,6,2] y) {"
                 "y = GroupNormalization <num_groups = 3> (x, s, s) }",
             }) {
            const std::string lines = problemsOf(text, 18);
            QVERIFY2(!lines.contains("error"), lines.c_str());
        }
    }

    void aBranchThatIsNotTakenHasAnErrorOnlyIfItStopsTheLoading()
    {
        const auto problemsWith = [](const std::string &node) {
            return problemsOf(
                R"(g (float[2,3] x, float k) => (float[] y) <bool no = {0}, int64 far = {7}> {
                y = If (no) <else_branch = e () => (float[] q) { q = Neg (x) },
                             then_branch = t () => (float[] p) { [it] p = )" +
                node + " }> }");
        };
        VERIFY_CONTAINS(problemsWith("MatMul (x, k)"), "error it: ");
        VERIFY_CONTAINS(problemsWith("Gather (x, far)"), "warning it: ");
    }

    void aMissingKernelIsOneWarningForAllNodesOfItsKind()
    {
        const std::string lines = problemsOf(R"(g (bool[2] a, bool[3] b) => (bool[2] y, bool[3] z) {
            [it] y = Where (a, a, a) z = Where (b, b, b) })");
        VERIFY_CONTAINS(lines, "warning it: ONNX Runtime's CPU has no kernel");
        QVERIFY2(!lines.contains('\n'), lines.c_str());
    }

    void theShapeThatIsShownIsThatOfARun()
    {
        const Assessment assessment = assessmentOf(modelOf(
            R"(g (float[1,1,5] x) => (float[3] y) <int64[1] three = {3}> {
            p = MaxPool <kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1> (x)
            y = Reshape (p, three) })"));
        QCOMPARE(inferredType(assessment, "p"), "float32[1,1,3]");
        QVERIFY(!problemLines(assessment.problems).contains("error"));
    }

    void aLargeNodeIsTriedAtReducedSizes()
    {
        const auto withSlope = [](const std::string &slope) {
            return problemsOf("g (float[1,1,1500,1500] x, " + slope +
                              " s) => (float[] y) { [it] y = PRelu (x, s) }");
        };
        VERIFY_CONTAINS(withSlope("float[1,2]"), "error it: ");
        VERIFY_CONTAINS(withSlope("float[1,1400]"), "in place of 1500");
        QCOMPARE(withSlope("float[1500]"), "");
    }

    void anEditIsHeldToWhatOnlySeveralNodesShow()
    {
        const auto errorsAfter = [](const Ref<Model> &model, const Edit &edit) {
            AnalysisCache analyses(model);
            return problemLines(must(dryRun(analyses, model, edit)).addedErrors);
        };
        const Ref<Model> sequence = modelOf(R"(g (float[2,3] x) => (float[1,3] y) <int64 at = {0}> {
            s = SplitToSequence (x)
            [it] y = SequenceAt (s, at) })");
        QCOMPARE(errorsAfter(sequence, setEdit("it", {"position=1"})), "");
        VERIFY_CONTAINS(errorsAfter(sequence, setEdit("it", {"position=5"})), "it: ");

        const Ref<Model> loop = modelOf(R"(g (float[3] x) => (float[?] y) <int64 n = {2}> {
            [it] y = Loop (n, "") <body = b (int64 i, bool c) => (bool d, float e) { d = Identity (c) e = Gather (x, i) }> })");
        QCOMPARE(errorsAfter(loop, setEdit("it", {"M=3"})), "");
        VERIFY_CONTAINS(errorsAfter(loop, setEdit("it", {"M=4"})), "it: ");

        const std::string indices =
            joined(std::views::iota(0, 3000), ",", [](int index) { return std::to_string(index); });
        const Ref<Model> gather =
            modelOf("g (float[3000] x) => (float[3000] y) <int64[3000] k = {" + indices +
                    "}> { [it] y = Gather (x, k) }");
        VERIFY_CONTAINS(errorsAfter(gather, editFrom("set_input { name: 'x' type: '[2000]' }")),
                        "it: ");
    }

    void aLoopThatNeverEndsIsNoProblem()
    {
        QCOMPARE(problemsOf(R"(g (float x) => (float y) <bool yes = {1}> {
            y = Loop ("", yes, x) <body = b (int64 i, bool c, float v) => (bool d, float w) { d = Identity (c) w = Neg (v) }> })"),
                 "");
    }

    void anEditThatStopsARunAddsAnError()
    {
        const Ref<Model> model = modelOf(R"(g (float[1,1,6] x) => (float[1,1,?] y) {
            [pool] y = MaxPool <kernel_shape = [2]> (x) })");
        AnalysisCache analyses(model);
        const auto errorsAfter = [&](const std::string &pads) {
            return problemLines(must(dryRun(analyses, model, setEdit("pool", {pads}))).addedErrors);
        };
        QCOMPARE(errorsAfter("pads=1,1"), "");
        VERIFY_CONTAINS(errorsAfter("pads=2,0"), "pool: ");
    }
};

REGISTER_SUITE(TrialsTest)

} // namespace smith::test

#include "trials_test.moc"
