// Smaller numbers, what they cost, and the real inputs that measure it.
#include "core/analysis/query/find_tensor.h"
#include "core/base/text.h"
#include "core/io/tensor_file.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/dequantize.h"
#include "core/model/tensor/float_data.h"
#include "core/runtime/classes.h"
#include "core/runtime/compare/verify.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/history/recipe.h"
#include "core/transform/precision/fewest_kept.h"
#include "tests/support/analyses.h"
#include "tests/support/runs.h"

#include <cmath>
#include <random>

namespace smith::test {

class PrecisionTest : public QObject
{
    Q_OBJECT

    static TensorData noise(const Dims &dims, float deviation, unsigned seed = 1)
    {
        std::mt19937 generator(seed);
        std::normal_distribution<float> normal(0, deviation);
        std::vector<float> numbers(must(elementCount(dims)));
        std::ranges::generate(numbers, [&] { return normal(generator); });
        return {&float32Type(), dims,
                bytesInMemory(std::string(reinterpret_cast<const char *>(numbers.data()),
                                          numbers.size() * sizeof(float)))};
    }
    static Ref<Model> withWeights(const std::string &text,
                                  const std::map<std::string, TensorData> &weights, int opset = 17)
    {
        onnx::ModelProto proto = parseModel(text, opset);
        for (const auto &[name, data] : weights)
            (*proto.mutable_graph()->add_initializer() =
                 must(protoWithData({}, data, DataForm::Raw)))
                .set_name(name);
        return load(proto);
    }
    static Ref<Model> perceptron(float gain = 1)
    {
        return withWeights("g (float[N,64] x) => (float[N,64] y) { [first] a = MatMul (x, u) "
                           "[second] b = Gemm <transB = 1> (a, v) [third] y = MatMul (b, w) }",
                           {{"u", noise({64, 64}, 0.125F)},
                            {"v", noise({64, 64}, gain / 8, 2)},
                            {"w", noise({64, 64}, 0.125F, 3)}});
    }
    static DryRun shrunk(const Ref<Model> &model, const std::string &fields)
    {
        AnalysisCache analyses(model);
        DryRun run = must(dryRun(analyses, model, editFrom("shrink { " + fields + " }")));
        if (const std::string complaints = problemLines(run.addedErrors) +
                                           checkerComplaint(load(bytesOf(run.after.corrected)));
            !complaints.empty())
            throw std::runtime_error(complaints);
        return run;
    }
    static std::string reportOf(const DryRun &run)
    {
        return joined(run.applied.report, "\n", describeLine);
    }
    static std::string storedTypes(const DryRun &run)
    {
        return joined(run.applied.model->graph->initializers, " ", [](const Ref<Tensor> &tensor) {
            return elementTypeName(tensor->proto().data_type());
        });
    }
    static std::vector<double> numbersOf(const TensorData &data)
    {
        std::vector<double> numbers(data.count());
        must(data.readNumbers(0, numbers));
        return numbers;
    }

private Q_SLOTS:
    void floatsRoundAsTheCodecDoesWhereverTheyAreRead()
    {
        const TensorData source = noise({70'001}, 100);
        for (const char *name : {"float16", "bfloat16"}) {
            const ElementType &type = *findElementType(name);
            const TensorData narrow = asFloatType(source, type);
            const std::vector<ElementBits> expected(
                std::from_range, numbersOf(source) | std::views::transform([&](double number) {
                                     return elementFromDouble(type, number);
                                 }));
            QCOMPARE(must(narrow.readBits(0, expected.size())), expected);
            QCOMPARE(must(narrow.bytes->slice({3, 99'998})),
                     packedBits(type, expected).substr(3, 99'998));
            QCOMPARE(numbersOf(asFloatType(narrow, float32Type())), numbersOf(narrow));
        }
    }

    void aModelHalvesWithTwoCastsAndComesBack()
    {
        const DryRun half = shrunk(perceptron(), "type: 'float16'");
        QCOMPARE(operatorsOf(*half.applied.model), "Cast MatMul Gemm MatMul Cast");
        QCOMPARE(storedTypes(half), "float16 float16 float16");
        VERIFY_CONTAINS(verdictLine(half), "not verified: largest error 0.1%");
        QCOMPARE(operatorsOf(*shrunk(half.applied.model, "type: 'float32'").applied.model),
                 "MatMul Gemm MatMul");
        QCOMPARE(
            operatorsOf(*shrunk(perceptron(), "type: 'float16' converts_io: true").applied.model),
            "MatMul Gemm MatMul");
        VERIFY_CONTAINS(verdictLine(shrunk(perceptron(), "type: 'bfloat16'")), "simulated");
        QCOMPARE(
            operatorsOf(*shrunk(perceptron(), "type: 'bfloat16' weights_only: true").applied.model),
            "Cast Cast Cast MatMul Gemm MatMul");
    }

    void whatMustStayIsListedWithItsCause_data() // NOLINT(*-identifier-naming): Qt Test calls it so
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("listed");
        QTest::newRow("mask") << "[a] m = Mul (x, lowest) [b] s = Add (x, m) [c] y = Softmax (s)"
                              << "mask of huge numbers: a, b, c";
        QTest::newRow("filled mask") << "s = Shape (x) [a] m = ConstantOfShape <value = float[1] "
                                        "{-1e38}> (s) [b] y = Max (x, m)"
                                     << "huge numbers: a, b";
        QTest::newRow("epsilon")
            << "p = Abs (x) [a] e = Add (p, tiny) [b] r = Sqrt (e) [c] y = Div (x, r)"
            << "add an epsilon: a, b, c";
        QTest::newRow("squares") << "[a] q = Mul (x, x) [b] s = ReduceSum (q) [c] y = Div (x, s)"
                                 << "add an epsilon: a, b, c";
        QTest::newRow("positions")
            << "s = Shape (x) [a] f = Cast <to = 1> (s) [b] c = Cos (f) y = Add (x, c)"
            << "sizes or positions: a, b";
        QTest::newRow("frequencies")
            << "s = Shape (x) [a] f = Cast <to = 1> (s) e = Expand (large, s) k = Cast <to = 1> "
               "(e) [b] p = Mul (f, k) [c] c = Cos (p) y = Add (x, c)"
            << "Converted 3 nodes";
        QTest::newRow("quantised")
            << "[q] a = QuantizeLinear (x, step) [d] b = DequantizeLinear (a, step) [layer] c = "
               "Mul (b, b) e = QuantizeLinear (c, step) y = DequantizeLinear (e, step)"
            << "quantised layers: q, d, layer";
        QTest::newRow("no input")
            << "[a] r = RandomUniform <shape = [2], low = 1.0, high = 1.0> () y = Add (x, r)"
            << "do not take the new type: a";
        QTest::newRow("older mask") << "k = Constant <value_float = 1e4> () [a] m = Mul (x, k) [b] "
                                       "s = Sub (x, m) [c] y = Softmax (s)"
                                    << "huge numbers: a, b, c";
        QTest::newRow("base") << "k = Constant <value_float = 1e4> () p = Pow (k, x) y = Div (x, p)"
                              << "Converted 4 nodes";
        QTest::newRow("index") << "[a] p = Mul (x, large) k = Cast <to = 7> (p) f = Cast <to = 1> "
                                  "(k) y = Add (i, f)"
                               << "positions: at:0, a";
        QTest::newRow("schema") << "[a] y = Celu (x)" << "do not take the new type: a";
        QTest::newRow("range")
            << "[a] p = Mul (x, large) [b] q = Mul (p, large) [c] y = Div (q, large)"
            << "leave the new type's range: b, c";
    }
    void whatMustStayIsListedWithItsCause()
    {
        QFETCH(const QString, nodes);
        QFETCH(const QString, listed);
        const DryRun run =
            shrunk(modelOf(formatted(
                       "g (float[2,2] i) => (float[2,2] o) <float lowest = {{-3e38}}, float tiny = "
                       "{{1e-12}}, float large = {{2000}}, float step = {{0.01}}> {{ x = Sigmoid "
                       "(i) {} o = Tanh (y) }}",
                       nodes.toStdString())),
                   "type: 'float16'");
        VERIFY_CONTAINS(reportOf(run), listed.toStdString());
        QVERIFY2(hasMeasuredError(run), verdictLine(run).c_str());
    }

    void whatCannotBeDoneAsAskedIsSaid()
    {
        const auto refusal = [](const std::string &text, const std::string &more = {}) {
            return errorOf(
                       apply(modelOf(text), editFrom("shrink { type: 'float16' " + more + " }")))
                .message;
        };
        const std::string caller = "g (float[2] x) => (float[2] y) { y = custom.F (x) } <domain: "
                                   "\"custom\", opset_import: "
                                   "[\"\" : 17, \"custom\" : 1]> F (a) => (b) ";
        VERIFY_CONTAINS(refusal(caller + "{ c = custom.F (a) b = custom.F (c) }"),
                        "cannot be converted");
        VERIFY_CONTAINS(refusal(caller + "{ [inner] b = Neg (a) }", "keep { query: 'op:Neg' }"),
                        "is inside a function");
        VERIFY_CONTAINS(refusal("g (float[2] x) => (int64[1] y) { n = Neg (x) y = ArgMax (n) }",
                                "tolerance: 0.1"),
                        "no output has finite floats");
        VERIFY_CONTAINS(
            reportOf(shrunk(modelOf("g (float[2] x) => (float[2] y) <float k = {30000}> { e = Exp "
                                    "(x) p = Mul (e, k) y = Mul (p, k) }"),
                            "type: 'float16' converts_io: true")),
            "the new type cannot hold: y");
    }

    void aCounterThatStallsIsRefused()
    {
        const Ref<Model> model =
            modelOf("g (float x) => (float y) <int64 n = {3000}, bool c = {1}, float one = {1}> { "
                    "s = Sigmoid (x) y = Loop (n, c, s) <body = b (int64 i, bool go, float k) => "
                    "(bool on, float next) { on = Identity (go) next = Add (k, one) }> }");
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("shrink { type: 'float16' }"))).message,
                        "off by a factor");
    }

    void givenInputsDecideTheRangesAndARecipeKeepsThem()
    {
        const Folder folder;
        must(writeTensorFile({noise({2, 64}, 200)}, folder / "x.npy", {}));
        const Ref<Model> model = perceptron(1000);
        const DryRun run =
            shrunk(model, formatted("type: 'float16' inputs {{ given {{ name: 'x' file: '{}' }} }}",
                                    (folder / "x.npy").string()));
        QCOMPARE(storedTypes(run), "float16 float32 float32");
        QCOMPARE(storedTypes(shrunk(model, "type: 'float16'")), "float16 float16 float16");
        std::filesystem::remove(folder / "x.npy");
        must(writeRecipe(std::array{recordedEdit(run.applied)}, folder / "r.textproto", {}));
        QCOMPARE(bytesOf(edited(model, editOf(must(readRecipe(folder / "r.textproto"))))),
                 bytesOf(run.applied.model));
    }

    void eachWeightIsWithinHalfAStepOnAnyAxis()
    {
        for (const auto &[nodes, dims] :
             {std::pair{"(float[2,45] x) => (float[2,1501] y) { y = MatMul (x, w) }",
                        Dims{45, 1501}},
              {"(float[2,1501] x) => (float[2,45] y) { t = Transpose (w) y = MatMul (x, t) }",
               Dims{45, 1501}},
              {"(float[1,35,3,3] x) => (float[1,7,1,1] y) { y = Conv (x, w) }",
               Dims{7, 35, 3, 3}}}) {
            const TensorData weight = noise(dims, 1);
            for (const auto &[type, mostError] :
                 {std::pair{"int8", 5.0 / 254}, {"int4", 5.0 / 15}}) {
                const DryRun run = shrunk(withWeights(formatted("g {}", nodes), {{"w", weight}}),
                                          formatted("type: '{}' block: 16", type));
                QVERIFY2(hasMeasuredError(run), verdictLine(run).c_str());
                QVERIFY(storedTypes(run).starts_with(formatted("{} float32", type)));
                QVERIFY2(!reportOf(run).contains("optimiser"), reportOf(run).c_str());
                Comparison found;
                must(compareTensors(
                    weight,
                    must(dequantized(*run.applied.model,
                                     must(findTensor(*run.applied.model, "w_quantized")))),
                    {}, found));
                QCOMPARE_LT(found.largestError, mostError);
                QCOMPARE(found.measured, weight.count());
            }
        }
    }

    void aLossOfMeaningIsRefusedAndAToleranceKeepsTheLayer()
    {
        // The difference of two close products is lost when one of them is rounded.
        const Ref<Model> model = withWeights(
            "g (float[4,64] x) => (float[4,64] y) <float k = {0.999}> { [harmless] h = MatMul (x, "
            "u) [touchy] a = MatMul (h, v) s = Mul (w, k) b = MatMul (h, s) y = Sub (a, b) }",
            {{"u", noise({64, 64}, 1)},
             {"v", noise({64, 64}, 1, 2)},
             {"w", noise({64, 64}, 1, 2)}});
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("shrink { type: 'int8' }"))).message,
                        "lose their meaning");
        const DryRun run = shrunk(model, "type: 'int8' tolerance: 0.05");
        VERIFY_CONTAINS(reportOf(run), "1 weight kept, since the tolerance needs them: v");
        VERIFY_CONTAINS(reportOf(run), "Stored 1 weight");
        const std::vector<RecordId> ranked(std::from_range, std::views::iota(1U, 100U));
        QCOMPARE(must(fewestToKeep(ranked,
                                   [](std::span<const RecordId> kept) {
                                       return std::ranges::contains(kept, 3U) &&
                                              std::ranges::contains(kept, 9U);
                                   })),
                 (std::vector<RecordId>{3, 9}));
    }

