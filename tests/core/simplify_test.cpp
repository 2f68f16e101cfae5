// Each pass of the simplifier, before and after, with the near misses that it has to leave alone.
#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/model/summary.h"
#include "core/runtime/compare/judge.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/simplify/simplify_passes.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/random_model.h"
#include "tests/support/runs.h"

namespace smith::test {

class SimplifyTest : public QObject
{
    Q_OBJECT

    struct Case
    {
        const char *pass; // that has to apply; null for a near miss
        std::string text;
        const char *operators; // that are left
        int opset = 17;
        int irVersion = 8;
    };

    static Applied simplified(const Ref<Model> &model, const std::string &options = {})
    {
        return must(apply(model, editFrom("simplify {" + options + "}")));
    }

    // Open sizes get 3, so that a size of 1 hides nothing.
    static void requireSameModel(const Ref<Model> &before, const Ref<Model> &after,
                                 std::uint64_t seed = 0)
    {
        const std::vector<WantedInput> wanted = wantedInputs(before);
        InputSizes sizes = likelyRunSizes(wanted);
        for (std::int64_t next = 3; std::int64_t &size : sizes | std::views::values)
            size = std::exchange(next, next + 2);
        const NamedValues inputs =
            must(makeInputs(wanted, {.seed = seed, .preferredSizes = sizes})).values;
        requireSameResults(resultsOf(before, inputs), resultsOf(load(bytesOf(after)), inputs));
    }

    // Without verification, so that the passes have to be right by themselves.
    static void check(std::initializer_list<Case> cases)
    {
        for (const Case &one : cases) {
            const Ref<Model> model = modelOf(one.text, one.opset, one.irVersion);
            const Applied applied = simplified(model);
            QCOMPARE(one.text + " " + operatorsOf(*applied.model), one.text + " " + one.operators);
            QVERIFY2(one.pass == nullptr || countsIn(applied.report).contains(one.pass),
                     one.text.c_str());
            if (applied.model == model)
                continue;
            try {
                requireSameModel(model, applied.model);
            } catch (const std::exception &error) {
                QFAIL((one.text + " " + error.what()).c_str());
            }
        }
    }

    static constexpr const char *norm =
        "float[2] s = {2, -3}, float[2] b = {1, 2}, float[2] m = {0.5, -1}, float[2] v = {4, 0.25}";

private Q_SLOTS:
    void branchesAndFunctionsAreInlined()
    {
        const std::string branches =
            "y = If (c) <then_branch = t () => (float[N] p) <float k = {2}> { a = Mul (x, k) p = "
            "Neg (a) }, else_branch = e () => (float[N] q) { q = Abs (x) }> }";
        const std::string function =
            R"(<domain: "custom", opset_import: ["" : 17]> F <slope: float = 0.25> (a, top) => (b) { t = Clip (a, "", top) u = Sub (t, a) w = Cos (u) b = LeakyRelu <alpha: float = @slope> (w) })";
        check({
            {"inline-branches", "g (float[N] x) => (float[N] y) <bool c = {1}> { " + branches,
             "Mul Neg"},
            {"inline-branches",
             "g (float[N] x) => (float[N] y) <int64 two = {2}> { s = Shape (x) r = Size (s) c = "
             "Equal (r, two) " +
                 branches,
             "Abs"},
            {nullptr, "g (float[N] x, bool c) => (float[N] y) <bool c = {1}> { " + branches,
             "If Mul Neg Abs"},
            {"inline-functions",
             "g (float[4] x) => (float[4] y) { y = custom.F <slope = 0.5> (x) }" + function,
             "Clip Sub Cos LeakyRelu", 17, 9},
            {"inline-functions",
             "g (float[4] x) => (float[4] y) <float k = {0.1}> { y = custom.F (x, k) }" + function,
             "Clip Sub Cos LeakyRelu", 17, 9},
            {nullptr,
             "g (float[4] x) => (float[4] y) { t = custom.F (x) y = custom.F (t) }" + function,
             "F F Clip Sub Cos LeakyRelu", 17, 9},
        });
    }

