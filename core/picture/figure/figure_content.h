// A figure held against a model: what it shows, and what its names stand for there.
#pragma once

#include "core/analysis/analysis.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "core/picture/diagram/folding.h"
#include "core/picture/diagram/open_bodies.h"
#include "core/picture/figure/figure.pb.h"
#include "core/picture/figure/figure_names.h"

namespace smith {

struct FigureContent
{
    struct Remark
    {
        FigureSubject subject;
        std::string text;
    };

    Ref<FigureNames> names;
    BodyOwners owners;
    std::vector<NamedGroup> groups; // the figure's own
    Ref<Diagram> whole;             // of the selection, with the figure's groups
    Omissions omitted;
    std::optional<FigureSubject> highlighted;
    std::vector<Remark> colors, labels, notes;
    std::vector<RecordId> differences; // that a comparison marks
    /// Each name that matches nothing, with a message that has it.
    std::vector<std::pair<std::string, std::string>> unmatched;
};

/// What matches nothing is left out. With `opensAllBodies`, every body is there to unfold.
FigureContent resolveFigure(const proto::Figure &figure, const Ref<Model> &model,
                            bool opensAllBodies = false);

constexpr std::size_t mostCardsOnPage = 56;

struct FigureFolding
{
    OpenGroups open;
    bool repeatsOnce = false;
};

/// The folding that the figure asks for. If it leaves that open and has a width, there are several
/// to try, from the most detailed on.
std::vector<FigureFolding> foldingsOf(const proto::Figure &figure, FigureContent &content,
                                      const Diagram &shown);

/// What else a folding leaves out: the later layers of open runs, unless the figure points only at
/// those, and the frames and Identity nodes that say nothing.
Omissions omissionsOf(const FigureContent &content, const Diagram &shown,
                      const FigureFolding &folding, const Analysis *shapes);

/// By card, "from layers.0" and "to layers.2" for the ends of an excerpt whose names an exporter
/// has made up.
std::map<Index, std::string> titlesOfEnds(const Diagram &excerpt, const Diagram &all);

/// The largest groups that are wholly in the subject, and its other cards.
std::vector<Diagram::Member> membersOf(const Diagram &diagram, const FigureSubject &subject);

} // namespace smith
