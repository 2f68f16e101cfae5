#include "ui/window/actions.h"

#include "core/base/log.h"
#include "ui/theme/icons.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QMenu>

namespace smith {

Actions::Actions(MainWindow &window) : QObject(&window), m_window(window) {}

QAction *Actions::add(QMenu &menu, const Spec &spec, const std::function<void()> &run)
{
    QAction *action = menu.addAction(spec.text);
    action->setObjectName(spec.id);
    action->setProperty("isCommand", true); // for the search box
    action->setProperty("keywords", spec.keywords);
    action->setShortcuts(spec.shortcuts);
    action->setIconVisibleInMenu(false);
    if (!spec.iconName.isEmpty()) {
        action->setIcon(icon(spec.iconName));
        action->setToolTip(
            action->iconText() +
            (spec.shortcuts.isEmpty() ? "" : "  (" + action->shortcut().toString() + ")"));
    }
    connect(action, &QAction::triggered, this, [id = spec.id, run] {
        qCInfo(windowLog).noquote() << "command" << id;
        run();
    });
    return action;
}

QAction *Actions::addForPage(QMenu &menu, const Spec &spec,
                             const std::function<void(DocumentPage &)> &run, PageTest isAvailable)
{
    QAction *action = add(menu, spec, [this, run] { run(*m_window.currentPage()); });
    m_pageActions.emplace_back(action, std::move(isAvailable));
    return action;
}

QList<QAction *> Actions::find(const QStringList &ids) const
{
    return ids | std::views::transform([this](const QString &id) {
               return m_window.findChild<QAction *>(id);
           }) |
           std::ranges::to<QList>();
}

void Actions::update()
{
    DocumentPage *page = m_window.currentPage();
    for (const auto &[action, isAvailable] : m_pageActions)
        action->setEnabled(page != nullptr && (!isAvailable || isAvailable(*page)));
}

} // namespace smith