    void aFunctionIsNotSimplifiedForItsFirstCallAlone()
    {
        check(
            {{"no-ops",
              R"(g (float[6] x, float[2,3] z) => (float[6] y) { a = custom.F (x) b = custom.F (z) y = Add (a, b) }
            <domain: "custom", opset_import: ["" : 17]> F (p) => (o) { s = Constant <value_ints = [6]> () r = Reshape (p, s) i = Identity (r) c = Cos (i) o = Exp (c) })",
              "F F Add Constant Reshape Cos Exp"}});
    }

    void shapeArithmeticGoesAndTheModelStaysDynamic()
    {
        const std::string sizes =
            "<int64[2] first = {0, 1}, int64[2] swapped = {1, 0}, int64[2] rest = {2, 3}, int64 "
            "zero = {0}, int64[1] front = {0}> { s = Shape (x) ";
        check({
            {"fold-sizes",
             "g (float[N,3] x) => (float[N,3] y) <int64 one = {1}> { s = Shape (x) n = Gather (s, "
             "one) f = Cast <to = 1> (n) y = Div (x, f) }",
             "Div"},
            {"constant-targets",
             "g (float[N,T,6] x) => (float[N,T,2,3] y) " + sizes +
                 "f = Gather (s, first) t = Concat <axis = 0> (f, rest) y = Reshape <allowzero = "
                 "1> (x, t) }",
             "Reshape"},
            {nullptr,
             "g (float[N,T,6] x) => (float[T,N,2,3] y) " + sizes +
                 "f = Gather (s, swapped) t = Concat <axis = 0> (f, rest) y = Reshape (x, t) }",
             "Shape Gather Concat Reshape"},
            {"constant-targets",
             "g (float[N,T,1,1] x) => (float[N,T,2,3] y) " + sizes +
                 "f = Gather (s, first) t = Concat <axis = 0> (f, rest) y = Expand (x, t) }",
             "Expand"},
            {"constant-targets",
             "g (float[N] x) => (float[M] y) <int64[1] one = {1}> { s = Shape (x) y = Slice (x, "
             "one, s) }",
             "Slice"},
            {"equal-sizes",
             "g (float[N] x) => (float[N] y) { a = Shape (x) e = Exp (x) b = Shape (e) p = Cast "
             "<to = 1> (a) q = Cast <to = 1> (b) y = Sum (e, p, q) }",
             "Shape Exp Cast Sum"},
            {"equal-sizes",
             "g (float[N,T] x) => (int64[1] y) " + sizes +
                 "n = Gather (s, zero) y = Unsqueeze (n, front) }",
             "Shape Gather"},
        });
    }

