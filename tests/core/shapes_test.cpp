#include "core/analysis/symbolic/fold_constant.h"
#include "core/analysis/symbolic/operation.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"

namespace smith::test {

class ShapesTest : public QObject
{
    Q_OBJECT

    static std::string declaredAfter(const std::string &text, const Edit &edit,
                                     const std::string &value)
    {
        const Ref<Model> corrected = load(bytesOf(assessmentOf(modelOf(text), edit).corrected));
        std::string type;
        forEachGraph(*corrected, [&](const GraphPath &, const Graph &graph) {
            if (const onnx::TypeProto *declared = declaredType(graph, value))
                type = formatType(*declared);
        });
        return type;
    }

    // Empty, or how the inferred output differs from the expected one.
    static std::string contradiction(const onnx::TypeProto::Tensor &inferred,
                                     const Path &expectedFile)
    {
        onnx::TensorProto expected;
        if (!expected.ParseFromString(readFile(expectedFile)))
            return "unreadable";
        const auto fits = [](const auto &dimension, std::int64_t size) {
            return !dimension.has_dim_value() || dimension.dim_value() == size;
        };
        const bool agrees = inferred.elem_type() == expected.data_type() &&
                            (!inferred.has_shape() ||
                             std::ranges::equal(inferred.shape().dim(), expected.dims(), fits));
        return agrees ? "" : "expected " + formatType(expected.data_type(), expected.dims());
    }

    // Small inputs become weights, so that shapes, axes and pads are known and get used.
    static Ref<Model> withTestInputs(const Path &path)
    {
        onnx::ModelProto proto = protoOf(must(openModel(path)).model);
        int index = 0;
        for (const Ref<ValueInfo> &input : realInputs(*load(proto)->graph)) {
            const Path file =
                path.parent_path() / formatted("test_data_set_0/input_{}.pb", index++);
            onnx::TensorProto tensor;
            if (!input->proto().type().has_tensor_type() || !exists(file) ||
                !tensor.ParseFromString(readFile(file)) ||
                tensor.data_type() != input->proto().type().tensor_type().elem_type())
                continue;
            tensor.set_name(input->name());
            *proto.mutable_graph()->add_initializer() = tensor;
        }
        return load(proto);
    }

    static Contents contentsIn(const Path &file)
    {
        onnx::ModelProto holder;
        ENSURE(holder.mutable_graph()->add_initializer()->ParseFromString(readFile(file)));
        holder.set_ir_version(8);
        return must(contentsOf(*load(holder)->graph->initializers[0]));
    }

