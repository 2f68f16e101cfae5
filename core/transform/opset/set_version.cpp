#include "core/transform/opset/set_version.h"

#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/transform/expand/expand.h"
#include "core/transform/framework/registry.h"
#include "core/transform/opset/ir_version.h"
#include "core/transform/opset/later_opsets.h"
#include "core/transform/opset/opset.pb.h"
#include "core/transform/opset/opset_conversion.h"

namespace smith {
namespace {

ReportLine versionLine(std::string name, std::int64_t before, std::int64_t after)
{
    return {ReportLine::Assignment{"model", std::move(name), std::to_string(before),
                                   std::to_string(after), before == after}};
}

// From IR 4 on, a weight that is listed as an input is no constant any more.
std::size_t unlistWeights(GraphEditor &editor, GraphId graph)
{
    std::vector<Ref<ValueInfo>> inputs = editor.declarations(graph, Role::Input);
    const std::size_t count = std::erase_if(inputs, [&](const Ref<ValueInfo> &input) {
        return editor.isWeight(editor.find(graph, input->name()));
    });
    editor.setInterface(graph, Role::Input, inputs);
    return count;
}

Result<ReportLine> setIrVersion(GraphEditor &editor, std::int64_t wanted)
{
    const std::int64_t old = editor.model().proto().ir_version();
    if (const IrRequirement needs =
            wanted < old ? irRequirementOf(editor.model()) : IrRequirement();
        wanted < std::min<std::int64_t>(old, needs.version))
        return fail(ErrorCode::Refused, "the IR version cannot be {}: {} needs {}", wanted,
                    needs.cause, needs.version);
    ReportLine line = versionLine("IR version", old, wanted);
    std::size_t unlisted = 0;
    for (const GraphId graph : old < 4 && wanted >= 4 ? editor.graphs() : std::vector<GraphId>())
        unlisted += unlistWeights(editor, graph);
    if (unlisted > 0)
        line.note = formatted("{} left the inputs, to stay constant", counted(unlisted, "weight"));
    if (old < 3 && editor.model().proto().opset_import().empty())
        editor.header().add_opset_import()->set_version(1);
    editor.header().set_ir_version(wanted);
    return line;
}

// The nodes stay as they are, so they must mean the same afterwards.
Result<ReportLine> addImport(GraphEditor &editor, const std::string &domain, std::int64_t version)
{
    const auto old = editor.opset(editor.mainGraph(), domain);
    for (const NodeId node : old ? editor.allNodes() : std::vector<NodeId>()) {
        const OpKey op = editor.node(node).key();
        if (op.domain == domain && knownSchema(op, *old) != knownSchema(op, version))
            return fail(ErrorCode::Refused,
                        "{}: {} is not the same in opsets {} and {} of {}, and only the standard "
                        "domain can be converted",
                        editor.label(node), printable(op.name), *old, version, printable(domain));
    }
    editor.importDomain(editor.mainGraph(), domain, version);
    if (old && old != version)
        editor.setImportedVersion(domain, version);
    return ReportLine{ReportLine::Assignment{
        "model", domain.empty() ? "opset" : "opset of " + printable(domain),
        old.transform([](std::int64_t number) { return std::to_string(number); }),
        std::to_string(version), old == version}};
}

Result<ReportLine> setOpset(GraphEditor &editor, std::int64_t opset, EditContext &context)
{
    const auto old = editor.opset(editor.mainGraph());
    if (!old)
        return addImport(editor, "", opset);
    if (*old < 1 || *old > newestConvertibleOpset)
        return fail(ErrorCode::Refused,
                    "the model's opset is not known here, so it cannot be converted");
    ReportLine line = versionLine("opset", *old, opset);
    if (old == opset)
        return line;
    const auto converted = convertOpset(editor, static_cast<int>(opset), context);
    if (!converted)
        return failIn(formatted("cannot go from opset {} to {}", *old, opset), converted.error());
    line.note = counted(*converted, "node") + " changed or added";
    context.guarantee = Guarantee::SameResults;
    context.variant = formatted("opset{}", opset);
    return line;
}

} // namespace

Result<Report> unlistWeightInputs(GraphEditor &editor)
{
    const std::size_t count = weightInputs(*editor.model().graph).size();
    if (count == 0)
        return Report{remark("No weight is among the inputs")};
    Report report{action(formatted("Took {} off the inputs", counted(count, "weight")))};
    if (editor.model().proto().ir_version() < 4) {
        TRY_ASSIGN(report.emplace_back(), setIrVersion(editor, 4));
    }
    unlistWeights(editor, editor.mainGraph());
    return report;
}

namespace {

Result<Report> setVersionNumbers(GraphEditor &editor, const proto::SetVersion &edit,
                                 EditContext &context)
{
    if (!isDefaultDomain(edit.domain())) {
        if (edit.opset() < 1 || edit.has_ir())
            return fail(ErrorCode::Usage, "with a domain, give its opset and nothing else");
        return addImport(editor, edit.domain(), edit.opset()).transform([](const ReportLine &line) {
            return Report{line};
        });
    }
    if (!edit.has_opset() && !edit.has_ir())
        return fail(ErrorCode::Usage, "give an opset, an IR version or both");
    if (edit.has_ir() && (edit.ir() < 3 || edit.ir() > onnx::IR_VERSION))
        return fail(ErrorCode::BadValue, "the IR versions that can be set are 3 to {}",
                    int{onnx::IR_VERSION});
    if (edit.has_opset() && (edit.opset() < 1 || edit.opset() > newestOpset()))
        return fail(ErrorCode::BadValue, "the opsets known here are 1 to {}", newestOpset());

    // The IR version goes first, since it decides in what form the conversion adds constants.
    Report report;
    if (edit.has_ir() || (editor.opset(editor.mainGraph()) != edit.opset() &&
                          editor.model().proto().ir_version() < irVersionOfOpset(edit.opset()))) {
        TRY_ASSIGN(
            report.emplace_back(),
            setIrVersion(editor, edit.has_ir() ? edit.ir() : irVersionOfOpset(edit.opset())));
    }
    if (edit.has_opset()) {
        TRY_ASSIGN(const ReportLine line, setOpset(editor, edit.opset(), context));
        report.insert(report.begin(), line);
    }
    return report;
}

Result<Applied> setVersion(const Ref<Model> &model, const proto::SetVersion &edit,
                           const EditSteps &steps)
{
    Applied whole{model};
    const bool goesDown = edit.opset() >= 1 && isDefaultDomain(edit.domain()) &&
                          edit.opset() < opsetVersion(*model, {}, "");
    // The body of an operator that the older opset lacks may hold more such operators.
    constexpr int mostLevels = 6;
    for (int level = 0; goesDown && level < mostLevels; ++level) {
        const Ref<Model> before = whole.model;
        TRY(steps.add(whole, [&](GraphEditor &editor, EditContext &context) {
            return expandForOpset(editor, edit.opset(), context);
        }));
        if (whole.model == before)
            break;
    }
    TRY(steps.add(whole, [&](GraphEditor &editor, EditContext &context) {
        return setVersionNumbers(editor, edit, context);
    }));
    whole.mergeGuarantees(model);
    return whole;
}
REGISTER_EDIT(setVersion);

} // namespace

Edit opsetEdit(std::int64_t opset, std::string_view domain)
{
    proto::SetVersion edit;
    edit.set_opset(opset);
    if (!domain.empty())
        edit.set_domain(domain);
    return edit;
}

Edit irVersionEdit(std::int64_t version)
{
    proto::SetVersion edit;
    edit.set_ir(version);
    return edit;
}

} // namespace smith
