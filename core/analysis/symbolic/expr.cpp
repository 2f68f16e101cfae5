#include "core/analysis/symbolic/expr.h"

#include "core/base/format.h"

#include <QtNumeric>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace smith {

struct Expr::Atom
{
    enum class Kind : std::uint8_t { Name, Unknown, Floor, Minimum, Maximum };

    Kind kind = Kind::Unknown;
    std::string text;
    std::optional<std::int64_t> lowerBound;
    std::vector<Expr> operands;
};

namespace {

constexpr std::size_t mostTerms = 8;
constexpr std::size_t mostFactors = 8;
constexpr std::size_t longestAtomText = 120;

std::string freshUnknownText()
{
    static std::atomic<std::uint64_t> count = 0;
    return formatted("?{}", ++count);
}

std::int64_t flooredQuotient(std::int64_t a, std::int64_t positive)
{
    return (a / positive) - (a % positive < 0 ? 1 : 0);
}

constexpr auto atomText = [](const auto &atom) -> const std::string & { return atom->text; };

std::string inParentheses(const std::string &text)
{
    return text.find_first_of("+-*/ ") == std::string::npos ? text : "(" + text + ")";
}

} // namespace

Expr Expr::of(Atom atom)
{
    if (atom.kind != Atom::Kind::Name && atom.text.size() > longestAtomText)
        atom = {Atom::Kind::Unknown, freshUnknownText(), atom.lowerBound, {}};
    Expr result;
    result.m_terms.push_back({{std::make_shared<const Atom>(std::move(atom))}, 1});
    return result;
}

Expr Expr::inputSize(const std::string &name)
{
    return name.empty() ? of({Atom::Kind::Unknown, freshUnknownText(), 1, {}})
                        : of({Atom::Kind::Name, name, 1, {}});
}

Expr Expr::unknownSize()
{
    return of({Atom::Kind::Unknown, freshUnknownText(), 0, {}});
}

Expr Expr::unknown()
{
    return of({Atom::Kind::Unknown, freshUnknownText(), std::nullopt, {}});
}

const Expr::Atom *Expr::soleAtom() const
{
    const bool isOne =
        m_terms.size() == 1 && m_terms[0].coefficient == 1 && m_terms[0].factors.size() == 1;
    return isOne ? m_terms[0].factors[0].get() : nullptr;
}

bool Expr::isName() const
{
    return m_constant == 0 && soleAtom() != nullptr && soleAtom()->kind == Atom::Kind::Name;
}

bool Expr::isKnown() const
{
    return std::ranges::all_of(m_terms, [](const Term &term) {
        return std::ranges::all_of(term.factors, [](const auto &atom) {
            return atom->kind != Atom::Kind::Unknown &&
                   std::ranges::all_of(atom->operands, &Expr::isKnown);
        });
    });
}

std::optional<std::int64_t> Expr::lowerBound() const
{
    std::int64_t bound = m_constant;
    for (const Term &term : m_terms) {
        std::int64_t least = term.coefficient;
        for (const auto &atom : term.factors) {
            if (least < 0 || !atom->lowerBound ||
                (*atom->lowerBound < 0 && term.factors.size() > 1) ||
                qMulOverflow(least, *atom->lowerBound, &least))
                return std::nullopt;
        }
        if (qAddOverflow(bound, least, &bound))
            return std::nullopt;
    }
    return bound;
}

std::optional<std::int64_t>
Expr::valueWith(const std::function<std::int64_t(std::string_view)> &numberFor) const
{
    const auto valueOfAtom = [&](const Atom &atom) -> std::optional<std::int64_t> {
        if (atom.operands.empty())
            return numberFor(atom.kind == Atom::Kind::Name ? std::string_view(atom.text) : "");
        const auto a = atom.operands[0].valueWith(numberFor);
        const auto b = atom.operands[1].valueWith(numberFor);
        if (!a || !b)
            return std::nullopt;
        if (atom.kind == Atom::Kind::Floor)
            return *b > 0 ? std::optional(flooredQuotient(*a, *b)) : std::nullopt;
        return atom.kind == Atom::Kind::Minimum ? std::min(*a, *b) : std::max(*a, *b);
    };
    std::int64_t sum = m_constant;
    for (const Term &term : m_terms) {
        std::int64_t product = term.coefficient;
        for (const auto &atom : term.factors) {
            if (const auto factor = valueOfAtom(*atom);
                !factor || qMulOverflow(product, *factor, &product))
                return std::nullopt;
        }
        if (qAddOverflow(sum, product, &sum))
            return std::nullopt;
    }
    return sum;
}

