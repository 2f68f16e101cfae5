#include "core/transform/compose/snippet.h"

#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/io/text/readable_text.h"
#include "core/io/text/text_file.h"
#include "core/io/weight_layout.h"
#include "core/io/writer.h"
#include "core/model/from_proto.h"
#include "core/model/graph/topological_order.h"
#include "core/transform/compose/embed.h"

#include <QRegularExpression>

namespace smith {
namespace {

onnx::ModelProto headerLike(const Model &model)
{
    onnx::ModelProto header;
    header.set_ir_version(std::max<std::int64_t>(model.proto().ir_version(), 4));
    *header.mutable_opset_import() = model.proto().opset_import();
    header.mutable_graph()->set_name("copy");
    return header;
}

class Copier
{
public:
    Copier(const Analysis &analysis, const GraphIndex &source, GraphEditor &copy)
        : m_analysis(analysis), m_source(source), m_copy(copy)
    {}

    Result<> run(std::span<const NodePath> paths)
    {
        const GraphId graph = m_source.graphAt(paths.front().graph);
        for (const NodePath &path : paths) {
            const NodeId node = m_source.nodeAt(path);
            const NodeId outer = m_source.ancestorIn(graph, node);
            if (!outer || (outer != node && !m_chosen.contains(outer)))
                return fail(ErrorCode::Refused,
                            "the nodes are in different graphs; copy those of one");
            if (m_source.node(node).refersToCaller())
                return fail(ErrorCode::Refused, "{} takes attributes from its function's caller",
                            m_source.label(node));
            m_chosen.insert(outer);
        }
        const absl::flat_hash_set<NodeId> selected = m_chosen;
        addConstantProducers(graph);
        std::vector<NodeId> nodes = topologicalOrder(m_source, graph).nodes;
        std::erase_if(nodes, [&](NodeId node) { return !m_chosen.contains(node); });
        for (const NodeId node : nodes)
            std::ranges::for_each(m_source.reads(node), [this](ValueId read) { provide(read); });
        TRY(adopt(m_copy, {m_copy.mainGraph()}, m_source, nodes, m_values));
        addOutputs(graph, nodes, selected);
        return {};
    }

private:
    // Takes along nodes such as the DequantizeLinear or the Transpose of a weight.
    void addConstantProducers(GraphId graph)
    {
        for (std::vector pending(std::from_range, m_chosen); !pending.empty();) {
            const ValueIds reads = m_source.reads(pending.back());
            pending.pop_back();
            for (const ValueId read : reads) {
                const NodeId producer = m_source.producer(read);
                if (producer && m_source.graphOf(producer) == graph &&
                    !m_source.storedTensor(read) &&
                    m_source.constancy(read) != Constancy::Varying &&
                    m_chosen.insert(producer).second)
                    pending.push_back(producer);
            }
        }
    }

    Ref<ValueInfo> declarationOf(ValueId value, std::string_view name) const
    {
        const onnx::TypeProto type = hostTypeOf(m_source, value, m_analysis);
        return changedCopy(*untypedDeclaration(name), [&](ValueInfo &info) {
            if (type.value_case() != onnx::TypeProto::VALUE_NOT_SET)
                *info.mutableProto().mutable_type() = type;
        });
    }

    void provide(ValueId read)
    {
        if (m_values.contains(read) || m_chosen.contains(m_source.producer(read)))
            return;
        const GraphId main = m_copy.mainGraph();
        const std::string stem(m_source.name(read));
        if (const auto stored = m_source.storedTensor(read)) {
            const ValueId copy = m_values[read] = m_copy.constant({main}, stem, *stored);
            if (m_source.isFeedable(read))
                m_copy.addToInterface(main, Role::Input, declarationOf(read, m_copy.name(copy)));
            return;
        }
        const std::string name = m_copy.freshValueName(stem);
        m_copy.addToInterface(main, Role::Input, declarationOf(read, name));
        m_values[read] = m_copy.find(main, name);
    }

    // The last node's go first, since a paste passes its first output on.
    void addOutputs(GraphId graph, std::span<const NodeId> nodes,
                    const absl::flat_hash_set<NodeId> &selected)
    {
        const auto isOutside = [&](NodeSlot use) {
            return !m_chosen.contains(m_source.ancestorIn(graph, use.node));
        };
        const auto leaves = [&](ValueId value) {
            if (m_source.constancy(value) != Constancy::Varying)
                return !m_copy.isUsed(m_values.at(value));
            return m_source.isDeclaredAs(value, Role::Output) ||
                   std::ranges::any_of(m_source.uses(value), isOutside) ||
                   (m_source.slotOf(value) == 0 && !m_source.isUsed(value));
        };
        for (const NodeId node : nodes | std::views::reverse) {
            for (const ValueId output : m_source.outputs(node)) {
                if (output && selected.contains(node) && leaves(output))
                    m_copy.addToInterface(m_copy.mainGraph(), Role::Output,
                                          declarationOf(output, m_copy.name(m_values.at(output))));
            }
        }
    }

