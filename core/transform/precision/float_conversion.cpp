#include "core/transform/precision/float_conversion.h"

#include "core/base/text.h"
#include "core/model/modules.h"
#include "core/model/tensor/float_data.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

class FloatConverter
{
public:
    FloatConverter(GraphEditor &editor, const Analysis &analysis, const FloatRequest &request,
                   Arithmetic arithmetic)
        : m_editor(editor),
          m_plan(editor, analysis, request),
          m_type(request.type),
          m_arithmetic(arithmetic)
    {}

    Result<PrecisionSummary> run() &&
    {
        // All that the plan says is asked before the graph changes.
        std::vector<Rewiring> rewirings;
        std::vector<GraphId> graphs = m_editor.graphs();
        std::erase_if(graphs,
                      [&](GraphId graph) { return m_editor.pathOf(graph).function.has_value(); });
        for (const GraphId graph : graphs) {
            for (const ValueId value : m_editor.values(graph)) {
                if (m_plan.isConcerned(value))
                    rewirings.push_back(rewiringOf(value));
            }
        }
        const std::vector<NodeId> nodes = m_editor.allNodes();
        for (const NodeId node : nodes) {
            if (m_plan.converts(node))
                m_summary.changedNodes.push_back(m_editor.node(node).id);
            else if (!m_plan.causeToStay(node).empty())
                m_summary.kept[m_plan.causeToStay(node)].emplace_back(m_editor.label(node),
                                                                      m_editor.node(node).id);
        }
        for (const Rewiring &rewiring : rewirings)
            TRY(rewire(rewiring));
        for (const NodeId node :
             m_arithmetic == Arithmetic::Converted ? nodes : std::vector<NodeId>())
            TRY(convertAttributes(node));
        return std::move(m_summary);
    }

private:
    struct Rewiring
    {
        ValueId value;
        bool becomesNew = false;
        std::vector<NodeSlot> wantingOld;
        std::vector<NodeSlot> wantingNew;
        std::optional<bool> outputWantsNew;
        /// In a simulation, those that would read it through a Cast to the new type.
        std::vector<NodeSlot> toRound;
    };

    Rewiring rewiringOf(ValueId value)
    {
        Rewiring rewiring{value};
        for (const NodeSlot use : m_editor.uses(value)) {
            // A weight may as well be stored in the type that a Cast gives it.
            const bool isCastWeight =
                m_editor.isWeight(value) && m_editor.node(use.node).is("Cast") &&
                m_plan.converts(use.node) && m_plan.fits(value) &&
                m_editor.useCount(value, 2) == 1 && !m_editor.isFeedable(value);
            const bool isOnlyStored = m_arithmetic == Arithmetic::Unchanged &&
                                      m_plan.causeToStay(use.node) == stays::bySchema;
            if (const auto wantsNew =
                    isCastWeight || isOnlyStored ? true : m_plan.wantsNewType(use))
                (*wantsNew ? rewiring.wantingNew : rewiring.wantingOld).push_back(use);
        }
        const bool convertsInterface = m_arithmetic == Arithmetic::Converted &&
                                       m_plan.convertsInterfaceOf(m_editor.graphOf(value)) &&
                                       m_plan.fits(value);
        if (!m_plan.fits(value) && m_editor.graphOf(value) == m_editor.mainGraph() &&
            m_plan.convertsInterfaceOf(m_editor.mainGraph()) &&
            (m_editor.isDeclaredAs(value, Role::Output) || m_editor.isFeedable(value)))
            m_summary.kept[stays::asInterface].emplace_back(printable(m_editor.name(value)));
        if (m_editor.isDeclaredAs(value, Role::Output))
            rewiring.outputWantsNew = convertsInterface;
        if (const auto stored = m_editor.storedTensor(value))
            rewiring.becomesNew = isWorthConverting(rewiring, *stored, convertsInterface);
        else if (const NodeId producer = m_editor.producer(value))
            rewiring.becomesNew = m_arithmetic != Arithmetic::Unchanged &&
                                  m_plan.givesNewType(producer, m_editor.slotOf(value));
        else
            rewiring.becomesNew = convertsInterface;
        if (m_arithmetic == Arithmetic::Simulated && !rewiring.becomesNew)
            rewiring.toRound = std::exchange(rewiring.wantingNew, {});
        if (m_arithmetic != Arithmetic::Converted)
            rewiring.wantingOld.append_range(std::exchange(rewiring.wantingNew, {}));
        return rewiring;
    }

