// The document's edits, oldest first. Choosing one undoes or redoes up to it.
#pragma once

#include "ui/document/document.h"

#include <QListWidget>

namespace smith {

class HistoryPanel : public QListWidget
{
public:
    explicit HistoryPanel(Document &document);

private:
    void refresh();

    Document &m_document;
};

} // namespace smith
