#include "core/analysis/diff/diff.h"
#include "core/base/text.h"
#include "tests/support/models.h"

#include <random>

namespace smith::test {

class DiffTest : public QObject
{
    Q_OBJECT

    static std::string linesOf(const Ref<Model> &before, const Ref<Model> &after)
    {
        return joined(must(diffModels(before, after)).differences, "\n",
                      [](const Difference &difference) {
                          return formatted("{}{}: {}", "+-~"[static_cast<int>(difference.kind)],
                                           difference.subject, difference.detail);
                      });
    }

    static std::string linesOf(const std::string &before, const std::string &after)
    {
        return linesOf(modelOf(before), modelOf(after));
    }

    // Branches that look alike and meet again, with no weights to tell them by.
    static onnx::ModelProto randomNetwork(std::mt19937 &random)
    {
        std::string body;
        const std::size_t count = 3 + (random() % 40);
        const auto earlier = [&](std::size_t than) {
            return than - 1 - (random() % std::min<std::size_t>(than, 4));
        };
        for (std::size_t index = 1; index <= count; ++index) {
            body += random() % 3 == 0
                        ? formatted("v{} = Sub (v{}, v{}) ", index, index - 1, earlier(index))
                        : formatted("v{} = {} <alpha = 1.0> (v{}) ", index,
                                    random() % 2 == 0 ? "Elu" : "Selu", earlier(index));
        }
        return parseModel(
            formatted("g (float[2] v0) => (float[2] y) {{ {} y = Neg (v{}) }}", body, count));
    }

    // As an exporter would: an old name is likely to be another node's now.
    static void renumber(onnx::ModelProto &model, int offset)
    {
        for (int index = offset; onnx::NodeProto &node : *model.mutable_graph()->mutable_node()) {
            node.set_name(formatted("node_{}", index++));
            for (auto *names : {node.mutable_input(), node.mutable_output()}) {
                for (std::string &name : *names)
                    name = name == "v0" || name == "y"
                               ? name
                               : formatted("v{}", std::stoi(name.substr(1)) + offset);
            }
        }
    }

private Q_SLOTS:
    void aRenumberedExportDiffersByJustWhatWasChanged()
    {
        for (unsigned seed = 0; seed < 300; ++seed) {
            std::mt19937 random(seed);
            onnx::ModelProto before = randomNetwork(random);
            onnx::ModelProto after = before;
            renumber(before, 0);
            renumber(after, 1);
            QCOMPARE(linesOf(load(before), load(after)), "");
            onnx::NodeProto &node =
                *after.mutable_graph()->mutable_node(static_cast<int>(random() % 3));
            if (node.attribute().empty())
                continue;
            node.mutable_attribute(0)->set_f(2);
            QCOMPARE(linesOf(load(before), load(after)),
                     formatted("~{}: alpha 1 → 2", node.name()));
        }
    }

    void insertedRemovedAndReplacedNodesAreListedOnce()
    {
        const std::string head = "g (float[2] x) => (float[2] y) ";
        const std::string plain =
            head + "{ [n_0] a = Abs (x) [n_1] b = Exp (a) [n_2] y = Neg (b) }";
        const std::string longer =
            head + "{ [n_0] a = Abs (x) [n_1] b = Sin (a) [n_2] c = Exp (b) [n_3] y = Neg (c) }";
        QCOMPARE(linesOf(plain, longer), "+n_1: Sin");
        QCOMPARE(linesOf(longer, plain), "~n_1: input input from b → a\n-n_1: Sin");
        QCOMPARE(linesOf(plain, head + "{ a = Abs (x) b = Cos (a) y = Neg (b) }"),
                 "~at:1: operator Exp → Cos");
    }

    void swappedOperandsAndSwappedWeightsShow()
    {
        const std::string head = "g (float[2] x, float[2] z) => (float[2] y) ";
        QCOMPARE(linesOf(head + "{ [sub] y = Sub (x, z) }", head + "{ [sub] y = Sub (z, x) }"),
                 "~sub: input A from x → z\n~sub: input B from z → x");
        const std::string weights = head + "<float[2] u = {1, 2}, float[2] w = {3, 4}> ";
        QCOMPARE(linesOf(weights + "{ [first] a = Mul (x, u) [second] y = Mul (a, w) }",
                         weights + "{ [first] a = Mul (x, w) [second] y = Mul (a, u) }"),
                 "~first: B (w): 1, 2 → 3, 4\n~second: B (u): 3, 4 → 1, 2");
    }

