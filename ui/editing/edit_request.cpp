#include "ui/editing/edit_request.h"

#include "core/analysis/input_sizes.h"
#include "core/analysis/parameters/parameters.h"
#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/test_inputs.h"
#include "ui/document/document.h"
#include "ui/widgets/plain_text.h"

namespace smith {

namespace {

// What does not parse is an error in a dialog, where bad usage is only a hint.
auto fillerOf(const CommandOption &option)
{
    return [option](Edit &edit, const std::string &text) {
        return option.fill(edit.message(), text, option.declared->label())
            .transform_error([](Error error) {
                error.code = ErrorCode::BadValue;
                return error;
            });
    };
}

bool holdsValue(const proto::Option::Condition &condition, const Edit &edit)
{
    const ProtoMessage &message = edit.message();
    const ProtoField *field = message.GetDescriptor()->FindFieldByName(condition.field());
    if (!field->is_repeated())
        return message.GetReflection()->GetString(message, field) == condition.value();
    return std::ranges::any_of(
        std::views::iota(0, message.GetReflection()->FieldSize(message, field)), [&](int item) {
            return message.GetReflection()->GetRepeatedString(message, field, item) ==
                   condition.value();
        });
}

void offerInterface(const CommandOption &option, const Selected &selected, EditField &field)
{
    const proto::Option::Kind kind = option.declared->kind();
    std::vector<Ref<ValueInfo>> infos;
    if (kind == proto::Option::INPUT || kind == proto::Option::INPUT_OR_OUTPUT)
        infos = realInputs(*selected.model->graph);
    if (kind == proto::Option::OUTPUT || kind == proto::Option::INPUT_OR_OUTPUT)
        infos.append_range(selected.model->graph->outputs);
    for (const Ref<ValueInfo> &info : infos) {
        field.choices.push_back({describeInterface(*info), [fill = field.fill, info](Edit &edit) {
                                     return fill(edit, info->name());
                                 }});
        if (info->name() == selected.value.value)
            field.text = field.choices.back().text;
    }
}

// A query is typed, or else stands for the nodes that were selected when the dialog opened.
void offerSelection(const CommandOption &option, const Selected &selected, EditField &field)
{
    static constexpr auto theSelection = "the selection";
    field.description += "\n" + toQt(nodesHelp);
    if (selected.nodes.empty())
        return;
    field.suggestions.append(theSelection);
    field.fill = [option, selected, typed = field.fill](Edit &edit,
                                                        const std::string &text) -> Result<> {
        TRY(typed(edit, text));
        if (text == theSelection)
            messagesIn(edit.message(), *option.field)
                .back()
                ->CopyFrom(selectionOf(*selected.model, selected.nodes));
        return {};
    };
}

EditField declaredField(const CommandOption &option, const Selected &selected)
{
    const proto::Option &declared = *option.declared;
    EditField field{.label = toQt(declared.label()),
                    .text = toQt(declared.initial()),
                    .placeholder = toQt(declared.placeholder()),
                    .description = toQt(declared.help()),
                    .fill = fillerOf(option),
                    .kind = option.isFlag() ? EditField::Kind::Flag : EditField::Kind::Line,
                    .isRequired = option.isRequired(),
                    .option = option.name()};
    for (const proto::Option::Choice &choice : declared.choice())
        field.choices.push_back(
            {toQt(choice.text()), [fill = field.fill, &choice](Edit &edit) -> Result<> {
                 for (const std::string &value : choice.value())
                     TRY(fill(edit, value));
                 return {};
             }});
    for (const std::string &suggestion : declared.suggestion())
        field.suggestions.append(toQt(suggestion));
    if (declared.has_applies_if())
        field.applies = std::bind_front(holdsValue, declared.applies_if());
    if (option.field->message_type() == proto::NodeSelection::descriptor())
        offerSelection(option, selected, field);
    offerInterface(option, selected, field);
    return field;
}

} // namespace

EditField &EditRequest::field(std::string_view option)
{
    const auto found = std::ranges::find(fields, option, &EditField::option);
    ENSURE(found != fields.end());
    return *found;
}

Result<EditRequest> declaredRequest(const MenuItem &item, const Selected &selected,
                                    const Document &document)
{
    const proto::Dialog &dialog = item.declared->dialog();
    EditRequest request{.title = toQt(dialog.title()),
                        .explanation = toQt(dialog.explanation()),
                        .declared = dialog};
    TRY_ASSIGN(request.blank, item.makeEdit(selected));
    for (const CommandOption &option : item.command->options) {
        if (option.declared->has_label())
            request.fields.push_back(declaredField(option, selected));
        if (option.declared->kind() != proto::Option::ELEMENT_TYPE)
            continue;
        for (const ElementType &type : elementTypes())
            request.searched.append(toQt(type.name));
    }
    if (item.command->declared->takes_inputs()) {
        const InputChoices inputs = document.runSettings().inputs;
        setTestInputs(request.blank, inputs);
        request.explanation +=
            inputs.files.empty() && inputs.typed.empty()
                ? " The error is measured on random inputs; Run > Inputs chooses real ones."
                : " The error is measured on what you chose in Run > Inputs.";
    }
    return request;
}

QString describeInterface(const ValueInfo &info)
{
    return displayName(elided(info.name(), 60)) + "   " +
           toQt(info.proto().has_type() ? formatType(info.proto().type()) : "");
}

} // namespace smith
