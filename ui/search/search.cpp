#include "ui/search/search.h"

#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/type_text.h"
#include "ui/links/connections.h"
#include "ui/widgets/plain_text.h"

#include <QRegularExpression>

namespace smith {
namespace {

constexpr std::size_t mostHits = 30;

// Collects hits by how well they match: 0 is the whole name.
class RankedHits
{
public:
    void add(std::size_t rank, const auto &makeRow)
    {
        ++m_count;
        if (m_ranks[rank].size() < mostHits)
            m_ranks[rank].push_back(makeRow());
    }

    LinkSection section(std::string_view title) const
    {
        return {toQt(formatted("{} ({})", title, grouped(m_count))),
                m_ranks | std::views::join | std::views::take(mostHits) |
                    std::ranges::to<std::vector>()};
    }

private:
    std::array<std::vector<LinkRow>, 3> m_ranks;
    std::size_t m_count = 0;
};

LinkSection searchNodes(const Model &model, const std::string &text)
{
    RankedHits hits;
    std::vector<RecordId> ids;
    for (const NodePath &path : findNodes(model, text).value_or(std::vector<NodePath>())) {
        const Node &node = nodeAt(model, path);
        const bool isExact = node.name() == text || equalIgnoringCase(node.op(), text);
        hits.add(isExact ? 0 : (node.is("Constant") ? 2 : 1), [&] { return nodeLink(node); });
        ids.push_back(node.id);
    }
    LinkSection section = hits.section("Nodes");
    if (ids.size() > 1) {
        section.rows.push_back({.text = toQt("Select all " + counted(ids.size(), "matching node")),
                                .target = Selection::ofNodes(ids),
                                .iconName = "graph",
                                .tone = RowTone::Link});
    }
    return section;
}

// A shape may be typed as it is drawn (1×3×224), or as it is written (float32[1,3,224]).
std::string asTypePattern(const std::string &text)
{
    static const QRegularExpression times(R"(\s*(×|,|(?<=\d)x|x(?=\d))\s*)");
    return toQt(text).toLower().replace(times, ",").toStdString();
}

bool matchesType(std::string_view type, std::string_view pattern)
{
    // Whole sizes only: 24 is not in 224.
    for (std::size_t at = type.find(pattern); at != std::string_view::npos;
         at = type.find(pattern, at + 1)) {
        const std::size_t end = at + pattern.size();
        if ((at == 0 || !QChar::isLetterOrNumber(static_cast<unsigned char>(type[at - 1])) ||
             pattern.starts_with('[')) &&
            (end == type.size() ||
             !QChar::isLetterOrNumber(static_cast<unsigned char>(type[end])) ||
             pattern.ends_with(',') || pattern.ends_with('[')))
            return true;
    }
    return false;
}

} // namespace

std::vector<LinkSection> searchModel(const Model &model, const Analysis *analysis,
                                     const std::string &text)
{
    const std::vector<QueryTerm> terms = searchTerms(text);
    const std::string pattern = asTypePattern(text);
    RankedHits values;
    RankedHits weights;
    forEachGraph(model, [&](const GraphPath &, const Graph &graph) {
        const auto consider = [&](RankedHits &hits, const std::string &name,
                                  const std::string &type, const char *iconName) {
            const bool isNamed = !name.empty() && matchesValueName(terms, name);
            if (isNamed || matchesType(lowered(type), pattern)) {
                hits.add(name == text ? 0 : (isNamed ? 1 : 2), [&] {
                    return LinkRow{.text = displayName(name),
                                   .trailer = toQt(type),
                                   .target = Selection::ofValue(graph.id, name),
                                   .iconName = iconName};
                });
            }
        };
        const auto typeOfSlot = [&](RecordId owner, std::ptrdiff_t index) {
            const Inferred *inferred =
                analysis != nullptr
                    ? analysis->value({owner, static_cast<std::size_t>(index)}).inferred
                    : nullptr;
            return inferred != nullptr ? inferred->text : std::string();
        };
        for (const auto &[index, input] : graph.inputs | std::views::enumerate) {
            if (positionsNamed(graph.initializers, input->name()).empty())
                consider(values, input->name(), typeOfSlot(graph.id, index), "input");
        }
        for (const Ref<Node> &node : graph.nodes) {
            for (const auto &[index, name] : node->proto().output() | std::views::enumerate)
                consider(values, name, typeOfSlot(node->id, index), "output");
        }
        for (const Ref<Tensor> &weight : graph.initializers)
            consider(weights, weight->name(), formatType(*weight), "weight");
        for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
            consider(weights, weight->name(), formatType(*weight), "weight");
    });
    std::vector sections{searchNodes(model, text), weights.section("Weights"),
                         values.section("Values")};
    // What bears the very name comes first.
    std::ranges::stable_partition(sections, [&](const LinkSection &section) {
        return !section.rows.empty() && (section.rows.front().text == toQt(text) ||
                                         section.rows.front().detail == toQt(text));
    });
    return sections;
}

} // namespace smith