    bool isWorthConverting(const Rewiring &rewiring, const AnyTensor &stored,
                           bool convertsInterface)
    {
        constexpr std::uint64_t fewestWorthACast = 64;
        const bool isWantedOld = !rewiring.wantingOld.empty() || rewiring.outputWantsNew == false;
        const bool isWantedNew = !rewiring.wantingNew.empty() || rewiring.outputWantsNew == true;
        if (!std::holds_alternative<Ref<Tensor>>(stored) || !m_plan.fits(rewiring.value) ||
            isWantedOld || (!isWantedNew && m_type.bits < 32) ||
            m_editor.isUsedInTraining(rewiring.value))
            return false;
        if (m_editor.isFeedable(rewiring.value) && !convertsInterface) {
            m_summary.kept[stays::asInput].emplace_back(printable(m_editor.name(rewiring.value)));
            return false;
        }
        return m_arithmetic == Arithmetic::Converted || sizeOf(stored).elements >= fewestWorthACast;
    }

    Result<Ref<Tensor>> converted(const Tensor &tensor) const
    {
        TRY_ASSIGN(const TensorData data, dataOf(tensor));
        return withData(tensor, asFloatType(data, m_type), DataForm::Raw);
    }

    // The Cast is named so that it is drawn in the module of the node beside it.
    ValueId addCast(ValueId value, int type, NodeId neighbour)
    {
        const std::string_view prefix = neighbour ? modulePrefix(m_editor.node(neighbour)) : "";
        const std::string name = elementTypeName(type);
        ++m_summary.addedCasts;
        return m_editor.output(
            m_editor.create(m_editor.after(value), {"Cast",
                                                    {value},
                                                    formatted("{}_{}", m_editor.name(value), name),
                                                    {makeAttribute("to", std::int64_t{type})},
                                                    formatted("{}to_{}", prefix, name)}));
    }

    void declareAs(ValueId value, int type)
    {
        m_editor.retype(value, [&](onnx::TypeProto &declared) {
            if (declared.has_tensor_type())
                declared.mutable_tensor_type()->set_elem_type(type);
        });
    }

    // A small constant is stored twice, which spares a Cast.
    Result<ValueId> otherForm(const Rewiring &rewiring, ValueId source, int type, NodeId reader)
    {
        const Ref<Tensor> tensor = rewiring.becomesNew || m_editor.isFeedable(source)
                                       ? nullptr
                                       : m_editor.denseTensor(source);
        if (!tensor || sizeOf(tensor).elements > maxContentElements)
            return addCast(source, type,
                           m_editor.producer(source) ? m_editor.producer(source) : reader);
        TRY_ASSIGN(const Ref<Tensor> copy, converted(*tensor));
        return m_editor.constant(m_editor.after(source),
                                 formatted("{}_{}", m_editor.name(source), m_type.name), copy);
    }

    void giveAsOutput(ValueId value, ValueId cast, int type)
    {
        if (m_editor.producer(value)) {
            m_editor.moveOutput(value, cast);
            return declareAs(cast, type);
        }
        const GraphId graph = m_editor.graphOf(value);
        std::vector<Ref<ValueInfo>> outputs = m_editor.declarations(graph, Role::Output);
        for (Ref<ValueInfo> &output : outputs) {
            if (output->name() == m_editor.name(value))
                output = changedCopy(*output, [&](ValueInfo &info) {
                    info.mutableProto().set_name(m_editor.name(cast));
                });
        }
        m_editor.setInterface(graph, Role::Output, outputs);
        declareAs(cast, type);
    }

