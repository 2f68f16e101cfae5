// Mending a model's header, interface and declarations, and finding what a runtime complains of.
#include "core/analysis/analysis_cache.h"
#include "core/analysis/query/query.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "tests/support/analyses.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace smith::test {

class RepairsTest : public QObject
{
    Q_OBJECT

    // After the one fix that its problems offer, nothing may be wrong with it.
    static Ref<Model> fixed(const onnx::ModelProto &proto)
    {
        const Ref<Model> model = load(proto);
        const Problems problems = assessmentOf(model).problems;
        const auto offer = std::ranges::find_if(
            problems, [](const Problem &problem) { return problem.fix.has_value(); });
        if (offer == problems.end())
            throw std::runtime_error("no fix for: " + problemLines(problems));
        Ref<Model> mended = load(bytesOf(edited(model, must(parseEdit(offer->fix->edit)))));
        if (const std::string left = problemLines(assessmentOf(mended).problems); !left.empty())
            throw std::runtime_error(left);
        return mended;
    }

    static std::string outputType(const Ref<Model> &model)
    {
        return formatType(model->graph->outputs[0]->proto().type());
    }

private Q_SLOTS:
    void anAttributeThatHasBecomeAnInputMoves()
    {
        const Ref<Model> model = fixed(parseModel(R"(g (float[2,3] x) => (float[2,1] y) {
            [clip] c = Clip <min = 0.5> (x)
            [mean] y = ReduceMean <axes = [-1]> (c) })",
                                                  18));
        QCOMPARE(parameterOf(model, "mean", "axes").slot, 1U);
        QCOMPARE(parameterText(model, "clip", "min"), "0.5");
    }

    void aMissingImportGetsAVersionThatItsNodesFit()
    {
        onnx::ModelProto proto =
            parseModel("g (float[1,2] x) => (float[2] y) { y = Squeeze <axes = [0]> (x) }");
        proto.clear_opset_import();
        QCOMPARE(opsetVersion(*fixed(proto), {}, ""), 12);
        QCOMPARE(
            opsetVersion(*fixed(parseModel(
                             "g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Binarizer (x) }")),
                         {}, "ai.onnx.ml"),
            1);
    }

    void aWrongOutputIsDeclaredAsInferred()
    {
        for (const char *wrong : {"float[1,19]", "int64[1,width]", "float[2]"})
            QCOMPARE(outputType(fixed(parseModel(
                         formatted("g (float[1,width] x) => ({} y) {{ y = Relu (x) }}", wrong)))),
                     "float32[1,width]");
    }

    void aDeclarationThatInferenceContradictsIsRefused()
    {
        const Ref<Model> model =
            modelOf("g (float[n,3] x) => (float[?,?] y) { r = Relu (x) y = Neg (r) }");
        const auto declaring = [](const std::string &type) {
            return editFrom("set_declared_type { name: 'y' type: '" + type + "' }");
        };
        QCOMPARE(outputType(edited(model, declaring("[batch,3]"))), "float32[batch,3]");
        for (const char *type : {"[n,4]", "[2,3]", "int64[n,3]", "[n]"})
            VERIFY_CONTAINS(errorOf(apply(model, declaring(type))).message, "is float32[n,3]");

        const Ref<Model> declared = edited(model, editFrom("declare { inner: true }"));
        QCOMPARE(formatType(declared->graph->valueInfos[0]->proto().type()), "float32[n,3]");
        QCOMPARE(edited(declared, editFrom("declare { inner: true }")), declared);
    }

    void weightsLeaveTheInputsAtAnyIrVersion()
    {
        for (const int ir : {3, 8}) {
            const Ref<Model> model = modelOf(
                "g (float[1] x, float[1] w = {2}) => (float[1] y) { y = Mul (x, w) }", 8, ir);
            const Ref<Model> after =
                edited(model, editFrom("remove_from_interface { weights: true }"));
            QCOMPARE(after->graph->inputs.size(), 1U);
            QCOMPARE(checkerComplaint(after), "");
        }
    }

    void anInsertedNodeReadsAnotherValueButMakesNoCycle()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x) => (float[2] y) { s = Sigmoid (x) n = Neg (s) y = Neg (n) }");
        const auto reading = [](const std::string &where, const std::string &value) {
            return editFrom(formatted(
                "insert_node {{ op: 'Mul' {} read {{ input: 'B' value: '{}' }} }}", where, value));
        };
        QCOMPARE(edited(model, reading("after: 's'", "x"))->graph->nodes[1]->input(1), "x");
        VERIFY_CONTAINS(errorOf(apply(model, reading("after: 's'", "n"))).message, "cycle");
        const Ref<Model> twice = edited(model, reading("after_each { query: 'op:Neg' }", "s"));
        QCOMPARE(twice->graph->nodes.size(), 5U);
        QCOMPARE(twice->graph->nodes[4]->firstOutput(), "y");
        QCOMPARE(checkerComplaint(twice), "");
    }

    void aPastedMessageFindsWhatItNames()
    {
        const Ref<Model> model = modelOf(R"(g (float[2] input) => (float[2] y) {
            ["/a/Relu"] "onnx::Neg_5" = Relu (input)
            [data] t = Neg ("onnx::Neg_5")
            [Abs_2] y = Abs (t) })");
        for (const auto &[message, position] :
             std::initializer_list<std::pair<const char *, std::size_t>>{
                 {"Non-zero status code returned while running Relu node. Name:'/a/Relu' Status "
                  "Message: the input data is bad",
                  0},
                 {"[ONNXRuntimeError] : 1 : FAIL : Node (data) Op (Neg) [ShapeInferenceError] "
                  "Incompatible dimensions",
                  1},
                 {"[E] [TRT] While parsing node number 2 [Abs -> \"zzz\"]: it isn't supported", 2},
                 {"Error Code 4: Internal Error (Abs_2: at least 4 dimensions are required for "
                  "it.)",
                  2},
                 {"Could not find any implementation for node {ForeignNode[/a/Relu...gone_7]}.", 0},
                 {"Type Error: the type of onnx::Neg_5 is not the expected one", 0}}) {
            const auto found = must(findNodes(*model, message));
            QVERIFY2(found.size() == 1 && found.front().position == position, message);
        }
        QVERIFY(matchesValueName(
            searchTerms("Got invalid dimensions for input: input for the following indices"),
            "input"));
    }
};

REGISTER_SUITE(RepairsTest)

} // namespace smith::test

#include "repairs_test.moc"
