// Edits on random models, judged by ONNX Runtime and libonnx.
#include "core/base/text.h"
#include "core/edit/dry_run.h"
#include "core/graph/adopt.h"
#include "core/history/history.h"
#include "core/history/recipe.h"
#include "core/passes/pass.h"
#include "core/run/inputs.h"
#include "core/run/runtime.h"
#include "core/tensor/comparison.h"
#include "core/text/readable_text.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/random_model.h"

namespace smith::test {

class RandomEditsTest : public QObject
{
    Q_OBJECT

    struct Choice
    {
        std::string edit;
        bool mayBeRefused = false;
    };

    // Longer hunts: RANDOM_MODELS=1000 ./dev test -R random_edits
    static int runs(int usual)
    {
        return qEnvironmentVariableIsSet("RANDOM_MODELS")
                   ? qEnvironmentVariableIntValue("RANDOM_MODELS")
                   : usual;
    }

    static NamedValues resultsOf(const Ref<Model> &model, const NamedValues &inputs)
    {
        const RunOutcome outcome = must(runModel(model, inputs, {.optimizes = false}));
        if (outcome.failure)
            throw std::runtime_error(describeFailure(*outcome.failure));
        return outcome.values;
    }

    static NamedValues inputsFor(const Ref<Model> &model)
    {
        InputChoices choices{.typed = {{"c", pickFrom({"true", "false"})}}};
        if (model->graph->inputs[0]->proto().type().tensor_type().shape().dim(0).has_dim_param())
            choices.sizes = {{"N", 3}};
        return must(makeInputs(wantedInputs(model), choices)).values;
    }

    static void requireSameResults(const NamedValues &expected, const NamedValues &given)
    {
        for (const NamedValue &old : expected) {
            const auto found = std::ranges::find(given, old.name, &NamedValue::name);
            REQUIRE(found != given.end());
            Comparison comparison;
            must(compareTensors(old.value.tensor, found->value.tensor, {}, comparison));
            REQUIRE(comparison.agreement() <= Agreement::Close);
        }
    }

    // Any edit after which the model must be valid, and give what it gave.
    static Choice harmlessEdit(const Model &model, int serial)
    {
        const GraphIndex index(model);
        std::vector<std::string> inner;
        std::vector<std::string> floats{"x", "x2"};
        std::vector<std::string> producers;
        std::map<std::string, std::vector<std::string>, std::less<>> byOperator;
        for (const NodeId node : index.allNodes()) {
            const ValueId output = index.output(node);
            const std::string name(index.name(output));
            const std::string target = std::format("target {{ query: 'out:{}' }}", name);
            producers.push_back(target);
            byOperator[std::string(index.node(node).op())].push_back(target);
            if (index.graphOf(node) != index.mainGraph())
                continue;
            if (!index.isDeclaredAs(output, Role::Output))
                inner.push_back(name);
            if (!index.node(node).is("Constant") && !index.node(node).is("Shape"))
                floats.push_back(name);
        }

        std::vector<Choice> choices{
            {std::format("run_pass {{ name: '{}' }}",
                         passTable()[pickBelow(passTable().size())].name),
             true},
            {"run_pass { name: 'prune' flag: 'sort' flag: 'unique-names' }"},
            {"reorder_interface { input: 'c' }"},
            {std::format("rename_node {{ {} to: 'named{}' }}", pickFrom(producers), serial)},
            {std::format("insert_node {{ op: 'Identity' after: '{}' }}", pickFrom(floats))},
            {std::format(
                "insert_node {{ op: 'Mul' after: '{}' assignment {{ name: 'B' value: '1' }} }}",
                pickFrom(floats))},
            {std::format("set_version {{ opset: {} }}", 13 + pickBelow(9)), true},
            {"set_version { ir: 10 }"},
            {"set_batch { size: 'B' }", true},
        };
        if (!inner.empty()) {
            choices.push_back({std::format("rename_value {{ from: '{}' to: 'renamed{}' }}",
                                           pickFrom(inner), serial)});
            choices.push_back({std::format("add_outputs {{ value: '{}' }}", pickFrom(inner))});
        }
        if (byOperator.contains("Identity"))
            choices.push_back({std::format("remove_nodes {{ {} bypass: true }}",
                                           pickFrom(byOperator["Identity"])),
                               true});
        if (byOperator.contains("Add"))
            choices.push_back({"replace_operator { target { query: 'op:Add' } op: 'Sum' }"});
        if (byOperator.contains("Transpose"))
            choices.push_back({"set_parameters { target { query: 'op:Transpose' } assignment { "
                               "name: 'perm' value: '0,2,1' } }"});
        return choices[pickBelow(choices.size())];
    }

