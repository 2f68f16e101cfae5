// What we know about operators beyond their schemas. Algorithms dispatch on these facts, so that an
// operator is described once. The rows are in operator_table.cpp.
#pragma once

#include "core/base/ensure.h"
#include "core/model/op_key.h"

#include <absl/container/flat_hash_map.h>
#include <climits>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace smith {

/// For colours and summaries.
enum class Category : std::uint8_t {
    Layer,
    Activation,
    Pool,
    Normalization,
    Reshaping,
    Data,
    Quantization,
    Control,
    Constant,
    Math, // and all else
};

enum class Trait : std::uint8_t {
    Elementwise,    // each result depends on the operands' elements at its own place
    Broadcasts,     // all its inputs, in both directions
    Commutative,    // the order of its inputs does not matter
    MovesData,      // its results are elements of its data, unchanged
    ComputesSizes,  // exporters use it on shapes, and its result is about as small as its inputs
    ReadsOnlyShape, // and none of its input's elements
    PerSample,      // it treats the first axis as the batch, and its other inputs as parameters
    BatchFirst,     // it takes samples one by one, from the first axis of any input
    AlongAxis,      // it keeps the rank, and mixes values only along `axis`
    FromAxisOn,     // the same, along `axis` and all the axes after it
    Reduces,        // over `axes` or `axis`
    SlidesWindow,   // with a kernel, strides and pads
    Convolves,      // with its second operand
    MultipliesMatrices, // its first input by its second operand
    Recurrent,
    IndexesAxis,      // its second input holds positions on `axis` of its first
    IndexesOtherwise, // its second input holds positions of another kind
    Offsets,          // exporters use it on indices, which are still indices afterwards
    NeedsPositive,    // or it gives NaN or infinity for some values of its first input
    KeepsShape,       // and libonnx has no inference that says so
    Classifies,       // it gives a label and scores for each sample
    Random,           // Dropout only in training mode; see GraphIndex::isRandom
    Picks,            // or rounds or compares, so that a last bit can change its result by a step
    Attends,          // each of its queries meets each key
    ChannelsLast,     // whatever its attributes say
};

class Traits
{
public:
    constexpr Traits(std::initializer_list<Trait> traits = {})
    {
        for (const Trait trait : traits)
            m_bits |= bitOf(trait);
    }
    constexpr bool contains(Trait trait) const { return (m_bits & bitOf(trait)) != 0; }

private:
    static constexpr std::uint32_t bitOf(Trait trait) { return 1U << static_cast<unsigned>(trait); }

    std::uint32_t m_bits = 0;
};

/// Strings that an attribute allows in some versions of its operator, or numbers that it offers.
struct Choices
{
    std::string_view attribute;
    std::string_view values; // with spaces between
    int since = 1;
    int until = INT_MAX;
};

/// What only a few operators have.
struct OperatorDetails
{
    /// What one of ONNX Runtime's own does, since its schema has no text.
    std::string_view summary;
    /// What one of those computes, where that is short and has no parameter.
    std::string_view formula;
    /// The slot of the weight or the other operand, which follows scales in a quantised operator.
    std::size_t secondOperand = 1;
    /// For one of ONNX Runtime's own: the standard operator that gives its first output's shape.
    OpKey shapedLike;
    /// Where its schema leaves that open, the input that has the result's element type.
    std::optional<std::size_t> typedLikeInput;
    /// The opset from which the same attributes mean something else.
    int changesMeaningAt = 0;
    /// The attribute that names the result's element type, and those that name other types.
    std::string_view outputTypeAttribute;
    std::vector<std::string_view> typeAttributes;
    /// For these inputs a lone number is a scalar, not a list of one.
    std::vector<std::string_view> scalarInputs;
    std::vector<Choices> choices;
};

struct OperatorFacts
{
    OpKey key;
    Category category = Category::Math;
    Traits traits;
    OperatorDetails details;

    bool isKnown() const { return !key.name.empty(); }
    bool has(Trait trait) const { return traits.contains(trait); }
    bool namesElementType(std::string_view attribute) const;
    /// Empty if any string will do.
    std::vector<std::string> allowedStrings(std::string_view attribute, int version) const;
};

/// ONNX's operators, and those that only ONNX Runtime has.
std::span<const OperatorFacts> operatorTable();
std::span<const OperatorFacts> runtimeOperatorTable();

/// An operator without a row has no traits, and is not `isKnown`.
[[gnu::no_dangling]] const OperatorFacts &factsOf(OpKey op);

/// An unknown operator takes the category of its standard namesake, since only a colour rests on
/// it.
Category categoryOf(OpKey op);

/// An algorithm's own rules for single operators. It throws at a name that the table lacks.
template <class Rule>
class RuleTable
{
public:
    RuleTable(std::initializer_list<std::pair<const OpKey, Rule>> rules) : m_rules(rules)
    {
        for (const auto &[op, rule] : rules)
            ENSURE(factsOf(op).isKnown());
    }

    /// Null if there is none.
    const Rule *find(OpKey op) const
    {
        const auto found = m_rules.find(op);
        return found == m_rules.end() ? nullptr : &found->second;
    }

private:
    absl::flat_hash_map<OpKey, Rule> m_rules;
};

} // namespace smith
