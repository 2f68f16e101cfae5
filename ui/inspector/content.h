// What the inspector shows for a selection, apart from the widgets that show it.
#pragma once

#include "core/model/paths.h"
#include "ui/document/document.h"
#include "ui/inspector/property.h"
#include "ui/theme/categories.h"
#include "ui/widgets/row_delegate.h"

namespace smith {

struct LinkRow
{
    QString text;
    QString detail;
    QString trailer;
    std::optional<Selection> target;
    std::optional<Category> category;
    QString iconName;
    int indent = 0;
    RowTone tone = RowTone::Normal;
    QString command; // the id of the window's action that it triggers, in place of a target
};

struct LinkSection
{
    QString title;
    std::vector<LinkRow> rows;
};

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
InspectorContent describeGraph(Document &document, const GraphPath &graph);

} // namespace smith
