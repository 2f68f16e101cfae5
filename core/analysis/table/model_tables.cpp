#include "core/analysis/table/model_tables.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/packed_weights.h"
#include "core/model/tensor/type_text.h"

namespace smith {
namespace {

using ColumnKind = TableColumn::Kind;

// Only a variadic operator has more, and its later ones would each make a column of one cell.
constexpr std::size_t mostInputColumns = 24;
constexpr std::size_t mostParameterColumns = 200;

std::string typeCell(const GraphIndex &index, ValueId value, const TableFacts &facts)
{
    if (const auto stored = index.storedTensor(value))
        return formatType(*stored);
    const Inferred *inferred = facts.analysis ? facts.analysis->inferred(index, value) : nullptr;
    if (inferred == nullptr)
        return "?";
    return facts.isBrief ? inferred->briefText : inferred->text;
}

std::string readersCell(const GraphIndex &index, ValueId value)
{
    const NodeId first = index.firstReader(value);
    if (!first)
        return {};
    const std::size_t others = index.uses(value).size() - 1;
    return index.label(first) + (others > 0 ? formatted(" and {} more", grouped(others)) : "");
}

Table finished(Table table, const TableColumn *groups = nullptr)
{
    for (TableColumn &column : table.columns)
        column.finish(table.rows.size(), groups);
    return table;
}

class NodeTabulator
{
public:
    NodeTabulator(const GraphIndex &index, const TableFacts &facts)
        : m_index(index), m_facts(facts), m_counts(index.model())
    {
        m_table.columns = {{"name", ColumnKind::Name},        {"op", ColumnKind::Text},
                           {"inputs", ColumnKind::Type},      {"outputs", ColumnKind::Type},
                           {"parameters", ColumnKind::Count}, {"macs", ColumnKind::Count}};
        if (facts.cost)
            m_uncounted.insert_range(facts.cost->operations.uncounted | std::views::values |
                                     std::views::join);
        if (facts.seconds)
            m_table.columns.emplace_back("time", ColumnKind::Seconds);
    }

    void add(NodeId id)
    {
        const std::size_t row = m_table.rows.size();
        const Node &node = m_index.node(id);
        m_table.rows.push_back({node.id});
        std::vector<std::string> inputs;
        std::uint64_t weights = 0;
        for (const ValueId input : m_index.inputs(id)) {
            if (const auto stored = m_index.storedTensor(input))
                weights += m_counts.sizeOf(*stored).elements;
            else if (input)
                inputs.push_back(typeCell(m_index, input, m_facts));
        }
        ValueIds outputs = m_index.outputs(id);
        outputs.erase(std::ranges::remove(outputs, ValueId()).begin(), outputs.end());

        std::vector<TableColumn> &columns = m_table.columns;
        columns[Name].set(row, node.name().empty() ? m_index.label(id) : node.name(),
                          node.name().empty() ? TableColumn::State::Default
                                              : TableColumn::State::Set);
        columns[Operator].set(row, node.op());
        columns[Inputs].set(row, joined(inputs, "; "));
        columns[Outputs].set(row, joined(outputs, "; ", [&](ValueId output) {
                                 return typeCell(m_index, output, m_facts);
                             }));
        columns[Weights].set(row, std::to_string(weights));
        if (m_facts.cost && m_facts.cost->model.get() == &m_index.model() &&
            m_index.graphOf(id) == m_index.mainGraph())
            addOperations(id, row);
        if (m_facts.seconds && m_facts.seconds->contains(node.id))
            columns[Time].set(row, formatted("{:.6f}", m_facts.seconds->at(node.id)));
        for (const Parameter &parameter : listParameters(m_index, id))
            addParameter(parameter, row);
    }

    Table table() &&
    {
        std::vector<ParameterColumn *> shown;
        for (ParameterColumn &entry : m_parameters | std::views::values) {
            if (entry.column.hasSetValue())
                shown.push_back(&entry);
        }
        // As in the inspector: attributes by name, and then inputs in their order.
        std::ranges::stable_sort(shown, {}, &ParameterColumn::slot);
        for (ParameterColumn *entry : shown)
            m_table.columns.push_back(std::move(entry->column));
        m_table.omittedColumns = m_omitted.size();
        const TableColumn operators = m_table.columns[Operator];
        return finished(std::move(m_table), &operators);
    }

private:
    enum FixedColumn : std::uint8_t { Name, Operator, Inputs, Outputs, Weights, Operations, Time };

    struct ParameterColumn
    {
        TableColumn column;
        std::optional<std::size_t> slot;
    };

