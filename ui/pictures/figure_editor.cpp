#include "ui/pictures/figure_editor.h"

#include "core/base/text.h"
#include "core/transform/catalog/catalog.h"

namespace smith {
namespace {

using NameField = google::protobuf::RepeatedPtrField<std::string>;

FigureEditor::Remarks &remarksOf(proto::Figure &figure, FigureEditor::RemarkKind kind)
{
    return *std::array{figure.mutable_label(), figure.mutable_note(),
                       figure.mutable_color()}[std::to_underlying(kind)];
}

void addNames(NameField &field, const FigureNameList &names)
{
    absl::flat_hash_set<std::string> known(field.begin(), field.end());
    for (const std::string &name : names) {
        if (known.insert(name).second)
            field.Add(std::string(name));
    }
}

// Only the innermost are named, since a group opens those around it.
void storeFolding(const Diagram &diagram, const OpenGroups &open, const FigureNames &names,
                  proto::Figure &figure)
{
    figure.clear_expand();
    const bool hasAllModules =
        std::ranges::all_of(diagram.groups | std::views::drop(1), [&](const Diagram::Group &group) {
            return group.isOneStep() || group.members.empty() || open.contains(group.key);
        });
    if (hasAllModules)
        figure.add_expand("modules");
    const auto visit = [&](this const auto &self, Index index) -> void {
        bool hasOpenPart = false;
        for (const Diagram::Member member : diagram.groups[index].members) {
            if (member.isGroup && open.contains(diagram.groups[member.index].key)) {
                hasOpenPart = true;
                self(member.index);
            }
        }
        if (index == 0 || hasOpenPart || (hasAllModules && !diagram.groups[index].isOneStep()))
            return;
        if (const std::string name = names.groupNameOf(diagram.nodesOfGroup(index)); !name.empty())
            figure.add_expand(name);
    };
    visit(0);
    if (figure.expand().empty())
        figure.add_expand("none");
}

void storeBodies(const BodyOwners &owners, const Model &model, const FigureNames &names,
                 proto::Figure &figure)
{
    figure.clear_open_bodies();
    for (const RecordId owner : owners)
        figure.add_open_bodies(names.nameOfNode(owner));
    if (owners.empty() && !dominantOwners(model).empty())
        figure.add_open_bodies("none");
}

} // namespace

FigureEditor::FigureEditor(GraphView &view, std::optional<proto::Figure> draft, QObject *parent)
    : QObject(parent), m_view(view), m_isDraft(draft)
{
    if (draft)
        m_steps.emplace_back(*std::move(draft));
    connect(&view, &GraphView::foldingRequested, this, &FigureEditor::setFolding);
    connect(&view, &GraphView::bodiesRequested, this, &FigureEditor::toggleBodies);
}

proto::Figure FigureEditor::figureOfCanvas() const
{

    const Scene &scene = *m_view.scene();
    const Diagram &diagram = *scene.diagram;
    const Ref<Model> &model = m_view.document().model();
    proto::Figure figure;
    figure.set_scale(2);
    figure.set_width("17cm");
    storeOptions({}, m_view.options(), figure);
    if (scene.sheet)
        return figure;
    const FigureNames names(model, diagram.whole ? diagram.whole : scene.diagram);
    if (!diagram.path.isMain()) {
        addNames(*figure.mutable_select(), names.namesOf(diagram.nodesOfGroup(0)));
    } else if (scene.open != initialGroups(diagram) ||
               m_view.openBodies() != dominantOwners(*model)) {
        storeFolding(diagram, scene.open, names, figure);
        storeBodies(m_view.openBodies(), *model, names, figure);
        if (scene.arrangement.boxes.size() > mostCardsOnPage)
            figure.clear_width();
    }
    return figure;
}

void FigureEditor::show()
{
    if (!hasChanges())
        m_steps = {{figureOfCanvas()}};
    Document &document = m_view.document();
    if (const Selection selection = document.selection();
        selection.nodes.size() > 1 && selection != m_selectionOnLeaving) {
        const Diagram &diagram = *m_view.scene()->diagram;
        const FigureNames names(document.model(),
                                diagram.whole ? diagram.whole : m_view.scene()->diagram);
        const std::vector<Index> cards = diagram.cardsOfNodes(selection.nodes);
        change([&](proto::Figure &figure) {
            figure.clear_select();
            addNames(*figure.mutable_select(), names.namesOf(selection.nodes));
            // One folded group alone would be one card, which nobody means.
            if (cards.empty() || m_view.scene()->arrangement.boxOfCard[cards.front()] ==
                                     m_view.scene()->arrangement.boxOfCard[cards.back()])
                figure.clear_expand();
        });
        m_view.pick({});
    }
    publish();
}

void FigureEditor::hide()
{
    m_selectionOnLeaving = m_view.document().selection();
    m_view.showFigure(nullptr);
}

void FigureEditor::startOver()
{
    add({figureOfCanvas()});
}

void FigureEditor::publish()
{
    m_view.showFigure(std::make_shared<const proto::Figure>(*figure()));
    Q_EMIT changed();
}

void FigureEditor::change(const std::function<void(proto::Figure &)> &edit)
{
    proto::Figure next = *figure();
    edit(next);
    if (next.SerializeAsString() != figure()->SerializeAsString())
        add({std::move(next), savedName()});
}

void FigureEditor::add(Step step)
{
    m_steps.resize(++m_position);
    m_steps.push_back(std::move(step));
    if (m_view.showsFigure())
        publish();
}

void FigureEditor::step(int direction)
{
    m_position = direction < 0 ? m_position - 1 : m_position + 1;
    publish();
}

proto::Figure FigureEditor::storedFigure() const
{
    proto::Figure stored = *figure();
    stored.clear_dim();
    if (const Ref<SizeView> &sizes = m_view.document().sizeView()) {
        for (const SizeView::Size &size : sizes->sizes) {
            if (sizes->given.contains(size.key))
                stored.add_dim(formatted("{}={}", size.alias, size.number));
        }
    }
    return stored;
}

Result<> FigureEditor::load(const proto::Figure &figure, const QString &name)
{
    add({figure, name});
    if (figure.dim().empty())
        return {};
    TRY_ASSIGN(const InputChoices choices,
               inputChoicesOf(
                   Arguments{.values = {{"--dim", {figure.dim().begin(), figure.dim().end()}}}}));
    TRY_ASSIGN(const InputSizes sizes, resolveAliases(*m_view.document().model(), choices.sizes));
    m_view.document().setSizes(sizes);
    return {};
}

void FigureEditor::setFolding(const OpenGroups &open)
{
    if (drawer() == nullptr)
        return;
    change([&](proto::Figure &figure) {
        // What was chosen for the user now becomes the user's choice.
        figure.set_every_node(optionsOf(figure).showsEveryNode);
        figure.set_repeats_once(drawer()->drawn().repeatsOnce);

        storeFolding(*drawer()->diagram(), open, *drawer()->content().names, figure);
    });
}

void FigureEditor::toggleBodies(RecordId owner)
{
    if (drawer() == nullptr)
        return;
    const FigureContent &content = drawer()->content();
    const Model &model = *m_view.document().model();
    BodyOwners owners = content.owners;
    const bool opens = owners.insert(owner).second;
    // An open body inside would keep this one open.
    for (NodePath path : opens ? std::vector<NodePath>()
                               : locateNodes(model, std::vector(std::from_range, owners))) {
        const RecordId inner = nodeAt(model, path).id;
        while (nodeAt(model, path).id != owner && !path.graph.steps.empty())
            path = path.graph.owner();
        if (nodeAt(model, path).id == owner)
            owners.erase(inner);
    }
    change([&](proto::Figure &figure) {
        storeBodies(owners, model, *content.names, figure);
        // The folding may name groups of the closed bodies.
        if (!opens)
            figure.clear_expand();
    });
}

FigureNameList FigureEditor::selectionNames() const
{
    const Selection &selection = m_view.document().selection();
    if (drawer() == nullptr)
        return {};
    if (selection.kind == Selection::Kind::Value)
        return {FigureNames::nameOfValue(selection.value)};
    return drawer()->content().names->namesOf(selection.nodes);
}

bool FigureEditor::isSelectionHighlighted() const
{
    const FigureNameList names = selectionNames();
    const absl::flat_hash_set<std::string_view> marked(figure()->highlight().begin(),
                                                       figure()->highlight().end());
    return !names.empty() && std::ranges::all_of(names, [&](const std::string &name) {
        return marked.contains(name);
    });
}

void FigureEditor::toggleHighlight()
{
    const FigureNameList names = selectionNames();
    const bool wasHighlighted = isSelectionHighlighted();
    change([&](proto::Figure &figure) {
        NameField &list = *figure.mutable_highlight();
        if (wasHighlighted)
            list.erase(std::ranges::remove_if(list,
                                              [&](const std::string &name) {
                                                  return std::ranges::contains(names, name);
                                              })
                           .begin(),
                       list.end());
        else
            addNames(list, names);
    });
}

void FigureEditor::hideSelection()
{
    if (selectionNames().empty())
        return;
    change([&](proto::Figure &figure) { addNames(*figure.mutable_hide(), selectionNames()); });
    m_view.pick({});
}

void FigureEditor::keepOnlySelection()
{
    change([&](proto::Figure &figure) {
        figure.clear_select();
        figure.clear_expand();
        addNames(*figure.mutable_select(), selectionNames());
    });
    m_view.pick({});
}

void FigureEditor::groupSelection()
{
    change([&](proto::Figure &figure) {
        std::string title = "Group";
        for (int number = 2;
             std::ranges::contains(figure.group(), title, &proto::Figure::Remark::text); ++number)
            title = formatted("Group {}", number);
        proto::Figure::Remark &group = *figure.add_group();
        addNames(*group.mutable_nodes(), selectionNames());
        group.set_text(title);
        if (!figure.expand().empty())
            figure.add_expand(std::string(groupPrefix) + title);
    });
}

std::string FigureEditor::remarkOn(RemarkKind kind, const FigureNameList &names) const
{
    const std::array lists{&figure()->label(), &figure()->note(), &figure()->color()};
    for (const proto::Figure::Remark &remark : *lists[std::to_underlying(kind)]) {
        if (std::ranges::equal(remark.nodes(), names))
            return remark.text();
    }
    return {};
}

void FigureEditor::setRemark(RemarkKind kind, const FigureNameList &names, const std::string &text)
{
    if (names.empty() || remarkOn(kind, names) == text)
        return;
    change([&](proto::Figure &figure) {
        Remarks &remarks = remarksOf(figure, kind);
        remarks.erase(std::remove_if(remarks.begin(), remarks.end(),
                                     [&](const proto::Figure::Remark &remark) {
                                         return std::ranges::equal(remark.nodes(), names);
                                     }),
                      remarks.end());
        if (text.empty())
            return;
        addNames(*remarks.Add()->mutable_nodes(), names);
        remarks.rbegin()->set_text(text);
    });
}

} // namespace smith
