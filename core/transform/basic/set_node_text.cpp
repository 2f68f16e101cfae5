// The new node is built from the old one, changing only what the text changed. So what text cannot
// say stays: unknown fields, NaN payloads, large tensors and the bytes of untouched parts.
#include "core/base/text.h"
#include "core/io/reader.h"
#include "core/io/text/readable_text.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

template <class Proto>
std::vector<const Proto *> messagesIn(const ProtoMessage &parent, int number)
{
    const auto *field = parent.GetDescriptor()->FindFieldByNumber(number);
    const auto *reflection = parent.GetReflection();
    std::vector<const Proto *> messages;
    if (!field->is_repeated() && reflection->HasField(parent, field))
        messages.push_back(static_cast<const Proto *>(&reflection->GetMessage(parent, field)));
    for (int index = 0; field->is_repeated() && index < reflection->FieldSize(parent, field);
         ++index)
        messages.push_back(
            static_cast<const Proto *>(&reflection->GetRepeatedMessage(parent, field, index)));
    return messages;
}

// For each typed message, the shown one that it stems from: one that is equal, else one of its
// name, else the next that is left.
template <class Proto>
std::vector<std::optional<std::size_t>> pairUp(const std::vector<const Proto *> &shown,
                                               const std::vector<const Proto *> &typed)
{
    std::vector<std::optional<std::size_t>> sources(typed.size());
    std::vector<bool> isTaken(shown.size());
    const auto pairBy = [&](const auto &keyOfMessage) {
        std::multimap<std::string, std::size_t> left;
        for (std::size_t index = 0; index < shown.size(); ++index) {
            if (!isTaken[index])
                left.emplace(keyOfMessage(*shown[index]), index);
        }
        for (std::size_t index = 0; index < typed.size(); ++index) {
            const auto [found, end] = left.equal_range(keyOfMessage(*typed[index]));
            if (!sources[index] && found != end) {
                sources[index] = found->second;
                isTaken[found->second] = true;
                left.erase(found);
            }
        }
    };
    pairBy([](const Proto &message) { return message.SerializeAsString(); });
    if constexpr (requires(const Proto &message) { message.name(); })
        pairBy([](const Proto &message) { return message.name(); });
    if (shown.size() == typed.size())
        pairBy([](const Proto &) { return std::string(); });
    return sources;
}

bool describesData(int number)
{
    using Proto = onnx::TensorProto;
    return isTensorDataField(number) || number == Proto::kDataTypeFieldNumber ||
           number == Proto::kExternalDataFieldNumber || number == Proto::kDataLocationFieldNumber;
}

class NodeMerger
{
public:
    NodeMerger(GraphEditor &editor, const Node &node, std::vector<Ref<Tensor>> leftOut)
        : m_editor(editor), m_node(node), m_leftOut(std::move(leftOut))
    {}

    template <class T>
    Result<Ref<T>> merged(const Ref<T> &old, const typename T::Proto &shown,
                          const typename T::Proto &typed)
    {
        if (old && shown.SerializeAsString() == typed.SerializeAsString())
            return old;
        if constexpr (std::is_same_v<T, Tensor>) {
            return mergedTensor(old, shown, typed);
        } else {
            auto record = old ? std::make_shared<T>(*old) : std::make_shared<T>();
            record->id = old ? old->id : m_editor.newId();
            TRY(takeChangedFields(*record, shown, typed, [&](int number) {
                return holdsRecords(*record, number) ? Take::Never : Take::IfChanged;
            }));
            Result<> outcome;
            record->childFields([&](int number, auto &container) {
                if (outcome)
                    outcome = mergeChildren(container, number, shown, typed);
            });
            TRY(std::move(outcome));
            return record;
        }
    }

private:
    enum class Take : std::uint8_t { Never, IfChanged, Always };

    template <class T>
    static Result<> takeChangedFields(T &record, const ProtoMessage &shown,
                                      const ProtoMessage &typed,
                                      const std::function<Take(int)> &rule)
    {
        TRY_ASSIGN(FieldsByNumber kept, canonicalFields(record.proto()));
        TRY_ASSIGN(FieldsByNumber before, canonicalFields(shown));
        TRY_ASSIGN(FieldsByNumber after, canonicalFields(typed));
        for (const int number : before | std::views::keys)
            after.try_emplace(number);
        for (const auto &[number, items] : after) {
            if (rule(number) == Take::Always ||
                (rule(number) == Take::IfChanged && items != before[number]))
                kept[number] = items;
        }
        if (!record.mutableProto().ParseFromString(kept | std::views::values | std::views::join |
                                                   std::views::join |
                                                   std::ranges::to<std::string>()))
            return fail(ErrorCode::BadValue, "it is nested too deeply");
        return {};
    }

