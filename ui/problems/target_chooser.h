// Chooses where a document has to run: a shipped target, or a user's file.
#pragma once

#include "ui/document/document.h"

#include <QComboBox>

namespace smith {

class TargetChooser : public QComboBox
{
public:
    explicit TargetChooser(Document &document);

private:
    void choose(int index);
    void showTarget();

    Document &m_document;
};

} // namespace smith
