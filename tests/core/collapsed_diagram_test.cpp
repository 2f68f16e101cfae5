// The diagram that leaves out plumbing and shows blocks.
#include "core/base/text.h"
#include "core/picture/diagram/arrangement.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "core/picture/diagram/folding.h"
#include "tests/support/models.h"
#include "tests/support/property.h"
#include "tests/support/random_model.h"

namespace smith::test {

class CollapsedDiagramTest : public QObject
{
    Q_OBJECT

    static Ref<Diagram> collapsed(const Ref<Model> &model,
                                  const absl::flat_hash_set<RecordId> &revealed = {})
    {
        return collapsedDiagram(std::make_shared<const Diagram>(buildDiagram(model, {})), revealed);
    }

    // Blocks stay folded.
    static std::string outline(const Diagram &diagram, Index group = 0)
    {
        return joined(diagram.groups[group].members, " ", [&](const Diagram::Member &member) {
            if (!member.isGroup) {
                const Diagram::Card &card = diagram.cards[member.index];
                return card.node != nullptr ? card.node->op()
                                            : std::string(diagram.values[card.ownValue].name);
            }
            const Diagram::Group &inner = diagram.groups[member.index];
            return inner.title() + (inner.kind == Diagram::Group::Kind::Block
                                        ? ""
                                        : "(" + outline(diagram, member.index) + ")");
        });
    }

private Q_SLOTS:
    void arithmeticOnSizesHasNoCardUntilItIsRevealed()
    {
        const Ref<Model> model =
            modelOf("g (float[N,4] x) => (y, n) <int64[1] k = {1}> { s = Shape (x) [more] t = "
                    "Concat <axis = 0> (s, k) r = Reshape (x, t) y = Exp (r) n = Size (y) }");
        const RecordId concat = nodeAt(*model, nodeNamed(model, "more")).id;
        const Ref<Diagram> diagram = collapsed(model);
        QCOMPARE(outline(*diagram), "x Reshape Exp Size y n");
        QCOMPARE(diagram->cards[diagram->cardOfNode.at(concat)].node->op(), "Reshape");
        QCOMPARE(outline(*collapsed(model, {concat})), "x Concat Reshape Exp Size y n");
    }

    void anExcerptLeavesOutTheSizesThatEnterIt()
    {
        const Ref<Model> model =
            modelOf("g (float[N,4] x) => (y) <int64[1] k = {1}> { s = Shape (x) [more] t = Concat "
                    "<axis = 0> (s, k) [shaping] y = Reshape (x, t) }");
        const auto excerpt = [&](const std::vector<NodePath> &nodes) {
            return outline(*collapsedDiagram(diagramOfNodes(model, nodes).value(), {}));
        };
        QCOMPARE(excerpt({nodeNamed(model, "more"), nodeNamed(model, "shaping")}), "x Reshape y");
        QCOMPARE(excerpt({nodeNamed(model, "more")}), "s Concat t");
    }

    void quantisationIsAMark()
    {
        const Ref<Diagram> diagram = collapsed(modelOf(
            "g (float[1,2] x) => (y) <float s = {1}, int8 z = {0}, uint8[2,2] w = {1, 2, 3, 4}> { "
            "q = QuantizeLinear (x, s, z) d = DequantizeLinear (q, s, z) v = DequantizeLinear (w, "
            "s) p = MatMul (d, v) r = QuantizeLinear (p, s, z) y = DequantizeLinear (r, s, z) }"));
        QCOMPARE(outline(*diagram), "x MatMul y");
        const Diagram::Indices &inputs = diagram->cards[1].inputs;
        QCOMPARE(diagram->values[inputs[0]].quantizedType, onnx::TensorProto::INT8);
        QCOMPARE(diagram->values[inputs[1]].quantizedType, onnx::TensorProto::UINT8);
        QVERIFY(diagram->hasWire(diagram->cards[2].inputs[0], 2));
    }

