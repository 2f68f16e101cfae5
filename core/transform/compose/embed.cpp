#include "core/transform/compose/embed.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/bytes/data_file.h"
#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/batch/set_dim.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/opset/ir_version.h"
#include "core/transform/opset/set_version.h"

#include <algorithm>
#include <set>

namespace smith {
namespace {

std::set<std::string> sizeNamesOf(const Ref<Model> &model)
{
    GraphEditor editor(model);
    return {std::from_range, replaceSizes(editor, {}) | std::views::keys};
}

// A name of the guest's stands for the size that it is given, and otherwise for none of the host's.
std::map<std::string, Dimension> sizesForGuest(const GraphEditor &host, const Embedding &wanted,
                                               const Analysis &analysis)
{
    std::map<std::string, Dimension> sizes;
    for (const Ref<ValueInfo> &input : wanted.guest->graph->inputs) {
        const auto read = wanted.reads.find(input->name());
        if (read == wanted.reads.end())
            continue;
        const onnx::TypeProto given = hostTypeOf(host, read->second, analysis);
        for (const auto &[own, other] :
             std::views::zip(input->proto().type().tensor_type().shape().dim(),
                             given.tensor_type().shape().dim())) {
            if (!own.dim_param().empty() && (isNumber(other) || !other.dim_param().empty()))
                sizes.try_emplace(own.dim_param(), other);
        }
    }
    const std::set<std::string> taken = sizeNamesOf(host.snapshot());
    const std::set<std::string> own = sizeNamesOf(wanted.guest);
    FreshNames fresh(
        [&](const std::string &name) { return taken.contains(name) || own.contains(name); });
    for (const std::string &name : own) {
        if (taken.contains(name) && !sizes.contains(name) && !isPlaceholderName(name))
            sizes[name].set_dim_param(fresh.claim(name));
    }
    return sizes;
}

// Renames the copy of a module, which with names such as /layer1/Conv_2 would be drawn inside its
// original.
void separateModules(GraphEditor &guest, const GraphIndex &host, const Embedding &wanted)
{
    std::set<std::string_view> taken;
    for (const Ref<Node> &node : host.graph(wanted.place.graph).nodes)
        taken.insert(node->name());
    std::vector<NodeId> nodes = guest.nodes(guest.mainGraph());
    std::erase_if(nodes, [&](NodeId node) { return !guest.node(node).name().starts_with('/'); });
    if (nodes.size() < 2 || std::ranges::none_of(nodes, [&](NodeId node) {
            return taken.contains(guest.node(node).name());
        }))
        return;
    std::string common = guest.node(nodes.front()).name();
    for (const NodeId node : nodes)
        common.erase(std::ranges::mismatch(common, guest.node(node).name()).in1, common.end());
    common.erase(common.rfind('/'));
    const std::string module = FreshNames([&](const std::string &name) {
                                   const auto next = taken.lower_bound(name + "/");
                                   return next != taken.end() && next->starts_with(name + "/");
                               }).claim(common.empty() ? "/" + wanted.name : common);
    for (const NodeId node : nodes)
        guest.update(node, [&](Node &draft) {
            draft.mutableProto().set_name(module + draft.name().substr(common.size()));
        });
}

// Inner values give way, since callers know the interface by its names.
void claimName(GraphEditor &editor, ValueId value, const std::string &name)
{
    if (editor.name(value) == name)
        return;
    const ValueId holder = editor.find(editor.mainGraph(), name);
    if (editor.isDeclaredAs(holder, Role::Input) || editor.isDeclaredAs(holder, Role::Output))
        return;
    for (const GraphId graph : editor.graphs()) {
        if (const ValueId other = editor.find(graph, name); other && !editor.pathOf(graph).function)
            editor.rename(other, editor.freshValueName(name));
    }
    editor.rename(value, name);
}

Ref<ValueInfo> declaredAs(const ValueInfo &info, std::string_view name)
{
    return changedCopy(info, [&](ValueInfo &copy) {
        copy.mutableProto().set_name(name);
        copy.needsReview = true;
    });
}

Result<ValueId> addOpenInput(GraphEditor &editor, const Embedding &wanted, const GraphIndex &guest,
                             const Ref<ValueInfo> &input)
{
    const GraphId main = editor.mainGraph();
    const auto fallback = guest.storedTensor(guest.find(guest.mainGraph(), input->name()));
    if (fallback && wanted.place.graph != main)
        return editor.constant(wanted.place, input->name(), *fallback);
    if (wanted.place.graph != main || !input->proto().has_type())
        return fail(ErrorCode::NoMatch, "say what the input {} is to read",
                    inQuotes(input->name()));
    const std::string name =
        fallback ? std::string(editor.name(editor.constant(wanted.place, input->name(), *fallback)))
                 : editor.freshValueName(input->name());
    editor.addToInterface(main, Role::Input, declaredAs(*input, name));
    return editor.find(main, name);
}

} // namespace

Result<OpenedModel> openGuest(const Path &path, const Progress &progress)
{
    TRY_ASSIGN(OpenedModel opened, openModel(path, progress));
    for (const Ref<DataFile> &file : opened.storage.dataFiles | std::views::keys) {
        if (const auto fault = file->fault())
            return fail(ErrorCode::Unreadable, "{}: {}", printable(pathToText(path)), *fault);
    }
    return opened;
}

void keepUnknownType(GraphEditor &editor, ValueId value, const ValueInfo &declaration)
{
    const NodeId producer = editor.producer(value);
    if (!producer || editor.schema(producer) || !declaration.proto().has_type() ||
        editor.isDeclaredAs(value, Role::Output))
        return;
    editor.declare(value);
    editor.retype(value, [&](onnx::TypeProto &type) { type = declaration.proto().type(); });
}

Result<Ref<Model>> matchVersions(Applied &whole, Ref<Model> guest, bool raisesHost,
                                 const EditSteps &steps)
{
    if (!guest->trainingInfos.empty())
        return fail(ErrorCode::Refused, "its training information cannot come along");
    const auto ours = opsetVersion(*whole.model, {}, "");
    const auto theirs = opsetVersion(*guest, {}, "");
    if (ours && theirs && raisesHost && ours < theirs) {
        TRY(steps.add(whole, opsetEdit(*theirs)));
    } else if (ours && theirs && ours != theirs) {
        AnalysisCache analyses(guest);
        TRY_ASSIGN(const DryRun run,
                   dryRun(analyses, guest, opsetEdit(*ours), steps.progress, Verify::Skip));
        if (!run.addedErrors.empty())
            return fail(ErrorCode::Refused, "it cannot go from opset {} to {}: {}", *theirs, *ours,
                        describeProblem(run.addedErrors.front()));
        guest = run.after.corrected;
        whole.report.push_back(
            remark(formatted("Converted what was added from opset {} to {}", *theirs, *ours)));
        whole.guarantees.append_range(run.applied.guarantees);
    }
    for (GuaranteedChange &claim : whole.guarantees)
        claim.isOfPart = true;
    // If the host's nodes would change their meaning, the guest's may still keep theirs.
    for (const onnx::OperatorSetIdProto &import : guest->proto().opset_import()) {
        const Edit raise = opsetEdit(import.version(), import.domain());

        if (!isDefaultDomain(import.domain()) &&
            opsetVersion(*whole.model, {}, import.domain()).value_or(INT64_MAX) < import.version())
            std::ignore = steps.add(whole, raise);
    }
    if (const int needed = irRequirementOf(*guest).version;
        needed > whole.model->proto().ir_version())
        TRY(steps.add(whole, irVersionEdit(needed)));
    return guest;
}

onnx::TypeProto hostTypeOf(const GraphIndex &host, ValueId value, const Analysis &analysis)
{
    if (const Ref<Tensor> tensor = host.isFeedable(value) ? nullptr : host.denseTensor(value))
        return typeOfTensor(tensor->proto());
    const onnx::TypeProto *declared = host.declaredType(value);
    const onnx::TypeProto fallback = declared != nullptr ? *declared : onnx::TypeProto();
    const Inferred *inferred = analysis.inferred(host, value);
    return inferred != nullptr ? typeToDeclare(*inferred, fallback) : fallback;
}

Result<Embedded> embed(GraphEditor &editor, const Embedding &wanted, const Analysis &analysis)
{
    GraphEditor preparation(wanted.guest);
    replaceSizes(preparation, sizesForGuest(editor, wanted, analysis));
    separateModules(preparation, editor, wanted);
    TRY_ASSIGN(const Committed prepared, preparation.commit());
    const GraphIndex guest(*prepared.model);
    const GraphId body = guest.mainGraph();

    Embedded embedded;
    ValueMap values;
    for (const Ref<ValueInfo> &input : guest.declarations(body, Role::Input)) {
        const ValueId own = guest.find(body, input->name());
        if (const auto read = wanted.reads.find(input->name()); read != wanted.reads.end()) {
            values[own] = read->second;
        } else if (guest.isFeedable(own)) {
            TRY_ASSIGN(values[own], addOpenInput(editor, wanted, guest, input));
            if (editor.isDeclaredAs(values[own], Role::Input))
                embedded.newInputs.emplace_back(values[own], input);
        }
    }
    TRY_ASSIGN(embedded.nodes, adopt(editor, wanted.place, guest, guest.nodes(body), values));
    for (const Ref<ValueInfo> &info : guest.declarations(body, Role::ValueInfo)) {
        if (const ValueId own = guest.find(body, info->name());
            guest.producer(own) && !guest.isDeclaredAs(own, Role::Output))
            keepUnknownType(editor, values.at(own), *info);
    }

    const Place end = embedded.nodes.empty() ? wanted.place : editor.after(embedded.nodes.back());
    for (const Ref<ValueInfo> &output : guest.declarations(body, Role::Output)) {
        const ValueId own = guest.find(body, output->name());
        const auto stored = guest.storedTensor(own);
        if (!values.contains(own) && !stored)
            return fail(ErrorCode::Refused, "nothing makes its output {}",
                        inQuotes(output->name()));
        ValueId value =
            values.contains(own) ? values.at(own) : editor.constant(end, output->name(), *stored);
        // An output needs a name of its own.
        if (!guest.producer(own)) {
            embedded.nodes.push_back(editor.create(
                editor.producer(value) && !values.contains(own) ? editor.after(value) : end,
                {"Identity", {value}, output->name()}));
            value = editor.output(embedded.nodes.back());
        }
        embedded.outputs.emplace_back(value, output);
    }
    for (const auto &[value, input] : embedded.newInputs)
        claimName(editor, value, input->name());
    if (editor.sortTopologically(wanted.place.graph).hasCycle())
        return fail(ErrorCode::Refused, "the graph has a cycle");
    return embedded;
}

void addEmbeddedOutput(GraphEditor &editor, ValueId value, const ValueInfo &declaration,
                       Report &report)
{
    if (editor.isDeclaredAs(value, Role::Output))
        return;
    claimName(editor, value, declaration.name());
    editor.addToInterface(editor.mainGraph(), Role::Output,
                          declaredAs(declaration, editor.name(value)));
    if (editor.name(value) != declaration.name())
        report.push_back(
            remark(formatted("The output {} is called {}, since its name is taken",
                             printable(declaration.name()), printable(editor.name(value)))));
}

} // namespace smith
