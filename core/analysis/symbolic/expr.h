// An integer that may depend on symbolic sizes: a polynomial in a canonical form, so that equal
// expressions compare equal. What a polynomial cannot say (a floor, a minimum, something unknown)
// becomes an atom of its own.
//
// The sizes of a model's inputs are taken to be at least 1.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace smith {

class Expr
{
public:
    Expr(std::int64_t number = 0) : m_constant(number) {}

    /// The size of an input. Without a name, it equals nothing but itself.
    static Expr inputSize(const std::string &name = {});
    /// Not negative, and equal to nothing but itself.
    static Expr unknownSize();
    static Expr unknown();

    std::optional<std::int64_t> number() const
    {
        return m_terms.empty() ? std::optional(m_constant) : std::nullopt;
    }
    /// Whether it is just one of the model's own names.
    bool isName() const;
    /// Whether it depends on nothing but numbers and the model's own names.
    bool isKnown() const;
    std::optional<std::int64_t> lowerBound() const;
    /// Evaluates the expression with a number for each name; a size without a name is asked for by
    /// an empty one. Nothing if that overflows.
    std::optional<std::int64_t>
    valueWith(const std::function<std::int64_t(std::string_view)> &numberFor) const;
    /// An equal expression, of which nothing is concluded from the inputs' sizes being at least 1.
    Expr allowingEmptyInputs() const;
    /// The coefficient and the texts of the factors, if it is a product and no sum.
    std::optional<std::pair<std::int64_t, std::vector<std::string>>> asProduct() const;
    /// False if that cannot be proven.
    bool isAtMost(const Expr &other) const;
    /// `2*seq+1`, `(height+1)//2`. Different for different expressions.
    std::string text() const;
    /// For the eye: `H/16` for `(H+15)//16`. It is exact where the divisions leave no remainder.
    std::string briefText() const;
    /// The model's own names that it depends on.
    std::set<std::string> names() const;

    /// Each gives an unknown where the result overflows or grows too long.
    friend Expr operator+(const Expr &a, const Expr &b);
    friend Expr operator*(const Expr &a, const Expr &b);
    friend Expr operator-(const Expr &a, const Expr &b) { return a + (b * -1); }
    /// Rounds down. The divisor must be positive.
    friend Expr floorDivide(const Expr &a, const Expr &divisor);
    friend Expr minimum(const Expr &a, const Expr &b);
    friend Expr maximum(const Expr &a, const Expr &b);

    bool operator==(const Expr &other) const;

private:
    struct Atom;
    using Factors = std::vector<std::shared_ptr<const Atom>>; // sorted by text
    struct Term
    {
        Factors factors;
        std::int64_t coefficient = 1;
    };

    static Expr of(Atom atom);
    const Atom *soleAtom() const;
    std::string textWith(const std::function<std::string(const Atom &)> &textOf) const;
    bool add(Term term);
    std::optional<Expr> dividedExactly(const Expr &monomial) const;

    std::int64_t m_constant = 0;
    std::vector<Term> m_terms; // sorted by factors
};

Expr productOf(std::span<const Expr> factors);

} // namespace smith
