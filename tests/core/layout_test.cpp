#include "core/base/text.h"
#include "core/picture/diagram/arrangement.h"
#include "tests/support/models.h"
#include "tests/support/property.h"

namespace smith::test {

class LayoutTest : public QObject
{
    Q_OBJECT

    static Arrangement arranged(const Diagram &diagram, const OpenGroups &open,
                                Flow flow = Flow::TopDown)
    {
        return arrange(
            diagram, open, flow,
            [](Diagram::Member member) {
                return QSizeF(60 + (member.index * 37 % 120), 28 + (member.index * 17 % 50));
            },
            [](Index) { return 70.0; });
    }

    static QRectF rectOf(const Diagram &diagram, const Arrangement &placed,
                         const std::string &output)
    {
        const RecordId id = nodeAt(*diagram.model, nodeNamed(diagram.model, "out:" + output)).id;
        return placed.boxes[placed.boxOfCard[diagram.cardOfNode.at(id)]].rect;
    }

    static std::string namesOf(const Diagram &diagram, Index group)
    {
        return joined(diagram.groups[group].members, " ", [&](const Diagram::Member &member) {
            if (member.isGroup)
                return diagram.groups[member.index].name + "(" + namesOf(diagram, member.index) +
                       ")";
            return diagram.cards[member.index].node != nullptr
                       ? diagram.cards[member.index].node->op()
                       : "·";
        });
    }

    // With interleaved modules, values that many read, and now and then a cycle.
    static Ref<Model> randomModel()
    {
        onnx::ModelProto proto = parseModel("g (float[2] v0, float[2] spare) => (float[2] v1) { }");
        const std::size_t count = pickBelow(90) + 1;
        const bool hasModules = pickBelow(4) != 0;
        const bool hasSizes = pickBelow(3) == 0;
        std::string module;
        for (std::size_t index = 1; index <= count; ++index) {
            onnx::NodeProto &node = *proto.mutable_graph()->add_node();
            if (hasModules && pickBelow(4) == 0)
                module = formatted("/m{}/{}", pickBelow(4),
                                   pickBelow(2) == 0 ? "" : formatted("n{}/", pickBelow(3)));
            node.set_name(module + "op");
            node.set_op_type(std::array{"Add", "Sub", "Shape"}[pickBelow(hasSizes ? 3 : 2)]);
            node.add_output(formatted("v{}", index));
            for (std::size_t inputs = pickBelow(4); inputs > 0; --inputs) {
                const std::size_t near = index - 1 - pickBelow(std::min<std::size_t>(index, 3));
                node.add_input(formatted(
                    "v{}",
                    pickBelow(4) != 0 ? near : pickBelow(pickBelow(20) == 0 ? count : index)));
            }
        }
        proto.mutable_graph()->mutable_output(0)->set_name(formatted("v{}", count));
        return load(proto);
    }

    static bool isNear(QPointF a, QPointF b) { return (a - b).manhattanLength() < 0.05; }

