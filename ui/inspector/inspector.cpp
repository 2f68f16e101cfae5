#include "ui/inspector/inspector.h"

#include "ui/inspector/documentation_view.h"
#include "ui/links/link_list.h"
#include "ui/theme/icons.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QFormLayout>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QToolButton>

namespace smith {
namespace {

// Rows start left of the text, where their marks and highlights go.
constexpr int textIndent = 14;

QLabel *sectionTitle(const QString &text = {})
{
    QLabel *label = plainLabel(text, "dim");
    QFont font = scaledFont(0.82, QFont::DemiBold);
    font.setCapitalization(QFont::AllUppercase);
    font.setLetterSpacing(QFont::PercentageSpacing, 106);
    label->setFont(font);
    label->setIndent(0);
    label->setContentsMargins(textIndent, 18, 0, 5);
    return label;
}

QLayout *indented(QWidget *widget, int left, int top = 0, bool fills = true)
{
    auto *layout = new QHBoxLayout;
    layout->setContentsMargins(left, top, 8, 0);
    layout->addWidget(widget);
    if (!fills)
        layout->addStretch();
    return layout;
}

void showText(QLabel &label, const QString &text)
{
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

} // namespace

Inspector::Inspector(Document &document)
    : m_document(document),

      m_title(new ElidedLabel),
      m_note(new ElidedLabel({}, "dim")),
      m_subtitle(new ElidedLabel({}, "dim")),
      m_plainTerms(wrappingLabel()),
      m_problems(new QVBoxLayout),
      m_facts(new QFormLayout),
      m_tableTitle(sectionTitle()),
      m_table(new PropertyTable),

      m_addButton(new QPushButton(icon("add", &Theme::accent), {})),
      m_linkLayout(new QVBoxLayout),
      m_documentationTitle(new QToolButton),
      m_documentation(new DocumentationView)
{
    setAccessibleName("Inspector");
    m_title->setObjectName("title");
    m_title->setFont(scaledFont(1.45, QFont::DemiBold));
    m_note->setFont(scaledFont(0.88));
    m_note->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_subtitle->setObjectName("subtitle");
    m_plainTerms->setObjectName("plainTerms");
    m_plainTerms->setFont(codeFont());
    m_problems->setContentsMargins(textIndent, 4, 8, 0);
    m_problems->setSpacing(4);
    m_facts->setContentsMargins(textIndent, 10, 8, 0);
    m_facts->setHorizontalSpacing(18);
    m_facts->setVerticalSpacing(5);
    m_addButton->setObjectName("add");
    m_addButton->setFlat(true);
    m_addButton->setIconSize({14, 14});

    m_documentationTitle->setObjectName("fold");
    m_documentationTitle->setText("Documentation");
    m_documentationTitle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_documentationTitle->setIconSize({14, 14});
    m_documentationTitle->setCheckable(true);

    auto *column = new QWidget;
    column->setObjectName("panel");
    auto *layout = new QVBoxLayout(column);
    layout->setContentsMargins(4, 12, 0, 16);
    layout->setSpacing(0);
    QLayout *header = indented(m_title, textIndent);
    header->setSpacing(12);
    header->addWidget(m_note);
    layout->addLayout(header);
    layout->addLayout(indented(m_subtitle, textIndent, 1));
    layout->addLayout(indented(m_plainTerms, textIndent, 10));
    layout->addLayout(m_facts);
    layout->addWidget(m_tableTitle);
    layout->addWidget(m_table);

    layout->addLayout(indented(m_addButton, textIndent - 8, 4, false));
    layout->addLayout(m_problems); // below the rows, which must not move under the cursor
    layout->addLayout(m_linkLayout);
    layout->addLayout(indented(m_documentationTitle, textIndent - 8, 14, false));
    layout->addLayout(indented(m_documentation, textIndent));
    layout->addStretch();
    setWidget(column);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // Heights follow from the width here, so the width must not follow from the heights.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    verticalScrollBar()->setEnabled(false);
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this](int, int maximum) { verticalScrollBar()->setEnabled(maximum > 0); });
    setFocusPolicy(Qt::ClickFocus);

    connect(m_addButton, &QPushButton::clicked, this, &Inspector::add);
    connect(&document, &Document::modelChanged, this, &Inspector::refresh);
    connect(m_documentationTitle, &QToolButton::toggled, this, &Inspector::refresh);
    connect(&document, &Document::overlayChanged, this, &Inspector::refresh);
    connect(&document, &Document::costCounted, this, [this] {
        if (m_document.selection().kind == Selection::Kind::Model ||
            m_document.selection().nodes.size() > 1)
            refresh();
    });
    connect(&document, &Document::saved, this, &Inspector::refresh);
    connect(&document, &Document::assessed, this, &Inspector::refresh);
    connect(&document, &Document::selectionChanged, this, [this] {
        refresh();
        verticalScrollBar()->setValue(0);
    });
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget *, QWidget *now) {
        if (m_table->isAncestorOf(now))
            ensureWidgetVisible(now, 0, 40);
    });
    refresh();
}

