#include "core/base/process/child_process.h"
#include "tests/support/analyses.h"

namespace smith::test {

class ProblemsTest : public QObject
{
    Q_OBJECT

    static std::string linesOf(const onnx::ModelProto &proto)
    {
        return problemLines(assessmentOf(load(proto)).problems);
    }

    static std::string added(const Ref<Model> &model, const Edit &edit)
    {
        return problemLines(addedErrors(assessmentOf(model), assessmentOf(model, edit)));
    }

private Q_SLOTS:
    void eachFaultIsOneProblemAtItsNode_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QByteArray>("expected");
        const auto add = [](const char *body, const char *expected) {
            QTest::newRow(expected) << QByteArray(body) << QByteArray(expected);
        };
        // clang-format off
        add("[n] t = MatMul (x, x)", "error n: cannot multiply [2,3] by [2,3]: the inner sizes 3 and 2 differ");
        add("[n] t = Gemm <transA = 1, transB = 1> (x, x)", "error n: cannot multiply [3,2] (after transA) by [3,2] (after transB)");
        add("[n] t = Add (x, image)", "error n: the shapes [2,3] and [1,4,8,8] do not broadcast");
        add("[n] t = Add (x, ids)", "error n: A is float32[2,3] and B is int64[2], but they must have the same element type");
        add("[n] t = Sqrt (ids)", "error n: X is int64[2], but at this opset it can only be float32");
        add("[n] t = Reshape (x, ids)", "error n: cannot reshape [2,3], which has 6 elements, to [4,2]");
        add("[n] t = Conv <group = 2> (image, image)", "error n: group is 2");
        add("[n] t = Conv <kernel_shape = [3, 3]> (image, image)", "error n: kernel_shape is [3,3], but the weight [1,4,8,8] has [8,8]");
        add("[n] t = MaxPool <kernel_shape = [2, 2], strides = [0, 1]> (image)", "error n: strides is [0,1]");
        add("[n] t = MaxPool <kernel_shape = [20, 2]> (image)", "error n: its output would be float32[1,4,-11,7]");
        add("[n] t = Conv <auto_pad = \"VALID\", pads = [0, 0, 0, 0]> (image, image)", "both pads and auto_pad");
        add("k = Equal (ids, ids) f = ReduceMin <keepdims = 0> (ids) b = Cast <to = 9> (f) [n] t = If (b) <then_branch = p () => (float[] u) { u = Neg (x) }, else_branch = q () => (int64[] v) { v = Neg (ids) }>", "error n: one branch gives");
        add("[n] t = Gather (x, ids)", "error n: the index 4 is outside axis 0 of [2,3]");
        add("[n] t = DepthToSpace <blocksize = 3> (image)", "does not divide into blocks");
        add("s = Constant <value_floats = [1.0, 0.0]> () [n] t = Resize (x, , s)", "more than 0");
        add("[n] t = Loop (\"\", c, x) <body = l (int64 i, bool k, float[] v) => (float d, float[] w) { d = Cast <to = 1> (k) w = Neg (v) }>", "is float32[], not bool");
        add("[n] t = Softmax <axis = 5> (x)", "(input is float32[2,3])");
        add("[n] t = Concat (x, x)", "error n: Concat requires the attribute axis");
        add("[n] t = Elu <alpha = 1> (x)", "error n: attribute \"alpha\": its type is int, but Elu takes float");
        add("[n] t = Einsum <equation = \"......ii->i\"> (x)", "may have one ellipsis");
        add("[n] t = Elu <beta = 1.0> (x)", "error n: attribute \"beta\": Elu has no such attribute");
        add("[n] t = DepthToSpace <blocksize = 2, mode = \"zzz\"> (image)", "is not one of DCR, CRD");
        add("[n] t = Relu (x, x)", "error n: it has 2 inputs, but Relu has at most 1");
        add("[n] t = Add (x)", "error n: Add requires the input B");
        add("[n] u = Relu (nowhere) t = Add (u, nowhere)", "error n: it reads \"nowhere\", which nothing defines");
        add("[a] t = Relu (x) [n] t = Neg (x)", "error n: its output \"t\" is already defined, by a");
        add("[a] u = Relu (t) [b] t = Neg (u)", "error a: it depends on its own output, through b");
        add("[n] u = Relu (x) [n] t = Neg (u)", "error n: an earlier node has the same name");
        add("[a] t = Relu (u) [b] u = Neg (x)", "warning a: it reads \"u\" before the node that makes it");
        add("[a] u = custom.Op (x) [b] t = custom.Op (u)", "warning a: custom.Op is not a standard operator");
        add("[n] t = If (c) <then_branch = a () => (float[2,3] x) {}, else_branch = b () => (float[2,3] v) { v = Neg (x) }>", "error n: a subgraph returns the outer value");
        add("t = If (c) <then_branch = a () => (float[2,3] u) { [n] u = MatMul (x, x) }, else_branch = b () => (float[2,3] v) { v = Neg (x) }>", "error n: cannot multiply");
        // clang-format on
    }

