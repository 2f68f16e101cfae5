// Edits on random models, judged by ONNX Runtime and libonnx.
#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/model/graph/adopt.h"
#include "core/model/summary.h"
#include "core/runtime/inputs/inputs.h"
#include "core/transform/compose/snippet.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/history/history.h"
#include "core/transform/history/recipe.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"
#include "tests/support/random_model.h"
#include "tests/support/runs.h"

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
                   : (isSanitized() ? usual / 2 : usual);
    }

    static NamedValues inputsFor(const Ref<Model> &model)
    {
        InputChoices choices{.typed = {{"c", pickFrom({"true", "false"})}}};
        if (model->graph->inputs[0]->proto().type().tensor_type().shape().dim(0).has_dim_param())
            choices.sizes = {{"N", 3}};
        return must(makeInputs(wantedInputs(model), choices)).values;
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
            const std::string target = formatted("target {{ query: 'out:{}' }}", name);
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
            {"prune { sort: true }", true},
            {"sort_nodes {}", true},
            {"run_pass { name: 'name-nodes' }", true},
            {"run_pass { name: 'prune' flag: 'sort' flag: 'unique-names' }"},
            {"reorder_interface { input: 'c' }"},
            {formatted("rename_node {{ {} to: 'named{}' }}", pickFrom(producers), serial)},
            {formatted("insert_node {{ op: 'Identity' after: '{}' }}", pickFrom(floats))},
            {formatted(
                "insert_node {{ op: 'Mul' after: '{}' assignment {{ name: 'B' value: '1' }} }}",
                pickFrom(floats))},
            {formatted("set_version {{ opset: {} }}", 13 + pickBelow(9)), true},
            {formatted("paste {{ text: 'a = Neg (x) x2 = Neg (a)' after: '{}' }}",
                       pickFrom(floats))},
            {"set_version { ir: 10 }"},
            {"set_batch { size: 'B' }", true},
        };
        if (!inner.empty()) {
            choices.push_back({formatted("rename_value {{ from: '{}' to: 'renamed{}' }}",
                                         pickFrom(inner), serial)});
            choices.push_back({formatted("add_outputs {{ value: '{}' }}", pickFrom(inner))});
        }
        if (byOperator.contains("Identity"))
            choices.push_back(
                {formatted("remove_nodes {{ {} bypass: true }}", pickFrom(byOperator["Identity"])),
                 true});
        if (byOperator.contains("Add"))
            choices.push_back({"replace_operator { target { query: 'op:Add' } op: 'Sum' }"});
        if (byOperator.contains("Transpose"))
            choices.push_back({"set_parameters { target { query: 'op:Transpose' } assignment { "
                               "name: 'perm' value: '0,2,1' } }"});
        return choices[pickBelow(choices.size())];
    }

    static void editAndCompare(const onnx::ModelProto &proto, std::string &log,
                               std::set<std::string> &kinds)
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
            // The comparison below is the judge, so one verification is enough to show false
            // alarms.
            const Result<DryRun> run = dryRun(analyses, history.current(), edit, {},
                                              serial == 0 ? Verify::ByRunning : Verify::Skip);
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
            history.add(run->applied);
            states.push_back(bytesOf(history.current()));
            kinds.insert(edit.kindName());
        }

        const Folder folder;
        must(writeRecipe(recordedEdits(history.stepsSinceOpening()), folder / "r.textproto", {}));
        REQUIRE(bytesOf(edited(load(original), editOf(must(readRecipe(folder / "r.textproto"))))) ==
                states.back());
        for (std::size_t position = states.size(); position-- > 0;) {
            history.moveTo(position);
            REQUIRE(bytesOf(history.current()) == states[position]);
        }
    }

    // Any value for any number or list of any node, which need not make sense.
    static Edit arbitraryParameter(const Ref<Model> &model)
    {
        const std::map<std::string, std::vector<std::string>, std::less<>> names{
            {"Transpose", {"perm"}},
            {"Reshape", {"shape", "allowzero"}},
            {"Split", {"axis", "split"}},
            {"Concat", {"axis"}},
            {"Softmax", {"axis"}},
            {"Shape", {"start", "end"}},
            {"Loop", {"M"}},
            {"Add", {"B"}},
            {"Elu", {"alpha"}}};
        const GraphIndex index(*model);
        std::vector<NodeId> nodes;
        std::ranges::copy_if(index.allNodes(), std::back_inserter(nodes),
                             [&](NodeId node) { return names.contains(index.node(node).op()); });
        if (nodes.empty())
            return metadataEdit("nothing", "to change");
        const NodeId node = nodes[pickBelow(nodes.size())];
        const std::string name = pickFrom(names.find(index.node(node).op())->second);
        const bool isList = name == "perm" || name == "shape" || name == "split" || name == "B";
        const std::vector<int> places(isList ? 2 + pickBelow(2) : 1);
        const std::string value = joined(
            places, ",", [](int) { return pickFrom({"0", "1", "2", "-1", "3", "4", "-2"}); });
        return setEdit(formatted("out:{}", index.name(index.output(node))), {name + "=" + value});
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
                    formatted("{}\n{}\n{}", error.what(), log,
                              must(readableText(*load(proto), TextFormat::Onnxtxt))));
            }
        });
    }

