#include "ui/text/node_editor.h"

#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "ui/properties/large_editor.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

void editNodeAsText(Document &document, QWidget *parent)
{
    constexpr std::size_t longestEditableText = 2U << 20U;
    const Ref<Model> model = document.model();
    const auto paths = locateNodes(*model, document.selection().nodes);
    if (paths.size() != 1)
        return;
    const auto text =
        readableNode(nodeAt(*model, paths.front())).and_then([](const ReadableNode &node) {
            return messageAsText(node.message, TextFormat::Textproto);
        });
    if (!text || text->size() > longestEditableText) {
        tell(parent, "This node cannot be edited as text",
             asSentence(text ? formatted("its text takes {}, and the limit is {}; edit its "
                                         "parameters or its inner nodes instead",
                                         byteSize(text->size()), byteSize(longestEditableText))
                             : text.error().message));
        return;
    }
    const auto editFor = [target = selectionOf(*model, paths)](const std::string &typed) {
        Edit edit;
        *edit.as<proto::SetNodeText>().mutable_target() = target;
        edit.as<proto::SetNodeText>().set_text(typed);
        return edit;
    };
    Property property{.name = displayName(nodeLabel(*model, paths.front())),
                      .text = *text,
                      .layout = Property::Layout::Code};
    property.read = [model, editFor](const std::string &typed) {
        return apply(model, editFor(typed)).transform([&](const Applied &applied) {
            return std::string(applied.model == model ? "The node as it is"
                                                      : "A changed node; Ctrl+Enter applies it");
        });
    };
    property.write = [&document, editFor](const std::string &typed) {
        return document.submit(editFor(typed));
    };
    openDialog(new LargeEditor(property, *text, parent));
}

} // namespace smith
