#include "ui/window/sizes_bar.h"

#include "core/base/text.h"
#include "core/transform/batch/sizes.pb.h"
#include "ui/theme/theme.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/plain_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace smith {
namespace {

// Run > Inputs has a field for each of the others.
constexpr std::size_t mostSizeFields = 5;

std::vector<SizeView::Size> freeSizes(const SizeView &view)
{
    return {std::from_range, view.sizes | std::views::filter([&](const SizeView::Size &size) {
                                 return !size.isTied || view.given.contains(size.key);
                             })};
}

QPushButton *flatButton(const QString &text, const QString &toolTip)
{
    auto *button = new QPushButton(text);
    button->setFlat(true);
    button->setToolTip(toolTip);
    return button;
}

} // namespace

SizesBar::SizesBar(Document &document)
    : m_document(document),
      m_fieldRow(new QHBoxLayout),
      m_summary(wrappingLabel({}, "dim")),
      m_toggle(flatButton("Show Numbers", "This changes what the wires say, and not the model")),
      m_fix(flatButton("Fix in the Model", "Make the model take only these sizes"))
{
    setObjectName("bar");
    setAccessibleName("Sizes");
    m_summary->setObjectName("sizeSummary");
    m_summary->setFont(scaledFont(0.9));
    m_fieldRow->setSpacing(5);
    auto *top = new QHBoxLayout;
    top->setSpacing(2);
    top->addLayout(m_fieldRow);
    top->addStretch(1);
    top->addWidget(m_fix);
    top->addWidget(m_toggle);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 4, 6, 4);
    layout->setSpacing(1);
    layout->addLayout(top);
    layout->addWidget(m_summary);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    connect(m_toggle, &QPushButton::clicked, this, [this] {
        InputSizes sizes;
        for (const SizeView::Size &size : freeSizes(*m_document.sizeView()))
            sizes[size.key] = size.number;
        m_document.setSizes(m_document.sizeView()->isAllSettled() ? InputSizes() : sizes);
    });
    connect(m_fix, &QPushButton::clicked, this, &SizesBar::fixInModel);
    connect(&document, &Document::assessed, this, &SizesBar::refresh);
    connect(&document, &Document::costCounted, this, &SizesBar::refresh);
    // Its room is there from the first frame, so that the picture does not move when it is filled.
    setVisible(!openSizes(*document.model()).empty());
    refresh();
}

void SizesBar::addFields(const SizeView &view)
{
    for (QLineEdit *field : m_fields | std::views::values)
        field->disconnect(this);
    m_fields.clear();
    clearLayout(*m_fieldRow);
    const std::vector<SizeView::Size> sizes = freeSizes(view);
    for (const SizeView::Size &size : sizes | std::views::take(mostSizeFields)) {
        auto *field = new QLineEdit;
        field->setAccessibleName("Size " + toQt(size.alias));
        field->setProperty("cell", true);
        field->setFont(codeFont());
        field->setFixedWidth(field->fontMetrics().horizontalAdvance("00000") + 16);
        field->setToolTip(asToolTip(displayName(size.key) +
                                    "\nA number here changes what is shown, and not the model."));
        QLabel *name = plainLabel(toQt(size.alias));
        name->setIndent(0);
        name->setContentsMargins(m_fields.empty() ? 0 : 10, 0, 0, 0);
        m_fieldRow->addWidget(name);
        m_fieldRow->addWidget(field);
        m_fields.emplace_back(size.key, field);
        connect(field, &QLineEdit::editingFinished, this,
                [this, field, key = size.key] { takeTyped(*field, key); });
    }
    if (sizes.size() > mostSizeFields) {
        QPushButton *more = flatButton(QString("%1 more…").arg(sizes.size() - mostSizeFields),
                                       "Run > Inputs has them all");
        connect(more, &QPushButton::clicked, this, [this] { triggerCommand(*this, "runInputs"); });
        m_fieldRow->addWidget(more);
    }
}

void SizesBar::refresh()
{
    const Ref<SizeView> &view = m_document.sizeView();
    m_toggle->setText(view && view->isAllSettled() ? "Show Names" : "Show Numbers");
    m_toggle->setEnabled(view != nullptr);
    m_fix->setVisible(view && !view->given.empty());

    if (!view)
        return m_summary->setText("…");
    setVisible(!view->sizes.empty());
    const std::vector<SizeView::Size> sizes = freeSizes(*view);
    if (!std::ranges::equal(sizes | std::views::take(mostSizeFields), m_fields | std::views::keys,
                            {}, &SizeView::Size::key))
        addFields(*view);
    for (const auto &[size, field] : std::views::zip(sizes, m_fields | std::views::values)) {
        field->setPlaceholderText(QString::number(size.number));
        if (!field->isModified())
            field->setText(size.isSettled ? QString::number(size.number) : QString());
    }

    std::vector<std::string> parts = view->describeNeeds();
    parts.resize(std::min<std::size_t>(parts.size(), 3));
    if (const Ref<RunCost> &cost = m_document.cost())
        parts.push_back(formatted("MACs: {}  ·  peak memory: {}", cost->describeOperations(),
                                  cost->describePeak()));
    const bool isUnfit =
        !view->given.empty() &&
        view->analysis->conflicts.size() > m_document.assessment()->analysis->conflicts.size();
    if (isUnfit && !parts.empty() && m_document.cost())
        parts.pop_back();
    if (isUnfit)
        parts.insert(parts.begin(), "The model does not run at these sizes");
    m_summary->setText(parts.empty() ? "…" : toQt(joined(parts, "  ·  ")));
    setTone(*m_summary, isUnfit ? "error" : "dim");
}

void SizesBar::takeTyped(QLineEdit &field, const std::string &key)
{
    if (!field.isModified() || !m_document.sizeView())
        return;
    const std::string text = field.text().trimmed().toStdString();
    const Result<std::int64_t> number = text.empty() ? 0 : parseCount("a size", text);
    setTone(field, number ? "" : "error");
    if (!number) {
        m_summary->setText(asSentence(number.error().message));
        return setTone(*m_summary, "error");
    }
    field.setModified(false);
    // The fields may be ahead of the view, which comes from a job.
    InputSizes sizes = m_document.runSettings().inputs.sizes;
    for (const auto &[other, otherField] : m_fields) {
        if (const auto shown = parseCount(other, otherField->text().toStdString());
            shown && !otherField->isModified())
            sizes[other] = *shown;
    }
    if (text.empty())
        sizes.erase(key);
    m_document.setSizes(sizes);
}

void SizesBar::fixInModel()
{
    if (!m_document.sizeView())
        return;
    proto::SetDim edit;
    for (const SizeView::Size &size : m_document.sizeView()->sizes) {
        if (!size.isSettled)
            continue;
        proto::SetDim::Size &fixed = *edit.add_size();
        fixed.set_name(size.key);
        fixed.set_value(std::to_string(size.number));
    }
    std::ignore = m_document.submit({edit, Submission::Origin::Command});
}

} // namespace smith
