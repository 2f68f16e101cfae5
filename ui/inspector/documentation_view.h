// An operator's documentation, as tall as its text.
#pragma once

#include "ui/inspector/content.h"

#include <QTextBrowser>

namespace smith {

class DocumentationView : public QTextBrowser
{
public:
    DocumentationView();

    void showDocumentation(const Documentation &documentation);

    /// Nothing is ever loaded because a text names it.
    QVariant loadResource(int /*type*/, const QUrl & /*name*/) override { return {}; }

protected:
    void wheelEvent(QWheelEvent *event) override;

private:
    void restyleMarkdown();

    Documentation m_shown;
};

} // namespace smith
