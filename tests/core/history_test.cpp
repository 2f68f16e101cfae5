#include "core/base/text.h"
#include "core/model/scope.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/history/history.h"
#include "tests/support/models.h"
#include "tests/support/property.h"

namespace smith::test {

class HistoryTest : public QObject
{
    Q_OBJECT

    const std::string m_text =
        R"(g (float[8] x, bool c) => (float[?] y) <int64[1] s = {0}, int64[1] e = {3}> {
        [a] p = Slice (x, s, e) [b] q = Slice (p, s, e) [elu] r = Elu <alpha = 2.0> (q) [call] t = custom.F (r)
        y = If (c) <then_branch = t () => (float[?] u) { [inner] u = Slice (t, s, e) },
                    else_branch = f () => (float[?] v) { [clip] v = Clip (x) }> }
        <domain: "custom", opset_import: ["" : 17]>
        F (i) => (o) { k = Constant <value_ints = [1]> () [body] o = Slice (i, k, k) })";

    static Edit randomEdit()
    {
        const std::vector<std::string> slices{"a", "b", "inner", "body", "op:Slice"};
        const std::string number = std::to_string(pickBelow(4) + 1);
        const std::string &slice = slices[pickBelow(slices.size())];
        const std::vector<Edit> edits{setEdit(slice, {"ends=" + number}),
                                      setEdit(slice, {"steps=" + number, "starts=" + number}),
                                      unsetEdit(slice, "steps"),
                                      setEdit("elu", {"alpha=" + number}),
                                      unsetEdit("elu", "alpha"),
                                      setEdit("clip", {"max=" + number}),
                                      unsetEdit("clip", "max"),
                                      metadataEdit(number, slice),
                                      setEdit(slice, {"ends=1", "starts=bad"})};
        return edits[pickBelow(edits.size())];
    }

private Q_SLOTS:
    void randomEditsKeepTheModelValidAndUndoGivesTheOriginalBytes()
    {
        const std::string original = parseModel(m_text).SerializeAsString();
        QCOMPARE(counterexample(150,
                                [&] {
                                    History history(load(original));
                                    std::vector<std::string> states{original};
                                    for (std::size_t count = pickBelow(14); count > 0; --count) {
                                        if (pickBelow(5) == 0)
                                            history.moveTo(pickBelow(history.steps().size()));
                                        const Edit edit = randomEdit();
                                        // The same edit on a fresh reading must give the same file.
                                        const auto expected =
                                            smith::apply(load(states[history.position()]), edit);
                                        REQUIRE(history.apply(edit).has_value() ==
                                                expected.has_value());
                                        states.resize(history.steps().size());
                                        if (expected)
                                            states[history.position()] = bytesOf(expected->model);
                                        REQUIRE(checkerComplaint(history.current()).empty());
                                    }
                                    for (std::size_t position = states.size(); position-- > 0;) {
                                        history.moveTo(position);
                                        REQUIRE(bytesOf(history.current()) == states[position]);
                                    }
                                    REQUIRE(bytesOf(history.current()) == original);
                                }),
                 "");
    }

    void theModifiedMarkFollowsUndoAcrossASave()
    {
        History history(modelOf(m_text));
        must(history.apply(setEdit("elu", {"alpha=2"})));
        QCOMPARE(history.steps().size(), 1U);
        must(history.apply(setEdit("elu", {"alpha=3"})));
        QCOMPARE(history.steps().back().summary, "elu: alpha 2 → 3");
        history.markSaved(history.current());
        QVERIFY(!history.isModified() && history.editedNodes().empty());
        history.moveTo(0);
        QVERIFY(history.isModified() && !history.stepsSinceSave());
        QCOMPARE(history.editedNodes().size(), 1U);
        history.moveTo(1);
        QVERIFY(!history.isModified());
    }

    void anAddressFindsItsNodeInAnotherExportOrFails()
    {
        const Ref<Model> model = modelOf(m_text);
        const std::vector paths{nodeNamed(model, "body"), nodeNamed(model, "inner")};
        const proto::NodeSelection target = selectionOf(*model, paths);
        std::string shifted = m_text;
        shifted.insert(shifted.find("[a]"), "extra = Relu (x) ");
        const Ref<Model> other = modelOf(shifted);
        const GraphIndex index(*other);
        QCOMPARE(must(resolveNodes(index, target)),
                 (std::vector{index.nodeAt(nodeNamed(other, "inner")),
                              index.nodeAt(nodeNamed(other, "body"))}));
        shifted.replace(shifted.find("inner"), 5, "other");
        VERIFY_CONTAINS(errorOf(resolveNodes(GraphIndex(*modelOf(shifted)), target)).message,
                        "inner");
    }

    void aSharedListBehavesLikeAVectorAndKeepsItsOldVersions()
    {
        QCOMPARE(counterexample(
                     12,
                     [] {
                         const auto named = [](std::size_t number) {
                             return changedCopy(ValueInfo(), [&](ValueInfo &info) {
                                 info.mutableProto().set_name(std::to_string(number));
                             });
                         };
                         std::vector<Ref<ValueInfo>> expected(pickBelow(2) * 4090, named(0));
                         SharedList<ValueInfo> list(expected);
                         const auto [oldList, oldItems] = std::pair(list, expected);
                         for (std::size_t step = 0; step < 400; ++step) {
                             const std::size_t at =
                                 pickBelow(std::min<std::size_t>(expected.size(), 150) + 1);
                             const auto place = expected.begin() + static_cast<std::ptrdiff_t>(at);
                             if (at == expected.size() || pickBelow(4) < (step < 200 ? 3U : 1U)) {
                                 list.insert(at, *expected.insert(place, named(step % 7)));
                             } else if (pickBelow(4) == 0) {
                                 list.replace(at, *place = named(3));
                             } else {
                                 expected.erase(place);
                                 list.erase(at);
                             }
                         }
                         REQUIRE(std::ranges::equal(list, expected) &&
                                 std::ranges::equal(oldList, oldItems));
                         std::vector<std::size_t> threes;
                         for (std::size_t at = 0; at < expected.size(); ++at) {
                             if (expected[at]->name() == "3")
                                 threes.push_back(at);
                         }
                         REQUIRE(positionsNamed(list, "3") == threes);
                     }),
                 "");
    }
};

REGISTER_SUITE(HistoryTest)

} // namespace smith::test

#include "history_test.moc"