    // Follows the value's wires from its producer's box to the reader's.
    static bool isWired(const Arrangement &placed, Index from, Index to)
    {
        std::vector<std::pair<QPointF, Index>> reached;
        for (const Arrangement::Outlet &outlet : placed.outlets) {
            if (outlet.box == from)
                reached.emplace_back(outlet.point, outlet.value);
        }
        std::vector<bool> isUsed(placed.wires.size());
        for (std::size_t next = 0; next < reached.size(); ++next) {
            const auto [point, value] = reached[next];
            for (std::size_t index = 0; index < placed.wires.size(); ++index) {
                const Arrangement::Wire &wire = placed.wires[index];
                if (isUsed[index] || wire.value != value || !isNear(wire.from, point))
                    continue;
                if (wire.arrowAt == to)
                    return placed.boxes[to].rect.adjusted(-1, -1, 1, 1).contains(wire.to);
                isUsed[index] = true;
                reached.emplace_back(wire.to, value);
                // A trunk's branches leave from along it.
                for (const Arrangement::Wire &branch : placed.wires) {
                    if (branch.value == value &&
                        QRectF(wire.from, wire.to)
                            .normalized()
                            .adjusted(-0.05, -0.05, 0.05, 0.05)
                            .contains(branch.from) &&
                        std::min(std::abs(wire.from.x() - wire.to.x()),
                                 std::abs(wire.from.y() - wire.to.y())) < 0.05)
                        reached.emplace_back(branch.from, value);
                }
            }
        }
        return false;
    }

private Q_SLOTS:
    void randomGraphsHaveNoOverlapsNoWireThroughACardAndEveryConnection()
    {
        QCOMPARE(counterexample(
                     300,
                     [] {
                         const Diagram diagram = buildDiagram(randomModel(), {});
                         OpenGroups open;
                         for (const Diagram::Group &group : diagram.groups) {
                             if (pickBelow(4) != 0)
                                 open.insert(group.key);
                         }
                         const Flow flow = pickBelow(2) == 0 ? Flow::TopDown : Flow::LeftRight;
                         const Arrangement placed = arranged(diagram, open, flow);
                         REQUIRE(std::ranges::equal(
                             placed.boxes,
                             arranged(buildDiagram(diagram.model, {}), open, flow).boxes, {},
                             &Arrangement::Box::rect, &Arrangement::Box::rect));
                         for (const Arrangement::Box &box : placed.boxes) {
                             const QRectF inside = box.rect.adjusted(0.1, 0.1, -0.1, -0.1);
                             const Index first = box.member.isGroup
                                                     ? diagram.groups[box.member.index].first
                                                     : box.member.index;
                             for (const Arrangement::Box &other : placed.boxes)
                                 REQUIRE((&other == &box || !other.rect.intersects(inside)));
                             // A wire stays within the rectangle of its ends.
                             for (const Arrangement::Wire &wire : placed.wires)
                                 REQUIRE(!QRectF(wire.from, wire.to)
                                              .normalized()
                                              .adjusted(-0.01, -0.01, 0.01, 0.01)
                                              .intersects(inside));
                             for (const Arrangement::Box &frame : placed.frames) {
                                 const Diagram::Group &group = diagram.groups[frame.member.index];
                                 REQUIRE((first >= group.first && first < group.end
                                              ? frame.rect.contains(inside)
                                              : !frame.rect.intersects(inside)));
                             }
                         }
                         for (const Diagram::Value &value : diagram.values) {
                             for (const Index reader : value.readers) {
                                 if (value.producer < reader &&
                                     placed.boxOfCard[value.producer] != placed.boxOfCard[reader])
                                     REQUIRE(isWired(placed, placed.boxOfCard[value.producer],
                                                     placed.boxOfCard[reader]));
                             }
                         }
                     }),
                 "");
    }

    void groupingNeverTurnsAWireAround()
    {
        QCOMPARE(counterexample(
                     300,
                     [] {
                         const Diagram diagram = buildDiagram(randomModel(), {});
                         const auto runsForward = [&](auto placeOf) {
                             return std::ranges::all_of(
                                 diagram.values, [&](const Diagram::Value &value) {
                                     return std::ranges::all_of(value.readers, [&](Index reader) {
                                         return diagram.cards[value.producer].node == nullptr ||
                                                diagram.cards[reader].node == nullptr ||
                                                placeOf(value.producer) < placeOf(reader);
                                     });
                                 });
                         };
                         REQUIRE(diagram.cardOfNode.size() == diagram.model->graph->nodes.size());
                         REQUIRE((!runsForward([&](Index card) {
                             return diagram.cards[card].position;
                         }) || runsForward(std::identity())));
                     }),
                 "");
    }

