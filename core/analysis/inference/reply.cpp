#include "core/analysis/inference/reply.h"

#include "core/base/text.h"

namespace smith {
namespace {

constexpr std::size_t mostShownElements = 8;

std::string contentsText(const ValueFacts &value)
{
    if (!value.contents || value.contents->elements.size() > mostSampledElements ||
        value.contents->elements.empty())
        return {};
    const ElementType &type = *value.contents->type;
    const std::string text = joined(value.contents->elements, ", ", [&](const Element &element) {
        const auto *real = std::get_if<double>(&element);
        return real != nullptr ? formatElement(type, elementFromDouble(type, *real))
                               : sizeText(std::get<Expr>(element));
    });
    return text.find_first_not_of("?, ") == std::string::npos ? "" : text;
}

void addBriefSizes(const Shape &shape, proto::InferenceReply::Fact &fact)
{
    if (std::ranges::none_of(
            shape, [](const Expr &size) { return size.isKnown() && size.text().contains("//"); }))
        return;
    for (const Expr &size : shape)
        fact.add_brief_size(size.isKnown() ? printable(size.briefText()) : "?");
}

} // namespace

std::uint32_t Reply::symbolOf(const Expr &size)
{
    return m_symbols.try_emplace(size.text(), m_symbols.size()).first->second;
}

std::vector<std::uint32_t> Reply::elementSymbols(const ValueFacts &value)
{
    std::vector<std::uint32_t> symbols;
    if (!value.contents || value.contents->elements.size() > mostSampledElements ||
        value.contents->type->kind == ElementType::Kind::Float)
        return symbols;
    for (const Element &element : value.contents->elements) {
        if (const auto *integer = std::get_if<Expr>(&element))
            symbols.push_back(symbolOf(*integer));
    }
    return symbols;
}

void Reply::addValues(RecordId owner, std::span<const ValueFacts> values)
{
    if (owner >= m_isReported.size())
        m_isReported.resize((std::size_t{owner} * 2) + 1);
    if (m_isReported[owner])
        return;
    m_isReported[owner] = true;
    m_message.add_owner(owner);
    m_message.add_value_count(static_cast<std::uint32_t>(values.size()));
    for (const ValueFacts &value : values) {
        const auto [entry, isNew] = m_facts.try_emplace(
            {value.type, contentsText(value), elementSymbols(value)}, m_message.fact_size());
        if (isNew) {
            auto &fact = *m_message.add_fact();
            if (value.type != nullptr) {
                fact.set_type(value.type->shown.SerializeAsString());
                fact.mutable_expression()->Assign(value.type->expressions.begin(),
                                                  value.type->expressions.end());
            }
            if (value.contents && value.contents->elements.size() <= mostShownElements)
                fact.set_contents(std::get<1>(entry->first));
            for (const std::uint32_t symbol : std::get<2>(entry->first))
                fact.add_element_symbol(symbol);
            for (const Expr &size :
                 value.type != nullptr ? value.type->shape.value_or(Shape()) : Shape()) {
                if (const auto parts = size.isKnown() ? size.asProduct() : std::nullopt) {
                    auto &product = *fact.add_product();
                    product.set_axis(static_cast<std::uint32_t>(fact.size_symbol_size()));
                    product.set_coefficient(parts->first);
                    product.mutable_factor()->Assign(parts->second.begin(), parts->second.end());
                }
                fact.add_size_symbol(symbolOf(size));
            }
            if (value.type != nullptr && value.type->shape)
                addBriefSizes(*value.type->shape, fact);
            m_sampler.addSamples(value, fact);
        }
        m_message.add_value_fact(entry->second);
        m_message.add_value_provenance(value.provenance);
    }
}

void Reply::addConflict(RecordId node, const std::string &message, std::uint32_t provenance,
                        bool isDead)
{
    auto &conflict = *m_message.add_conflict();
    conflict.set_node(node);
    conflict.set_message(message);
    conflict.set_provenance(provenance);
    conflict.set_is_dead(isDead);
}

} // namespace smith
