#include "core/analysis/analysis_cache.h"
#include "core/base/text.h"
#include "core/io/tensor_file.h"
#include "core/io/text/readable_text.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/clean_up.pb.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/history/document_folder.h"
#include "core/transform/history/recipe.h"
#include "core/transform/opset/opset.pb.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"

namespace smith::test {

class SurgeryTest : public QObject
{
    Q_OBJECT

    const std::string m_text =
        R"(g (float[1,4] x, bool c, float[N,4] spare) => (float[1,4] y, float[1,2,2] z)
        <float[4] w = {1, 2, 3, 4}, float[4] v = {1, 1, 1, 1}, int64[3] shape = {1, 2, 2}, float[1,4] h> {
        [act] h = Relu (x)
        [dead] d = custom.Unused (x, v)
        [call] f = custom.Twice <gain = 0.5> (h)
        [choose] b = If (c) <then_branch = t () => (float[?,4] a) { [inner] i = Add (h, w) [last] a = Neg (i) },
                             else_branch = e () => (float[?,4] n) { [other] n = Mul (f, w) }>
        [soft] y = Softmax (b)
        [fold] z = Reshape (h, shape) }
        <domain: "custom", opset_import: ["": 17]>
        Twice <gain> (p) => (q) { [leak] r = LeakyRelu <alpha: float = @gain> (p) [sum] q = Add (r, r) }
        <domain: "custom", opset_import: ["": 17]>
        Unused (p, k) => (q) { [only] q = Mul (p, k) })";

    static Ref<Model> after(const Ref<Model> &model, const std::string &edit)
    {
        return edited(model, editFrom(edit));
    }
    static std::string refusal(const Ref<Model> &model, const std::string &edit)
    {
        return errorOf(smith::apply(model, editFrom(edit))).message;
    }

    // "y = Neg (x); ..."
    static std::string wiringOf(const Ref<Model> &model)
    {
        return joined(model->graph->nodes, "; ", [](const Ref<Node> &node) {
            return formatted("{} = {} ({})", joined(node->proto().output(), ", "), node->op(),
                             joined(node->proto().input(), ", "));
        });
    }

    static std::string interfaceOf(const Ref<Model> &model)
    {
        const auto listed = [](const auto &infos) {
            return joined(infos, ", ", [](const Ref<ValueInfo> &info) {
                return info->name() + " " + formatType(info->proto().type());
            });
        };
        return listed(model->graph->inputs) + " -> " + listed(model->graph->outputs);
    }