    static bool isNear(const Contents &ours, const Contents &expected)
    {
        const double tolerance = expected.type->bits < 32 ? 1e-2 : 1e-6;
        const auto agree = [&](const Element &a, const Element &b) {
            const auto *x = std::get_if<double>(&a);
            const auto *y = std::get_if<double>(&b);
            if (x == nullptr || y == nullptr)
                return a == b;
            return *x == *y || std::abs(*x - *y) <= tolerance * std::abs(*y) ||
                   (std::isnan(*x) && std::isnan(*y));
        };
        return ours.type == expected.type && ours.dims == expected.dims &&
               std::ranges::equal(ours.elements, expected.elements, agree);
    }

private Q_SLOTS:
    void symbolicSizesSurviveShapeArithmetic_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QByteArray>("expected");
        const auto add = [](const char *name, const char *body, const char *expected) {
            QTest::newRow(name) << QByteArray(body) << QByteArray(expected);
        };
        // clang-format off
        add("heads", "t = Concat <axis = 0> (b, n, rest, two) y = Reshape (x, t)", "float32[batch,seq,4,2]");
        add("merged", "t = Concat <axis = 0> (rest, two) y = Reshape (x, t)", "float32[4*batch*seq,2]");
        add("half", "h = Div (n, two) y = Slice (x, zero, h, one)", "float32[batch,seq//2,8]");
        add("tail", "y = Slice (x, one, most, one)", "float32[batch,seq-1,8]");
        add("last", "y = Slice (x, rest, most, one)", "float32[batch,1,8]");
        add("cache", "y = Concat <axis = 1> (x, x, x)", "float32[batch,3*seq,8]");
        add("range", "a = Squeeze (zero) l = Squeeze (n) d = Squeeze (two) y = Range (a, l, d)", "int64[(seq+1)//2]");
        add("expand", "t = Concat <axis = 0> (b, rest, n) l = Shape (t) o = ConstantOfShape <value = int64[1] {1}> (l) m = Mul (o, rest) e = Equal (t, m) w = Where (e, o, t) y = Expand (one, w)", "int64[batch,1,seq]");
        add("pools", "p = MaxPool <kernel_shape = [3], strides = [2], pads = [1, 1]> (signal) y = MaxPool <kernel_shape = [2], strides = [2]> (p)", "float32[1,2,(width+1)//4]");
        add("flatten", "y = Flatten (x)", "float32[batch,8*seq]");
        add("unknown sizes cancel", "k = NonZero (x) ks = Shape (k) z = ConstantOfShape (ks) t = Slice (ks, one, two) u = Concat <axis = 0> (t, rest) y = Reshape (z, u)", "float32[?,3]");
        add("stale annotation", "stale = Relu (x) y = Neg (stale)", "float32[batch,seq,8]");
        add("declared", "stale = custom.Op (x) y = Transpose (stale)", "float32[7,5] unverified");
        add("undeclared", "t = custom.Op (x) y = Add (t, x)", "float32 unverified");
        add("dead branch", "c = Equal (n, rest) y = If (c) <then_branch = t () => (float[] p) { p = Gather (signal, two) }, else_branch = e () => (float[] q) { q = Transpose (x) }>", "float32[8,seq,batch]");
        add("function", "t = custom.Twice <along = 1> (x) y = custom.Twice (t)", "float32[2*batch,2*seq,8]");
        add("loop invariant", "y = Loop (\"\", \"\", x) <body = l (int64 i, bool c, float[] v) => (bool d, float[] w) { d = Identity (c) w = Neg (v) }>", "float32[batch,seq,8]");
        add("loop growth", "y = Loop (\"\", \"\", x) <body = l (int64 i, bool c, float[] v) => (bool d, float[] w) { d = Identity (c) w = Concat <axis = 2> (v, v) }>", "float32[batch,seq,?]");
        add("trip count", "m = Squeeze (n) y = Loop (m, \"\") <body = l (int64 i, bool c) => (bool d, float[] w) { d = Identity (c) w = Neg (stale2) }>", "float32[seq]");
        add("cast of the unknown", "t = custom.Op (x) y = Cast <to = 6> (t)", "int32 unverified");
        add("rounding", "f = Cast <to = 1> (n) k = Cast <to = 1> (two) h = Div (f, k) u = Ceil (h) v = Floor (h) w = Sub (u, v) t = Cast <to = 7> (w) y = ConstantOfShape (t)", "float32[?]");
        add("empty axes", "t = Slice (one, zero, zero) y = Squeeze (two, t)", "int64[]");
        add("scan", "r = Scan <num_scan_inputs = 1, body = l (float[] row) => (float[] y) { y = Transpose (row) }> (x)", "float32[8,seq]");
        // clang-format on
    }

    void symbolicSizesSurviveShapeArithmetic()
    {
        QFETCH(const QByteArray, body);
        QFETCH(const QByteArray, expected);
        const Assessment assessment = assessmentOf(modelOf(
            R"(g (float[batch,seq,8] x, float[1,2,width] signal, float stale2) => (float[] out)
            <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] rest = {-1}, int64[1] most = {9223372036854775807}, float[5,7] stale>
            { out = Relu (x) s = Shape (x) b = Gather (s, zero) n = Gather (s, one) )" +
            body.toStdString() + R"( }
            <domain: "custom", opset_import: ["" : 17]> Twice <along: int = 0> (i) => (j) { j = Concat <axis: int = @along> (i, i) })"));
        QVERIFY2(countOf(assessment.problems, Severity::Error) == 0,
                 problemLines(assessment.problems).c_str());
        QCOMPARE(inferredType(assessment, "y"), expected.toStdString());
    }

    void expressionsThatCompareEqualOrOrderedAreSoForAllSizes()
    {
        QCOMPARE(counterexample(3000,
                                [] {
                                    // Each expression with its value for one choice of the two
                                    // sizes.
                                    std::vector<std::pair<Expr, std::int64_t>> pool{
                                        {Expr::inputSize("a"), pickBelow(9) + 1},
                                        {Expr::inputSize("b"), pickBelow(9) + 1}};
                                    for (int step = 0; step < 7; ++step) {
                                        const auto [p, x] = pool[pickBelow(pool.size())];
                                        const auto [q, y] = pool[pickBelow(pool.size())];
                                        const auto k = static_cast<std::int64_t>(pickBelow(4) + 1);
                                        const std::array<std::pair<Expr, std::int64_t>, 8> made{
                                            {{p + q, x + y},
                                             {p - q, x - y},
                                             {p * k, x * k},
                                             {p - k, x - k},
                                             {k, k},
                                             {minimum(p, q), std::min(x, y)},
                                             {maximum(p, q), std::max(x, y)},
                                             {floorDivide(p, k), (x - (((x % k) + k) % k)) / k}}};
                                        pool.push_back(made[pickBelow(made.size())]);
                                    }
                                    for (const auto &[p, x] : pool) {
                                        REQUIRE(p.number().value_or(x) == x);
                                        for (const auto &[q, y] : pool)
                                            REQUIRE(
                                                ((p != q || x == y) && (!p.isAtMost(q) || x <= y)));
                                    }
                                }),
                 "");
    }