    Result<> rewire(const Rewiring &rewiring)
    {
        const ValueId value = rewiring.value;
        const Ref<Tensor> tensor = m_editor.denseTensor(value);
        ValueId source = value;
        if (rewiring.becomesNew && tensor) {
            TRY_ASSIGN(const Ref<Tensor> changed, converted(*tensor));
            m_editor.setTensor(value, changed);
            ++m_summary.changedWeights;
        } else if (rewiring.becomesNew && m_arithmetic == Arithmetic::Simulated) {
            source = addCast(value, m_type.code, {});
        } else if (rewiring.becomesNew) {
            declareAs(value, m_type.code);
        }
        m_isNew[value] = rewiring.becomesNew;
        if (!rewiring.toRound.empty()) {
            const ValueId rounded =
                addCast(addCast(value, m_type.code, {}), m_plan.typeOf(value), {});
            for (const NodeSlot use : rewiring.toRound)
                m_editor.setInput(use.node, use.slot, rounded);
        }
        const int otherType = rewiring.becomesNew ? m_plan.typeOf(value) : m_type.code;
        const std::vector<NodeSlot> &others =
            rewiring.becomesNew ? rewiring.wantingOld : rewiring.wantingNew;
        ValueId other;
        if (!others.empty()) {
            TRY_ASSIGN(other, otherForm(rewiring, source, otherType, others.front().node));
        }
        for (const NodeSlot use : others)
            m_editor.setInput(use.node, use.slot, other);
        // An output of the model that no node computes cannot have a Cast and keep its name.
        const bool canBeCast =
            m_editor.producer(value) || m_editor.graphOf(value) != m_editor.mainGraph();
        if (canBeCast && rewiring.outputWantsNew == !rewiring.becomesNew)
            giveAsOutput(value,
                         other && !m_editor.storedTensor(other)
                             ? other
                             : addCast(source, otherType, m_editor.producer(value)),
                         otherType);
        return {};
    }

    void setAttribute(NodeId node, const std::string &name, const AttributeValue &value)
    {
        m_editor.update(node, [&](Node &draft) { smith::setAttribute(draft, name, value); });
    }

    int typeNow(ValueId value) const { return m_isNew[value] ? m_type.code : m_plan.typeOf(value); }

    Result<> convertAttributes(NodeId node)
    {
        const ValueId output = m_editor.output(node);
        if (!output || !m_editor.input(node, 0))
            return {};
        if (m_editor.node(node).is("ConstantOfShape") && m_isNew[output]) {
            const Ref<Tensor> filler = attributeAs<Ref<Tensor>>(m_editor.node(node), "value")
                                           .value_or(withValues({}, {&float32Type(), {1}, {0}}));
            TRY_ASSIGN(const Ref<Tensor> changed, converted(*filler));
            setAttribute(node, "value", changed);
        }
        if (!m_editor.node(node).is("Cast"))
            return {};
        const ValueId input = m_editor.input(node, 0);
        if (m_isNew[output])
            setAttribute(node, "to", std::int64_t{m_type.code});
        const bool needsItsName =
            m_editor.isDeclaredAs(output, Role::Output) && !m_editor.canTakeName(input, output);
        if ((m_isNew[output] || m_isNew[input]) && typeNow(input) == typeNow(output) &&
            !needsItsName) {
            m_editor.replaceAllUses(output, input);
            m_editor.erase(node);
        }
        return {};
    }

    GraphEditor &m_editor;
    const FloatPlan m_plan;
    const ElementType &m_type;
    const Arithmetic m_arithmetic;
    IdMap<ValueId, bool> m_isNew;
    PrecisionSummary m_summary;
};

} // namespace

Result<PrecisionSummary> convertFloats(GraphEditor &editor, const Analysis &analysis,
                                       const FloatRequest &request, Arithmetic arithmetic)
{
    return FloatConverter(editor, analysis, request, arithmetic).run();
}

} // namespace smith