Expr Expr::allowingEmptyInputs() const
{
    Expr result = *this;
    for (Term &term : result.m_terms) {
        for (std::shared_ptr<const Atom> &factor : term.factors) {
            Atom atom = *factor;
            std::ranges::transform(atom.operands, atom.operands.begin(),
                                   &Expr::allowingEmptyInputs);
            const auto boundOf = [&](std::size_t operand) {
                return atom.operands[operand].lowerBound();
            };
            if (atom.operands.empty())
                atom.lowerBound = std::min(atom.lowerBound, std::optional<std::int64_t>(0));
            else if (atom.kind == Atom::Kind::Floor)
                atom.lowerBound = boundOf(0).transform([&](std::int64_t least) {
                    return flooredQuotient(least, atom.operands[1].m_constant);
                });
            else
                atom.lowerBound = atom.kind == Atom::Kind::Minimum
                                      ? std::min(boundOf(0), boundOf(1))
                                      : std::max(boundOf(0), boundOf(1));
            factor = std::make_shared<const Atom>(std::move(atom));
        }
    }
    return result;
}

bool Expr::isAtMost(const Expr &other) const
{
    if (m_terms.empty())
        return other.lowerBound().value_or(INT64_MIN) >= m_constant;
    if ((other - *this).lowerBound().value_or(-1) >= 0)
        return true;
    if (const Atom *larger = other.m_constant == 0 ? other.soleAtom() : nullptr;
        larger != nullptr && larger->kind == Atom::Kind::Maximum &&
        (*this == larger->operands[0] || *this == larger->operands[1]))
        return true;
    const Atom *atom = m_constant == 0 ? soleAtom() : nullptr;
    if (atom != nullptr && atom->kind == Atom::Kind::Floor)
        return Expr(0).isAtMost(atom->operands[0]) && atom->operands[0].isAtMost(other);
    return atom != nullptr && atom->kind == Atom::Kind::Minimum &&
           (atom->operands[0].isAtMost(other) || atom->operands[1].isAtMost(other));
}

std::optional<std::pair<std::int64_t, std::vector<std::string>>> Expr::asProduct() const
{
    if (m_terms.size() != 1 || m_constant != 0 || soleAtom() != nullptr)
        return std::nullopt;
    std::vector<std::string> factors;
    for (const auto &atom : m_terms.front().factors)
        factors.push_back(atom->text);
    return std::pair(m_terms.front().coefficient, std::move(factors));
}

std::set<std::string> Expr::names() const
{
    std::set<std::string> found;
    valueWith([&](std::string_view name) {
        found.emplace(name);
        return 1;
    });
    return found;
}

std::string Expr::text() const
{
    return textWith(&Atom::text);
}

std::string Expr::briefText() const
{
    // Every usual stride divides this number, so at its multiples nothing is rounded.
    constexpr std::int64_t step = 4096LL * 9 * 25 * 7;
    if (!text().contains("//"))
        return text();
    const auto at = [&](std::int64_t steps) {
        return valueWith([&](std::string_view) { return steps * step; }).value_or(0);
    };
    const std::int64_t rise = at(2) - at(1);
    if (const std::set<std::string> used = names();
        used.size() == 1 && rise > 0 && at(3) - at(2) == rise) {
        const std::int64_t common = std::gcd(rise, step);
        return (rise == common ? "" : formatted("{}*", rise / common)) + *used.begin() +
               (step == common ? "" : formatted("/{}", step / common)) +
               (at(1) == rise ? "" : formatted("{:+}", at(1) - rise));
    }
    return soleAtom() != nullptr ? text()
                                 : textWith([](const Atom &atom) { return of(atom).briefText(); });
}

std::string Expr::textWith(const std::function<std::string(const Atom &)> &textOf) const
{
    std::string result;
    for (const Term &term : m_terms) {
        if (term.coefficient > 0 && !result.empty())
            result += '+';
        if (term.coefficient != 1)
            result += term.coefficient == -1 ? "-" : formatted("{}*", term.coefficient);
        for (const auto &atom : term.factors) {
            const bool standsAlone = term.coefficient == 1 && term.factors.size() == 1;
            const bool isCall =
                atom->kind == Atom::Kind::Minimum || atom->kind == Atom::Kind::Maximum;
            result += (standsAlone || isCall ? textOf(*atom) : inParentheses(textOf(*atom))) + "*";
        }
        result.pop_back();
    }
    if (result.empty())
        return std::to_string(m_constant);
    return m_constant == 0 ? result : formatted("{}{:+}", result, m_constant);
}

bool Expr::operator==(const Expr &other) const
{
    return m_constant == other.m_constant &&
           std::ranges::equal(m_terms, other.m_terms, [](const Term &a, const Term &b) {
               return a.coefficient == b.coefficient &&
                      std::ranges::equal(a.factors, b.factors, {}, atomText, atomText);
           });
}

// Returns false on overflow.
bool Expr::add(Term term)
{
    if (term.factors.empty())
        return !qAddOverflow(m_constant, term.coefficient, &m_constant);
    const auto isBefore = [](const Factors &a, const Factors &b) {
        return std::ranges::lexicographical_compare(a, b, {}, atomText, atomText);
    };
    auto at = std::ranges::lower_bound(m_terms, term.factors, isBefore, &Term::factors);
    if (at == m_terms.end() || isBefore(term.factors, at->factors))
        at = m_terms.insert(at, std::move(term));
    else if (qAddOverflow(at->coefficient, term.coefficient, &at->coefficient))
        return false;
    if (at->coefficient == 0)
        m_terms.erase(at);
    return m_terms.size() <= mostTerms;
}