    static Edit randomEdit(const Model &model)
    {
        std::vector<std::string> nodes{"none"};
        const GraphIndex index(model);
        std::vector<std::string> values;
        for (const ValueId value : index.values(index.mainGraph()))
            values.emplace_back(index.name(value));
        std::ranges::sort(values);
        std::vector<std::string> anyValues = values;
        forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
            nodes.push_back("out:" + std::string(node.firstOutput()));
            anyValues.emplace_back(node.firstOutput());
        });
        const std::string target = formatted("target {{ query: '{}' }}", pickFrom(nodes));
        const std::string value = pickFrom(values);
        return editFrom(pickFrom({
            formatted("extract {{ output: '{}' }}", value),
            formatted("extract {{ input {{ name: '{}' }} }}", value),
            formatted("extract {{ keep {{ query: '{}' }} }}", pickFrom(nodes)),
            formatted("set_batch {{ size: '{}' }}", pickFrom({"1", "3", "B"})),
            formatted("set_input {{ name: 'x' type: '{}' }}",
                      pickFrom({"float32[2,4]", "float32[M,4]", "float64"})),
            "set_dim { size { name: 'N' value: '2' } }",
            formatted("rename_value {{ from: '{}' to: '{}' }}", value,
                      pickFrom({"fresh", "new", pickFrom(anyValues)})),
            formatted("rename_node {{ {} to: '{}' }}", target, pickFrom({"act", "other", "named"})),
            formatted("add_outputs {{ value: '{}' }}", value),
            formatted("remove_from_interface {{ {}: '{}' }}", pickFrom({"input", "output"}),
                      pickFrom({"spare", "y", "z", "x"})),
            "reorder_interface { input: 'c' output: 'z' }",
            formatted("replace_operator {{ {} op: '{}' }}", target,
                      pickFrom({"Elu", "Sub", "Sum", "Identity", "TopK"})),
            formatted("remove_nodes {{ {} }}", target),
            formatted("remove_nodes {{ {} bypass: true }}", target),
            formatted("set_version {{ {} }}",
                      pickFrom({"opset: 13", "opset: 21", "ir: 7", "ir: 10"})),
            formatted("cast_interface {{ name: '{}' type: 'float16' }}", pickFrom({"x", "y", "z"})),
            formatted("insert_node {{ op: 'Neg' after: '{}' }}", value),
            formatted("insert_node {{ op: 'Add' after: '{}' before {{ query: '{}' }} assignment "
                      "{{ name: 'B' value: '1' }} }}",
                      pickFrom(anyValues), pickFrom(nodes)),
            formatted("rewire {{ {} input: '@0' value: '{}' }}", target, pickFrom(anyValues)),
            formatted("run_pass {{ name: '{}' }}", pickFrom({"prune", "sort-nodes", "name-nodes"})),
        }));
    }

    // The others can be asked for something that does not fit, which the dry run then reports.
    static bool mustKeepValid(const Edit &edit)
    {
        return edit.get<proto::RenameValue>() != nullptr ||
               edit.get<proto::RenameNode>() != nullptr ||
               edit.get<proto::AddOutputs>() != nullptr ||
               edit.get<proto::ReorderInterface>() != nullptr ||
               edit.get<proto::SetVersion>() != nullptr || edit.get<proto::RunPass>() != nullptr ||
               edit.get<proto::Extract>() != nullptr ||
               edit.get<proto::CastInterface>() != nullptr ||
               edit.get<proto::RemoveFromInterface>() != nullptr;
    }

