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

    /// The view states its height and never sets it: a widget that resizes itself from within its
    /// own layout can make that go on without end.
    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {}; }
    QSize minimumSizeHint() const override { return {}; }

protected:
    void wheelEvent(QWheelEvent *event) override;

private:
    void restyleMarkdown();

    Documentation m_shown;
    /// A copy of the text, which can be laid out for other widths than the one on screen.
    std::unique_ptr<QTextDocument> m_measured;
};

} // namespace smith