    void eachFaultIsOneProblemAtItsNode()
    {
        QFETCH(const QByteArray, body);
        QFETCH(const QByteArray, expected);
        const std::string lines =
            linesOf(parseModel("g (float[2,3] x, float[1,4,8,8] image, bool c) => (float[] y) "
                               "<int64[2] ids = {4, 2}> { " +
                               body.toStdString() + " after = Relu (t) y = Add (after, after) }"));
        VERIFY_CONTAINS(lines, expected.toStdString());
        QVERIFY2(!lines.contains('\n'), lines.c_str());
    }

    void everyIndependentErrorIsFoundEvenAfterAnUnknownOperator()
    {
        const Problems problems = assessmentOf(modelOf(R"(g (float[2,3] x) => (float[] a) {
            a = custom.Op (x) [first] b = MatMul (x, x) [second] c = Concat (x, x) [third] d = Transpose <perm = [0]> (x) })"))
                                      .problems;
        QCOMPARE(countOf(problems, Severity::Error), 3U);
        QCOMPARE(problems[0].nodeLabel + problems[1].nodeLabel + problems[2].nodeLabel,
                 "firstsecondthird");
    }

    void tensorsAreHeldToTheirDimsAndTheirFiles()
    {
        for (const std::int64_t count : {3, 3000}) {
            onnx::ModelProto proto =
                parseModel("g (float[1] x) => (float[] y) { [add] y = Add (x, w) }");
            onnx::TensorProto &weight = *proto.mutable_graph()->add_initializer() =
                zeros("w", count);
            weight.set_dims(0, 100);
            VERIFY_CONTAINS(linesOf(proto),
                            "error add: the weight \"w\": float32[100] takes 400 bytes");
            weight.clear_raw_data();
            weight.mutable_float_data()->resize(static_cast<int>(count), 1);
            VERIFY_CONTAINS(linesOf(proto), "takes 100 values");
        }
        const Folder folder;
        const auto lines = [&] {
            return problemLines(
                assessmentOf(must(openModel(folder.write("m.onnx", externalModel("w.data")))).model)
                    .problems);
        };
        VERIFY_CONTAINS(lines(), "is missing");
        folder.write("w.data", "1234");
        VERIFY_CONTAINS(lines(), "too short");
        folder.write("w.data", "12345678");
        QCOMPARE(lines(), "");
    }

    void eachIndependentlyWrongElementTypeIsAnError()
    {
        const std::string lines =
            linesOf(parseModel("g (float[2] x) => (int64[2] a, int64[2] b, int64[2] c) { [p] a = "
                               "Relu (x) [q] b = Neg (x) c = Neg (b) }"));
        QCOMPARE(lines, "error p: \"a\" is declared as int64[2], but is float32[2]\nerror q: \"b\" "
                        "is declared as int64[2], but is float32[2]");
    }

    void aTypeNewerThanTheIrVersionIsNamed()
    {
        VERIFY_CONTAINS(
            linesOf(parseModel("g (int4[2] x) => (float[2] y) { y = Cast <to = 1> (x) }", 21, 8)),
            "needs IR version 10");
    }

