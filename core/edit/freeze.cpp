// Makes inputs constants.
#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/query/find_value.h"
#include "core/run/inputs.h"
#include "core/tensor/type_text.h"

namespace smith {
namespace {

// It is read as a run reads it.
Result<Ref<Tensor>> typedTensor(const GraphEditor &editor, const Ref<ValueInfo> &input,
                                const std::string &text, const Progress &progress)
{
    if (!input->proto().type().has_tensor_type())
        return fail(ErrorCode::Refused, "{} is no tensor, so a model cannot store it",
                    printable(input->name()));
    const WantedInput wanted{input, editor.snapshot()};
    TRY_ASSIGN(const RunInputs made,
               makeInputs({&wanted, 1}, {.typed = {{input->name(), text}}}, progress));
    return withData(Tensor(), made.values.front().value.tensor, DataForm::Raw);
}

} // namespace

Result<Report> freeze(GraphEditor &editor, const proto::Freeze &edit, const EditContext &context)
{
    const GraphId graph = editor.mainGraph();
    Report report;
    for (const proto::Freeze::Input &request : edit.input()) {
        TRY_ASSIGN(const ValueId value, findValue(editor, graph, request.name()));
        const std::string name(editor.name(value));
        if (!editor.isFeedable(value))
            return fail(ErrorCode::Refused, "{} is no input{}", printable(name),
                        editor.isWeight(value) ? "; set-tensor changes a weight" : "");
        const bool hasDefault = editor.isWeight(value);
        if (request.has_value() ? trimmed(request.value()).empty() : !hasDefault)
            return fail(ErrorCode::BadValue, "{} needs a value", printable(name));
        Ref<Tensor> tensor;
        if (request.has_value()) {
            TRY_ASSIGN(tensor, typedTensor(editor, editor.declaration(value, Role::Input),
                                           request.value(), context.progress));
        }
        if (tensor && hasDefault)
            editor.eraseWeight(value);
        std::vector<Ref<ValueInfo>> inputs = editor.declarations(graph, Role::Input);
        std::erase_if(inputs, [&](const Ref<ValueInfo> &input) { return input->name() == name; });
        editor.setInterface(graph, Role::Input, inputs);
        if (tensor)
            editor.defineConstant({graph, {}, true}, value, tensor);
        report.push_back(action(
            std::format("Froze {} as {}", printable(name),
                        tensor ? elided(printable(trimmed(request.value())), 60) : "its default"),
            editor.subjectOf(value)));
    }
    return report;
}

} // namespace smith
