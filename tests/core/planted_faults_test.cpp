// Plants small faults in random models. The judge has to see those that a plain run shows.
#include "core/base/text.h"
#include "core/runtime/compare/judge.h"
#include "core/runtime/inputs/inputs.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/random_model.h"
#include "tests/support/runs.h"

namespace smith::test {

class PlantedFaultsTest : public QObject
{
    Q_OBJECT

    static void collectNodes(onnx::GraphProto &graph, std::vector<onnx::NodeProto *> &nodes)
    {
        for (onnx::NodeProto &node : *graph.mutable_node()) {
            nodes.push_back(&node);
            for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
                if (attribute.has_g())
                    collectNodes(*attribute.mutable_g(), nodes);
            }
        }
    }

    // Says what it did.
    static std::string plantFault(onnx::NodeProto &node)
    {
        const std::string where = formatted(" of {} ({})", node.output(0), node.op_type());
        const std::size_t kind = pickBelow(3);
        if (kind == 0 && node.input_size() > 1) {
            node.mutable_input()->SwapElements(node.input_size() - 2, node.input_size() - 1);
            return "swapped the operands" + where;
        }
        for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
            if (kind == 2)
                break;
            if (attribute.has_f())
                attribute.set_f(attribute.f() * 1.1F);
            else if (attribute.has_i())
                attribute.set_i(1 - attribute.i());
            else if (attribute.ints_size() > 1)
                attribute.mutable_ints()->SwapElements(attribute.ints_size() - 2,
                                                       attribute.ints_size() - 1);
            else
                continue;
            return "changed " + attribute.name() + where;
        }
        if (node.op_type() == "Softmax" && kind != 2) {
            onnx::AttributeProto &axis = *node.add_attribute();
            axis.set_name("axis");
            axis.set_type(onnx::AttributeProto::INT);
            axis.set_i(-2);
            return "changed the axis" + where;
        }
        node.set_op_type("Identity");
        node.clear_domain();
        node.clear_attribute();
        node.mutable_input()->DeleteSubrange(1, node.input_size() - 1);
        return "dropped the work" + where;
    }

    // Nothing if the faulty model does not run, which needs no judge.
    static std::optional<bool> matters(const Ref<Model> &model, const Ref<Model> &faulty)
    {
        bool differs = false;
        for (const char *condition : {"true", "false"}) {
            InputChoices choices{.typed = {{"c", condition}}, .seed = 977};
            if (model->graph->inputs[0]
                    ->proto()
                    .type()
                    .tensor_type()
                    .shape()
                    .dim(0)
                    .has_dim_param())
                choices.sizes = {{"N", 9}};
            const NamedValues inputs = must(makeInputs(wantedInputs(model), choices)).values;
            const NamedValues expected = resultsOf(model, inputs);
            std::optional<NamedValues> given;
            try {
                given = resultsOf(faulty, inputs);
                requireSameResults(expected, *given);
            } catch (const std::runtime_error &) {
                if (!given)
                    return std::nullopt;
                differs = true;
            }
        }
        return differs;
    }

private Q_SLOTS:
    // Longer hunts: PLANTED_FAULTS=1000 ./dev test -R planted_faults
    void theJudgeSeesNinetyNineOfAHundred()
    {
        const int asked = qEnvironmentVariableIntValue("PLANTED_FAULTS");
        const int count = asked > 0 ? asked : (isSanitized() ? 30 : 60);
        std::map<std::string, int> counts;
        std::string missed;
        const std::string failure = counterexample(count, [&] {
            onnx::ModelProto proto = randomModel();
            const Ref<Model> model = load(proto);
            std::vector<onnx::NodeProto *> nodes;
            collectNodes(*proto.mutable_graph(), nodes);
            std::erase_if(nodes, [](const onnx::NodeProto *node) { return node->input().empty(); });
            const std::string fault = plantFault(*nodes[pickBelow(nodes.size())]);
            const Ref<Model> faulty = load(proto);
            const auto isSeen = matters(model, faulty);
            if (isSeen != true) {
                ++counts[isSeen ? "without effect" : "not running"];
                return;
            }
            const Judgement judgement = must(judgeGuarantee(
                Guarantee::SameResults, assessmentOf(model), assessmentOf(faulty), {}));
            ++counts[judgement.difference ? "caught" : "missed"];
            if (!judgement.difference)
                missed += formatted("{}: {}\n", fault, judgement.verdict.line());
        });
        QVERIFY2(failure.empty(), failure.c_str());
        for (const auto &[outcome, number] : counts)
            qInfo("%s: %d", outcome.c_str(), number);
        QCOMPARE_GE(counts["caught"], count / 6);
        QVERIFY2(counts["missed"] * 99 <= counts["caught"], missed.c_str());
    }
};

REGISTER_SUITE(PlantedFaultsTest)

} // namespace smith::test

#include "planted_faults_test.moc"
