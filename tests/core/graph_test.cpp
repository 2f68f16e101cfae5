// The index, the editor and adopt, by themselves.
#include "core/base/text.h"
#include "core/io/save.h"
#include "core/model/graph/adopt.h"
#include "core/model/graph/topological_order.h"
#include "tests/support/models.h"

namespace smith::test {

class GraphTest : public QObject
{
    Q_OBJECT

    const std::string m_text =
        R"(g (float[2] x, bool c) => (float[2] y) <float[2] w = {1, 2}, float[2] h> {
        [act] h = Relu (x)
        [choose] b = If (c) <then_branch = t () => (float[2] a) { [inner] a = Add (h, w) },
                             else_branch = e () => (float[2] n) <float[2] w2 = {3, 4}> { [other] n = Mul (h, w2) }>
        [last] y = Neg (b) })";

    static ValueId valueNamed(const GraphIndex &index, std::string_view name)
    {
        return index.find(index.mainGraph(), name);
    }
    static NodeId nodeIn(const GraphEditor &editor, const std::string &query)
    {
        return editor.nodeAt(nodeNamed(editor.snapshot(), query));
    }
    static std::string namesOf(const GraphIndex &index, const auto &values)
    {
        return joined(values, " ", [&](ValueId value) { return index.name(value); });
    }
    static std::string operatorsOf(const Model &model)
    {
        return joined(model.graph->nodes, " ", std::mem_fn(&Node::op));
    }

    // Adds the guest's nodes to the host, reading the host's `x`, and makes the guest's `y` an
    // output.
    static Result<Ref<Model>> withGuest(const Ref<Model> &host, const Ref<Model> &guest)
    {
        GraphEditor editor(host);
        const GraphIndex source(*guest);
        ValueMap values{{valueNamed(source, "x"), valueNamed(editor, "x")}};
        TRY(adopt(editor, {editor.mainGraph()}, source, source.nodes(source.mainGraph()), values));
        TRY_ASSIGN(const Committed committed, editor.commit());
        return committed.model;
    }

