// Rules, expanding and fusing, judged by running.
#include "core/analysis/patterns/rule_text.h"
#include "core/analysis/patterns/rules.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/rewrite/rewrite.pb.h"
#include "tests/support/analyses.h"
#include "tests/support/runs.h"

namespace smith::test {

class RewritesTest : public QObject
{
    Q_OBJECT

    static Edit ruleEdit(const std::string &rule)
    {
        Edit edit;
        edit.as<proto::Rewrite>().set_rule(rule);
        return edit;
    }

    // Without verification, so that the edit has to be right by itself.
    static Ref<Model> sameAfter(const std::string &text, const Edit &edit, int opset = 17)
    {
        onnx::ModelProto proto = parseModel(text, opset, 10);
        onnx::OperatorSetIdProto &runtime = *proto.add_opset_import();
        runtime.set_domain("com.microsoft");
        runtime.set_version(1);
        const Ref<Model> model = load(proto);
        try {
            Ref<Model> after = load(bytesOf(edited(model, edit)));
            const NamedValues inputs =
                must(makeInputs(wantedInputs(model), {.preferredSizes = {{"N", 3}, {"T", 5}}}))
                    .values;
            requireSameResults(resultsOf(model, inputs), resultsOf(after, inputs));
            return after;
        } catch (const std::exception &error) {
            throw std::runtime_error(text + ": " + error.what());
        }
    }

    static std::string afterRule(const std::string &text, const std::string &rule)
    {
        return operatorsOf(*sameAfter(text, ruleEdit(rule)));
    }
    static std::string afterFusing(const std::string &text, int opset = 23)
    {
        return operatorsOf(*sameAfter(text, editFrom("fuse {}"), opset));
    }

private Q_SLOTS:
    void aRuleKnowsOrdersDefaultsAndConstants()
    {
        const std::string doubled =
            "find (x) => (y) { two = Constant <value_float = 2.0> () n = Neg (x) y = Mul (n, two) "
            "} replace (x) => (y) { k = Constant <value_float = -0.5> () y = Div (x, k) }";
        QCOMPARE(afterRule("g (float[4] x) => (a, b, c) <float two = {2}, float three = {3}> { n = "
                           "Neg (x) i = Identity (n) k = Cast <to = 1> (i) a = Mul (two, k) m = "
                           "Neg (a) b = Mul (m, two) c = Mul (m, three) }",
                           doubled),
                 "Div Neg Div Mul");
        QCOMPARE(
            afterRule(
                "g (float[4] x) => (y, z) { y = LeakyRelu <alpha = 0.3> (x) z = LeakyRelu (x) }",
                "find <a> (x) => (y) { y = LeakyRelu <alpha: float = @a> (x) } replace <a> (x) => "
                "(y) { s = Constant <value_float: float = @a> () y = PRelu (x, s) }"),
            "PRelu PRelu");
        QCOMPARE(
            afterRule(
                "g (float[4] x) => (y, z) { y = Elu <alpha = 1.0> (x) z = Elu <alpha = 2.0> (x) }",
                "find (x) => (y) { y = Elu (x) } replace (x) => (y) { y = Celu (x) }"),
            "Celu Elu");
        QCOMPARE(
            afterRule("g (float[4] x) => (y, z) <float k = {3}> { y = Max (x, k) z = Max (x, x) }",
                      "find <k> (x) => (y) { c = Constant <value_float: float = @k> () y = Max (x, "
                      "c) } replace <k> (x) => (y) { c = Constant <value_float: float = @k> () y = "
                      "Clip (x, c) }"),
            "Clip Max");
    }

    void expansionsHoldAtTheEdges()
    {
        const Edit expand = editFrom("expand { target { query: 'it' } }");
        for (const int opset : {11, 13, 18}) {
            const char *axes =
                opset < 18 ? "<axes = [1], keepdims = 0> (s)" : "<keepdims = 0> (s, k)";
            sameAfter(
                formatted("g (float[N,4] x) => (y) <float far = {{1000}}, int64[1] k = {{1}}> "
                          "{{ s = Add (x, far) [it] y = ReduceLogSumExp {} }}",
                          axes),
                expand, opset);
        }
        sameAfter("g (float[2,1] a, float[3,4] b) => (y) { [it] y = Einsum <equation = "
                  "\"ij,jk->ik\"> (a, b) }",
                  expand);
        sameAfter("g (float a) => (y) { [it] y = Einsum <equation = \"->\"> (a) }", expand);
        VERIFY_CONTAINS(
            apply(modelOf("g (int32[2,2] a) => (y) { [it] y = Gemm <alpha = 0.5> (a, a) }"), expand)
                .error()
                .message,
            "fraction");
    }

