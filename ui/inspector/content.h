// What the inspector shows for a selection, apart from the widgets that show it.
#pragma once

#include "core/model/paths.h"
#include "ui/document/document.h"
#include "ui/links/link_row.h"
#include "ui/properties/property.h"
#include "ui/theme/categories.h"
#include "ui/widgets/row_delegate.h"

namespace smith {

struct Documentation
{
    QString text;
    bool isMarkdown = false; // only libonnx's own is; a model's text stays plain

    bool operator==(const Documentation &) const = default;
};

struct InspectorContent
{
    QString title;
    QString subtitle;
    QString note; // at the title's right
    QString plainTerms;
    Problems problems;
    std::vector<std::pair<QString, QString>> facts;

    QString propertiesTitle; // empty for no table
    std::vector<Property> properties;
    QString addText;
    std::function<void(QWidget *parent)> add;

    std::vector<LinkSection> links;
    Documentation documentation;
};

/// The functions in these refer to `document`, and hold the snapshot that they describe.
InspectorContent describeModel(Document &document);
InspectorContent describeNodes(Document &document, const std::vector<NodePath> &paths);
InspectorContent describeValue(Document &document, const GraphPath &graph, const std::string &name);
InspectorContent describeValues(Document &document, const GraphPath &graph,
                                const std::vector<std::string> &names);
InspectorContent describeGraph(Document &document, const GraphPath &graph);

} // namespace smith
