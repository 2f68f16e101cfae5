#include "core/analysis/parameters/parameter_text.h"
#include "core/analysis/parameters/plain_terms.h"
#include "core/model/operators/operator_facts.h"
#include "tests/support/models.h"

#include <onnx/defs/schema.h>

namespace smith::test {

class ParametersTest : public QObject
{
    Q_OBJECT

    static std::string refusal(const Ref<Model> &model, const Edit &edit)
    {
        return errorOf(smith::apply(model, edit)).message;
    }

    static std::string typeOfParameter(const Ref<Model> &model, const std::string &node,
                                       const std::string &name)
    {
        return parameterTypeName(parameterOf(model, node, name));
    }

    static std::string plainTerms(const Ref<Model> &model, const std::string &node)
    {
        const GraphIndex index(*model);
        return inPlainTerms(index, index.nodeAt(nodeNamed(model, node)));
    }

private Q_SLOTS:
    void sliceEditsAlikeHoweverItsParametersAreStored_data()
    {
        QTest::addColumn<int>("opset");
        QTest::addColumn<int>("irVersion");
        QTest::addColumn<QByteArray>("text");
        const auto add =
            [](const char *name, int opset, int irVersion, const char *inputs, const char *body) {
                QTest::newRow(name)
                    << opset << irVersion
                    << QByteArray("g (float[8,8] x") + inputs + ") => (float[?,?] y) " + body;
            };
        add("attributes", 9, 4, "", "{ [cut] y = Slice <starts = [1], ends = [3]> (x) }");
        add("initializers", 13, 8, "",
            "<int32[1] s = {1}, int32[1] e = {3}> { [cut] y = Slice (x, s, e) }");
        add("inputs too", 10, 3, ", int64[1] s = {1}, int64[1] e = {3}",
            "{ [cut] y = Slice (x, s, e) }");
        add("constants", 13, 8, "",
            "{ s = Constant <value = int32[1] {1}> () e = Constant <value = int32[1] {3}> () [cut] "
            "y = Slice (x, s, e) }");
        add("value_ints", 21, 10, "",
            "{ s = Constant <value_ints = [1]> () e = Constant <value_ints = [3]> () [cut] y = "
            "Slice (x, s, e) }");
    }

    void sliceEditsAlikeHoweverItsParametersAreStored()
    {
        QFETCH(const int, opset);
        QFETCH(const int, irVersion);
        QFETCH(const QByteArray, text);
        Ref<Model> model = modelOf(text.toStdString(), opset, irVersion);
        QCOMPARE(plainTerms(model, "cut"), "x[1:3, :]");
        QCOMPARE(parameterText(model, "cut", "axes"), "0");
        model =
            load(bytesOf(edited(model, setEdit("cut", {"starts=1,0", "ends=5,-1", "axes=1,0"}))));
        QCOMPARE(plainTerms(model, "cut"), "x[:-1, 1:5]");
        QCOMPARE(checkerComplaint(model), "");
        if (opset < 10) {
            VERIFY_CONTAINS(refusal(model, setEdit("cut", {"steps=2,1"})), "only from opset 10");
            return;
        }
        model = edited(model, setEdit("cut", {"steps=2,1"}));
        QCOMPARE(plainTerms(model, "cut"), "x[:-1, 1:5:2]");
        QCOMPARE(checkerComplaint(model), "");
    }

    void aConstantThatAnythingElseUsesIsCopied_data()
    {
        QTest::addColumn<QByteArray>("rest");
        QTest::newRow("another node") << QByteArray("z = Neg (w) }");
        QTest::newRow("a subgraph")
            << QByteArray("z = If (c) <then_branch = t () => (float[2] a) { a = Neg (w) }, "
                          "else_branch = e () => (float[2] b) { b = Neg (x) }> }");
    }