private Q_SLOTS:
    void randomEditsAreRefusedOrLeaveAValidModelAndUndoGivesTheOriginalBytes()
    {
        const std::string original = parseModel(m_text).SerializeAsString();
        std::set<std::string> kinds;
        const std::string failure = counterexample(isSanitized() ? 25 : 45, [&] {
            History history(load(original));
            AnalysisCache analyses(history.current());
            for (int count = 0; count < 12; ++count) {
                const Ref<Model> before = history.current();
                const Edit edit = randomEdit(*before);
                const Result<DryRun> run = dryRun(analyses, before, edit);
                REQUIRE(run || run.error().code != ErrorCode::Internal);
                if (!run || run->applied.model == before)
                    continue;
                if (!run->addedErrors.empty() && mustKeepValid(edit))
                    throw std::runtime_error(editText(edit) + "\n" +
                                             problemLines(run->addedErrors));
                if (!run->addedErrors.empty())
                    continue;
                history.add(run->applied);
                kinds.insert(edit.kindName());
                // By libonnx's judgement, and by ours on a fresh reading.
                if (const std::string complaint = checkerComplaint(run->after.corrected);
                    !complaint.empty())
                    throw std::runtime_error(
                        complaint + "\n" +
                        must(readableText(*run->after.corrected, TextFormat::Onnxtxt)) +
                        editText(edit));
                REQUIRE(countOf(assessmentOf(load(bytesOf(run->after.corrected))).problems,
                                Severity::Error) == 0U);
            }
            const Folder folder;
            must(writeRecipe(recordedEdits(history.stepsSinceOpening()), folder / "r.textproto",
                             {}));
            REQUIRE(
                bytesOf(edited(load(original), editOf(must(readRecipe(folder / "r.textproto"))))) ==
                bytesOf(history.current()));
            history.moveTo(0);
            REQUIRE(bytesOf(history.current()) == original);
        });
        QVERIFY2(failure.empty(), failure.c_str());
        QCOMPARE_GE(kinds.size(), 15U);
    }

    void pruningKeepsWhatBodiesAndFunctionsUse()
    {
        const Ref<Model> model = after(modelOf(m_text), "prune {}");
        QCOMPARE(model->graph->nodes.size(), 5U);
        QCOMPARE(joined(model->graph->initializers, " ", std::mem_fn(&Tensor::name)), "w shape");
        QCOMPARE(model->functions.size(), 1U);
        QCOMPARE(model->graph->inputs.size(), 3U);
        QCOMPARE(after(model, "prune {}"), model);
    }

    void aCutKeepsOnlyTheInputsThatItNeeds()
    {
        const Ref<Model> model = modelOf(m_text);
        QCOMPARE(interfaceOf(after(model, "extract { output: 'f' }")),
                 "x float32[1,4] -> f float32[1,4]");
        QCOMPARE(interfaceOf(after(model, "extract { keep { query: 'choose' } }")),
                 "c bool[], h float32[1,4], f float32[1,4] -> b float32[1,4]");
        VERIFY_CONTAINS(refusal(model, "extract { input { name: 'f' } output: 'z' }"),
                        "no output depends on");
        const Ref<Model> halves =
            modelOf("g (float[4] x) => (float[2] y) { a, b = Split (x) y = Add (a, b) }");
        QCOMPARE(wiringOf(after(halves, "extract { input { name: 'a' } }")),
                 "a_unused, b = Split (x); y = Add (a, b)");
    }

    void aRenameFollowsEveryMentionButNoShadow()
    {
        onnx::ModelProto proto = parseModel(
            R"(g (float[1] old, bool c) => (float[1] y) { y, k = Loop ("", c, old) <body = b (int64 i, bool on, float[1] old) => (bool on2, float[1] n) { on2 = Identity (on) n = Neg (old) }>
            g = ai.onnx.preview.training.Gradient <xs = ["old"], y = "y"> (old) })");
        auto &annotation = *proto.mutable_graph()->add_quantization_annotation();
        annotation.set_tensor_name("old");
        annotation.add_quant_parameter_tensor_names()->set_value("old");
        proto.mutable_graph()
            ->mutable_node(0)
            ->add_device_configurations()
            ->add_sharding_spec()
            ->set_tensor_name("old");
        onnx::TrainingInfoProto &training = *proto.add_training_info();
        training.mutable_algorithm()->add_node()->add_input("old");
        training.add_update_binding()->set_key("old");
        const QString text = QString::fromStdString(must(readableText(
            *after(load(proto), "rename_value { from: 'old' to: 'new' }"), TextFormat::Textproto)));
        QCOMPARE(text.count("\"old\""), 2);
        QCOMPARE(text.count("\"new\""), 9);
        VERIFY_CONTAINS(refusal(modelOf(m_text), "rename_value { from: 'h' to: 'i' }"), "is taken");
    }

    void bypassingKeepsOutputNamesAndDropsPrivateConstants()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[2] x, float[2] w, float[2] k) => (float[2] y, double[2] z) <float[2] w = {1, 2}, float[2] k = {3, 4}> {
            alias = Identity (w) [a] t = Add (alias, x) [b] y = Mul (t, k) u = Sub (t, k) [c] z = Cast <to = 11> (u) })",
            8, 3);
        const Ref<Model> bypassed =
            after(after(model, "remove_nodes { target { query: 'a' } bypass: true }"),
                  "remove_nodes { target { query: 'name:?' } bypass: true }");
        QCOMPARE(wiringOf(bypassed), "y = Identity (x); z = Sub (x, k)");
        AnalysisCache analyses(model);
        QCOMPARE(interfaceOf(must(analyses.assessmentOf(bypassed, {})).corrected),
                 "x float32[2], k float32[2] -> y float32[2], z float32[2]");
    }

    void aCutAtARepeatedWeightLeavesNoDefault()
    {
        const Ref<Model> model = modelOf("g (float[2] x) => (float[2] y) <float[2] w = {1, 2}, "
                                         "float[2] w = {3, 4}> { y = Add (x, w) }");
        QVERIFY(after(model, "extract { input { name: 'w' } }")->graph->initializers.empty());
    }

    void aListOfInputsHasNoGaps()
    {
        const Ref<Model> clip =
            modelOf("g (float[2] x) => (float[2] y) <float top = {6}> { [n] y = Clip (x, , top) }");
        QCOMPARE(wiringOf(after(clip, "replace_operator { target { query: 'n' } op: 'Min' }")),
                 "y = Min (x, top)");
        VERIFY_CONTAINS(
            problemLines(
                assessmentOf(modelOf("g (float x) => (float y) { y = Min (x, , x) }")).problems),
            "left out");
    }

    void aBypassNeverTakesRandomValuesForConstants()
    {
        for (const std::string draw :
             {"Bernoulli (p)", "Dropout (p, half, yes)",
              "If (yes) <then_branch = t () => (float[2] a) { a = RandomUniformLike (p) }, "
              "else_branch = e () => (float[2] b) { b = Neg (p) }>"}) {
            const Ref<Model> model = modelOf(formatted(
                "g (float[2] x) => (float[2] y) <float[2] p = {{0.5, 0.5}}, float half = {{0.5}}, "
                "bool yes = {{1}}> {{ m = {} [mul] t = Mul (m, x) y = Neg (t) }}",
                draw));
            VERIFY_CONTAINS(
                wiringOf(after(model, "remove_nodes { target { query: 'mul' } bypass: true }")),
                "y = Neg (m)");
        }
    }

    void noRewriteBakesInADefault()
    {
        const Ref<Model> model = modelOf("g (float[1,3] x, int64[1] axes) => (float[1,1] y) "
                                         "<int64[1] axes = {1}> { [sum] y = ReduceSum (x, axes) }",
                                         13);
        QCOMPARE(parameterText(model, "sum", "axes"), "1");
        QCOMPARE(interfaceOf(edited(model, setEdit("sum", {"axes=-1"}))), interfaceOf(model));
        VERIFY_CONTAINS(
            refusal(model, "replace_operator { target { query: 'sum' } op: 'ReduceMax' }"),
            "default");
        VERIFY_CONTAINS(refusal(model, "set_version { opset: 11 }"), "cannot go");
        VERIFY_CONTAINS(refusal(modelOf("g (float[1,4] x, int64[3] s) => (float[1,2,2] y) "
                                        "<int64[3] s = {1, 2, 2}> { y = Reshape (x, s) }"),
                                "set_batch { size: '8' }"),
                        "default");
    }

    void indicesThatCountAcrossTheBatchBlockANewBatch()
    {
        const std::string body = "{ [pool] y, i = MaxPool <kernel_shape = [2]> (x) }";
        VERIFY_CONTAINS(
            refusal(modelOf("g (float[1,1,2] x) => (float[1,1,1] y, int64[1,1,1] i) " + body),
                    "set_batch { size: '2' }"),
            "pool");
        VERIFY_CONTAINS(interfaceOf(after(modelOf("g (float[1,1,2] x) => (float[1,1,1] y) " + body),
                                          "set_batch { size: '2' }")),
                        "x float32[2,1,2]");
    }

    void eachPartOfARecipeIsPinnedInTheModelThatItMeets()
    {
        const Edit both =
            editFrom("all { edit { remove_nodes { target { query: 'at:0' } bypass: true } } edit { "
                     "replace_operator { target { query: 'at:0' } op: 'Tanh' } } }");
        const Edit pinned =
            must(smith::apply(modelOf("g (float x) => (float y) { a = Relu (x) y = Abs (a) }"),
                              both))
                .replayable;
        QCOMPARE(wiringOf(edited(
                     modelOf("g (float x) => (float y) { n = Neg (x) a = Relu (n) y = Abs (a) }"),
                     pinned)),
                 "n = Neg (x); y = Tanh (n)");
    }

    void aNewOperatorKeepsTheParametersThatApply()
    {
        const Ref<Model> mean = modelOf("g (float[2,3] x) => (float[2] y) { [n] y = ReduceMean "
                                        "<axes = [1], keepdims = 0> (x) }",
                                        13);
        const Ref<Model> sum =
            after(mean, "replace_operator { target { query: 'n' } op: 'reducesum' }");
        QCOMPARE(wiringOf(sum), "y = ReduceSum (x, n_axes)");
        QCOMPARE(parameterText(sum, "n", "keepdims"), "0");
        const Ref<Model> back =
            after(sum, "replace_operator { target { query: 'n' } op: 'ReduceMax' }");
        QCOMPARE(parameterText(back, "n", "axes"), "1");
        QVERIFY(back->graph->initializers.empty());
        VERIFY_CONTAINS(refusal(mean, "replace_operator { target { query: 'n' } op: 'Gelu' }"),
                        "only from opset 20");
    }

    void rewiringSortsAndRefusesACycle()
    {
        const Ref<Model> model = modelOf(
            "g (float x) => (float y, float b) { [p] a = Neg (x) y = Abs (a) b = Exp (x) }");
        QCOMPARE(wiringOf(after(model, "rewire { target { query: 'p' } input: 'X' value: 'b' }")),
                 "b = Exp (x); a = Neg (b); y = Abs (a)");
        VERIFY_CONTAINS(refusal(model, "rewire { target { query: 'p' } input: '@0' value: 'y' }"),
                        "cycle");
    }

    void aCastAtAnOutputLeavesItsOtherReadersAlone()
    {
        const Ref<Model> model =
            after(after(modelOf("g (float x) => (float y, float z) { y = Neg (x) z = Abs (y) }"),
                        "cast_interface { name: 'y' type: 'fp16' }"),
                  "cast_interface { name: 'x' type: 'uint8' }");
        QCOMPARE(interfaceOf(model), "x uint8[] -> y float16[], z float32[]");
        QCOMPARE(wiringOf(model), "x_Cast = Cast (x); y_before_Cast = Neg (x_Cast); y = Cast "
                                  "(y_before_Cast); z = Abs (y_before_Cast)");
    }

    void repeatedNamesBecomeUnique()
    {
        const Ref<Model> model = after(
            modelOf(
                "g (float x) => (float c) { [n] a = Neg (x) [n] b = Neg (a) [n_2] c = Neg (b) }"),
            "name_nodes {}");
        QCOMPARE(joined(model->graph->nodes, " ", std::mem_fn(&Node::name)), "n n_3 n_2");
    }

    void aConstantThatHasTheNewBatchSizeByChanceBlocks()
    {
        const Ref<Model> model = modelOf("g (float[1,2] x) => (float[2,2] y) <float[2,2] c = {1, "
                                         "2, 3, 4}> { [culprit] y = Sub (x, c) }");
        VERIFY_CONTAINS(refusal(model, "set_batch { size: '2' }"), "culprit");
    }

    void otherSizesThatAreBakedInAreNotJustRelabelled()
    {
        const Ref<Model> model = modelOf("g (float[1,2,8] x) => (float[1,4,4] y) <int64[3] s = {1, "
                                         "4, 4}> { [culprit] y = Reshape (x, s) }");
        for (const char *type : {"[1,h,w]", "[1,8,2]"})
            VERIFY_CONTAINS(refusal(model, formatted("set_input {{ name: 'x' type: '{}' }}", type)),
                            "culprit");
        VERIFY_CONTAINS(
            interfaceOf(after(modelOf("g (float[1,2] x) => (float[1,2] y) { y = Neg (x) }"),
                              "set_input { name: 'x' type: '[1,w]' }")),
            "x float32[1,w]");
    }

    void aBypassGivesNoValueANameThatABodyHides()
    {
        const Ref<Model> model =
            modelOf(R"(g (float[1] x, int64 n, bool c) => (float[1] y, float[1] z) {
            a = Relu (x)
            z = Loop (n, c, x) <body = b (int64 i, bool k, float[1] y) => (bool k2, float[1] s) { k2 = Identity (k) [sum] s = Add (y, a) }>
            [last] y = Neg (a) })");
        const Ref<Model> bypassed =
            after(model, "remove_nodes { target { query: 'last' } bypass: true }");
        QCOMPARE(nodeAt(*bypassed, nodeNamed(bypassed, "sum")).input(1), "a");
    }

    void bypassingAZipMapMakesTheOutputATensor()
    {
        onnx::ModelProto proto = parseModel(
            R"(g (float[N,2] x) => (seq(map(int64, float)) y) { p = Neg (x) [zip] y = ai.onnx.ml.ZipMap <classlabels_int64s = [4, 5]> (p) })");
        proto.add_opset_import()->set_domain("ai.onnx.ml");
        proto.mutable_opset_import()->rbegin()->set_version(1);
        const Assessment result = assessmentOf(
            load(proto), editFrom("remove_nodes { target { query: 'zip' } bypass: true }"));
        QCOMPARE(problemLines(result.problems), "");
        VERIFY_CONTAINS(interfaceOf(result.corrected), "y float32[N,2]");
    }

    void aReplacedOperatorKeepsItsDefaultAxisAndItsOperands()
    {
        const Ref<Model> model = modelOf(
            "g (float[2,2] x) => (float[2,2] y) <float[2] scale = {1, 2}, float[2] bias = {3, 4}> "
            "{ [norm] n = LayerNormalization (x, scale, bias) [soft] y = Softmax (n) }");
        QCOMPARE(parameterText(
                     after(model, "replace_operator { target { query: 'soft' } op: 'ArgMax' }"),
                     "soft", "axis"),
                 "-1");
        QCOMPARE(
            parameterText(after(model, "replace_operator { target { query: 'norm' } op: 'Mul' }"),
                          "norm", "B"),
            "1, 2");
    }

    void anInsertedFactorLeavesAScalarAScalar()
    {
        const Ref<Model> model = modelOf("g (float x) => (float y) { y = Neg (x) }");
        QCOMPARE(
            inferredType(assessmentOf(model, editFrom("insert_node { op: 'Mul' after: 'x' "
                                                      "assignment { name: 'B' value: '2' } }")),
                         "y"),
            "float32[]");
    }

    void conversionsThatWouldChangeResultsAreRefused()
    {
        for (const auto &[from, to, node] :
             std::initializer_list<std::tuple<int, int, std::string>>{
                 {10, 11, "Resize (x, s)"},
                 {19, 18, R"(Pad <mode = "wrap"> (x, i))"},
                 {13, 11, "ReduceSum (x, i)"}}) {
            const Ref<Model> model = modelOf(
                formatted(
                    "g (float[1,4] x, float[2] s, int64[1] i = {{1}}) => (float[] y) {{ y = {} }}",
                    node),
                from);
            VERIFY_CONTAINS(refusal(model, formatted("set_version {{ opset: {} }}", to)),
                            "cannot go");
        }
    }

    void aRecordedPositionBecomesAnIdentity()
    {
        Edit edit = editFrom("replace_operator { target { query: 'at:0' } op: 'Tanh' }");
        pinPositions(*modelOf("g (float x) => (float y) { y = Relu (x) }"), edit);
        QVERIFY(
            !smith::apply(modelOf("g (float x) => (float y) { n = Neg (x) y = Abs (n) }"), edit));
        QCOMPARE(edited(modelOf("g (float x) => (float y) { n = Neg (x) y = Relu (n) }"), edit)
                     ->graph->nodes[1]
                     ->op(),
                 "Tanh");
    }

    void whatMixesSamplesBlocksANewBatchByName()
    {
        for (const std::string node :
             {"Reshape (x, flat)", "ReduceMean (x)", "Squeeze (x)", "Gather (x, zero)",
              "Softmax <axis = 0> (x)", "Concat <axis = 0> (x, x)", "Gemm <transA = 1> (x, x)",
              "GatherND (x, flat)", "custom.Mystery (x)",
              "MeanVarianceNormalization <axes = [0]> (x)"}) {
            const Ref<Model> model =
                modelOf(formatted("g (float[1,6] x) => (float[] y) <int64[2] flat = {{2, 3}}, "
                                  "int64 zero = {{0}}> {{ [culprit] y = {} }}",
                                  node));
            VERIFY_CONTAINS(refusal(model, "set_batch { size: 'N' }"), "culprit");
            VERIFY_CONTAINS(interfaceOf(after(model, "set_batch { size: 'N' force: true }")),
                            "x float32[N,6]");
        }
    }

    void anOpsetChangeKeepsFunctionsAndAllThatItDoesNotConvert()
    {
        onnx::ModelProto proto = parseModel(m_text);
        proto.mutable_graph()->mutable_node(0)->add_metadata_props()->set_key("kept");
        proto.mutable_graph()->mutable_node(0)->mutable_unknown_fields()->AddVarint(99, 1);
        *proto.mutable_graph()->add_initializer() = zeros("large", 999);
        const Ref<Model> converted = after(load(proto), "set_version { opset: 21 }");
        proto.set_ir_version(10);
        proto.mutable_opset_import(0)->set_version(21);
        for (onnx::FunctionProto &function : *proto.mutable_functions())
            function.mutable_opset_import(0)->set_version(21);
        QCOMPARE(bytesOf(converted), proto.SerializeAsString());
        VERIFY_CONTAINS(refusal(converted, "set_version { ir: 7 }"), "the function");
    }

    void aConversionKeepsNamesAndAddsNothingNeedless()
    {
        const Ref<Model> resized =
            after(modelOf("g (float[1,1,2,2] x) => (float[1,1,4,4] y) <float[4] s = {1, 1, 2, 2}> "
                          "{ [up] u = Upsample (x, s) y = Neg (u) }",
                          9),
                  "set_version { opset: 13 }");
        QCOMPARE(parameterText(resized, "up", "coordinate_transformation_mode"), "asymmetric");
        QCOMPARE(nodeAt(*resized, nodeNamed(resized, "up")).firstOutput(), "u");
        const Ref<Model> softmax = modelOf("g (float[2,2] x) => (float[4] y) <int64[1] s = {4}> { "
                                           "t = Softmax (x) y = Reshape (t, s) }",
                                           13);
        QCOMPARE(wiringOf(after(softmax, "set_version { opset: 12 }")), wiringOf(softmax));
    }

    void aRecipeCarriesItsImportsAndNamesItsVersion()
    {
        const Folder folder;
        must(writeTensorFile({must(parseTensorData("float32[4] fill 9", {}))}, folder / "w.npy",
                             {}));
        History history(modelOf(m_text));
        const Edit edit = editFrom(formatted("set_tensor {{ target {{ name: 'w' }} file: '{}' }}",
                                             (folder / "w.npy").string()));
        DocumentFolder own;
        history.add(must(
            own.copyImports(history.current(), must(smith::apply(history.current(), edit)), {})));
        folder.write("w.npy", "gone");
        must(writeRecipe(recordedEdits(history.stepsSinceOpening()), folder / "r.textproto", {}));
        QCOMPARE(bytesOf(edited(modelOf(m_text), editOf(must(readRecipe(folder / "r.textproto"))))),
                 bytesOf(history.current()));
        VERIFY_CONTAINS(errorOf(readRecipe(folder.write("later", "version: 2 novelty {}"))).message,
                        "later Onnxsmith");
        VERIFY_CONTAINS(errorOf(readRecipe(folder.write("bare", "edit { prune {} }"))).message,
                        "version: 1");
    }
};

REGISTER_SUITE(SurgeryTest)

} // namespace smith::test

#include "surgery_test.moc"
