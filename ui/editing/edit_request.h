// What a dialog asks, and how each answer goes into its edit.
#pragma once

#include "core/transform/catalog/catalog.h"

#include <QStringList>

namespace smith {

class Document;

/// A row of a drop-down list.
struct EditChoice
{
    QString text;
    /// Empty for a choice that leaves the edit as it is.
    std::function<Result<>(Edit &)> fill;
};

struct EditField
{
    enum class Kind : std::uint8_t { Line, Code, Flag };

    QString label;
    /// What it starts with. For a list, the text of a choice.
    QString text;
    QString placeholder;
    QString description;
    std::vector<EditChoice> choices; // to pick from, in place of typing
    QStringList suggestions;         // to pick from or to type over
    /// Called with what was typed unless that is nothing, and for a flag if it is ticked.
    std::function<Result<>(Edit &, const std::string &)> fill;
    Kind kind = Kind::Line;
    bool isRequired = false;
    /// The command's option that the field stands for, if any.
    std::string option;
    /// Asked of the edit as the fields above have filled it. If false, the field is disabled.
    std::function<bool(const Edit &)> applies;
};

struct EditRequest
{
    QString title;
    QString explanation;
    /// The fields fill this in, from the top down.
    Edit blank;
    std::vector<EditField> fields;
    /// The hint, the presets and the tag.
    proto::Dialog declared;
    /// Listed under the last of the fields, which searches them. Choosing one may bring more
    /// fields.
    QStringList searched;
    /// If it holds for what is typed, the list only completes the last word.
    std::function<bool(std::string_view)> isExpression;
    std::function<QString(int choice)> trailerOf;
    std::function<QString(const std::string &choice)> describe;
    std::function<std::vector<EditField>(const std::string &choice)> fieldsFor;
    /// A further button, which closes the dialog and calls `onOtherAnswer`.
    QString otherAnswer;
    std::function<void()> onOtherAnswer;
    Sources sources; // see Submission

    EditField &field(std::string_view option);
};

/// The dialog that the item's message declares: a field for each option that has a label.
Result<EditRequest> declaredRequest(const MenuItem &item, const Selected &selected,
                                    const Document &document);

/// Adapts a function of one kind of edit to `EditField::fill` or `EditChoice::fill`.
template <class Kind>
auto filling(const auto &set)
{
    return [set](Edit &edit, const auto &...text) -> Result<> {
        set(edit.as<Kind>(), text...);
        return {};
    };
}

/// Gives a line such as "image   float32[1,3,224,224]".
QString describeInterface(const ValueInfo &info);

} // namespace smith