    void aConstantThatAnythingElseUsesIsCopied()
    {
        QFETCH(const QByteArray, rest);
        const Ref<Model> model = edited(modelOf("g (float[2] x, bool c) => (float[2] y, float[2] "
                                                "z) <float[2] w = {1, 2}> { [add] y = Add (x, w) " +
                                                rest.toStdString()),
                                        setEdit("add", {"B=3, 4"}));
        QCOMPARE(parameterText(model, "add", "B"), "3, 4");
        QCOMPARE(parameterText(model, "op:Neg attr:X=[1,2]", "X"), "1, 2");
        QCOMPARE(checkerComplaint(model), "");
    }

    void aConstantThatIsAnOutputOrReadTwiceIsCopied()
    {
        Ref<Model> model =
            modelOf("g () => (float[2] y, float[2] v) <float[2] w = {1, 2}, float[2] v = {1, 2}> { "
                    "[a] t = Add (w, w) [b] y = Add (t, v) }");
        model = edited(model, setEdit("op:Add", {"B=3, 4"}));
        QCOMPARE(parameterText(model, "a", "A"), "1, 2");
        QCOMPARE(protoOf(model).graph().initializer(1).float_data(0), 1.0F);
        QCOMPARE(parameterText(model, "a", "B") + "; " + parameterText(model, "b", "B"),
                 "3, 4; 3, 4");
        QCOMPARE(protoOf(model).graph().initializer_size(), 3); // the two new constants are equal
    }

    void anOuterConstantIsEditedFromASubgraphDespiteANamesake()
    {
        const Ref<Model> before = modelOf(R"(g (bool c) => (float[1] y) <float[1] w = {1}> {
            y = If (c) <then_branch = t () => (float[1] a) { [outer] a = Neg (w) },
                        else_branch = e () => (float[1] b) <float[1] w = {5}> { [inner] b = Neg (w) }> })");
        const Ref<Model> after = edited(before, setEdit("outer", {"X=2"}));
        QCOMPARE(parameterText(after, "outer", "X"), "2");
        QCOMPARE(parameterText(after, "inner", "X"), "5");
        QCOMPARE(bytesOf(after).size(), bytesOf(before).size());
    }

