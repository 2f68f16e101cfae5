#include "core/transform/compose/join.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/compose/embed.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

Result<> connect(const GraphEditor &editor, const Analysis &analysis, const proto::Connection &pair,
                 Embedding &wanted, Report &report)
{
    const std::vector<Ref<ValueInfo>> outputs =
        editor.declarations(editor.mainGraph(), Role::Output);
    const std::vector<Ref<ValueInfo>> inputs(std::from_range, wanted.guest->graph->inputs);
    const ValueId value = editor.find(editor.mainGraph(), pair.value());
    const auto input = std::ranges::find(inputs, pair.input(), &ValueInfo::name);
    if (!editor.isDeclaredAs(value, Role::Output))
        return fail(ErrorCode::NoMatch, "the first model has no output {}; it has {}",
                    inQuotes(pair.value()), listNames(outputs, 300));
    if (input == inputs.end())
        return fail(ErrorCode::NoMatch, "the second model has no input {}; it has {}",
                    inQuotes(pair.input()), listNames(realInputs(*wanted.guest->graph), 300));
    if (!wanted.reads.emplace(pair.input(), value).second)
        return fail(ErrorCode::Refused, "the input {} is connected twice", inQuotes(pair.input()));
    const onnx::TypeProto given = hostTypeOf(editor, value, analysis);
    const onnx::TypeProto &taken = (*input)->proto().type();
    if (findMismatch(taken, given) != Mismatch::None)
        return fail(ErrorCode::Refused, "the output {} is {}, and the input {} takes {}",
                    inQuotes(pair.value()), formatType(given), inQuotes(pair.input()),
                    formatType(taken));
    report.push_back(remark(formatted("{} → {}  {}", printable(pair.value()),
                                      printable(pair.input()), formatType(given))));
    if (fixesVaryingSize(taken, given))
        report.back().note = "the second model was made for " + formatType(taken);
    return {};
}

// The second model's metadata is kept, since it may hold the labels of its classes.
void mergeMetadata(GraphEditor &editor, const Model &second, Report &report)
{
    for (const onnx::StringStringEntryProto &entry : second.proto().metadata_props()) {
        const auto &own = editor.model().proto().metadata_props();
        const auto namesake =
            std::ranges::find(own, entry.key(), &onnx::StringStringEntryProto::key);
        if (namesake == own.end())
            *editor.header().add_metadata_props() = entry;
        else if (namesake->value() != entry.value())
            report.push_back(remark(formatted("Both have the metadata {}; that of the first stays",
                                              inQuotes(entry.key()))));
    }
    if (!second.graph->proto().quantization_annotation().empty())
        report.push_back(remark("The second model's quantisation annotations do not come along"));
}

Result<Report> joinGraphs(GraphEditor &editor, const Analysis &analysis, Embedding wanted,
                          std::span<const proto::Connection> pairs)
{
    const GraphId main = editor.mainGraph();
    Report report;
    for (const proto::Connection &pair : pairs)
        TRY(connect(editor, analysis, pair, wanted, report));
    TRY_ASSIGN(const Embedded embedded, embed(editor, wanted, analysis));
    const std::vector<Ref<ValueInfo>> former = editor.declarations(main, Role::Output);
    std::vector<Ref<ValueInfo>> outputs = former;
    std::erase_if(outputs, [&](const Ref<ValueInfo> &output) {
        return std::ranges::contains(pairs, output->name(), &proto::Connection::value);
    });
    editor.setInterface(main, Role::Output, outputs);
    for (const Ref<ValueInfo> &output : former)
        keepUnknownType(editor, editor.find(main, output->name()), *output);
    for (const auto &[value, declaration] : embedded.outputs)
        addEmbeddedOutput(editor, value, *declaration, report);

    mergeMetadata(editor, *wanted.guest, report);
    std::vector<Ref<ValueInfo>> inputs = editor.declarations(main, Role::Input);
    std::erase_if(inputs, [&](const Ref<ValueInfo> &input) {
        return editor.isWeight(editor.find(main, input->name()));
    });
    report.push_back(remark("Inputs: " + listNames(inputs, 300)));
    report.push_back(remark("Outputs: " + listNames(editor.declarations(main, Role::Output), 300)));
    report.insert(report.begin(),
                  action(formatted("Joined {} with {}", printable(wanted.name),
                                   counted(embedded.nodes.size(), "node")),
                         {embedded.nodes.empty() ? 0 : editor.node(embedded.nodes.front()).id}));
    return report;
}

} // namespace

std::vector<proto::Connection> likelyConnections(const Model &first, const Model &second)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*second.graph);
    const SharedList<ValueInfo> &outputs = first.graph->outputs;
    const bool isOneToOne = inputs.size() == 1 && outputs.size() == 1;
    std::vector<proto::Connection> pairs;
    for (const Ref<ValueInfo> &input : inputs) {
        if (!isOneToOne && positionsNamed(outputs, input->name()).empty())
            continue;
        pairs.emplace_back().set_input(input->name());
        pairs.back().set_value(isOneToOne ? outputs[0]->name() : input->name());
    }
    return pairs;
}

namespace {

Result<Applied> join(const Ref<Model> &model, const proto::Join &edit, const EditSteps &steps)
{
    TRY_ASSIGN(const OpenedModel second, openGuest(pathFromText(edit.file()), steps.progress));
    const std::vector<proto::Connection> pairs =
        edit.connect().empty() ? likelyConnections(*model, *second.model)
                               : std::vector(edit.connect().begin(), edit.connect().end());
    if (pairs.empty())
        return fail(ErrorCode::NoMatch,
                    "say with --connect OUTPUT=INPUT which of the outputs ({}) go to which of the "
                    "inputs ({})",
                    listNames(std::vector(std::from_range, model->graph->outputs), 200),
                    listNames(realInputs(*second.model->graph), 200));
    const std::string name = edit.has_name() ? edit.name() : pathToText(second.storage.path.stem());
    Applied whole{.model = model, .attachments = {second}, .filesRead = sourcesOf(second.storage)};
    const auto guest = matchVersions(whole, second.model, true, steps);
    if (!guest)
        return failIn("with " + printable(edit.file()), guest.error());
    const Report conversions = std::exchange(whole.report, {});
    TRY(steps.add(whole, [&](GraphEditor &editor, const EditContext &context) -> Result<Report> {
        TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
        return joinGraphs(editor, *analysis, {*guest, {editor.mainGraph()}, {}, name}, pairs);
    }));
    whole.report.append_range(conversions);
    whole.replayable = edit;
    whole.replayable.as<proto::Join>().set_name(name);
    whole.variant = "joined";
    return whole;
}
REGISTER_EDIT(join);

Result<Edit> joinFromCommand(proto::Join edit, const Arguments & /*given*/)
{
    for (proto::Connection &pair : *edit.mutable_connect())
        pair.set_input(std::string(trimmed(pair.input())));
    return edit;
}
REGISTER_FROM_COMMAND(joinFromCommand);

} // namespace

} // namespace smith