private Q_SLOTS:
    void harmlessEditsKeepTheResultsAndUndoGivesTheOldBytes()
    {
        std::set<std::string> kinds;
        const std::string failure =
            failureOn(40, [&](const onnx::ModelProto &proto, std::string &log) {
                editAndCompare(proto, log, kinds);
            });
        QVERIFY2(failure.empty(), failure.c_str());
        QCOMPARE_GE(kinds.size(), 10U);
    }

    void anEditThatPassesInSilenceLeavesAModelThatRuns()
    {
        int silent = 0;
        int noticed = 0;
        const std::string failure =
            failureOn(25, [&](const onnx::ModelProto &proto, std::string &log) {
                const Ref<Model> model = load(proto);
                const NamedValues inputs = inputsFor(model);
                AnalysisCache analyses(model);
                for (int count = 0; count < 4; ++count) {
                    const Edit edit = arbitraryParameter(model);
                    log = editText(edit);
                    const Result<DryRun> run = dryRun(analyses, model, edit);
                    const bool isSilent =
                        run && run->addedErrors.empty() && run->addedWarnings.empty();
                    ++(isSilent ? silent : noticed);
                    if (isSilent)
                        REQUIRE(!resultsOf(load(bytesOf(run->after.corrected)), inputs).empty());
                }
            });
        QVERIFY2(failure.empty(), failure.c_str());
        QCOMPARE_GE(std::min(silent, noticed), 10);
    }

    void twoModelsJoinedComputeOneAfterTheOther()
    {
        const std::string failure =
            failureOn(12, [](const onnx::ModelProto &proto, std::string &log) {
                const Folder folder;
                const Ref<Model> first = load(proto);
                const Ref<Model> second = load(randomModel());
                const std::string link = first->graph->outputs[0]->name();
                const NamedValues inputs = inputsFor(first);
                NamedValues ofSecond = inputsFor(second);
                const RunValue passed = resultsOf(first, inputs).front().value;
                if (passed.tensor.dims != ofSecond.front().value.tensor.dims)
                    return;
                const Edit edit =
                    editFrom(formatted("join {{ file: '{}' connect {{ value: '{}' input: 'x' }} }}",
                                       folder.write("b.onnx", bytesOf(second)).string(), link));
                const Ref<Model> both = load(bytesOf(edited(first, edit)));
                log = checkerComplaint(both);
                REQUIRE(log.empty());
                NamedValues all = inputs;
                for (const auto &[input, given] :
                     std::views::zip(realInputs(*both->graph) | std::views::drop(inputs.size()),
                                     ofSecond | std::views::drop(1)))
                    all.push_back({input->name(), given.value});
                ofSecond.front().value = passed;
                NamedValues expected = resultsOf(second, ofSecond);
                const NamedValues results = resultsOf(both, all);
                for (const auto &[old, now] :
                     std::views::zip(expected | std::views::reverse, results | std::views::reverse))
                    old.name = now.name;
                requireSameResults(expected, results);
            });
        QVERIFY2(failure.empty(), failure.c_str());
    }

    void aCopyOfAllNodesComputesWhatTheOriginalsDo()
    {
        const std::string failure = failureOn(12, [](const onnx::ModelProto &proto,
                                                     std::string &log) {
            const Ref<Model> model = load(proto);
            std::vector<NodePath> nodes;
            for (std::size_t position = 0; position < model->graph->nodes.size(); ++position)
                nodes.push_back({{}, position});
            Edit edit = editFrom("paste { adds_outputs: true }");
            edit.as<proto::Paste>().set_model(must(copyNodes(*must(analyze(model)), nodes)).model);
            const Ref<Model> snippet = load(edit.as<proto::Paste>().model());
            for (const Ref<ValueInfo> &input : snippet->graph->inputs) {
                proto::Connection &read = *edit.as<proto::Paste>().add_read();
                read.set_input(input->name());
                read.set_value(input->name());
            }
            const Ref<Model> both = load(bytesOf(edited(model, edit)));
            log = checkerComplaint(both);
            REQUIRE(log.empty());
            const NamedValues inputs = inputsFor(model);
            const NamedValues results = resultsOf(both, inputs);
            NamedValues expected = resultsOf(model, inputs);
            requireSameResults(expected, results);
            std::erase_if(expected, [&](const NamedValue &old) {
                return positionsNamed(snippet->graph->outputs, old.name).empty();
            });
            for (NamedValue &old : expected)
                old.name += "_2";
            requireSameResults(expected, results);
        });
        QVERIFY2(failure.empty(), failure.c_str());
    }

    void aModelInFloat16IsValidAndGivesAboutTheSame()
    {
        const std::string failure =
            failureOn(12, [](const onnx::ModelProto &proto, std::string &log) {
                const Ref<Model> model = load(proto);
                AnalysisCache analyses(model);
                const DryRun run =
                    must(dryRun(analyses, model,
                                editFrom(formatted("shrink {{ type: 'float16' converts_io: {} }}",
                                                   pickFrom({"true", "false"})))));
                log = problemLines(run.addedErrors) + verdictLine(run) +
                      checkerComplaint(load(bytesOf(run.after.corrected)));
                REQUIRE(log == verdictLine(run) &&
                        (hasMeasuredError(run) || run.applied.model == model));
            });
        QVERIFY2(failure.empty(), failure.c_str());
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