    void aRuleMayDropNodesOrHaveSeveralOutputs()
    {
        QCOMPARE(afterRule("g (float[4] x) => (y, z) { a = Neg (x) b = Neg (a) y = Exp (b) c = Neg "
                           "(y) z = Neg (c) }",
                           "find (x) => (y) { n = Neg (x) y = Neg (n) } replace (x) => (x) { }"),
                 "Exp Identity");
        QCOMPARE(
            afterRule(
                "g (float[4] x) => (y) { s = Sigmoid (x) e = Exp (s) t = Tanh (x) y = Add (e, t) }",
                "find (x) => (s, t) { s = Sigmoid (x) t = Tanh (x) } replace (x) => (s, t) { t = "
                "Tanh (x) i = Identity (x) s = Sigmoid (i) }"),
            "Tanh Identity Sigmoid Exp Add");
    }

    void aMistakeInARuleHasItsPlace()
    {
        const Ref<Model> model = modelOf("g (float[4] x) => (y) { y = Relu (x) }");
        const std::string find = "find (x) => (y) { y = Relu (x) }\n";
        for (const auto &[rule, message] :
             std::initializer_list<std::pair<std::string, const char *>>{
                 {find + "\nreplace (x) => (y) { y = Abs (x }", "line 3, column 33"},
                 {find + "# z (z) =>\nreplace (x) => (y) {\n  y = Abs (z) }",
                  "line 4, column 12: \"z\" is not defined"},
                 {find + "replace (x, w) => (y) { y = Abs (x) }",
                  "line 2, column 1: replace needs as many"},
                 {find, "replace has to follow"},
                 {find + "replace (x) => (y) { y = Reluu (x) }", "did you mean Relu"},
                 {find + "replace (x) => (y) { y = Gelu (x) }", "opset, 17, has no Gelu"},
                 {find + "replace <a> (x) => (y) { y = Elu <alpha: float = @a> (x) }",
                  "no attribute that find takes"},
                 {"find (x, w) => (y) { y = Relu (x) } replace (x, w) => (y) { y = Abs (w) }",
                  "read by no node"},
                 {"find (x) => (y) { y = Tanh (x) } replace (x) => (y) { y = Abs (x) }",
                  "matches nowhere"}})
            VERIFY_CONTAINS(apply(model, ruleEdit(rule)).error().message, message);
    }

    void otherResultsAreToldAndAreNoError()
    {
        const Ref<Model> model = modelOf("g (float[8] x) => (float[8] y) { [act] y = Relu (x) }");
        AnalysisCache analyses(model);
        const DryRun run = must(dryRun(
            analyses, model,
            ruleEdit("find (x) => (y) { y = Relu (x) } replace (x) => (y) { y = Abs (x) }")));
        VERIFY_CONTAINS(verdictLine(run), "results differ: act_Abs");
        QVERIFY(run.addedErrors.empty());
    }

    void aRuleWrittenFromNodesMatchesThem()
    {
        const Ref<Model> model =
            modelOf("g (float[4] x, float[4] w) => (y) <float k = {0.1}> { a = Elu <alpha = 0.5> "
                    "(x) b = Mul (a, k) c = Add (b, w) y = Exp (c) }");
        const GraphIndex index(*model);
        const std::vector<NodeId> nodes = index.nodes(index.mainGraph());
        const std::string rule = must(ruleForNodes(index, std::span(nodes).first(3)));
        VERIFY_CONTAINS(rule, "find (x, x_2) => (y)");
        QCOMPARE(describeLine(must(apply(model, ruleEdit(rule))).report.front()),
                 "Replaced 1 match");
    }