    const Analysis &m_analysis;
    const GraphIndex &m_source;
    GraphEditor &m_copy;
    absl::flat_hash_set<NodeId> m_chosen;
    ValueMap m_values;
};

// Bare nodes say by their names what goes in and what comes out.
void deriveInterface(onnx::GraphProto &graph)
{
    const Ref<Model> model =
        changedCopy(Model(), [&](Model &made) { made.graph = recordOf<Graph>(graph); });
    const GraphIndex index(*model);
    const std::vector<NodeId> nodes = index.nodes(index.mainGraph());
    NameSet listed;
    for (const NodeId node : nodes) {
        for (const ValueId read : index.reads(node)) {
            if (index.kind(read) == ValueKind::Undefined && listed.insert(index.name(read)).second)
                graph.add_input()->set_name(index.name(read));
        }
    }
    for (const NodeId node : nodes | std::views::reverse) {
        if (const ValueId output = index.output(node); output && !index.isUsed(output))
            graph.add_output()->set_name(index.name(output));
    }
}

Result<OpenedModel> openSnippetText(const std::string &original, const Model &host)
{
    if (original.contains(leftOutNote))
        return fail(ErrorCode::BadValue, "this text leaves out large weights");
    // Web pages bring fences, prompts of their own kind of space, and curly quotes.
    static const QRegularExpression signature(R"(^(\s|#[^\n]*+)*+(<|[^=]*\([^{]*=>))");
    const QString cleaned =
        QString::fromStdString(withoutCodeFences(original)).replace(u'\u00a0', ' ');
    const bool isBare = !cleaned.contains(signature);
    const std::string text =
        isBare ? "snippet () => () { " + cleaned.toStdString() + "\n}" : cleaned.toStdString();
    onnx::ModelProto parsed;
    if (const auto read = parseModelText(text, TextFormat::Onnxtxt, parsed); !read)
        return failIn("this is not ONNX's text syntax", read.error());
    if (isBare)
        deriveInterface(*parsed.mutable_graph());
    const onnx::ModelProto header = headerLike(host);
    if (parsed.opset_import().empty())
        *parsed.mutable_opset_import() = header.opset_import();
    parsed.set_ir_version(parsed.has_ir_version() ? parsed.ir_version() : header.ir_version());
    return openModelBytes(parsed.SerializeAsString(), "the text");
}

} // namespace

Result<Snippet> copyNodes(const Analysis &analysis, std::span<const NodePath> nodes)
{
    if (nodes.empty())
        return fail(ErrorCode::NoMatch, "no node is selected");
    const GraphIndex source(*analysis.model);
    TRY_ASSIGN(const OpenedModel empty,
               openModelBytes(headerLike(*analysis.model).SerializeAsString(), "copy"));
    GraphEditor copy(empty.model);
    TRY(Copier(analysis, source, copy).run(nodes));
    TRY_ASSIGN(const Committed committed, copy.commit());
    const std::uint64_t weights = totalWeights(*committed.model).bytes;
    if (weights > largestSnippet)
        return fail(ErrorCode::Refused,
                    "their weights take {}, and the clipboard holds {}; keep only the selection, "
                    "save it, and join that",
                    byteSize(weights), byteSize(largestSnippet));
    Storage storage;
    TRY(embedWeights(committed.model, storage));
    const Ref<Model> model = withMovedTensors(committed.model, storage);
    TRY_ASSIGN(std::string bytes, modelBytes(*model));
    constexpr std::uint64_t largestWholeText = 1U << 18U;
    const auto whole = weights <= largestWholeText
                           ? modelAsText(*model, TextFormat::Onnxtxt, bytes.size(), {})
                           : Failure(Error{});
    if (whole)
        return Snippet{std::move(bytes), whole->text};
    TRY_ASSIGN(const std::string text, readableText(*model, TextFormat::Onnxtxt));
    return Snippet{std::move(bytes), formatted("# {}]\n{}", leftOutNote, text)};
}

Result<OpenedModel> openSnippet(const proto::Paste &paste, const Model &host)
{
    if (paste.has_model())
        return openModelBytes(paste.model(), "the clipboard");
    if (!paste.has_file())
        return openSnippetText(paste.text(), host);
    const Path path = pathFromText(paste.file());
    if (textFormatOf(path) != TextFormat::Onnxtxt && path.extension() != ".txt")
        return openGuest(path);
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    TRY_ASSIGN(const std::string text, readText(*file));
    return openSnippetText(text, host);
}

} // namespace smith