    void anOutputOfAnotherShapeIsNeitherVerifiedNorWithinATolerance()
    {
        // Only exact weights make the two products equal.
        const Ref<Model> model = withWeights(
            "g (float[4,64] x) => (float[4,64] b, int64[2,K] y) { [rounded] a = MatMul (x, v) s = "
            "Abs (w) "
            "r = Sign (w) t = Mul (s, r) b = MatMul (x, t) e = Equal (a, b) y = NonZero (e) "
            "[other] c = MatMul (x, u) }",
            {{"u", noise({64, 64}, 1)},
             {"v", noise({64, 64}, 1, 2)},
             {"w", noise({64, 64}, 1, 2)}});
        const DryRun run = shrunk(model, "type: 'int8'");
        QVERIFY(!hasMeasuredError(run));
        VERIFY_CONTAINS(verdictLine(run), "the output y changed: int64[2,256] → int64[2,0]");
        VERIFY_CONTAINS(reportOf(shrunk(model, "type: 'int8' tolerance: 0.1")),
                        "the tolerance needs them: v");
    }

    void changedClassesAreCounted()
    {
        const Ref<Model> model =
            withWeights("g (float[500,64] x) => (float[500,64] a, int64[500,1] y) { a = MatMul (x, "
                        "u) y = ArgMax <axis = 1> (a) }",
                        {{"u", noise({64, 64}, 1)}});
        const std::string verdict = verdictLine(shrunk(model, "type: 'int4'"));
        VERIFY_CONTAINS(verdict, " of 500 integers in the outputs changed");
        QVERIFY(!verdict.contains("none of"));
    }