    void aBlockIsOneCardEvenIfAMaskIsCutToItsKeys()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[N,2,T,4] q, float[N,T,2,4] k, float[N,2,T,4] v, float[99] mask) => (y) <int64[1] zero = {0}> {
            t = Transpose <perm = [0, 2, 3, 1]> (k) n = Shape <start = 3> (t) m = Slice (mask, zero, n) p = MatMul (q, t) a = Add (p, m) w = Softmax (a) o = MatMul (w, v) s = Sigmoid (o) y = Mul (o, s) })");
        QCOMPARE(outline(*collapsed(model)), "q k v mask Attention SiLU y");
    }

    void whatOnlyPreparesAMaskIsOneGroup()
    {
        const Ref<Model> model = modelOf(R"(g (float[2] x, bool[2] pad_mask) => (y) {
            a = Not (pad_mask) b = Cast <to = 1> (a) c = Neg (b) d = Exp (c) e = Log (d)
            ["/a/Add"] h = Add (x, e) ["/a/Sin"] i = Sin (h) ["/b/Add"] j = Add (i, e) ["/b/Cos"] y = Cos (j) })");
        VERIFY_CONTAINS(outline(*collapsed(model)), "mask(Not Cast Neg Exp Log)");
    }

    void aCacheStandsBesideItsLayer()
    {
        const Ref<Model> model =
            modelOf(R"(g (float[2] x, float[2] past0, float[2] past1) => (y, present0, present1) {
            ["/a/Concat"] present0 = Concat <axis = 0> (past0, x) ["/a/Exp"] h = Exp (present0) ["/b/Concat"] present1 = Concat <axis = 0> (past1, h) ["/b/Sin"] y = Sin (present1) })");
        QCOMPARE(outline(*collapsed(model)),
                 "x a(past0 Concat present0 Exp) b(past1 Concat present1 Sin) y");
    }

    void anExcerptHasItsCacheBesideItAndItsQuantisedWeightsOnItsCards()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[2] x, float[2] past0, float[2] past1) => (y, present0, present1) <int8[2] q = {1, 2}, float s = {1}> {
            w = DequantizeLinear (q, s) [first] a = Mul (x, w) [second] present0 = Add (a, past0) [third] b = Exp (a) present1 = Add (b, past1) y = Sin (b) })");
        const std::array nodes{nodeNamed(model, "first"), nodeNamed(model, "second"),
                               nodeNamed(model, "third")};
        QCOMPARE(outline(*collapsedDiagram(diagramOfNodes(model, nodes).value(), {})),
                 "x Mul past0 Add present0 Exp b");
    }

    void aLongStretchThatOnlyMovesDataIsOneStep()
    {
        const auto withMoves = [](int count) {
            std::string nodes = R"(["/m/Exp"] h0 = Exp (x) )";
            for (int move = 0; move < count; ++move)
                nodes += formatted(
                    R"(["/m/Shape{0}"] s{0} = Shape (h{0}) ["/m/Reshape{0}"] h{1} = Reshape (h{0}, s{0}) )",
                    move, move + 1);
            return collapsed(
                modelOf(formatted("g (float[N] x) => (y) {{ {} y = Sin (h{}) }}", nodes, count)));
        };
        QVERIFY(!outline(*withMoves(6)).contains("rearrange"));
        const Ref<Diagram> diagram = withMoves(7);
        VERIFY_CONTAINS(outline(*diagram), "x m(Exp rearrange(Reshape Reshape ");
        QCOMPARE(moduleGroups(*diagram).size() + 1, diagram->groups.size());
    }

    void layersWithoutNamesAreFoundByTheirStructure()
    {
        std::string nodes = "h0 = Abs (x) ";
        for (int layer = 0; layer < 12; ++layer)
            nodes += formatted("a{0} = MatMul (h{0}, h{0}) b{0} = Relu (a{0}) c{0} = Exp (b{0}) "
                               "h{1} = Add (c{0}, h{0}) ",
                               layer, layer + 1);
        const Ref<Diagram> diagram =
            collapsed(modelOf("g (float[2,2] x) => (y) { " + nodes + "y = Neg (h12) }"));
        VERIFY_CONTAINS(outline(*diagram),
                        "x Abs MatMul, Add, Exp ×12(MatMul, Add, Exp(MatMul Relu Exp Add) ");
    }

    void eachNodeOfARandomModelHasAPlace()
    {
        const std::string failure = counterexample(60, [] {
            const Ref<Model> model = load(randomModel());
            const Ref<Diagram> diagram = collapsed(model);
            for (const Ref<Node> &node : model->graph->nodes)
                REQUIRE(diagram->cardOfNode.at(node->id) < diagram->cards.size());
            const Arrangement placed = arrange(
                *diagram, allGroups(*diagram), Flow::TopDown,
                [](Diagram::Member) { return QSizeF(80, 30); }, [](Index) { return 40.0; });
            REQUIRE(placed.boxes.size() == diagram->cards.size());
            for (Index card = 0; card < diagram->cards.size(); ++card) {
                for (const Index value : diagram->cards[card].inputs)
                    REQUIRE(value == noIndex || diagram->values[value].constant ||
                            diagram->values[value].isHidden || diagram->hasWire(value, card));
            }
        });
        QVERIFY2(failure.empty(), failure.c_str());
    }
};

REGISTER_SUITE(CollapsedDiagramTest)

} // namespace smith::test

#include "collapsed_diagram_test.moc"
