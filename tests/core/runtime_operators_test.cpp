// ONNX Runtime's own operators, and the inputs of a run, held to what the runtime does.
#include "core/analysis/operation_count.h"
#include "core/analysis/overview.h"
#include "core/analysis/parameters/plain_terms.h"
#include "core/analysis/query/find_tensor.h"
#include "core/base/text.h"
#include "core/model/tensor/dequantize.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/inputs/inputs.h"
#include "core/runtime/runtime.h"
#include "core/transform/framework/dry_run.h"
#include "tests/support/analyses.h"
#include "tests/support/models.h"
#include "tests/support/runs.h"
#include "tests/support/suite.h"

namespace smith::test {

class RuntimeOperatorsTest : public QObject
{
    Q_OBJECT

    static Ref<Model> microsoftModel(const std::string &text)
    {
        onnx::ModelProto model = parseModel(text, 14);
        onnx::OperatorSetIdProto &import = *model.add_opset_import();
        import.set_domain("com.microsoft");
        import.set_version(1);
        return load(model);
    }

    static std::string numbers(int count, int modulus)
    {
        return joined(std::views::iota(0, count), ",",
                      [&](int index) { return std::to_string(1 + (index * 37 % modulus)); });
    }

    // K is no multiple of the block size, so its rows are padded.
    static Ref<Model> packedProduct(const std::string &rows = "1")
    {
        return microsoftModel(formatted(R"(g (float[{},40] x) => (float[?,2] y)
            <uint8[2,3,8] w = {{{}}}, float[6] s = {{{}}}, uint8[4] z = {{{}}}> {{
            [it] y = com.microsoft.MatMulNBits <K = 40, N = 2, bits = 4, block_size = 16> (x, w, s, z) }})",
                                        rows, numbers(48, 250), numbers(6, 5), numbers(4, 250)));
    }

    const std::vector<std::string> m_layers{
        R"(g (float[1,3,8] x, float[8,24] w, float[24] b, float[2,1,2,5,4] past) => (y, present) {
            y, present = com.microsoft.Attention <num_heads = 2, unidirectional = 1> (x, w, b, "", past) })",
        R"(g (float[1,3,8] q, float[1,4,8] k, float[1,4,6] v) => (y) { y = com.microsoft.MultiHeadAttention <num_heads = 2> (q, k, v) })",
        R"(g (float[1,3,8] q, float[1,2,5,4] p) => (y, k, v) {
            y, k, v = com.microsoft.MultiHeadAttention <num_heads = 2> (q, q, q, "", "", "", p, p) })",
        R"(g (float[1,3,64] q) => (y, k, v) <int32[1] lengths = {2}, int32 total = {3}> {
            y, k, v = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2> (q, "", "", "", "", lengths, total) })",
        R"(g (float[1,3,2] x) => (y, sum) <float[2] g = {1, 2}> { y, "", "", sum = com.microsoft.SkipSimplifiedLayerNormalization (x, x, g) })",
        R"(g (float[1,3,2] x) => (y, inverse) <float[2] g = {1, 2}> { y, inverse = SimplifiedLayerNormalization (x, g) })",
        R"(g (float[1,3,2] x) => (y) <float[2] b = {1, 2}> { y = com.microsoft.BiasGelu (x, b) })",
        R"(g (float[1,3,4] x, int64[1,3] at) => (y) <float[3,2] c = {1, 2, 3, 4, 5, 6}> { y = com.microsoft.RotaryEmbedding (x, at, c, c) })",
        R"(g (float[1,1,4,4] x) => (y) <float[2,1,1,1] w = {1, -1}> { y = com.microsoft.FusedConv <activation = "Relu", strides = [2, 2]> (x, w) })",
        R"(g (uint8[1,4,4,2] x) => (y) <float s = {1}, uint8 z = {0}> {
            y = com.microsoft.QLinearAveragePool <kernel_shape = [2, 2], channels_last = 1> (x, s, z, s, z) })",
        R"(g (uint8[1,2] x) => (y) <float s = {1}, uint8 z = {0}, uint8[2,3] w = {1, 2, 3, 4, 5, 6}> { y = com.microsoft.QGemm (x, s, z, w, s, z) })",
    };

    // The text syntax wants a type for each output.
    static Ref<Model> withUntypedOutputs(std::string text)
    {
        const std::size_t start = text.find("=> (") + 4;
        const std::size_t length = text.find(')', start) - start;
        text.replace(start, length,
                     "float " + QString::fromStdString(text.substr(start, length))
                                    .replace(", ", ", float ")
                                    .toStdString());
        onnx::ModelProto model = protoOf(microsoftModel(text));
        for (onnx::ValueInfoProto &output : *model.mutable_graph()->mutable_output())
            output.clear_type();
        return load(model);
    }

