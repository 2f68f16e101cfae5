#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "core/analysis/query/query.h"
#include "core/analysis/table/model_tables.h"
#include "core/base/text.h"
#include "core/io/reader.h"

namespace smith {
namespace {

struct TableOptions
{
    std::string model;
    std::string nodes;
    std::string format = "csv";
    bool isOfInterface = false;
    bool isOfWeights = false;
    SizesOption sizes;
};

Result<Table> tableFor(const Ref<Model> &model, const TableOptions &options)
{
    const GraphIndex index(*model);
    if (options.isOfWeights)
        return tableOfWeights(index);
    TRY_ASSIGN(const std::vector<NodePath> nodes, options.nodes.empty()
                                                      ? findNodes(*model, "op:*")
                                                      : selectNodes(*model, options.nodes));
    TRY_ASSIGN(const Ref<SizeView> view, options.sizes.viewOf(model));
    TableFacts facts;
    TRY_ASSIGN(facts.analysis, view->given.empty() ? inferTypes(model, {}) : view->analysis);
    if (options.isOfInterface)
        return tableOfInterface(index, facts);
    TRY_ASSIGN(facts.cost, costAt(*view, facts.analysis));
    if (!view->isAllSettled())
        printMessage("macs are counted with " + elided(view->describeNumbers(), 120));
    return tableOfNodes(index, nodes, facts);
}

Result<ExitStatus> runTable(const TableOptions &options)
{
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const Table table, tableFor(opened.model, options));
    const std::vector<std::uint32_t> rows(
        std::from_range, std::views::iota(0U, static_cast<std::uint32_t>(table.rows.size())));
    const std::vector<std::size_t> columns(std::from_range,
                                           std::views::iota(0UZ, table.columns.size()));
    const std::string text = formatTable(
        table, rows, columns, options.format == "csv" ? TableFormat::Csv : TableFormat::Markdown);
    printLine(std::string_view(text).substr(0, text.size() - 1));
    if (table.omittedColumns > 0)
        printMessage(counted(table.omittedColumns, "parameter") +
                     " got no column; choose fewer nodes, or use get");
    return ExitStatus::Done;
}

CommandAction declareTable(CLI::App &parser)
{
    const auto options = std::make_shared<TableOptions>();
    addModelArgument(parser, options->model);
    CLI::Option *nodes = addNodesArgument(parser, options->nodes)->required(false);
    CLI::Option *interface = parser
                                 .add_flag("--inputs-outputs", options->isOfInterface,
                                           "List the inputs and outputs, in place of nodes")
                                 ->excludes(nodes);
    parser.add_flag("--weights", options->isOfWeights, "List the weights, in place of nodes")
        ->excludes(nodes, interface);
    addChoice(parser, "--format", options->format, {"csv", "markdown"});
    options->sizes.addTo(parser);
    return [options] { return runTable(*options); };
}

} // namespace

const Command tableCommand{"table", "Print nodes, inputs and outputs, or weights as a table",
                           "  onnxsmith table model.onnx op:Conv\n"
                           "  onnxsmith table model.onnx --weights --format markdown",
                           declareTable};

} // namespace smith