    void aRandomOutputExcusesNoOtherAndTheNodeIsNamedAsTheUserHasIt()
    {
        const Ref<Model> model = withWeights(
            "g (float[4,64] x) => (float[4,64] y, float[4,64] r) <float k = {0.999}> { a = MatMul "
            "(x, "
            "v) s = Mul (w, k) b = MatMul (x, s) y = Sub (a, b) r = RandomNormalLike (x) }",
            {{"v", noise({64, 64}, 1, 2)}, {"w", noise({64, 64}, 1, 2)}});
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("shrink { type: 'int8' }"))).message,
                        "is from at:0.");
    }

    void weightsAloneConvertWhateverTheValuesAre()
    {
        const Ref<Model> model = withWeights("g (float[4,64] x) => (float[4,64] y) <float k = "
                                             "{20000}> { a = Mul (x, k) y = MatMul (a, v) }",
                                             {{"v", noise({64, 64}, 1)}});
        QCOMPARE(storedTypes(shrunk(model, "type: 'float16' weights_only: true")),
                 "float32 float16");
    }

    void aNodeThatOnlyMagnifiesAnErrorAddsNone()
    {
        const Ref<Model> model = withWeights("g (float[4,64] x) => (float[4,64] y) { [layer] a = "
                                             "MatMul (x, v) [steep] y = Exp (a) }",
                                             {{"v", noise({64, 64}, 1)}});
        const auto layers =
            must(verifyModels(
                     must(diffModels(
                         model,
                         edited(model, editFrom("shrink { type: 'int8' skips_runs: true }")))),
                     {}, {}, {}, Depth::Layers))
                .layers;
        QCOMPARE_GT(layers.at(1).relativeError, 2 * layers.at(0).relativeError);
        QCOMPARE(layers[0].ownError, layers[0].relativeError);
        QCOMPARE(layers[0].share, 1);
        QVERIFY(layers[1].ownError == 0 && layers[1].share == 0);
    }

    void eachOutputOfANodeCountsAndSoDoesOneThatTheModelGives()
    {
        const auto model = [](const char *type, const char *factor) {
            return modelOf(formatted("g ({0}[4] x) => ({0}[4] b, {0}[4] y) <{0} k = {{{1}}}> {{ "
                                     "[call] a, b = custom.F (x, k) [scale] y = Mul (b, k) }} "
                                     "<domain: \"custom\", opset_import: [\"\" : 17]> F (p, f) "
                                     "=> (q, r) {{ q = Neg (p) r = Mul (p, f) }}",
                                     type, factor));
        };
        for (const char *type : {"float", "double"}) {
            const auto layers =
                must(verifyModels(must(diffModels(model("float", "1"), model(type, "1.25"))), {},
                                  {}, {}, Depth::Layers))
                    .layers;
            QCOMPARE(layers.size(), 2U);
            for (const LayerError &layer : layers)
                QVERIFY2(std::abs(layer.ownError - 0.25) < 1e-4 && layer.share > 0.1,
                         layer.label.c_str());
        }
    }

    void outliersThatAFusedProductWouldNotSurviveKeepTheirLayer()
    {
        // The first layer makes a huge channel, which the second ignores.
        const auto withRow = [](const TensorData &data, bool isRow, float factor) {
            std::vector<float> numbers(std::from_range, numbersOf(data));
            for (std::size_t other = 0; other < 32; ++other)
                numbers[isRow ? other : other * 32] *= factor;
            return TensorData{
                data.type, data.dims,
                bytesInMemory(std::string(reinterpret_cast<const char *>(numbers.data()),
                                          numbers.size() * sizeof(float)))};
        };
        const Ref<Model> model = withWeights("g (float[4,32] x) => (float[4,32] y) { [first] a = "
                                             "MatMul (x, u) [second] y = MatMul (a, v) }",
                                             {{"u", withRow(noise({32, 32}, 1), false, 1e4F)},
                                              {"v", withRow(noise({32, 32}, 1, 2), true, 0)}});
        VERIFY_CONTAINS(errorOf(apply(model, editFrom("shrink { type: 'int8' }"))).message,
                        "is from second");
        VERIFY_CONTAINS(reportOf(shrunk(model, "type: 'int8' tolerance: 0.05")),
                        "the tolerance needs them: v");
    }

    void aToleranceHoldsForTheOutputsThatAreNotRandom()
    {
        const Ref<Model> model = withWeights("g (float[4,64] x) => (float[4,64] y, float[4,64] r) "
                                             "{ y = MatMul (x, v) r = RandomNormalLike (x) }",
                                             {{"v", noise({64, 64}, 1)}});
        VERIFY_CONTAINS(reportOf(shrunk(model, "type: 'int8' tolerance: 0.05")), "Stored 1 weight");
    }

    void aCoarseLayerWithLittleWeightHasLittleShare()
    {
        const Ref<Model> model =
            withWeights("g (float[4,64] x) => (float[4,64] y) { [faint] a = Gemm <alpha = 0.001> "
                        "(x, v) [strong] b = Gemm (x, v) s = Add (a, b) [last] y = Gemm (s, v) }",
                        {{"v", noise({64, 64}, 1)}});
        const Ref<Model> after = edited(edited(edited(model, setEdit("faint", {"alpha=0.002"})),
                                               setEdit("strong", {"alpha=1.04"})),
                                        setEdit("last", {"alpha=1.01"}));
        const auto layers =
            must(verifyModels(must(diffModels(model, after)), {}, {}, {}, Depth::Layers)).layers;
        for (const auto &[layer, own] : std::views::zip(layers, std::array{1.0, 0.04, 0.0, 0.01}))
            QCOMPARE_LT(std::abs(layer.ownError - own), 1e-5);
        QVERIFY(layers.at(0).share < 0.01 && layers.at(1).share > 0.9 && layers.at(3).share > 0.01);
    }

    void aLayerThatAbsorbedItsSuccessorIsComparedWithThat()
    {
        const Ref<Model> model =
            withWeights("g (float[1,4,3,3] x) => (float[1,4,3,3] y) <float[4] k = {2, 3, 4, 5}> { "
                        "[conv] a = Conv (x, v) "
                        "b = BatchNormalization (a, k, k, k, k) y = Relu (b) }",
                        {{"v", noise({4, 4, 1, 1}, 1)}});
        const Ref<Model> simple = edited(model, editFrom("simplify {}"));
        QCOMPARE(operatorsOf(*simple), "Conv Relu");
        const auto layers =
            must(verifyModels(must(diffModels(model, simple)), {}, {}, {}, Depth::Layers)).layers;
        QCOMPARE(layers.at(0).label, "conv");
        QCOMPARE_LT(layers.at(0).relativeError, 1e-5);
    }

    void theErrorRisesAtTheLayerThatChanged()
    {
        const Ref<Model> model = perceptron();
        for (const Edit &edit :
             {setEdit("second", {"alpha=1.5"}),
              editFrom("shrink { type: 'int4' keep { query: 'op:MatMul' } }"),
              editFrom("shrink { type: 'float16' keep { query: 'op:MatMul' } }")}) {
            const auto layers = must(verifyModels(must(diffModels(model, edited(model, edit))), {},
                                                  {}, {}, Depth::Layers))
                                    .layers;
            QCOMPARE(layers.front().largestError, 0);
            QCOMPARE(std::ranges::max(layers, {}, &LayerError::share).label, "second");
            QCOMPARE(layers.back().label, "third");
        }
    }

    void labelsAreReadAsPeopleKeepThem()
    {
        for (const char *text :
             {"ant\r\nbee, small\r\n\r\n", "[\"ant\", \"bee, small\"]",
              "{1: 'bee, small', 0: 'ant'}", "{'bee, small': 1, 'ant': 0}",
              "{'0': ['n1', 'ant'], '1': ['n2', 'bee, small']}",
              "```json\n[\"ant\",\n\"bee, small\"]\n```\n",
              "// classes\n[\"ant\",\n\"bee, small\"]",
              "{\"size\": 3, \"id2label\": {\"0\": \"ant\",\n \"1\": \"bee, small\"}}"})
            QCOMPARE(must(parseClassLabels(text)), (ClassLabels{"ant", "bee, small"}));
        QCOMPARE(must(parseClassLabels(R"(["\ud83d\udc36"])")), ClassLabels{"🐶"});
        VERIFY_CONTAINS(errorOf(parseClassLabels("{'hidden_size': 4, 'layers': 2}")).message,
                        "holds no labels");
        const Ref<Model> described =
            edited(perceptron(), editFrom("set_metadata { entry { key: 'classes' value: '2' } "
                                          "entry { key: 'names' value: 'ant, bee' } }"));
        QCOMPARE(classLabelsOf(*described), (ClassLabels{"ant", "bee"}));
        const auto best = must(bestClasses(
            dataOf(must(parseTensor("float32[1,3] 0.1, 0.7, 0.2", {}))), 2, {"a", "b", "c"}));
        QCOMPARE(
            joined(best.at(0), " ", [](const ScoredClass &one) { return one.label + one.score; }),
            "b70.0% c20.0%");
    }
};

REGISTER_SUITE(PrecisionTest)

} // namespace smith::test

#include "precision_test.moc"
