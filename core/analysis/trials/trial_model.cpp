#include "core/analysis/trials/trial_model.h"

#include "core/analysis/trials/standalone.h"
#include "core/model/tensor/element_codec.h"
#include "core/model/tensor/tensor_values.h"
#include "core/model/tensor/type_text.h"

#include <absl/hash/hash.h>

namespace smith {
namespace {

// Wide integers may be indices, which no stand-in can speak for.
bool isSmallEnoughToKeep(const Tensor &tensor)
{
    const ElementType *type = findElementType(tensor.proto().data_type());
    const bool mayBeIndices = type != nullptr && type->isInteger() && type->bits >= 32;
    return elementCount(tensor.proto().dims()).value_or(UINT64_MAX) <=
           (mayBeIndices ? 1U << 20U : maxContentElements);
}

std::optional<std::uint64_t> attributesKey(const Node &node)
{
    std::uint64_t key = 0;
    for (const Ref<Attribute> &attribute : node.attributes) {
        const auto message = standaloneMessage(*attribute);
        if (!message || !message->ref_attr_name().empty())
            return std::nullopt;
        key = absl::HashOf(key, message->SerializeAsString());
    }
    return key;
}

ValueIds inputsAndCaptures(const GraphIndex &index, NodeId node)
{
    ValueIds values = index.inputs(node);
    std::ranges::copy(index.captures(node), std::back_inserter(values));
    return values;
}

// Whether the node can be tried only with other parts of the model around it.
bool needsItsSurroundings(const GraphIndex &index, NodeId inner)
{
    return index.calledFunction(inner) || index.node(inner).refersToCaller();
}

bool onlyComputesWithItsInputs(const OperatorFacts &facts)
{
    return facts.has(Trait::Elementwise) || facts.category == Category::Quantization ||
           facts.category == Category::Normalization || isLayer(facts);
}

// Whether the input is a list of sizes, axes or counts. The node may reject any that we make up.
bool holdsSettings(const OperatorFacts &facts, std::size_t slot, const TrialPlan::Input &input)
{
    return slot > 0 && input.type->isInteger() && input.samples.front().dims.size() <= 1 &&
           !onlyComputesWithItsInputs(facts) && !facts.has(Trait::IndexesAxis) &&
           !facts.has(Trait::IndexesOtherwise) && !facts.has(Trait::Recurrent);
}

const SampledTensor &sampleAt(std::span<const SampledTensor> samples, std::size_t setting)
{
    return samples[std::min(setting, samples.size() - 1)];
}

bool hasUnknownSize(const Inferred &inferred)
{
    return inferred.samples.empty() ||
           std::ranges::contains(inferred.type.tensor_type().shape().dim(),
                                 Dimension::VALUE_NOT_SET, &Dimension::value_case);
}

} // namespace

bool isLayer(const OperatorFacts &facts)
{
    return facts.has(Trait::Convolves) || facts.has(Trait::MultipliesMatrices);
}

const Inferred &TrialMaker::typeOfStored(const AnyTensor &tensor)
{
    const Dims dims = std::visit(
        [](const auto &record) { return Dims(std::from_range, record->proto().dims()); }, tensor);
    const auto [entry, isNew] = m_storedTypes.try_emplace({elementTypeOf(tensor), dims});
    if (isNew) {
        onnx::TensorProto header;
        header.set_data_type(entry->first.first);
        header.mutable_dims()->Assign(dims.begin(), dims.end());
        entry->second = {.type = typeOfTensor(header),
                         .text = formatType(header.data_type(), dims),
                         .samples = {SampledTensor{dims}}};
    }
    return entry->second;
}

TrialMaker::StandIn TrialMaker::standInFor(ValueId value)
{
    if (const auto &known = m_standIns[value])
        return *known;
    StandIn standIn;
    const auto stored = m_index.storedTensor(value);
    const InferredValue inferred = m_analysis.value(slotOf(m_index, value));
    // An input with open sizes is there to be fed, whatever its default.
    const bool isFed = inferred.inferred == nullptr && m_index.isFeedable(value) &&
                       m_index.declaredType(value) != nullptr &&
                       std::ranges::any_of(m_index.declaredType(value)->tensor_type().shape().dim(),
                                           std::not_fn(&Dimension::has_dim_value));
    standIn.inferred = stored ? &typeOfStored(*stored) : inferred.inferred;
    standIn.isProven = stored ? !isFed : inferred.provenance == 0;
    if (standIn.inferred == nullptr || standIn.inferred->type.value_case() == 0) {
        standIn.inferred = nullptr;
        return m_standIns[value].emplace(standIn);
    }

    const auto [keys, isNew] = m_factKeys.try_emplace(standIn.inferred);
    if (isNew) {
        auto &[typeKey, valueKey] = keys->second;
        typeKey = absl::HashOf(standIn.inferred->text);
        for (const SampledTensor &sample : standIn.inferred->samples) {
            typeKey = absl::HashOf(typeKey, sample.dims);
            valueKey = absl::HashOf(valueKey, sample.data);
        }
    }
    std::tie(standIn.typeKey, standIn.valueKey) = keys->second;
    const auto *dense = stored ? std::get_if<Ref<Tensor>>(&*stored) : nullptr;
    if (const auto message = dense != nullptr && isSmallEnoughToKeep(**dense)
                                 ? standaloneMessage(**dense)
                                 : std::nullopt) {
        standIn.isStored = true;
        standIn.valueKey = absl::HashOf(message->SerializeAsString());
    }
    return m_standIns[value].emplace(standIn);
}

bool TrialMaker::keepsElements(const Region &region, NodeId node) const
{
    const OperatorFacts &facts = factsOf(m_index.node(node).key());
    return !onlyComputesWithItsInputs(facts) || (region.keepsAllConstants && !isLayer(facts));
}

const std::optional<TrialMaker::Callees> &TrialMaker::calleesOf(std::size_t function)
{
    constexpr std::size_t mostNodes = 500;
    const auto [entry, isNew] = m_callees.try_emplace(function);
    if (!isNew)
        return entry->second;
    Callees callees;
    std::vector reached{function};
    for (std::size_t next = 0, nodes = 0; next < reached.size(); ++next) {
        const Function &record = *m_index.model().functions[reached[next]];
        onnx::FunctionProto &message = callees.functions.emplace_back(record.proto());
        for (const Ref<Attribute> &fallback : record.defaults)
            *message.add_attribute_proto() =
                standaloneMessage(*fallback).value_or(onnx::AttributeProto());
        for (const NodeId node : m_index.nodes(m_index.bodyOf(reached[next]))) {
            const auto converted = standaloneMessage(m_index.node(node));
            if (++nodes; !converted || nodes > mostNodes || m_index.node(node).hasSubgraphs())
                return entry->second;
            *message.add_node() = *converted;
            if (const auto callee = m_index.calledFunction(node);
                callee && !std::ranges::contains(reached, *callee))
                reached.push_back(*callee);
        }
        callees.key = absl::HashOf(callees.key, message.SerializeAsString());
    }
    return entry->second = std::move(callees);
}

void TrialMaker::forEachInput(const Region &region,
                              const std::function<void(ValueId, NodeSlot)> &visit) const
{
    absl::flat_hash_set<ValueId> seen;
    for (const NodeId node : region.nodes) {
        for (std::uint32_t slot = 0; const ValueId input : inputsAndCaptures(m_index, node)) {
            if (input && !std::ranges::contains(region.nodes, m_index.producer(input)) &&
                seen.insert(input).second)
                visit(input, {node, slot});
            ++slot;
        }
    }
}

std::optional<std::uint64_t> TrialMaker::keyOf(const Region &region)
{
    // A value goes by its first mention, so that reading one twice differs from reading two.
    constexpr std::size_t mostInputs = 256;
    absl::InlinedVector<ValueId, 8> mentioned;
    std::uint64_t key = absl::HashOf(region.keepsAllConstants, region.outputs.size());
    for (const NodeId id : region.nodes) {
        const Node &node = m_index.node(id);
        const auto attributes = attributesKey(node);
        const auto function = m_index.calledFunction(id);
        if (!attributes || (function && !calleesOf(*function)) || node.inputCount() > mostInputs ||
            std::ranges::any_of(m_index.nodesWithin(id),
                                std::bind_front(needsItsSurroundings, std::cref(m_index))))
            return std::nullopt;
        key = absl::HashOf(key, node.key(), m_index.opset(m_index.graphOf(id), node.key().domain),
                           *attributes, function ? calleesOf(*function).value().key : 0);
        const bool keeps = keepsElements(region, id);
        for (const ValueId input : inputsAndCaptures(m_index, id)) {
            const std::ptrdiff_t earlier = std::ranges::find(mentioned, input) - mentioned.begin();
            key = absl::HashOf(key, input ? earlier : -1);
            if (!input || earlier < std::ssize(mentioned))
                continue;
            mentioned.push_back(input);
            const StandIn standIn = standInFor(input);
            if (standIn.inferred == nullptr)
                return std::nullopt;
            key = absl::HashOf(key, standIn.typeKey, standIn.isProven, keeps && standIn.isStored,
                               keeps ? standIn.valueKey : 0);
        }
        for (const ValueId output : m_index.outputs(id)) {
            key = absl::HashOf(key, static_cast<bool>(output));
            mentioned.push_back(output);
        }
    }
    return key;
}

TrialPlan TrialMaker::planOf(const Region &region, std::uint64_t mostElements)
{
    TrialPlan plan;

    std::vector<std::span<const SampledTensor>> held;
    forEachInput(region, [&](ValueId value, NodeSlot reader) {
        const StandIn standIn = standInFor(value);
        const bool keeps = keepsElements(region, reader.node);
        const OperatorFacts &facts = factsOf(m_index.node(reader.node).key());
        TrialPlan::Input input{m_index.name(value),
                               findElementType(standIn.inferred->type.tensor_type().elem_type()),
                               standIn.inferred->samples, onlyComputesWithItsInputs(facts),
                               m_index.storedTensor(value).has_value()};
        plan.isProven = plan.isProven && standIn.isProven;
        if (keeps && standIn.isStored)
            return;
        plan.canRun = plan.canRun && input.type != nullptr && !input.samples.empty() &&
                      (input.samples.front().data || !holdsSettings(facts, reader.slot, input));
        for (SampledTensor &sample : input.samples)
            sample.data = keeps ? sample.data : std::nullopt;
        if (!keeps && input.samples.size() > 1 &&
            std::ranges::all_of(input.samples, [&](const SampledTensor &sample) {
                return sample.dims == input.samples.front().dims;
            }))
            input.samples.resize(1);
        plan.hasOpenSizes = plan.hasOpenSizes || input.samples.size() > 1;
        held.emplace_back(standIn.inferred->samples);
        plan.inputs.push_back(std::move(input));
    });
    for (const ValueId output : region.outputs) {
        const Inferred *inferred = m_analysis.inferred(m_index, output);
        if (inferred == nullptr || hasUnknownSize(*inferred))
            plan.isProven = false;
        else
            held.emplace_back(inferred->samples);
    }

    // Heavy operators do far more than one step for each element.
    const OperatorFacts &facts = factsOf(m_index.node(region.nodes.back()).key());
    const bool isHeavy = facts.has(Trait::Convolves) || facts.has(Trait::MultipliesMatrices);
    plan.elements.resize(1);
    for (const TrialPlan::Input &input : plan.inputs)
        plan.elements.resize(std::max(plan.elements.size(), input.samples.size()));
    for (std::size_t setting = 0; plan.canRun && setting < plan.elements.size(); ++setting) {
        for (const std::span<const SampledTensor> samples : held)
            plan.elements[setting] +=
                std::min(elementCount(sampleAt(samples, setting).dims).value_or(UINT64_MAX),
                         mostElements + 1);
        if (plan.elements[setting] <= mostElements / (isHeavy ? 16 : 1))
            plan.settings.push_back(setting);
    }
    return plan;
}

std::string TrialMaker::modelOf(const Region &region, const ReducedSizes &reduced)
{
    onnx::ModelProto model;
    model.set_ir_version(onnx::IR_VERSION);
    onnx::GraphProto &graph = *model.mutable_graph();
    graph.set_name("specimen");
    const GraphId scope = m_index.graphOf(region.nodes.front());
    std::map<std::string_view, std::int64_t> imports{
        {"", m_index.opset(scope).value_or(newestRunnableOpset)}};
    for (const NodeId node : region.nodes) {
        *graph.add_node() = standaloneMessage(m_index.node(node)).value_or(onnx::NodeProto());
        std::vector<NodeId> parts = m_index.nodesWithin(node);
        parts.push_back(node);
        for (const NodeId part : parts) {
            const std::string_view domain = m_index.node(part).key().domain;
            if (const auto version = m_index.opset(scope, domain))
                imports.try_emplace(domain, *version);
        }
        if (const auto function = m_index.calledFunction(node)) {
            for (const onnx::FunctionProto &callee : calleesOf(*function).value().functions) {
                *model.add_functions() = callee;
                for (const onnx::OperatorSetIdProto &import : callee.opset_import())
                    imports.try_emplace(OpKey(import.domain(), {}).domain, import.version());
            }
        }
    }
    for (const auto &[domain, version] : imports) {
        onnx::OperatorSetIdProto &import = *model.add_opset_import();
        import.set_domain(domain);
        import.set_version(domain.empty() ? std::min<std::int64_t>(version, newestRunnableOpset)
                                          : version);
    }
    forEachInput(region, [&](ValueId value, NodeSlot reader) {
        const StandIn standIn = standInFor(value);
        if (auto stored = standIn.isStored && keepsElements(region, reader.node)
                              ? standaloneMessage(*m_index.denseTensor(value))
                              : std::nullopt) {
            onnx::TensorProto &tensor = *graph.add_initializer() = *std::move(stored);
            tensor.set_name(m_index.name(value));
        } else {
            onnx::ValueInfoProto &input = *graph.add_input();
            input.set_name(m_index.name(value));
            *input.mutable_type() = standIn.inferred->type;
            forEachDimension(*input.mutable_type(), [&](Dimension &size) {
                if (const auto smaller = reduced.find(size.dim_value()); smaller != reduced.end())
                    size.set_dim_value(smaller->second);
            });
        }
    });
    for (const ValueId output : region.outputs)
        graph.add_output()->set_name(m_index.name(output));
    return model.SerializeAsString();
}

proto::Trial::Attempt
TrialPlan::attemptAt(std::size_t setting,
                     const std::function<std::string(const Input &)> &fill) const
{
    proto::Trial::Attempt attempt;
    for (const Input &input : inputs) {
        const SampledTensor &sample = sampleAt(input.samples, setting);
        proto::Trial::Feed &feed = *attempt.add_feed();
        feed.set_name(input.name);
        feed.set_element_type(input.type->code);
        feed.mutable_dims()->Assign(sample.dims.begin(), sample.dims.end());
        feed.set_pattern(sample.data && input.type->kind != ElementType::Kind::String
                             ? *sample.data
                             : fill(input));
    }
    return attempt;
}

std::string patternOf(const ElementType &type, std::size_t count,
                      const std::function<double()> &nextNumber)
{
    if (type.kind == ElementType::Kind::String) {
        std::string digits(count, '0');
        std::ranges::generate(digits, [&] {
            return static_cast<char>('0' + static_cast<int>(std::abs(nextNumber())));
        });
        return digits;
    }
    const ElementType &part = type.part();
    std::vector<ElementBits> numbers(count * type.partCount());
    std::ranges::generate(numbers, [&] {
        const double number = nextNumber();
        if (part.kind == ElementType::Kind::Float)
            return nearestFloat(part, number).value_or(0);
        return static_cast<ElementBits>(std::abs(number)) &
               lowBits(part.kind == ElementType::Kind::Bool ? 1 : part.bits);
    });
    return packedBits(part, numbers);
}

} // namespace smith