    void aNewInputGetsTheTypeAndRankThatTheOperatorExpects()
    {
        Ref<Model> model = modelOf(R"(g (float[4] x) => (float[?] y) <int64[2] p = {1, 1}> {
            h = Cast <to = 10> (x) r = Relu (h) [clip] c = Clip (r) [pad] d = Pad (c, p) y = Cast <to = 1> (d) })",
                                   18);
        model = edited(edited(model, setEdit("clip", {"max=0,5"})), setEdit("pad", {"axes=0"}));
        QCOMPARE(typeOfParameter(model, "clip", "max"), "float16[]");
        QCOMPARE(typeOfParameter(model, "pad", "axes"), "int64[1]");
        QCOMPARE(nodeAt(*model, nodeNamed(model, "clip")).input(1), "");
        QCOMPARE(checkerComplaint(model), "");
    }

    void aNewInputOfUnknownTypeAsksForOne()
    {
        const Ref<Model> model = modelOf("g (float[4] x) => (float[4] y) { [op] h = custom.Op (x) "
                                         "[clip] c = Clip (h) y = custom.Op (c) }");
        VERIFY_CONTAINS(refusal(model, setEdit("clip", {"min=0"})), "element type is not known");
        QCOMPARE(typeOfParameter(edited(model, setEdit("clip", {"min=int8 0"})), "clip", "min"),
                 "int8[]");
        QCOMPARE(parameterText(edited(model, setEdit("op", {"@2=int32[2] 1 2"})), "op", "@2"),
                 "1, 2");
        VERIFY_CONTAINS(refusal(model, setEdit("op", {"@99999999=int32 1"})), "no parameter");
    }

    void removingAnAddedInputGivesTheOriginalBytes()
    {
        for (const int irVersion : {3, 8}) {
            const Ref<Model> model =
                modelOf("g (float[4] x) => (float[4] y) { [clip] y = Clip (x) }", 13, irVersion);
            QCOMPARE(bytesOf(edited(edited(model, setEdit("clip", {"max=1"})),
                                    unsetEdit("clip", "max"))),
                     bytesOf(model));
        }
    }

    void removingAnInputKeepsTheModelsInterface()
    {
        const Ref<Model> model =
            modelOf("g (float[4] x, float low = {0}) => (float[4] y) { [clip] y = Clip (x, low) }");
        QCOMPARE(edited(model, unsetEdit("clip", "min"))->graph->inputs.size(), 2U);
    }

    void aFunctionImportsTheStandardOperatorsForItsFirstConstant()
    {
        const Ref<Model> model = modelOf(R"(g (float[4] x) => (float[4] y) { y = custom.F (x) }
            <domain: "custom", opset_import: ["custom" : 1]> F (a) => (b) { [op] b = custom.Op (a) })");
        QCOMPARE(checkerComplaint(edited(model, setEdit("op", {"@1=float32 2"}))), "");
    }

    void functionBodiesAndCallsAreEdited()
    {
        Ref<Model> model =
            modelOf(R"(g (float[4] x) => (float[4] y) { [call] y = custom.F <gain = 2.0> (x) }
            <domain: "custom", opset_import: ["" : 17]>
            F <gain, shift: int = 3> (a) => (d) { [elu] b = Elu <alpha: float = @gain> (a) [c1] c = Clip (b) [c2] d = Clip (c) })");
        QCOMPARE(parameterText(model, "elu", "alpha"), "@gain");
        QCOMPARE(edited(model, setEdit("elu", {"alpha=@gain"})), model);
        QCOMPARE(parameterText(model, "call", "shift"), "3");
        VERIFY_CONTAINS(refusal(model, setEdit("call", {"gian=1"})), "did you mean gain");
        model = load(bytesOf(edited(model, setEdit("op:Clip", {"min=float32 0", "max=6"}))));
        QCOMPARE(parameterText(model, "c1", "max"), "6");
        QCOMPARE(parameterText(model, "c2", "min"), "0");
        QCOMPARE(checkerComplaint(model), "");
    }

    void theSchemaGivesDefaultsAndRefusesWhatItDoesNotAllow()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[1,1,2,2] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, float[1,1,1,1] w = {1}> {
            [up] u = Resize (x, , s) [conv] c = Conv (u, w) [measure] n = Shape (c) [r] r = Reshape (c, n) [cast] y = Cast <to = 1> (r) })");
        QCOMPARE(parameterText(model, "up", "mode"), "nearest");
        QCOMPARE(parameterText(model, "conv", "pads"), "0, 0, 0, 0");
        QCOMPARE(parameterText(edited(model, setEdit("cast", {"to=10"})), "cast", "to"), "float16");
        VERIFY_CONTAINS(refusal(model, setEdit("up", {"mode=bilinear"})), "nearest, linear, cubic");
        VERIFY_CONTAINS(refusal(model, setEdit("up", {"nearest_mod=floor"})),
                        "did you mean nearest_mode");
        VERIFY_CONTAINS(refusal(model, setEdit("up", {"scales=int32[4] 1 1 2 2"})), "only float32");
        VERIFY_CONTAINS(refusal(model, setEdit("conv", {"group:float=1"})), "its type is int");
        VERIFY_CONTAINS(refusal(model, setEdit("cast", {"to=99"})), "not an element type");
        VERIFY_CONTAINS(refusal(model, setEdit("r", {"shape=4"})), "measure");
        VERIFY_CONTAINS(refusal(model, unsetEdit("cast", "to")), "requires");
    }

    void everyDefaultStringIsAmongTheAllowedOnes()
    {
        int checked = 0;
        for (const onnx::OpSchema &schema :
             onnx::OpSchemaRegistry::get_all_schemas_with_history()) {
            for (const auto &[name, attribute] : schema.attributes()) {
                const auto allowed = factsOf({schema.domain(), schema.Name()})
                                         .allowedStrings(name, schema.since_version());
                const std::string &fallback = attribute.default_value.s();
                // ONNX's first GRU misspells its own default.
                if (allowed.empty() || fallback.empty() || fallback == "foward")
                    continue;
                ++checked;
                QVERIFY2(std::ranges::contains(allowed, fallback),
                         (schema.Name() + " " + name).c_str());
            }
        }
        QVERIFY(checked > 100);
    }

    void settingAValueRepairsAWrongTypeButTheSameValueChangesNothing()
    {
        onnx::ModelProto proto = parseModel("g (float[2] x) => (float[2] y) { [a] t = Elu <alpha = "
                                            "1> (x) [b] y = Elu <alpha = 0.5> (t) }");
        proto.mutable_graph()->mutable_node(1)->mutable_attribute(0)->clear_type();
        const Ref<Model> model = load(proto);
        QCOMPARE(edited(model, setEdit("b", {"alpha=0,5"})), model);
        QCOMPARE(checkerComplaint(edited(edited(model, setEdit("a", {"alpha=1"})),
                                         setEdit("b", {"alpha:float=0.5"}))),
                 "");
    }

    void aWeightThatStayedOnDiskIsReadAndReplaced()
    {
        onnx::ModelProto proto = parseModel(
            "g (float[600] x) => (float[600] y) { [a] t = Add (x, w) [b] y = Add (t, huge) }");
        *proto.mutable_graph()->add_initializer() = zeros("w", 600);
        *proto.mutable_graph()->add_initializer() = zeros("huge", 20000);
        const Ref<Model> model = load(proto);
        QCOMPARE(edited(model, setEdit("a", {"B=fill 0"})), model);
        const onnx::ModelProto saved = protoOf(edited(model, setEdit("a", {"B=float32[1] 2"})));
        QCOMPARE(saved.graph().initializer(0).raw_data(), std::string("\0\0\0\x40", 4));
        QCOMPARE(parameterText(model, "b", "B"), "float32[20000] (78.1 KiB)");
        VERIFY_CONTAINS(refusal(model, setEdit("b", {"B=fill 1"})), "16,384");
    }

    void plainTermsHonourTransposition()
    {
        const Ref<Model> model = modelOf("g (float[1,3] x) => (float[?,?] y) <float[2,3] w = {1, "
                                         "2, 3, 4, 5, 6}> { [fc] y = Gemm <transB = 1> (x, w) }");
        QCOMPARE(plainTerms(model, "fc"), "3 → 2");
        QCOMPARE(plainTerms(edited(model, setEdit("fc", {"transB=0"})), "fc"), "2 → 3");
    }

    void everyParameterOfTheBackendModelsAcceptsItsOwnText()
    {
        int count = 0;
        for (const Path &path : backendModels()) {
            const Ref<Model> model = must(openModel(path)).model;
            const GraphIndex index(*model);
            for (const NodeId node : index.allNodes()) {
                for (const Parameter &parameter : listParameters(index, node)) {
                    if (parameter.state != Parameter::State::Set || whyNotEditable(parameter))
                        continue;
                    // The space takes the text past the shortcut for unchanged text.
                    const bool isString = parameter.type == onnx::AttributeProto::STRING;
                    const std::string text = must(formatParameter(parameter));
                    Parameter reread = parameter;
                    reread.value = must(parseParameter(
                        index, node, parameter,
                        isString && parameter.allowedStrings.empty() ? text : text + " "));
                    QCOMPARE(must(formatParameter(reread)), text);
                    ++count;
                }
            }
        }
        QVERIFY(count > 10000);
    }
};

REGISTER_SUITE(ParametersTest)

} // namespace smith::test

#include "parameters_test.moc"