    void backendModelsHaveNoErrorAndNoWrongOutputShape()
    {
        QStringList faults;
        int compared = 0;
        for (const Path &path : backendModels()) {
            for (const Ref<Model> &model : {must(openModel(path)).model, withTestInputs(path)}) {
                const Assessment assessment = assessmentWithoutWorker(model);
                std::string fault = countOf(assessment.problems, Severity::Error) > 0
                                        ? problemLines(assessment.problems)
                                        : "";
                for (const auto &[index, output] : model->graph->outputs | std::views::enumerate) {
                    const auto slot = slotOf(
                        *model, must(findDefinition(*model, {}, output->name())), output->name());
                    const Inferred *inferred =
                        slot ? assessment.analysis->value(*slot).inferred : nullptr;
                    const Path expected =
                        path.parent_path() / formatted("test_data_set_0/output_{}.pb", index);
                    if (inferred == nullptr || !inferred->type.has_tensor_type() ||
                        !exists(expected))
                        continue;
                    ++compared;
                    if (const std::string cause =
                            contradiction(inferred->type.tensor_type(), expected);
                        !cause.empty())
                        fault += formatted(" {} is {}, {}", output->name(), inferred->text, cause);
                }
                if (!fault.empty())
                    faults.append(QString::fromStdString(path.parent_path().filename().string() +
                                                         ": " + fault));
            }
        }
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
        QVERIFY(compared > 4000);
    }

    void theEvaluatorGivesTheValuesOfTheBackendCases()
    {
        QStringList faults;
        std::set<std::string> operators;
        for (const Path &path : backendModels()) {
            const Ref<Model> model = withTestInputs(path);
            const GraphIndex index(*model);
            for (const auto &[place, output] :
                 index.declaredValues(index.mainGraph(), Role::Output) | std::views::enumerate) {
                const Path file =
                    path.parent_path() / formatted("test_data_set_0/output_{}.pb", place);
                const Ref<Tensor> folded = foldConstant(index, output);
                const auto ours = folded ? contentsOf(*folded) : std::nullopt;
                if (!ours || !exists(file) || !index.producer(output))
                    continue;
                operators.emplace(index.node(index.producer(output)).op());
                if (!isNear(*ours, contentsIn(file)))
                    faults.append(QString::fromStdString(path.parent_path().filename().string()));
            }
        }
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
        QCOMPARE_GE(operators.size(), 35U);
    }