    void anExpansionComputesTheSameWithSimplerOperators()
    {
        for (const std::string call : {"Gelu <approximate = \"tanh\"> (x)",
                                       "LayerNormalization <axis = -1, epsilon = 0.1> (x, w, w)",
                                       "RMSNormalization <axis = 2> (x, w)",
                                       "HardSwish (x)",
                                       "Mish (x)",
                                       "Softplus (x)",
                                       "LogSoftmax <axis = 1> (x)",
                                       "Sum (x, w, x)",
                                       "Mean (x, w)",
                                       "Trilu <upper = 0> (x, one)",
                                       "Gemm <alpha = 0.5, beta = 2.0, transB = 1> (m, m, w)",
                                       "com.microsoft.FastGelu (x, w)",
                                       "com.microsoft.BiasGelu (x, w)",
                                       "com.microsoft.QuickGelu (x)",
                                       "com.microsoft.SkipLayerNormalization (x, x, w, w, w)",
                                       "com.microsoft.SkipSimplifiedLayerNormalization (x, x, w)",
                                       "Einsum <equation = \"bij,jk->bik\"> (x, m)",
                                       "Einsum <equation = \"bij,bkj->bki\"> (x, x)",
                                       "Einsum <equation = \"...j,j\"> (x, w)",
                                       "Einsum <equation = \"bij,bij->\"> (x, x)",
                                       "Einsum <equation = \"i,j->ji\"> (w, w)",
                                       "Einsum <equation = \"bij->b\"> (x)",
                                       "Einsum <equation = \"bij,jk,k->ib\"> (x, m, w)",
                                       "Einsum <equation = \"...ij,jk->...ki\"> (x, m)"}) {
            const Ref<Model> after = sameAfter(
                "g (float[N,T,4] x, float[4] w, float[4,4] m) => (y) <int64 one = {1}> { [n] y = " +
                    call + " }",
                editFrom("expand { target { query: 'n' } }"), 23);
            const std::string op = call.substr(0, call.find(' '));
            const std::string left = " " + operatorsOf(*after) + " ";
            for (const std::string &gone :
                 {op.substr(op.rfind('.') + 1), std::string("CastLike"), std::string("Constant")})
                QVERIFY2(!left.contains(" " + gone + " "), (call + left).c_str());
        }
        VERIFY_CONTAINS(apply(modelOf("g (float[2] x) => (y) { [n] y = Exp (x) }"),
                              editFrom("expand { target { query: 'n' } }"))
                            .error()
                            .message,
                        "n: Exp has no form");
    }

    void aCallBecomesItsFunctionsNodes()
    {
        const Ref<Model> after = sameAfter(
            R"(g (float[4] x, bool c) => (y) { t = custom.F <slope = 0.5> (x, c) y = custom.F (t, c) }
            <domain: "custom", opset_import: ["" : 17]> F <slope: float = 0.25> (a, k) => (b) {
              b = If (k) <then_branch = t () => (float[4] p) { p = LeakyRelu <alpha: float = @slope> (a) }, else_branch = e () => (float[4] q) { q = Elu <alpha: float = @slope> (a) }> })",
            editFrom("expand { target { query: 'op:F' } }"));
        QCOMPARE(operatorsOf(*after), "If LeakyRelu Elu If LeakyRelu Elu");
        QVERIFY(after->functions.empty());
    }

    void anOlderOpsetGetsTheBodiesOfWhatItLacks()
    {
        for (const int opset : {13, 11, 9}) {
            const Ref<Model> after =
                sameAfter("g (float[N,4] x, float[4] w) => (y) { a = LayerNormalization (x, w) b = "
                          "Gelu (a) c = HardSwish (b) y = Mish (c) }",
                          editFrom(formatted("set_version {{ opset: {} }}", opset)), 20);
            QCOMPARE(opsetVersion(*after, {}, ""), opset);
        }
    }

    void normsFuseAndTheirNearMissesStay()
    {
        const auto of = [](const std::string &nodes) {
            return "g (float[N,4,4] x) => (y) <float two = {2}, float eps = {0.1}, float[4] w = "
                   "{1, 2, 3, 4}, float[4,1] tall = {1, 2, 3, 4}, int64[1] last = {-1}, int64[1] "
                   "mid = {1}> { " +
                   nodes + " }";
        };
        const std::string unit = "m = ReduceMean (x, last) d = Sub (x, m) q = Pow (d, two) v = "
                                 "ReduceMean (q, last) e = Add (v, eps) s = Sqrt (e) ";
        QCOMPARE(afterFusing(of(unit + "n = Div (d, s) g = Mul (w, n) y = Add (g, w)")),
                 "LayerNormalization");
        QCOMPARE(afterFusing(of(unit + "y = Div (d, s)")), "LayerNormalization");
        QCOMPARE(afterFusing(of(unit + "r = Reciprocal (s) f = Mul (r, w) a = Mul (x, f) b = Mul "
                                       "(m, f) c = Sub (w, b) y = Add (a, c)")),
                 "LayerNormalization");
        QCOMPARE(afterFusing(of("q = Mul (x, x) v = ReduceMean (q, last) e = Add (eps, v) s = Sqrt "
                                "(e) r = Reciprocal (s) n = Mul (x, r) y = Mul (w, n)")),
                 "RMSNormalization");
        for (const std::string &miss :
             {unit + "n = Div (d, s) y = Mul (n, tall)", unit + "n = Div (x, s) y = Mul (n, w)",
              unit + "n = Div (d, s) y = Add (n, m)",
              std::string("q = Mul (x, x) v = ReduceMean (q, mid) e = Add (eps, v) s = Sqrt (e) y "
                          "= Div (x, s)")})
            QVERIFY2(!afterFusing(of(miss)).contains("Normalization"), miss.c_str());
    }