Expr operator+(const Expr &a, const Expr &b)
{
    Expr sum = a;
    bool fits = sum.add({{}, b.m_constant});
    for (const Expr::Term &term : b.m_terms)
        fits = fits && sum.add(term);
    return fits ? sum : Expr::unknown();
}

Expr operator*(const Expr &a, const Expr &b)
{
    Expr product;
    bool fits = true;
    const auto addProduct = [&](const Expr::Term &left, const Expr::Term &right) {
        Expr::Term term;
        std::ranges::merge(left.factors, right.factors, std::back_inserter(term.factors), {},
                           atomText, atomText);
        fits = fits && term.factors.size() <= mostFactors &&
               !qMulOverflow(left.coefficient, right.coefficient, &term.coefficient) &&
               product.add(std::move(term));
    };
    const auto addRow = [&](const Expr::Term &left) {
        addProduct(left, {{}, b.m_constant});
        for (const Expr::Term &right : b.m_terms)
            addProduct(left, right);
    };
    addRow({{}, a.m_constant});
    std::ranges::for_each(a.m_terms, addRow);
    return fits ? product : Expr::unknown();
}

// By the divisor's atoms, leaving its coefficient aside.
std::optional<Expr> Expr::dividedExactly(const Expr &monomial) const
{
    if (m_constant != 0 || monomial.m_constant != 0 || monomial.m_terms.size() != 1)
        return std::nullopt;
    const Factors &divisor = monomial.m_terms[0].factors;
    Expr quotient;
    for (const Term &term : m_terms) {
        Term rest{{}, term.coefficient};
        std::ranges::set_difference(term.factors, divisor, std::back_inserter(rest.factors), {},
                                    atomText, atomText);
        if (rest.factors.size() + divisor.size() != term.factors.size() ||
            !quotient.add(std::move(rest)))
            return std::nullopt;
    }
    return quotient;
}

Expr floorDivide(const Expr &a, const Expr &divisor)
{
    const auto number = divisor.number();
    if (!number) {
        if (a == divisor)
            return 1;
        if (a.number() >= 0 && (a + 1).isAtMost(divisor))
            return 0;
        if (const auto quotient = a.dividedExactly(divisor))
            return floorDivide(*quotient, divisor.m_terms[0].coefficient);
        return Expr(0).isAtMost(a) ? Expr::unknownSize() : Expr::unknown();
    }
    if (*number <= 0)
        return Expr::unknown();

    // What divides evenly comes out of the floor.
    Expr whole = flooredQuotient(a.m_constant, *number);
    Expr rest = a.m_constant % *number + (a.m_constant % *number < 0 ? *number : 0);
    for (const Expr::Term &term : a.m_terms) {
        if (term.coefficient % *number == 0)
            whole.m_terms.push_back({term.factors, term.coefficient / *number});
        else
            rest.m_terms.push_back(term);
    }
    if (rest.m_terms.empty())
        return whole;
    // A floor of a floor is one floor, which keeps the sizes along a CNN short.
    if (const Expr::Atom *inner = rest.soleAtom();
        inner != nullptr && inner->kind == Expr::Atom::Kind::Floor) {
        return whole + floorDivide(inner->operands[0] + (inner->operands[1] * rest.m_constant),
                                   inner->operands[1] * divisor);
    }
    const auto bound = rest.lowerBound().transform(
        [&](std::int64_t least) { return flooredQuotient(least, *number); });
    return whole + Expr::of({Expr::Atom::Kind::Floor,
                             formatted("{}//{}", inParentheses(rest.text()), *number),
                             bound,
                             {rest, divisor}});
}

Expr minimum(const Expr &a, const Expr &b)
{
    if (a.isAtMost(b) || b.isAtMost(a))
        return a.isAtMost(b) ? a : b;
    const auto [first, second] = std::minmax({a.text(), b.text()});
    return Expr::of({Expr::Atom::Kind::Minimum,
                     formatted("min({};{})", first, second),
                     std::min(a.lowerBound(), b.lowerBound()),
                     {a, b}});
}

Expr maximum(const Expr &a, const Expr &b)
{
    if (a.isAtMost(b) || b.isAtMost(a))
        return a.isAtMost(b) ? b : a;
    const auto [first, second] = std::minmax({a.text(), b.text()});
    return Expr::of({Expr::Atom::Kind::Maximum,
                     formatted("max({};{})", first, second),
                     std::max(a.lowerBound(), b.lowerBound()),
                     {a, b}});
}

Expr productOf(std::span<const Expr> factors)
{
    return std::ranges::fold_left(factors, Expr(1), std::multiplies());
}

} // namespace smith
