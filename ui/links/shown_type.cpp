#include "ui/links/shown_type.h"

#include "core/model/literals/value_text.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/type_text.h"
#include "ui/widgets/plain_text.h"

namespace smith {

QString ShownType::withNotes() const
{
    return text + (contents.isEmpty() ? "" : " = " + contents) +
           (isUnverified ? " (unverified)" : "");
}

QString ShownType::asChange() const
{
    // An element type that stayed is said once.
    const QString element = before.left(before.indexOf('[') + 1);
    const bool isSameElement = !element.isEmpty() && text.startsWith(element);
    return before + " → " + withNotes().mid(isSameElement ? element.size() - 1 : 0);
}

ShownType shownType(const Document &document, const NodePath &reader, const std::string &name)
{
    const Model &model = *document.model();
    const auto definition = findDefinition(model, reader, name);
    if (!definition)
        return {};
    if (const auto value = constantValue(model, *definition)) {
        const auto *sparse = std::get_if<Ref<SparseTensor>>(&*value);
        return {toQt(sparse != nullptr ? formatType(**sparse) : valueTypeName(*value))};
    }
    const auto slot = slotOf(model, *definition, name);
    if (!slot || !document.assessment())
        return {};
    const auto [now, provenance] = document.shownAnalysis()->value(*slot);
    ShownType shown{now != nullptr ? toQt(now->briefText) : "?"};
    if (now != nullptr) {
        shown.contents = toQt(now->contents);
        shown.isUnverified = provenance != 0 && now->text != "?";
        if (now->type.tensor_type().has_shape())
            shown.rank = now->type.tensor_type().shape().dim_size();
    }
    const Inferred *before =
        document.previousAnalysis() ? document.previousAnalysis()->value(*slot).inferred : nullptr;
    if (before != nullptr && toQt(before->briefText) != shown.text)
        shown.before = toQt(before->briefText);
    return shown;
}

Problems problemsOf(const Document &document, RecordId node)
{
    Problems problems;
    if (document.assessment())
        std::ranges::copy_if(document.assessment()->problems, std::back_inserter(problems),
                             [&](const Problem &problem) { return problem.subject.node == node; });
    return problems;
}

} // namespace smith