    void activationsFuseWhereTheOpsetHasThem()
    {
        const auto of = [](const std::string &nodes) {
            return "g (float[9] x) => (y) <float root = {1.4142135}, float one = {1}, float half = "
                   "{0.5}, float three = {3}, float zero = {0}, float six = {6}> { " +
                   nodes + " }";
        };
        QCOMPARE(
            afterFusing(of(
                "s = Div (x, root) e = Erf (s) a = Add (one, e) h = Mul (half, x) y = Mul (a, h)")),
            "Gelu");
        QCOMPARE(afterFusing(of("s = Div (x, three) e = Erf (s) a = Add (one, e) h = Mul (half, x) "
                                "y = Mul (a, h)")),
                 "Div Erf Add Mul Mul");
        QCOMPARE(afterFusing(of(
                     "a = Add (x, three) c = Clip (a, zero, six) m = Mul (x, c) y = Div (m, six)")),
                 "HardSwish");
        const std::string silu = of("s = Sigmoid (x) y = Mul (s, x)");
        QCOMPARE(afterFusing(silu, 24), "Swish");
        VERIFY_CONTAINS(describeLine(must(apply(modelOf(silu), editFrom("fuse {}"))).report.back()),
                        "Swish needs opset 24");
    }

    void attentionAndRopeFuse()
    {
        const auto of = [](const std::string &nodes) {
            return R"(g (float[N,4,T,4] q, float[N,2,T,4] k, float[N,2,T,4] v, float[N,1,1,T] mask, float[1,1,T,2] f, float[1,1,T,4] any) => (y)
                <float c = {2}, int64[1] two = {2}, int64[5] wide = {1, 1, 2, 1, 1}, int64[4] all = {0, 4, -1, 4}, int64[2] halves = {2, 2}> { )" +
                   nodes + " }";
        };
        const std::string scores =
            "ku = Unsqueeze (k, two) ke = Expand (ku, wide) kr = Reshape (ke, all) vu = Unsqueeze "
            "(v, two) ve = Expand (vu, wide) vr = Reshape (ve, all) kt = Transpose <perm = [0, 1, "
            "3, 2]> (kr) p = MatMul (q, kt) ";
        QCOMPARE(afterFusing(of(scores + "s = Div (p, c) w = Softmax (s) y = MatMul (w, vr)")),
                 "Attention");
        QVERIFY(
            afterFusing(
                of(scores + "s = Div (p, c) m = Add (mask, s) w = Softmax (m) y = MatMul (w, vr)"))
                .ends_with("Expand Attention"));
        QVERIFY(
            afterFusing(
                of(scores + "m = Add (mask, p) s = Div (m, c) w = Softmax (s) y = MatMul (w, vr)"))
                .contains("Softmax"));
        QVERIFY(afterFusing(of(scores + "w = Softmax <axis = 2> (p) y = MatMul (w, vr)"))
                    .contains("Softmax"));
        const std::string turned =
            "cos = Cos (t) sin = Sin (t) a, b = Split <axis = -1> (q, halves) n = Neg (b) r = "
            "Concat <axis = -1> (n, a) u = Mul (q, cos) w = Mul (r, sin) y = Add (u, w)";
        QVERIFY(afterFusing(of("t = Concat <axis = -1> (f, f) " + turned))
                    .ends_with("RotaryEmbedding"));
        QVERIFY(afterFusing(of("t = Exp (any) " + turned)).ends_with("Add"));
    }
};

REGISTER_SUITE(RewritesTest)

} // namespace smith::test

#include "rewrites_test.moc"
