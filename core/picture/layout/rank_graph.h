// A layout problem in which every link joins two neighbouring ranks.
#pragma once

#include "core/picture/layout/layered.h"

#include <absl/container/inlined_vector.h>

#include <array>

namespace smith {

/// Directions index pairs: towards earlier ranks, or later ones.
enum Side : std::uint8_t { Above, Below };

constexpr Side opposite(Side side)
{
    return side == Above ? Below : Above;
}

struct RankGraph
{
    struct Vertex
    {
        Index rank = 0;
        double width = 0;
        bool isTrunk = false;
        std::array<absl::InlinedVector<Index, 2>, 2> links;
        Index position = 0; // in its rank
        double x = 0;       // of its centre
    };

    struct End
    {
        Index vertex = 0;
        double order = 0; // of the pin within the vertex, between -0.5 and 0.5
        double shift = 0; // of a fixed pin
    };

    struct Link
    {
        std::array<End, 2> ends;
        Index net = 0;
        bool yields = false; // another link is better made straight
        /// The edge joins two open groups of one size. Lining up their pins would make a staircase
        /// of a run.
        bool joinsTwins = false;
    };

    /// The boxes come first, with their own indices.
    std::vector<Vertex> vertices;
    std::vector<Link> links;
    std::vector<std::vector<Index>> ranks;

    /// Where a link's end stands in its rank.
    double placeOf(Index link, Side side) const
    {
        const End &end = links[link].ends[side];
        return vertices[end.vertex].position + end.order;
    }
};

RankGraph makeRankGraph(const LayoutProblem &problem, const std::vector<Index> &ranks);

/// Orders each rank so that few links cross.
void orderRanks(RankGraph &graph);

/// Gives each vertex its x, from 0 at the left edge, and returns the width.
double placeVertices(RankGraph &graph);
/// The least distance between the centres of two neighbours.
double separation(const RankGraph::Vertex &a, const RankGraph::Vertex &b);

/// Both stay within the width that placement gave.
void straightenPaths(RankGraph &graph, double width);
void straightenTrunks(RankGraph &graph, const LayoutProblem &problem);

} // namespace smith
