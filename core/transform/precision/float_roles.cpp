// The part of a FloatPlan that finds what each value is for, such as a mask or a position.
#include "core/analysis/patterns/matcher.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/float_data.h"
#include "core/transform/precision/float_plan.h"

#include <cmath>

namespace smith {
namespace {

// More elements than this make a weight, and fewer a parameter.
constexpr std::uint64_t largestParameter = 1024;

// After these, a mask's huge numbers are gone.
bool isBounding(const Node &node)
{
    return isOneOf(node, {"Clip", "Cos", "Exp", "Min", "Sigmoid", "Sin", "Tanh"});
}

// BERT adds -10000, and GPT-2 subtracts a multiple of 10000. ONNX Runtime's optimiser can read
// those only as float32.
bool isOlderMask(const GraphIndex &index, ValueId value)
{
    const auto isSubtracted = [&](NodeSlot use) {
        return index.node(use.node).is("Sub") && use.slot == 1;
    };
    const std::optional<double> number = scalarOf(index, value);
    return number == -10'000 ||
           (number == 10'000 && std::ranges::any_of(index.uses(value), [&](NodeSlot use) {
                return index.node(use.node).is("Mul") &&
                       std::ranges::any_of(index.uses(index.output(use.node)), isSubtracted);
            }));
}

// However small it is, it does no harm as 0. An epsilon, by contrast, guards a root or a division.
bool isOnlyBias(const GraphIndex &index, ValueId value)
{
    const auto needsGuard = [&](NodeSlot use) {
        const Node &reader = index.node(use.node);
        return isOneOf(reader, {"Log", "Pow", "Reciprocal", "Sqrt"}) ||
               (reader.is("Div") && use.slot == 1) || reader.is("Cast") ||
               factsOf(reader.key()).has(Trait::MovesData);
    };
    return std::ranges::all_of(index.uses(value), [&](NodeSlot use) {
        const Node &reader = index.node(use.node);
        return (reader.is("Add") ||
                (use.slot == 2 && isOneOf(reader, {"Conv", "ConvTranspose", "Gemm"}))) &&
               std::ranges::none_of(index.uses(index.output(use.node)), needsGuard);
    });
}

} // namespace

void FloatPlan::classify(ValueId value)
{
    if (!m_narrows || !isConcerned(value))
        return;
    const auto stored = m_index.storedTensor(value);
    const bool isParameter = stored && sizeOf(*stored).elements <= largestParameter;
    if (isParameter)
        m_roles[value] = ValueRole::Settled;
    const double magnitude = magnitudeOf(value);
    const ElementType &type = m_request.type;
    // Half the range is left for other inputs, and for the sum of two masks.
    if (magnitude > largestFinite(type) / 2 || (isParameter && isOlderMask(m_index, value)))
        m_roles[value] = isParameter ? ValueRole::Mask : ValueRole::OutOfRange;
    else if (magnitude > 0 &&
             magnitude < elementAsDouble(type, ElementBits{1}
                                                   << static_cast<unsigned>(type.mantissaBits)) &&
             !(stored && isOnlyBias(m_index, value)))
        m_roles[value] = ValueRole::OutOfRange;
}

double FloatPlan::magnitudeOf(ValueId value) const
{
    const auto found = m_request.magnitudes.find(
        std::pair(m_index.graph(m_index.graphOf(value)).id, std::string(m_index.name(value))));
    return found != m_request.magnitudes.end() ? found->second : 0;
}

// Differences of nearly equal numbers lose all their digits, on inputs that random ones do not
// resemble.
void FloatPlan::keepWhatCancels()
{
    constexpr double leastOffset = 8;
    constexpr int mostSteps = 3;
    for (const NodeId node : m_index.allNodes()) {
        const Node &record = m_index.node(node);
        const auto isOffset = [&](ValueId value) {
            return m_roles[value] == ValueRole::Settled && magnitudeOf(value) >= leastOffset;
        };
        const auto isFed = [&](ValueId value) {
            return m_index.graphOf(value) == m_index.mainGraph() &&
                   m_index.kind(value) == ValueKind::Input;
        };
        if (isOneOf(record, {"Add", "Sub"}) && !m_request.convertsInterface &&
            std::ranges::any_of(m_index.inputs(node), isOffset) &&
            std::ranges::any_of(m_index.inputs(node), isFed))
            m_causes[node] = stays::asCentring;
        if (!record.is("Log"))
            continue;
        std::vector path{node};
        while (std::ssize(path) <= mostSteps) {
            const NodeId source = m_index.producer(m_index.input(path.back(), 0));
            if (!source)
                break;
            path.push_back(source);
            if (isOneOf(m_index.node(source), {"Exp", "Sigmoid", "Softmax", "Softplus"})) {
                std::ranges::for_each(
                    path, [&](NodeId kept) { m_causes[kept] = stays::beforeLogarithm; });
                break;
            }
            if (!factsOf(m_index.node(source).key()).has(Trait::MovesData))
                break;
        }
    }
}