    void swappedBranchesThatEndAlikeShowWhereTheyMeet()
    {
        const std::string start =
            "g (float[2] x) => (float[2] y) { a = Sin (x) b = Cos (x) p = Relu (a) q = Relu (b) ";
        QCOMPARE(linesOf(start + "y = Sub (p, q) }", start + "y = Sub (q, p) }"),
                 "~at:4: input A from p → q\n~at:4: input B from q → p");
    }

    void storageOrderAndWrittenDefaultsAreNoDifference()
    {
        QCOMPARE(linesOf("g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Mul (x, w) y "
                         "= Elu (a) }",
                         "g (float[2] x) => (float[2] y) { y = Elu <alpha = 1.0> (m) m = Mul (x, "
                         "k) k = Constant <value_floats = [1.0, 2.0]> () }"),
                 "");
        QCOMPARE(
            linesOf(
                modelOf("g (float[1,2] x) => (float[2] y) { y = Squeeze <axes = [0]> (x) }", 11),
                modelOf(
                    "g (float[1,2] x) => (float[2] y) <int64[1] a = {0}> { y = Squeeze (x, a) }",
                    13)),
            "~opset: 11 → 13");
    }

    void theLastValueOfALargeWeightShows()
    {
        onnx::ModelProto before =
            parseModel("g (float[100000] x) => (float[100000] y) { [add] y = Add (x, w) }");
        *before.mutable_graph()->add_initializer() = zeros("w", 100'000);
        onnx::ModelProto after = before;
        after.mutable_graph()->mutable_initializer(0)->mutable_raw_data()->back() = '\x40';
        QCOMPARE(linesOf(load(before), load(after)),
                 "~add: B (w): 1 of 100,000 values differs, by up to 2");
    }

    void missingWeightsAreNeverCalledTheSame()
    {
        const ModelDiff diff =
            must(diffModels(load(externalModel("gone")), load(externalModel("gone"))));
        VERIFY_CONTAINS(diff.unread, "1 weight could not be compared");
        VERIFY_CONTAINS(summarizeDiff(diff), "in what could be read");
    }

    void theInterfaceBodiesAndFunctionsAreCompared()
    {
        const auto text = [](std::string_view input, std::string_view captured,
                             std::string_view op) {
            return formatted(R"(g ({}, bool c) => (float[2] y) {{ a = Abs (x) b = custom.F (x)
                [if] y = If (c) <then_branch = t () => (float[2] r) {{ [inner] r = Neg ({}) }}, else_branch = e () => (float[2] s) {{ s = Add (a, b) }}> }}
                <domain: "custom", opset_import: ["": 17]> F (p) => (q) {{ [body] q = {} (p) }})",
                             input, captured, op);
        };
        QCOMPARE(linesOf(text("float[2] x", "a", "Sin"), text("float[N] x", "b", "Cos")),
                 "~input x: float32[2] → float32[N]\n~inner: input X from a → b\n~body: operator "
                 "Sin → Cos");
        QCOMPARE(linesOf("g (float x, float z) => (float y) { y = Add (x, z) }",
                         "g (float z, float x) => (float sum) { sum = Add (x, z) }"),
                 "~inputs: in another order\n~output sum: renamed from y");
    }

    void oddModelsDifferOnlyWhereTheyDo()
    {
        const std::string head = "g (float[2] x) => (float[2] y, float[2] y) ";
        const std::string intact = head + "<float[2] k = {1, 2}> { [add] y = Add (x, k) }";
        QCOMPARE(linesOf(intact, intact), "");
        VERIFY_CONTAINS(linesOf(intact, head + "{ [add] y = Add (x, k) }"), "~add: input B");
        QCOMPARE(linesOf("g (float x) => (float y) { x1 = Abs (x) y = Neg (x1) }",
                         "g (float x1) => (float y) { x2 = Abs (x1) y = Neg (x2) }"),
                 "~input x1: renamed from x");
        const auto withDefault = [](std::string_view type) {
            return formatted("g (float x) => (float y) {{ y = custom.F (x) }} <domain: "
                             "\"custom\", opset_import: [\"\": 17]> F <k: tensor = {}[1] {{1}}> "
                             "(p) => (q) {{ q = Neg (p) }}",
                             type);
        };
        QCOMPARE(linesOf(withDefault("float"), withDefault("int64")),
                 "~function custom.F, default k: float32[1] 1 → int64[1] 1");
    }

    void everyBackendModelEqualsItself()
    {
        for (const Path &path : backendModels())
            QCOMPARE(linesOf(must(openModel(path)).model, must(openModel(path)).model), "");
    }
};

REGISTER_SUITE(DiffTest)

} // namespace smith::test

#include "diff_test.moc"
