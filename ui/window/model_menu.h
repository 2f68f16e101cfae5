// The commands of the Model menu.
#pragma once

#include <QKeySequence>

#include <functional>
#include <vector>

namespace smith {

class DocumentPage;

struct SurgeryCommand
{
    QString id;
    QString text;
    std::function<void(DocumentPage &)> run;
    std::function<bool(DocumentPage &)> isAvailable; // empty for always
    QKeySequence shortcut;
};

/// In sections.
std::vector<std::vector<SurgeryCommand>> surgeryCommands();

} // namespace smith