    void addOperations(NodeId id, std::size_t row)
    {
        const OperationCount &operations = m_facts.cost->operations;
        if (!m_uncounted.contains(m_index.node(id).id))
            m_table.columns[Operations].set(
                row, formatted("{:.0f}", operations.ofNode[m_index.positionOf(id)]));
    }

    void addParameter(const Parameter &parameter, std::size_t row)
    {
        const bool isSet = parameter.state != Parameter::State::Absent;
        auto entry = m_parameters.find(parameter.name);
        if (entry == m_parameters.end()) {
            if (m_parameters.size() == mostParameterColumns || parameter.slot >= mostInputColumns) {
                if (isSet)
                    m_omitted.insert(parameter.name);
                return;
            }
            entry =
                m_parameters
                    .try_emplace(parameter.name, TableColumn(parameter.name, ColumnKind::Parameter),
                                 parameter.slot)
                    .first;
        }
        // A weight's numbers belong in the Tensor tab.
        constexpr std::uint64_t mostElementsInCell = 64;
        const auto *tensor =
            parameter.value ? std::get_if<Ref<Tensor>>(&*parameter.value) : nullptr;
        const bool isLarge =
            tensor != nullptr && elementCount((*tensor)->proto().dims()) > mostElementsInCell;
        entry->second.column.set(
            row, isLarge ? parameterTypeName(parameter) : formatParameter(parameter).value_or("?"),
            isSet ? TableColumn::State::Set : TableColumn::State::Default);
    }

    const GraphIndex &m_index;
    const TableFacts &m_facts;
    const ParameterCounts m_counts;
    Table m_table;
    std::map<std::string, ParameterColumn> m_parameters;
    std::set<std::string> m_omitted;
    std::set<RecordId> m_uncounted;
};

} // namespace

Result<Table> tableOfNodes(const GraphIndex &index, std::span<const NodePath> nodes,
                           const TableFacts &facts, const Progress &progress)
{
    NodeTabulator tabulator(index, facts);
    for (std::size_t done = 0; const NodePath &path : nodes) {
        TRY(progress.advance(done++, nodes.size()));
        tabulator.add(index.nodeAt(path));
    }
    return std::move(tabulator).table();
}

Table tableOfInterface(const GraphIndex &index, const TableFacts &facts)
{
    Table table{.columns = {{"name", ColumnKind::Name},
                            {"role", ColumnKind::Text},
                            {"type", ColumnKind::Type},
                            {"inferred", ColumnKind::Type},
                            {"readers", ColumnKind::Text}}};
    const Graph &graph = *index.model().graph;
    const auto add = [&](const ValueInfo &info, const char *role) {
        const ValueId value = index.find(index.mainGraph(), info.name());
        const std::array<std::string, 5> cells{info.name(), role, formatType(info.proto().type()),
                                               value ? typeCell(index, value, facts) : "?",
                                               value ? readersCell(index, value) : ""};
        for (auto &&[column, text] : std::views::zip(table.columns, cells))
            column.set(table.rows.size(), text);
        table.rows.push_back({0, graph.id, info.name()});
    };
    for (const Ref<ValueInfo> &input : realInputs(graph))
        add(*input, "input");
    for (const Ref<ValueInfo> &output : graph.outputs)
        add(*output, "output");
    return finished(std::move(table));
}

Table tableOfWeights(const GraphIndex &index)
{
    constexpr std::uint64_t mostShownElements = 16;
    Table table{.columns = {{"name", ColumnKind::Name},
                            {"type", ColumnKind::Type},
                            {"parameters", ColumnKind::Count},
                            {"bytes", ColumnKind::Count},
                            {"readers", ColumnKind::Text},
                            {"values", ColumnKind::Text}}};
    const ParameterCounts counts(index.model());
    forEachTensorPlace(index.model(), [&](const TensorPlace &place) {
        const GraphId graph = index.graphAt(place.definition.graph);
        const ValueId value = index.find(graph, place.name);
        if (!value)
            return;
        const TensorSize size = counts.sizeOf(place.tensor);
        const std::array cells{place.name,
                               formatType(place.tensor),
                               std::to_string(size.elements),
                               std::to_string(size.bytes),
                               readersCell(index, value),
                               size.elements <= mostShownElements
                                   ? formatValue(asAttributeValue(place.tensor)).value_or("?")
                                   : std::string()};
        for (auto &&[column, text] : std::views::zip(table.columns, cells))
            column.set(table.rows.size(), text);
        table.rows.push_back({0, index.graph(graph).id, place.name});
    });
    return finished(std::move(table));
}

} // namespace smith