    void aReshapeOfNoDetectionsKeepsItsSizes()
    {
        // With 0 for the boxes and -1 for the rest, an empty result would not say what the rest is.
        check(
            {{nullptr,
              R"(g (float[N] x, float[T] z) => (y) <float big = {1e9}, int64[1] first = {0}, int64[2] back = {1, 2}> {
            c = Greater (x, big) k = Compress (x, c) n = Shape (k) t = Shape (z) u = Unsqueeze (k, back)
            p = Mul (u, z) s = Concat <axis = 0> (n, t) r = Reshape <allowzero = 1> (p, s) y = ReduceSum <keepdims = 0> (r, first) })",
              "Greater Compress Shape Shape Unsqueeze Mul Concat Reshape ReduceSum"}});
    }

    void aPastOfNoLengthKeepsItsResults()
    {
        for (const char *nodes :
             {"p = Shape <start = 1> (x) y = Min (p, one)",
              "p = Shape <start = 1> (x) b = Cast <to = 9> (p) y = Cast <to = 7> (b)",
              "p = Shape <start = 1> (x) t = Add (p, one) b = Less (one, t) y = Cast <to = 7> (b)",
              "u = Unsqueeze (x, one) s = Squeeze (u, one) t = Transpose (s) v = Unsqueeze (t, "
              "one) e = Exp (v) q = Squeeze (e, one) w = Unsqueeze (q, two) y = ReduceSum "
              "<keepdims = 0> (w, zero)"}) {
            const Ref<Model> model =
                modelOf(formatted("g (float[N,past] x) => (y) <int64[1] zero = {{0}}, int64[1] "
                                  "one = {{1}}, int64[1] two = {{2}}> {{ {} }}",
                                  nodes));
            const NamedValues inputs =
                must(makeInputs(wantedInputs(model), {.sizes = {{"N", 2}, {"past", 0}}})).values;
            requireSameResults(resultsOf(model, inputs),
                               resultsOf(simplified(model).model, inputs));
        }
    }

    void oldOpsetsKeepTheirMeaning()
    {
        const std::string choice = "m = If (c) <then_branch = t () => (float[?,4] u) { u = Neg (x) "
                                   "}, else_branch = e () => (float[?,4] v) { v = Exp (k) }>";
        check({{"fold-sizes",
                "g (float[N,4] x, bool c) => (int64[2] y) <float[1,4] j = {0, 0, 0, 0}> { k = Neg "
                "(j) " +
                    choice + " y = Shape (m) }",
                "If Neg Exp Shape", 10}});
        const Ref<Model> old =
            modelOf("g (float[2,3] x, bool c) => (float[?,?] y) { y = If (c) <then_branch = t () "
                    "=> (float[?,?] u) { s = Shape (x) k = Transpose (x) u = Reshape (k, s) }, "
                    "else_branch = e () => (float[?,?] v) { v = Neg (x) }> }",
                    8, 3);
        QCOMPARE(checkerComplaint(simplified(old).model), "");
    }

    void noOpsGoAndTheirNearMissesStay()
    {
        const auto around = [](const std::string &weights, const std::string &node) {
            return formatted("g (float[1,2,3] x) => (y) <{}> {{ t = {} y = Exp (t) }}", weights,
                             node);
        };
        check({
            {"no-ops", around("", "Dropout (x)"), "Exp"},
            {"no-ops", around("", "Cast <to = 1> (x)"), "Exp"},
            {"no-ops", around("float k = {1}", "Mul (k, x)"), "Exp"},
            {"no-ops", around("float[3] k = {0, 0, 0}", "Sub (x, k)"), "Exp"},
            {"no-ops", around("int64[6] k = {0, 0, 0, 0, 0, 0}", "Pad (x, k)"), "Exp"},
            {"no-ops", around("int64[1] a = {0}, int64[1] b = {9}", "Slice (x, a, b)"), "Exp"},
            {"no-ops", around("float[3] k = {1, 1, 1}", "Resize (x, \"\", k)"), "Exp"},
            {"no-ops", around("bool c = {0}, float k = {1}", "Where (c, k, x)"), "Exp"},
            {"no-ops", around("", "ReduceMax <axes = [0]> (x)"), "Exp"},
            {"no-ops",
             "g (float[2,3] x, float[3] z) => (y) <int64[2] s = {2, 3}> { e = Expand (z, s) y = "
             "Add (x, e) }",
             "Add"},
            {nullptr,
             "g (float[3] x, float[3] z) => (y) <int64[2] s = {2, 3}> { e = Expand (z, s) y = Add "
             "(x, e) }",
             "Expand Add"},
            {nullptr, around("float k = {0}", "Sub (k, x)"), "Sub Exp"},
            {nullptr, around("float k = {1e-9}", "Add (x, k)"), "Add Exp"},
            {nullptr, around("float[2,1,1] k = {1, 1}", "Mul (x, k)"), "Mul Exp"},
            {nullptr, around("int64[6] k = {0, 0, 1, 0, 0, -1}", "Pad (x, k)"), "Pad Exp"},
            {nullptr, around("int64[1] a = {-1}, int64[1] b = {-9}", "Slice (x, a, b, a, a)"),
             "Slice Exp"},
            {nullptr, around("float[3] k = {1, 1, 1.3}", "Resize <mode = \"linear\"> (x, \"\", k)"),
             "Resize Exp"},
            {nullptr,
             "g (float[2] x) => (float[2] y, float[2] a, float[2] b) { y = Identity (x) r = Exp "
             "(x) a = Identity (r) b = Identity (r) }",
             "Identity Exp Identity"},
        });
    }

    void chainsAreJoined()
    {
        const std::string lists = "<int64[1] a = {0}, int64[1] b = {1}, int64[1] c = {2}, int64[1] "
                                  "d = {4}, int64[1] last = {-1}, int64[2] s = {0, -1}>";
        const auto of = [&](const std::string &nodes) {
            return "g (float[N,4,2] x) => (y) " + lists + "{" + nodes + "}";
        };
        check({
            {"casts", of("t = Cast <to = 11> (x) y = Cast <to = 6> (t)"), "Cast"},
            {nullptr, of("t = Cast <to = 6> (x) y = Cast <to = 1> (t)"), "Cast Cast"},
            {"reshapes", of("t = Unsqueeze (x, b) y = Reshape (t, s)"), "Reshape"},
            {"reshapes", of("t = Unsqueeze (x, b) y = Unsqueeze (t, a)"), "Unsqueeze"},
            {"reshapes", of("t = Unsqueeze (x, a) y = Reshape (t, s)"), "Reshape"},
            {"transposes", of("t = Transpose (x) y = Transpose <perm = [0, 2, 1]> (t)"),
             "Transpose"},
            {"transposes",
             "g (float[2,3] x, float[2,3] z) => (y) { t = Transpose (z) y = Gemm (x, t) }", "Gemm"},
            {"slices", of("t = Slice (x, b, d, b) y = Slice (t, b, c, b)"), "Slice"},
            {"slices", of("t = Slice (x, b, last, a) y = Slice (t, b, c, last)"), "Slice"},
            {nullptr, of("t = Slice (x, b, last, a) y = Slice (t, a, d, a)"), "Slice Slice"},
            {"split",
             of("p = Slice (x, b, d, b) q = Slice (x, a, b, b) y = Concat <axis = 1> (p, q)"),
             "Split Concat"},
            {nullptr,
             of("p = Slice (x, c, d, b) q = Slice (x, a, b, b) y = Concat <axis = 1> (p, q)"),
             "Slice Slice Concat"},
            {"concats", of("t = Concat <axis = -1> (x, x) y = Concat <axis = 2> (x, t)"), "Concat"},
            {nullptr, of("t = Concat <axis = 1> (x, x) y = Concat <axis = 2> (t, t)"),
             "Concat Concat"},
            {"concats", of("p, q = Split <axis = 1> (x) t = Concat <axis = 1> (p, q) y = Exp (t)"),
             "Exp"},
            {"keepdims", of("t = ReduceSum <keepdims = 0> (x, last) y = Unsqueeze (t, c)"),
             "ReduceSum"},
            {nullptr, of("t = ReduceSum <keepdims = 0> (x, last) y = Unsqueeze (t, b)"),
             "ReduceSum Unsqueeze"},
            {"clips", "g (float[9] x) => (y) <float k = {0.5}> { t = Relu (x) y = Min (k, t) }",
             "Clip"},
            {"clips",
             "g (float[9] x) => (y) { t = Clip <min = -2.0, max = -1.0> (x) y = Relu (t) }", "Clip",
             9},
            {nullptr,
             "g (float[9] x) => (y) <float[1,1] k = {0.5}> { t = Relu (x) y = Min (t, k) }",
             "Relu Min"},
        });
    }

    void layersTakeWhatFollowsThem()
    {
        const auto of = [](const std::string &nodes) {
            return formatted("g (float[1,2,2,2] x) => (y) <{}, float[2,2,1,1] w = {{1, 2, 3, "
                             "4}}, float[2,1,1,1] d = {{5, 6}}, float[2,1,1] k = {{2, 3}}, "
                             "int64[8] pads = {{0, 0, 1, 0, 0, 0, 2, 1}}> {{ {} }}",
                             norm, nodes);
        };
        const std::string matrices = formatted("g (float[N,2] x) => (y) <{}, float[2,2] w = {{1, "
                                               "2, 3, 4}}, float[1,1,2] deep = {{1, 2}}>",
                                               norm);
        check({
            {"scale-into-weights",
             of("c = Conv (x, w) y = BatchNormalization <epsilon = 0.5> (c, s, b, m, v)"), "Conv"},
            {"scale-into-weights", of("c = ConvTranspose (x, w, b) t = Div (c, k) y = Sub (t, k)"),
             "ConvTranspose"},
            {"scale-into-weights", of("c = ConvTranspose <group = 2> (x, d) y = Mul (k, c)"),
             "ConvTranspose"},
            {"scale-into-weights", of("c = BatchNormalization (x, s, b, m, v) y = Mul (c, k)"),
             "BatchNormalization"},
            {"scale-into-weights", of("c = Conv (x, w) t = Mul (c, k) y = Conv (t, w)"),
             "Conv Conv"},
            {"scale-into-weights",
             matrices + "{ p = Gemm <alpha = 0.5, beta = 2.0> (x, w, b) y = BatchNormalization (p, "
                        "s, b, m, v) }",
             "Gemm"},
            {nullptr, of("c = Conv (x, w) y = Mul (c, s)"), "Conv Mul"},
            {nullptr, of("c = Conv (x, w) t = Mul (c, k) y = Add (t, c)"), "Conv Mul Add"},
            {"pad-into-conv", of("p = Pad (x, pads) y = Conv <auto_pad = \"VALID\"> (p, w)"),
             "Conv"},
            {nullptr, of("p = Pad <mode = \"edge\"> (x, pads) y = Conv (p, w)"), "Pad Conv"},
            {nullptr, of("p = Pad (x, pads) y = MaxPool <kernel_shape = [2, 2]> (p)"),
             "Pad MaxPool"},
            {"gemm", matrices + "{ p = MatMul (x, w) y = Add (b, p) }", "Gemm"},
            {nullptr, matrices + "{ p = MatMul (x, w) y = Add (p, deep) }", "MatMul Add"},
            {"gemm",
             "g (float[N,6] x) => (y) <float[2,2] w = {1, 2, 3, 4}, float[2] b = {5, 6}, int64[3] "
             "s = {0, 3, 2}> { r = Reshape (x, s) p = MatMul (r, w) a = Add (p, b) y = Flatten (a) "
             "}",
             "Reshape Gemm Reshape"},
        });
    }

    void transposesMoveUntilTheyCancel()
    {
        const auto of = [](const std::string &middle, const std::string &outputs = "y") {
            return "g (float[2,3,4] x) => (" + outputs +
                   ") <float[3] k = {1, 2, 3}, int64[6] pads = {0, 1, 0, 0, 0, 2}> { e = Exp (x) t "
                   "= Transpose <perm = [2, 0, 1]> (e) " +
                   middle + " y = Transpose <perm = [1, 2, 0]> (u) }";
        };
        check({
            {"move-transposes", of("a = Mul (t, k) b = Pad (a, pads) u = Softmax <axis = 0> (b)"),
             "Exp Mul Pad Softmax"},
            {"move-transposes", of("a = ReduceMax <axes = [-1]> (t) u = Concat <axis = 2> (a, t)"),
             "Exp ReduceMax Concat"},
            {"move-transposes", of("a = Sin (t) u = Cos (a)", "y, a"), "Exp Sin Transpose Cos"},
            {"move-transposes",
             "g (float[2,3,4] x) => (y) <int64[1] a = {1}, int64[1] b = {3}, int64[1] last = {-1}> "
             "{ t = Transpose <perm = [2, 0, 1]> (x) u = Slice (t, a, b, last) y = Transpose <perm "
             "= [1, 2, 0]> (u) }",
             "Slice"},
            {nullptr,
             "g (float[4,4] x) => (y) { t = Transpose (x) a = Relu (t) u = Transpose (a) y = Add "
             "(a, u) }",
             "Transpose Relu Transpose Add"},
            {nullptr, of("u = Trilu (t)"), "Exp Transpose Trilu Transpose"},
        });
    }

    void constantsAreFoldedUnlessTheyGrowOrMeanMore()
    {
        check({
            {"fold-constants",
             "g (float[2] x) => (y) <float[2] k = {1, 2}> { a = Sin (k) p, q = Split (a) t = Add "
             "(x, p) y = Mul (t, q) }",
             "Add Mul"},
            {"fold-constants",
             "g (float[1] x) => (y) <int64[1] n = {100000}, float[1] k = {2}> { a = Expand (k, n) "
             "s = ReduceSum (a) y = Add (x, s) }",
             "Add"},
            {"fold-constants",
             "g (float[1] x) => (y) <int64[1] n = {100000}, float[1] k = {2}> { e = Exp (k) a = "
             "Tile (e, n) y = Add (x, a) }",
             "Tile Add"},
            {nullptr,
             "g (float[2] x) => (y) <int8[2] q = {1, 2}, float s = {0.5}> { a = DequantizeLinear "
             "(q, s) b = DequantizeLinear (q, s) y = Sum (x, a, b) }",
             "DequantizeLinear DequantizeLinear Sum"},
            {nullptr,
             "g (float[2] x, float k) => (y) <float k = {1}> { a = Mul (k, k) t = Mul (x, k) y = "
             "Add (t, a) }",
             "Mul Mul Add"},
            {nullptr,
             "g (float[2] x) => (y) { a = RandomNormal <shape = [2]> () b = RandomNormal <shape = "
             "[2]> () y = Sum (x, a, b) }",
             "RandomNormal RandomNormal Sum"},
            {nullptr,
             "g (float[2] x) => (y) <float k = {1}> { a = custom.Op (k) b = custom.Op (k) unread = "
             "custom.Op (x) y = Sum (x, a, b) }",
             "Op Op Op Sum"},
            {"store-constants",
             "g (float[2] x) => (y, k) { k = Constant <value_float = 2.0> () j = Constant "
             "<value_floats = [1.0, 3.0]> () y = Sum (x, k, j) }",
             "Constant Sum"},
            {"fold-constants",
             "g (float[2] x, float[2] k) => (float[2] y) <float[2] k = {1, 2}> { a = Sin (k) y = "
             "Add (x, a) }",
             "Add", 9, 3},
            {"dead-code",
             "g (float[1,1,1] x) => (y) { \"\", unread = RNN <hidden_size = 1> (x, x, x) y = Sin "
             "(x) }",
             "Sin"},
            {"dead-code", "g (float[2] x) => (y) { unread = Exp (x) y = Sin (x) }", "Sin"},
            {"equal-nodes",
             "g (float[2] x) => (y) <float j = {2}, float k = {2}> { a = Mul (x, j) b = Mul (k, x) "
             "y = Add (a, b) }",
             "Mul Add"},
            {nullptr,
             "g (float[2] x) => (y) { a = Elu (x) b = Elu <alpha = 2.0> (x) y = Add (a, b) }",
             "Elu Elu Add"},
        });
    }

    void equalWeightsAreStoredOnceAndATiedOneIsNotCopied()
    {
        onnx::ModelProto proto =
            parseModel("g (float[64,64] x) => (y) { a = MatMul (x, u) b = MatMul (a, v) t = "
                       "Transpose (w) c = MatMul (b, t) y = MatMul (c, w) }");
        for (const char *name : {"u", "v", "w"}) {
            onnx::TensorProto &weight = *proto.mutable_graph()->add_initializer() =
                zeros(name, 4096);
            weight.set_dims(0, 64);
            weight.add_dims(64);
        }
        proto.mutable_graph()->mutable_initializer(2)->mutable_raw_data()->at(1003) = 0x3f;
        const Ref<Model> model = simplified(load(proto)).model;
        QCOMPARE(operatorsOf(*model), "MatMul MatMul Transpose MatMul MatMul");
        QCOMPARE(joined(model->graph->initializers, " ", std::mem_fn(&Tensor::name)), "u w");
    }

    void whatCannotBeComputedStaysWithANote()
    {
        const Applied applied = simplified(
            modelOf("g (float[2] x) => (y) <bfloat16[2] k = {1, 2}, float[2] j = {1, 2}> { [odd] a "
                    "= Erf (k) f = Cast <to = 1> (a) s = Sin (j) y = Sum (x, f, s) }",
                    17));
        QCOMPARE(operatorsOf(*applied.model), "Erf Cast Sum");
        VERIFY_CONTAINS(joined(applied.report, "\n", describeLine), "Not folded: odd: ");
    }

    void onlyTheSelectionChangesAndAPassCanBeSkipped()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x) => (y) { [a] p = Identity (x) [b1] q = Exp (p) [b2] r = "
                    "Identity (q) [c] s = Identity (r) [d] y = Sin (s) }");
        const Ref<Model> after = simplified(model, "select { query: 'name:b*' }").model;
        QCOMPARE(operatorsOf(*after), "Identity Exp Identity Sin");
        for (const char *name : {"a", "c", "d"})
            QCOMPARE(&nodeAt(*after, nodeNamed(after, name)),
                     &nodeAt(*model, nodeNamed(model, name)));
        QVERIFY(simplified(model, "skip: 'no-ops'").model == model);
        VERIFY_CONTAINS(apply(model, editFrom("simplify { skip: 'noops' }")).error().message,
                        "did you mean no-ops");
    }

    void anInputIsFrozenAndAComputedValueIsStored()
    {
        const Ref<Model> model = modelOf(
            "g (float[2] x, int64 rate, float gain) => (y) <float gain = {2}> { s = Shape (x) f = "
            "Cast <to = 1> (rate) n = Cast <to = 1> (s) e = Sin (gain) y = Sum (x, f, n, e) }");
        const Ref<Model> frozen = edited(
            model,
            editFrom("freeze { input { name: 'rate' value: '16000' } input { name: 'gain' } }"));
        QCOMPARE(listNames(frozen->graph->inputs | std::ranges::to<std::vector>(), 80), "x");
        QCOMPARE(checkerComplaint(edited(frozen, editFrom("declare {}"))), "");
        const Ref<Model> stored =
            edited(frozen, editFrom("all { edit { make_constant { name: 'n' } } edit { "
                                    "make_constant { name: 'e' } } }"));
        QCOMPARE(operatorsOf(*stored), "Cast Sum");
        const auto run = [](const Ref<Model> &which, const InputChoices &choices) {
            return resultsOf(which, must(makeInputs(wantedInputs(which), choices)).values);
        };
        requireSameResults(run(model, {.typed = {{"x", "1, 2"}, {"rate", "16000"}}}),
                           run(stored, {.typed = {{"x", "1, 2"}}}));
        for (const auto &[edit, cause] :
             {std::pair{"make_constant { name: 'e' }", "can differ"},
              {"freeze { input { name: 'x' value: '1, 2, 3' } }", "x"},
              {"freeze { input { name: 'rate' } }", "needs a value"},
              {"freeze { input { name: 'f' value: '1' } }", "no input"}})
            VERIFY_CONTAINS(apply(model, editFrom(edit)).error().message, cause);
    }

    void verificationSeesAWrongFoldThatTheOutputHides()
    {
        const auto of = [](const std::string &first) {
            return modelOf("g (float[2] x) => (bool[2] y) <float[2] k = {1, 2}" + first +
                           " a = Add (x, s) y = IsNaN (a) }");
        };
        const Ref<Model> before = of("> { s = Neg (k)");
        const auto verdict = [&](const char *elements) {
            const Ref<Model> after =
                edited(edited(before, editFrom("make_constant { name: 's' }")),
                       editFrom(formatted("set_tensor {{ target {{ name: 's' }} value: '{}' }}",
                                          elements)));
            return must(judgeGuarantee(Guarantee::SameResults, assessmentOf(before),
                                       assessmentOf(after), {}));
        };
        QCOMPARE(verdict("-1, -2").verdict.statusText(), "verified");
        QVERIFY(verdict("-1, 2").difference.has_value());
    }

    void aRandomModelKeepsItsResultsAndASecondRunChangesNothing()
    {
        int removed = 0;
        const int count = isSanitized() ? 10 : 25;
        const std::string failure = counterexample(count, [&] {
            const Ref<Model> model = load(randomModel());
            const Ref<Model> after = simplified(model).model;
            try {
                for (const std::uint64_t seed : {0U, 1U, 2U})
                    requireSameModel(model, after, seed);
                REQUIRE(checkerComplaint(after).empty());
                const Ref<Model> reopened = load(bytesOf(after));
                REQUIRE(simplified(reopened).model == reopened);
            } catch (const std::exception &error) {
                throw std::runtime_error(error.what() +
                                         must(readableText(*model, TextFormat::Onnxtxt)));
            }
            removed += countNodes(*model) > countNodes(*after) ? 1 : 0;
        });
        QVERIFY2(failure.empty(), failure.c_str());
        QCOMPARE_GE(removed, count * 3 / 5);
    }
};

REGISTER_SUITE(SimplifyTest)

} // namespace smith::test

#include "simplify_test.moc"