private Q_SLOTS:
    void aValueIsReadInSubgraphsButNotWhereItIsHidden()
    {
        const Ref<Model> model =
            modelOf(R"(g (float x, int64 n, bool c) => (float y) { h = Relu (x) k = Abs (x)
            y = Loop (n, c, h) <body = b (int64 i, bool on, float h) => (bool on2, float s) { on2 = Identity (on) s = Add (h, k) }> })");
        const GraphIndex index(*model);
        QCOMPARE(index.uses(valueNamed(index, "h")).size(), 1U);
        QCOMPARE(index.label(index.uses(valueNamed(index, "k")).at(0).node), "out:s");
        QCOMPARE(namesOf(index, index.captures(index.producer(valueNamed(index, "y")))), "k");
        QVERIFY(!valueNamed(index, "s"));
    }

    void constancy_data()
    {
        QTest::addColumn<QByteArray>("nodes");
        QTest::addColumn<int>("expected");
        const auto add = [](const char *name, const char *nodes, Constancy expected) {
            QTest::newRow(name) << QByteArray(nodes) << static_cast<int>(expected);
        };
        using enum Constancy;
        // clang-format off
        add("weights", "y = Add (w, w)", Constant);
        add("input", "y = Add (w, x)", Varying);
        add("default", "y = Add (w, d)", Presumed);
        add("unknown operator", "y = custom.Mystery (w)", Presumed);
        add("Bernoulli", "y = Bernoulli (w)", Varying);
        add("after noise", "r = RandomNormal <shape = [1]> () y = Neg (r)", Varying);
        add("plain Dropout", "y = Dropout (w, w, no)", Constant);
        add("training Dropout", "y = Dropout (w, w, yes)", Varying);
        add("branch", "y = If (yes) <then_branch = t () => (float a) { a = Neg (w) }, else_branch = e () => (float b) { b = Abs (w) }>", Constant);
        add("branch that draws", "y = If (yes) <then_branch = t () => (float a) { a = Bernoulli (w) }, else_branch = e () => (float b) { b = Abs (w) }>", Varying);
        add("branch that captures", "y = If (yes) <then_branch = t () => (float a) { a = Neg (x) }, else_branch = e () => (float b) { b = Abs (w) }>", Varying);
        add("function", "y = custom.Calm (w)", Constant);
        add("function that draws", "y = custom.Outer (w)", Varying);
        // clang-format on
    }

    void constancy()
    {
        QFETCH(const QByteArray, nodes);
        QFETCH(const int, expected);
        const std::string header = R"(<domain: "custom", opset_import: ["": 17, "custom": 1]>)";
        const Ref<Model> model =
            modelOf(formatted("g (float x, float d) => (float y) <float w = {{0.5}}, float d = "
                              "{{1}}, bool yes = {{1}}, bool no = {{0}}> {{ {1} }}"
                              "{0} Calm (p) => (q) {{ q = Neg (p) }} {0} Outer (p) => (q) {{ q = "
                              "custom.Noisy (p) }} {0} Noisy (p) => (q) {{ q = Bernoulli (p) }}",
                              header, nodes.toStdString()));
        const GraphIndex index(*model);
        QCOMPARE(static_cast<int>(index.constancy(valueNamed(index, "y"))), expected);
    }

    void anEditorThatChangesNothingGivesItsSnapshotBack()
    {
        const Ref<Model> model = modelOf(m_text);
        GraphEditor editor(model);
        editor.setInput(nodeIn(editor, "act"), 0, valueNamed(editor, "x"));
        QVERIFY(editor.sortTopologically(editor.mainGraph()).isFileOrder);
        QCOMPARE(must(editor.commit()).model, model);
    }

    void aCommitRecordsWhatChangedAndSharesTheRest()
    {
        const Ref<Model> model = modelOf(m_text);
        const auto idOf = [&](const std::string &name) {
            return nodeAt(*model, nodeNamed(model, name)).id;
        };
        GraphEditor editor(model);
        const NodeId old = nodeIn(editor, "act");
        const NodeId made = editor.create(editor.before(old), {"Tanh", editor.inputs(old), "h"});
        editor.replaceAllUses(editor.output(old), editor.output(made));
        editor.erase(old);
        const auto [after, changes] = must(editor.commit());

        QCOMPARE(operatorsOf(*after), "Tanh If Neg");
        QCOMPARE(checkerComplaint(after), "");
        QCOMPARE(changes.created, std::vector{after->graph->nodes[0]->id});
        QCOMPARE(changes.erased, std::vector{idOf("act")});
        QVERIFY(std::ranges::is_permutation(
            changes.rewired, std::vector{idOf("inner"), idOf("other"), idOf("choose")}));
        QCOMPARE(after->graph->nodes[2], model->graph->nodes[2]);
        QVERIFY(after->graph->valueInfos.empty());
    }

    void onlyConstantsThatLostTheirLastReaderAreSwept()
    {
        GraphEditor editor(modelOf(
            R"(g (float x, float d) => (float y) <float w = {1}, float idle = {2}, float d = {3}> {
            t = Neg (w) r = Bernoulli (x) [sum] y = Sum (x, t, d, r) })"));
        editor.update(nodeIn(editor, "sum"), [](Node &node) {
            node.mutableProto().mutable_input()->DeleteSubrange(1, 3);
        });
        const Ref<Model> after = must(editor.commit()).model;
        QCOMPARE(operatorsOf(*after), "Bernoulli Sum");
        QCOMPARE(joined(after->graph->initializers, " ", std::mem_fn(&Tensor::name)), "idle d");
    }

    void aNodeInTheWrongPlaceIsSortedAndACycleIsRefused()
    {
        const Ref<Model> model = modelOf(m_text);
        GraphEditor editor(model);
        const NodeId late =
            editor.create({editor.mainGraph()}, {"Abs", {valueNamed(editor, "x")}, "late"});
        editor.setInput(nodeIn(editor, "inner"), 1, editor.output(late));
        QCOMPARE(operatorsOf(*must(editor.commit()).model), "Relu Abs If Neg");

        GraphEditor cyclic(model);
        cyclic.setInput(nodeIn(cyclic, "inner"), 1, valueNamed(cyclic, "y"));
        VERIFY_CONTAINS(errorOf(cyclic.commit()).message, "cycle");
    }

    void aValueThatTrainingReadsCannotGo()
    {
        onnx::ModelProto proto = parseModel(m_text);
        proto.add_training_info()->mutable_algorithm()->add_node()->add_input("h");
        GraphEditor editor(load(proto));
        editor.replaceAllUses(valueNamed(editor, "h"), valueNamed(editor, "x"));
        editor.erase(nodeIn(editor, "act"));
        VERIFY_CONTAINS(errorOf(editor.commit()).message, "training");
    }

    void equalConstantsOfOneEditAreOneUntilOneIsChanged()
    {
        const Ref<Model> model = modelOf("g (float x) => (float y) { a = Elu (x) y = Elu (a) }");
        const Ref<Model> clipped = edited(
            model,
            editFrom(
                "replace_operator { target { query: 'op:Elu' } op: 'Clip' assignment { name: 'min' "
                "value: '1' } "
                "assignment { name: 'min' value: '2' } assignment { name: 'max' value: '1' } }"));
        QCOMPARE(parameterText(clipped, "out:a", "min") + parameterText(clipped, "out:y", "min") +
                     parameterText(clipped, "out:y", "max"),
                 "221");
        QCOMPARE(clipped->graph->nodes[0]->input(2), clipped->graph->nodes[1]->input(2));
    }

    void freshNamesAvoidThoseOfSubgraphs()
    {
        GraphEditor editor(modelOf(m_text));
        const std::set<std::string> names{"w2", "a", editor.freshValueName("w2"),
                                          editor.freshValueName("w2"), editor.freshValueName("a")};
        QCOMPARE(names.size(), 5U);
    }

    void aRecordOfAnotherModelIsSavedWithItsOwnBytes()
    {
        const Ref<Model> host = modelOf("g (float x) => (float y) { [mine] y = Neg (x) }");
        const Ref<Model> guest =
            modelOf("g (float x) => (float y) { [theirs] y = LeakyRelu <alpha = 0.25> (x) }");
        const Ref<Model> mixed = changedCopy(*host, [&](Model &model) {
            model.graph =
                changedCopy(*model.graph, [&](Graph &graph) { graph.nodes = guest->graph->nodes; });
        });
        QCOMPARE(protoOf(mixed).graph().node(0).SerializeAsString(),
                 protoOf(guest).graph().node(0).SerializeAsString());
    }

    void adoptedWeightsStayApartFromThoseInAFileOfTheSameName()
    {
        const Folder folder;
        folder.write("a/w.bin", "AAAAAAAA");
        folder.write("b/w.bin", "BBBBBBBB");
        const OpenedModel host = must(openModel(folder.write("a/m.onnx", externalModel("w.bin"))));
        const OpenedModel guest = must(openModel(folder.write("b/m.onnx", externalModel("w.bin"))));
        folder.write("out/keep", "");
        must(saveModel(must(withGuest(host.model, guest.model)), host.storage,
                       folder / "out/m.onnx", {}, {}));

        const Ref<Model> saved = must(openModel(folder / "out/m.onnx")).model;
        QCOMPARE(saved->graph->initializers.size(), 2U);
        QCOMPARE(must(readTensorValues(*saved->graph->initializers[0])),
                 must(readTensorValues(*host.model->graph->initializers[0])));
        QCOMPARE(must(readTensorValues(*saved->graph->initializers[1])),
                 must(readTensorValues(*guest.model->graph->initializers[0])));
    }

    void adoptingRefusesAnOpenReadAndAnOperatorThatChangedItsMeaning()
    {
        const Ref<Model> host = modelOf("g (float[2,2,2] x) => (float[2,2,2] y) { y = Neg (x) }");
        VERIFY_CONTAINS(
            errorOf(withGuest(
                        host,
                        modelOf("g (float x, float second) => (float y) { y = Add (x, second) }")))
                .message,
            "second");
        VERIFY_CONTAINS(
            errorOf(withGuest(host, modelOf("g (float x) => (float y) { y = Softmax (x) }", 11)))
                .message,
            "Softmax");
    }
};

REGISTER_SUITE(GraphTest)

} // namespace smith::test

#include "graph_test.moc"