    static void editAndCompare(const onnx::ModelProto &proto, std::string &log,
                               std::set<int> &kinds)
    {
        const std::string original = proto.SerializeAsString();
        History history(load(original));
        REQUIRE(checkerComplaint(history.current()).empty());
        const NamedValues inputs = inputsFor(history.current());
        const NamedValues expected = resultsOf(history.current(), inputs);
        AnalysisCache analyses(history.current());
        std::vector<std::string> states{original};

        for (int serial = 0; serial < 5; ++serial) {
            const Choice choice = harmlessEdit(*history.current(), serial);
            const Edit edit = editFrom(choice.edit);
            log += choice.edit + "\n";
            const Result<DryRun> run = dryRun(analyses, history.current(), edit);
            if (!run && choice.mayBeRefused && run.error().code != ErrorCode::Internal)
                continue;
            if (must(run).applied.model == history.current())
                continue;
            log += problemLines(run->addedErrors);
            REQUIRE(run->addedErrors.empty());
            const Ref<Model> saved =
                load(bytesOf(run->after.analysis ? run->after.corrected : run->applied.model));
            log += checkerComplaint(saved);
            REQUIRE(checkerComplaint(saved).empty());
            requireSameResults(expected, resultsOf(saved, inputs));
            history.add(edit, run->applied);
            states.push_back(bytesOf(history.current()));
            kinds.insert(edit.kind_case());
        }

        const Folder folder;
        must(writeRecipe(history.stepsSinceOpening(), folder / "r.textproto", {}));
        REQUIRE(bytesOf(edited(load(original), editOf(must(readRecipe(folder / "r.textproto"))))) ==
                states.back());
        for (std::size_t position = states.size(); position-- > 0;) {
            history.moveTo(position);
            REQUIRE(bytesOf(history.current()) == states[position]);
        }
    }

    // Adds the model and the log to a failure's message.
    static std::string
    failureOn(int count,
              const std::function<void(const onnx::ModelProto &, std::string &)> &property)
    {
        return counterexample(runs(count), [&] {
            const onnx::ModelProto proto = randomModel();
            std::string log;
            try {
                property(proto, log);
            } catch (const std::exception &error) {
                throw std::runtime_error(
                    std::format("{}\n{}\n{}", error.what(), log,
                                must(readableText(*load(proto), TextFormat::Onnxtxt))));
            }
        });
    }

private Q_SLOTS:
    void harmlessEditsKeepTheResultsAndUndoGivesTheOldBytes()
    {
        std::set<int> kinds;
        const std::string failure =
            failureOn(40, [&](const onnx::ModelProto &proto, std::string &log) {
                editAndCompare(proto, log, kinds);
            });
        QVERIFY2(failure.empty(), failure.c_str());
        QCOMPARE_GE(kinds.size(), 10U);
    }

    void anAdoptedGraphComputesWhatItDidAtHome()
    {
        const std::string failure = failureOn(20, [](const onnx::ModelProto &proto, std::string &) {
            // The host has the same names, and its functions have other bodies.
            const Ref<Model> guest = load(proto);
            onnx::ModelProto hostProto = proto;
            for (onnx::FunctionProto &function : *hostProto.mutable_functions())
                function.mutable_node()->rbegin()->set_op_type("Elu");
            const Ref<Model> host = load(hostProto);

            const GraphIndex source(*guest);
            GraphEditor editor(host);
            ValueMap values;
            for (const char *name : {"x", "x2", "c", "offset"})
                values[source.find(source.mainGraph(), name)] =
                    editor.find(editor.mainGraph(), name);
            must(adopt(editor, {editor.mainGraph()}, source, source.nodes(source.mainGraph()),
                       values));

            const NamedValues inputs = inputsFor(guest);
            NamedValues expected = resultsOf(guest, inputs);
            for (const auto &[result, output] : std::views::zip(
                     expected, source.declaredValues(source.mainGraph(), Role::Output))) {
                result.name = editor.name(values.at(output));
                editor.addToInterface(editor.mainGraph(), Role::Output,
                                      changedCopy(ValueInfo(), [&](ValueInfo &info) {
                                          info.mutableProto().set_name(result.name);
                                          *info.mutableProto().mutable_type() =
                                              *source.declaredType(output);
                                      }));
            }
            expected.append_range(resultsOf(host, inputs));
            const Ref<Model> both = load(bytesOf(must(editor.commit()).model));
            REQUIRE(checkerComplaint(both).empty());
            requireSameResults(expected, resultsOf(both, inputs));
        });
        QVERIFY2(failure.empty(), failure.c_str());
    }
};

REGISTER_SUITE(RandomEditsTest)

} // namespace smith::test

#include "random_edits_test.moc"