    void aChainIsStraightThroughGroupsAndBesideASkipConnection()
    {
        const Diagram diagram = buildDiagram(modelOf(R"(g (float[2] x) => (float[2] y) {
            ["/a/Relu"] p = Relu (x) ["/a/b/Neg"] q = Neg (p) ["/a/b/Exp"] r = Exp (q) ["/a/Add"] s = Add (p, r) t = Relu (s) y = Sub (t, s) })"),
                                             {});
        const Arrangement placed = arranged(diagram, allGroups(diagram));
        for (const Arrangement::Box &box : placed.boxes)
            QCOMPARE(box.rect.center().x(), placed.boxes.front().rect.center().x());
    }

    void aChainIsStraightWhereSideCalculationsJoinIt()
    {
        const Diagram diagram =
            buildDiagram(modelOf(R"(g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> {
            p = Relu (x) q = Add (p, p) a = Neg (w) r = Sub (q, a) b = Neg (w) c = Exp (b) y = Sub (r, c) })"),
                         {});
        const Arrangement placed = arranged(diagram, {});
        for (const char *output : {"r", "y"})
            QCOMPARE(rectOf(diagram, placed, output).center().x(),
                     rectOf(diagram, placed, "q").center().x());
    }

    void branchesStandInInputOrderBetweenTheirForkAndTheirJoin()
    {
        const Diagram diagram = buildDiagram(modelOf(R"(g (float[2] x) => (float[] y) {
            f = Relu (x) a = Neg (f) b = Exp (f) c = Abs (f) y = Concat <axis = 0> (c, a, b) })"),
                                             {});
        const Arrangement placed = arranged(diagram, {});
        const auto x = [&](const char *output) {
            return rectOf(diagram, placed, output).center().x();
        };
        QVERIFY(x("c") < x("a") && x("a") < x("b"));
        QCOMPARE(x("f"), x("a"));
        QCOMPARE(x("y"), x("a"));
    }

    void aValueThatEveryLayerReadsIsOneTrunk()
    {
        std::string body = "h0 = Relu (x) ";
        for (int layer = 1; layer <= 50; ++layer)
            body += formatted("h{} = Sub (h{}, mask) ", layer, layer - 1);
        const Diagram diagram = buildDiagram(
            modelOf("g (float[2] x, float[2] mask) => (float[2] h50) { " + body + "}"), {});
        const Arrangement placed = arranged(diagram, {});
        const auto isLongRun = [&](const Arrangement::Wire &wire) {
            return diagram.values[wire.value].name == "mask" && wire.to.y() - wire.from.y() > 150;
        };
        QCOMPARE(std::ranges::count_if(placed.wires, isLongRun), 1);
    }

    void constantsFoldIntoTheirReadersAndLikeBlocksIntoARun()
    {
        std::string body = "alias = Identity (w) k = Constant <value_float = 1.0> () ";
        for (int layer = 0; layer < 3; ++layer)
            body += formatted(
                R"(["/layers.{0}/Mul"] m{0} = Mul (h{0}, alias) ["/layers.{0}/Add"] h{1} = Add (m{0}, k) )",
                layer, layer + 1);
        const Diagram diagram =
            buildDiagram(modelOf("g (float[2] h0) => (float[2] y) <float[2] w = {1, 2}> { " + body +
                                 R"(["/Neg"] y = Neg (h3) })"),
                         {});
        QCOMPARE(namesOf(diagram, 0),
                 "· layers ×3(layers.0(Mul Add) layers.1(Mul Add) layers.2(Mul Add)) Neg ·");
        QCOMPARE(findGroups(diagram, "layers").size(), 1U);
        QCOMPARE(findGroups(diagram, "layers.?").size(), 3U);
    }

    void onlyIdenticalBlocksMakeARunThoughTheFirstMayComputeMore()
    {
        const auto runsOf = [](const std::vector<std::string> &tails) {
            std::string body;
            for (const auto &[layer, tail] : tails | std::views::enumerate)
                body +=
                    formatted(
                        R"(["/l.{0}/MatMul"] m{0} = MatMul (h{0}, w) ["/l.{0}/Tail"] h{1} = {2} (m{0}) )",
                        layer, layer + 1, tail) +
                    (layer == 0 ? R"(["/l.0/Abs"] shared = Abs (h0) )" : "");
            const Diagram diagram =
                buildDiagram(modelOf("g (float[3] h0) => (float[3] h3) <float[3,3] w = {1, 2, 3, "
                                     "4, 5, 6, 7, 8, 9}> { " +
                                     body + R"(["/Neg"] y = Neg (h3) })"),
                             {});
            return joined(findGroups(diagram, "l"), " ",
                          [&](Index group) { return diagram.groups[group].name; });
        };
        QCOMPARE(runsOf({"Relu", "Relu", "Relu"}), "l ×3");
        QCOMPARE(runsOf({"Relu", "Tanh", "Exp"}), "");
        QCOMPARE(runsOf({"Elu <alpha = 2.0>", "Elu <alpha = 2.0>", "Elu <alpha = 3.0>"}), "l ×2");
    }

    void theOpenBlocksOfARunStandAboveOneAnother()
    {
        std::string body;
        for (int layer = 0; layer < 6; ++layer)
            body += formatted(
                R"(["/l.{0}/a"] a{0} = Neg (h{0}) ["/l.{0}/b"] b{0} = Exp (mask) ["/l.{0}/c"] h{1} = Sub (a{0}, b{0}) )",
                layer, layer + 1);
        const Diagram diagram = buildDiagram(
            modelOf("g (float[2] h0, float[2] mask) => (float[2] h6) { " + body + "}"), {});
        const Arrangement placed = arrange(
            diagram, allGroups(diagram), Flow::TopDown,
            [](Diagram::Member) { return QSizeF(90, 30); }, [](Index) { return 70.0; });
        QCOMPARE(placed.frames.size(), 7U);
        for (const Arrangement::Box &frame : placed.frames | std::views::drop(1))
            QCOMPARE(frame.rect.left(), placed.frames.back().rect.left());
    }

    void aValueThatABranchReturnsDirectlyIsWiredToItsIf()
    {
        const Diagram diagram =
            buildDiagram(modelOf(R"(g (float[2] x, bool c) => (float[2] y) { r = Relu (x)
            y = If (c) <then_branch = a () => (float[2] r) { }, else_branch = b () => (float[2] r) { }> })"),
                         {});
        QCOMPARE(std::ranges::find(diagram.values, "r", &Diagram::Value::name)->readers.size(), 1U);
    }

    void aLargeGraphWithoutModulesOpensAsAFewSectionsCutBetweenBlocks()
    {
        std::string body;
        for (int block = 0; block < 2000; ++block)
            body += formatted("a{0} = Neg (h{0}) b{0} = Exp (a{0}) h{1} = Add (h{0}, b{0}) ", block,
                              block + 1);
        const Diagram diagram =
            buildDiagram(modelOf("g (float[2] h0) => (float[2] h2000) { " + body + "}"), {});
        const Arrangement placed = arranged(diagram, initialGroups(diagram));
        QVERIFY(placed.boxes.size() > 4 && placed.boxes.size() < 20);
        for (const Diagram::Group &group : diagram.groups | std::views::drop(1))
            QCOMPARE(diagram.cards[group.end - 1].node->op(), "Add");
    }

    void everyGraphOfTheBackendModelsHasADiagramWithAllItsNodes()
    {
        for (const Path &path : backendModels()) {
            const Ref<Model> model = must(openModel(path)).model;
            forEachGraph(*model, [&](const GraphPath &graphPath, const Graph &graph) {
                const Diagram diagram = buildDiagram(model, graphPath);
                QCOMPARE(diagram.cardOfNode.size(), graph.nodes.size());
                QCOMPARE(arranged(diagram, allGroups(diagram)).boxes.size(), diagram.cards.size());
            });
        }
    }
};

REGISTER_SUITE(LayoutTest)

} // namespace smith::test

#include "layout_test.moc"
