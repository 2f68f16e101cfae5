// What targets state, and fitting models to them.
#include "core/base/text.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/expand/substitutes.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/targets/target_check.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/runs.h"

#include <QFile>

namespace smith::test {

class TargetsTest : public QObject
{
    Q_OBJECT

    static std::string linesFor(const Ref<Model> &model, const std::string &target)
    {
        return problemLines(
            targetProblems(*must(analyze(model)), *must(parseDeploymentTarget(target, "NPU"))));
    }

    // Without verification, so that the edit has to be right by itself.
    static Ref<Model> fitted(const Ref<Model> &model, const Ref<DeploymentTarget> &target)
    {
        Ref<Model> after = load(bytesOf(edited(model, fitEdit(*target))));
        const NamedValues inputs = must(makeInputs(wantedInputs(model), {})).values;
        requireSameResults(resultsOf(model, inputs), resultsOf(after, inputs));
        REQUIRE(countOf(targetProblems(*must(analyze(after)), *target), Severity::Error) == 0);
        return after;
    }
    static std::string operatorsFor(const std::string &text, const std::string &target,
                                    int opset = 17)
    {
        return operatorsOf(
            *fitted(modelOf(text, opset, 9), must(parseDeploymentTarget(target, "NPU"))));
    }

private Q_SLOTS:
    void eachShippedTargetReadsAsAUsersFileWouldAndNamesItsSource()
    {
        QCOMPARE_GE(shippedTargets().size(), 24U);
        for (const std::string &name : shippedTargets()) {
            const Ref<DeploymentTarget> target = must(shippedTarget(name));
            QVERIFY2(!target->facts.source().empty() && !target->rowsOf("Conv").empty(),
                     name.c_str());
            QFile file(QString::fromStdString(":/targets/" + name + ".textproto"));
            QVERIFY(file.open(QFile::ReadOnly));
            must(parseDeploymentTarget(file.readAll().toStdString(), name));
        }
        QCOMPARE(must(findDeploymentTarget("OnnxRuntime-1.14.1"))->facts.highest_opset(), 18);
        VERIFY_CONTAINS(errorOf(findDeploymentTarget("tensort")).message, "tensorrt");
    }

    void aBodyCountsOnlyFromItsOwnOpsetOn()
    {
        const std::string text = "g (double[2] x) => (double[2] y) { y = Elu (x) }";
        const std::string target = "version: 1 based_on: 'onnxruntime-1.26' without: 'Elu'";
        VERIFY_CONTAINS(linesFor(modelOf(text, 13), target), "does not run Elu");
        QCOMPARE(linesFor(modelOf(text, 18), target), "");
    }

    void listsForSomeAxesAreWrittenOutForAnOldRuntime()
    {
        for (const char *nodes :
             {"<int64[2] p = {1, 2}, int64[1] a = {-1}> { y = Pad (x, p, , a) }",
              "<float[1] s = {2}> { y = Resize <axes = [3]> (x, , s) }",
              "<int64[2] s = {5, 3}> { y = Resize <axes = [3, 2]> (x, , , s) }"})
            QCOMPARE(
                opsetVersion(
                    *fitted(
                        modelOf(std::string("g (float[1,2,2,3] x) => (float[1,2,H,W] y) ") + nodes,
                                19, 9),
                        must(shippedTarget("onnxruntime-1.7"))),
                    {}, ""),
                13);
    }

