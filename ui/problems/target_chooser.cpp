#include "ui/problems/target_chooser.h"

#include "core/transform/targets/deployment_target.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

TargetChooser::TargetChooser(Document &document) : m_document(document)
{
    setObjectName("target");
    setAccessibleName("Target");
    setToolTip("Also list what this runtime or compiler cannot run");
    setProperty("cell", true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setPlaceholderText("No target");
    setMaxVisibleItems(14);
    addItem("No target");
    addItem("From a file…");
    for (const std::string &name : shippedTargets())
        addItem(toQt(name));
    connect(this, &QComboBox::activated, this, &TargetChooser::choose);
    connect(&document, &Document::targetChanged, this, &TargetChooser::showTarget);
    showTarget();
}

void TargetChooser::choose(int index)
{
    if (index == 0)
        return m_document.setTarget(nullptr);
    const auto take = [this](const Path &nameOrFile) {
        const auto target = findDeploymentTarget(pathToText(nameOrFile));
        if (!target)
            tell(this, "This target cannot be read", asSentence(target.error().message));
        m_document.setTarget(target.value_or(m_document.target()));
    };
    if (index > 1)
        return take(toPath(itemText(index)));
    showTarget();
    askForFile(this, "Choose a target, or a list of operators",
               m_document.storage().path.parent_path(), {}, take);
}

void TargetChooser::showTarget()
{
    const Ref<DeploymentTarget> &target = m_document.target();
    // A user's file has no row, since choosing it again should read it again.
    setPlaceholderText(target ? displayName(target->facts.title()) : QString());
    setCurrentIndex(target ? findText(toQt(target->shippedName)) : 0);
}

} // namespace smith
