#include "ui/editing/join_dialog.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/compose/join.h"
#include "ui/editing/edit_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

namespace {

EditRequest joinRequest(const Model &first, const OpenedModel &second)
{
    constexpr std::size_t mostFields = 100;
    const std::vector<Ref<ValueInfo>> inputs(std::from_range, realInputs(*second.model->graph) |
                                                                  std::views::take(mostFields));
    const std::vector<proto::Connection> likely = likelyConnections(first, *second.model);
    EditRequest request{"Join another model",
                        pathText(second.storage.path.filename()) +
                            " comes after this model. Choose the output that each of its inputs "
                            "reads. What is not connected stays in the interface."};
    request.declared.set_hint("choose an output for at least one input");
    proto::Join &blank = request.blank.as<proto::Join>();
    blank.set_file(pathToText(second.storage.path));
    // An input beyond those that have a field gets its likely connection.
    for (const proto::Connection &pair : likely) {
        if (!std::ranges::contains(inputs, pair.input(), &ValueInfo::name))
            *blank.add_connect() = pair;
    }
    for (const Ref<ValueInfo> &input : inputs) {
        EditField field{.label = describeInterface(*input), .choices = {{"Stays an input"}}};
        const auto pair = std::ranges::find(likely, input->name(), &proto::Connection::input);
        for (const Ref<ValueInfo> &output : first.graph->outputs) {
            const bool fits =
                findMismatch(input->proto().type(), output->proto().type()) == Mismatch::None;
            field.choices.push_back({describeInterface(*output) + (fits ? "" : "   does not fit"),
                                     filling<proto::Join>([input, output](proto::Join &edit) {
                                         proto::Connection &connection = *edit.add_connect();
                                         connection.set_input(input->name());
                                         connection.set_value(output->name());
                                     })});
            if (pair != likely.end() && pair->value() == output->name())
                field.text = field.choices.back().text;
        }
        request.fields.push_back(field);
    }
    return request;
}

} // namespace

void joinFile(const Path &path, Document &document, QWidget *parent,
              const std::function<void()> &openInstead)
{
    auto *job = new Job(&document);
    job->start([path](const Progress &progress) { return openModel(path, progress); },
               [job, &document, parent, openInstead](const Result<OpenedModel> &second) {
                   job->deleteLater();
                   if (!second)
                       return tell(parent, "This file cannot be opened",
                                   asSentence(second.error().message));
                   EditRequest request = joinRequest(*document.model(), *second);
                   request.otherAnswer = openInstead ? "&Open It in a Tab" : "";
                   request.onOtherAnswer = openInstead;
                   openDialog(new EditDialog(std::move(request), document, parent));
               });
}

} // namespace smith