    void anEditCorrectsWhatItOutdatesAndNothingElse()
    {
        const std::string text =
            R"(g (float[N,1,8,8] x) => (float[rows,1,4,wide] y, float[9] z) <float[N,1,4,4] t> {
            [pool] t = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x) y = Relu (t) z = Neg (x) })";
        const Edit edit = setEdit("pool", {"strides=1,1"});
        QCOMPARE(declaredAfter(text, edit, "t"), "float32[N,1,7,7]");
        QCOMPARE(declaredAfter(text, edit, "y"), "float32[rows,1,7,wide]");
        QCOMPARE(declaredAfter(text, edit, "z"), "float32[9]");
        QCOMPARE(assessmentOf(modelOf(text), edit).corrections.size(), 2U);
        QVERIFY(assessmentOf(modelOf(text), setEdit("pool", {"ceil_mode=1"})).corrections.empty());
    }

    void correctionsMoveTheUsersNamesAndInventNone()
    {
        QCOMPARE(declaredAfter(
                     "g (float[N,3] x) => (float[N,3] y) { [n] y = Transpose <perm = [0, 1]> (x) }",
                     setEdit("n", {"perm=1,0"}), "y"),
                 "float32[3,N]");
        QCOMPARE(
            declaredAfter("g (float[N,3] x) => (float[N,6] y) { [n] y = Concat <axis = 1> (x, x) }",
                          setEdit("n", {"axis=0"}), "y"),
            "float32[?,3]");
        QCOMPARE(declaredAfter(
                     "g (float[N,3] x) => (float[rows,1] y) { [n] y = ReduceMax <axes = [1]> (x) }",
                     setEdit("n", {"keepdims=0"}), "y"),
                 "float32[rows]");
        QCOMPARE(declaredAfter("g (float[N] x) => (int64[N] y) { [n] y = Cast <to = 7> (x) }",
                               setEdit("n", {"to=int32"}), "y"),
                 "int32[N]");
    }

    void aSizeThatAnEditMakesUnknownLosesItsNumber()
    {
        QCOMPARE(declaredAfter(
                     "g (float[3,?] x) => (float[3,?] y) { [n] y = Transpose <perm = [0, 1]> (x) }",
                     setEdit("n", {"perm=1,0"}), "y"),
                 "float32[?,?]");
    }

    void whatALoopCarriesAndASubgraphCapturesIsCorrected()
    {
        const std::string text =
            R"(g (float[8] x, int64 m) => (float[4] y) <int64[1] s = {0}, int64[1] e = {4}> { [cut] t = Slice (x, s, e)
            y = Loop (m, "", t) <body = l (int64 i, bool c, float[4] v) => (bool d, float[4] w) <float[4] t> { d = Identity (c) w = Add (v, t) }> })";
        for (const char *value : {"t", "v", "w", "y"})
            QCOMPARE(declaredAfter(text, setEdit("cut", {"ends=6"}), value), "float32[6]");
    }

    void theRuntimesCommonOperatorsPassShapesOn()
    {
        const std::string text =
            R"(g (float[2,3] x) => (float[2,3] y) { [n] t = Transpose <perm = [0, 1]> (x) y = com.microsoft.QuickGelu (t) })";
        QCOMPARE(declaredAfter(text, setEdit("n", {"perm=1,0"}), "y"), "float32[3,2]");
    }

    void foldingSurvivesAnAttributeWithoutAName()
    {
        onnx::ModelProto proto = parseModel("g (float[2] x) => (float[] y) <int64[1] a = {2}> { s "
                                            "= Gather <k = [0]> (a) [r] y = Reshape (x, s) }");
        proto.mutable_graph()->mutable_node(0)->mutable_attribute(0)->clear_name();
        QCOMPARE(parameterText(load(proto), "r", "shape"), "");
    }

    void subgraphsAreCorrectedToo()
    {
        const std::string text =
            R"(g (float[2,3] x, bool c) => (float[2,3] y) { [n] t = Transpose <perm = [0, 1]> (x)
            y = If (c) <then_branch = a () => (float[2,3] u) { u = Neg (t) }, else_branch = b () => (float[2,3] v) { v = Relu (t) }> })";
        QCOMPARE(declaredAfter(text, setEdit("n", {"perm=1,0"}), "u"), "float32[3,2]");
        QCOMPARE(
            checkerComplaint(assessmentOf(modelOf(text), setEdit("n", {"perm=1,0"})).corrected),
            "");
    }

    void whatFollowsAnUnknownOperatorIsCorrectedOnlyIfItsInputsStayed()
    {
        const std::string text = R"(g (float[2,3] x) => (float[2,3] y) <float[2,3] u> {
            [before] t = Transpose <perm = [0, 1]> (x) u = custom.Op (t) [after] y = Transpose <perm = [0, 1]> (u) })";
        QCOMPARE(declaredAfter(text, setEdit("after", {"perm=1,0"}), "y"), "float32[3,2]");
        QCOMPARE(declaredAfter(text, setEdit("op:Transpose", {"perm=1,0"}), "y"), "float32[2,3]");
        VERIFY_CONTAINS(
            problemLines(assessmentOf(modelOf(text), setEdit("before", {"perm=1,0"})).problems),
            "stays declared");
    }

    void aParameterComputedFromConstantsShowsItsValueAndCanBeReplaced()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[2,4] x) => (float[] y, int64[2] s) <int64[1] a = {2}, int64[1] b = {-1}> {
            d = Mul (a, a) s = Concat <axis = 0> (d, b) [r] y = Reshape (x, s) })");
        QCOMPARE(parameterText(model, "r", "shape"), "4, -1");
        QCOMPARE(edited(model, setEdit("r", {"shape=4,-1"})), model);
        const Assessment after = assessmentOf(model, setEdit("r", {"shape=8"}));
        QCOMPARE(inferredType(after, "y") + inferredType(after, "s"), "float32[8]int64[2]");
    }
};

REGISTER_SUITE(ShapesTest)

} // namespace smith::test

#include "shapes_test.moc"
