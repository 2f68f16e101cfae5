#include "core/analysis/inference/sampler.h"

#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

// A batch stays small, so that the largest setting of the other sizes still fits in memory.
constexpr std::array<std::int64_t, 3> batchSamples{3, 2, 1};
constexpr std::array<std::int64_t, 3> otherSamples{5, 32, 256};

bool isOpenElement(const Element &element)
{
    const auto *integer = std::get_if<Expr>(&element);
    return integer != nullptr && !integer->number();
}

} // namespace

Sampler::Sampler(const onnx::GraphProto &graph, const proto::WorkerRequest &request)
{
    for (const proto::SizeSetting &setting : request.setting()) {
        auto &numbers = m_settings.emplace_back();
        for (const auto &[size, number] : std::views::zip(request.open_size(), setting.size()))
            numbers[size.name()] = number;
    }
    for (const onnx::ValueInfoProto &input : graph.input()) {
        if (const auto &sizes = input.type().tensor_type().shape().dim();
            sizes.size() > 1 && !sizes[0].dim_param().empty())
            m_batchNames.insert(sizes[0].dim_param());
    }
}

std::optional<std::int64_t> Sampler::sampled(const Expr &size, std::size_t setting) const
{
    return size.valueWith([&](std::string_view name) {
        if (m_settings.empty())
            return (m_batchNames.contains(name) ? batchSamples : otherSamples)[setting];
        const auto given = m_settings[setting].find(name);
        return given != m_settings[setting].end() ? given->second
                                                  : 3 + static_cast<std::int64_t>(setting);
    });
}

std::optional<std::string> Sampler::sampledData(const Contents &contents, std::size_t setting) const
{
    Contents settled = contents;
    for (Element &element : settled.elements) {
        if (!isOpenElement(element))
            continue;
        const Expr size = std::get<Expr>(element);
        const auto number = size.isKnown() ? sampled(size, setting) : std::nullopt;
        if (!number)
            return std::nullopt;
        element = convertedTo(*contents.type, Expr(*number));
    }
    return valuesOf(settled).transform(
        [](const TensorValues &values) { return packedBits(*values.type, values.elements); });
}

void Sampler::addSamples(const ValueFacts &value, proto::InferenceReply::Fact &fact) const
{
    if (value.type == nullptr || !value.type->shape)
        return;
    const Contents *contents =
        value.contents && value.contents->elements.size() <= mostSampledElements
            ? value.contents.get()
            : nullptr;
    const bool isFixed =
        numbersOf(*value.type->shape) &&
        (contents == nullptr || std::ranges::none_of(contents->elements, isOpenElement));
    const std::size_t settings = m_settings.empty() ? otherSamples.size() : m_settings.size();
    for (std::size_t setting = 0; setting < (isFixed ? 1 : settings); ++setting) {
        // Unless an input is empty, a size of 0 means that the input is too small for the model.
        const bool mayBeEmpty = !m_settings.empty() &&
                                std::ranges::contains(m_settings[setting] | std::views::values, 0);
        proto::InferenceReply::Sample &sample = *fact.add_sample();
        for (const Expr &size : *value.type->shape) {
            const std::int64_t number = sampled(size, setting).value_or(-1);
            sample.add_dims(number == 0 && !size.number() && !mayBeEmpty ? -1 : number);
        }
        if (auto data = contents != nullptr ? sampledData(*contents, setting) : std::nullopt)
            sample.set_data(*std::move(data));
    }
    if (const auto integers = contents != nullptr ? contents->integers() : std::nullopt) {
        for (const Expr &integer : *integers) {
            fact.add_is_number(integer.number().has_value());
            fact.add_number(integer.number().value_or(0));
        }
    }
}

} // namespace smith
