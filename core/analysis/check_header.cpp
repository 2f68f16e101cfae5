#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/summary.h"

#include <absl/strings/escaping.h>
#include <onnx/defs/schema.h>

#include <set>

namespace smith {
namespace {

bool fitsSchema(const Node &node, const OperatorSchema &schema)
{
    const auto isRequired = [](const SlotSchema &slot) {
        return slot.arity == SlotSchema::Arity::Single;
    };
    return !schema.isDeprecated &&
           (node.inputCount() == 0 || schema.input(node.inputCount() - 1) != nullptr) &&
           std::ranges::none_of(schema.inputs | std::views::drop(node.inputCount()), isRequired) &&
           std::ranges::all_of(node.attributes, [&](const Ref<Attribute> &attribute) {
               return schema.attribute(attribute->name()) != nullptr;
           });
}

void checkVersions(const GraphIndex &index, Problems &problems)
{
    const Model &model = index.model();
    const std::int64_t version = model.proto().ir_version();
    if (version <= 0)
        problems.push_back(
            {Severity::Error, ProblemKind::IrVersion, {}, {}, "the model has no IR version"});
    if (version > onnx::IR_VERSION) {
        problems.push_back({Severity::Warning,
                            ProblemKind::IrVersion,
                            {},
                            {},
                            formatted("IR version {} is newer than {}, the newest known here",
                                      version, int{onnx::IR_VERSION})});
    }
    const auto opset = opsetVersion(model, {}, "");
    bool usesStandard = model.proto().opset_import().empty();
    if (!opset) {
        forEachNode(model, [&](const GraphPath &graph, std::size_t, const Node &node) {
            usesStandard = usesStandard || (!graph.function && node.proto().domain().empty());
        });
    }
    if (!opset && usesStandard) {
        problems.push_back(
            {model.proto().opset_import().empty() ? Severity::Error : Severity::Warning,
             ProblemKind::OpsetImport,
             {},
             {},
             "the model imports no standard opset, so its operators are not checked; the file may "
             "be truncated",
             fixByImport(index, "")});
    }
    if (opset > newestOpset()) {
        problems.push_back({Severity::Warning,
                            ProblemKind::OpsetImport,
                            {},
                            {},
                            formatted("opset {} is newer than {}, the newest known here",
                                      opset.value_or(0), newestOpset())});
    }
}

void checkInterface(const Model &model, Problems &problems)
{
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        const onnx::TypeProto &type = input->proto().type();
        if (type.value_case() == onnx::TypeProto::VALUE_NOT_SET ||
            (type.has_tensor_type() && type.tensor_type().elem_type() == 0))
            problems.push_back({Severity::Error,
                                ProblemKind::UntypedInput,
                                {0, model.graph->id, input->name()},
                                input->name(),
                                formatted("the input {} has no type", inQuotes(input->name()))});
    }
    std::set<std::string_view> keys;
    for (const auto &entry : model.proto().metadata_props()) {
        if (!keys.insert(entry.key()).second)
            problems.push_back(
                {Severity::Warning,
                 ProblemKind::DuplicateMetadata,
                 {},
                 entry.key(),
                 formatted("the metadata has the key {} twice", inQuotes(entry.key()))});
    }
}

// A depth-first search without recursion: a chain of calls can be long.
void checkRecursion(const GraphIndex &index, Problems &problems)
{
    const Model &model = index.model();
    struct Call
    {
        std::size_t callee;
        RecordId node;
    };
    std::vector<std::vector<Call>> calls(model.functions.size());
    for (const NodeId node : index.allNodes()) {
        const GraphPath &graph = index.pathOf(index.graphOf(node));
        const auto callee = graph.function ? index.calledFunction(node) : std::nullopt;
        if (callee && index.schema(node)->sinceVersion == 0)
            calls[*graph.function].push_back({*callee, index.node(node).id});
    }
    enum class Visit : std::uint8_t { Never, Open, Done };
    std::vector<Visit> visits(calls.size(), Visit::Never);
    for (std::size_t root = 0; root < calls.size(); ++root) {
        for (std::vector<std::size_t> stack{root}; !stack.empty();) {
            const std::size_t caller = stack.back();
            visits[caller] = calls[caller].empty() ? Visit::Done : Visit::Open;
            if (calls[caller].empty()) {
                stack.pop_back();
                continue;
            }
            const Call call = calls[caller].back();
            calls[caller].pop_back();
            if (visits[call.callee] == Visit::Never) {
                stack.push_back(call.callee);
            } else if (visits[call.callee] == Visit::Open) {
                problems.push_back(
                    {Severity::Error,
                     ProblemKind::Recursion,
                     {call.node},
                     {},
                     formatted(
                         "this call makes the function {} call itself, which ONNX does not allow",
                         inQuotes(model.functions[call.callee]->proto().name()))});
            }
        }
    }
}

} // namespace

Fix fixByImport(const GraphIndex &index, std::string_view domain)
{
    std::vector<NodeId> nodes = index.allNodes();
    std::erase_if(nodes, [&](NodeId node) {
        return index.node(node).key().domain != domain ||
               knownSchema(index.node(node).key(), INT_MAX) == nullptr;
    });
    // In the standard domain, one that came with the file's IR version is the likeliest.
    constexpr std::array newestOfIrVersion{1, 1, 1, 8, 9, 10, 11, 14, 18, 20, 22, 23, 24};
    const auto ir = static_cast<std::size_t>(index.model().proto().ir_version());
    int version = ir < newestOfIrVersion.size() ? newestOfIrVersion[ir] : newestOpset();
    if (!domain.empty()) {
        version = 1;
        for (const NodeId node : nodes)
            version =
                std::max(version, knownSchema(index.node(node).key(), INT_MAX)->since_version());
    }
    const auto fitsAll = [&](int candidate) {
        return std::ranges::all_of(nodes, [&](NodeId node) {
            const onnx::OpSchema *schema = knownSchema(index.node(node).key(), candidate);
            return schema != nullptr && fitsSchema(index.node(node), *convertedSchema(*schema));
        });
    };
    auto candidates =
        std::views::iota(1, version + 1) | std::views::reverse | std::ranges::to<std::vector>();
    candidates.append_range(
        std::views::iota(version, domain.empty() ? newestOpset() + 1 : version));
    if (const auto found = std::ranges::find_if(candidates, fitsAll); found != candidates.end())
        version = *found;

    return {formatted("Import {} at opset {}",
                      domain.empty() ? "the standard operators" : printable(domain), version),
            formatted("set_version {{ opset: {} domain: '{}' }}", version, absl::CEscape(domain))};
}

void checkHeader(const GraphIndex &index, Problems &problems)
{
    const Model &model = index.model();
    checkVersions(index, problems);
    checkInterface(model, problems);
    if (!model.functions.empty())
        checkRecursion(index, problems);
}

} // namespace smith