// The focus moves while QWidget's destructor runs, when this is no inspector any more.
Inspector::~Inspector()
{
    qApp->disconnect(this);
}

void Inspector::focusEditor(const QString &name)
{
    show();
    if (!m_table->focusEditor(name) && m_addButton->isVisible())
        m_addButton->setFocus();
}

void Inspector::add()
{
    m_table->commit();
    // A copy, since the edit refreshes the inspector.
    if (const auto askAndAdd = m_add)
        askAndAdd(window());
}

InspectorContent Inspector::describeSelection()
{
    const Selection &selection = m_document.selection();
    if (const auto paths = locateNodes(*m_document.model(), selection.nodes); !paths.empty())
        return describeNodes(m_document, paths);
    const auto graph =
        selection.graph == 0 ? std::nullopt : locateGraph(*m_document.model(), selection.graph);
    if (!graph)
        return describeModel(m_document);
    if (selection.kind == Selection::Kind::Values)
        return describeValues(m_document, *graph, selection.values);
    return selection.kind == Selection::Kind::Value
               ? describeValue(m_document, *graph, selection.value)
               : describeGraph(m_document, *graph);
}

void Inspector::refresh()
{
    InspectorContent content = describeSelection();
    m_title->setText(content.title);
    showText(*m_note, content.note);
    showText(*m_subtitle, content.subtitle);
    // A long type has no spaces at which it could wrap.
    static const QRegularExpression comma(R"(,(?=\S))");
    const bool isWide = m_plainTerms->fontMetrics().horizontalAdvance(
                            content.plainTerms.section(' ', 0, 0)) > width() - 60;
    showText(*m_plainTerms,
             isWide ? QString(content.plainTerms).replace(comma, ", ") : content.plainTerms);
    showFacts(content.facts);
    showProblems(content.problems);
    showText(*m_tableTitle, content.properties.empty() ? QString() : content.propertiesTitle);
    m_table->showProperties(m_document.selection(), std::move(content.properties));
    m_add = std::move(content.add);
    m_addButton->setText(content.addText);
    m_addButton->setVisible(!content.addText.isEmpty());
    showLinks(std::move(content.links));
    m_documentationTitle->setVisible(!content.documentation.text.isEmpty());
    const bool isUnfolded = m_documentationTitle->isChecked();
    m_documentationTitle->setIcon(icon(isUnfolded ? "chevron-down" : "chevron-right"));
    m_documentation->setVisible(isUnfolded && !content.documentation.text.isEmpty());
    if (isUnfolded)
        m_documentation->showDocumentation(content.documentation);

    QList<QWidget *> stops = m_table->tabStops() << m_addButton;
    for (const LinkWidgets &links : m_links)
        stops.append(links.list);
    stops.append(m_documentationTitle);
    QWidget *previous = this;
    for (QWidget *stop : std::as_const(stops))
        setTabOrder(std::exchange(previous, stop), stop);
}

void Inspector::showProblems(const Problems &problems)
{
    clearLayout(*m_problems);
    for (const Problem &problem : problems | std::views::take(5)) {
        QLabel *label = wrappingLabel(asSentence(problem.message),
                                      problem.severity == Severity::Error ? "error" : "warning");
        label->setObjectName("problem");
        m_problems->addWidget(label);
    }
}

void Inspector::showFacts(const std::vector<std::pair<QString, QString>> &facts)
{
    clearForm(*m_facts);
    for (const auto &[name, value] : facts)
        m_facts->addRow(plainLabel(name, "dim"), wrappingLabel(value));
}

void Inspector::showLinks(std::vector<LinkSection> sections)
{
    while (m_links.size() < sections.size()) {
        const LinkWidgets links{sectionTitle(), new LinkList};
        m_linkLayout->addWidget(links.title);
        m_linkLayout->addLayout(indented(links.list, textIndent - 4));
        connect(links.list, &LinkList::followed, this, [this](const Selection &target) {
            m_table->commit();
            m_document.select(target);
        });
        m_links.push_back(links);
    }
    sections.resize(m_links.size());
    for (std::size_t index = 0; index < sections.size(); ++index) {
        const auto [title, list] = m_links[index];
        showText(*title, sections[index].rows.empty() ? QString() : sections[index].title);
        list->setAccessibleName(sections[index].title);
        list->setVisible(!sections[index].rows.empty());
        list->showRows(std::move(sections[index].rows));
    }
}

} // namespace smith