    template <class Container>
    Result<> mergeChildren(Container &container, int number, const ProtoMessage &shownParent,
                           const ProtoMessage &typedParent)
    {
        using Item = decltype([] {
            if constexpr (std::ranges::range<Container>)
                return typename Container::value_type();
            else
                return Container();
        }());
        using Proto = typename Item::element_type::Proto;
        std::vector<Item> old;
        forEachRecord(container, [&](const Item &child) { old.push_back(child); });
        const auto shown = messagesIn<Proto>(shownParent, number);
        const auto typed = messagesIn<Proto>(typedParent, number);
        std::vector<Item> children;
        for (const auto &[message, source] : std::views::zip(typed, pairUp(shown, typed))) {
            TRY_ASSIGN(children.emplace_back(),
                       merged(source ? old[*source] : Item(),
                              source ? *shown[*source] : Proto::default_instance(), *message));
        }
        if constexpr (std::ranges::range<Container>)
            container = Container(std::move(children));
        else
            container = children.empty() ? nullptr : children.front();
        return {};
    }

    Result<Ref<Tensor>> mergedTensor(const Ref<Tensor> &old, onnx::TensorProto shown,
                                     onnx::TensorProto typed)
    {
        const auto shownNumber = takeLeftOutNote(shown, m_node);
        const auto number = takeLeftOutNote(typed, m_node);
        const auto dataFields = [](const onnx::TensorProto &tensor, bool (*test)(int)) {
            FieldsByNumber fields = canonicalFields(tensor).value_or(FieldsByNumber());
            std::erase_if(fields, [&](const auto &entry) { return !test(entry.first); });
            return fields;
        };
        if (number && number != shownNumber && dataFields(typed, isTensorDataField).empty()) {
            if (*number >= m_leftOut.size())
                return fail(ErrorCode::BadValue,
                            "the data of the tensor {} was left out of another node's text",
                            inQuotes(typed.name()));
            return mergedTensor(m_leftOut[*number], withoutData(*m_leftOut[*number])->proto(),
                                typed);
        }
        const bool keepsData =
            old && dataFields(shown, describesData) == dataFields(typed, describesData);
        if (!keepsData && typed.data_location() == onnx::TensorProto::EXTERNAL)
            return fail(ErrorCode::Refused,
                        "the type and place of the external tensor {} cannot be changed as text",
                        inQuotes(typed.name()));
        if (!keepsData && dataFields(typed, isTensorDataField).empty() &&
            elementCount(typed.dims()) != 0)
            return fail(ErrorCode::BadValue, "the tensor {}, now {}, has no data",
                        inQuotes(typed.name()), formatType(typed.data_type(), typed.dims()));

        auto tensor =
            std::make_shared<Tensor>(!old ? Tensor() : (keepsData ? *old : *withoutData(*old)));
        TRY(takeChangedFields(*tensor, shown, typed, [&](int field) {
            return describesData(field) && !keepsData ? Take::Always : Take::IfChanged;
        }));
        return tensor;
    }

    GraphEditor &m_editor;
    const Node &m_node;
    std::vector<Ref<Tensor>> m_leftOut;
};

int graphDepthIn(const Node &node)
{
    int depth = 0;
    node.forEachSubgraph([&](const Ref<Graph> &graph) {
        depth = std::max(depth, 1);
        for (const Ref<Node> &inner : graph->nodes)
            depth = std::max(depth, 1 + graphDepthIn(*inner));
    });
    return depth;
}

Result<Report> setNodeText(GraphEditor &editor, const proto::SetNodeText &edit)
{
    TRY_ASSIGN(const NodeId id, resolveOneNode(editor, edit.target()));
    const NodePath path = editor.pathOf(id);
    const Ref<Node> old = editor.graph(editor.graphOf(id)).nodes[path.position];
    onnx::NodeProto typed;
    TRY(parseTextproto(edit.text(), typed));
    if (typed.op_type().empty())
        return fail(ErrorCode::BadValue, "a node needs an op_type");

    // Through text, so that what text cannot say does not count as changed.
    TRY_ASSIGN(ReadableNode readable, readableNode(*old));
    TRY_ASSIGN(const std::string shownText, messageAsText(readable.message, TextFormat::Textproto));
    onnx::NodeProto shown;
    TRY(parseTextproto(shownText, shown));
    TRY_ASSIGN(const Ref<Node> node,
               NodeMerger(editor, *old, std::move(readable.leftOut)).merged(old, shown, typed));
    if (std::ssize(path.graph.steps) + 1 + graphDepthIn(*node) > maxGraphDepth)
        return fail(ErrorCode::Refused, "its graphs would be nested more than {} deep, the limit",
                    maxGraphDepth);

    const std::string label = editor.label(id);
    if (node == old)
        return Report{remark(label + ": the text is unchanged")};
    // The text is all that changes, so a constant that it no longer names stays.
    for (const ValueId read : editor.reads(id))
        editor.keep(read);
    editor.update(id, [&](Node &draft) {
        draft.mutableProto() = node->proto();
        draft.attributes = node->attributes;
    });
    return Report{action(label + ": edited as text", {old->id})};
}
REGISTER_EDIT(setNodeText);

bool isShortNodeText(const proto::SetNodeText &edit)
{
    return isShort(edit);
}
REGISTER_QUICK(isShortNodeText);

} // namespace

} // namespace smith