// An index that is rounded by one fetches another row.
void FloatPlan::keepWhatBecomesIndices()
{
    std::vector<ValueId> pending;
    for (const NodeId node : m_index.allNodes()) {
        const int given = typeOf(m_index.output(node));
        if (m_index.node(node).is("OneHot")) {
            m_causes[node] = stays::asPositions;
            pending.append_range(m_index.inputs(node) | std::views::take(2));
        } else if (m_index.node(node).is("Cast") &&
                   (given == onnx::TensorProto::INT64 || given == onnx::TensorProto::INT32)) {
            pending.push_back(m_index.input(node, 0));
        }
    }
    while (!pending.empty()) {
        const ValueId value = pending.back();
        pending.pop_back();
        const NodeId node =
            isConcerned(value) && !m_index.storedTensor(value) ? m_index.producer(value) : NodeId();
        if (!node || !m_causes[node].empty())
            continue;
        if (const OperatorFacts &facts = factsOf(m_index.node(node).key());
            facts.has(Trait::Elementwise) || facts.has(Trait::MovesData)) {
            m_causes[node] = stays::asPositions;
            pending.append_range(m_index.inputs(node));
        }
    }
}

bool FloatPlan::startsStatistic(NodeId node, std::span<const ValueId> floats) const
{
    const Node &record = m_index.node(node);
    if (isOneOf(record, {"Add", "Clip", "Max"}))
        return std::ranges::any_of(floats, [&](ValueId input) {
            return m_roles[input] == ValueRole::OutOfRange &&
                   m_index.storedTensor(input).transform(
                       [](const AnyTensor &tensor) { return sizeOf(tensor).elements; }) == 1;
        });
    const bool isSquare =
        record.is("Pow") || (record.is("Mul") && m_index.input(node, 0) == m_index.input(node, 1));
    return record.is("ReduceSumSquare") ||
           (isSquare && std::ranges::any_of(m_index.uses(m_index.output(node)), [&](NodeSlot use) {
                return factsOf(m_index.node(use.node).key()).has(Trait::Reduces);
            }));
}

void FloatPlan::followRoles(NodeId node, std::span<const ValueId> floats)
{
    using enum ValueRole;
    const Node &record = m_index.node(node);
    const OperatorFacts &facts = factsOf(record.key());
    const auto reads = [&](ValueRole role) {
        return std::ranges::any_of(floats, [&](ValueId input) { return m_roles[input] == role; });
    };
    const auto readsOnly = [&](ValueRole role) {
        return std::ranges::all_of(floats, [&](ValueId input) {
            return m_roles[input] == role || m_roles[input] == Settled;
        });
    };
    const bool moves =
        facts.has(Trait::MovesData) || isOneOf(record, {"Cast", "Pad", "ScatterND", "Trilu"});
    const bool isSimple = moves || facts.has(Trait::Elementwise);
    const ValueId output = m_index.output(node);

    if (record.is("ConstantOfShape")) {
        const auto filler =
            attributeAs<Ref<Tensor>>(record, "value").transform([](const Ref<Tensor> &tensor) {
                return dataOf(*tensor)
                    .and_then([](const TensorData &data) { return largestMagnitude(data, {}); })
                    .value_or(0);
            });
        const auto rounded = nearestFloat(m_request.type, filler.value_or(0) * 2);
        if (!rounded)
            stay(node, stays::asMask, Mask);
        else if (filler > 0 && *rounded < ElementBits{2}
                                              << static_cast<unsigned>(m_request.type.mantissaBits))
            stay(node, stays::outOfRange, OutOfRange);
    }
    if (reads(Mask))
        stay(node, isBounding(record) ? stays::outOfRange : stays::asMask,
             isSimple && !isBounding(record) ? Mask : Data);
    if (startsStatistic(node, floats))
        stay(node, stays::inNorm, Statistic);
    if (reads(Statistic))
        stay(node, stays::inNorm,
             readsOnly(Statistic) && (moves || facts.has(Trait::Reduces) ||
                                      isOneOf(record, {"Add", "Clip", "Div", "Max", "Mul", "Pow",
                                                       "Reciprocal", "Sqrt"}))
                 ? Statistic
                 : Data);
    if (reads(OutOfRange) ||
        std::ranges::any_of(m_index.outputs(node), [&](ValueId value) { return !fits(value); }))
        stay(node, stays::outOfRange, moves ? OutOfRange : Data);

    // float16 has no odd numbers past 2,048, and bfloat16 none past 256.
    const int source = typeOf(m_index.input(node, 0));
    if (record.is("Range") || (record.is("Cast") && (source == onnx::TensorProto::INT64 ||
                                                     source == onnx::TensorProto::INT32)))
        stay(node, stays::asPositions, Position);
    else if (reads(Position) && readsOnly(Position) &&
             (isSimple || facts.has(Trait::Reduces) ||
              isOneOf(record, {"CumSum", "Einsum", "MatMul"})))
        stay(node, stays::asPositions, isOneOf(record, {"Sin", "Cos"}) ? Data : Position);

    else if (isConcerned(output) && m_roles[output] == Data && readsOnly(Settled) &&
             (record.is("ConstantOfShape") || (isSimple && !floats.empty())))
        m_roles[output] = Settled;
}

} // namespace smith