    void whatWouldBecomeNoBetterStaysAsItIs()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x) => (bool[2] y) { n = Neg (x) y = GreaterOrEqual (x, n) }");
        Edit edit = fitEdit(*must(parseDeploymentTarget("Mul", "NPU")));
        edit.as<proto::Fit>().set_force(true);
        QCOMPARE(operatorsOf(*edited(model, edit)), "Mul GreaterOrEqual");
    }

    void aSizeThatIsNoLongerKnownIsNoError()
    {
        const Ref<Model> model =
            modelOf("g (float[N,4] x) => (y) <int64 zero = {0}, int64 one = {1}, int64[1] last = "
                    "{1}> { s = Shape (x) n = Gather (s, zero) [count] r = Range (zero, n, one) f "
                    "= Cast <to = 1> (r) u = Unsqueeze (f, last) y = Add (x, u) }");
        AnalysisCache analyses(model);
        QCOMPARE(problemLines(must(dryRun(analyses, model,
                                          editFrom("expand { target { query: 'op:Range' } }")))
                                  .addedErrors),
                 "");
    }

    void aHugeHighestOpsetMeansNoLimit()
    {
        QCOMPARE(operatorsFor(
                     "g (float[2] x) => (float[2] y) { y = Relu (x) }",
                     "version: 1 highest_opset: 9999999999 operator { name: 'Relu' until: 13 }"),
                 "Relu");
    }

    void aListOfNamesWorksAsVendorsWriteIt()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x) => (y) { [a] p = Relu (x) [b] q = Neg (p) [c] y = Abs (q) }");
        QCOMPARE(linesFor(model, "# mine\n- RELU;  \"onnx::Neg\"\n| Abs |"), "");
        const std::string lines = linesFor(model, "relu, Ngeg # Abs");
        VERIFY_CONTAINS(lines, "b: NPU does not run Neg");
        VERIFY_CONTAINS(lines, "c: NPU does not run Abs");
        VERIFY_CONTAINS(lines, "the nearest is Neg");
        VERIFY_CONTAINS(errorOf(parseDeploymentTarget("hello there", "")).message, "no operator");
    }

    void eachKindOfLimitIsHeld()
    {
        const Ref<Model> model = modelOf(
            "g (float[N,2] x, int64[2] s) => (y) { [a] p = LeakyRelu (x) [b] y = Reshape (p, s) }");
        const auto with = [&](const std::string &relu, const std::string &reshape = {}) {
            return linesFor(model, formatted("version: 1 operator {{ name: 'LeakyRelu' {} }} "
                                             "operator {{ name: 'Reshape' {} }}",
                                             relu, reshape));
        };
        QCOMPARE(
            with("since: 16 types: 'T: float32' attribute { name: 'alpha' only: '0.01' } rank: 2"),
            "");
        VERIFY_CONTAINS(with("until: 15"), "as it is from opset 16");
        VERIFY_CONTAINS(with("types: 'float16 int8'"), "for float32");
        VERIFY_CONTAINS(with("attribute { name: 'alpha' never: '0.01' }"), "with alpha = 0.01");
        VERIFY_CONTAINS(with("rank: 4"), "at rank 2");
        VERIFY_CONTAINS(with("", "constant_input: 'shape'"),
                        "b: NPU does not run Reshape unless its input shape is a constant");
        VERIFY_CONTAINS(
            linesFor(model, "version: 1 based_on: 'onnxruntime-1.20' needs_fixed_sizes: true"),
            "x is float32[N,2], and NPU needs fixed sizes");
        VERIFY_CONTAINS(
            errorOf(parseDeploymentTarget("version: 1 operator { name: 'Abs' types: 'flaot' }", ""))
                .message,
            "no element type");
    }

    void aSlipInATargetDoesNotSwitchALimitOffUnnoticed()
    {
        const Ref<Model> model = modelOf("g (float[2] x) => (float[2] y) { y = Erf (x) }");
        VERIFY_CONTAINS(linesFor(model, "based_on: 'tensorrt'\nwithout: 'Erf'"),
                        "does not run Erf");
        for (const auto &[text, doubt] :
             {std::pair{"based_on: 'tensorrt' without: 'erf'", "of the base; the nearest is Erf"},
              {"operator { name: 'Erf' types: 'X: int8' }",
               "no type variable of Erf; the nearest is T"},
              {"operator { name: 'Resize' attribute { name: 'mod' } }", "the nearest is mode"},
              {"operator { name: 'Conv' constant_input: 'w' }", "no input of Conv"}})
            VERIFY_CONTAINS(linesFor(model, text), doubt);
    }

    void eachSubstituteComputesTheSame()
    {
        const std::map<std::string_view, std::string> special{
            {"BatchNormalization", "y = BatchNormalization (x, k, k, k, k)"},
            {"Div", "y = Div (x, k)"},
            {"Gather", "y = Gather <axis = 2> (x, last)"},
            {"Pow", "y = Pow (x, three)"},
            {"Split", "y, z = Split <axis = 1> (x)"},
            {"Sqrt", "p = Exp (x) y = Sqrt (p)"},
            {"Squeeze", "y = Squeeze (x)"},
            {"Sub", "y = Sub (x, k)"},
            {"Unsqueeze", "y = Unsqueeze (x, first)"}};
        for (const Substitute &way : substitutes()) {
            const std::string nodes =
                special.contains(way.op) ? special.at(way.op) : formatted("y = {} (x)", way.op);
            const std::string operators = operatorsFor(
                formatted(
                    "g (float[1,2,3,2] x) => (y) <float[2] k = {{2, 3}}, "
                    "float three = {{3}}, int64 last = {{-1}}, int64[1] first = {{0}}> {{ {} }}",
                    nodes),
                formatted("Exp {}", way.needs));
            QVERIFY2(
                !QString::fromStdString(operators).split(' ').contains(QString::fromUtf8(way.op)),
                operators.c_str());
        }
    }

    void onlyWhatTheTargetLacksChanges()
    {
        QCOMPARE(operatorsFor("g (float[2,4] x) => (y) { i = Identity (x) a = HardSwish (i) d = "
                              "Dropout (a) y = Neg (d) }",
                              "Identity Neg Mul HardSigmoid"),
                 "Identity HardSigmoid Mul Neg");
        QCOMPARE(
            operatorsFor(
                "g (float[N,4] x) => (y) <int64[1] zero = {0}, int64[2] rest = {2, 2}> { s = Shape "
                "(x) n = Gather (s, zero) t = Concat <axis = 0> (n, rest) y = Reshape (x, t) }",
                "Reshape"),
            "Reshape");
        QCOMPARE(operatorsFor("g (float[4] x) => (y) <float r = {1.4142135}, float one = {1}, "
                              "float half = {0.5}> { a = Div (x, r) e = Erf (a) p = Add (e, one) m "
                              "= Mul (x, p) y = Mul (m, half) }",
                              "Gelu Div Add Mul", 20),
                 "Gelu");
        const Ref<Model> model = modelOf("g (float[4] x) => (y) { y = Gelu (x) }", 20, 10);
        const Ref<Model> old = fitted(model, must(shippedTarget("onnxruntime-1.10")));
        QCOMPARE(std::pair(must(opsetVersion(*old, {}, "")), old->proto().ir_version()),
                 std::pair(15Z, 8Z));
        QCOMPARE(edited(model, fitEdit(*must(shippedTarget("onnxruntime-1.24")))), model);
    }

    void whatRemainsIsNamedAndTheRestCanBeForced()
    {
        const Ref<Model> model =
            modelOf("g (float[4] x) => (y) { n = Neg (x) [where] y = NonZero (n) }");
        Edit edit = editFrom("fit { text: 'Mul' }");
        VERIFY_CONTAINS(errorOf(apply(model, edit)).message,
                        "where: the target does not run NonZero");
        edit.as<proto::Fit>().set_force(true);
        QCOMPARE(operatorsOf(*edited(model, edit)), "Mul NonZero");
    }
};

REGISTER_SUITE(TargetsTest)

} // namespace smith::test

#include "targets_test.moc"