    void recursionThroughASubgraphIsAnErrorAndNoCrash()
    {
        QCOMPARE(linesOf(parseModel(R"(g (bool c) => (bool y) { y = custom.F (c) }
            <domain: "custom", opset_import: ["" : 17, "custom" : 1]>
            F (c) => (y) { y = If (c) <then_branch = t () => (bool a) { [again] a = custom.F (c) }, else_branch = e () => (bool b) { b = Not (c) }> })")),
                 "error again: this call makes the function \"F\" call itself, which ONNX does not "
                 "allow");
    }

    void onlyErrorsThatAnEditAddsCount()
    {
        const Ref<Model> sound = modelOf(R"(g (float[2,3] x, float[2,5] w) => (float[] y) {
            [flip] t = Transpose <perm = [1, 0]> (x) [product] y = MatMul (t, w) })");
        VERIFY_CONTAINS(added(sound, setEdit("flip", {"perm=0,1"})), "error product");
        const Ref<Model> broken = load(bytesOf(edited(sound, setEdit("flip", {"perm=0"}))));
        QCOMPARE(added(broken, metadataEdit("a", "b")), "");
        QCOMPARE(added(broken, setEdit("flip", {"perm=0,1"})), ""); // uncovered, not added
    }

    void indexInputsOfDifferentTypesAreAnAddedError()
    {
        const Ref<Model> model = modelOf("g (float[8] x) => (float[] y) <int64[1] s = {0}, "
                                         "int64[1] e = {3}> { [cut] y = Slice (x, s, e) }");
        VERIFY_CONTAINS(added(model, setEdit("cut", {"ends=int32 5"})), "same element type");
    }

    void aConflictAfterAnUnknownOperatorCountsOnlyWhileItsDeclarationsHold()
    {
        const Ref<Model> model = modelOf(R"(g (float[2,3] x) => (float[] y) <float[3,2] u> {
            [first] t = Transpose <perm = [1, 0]> (x) u = custom.Op (t) [second] v = Transpose <perm = [0, 1]> (u) [sum] y = Add (t, v) })");
        VERIFY_CONTAINS(added(model, setEdit("second", {"perm=1,0"})), "error sum");
        QCOMPARE(added(model, setEdit("first", {"perm=0,1"})), "");
        VERIFY_CONTAINS(problemLines(assessmentOf(model, setEdit("first", {"perm=0,1"})).problems),
                        "warning sum");
    }

    void aWorkerThatHangsCrashesOrIsMissingIsOneMoreProblem()
    {
        const Ref<Model> model =
            modelOf("g (float[2] x) => (float[2] y) { [n] y = Relu (nowhere) }");
        const Folder folder;
        for (const auto &[script, expected] : {std::pair{"exec sleep 60", "stopped after 0.3 s"},
                                               {"kill -SEGV $$", "crashed"},
                                               {"exit 3", "memory"}}) {
            permissions(folder.write("worker", std::string("#!/bin/sh\n") + script),
                        std::filesystem::perms::owner_all);
            const Problems problems =
                must(analyze(model, {}, {std::chrono::milliseconds(300), 64, folder / "worker"},
                             nullptr))
                    ->problems;
            QCOMPARE(problems.size(), 2U);
            VERIFY_CONTAINS(problems.back().message, expected);
        }
#ifdef __SANITIZE_THREAD__
        QSKIP("Under ThreadSanitizer, QProcess waits forever for a program that is missing");
#endif
        VERIFY_CONTAINS(must(analyze(model, {}, {.program = folder / "none"}, nullptr))
                            ->problems.back()
                            .message,
                        "could not be started");
        QVERIFY(childProcesses().empty());
    }

    void theWorkersMemoryIsCapped()
    {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer reserves more address space than any cap allows");
#endif
        std::string nodes;
        for (int index = 0; index < 200'000; ++index)
            nodes += field(1, field(4, "Relu") + field(1, "x") + field(2, std::to_string(index)));
        const Ref<Analysis> analysis =
            must(analyze(load("\x08\x08" + field(7, nodes)), {}, {.mebibytes = 32}, nullptr));
        VERIFY_CONTAINS(analysis->problems.back().message, "more than 32.0 MiB");
    }
};

REGISTER_SUITE(ProblemsTest)

} // namespace smith::test

#include "problems_test.moc"