private Q_SLOTS:
    void theInferredTypesAreThoseOfARun()
    {
        for (const std::string &text : m_layers) {
            const Ref<Model> model = withUntypedOutputs(text);
            const Assessment assessment = assessmentWithoutWorker(model);
            for (const NamedValue &result :
                 resultsOf(model, must(makeInputs(wantedInputs(model), {})).values))
                QCOMPARE(text + inferredType(assessment, result.name),
                         text + describeType(result.value));
        }
    }

    void theBatchPassesThemAndEachSampleKeepsItsResult()
    {
        std::vector<Ref<Model>> models{packedProduct()};
        models.append_range(m_layers | std::views::drop(1) |
                            std::views::transform(withUntypedOutputs));
        for (const Ref<Model> &model : models) {
            AnalysisCache analyses(model);
            const DryRun run = must(dryRun(analyses, model, editFrom("set_batch { size: '3' }")));
            QVERIFY2(isVerified(run), (model->graph->nodes[0]->op() + " " + verdictLine(run) +
                                       problemLines(run.addedErrors))
                                          .c_str());
        }
    }

    void aPackedWeightCountsAsItsNumbers()
    {
        const Ref<Model> model = packedProduct();
        QCOMPARE(totalWeights(*model).elements, (40U * 2) + 6 + 4);
        QCOMPARE(operationsOf(model, {}).total, 80);
        const GraphIndex index(*model);
        QCOMPARE(inPlainTerms(index, index.allNodes().front()), "40 → 2, 4 bits in blocks of 16");
        QCOMPARE(operationsOf(withUntypedOutputs(m_layers[1]), {}).total, 3 * 4 * (8 + 6));
    }

    void aPackedWeightShowsWhatTheRuntimeMultipliesBy()
    {
        const Ref<Model> model = packedProduct("40");
        const std::string identity = joined(std::views::iota(0, 1600), ",",
                                            [](int index) { return index % 41 == 0 ? "1" : "0"; });
        const TensorData product =
            resultsOf(model,
                      must(makeInputs(wantedInputs(model), {.typed = {{"x", identity}}})).values)
                .front()
                .value.tensor;
        const TensorData shown = must(dequantized(*model, must(findTensor(*model, "w"))));
        QCOMPARE(shown.dims, (Dims{2, 40}));
        std::vector<double> expected(80);
        std::vector<double> given(80);
        must(product.readNumbers(0, expected));
        must(shown.readNumbers(0, given));
        for (std::size_t index = 0; index < 80; ++index)
            QCOMPARE(given[index], expected[(index % 40 * 2) + (index / 40)]);
    }

    void whatTheRuntimeRefusesIsNotSaved()
    {
        const Ref<Model> model = packedProduct();
        QCOMPARE(problemLines(assessmentOf(model).problems), "");
        QCOMPARE(parameterOf(model, "it", "scales").slot, 2U);
        AnalysisCache analyses(model);
        for (const char *assignment : {"bits=7", "K=41", "nonsense:int=1"})
            QVERIFY2(
                !must(dryRun(analyses, model, setEdit("it", {assignment}))).addedErrors.empty(),
                assignment);
    }

    void randomInputsFitTheWeightsAndOneAnother()
    {
        for (const char *text :
             {"g (float[9,2] x, int64[9] t) => (float y) { y = SoftmaxCrossEntropyLoss (x, t) }",
              "g (float[n,k] x) => (float[n,1] y) <float[2,1] w = {1, 1}> { r = Relu (x) y = "
              "MatMul (r, w) }",
              "g (float[1,?,?,?] x) => (float[] y) <float[1,2,1,1] w = {1, 1}> { y = Conv (x, w) }",
              "g (float[1,?] x) => (float[] y) <int64[2] s = {-1, 7}> { y = Reshape (x, s) }",
              "g (float[1,a,2] x, float[1,b,2] p, float[1,total] m) => (float[] y) { c = Concat "
              "<axis = 1> (p, x) y = MatMul (m, c) }"}) {
            const Ref<Model> model = modelOf(text);
            QVERIFY2(
                !must(runModel(model, must(makeInputs(wantedInputs(model), {})).values)).failure,
                text);
        }
    }

    void aRunSurvivesTheOptimizer()
    {
        const Ref<Model> model = modelOf(
            R"(g (float16[2,2] h) => (float[2,2] y)
            <float two = {2}, float eps = {1e-5}, float[2] s = {1, 2}, float[2] b = {3, 4}> {
            x = Cast <to = 1> (h) m = ReduceMean <axes = [-1]> (x) d = Sub (x, m) p = Pow (d, two)
            v = ReduceMean <axes = [-1]> (p) e = Add (v, eps) r = Sqrt (e) n = Div (d, r)
            a = Mul (n, s) y = Add (a, b) })");
        const RunOutcome outcome =
            must(runModel(model, must(makeInputs(wantedInputs(model), {})).values));
        QVERIFY(!outcome.failure);
        VERIFY_CONTAINS(outcome.note, "optimiser off");
    }
};

REGISTER_SUITE(RuntimeOperatorsTest)

} // namespace smith::test

#include "runtime_operators_test.moc"
