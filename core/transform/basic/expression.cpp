#include "core/transform/basic/expression.h"

#include "core/base/text.h"

#include <QRegularExpression>

#include <cmath>

namespace smith {
namespace {

using namespace Qt::StringLiterals;

class ExpressionParser
{
public:
    explicit ExpressionParser(std::string_view text) : m_text(QString::fromUtf8(text))
    {
        // These come with formulas that are copied from a paper or a web page.
        m_text.replace(u'×', '*').replace(u'·', '*').replace(u'−', '-').replace(u'÷', '/');
    }

    Result<Expression> whole()
    {
        static const QRegularExpression assignment(R"(y\s*=)");
        take(assignment);
        TRY_ASSIGN(Expression result, sum());
        return peek().isNull() ? Result<Expression>(std::move(result))
                               : expected("+, -, *, / or the end");
    }

private:
    using Kind = Expression::Kind;

    QChar peek()
    {
        while (m_place < m_text.size() && m_text[m_place].isSpace())
            ++m_place;
        return m_place < m_text.size() ? m_text[m_place] : QChar();
    }

    bool take(QLatin1StringView sign)
    {
        const bool isNext =
            !peek().isNull() && QStringView(m_text).sliced(m_place).startsWith(sign);
        m_place += isNext ? sign.size() : 0;
        return isNext;
    }

    QRegularExpressionMatch take(const QRegularExpression &pattern)
    {
        peek();
        QRegularExpressionMatch match =
            pattern.match(m_text, m_place, QRegularExpression::NormalMatch,
                          QRegularExpression::AnchorAtOffsetMatchOption);
        m_place += match.capturedLength();
        return match;
    }

    Failure expected(std::string_view what)
    {
        if (peek().isNull())
            return fail(ErrorCode::BadValue, "the expression ends where {} has to come", what);
        return fail(ErrorCode::BadValue, "column {}: {} has to come here, not {}", m_place + 1,
                    what, inQuotes(m_text.mid(m_place, 12).toStdString()));
    }

    static Expression operation(const std::string &op, Expression left, Expression right)
    {
        if (left.kind == Kind::Number && right.kind == Kind::Number) {
            const double a = QString::fromStdString(left.text).toDouble();
            const double b = QString::fromStdString(right.text).toDouble();
            const std::map<std::string, double> results{{"Add", a + b},
                                                        {"Sub", a - b},
                                                        {"Mul", a * b},
                                                        {"Div", a / b},
                                                        {"Pow", std::pow(a, b)}};
            return {Kind::Number, formatted("{}", results.at(op))};
        }
        Expression call{Kind::Call, op};
        call.arguments.push_back(std::move(left));
        call.arguments.push_back(std::move(right));
        return call;
    }

    Result<Expression> sum()
    {
        TRY_ASSIGN(Expression result, product());
        while (peek() == '+' || peek() == '-') {
            const char *op = m_text[m_place++] == '+' ? "Add" : "Sub";
            TRY_ASSIGN(Expression right, product());
            result = operation(op, std::move(result), std::move(right));
        }
        return result;
    }

    Result<Expression> product()
    {
        TRY_ASSIGN(Expression result, factor());
        while (peek() == '*' || peek() == '/') {
            const char *op = m_text[m_place++] == '*' ? "Mul" : "Div";
            TRY_ASSIGN(Expression right, factor());
            result = operation(op, std::move(result), std::move(right));
        }
        return result;
    }

    Result<Expression> factor()
    {
        // Each is a level of recursion at most, here and wherever the result is walked.
        constexpr int mostFactors = 500;
        if (++m_factors > mostFactors)
            return fail(ErrorCode::BadValue, "an expression has at most {} terms", mostFactors);
        if (take("+"_L1))
            return factor();
        if (take("-"_L1)) {
            TRY_ASSIGN(Expression operand, factor());
            if (operand.kind != Kind::Number)
                return Expression{Kind::Call, "Neg", {std::move(operand)}};
            return Expression{Kind::Number, operand.text.starts_with('-') ? operand.text.substr(1)
                                                                          : "-" + operand.text};
        }
        TRY_ASSIGN(Expression base, atom());
        if (!take("**"_L1) && !take("^"_L1))
            return base;
        TRY_ASSIGN(Expression exponent, factor());
        return operation("Pow", std::move(base), std::move(exponent));
    }

    Result<Expression> atom()
    {
        static const QRegularExpression number(R"((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|inf\b)");
        static const QRegularExpression name(R"([A-Za-z_][\w.]*)");
        if (take("("_L1)) {
            TRY_ASSIGN(Expression inner, sum());
            return take(")"_L1) ? Result<Expression>(std::move(inner))
                                : expected("a closing bracket");
        }
        if (peek() == '[') {
            TRY_ASSIGN(const std::string list, rawValue(true));
            return Expression{Kind::List, list};
        }
        if (const QRegularExpressionMatch found = take(number); found.hasMatch())
            return Expression{Kind::Number, found.captured().toStdString()};
        const std::string word = take(name).captured().toStdString();
        if (word.empty())
            return expected("a number, a name or a bracket");
        return take("("_L1) ? call(word) : Expression{Kind::Name, word};
    }

    Result<Expression> call(const std::string &op)
    {
        static const QRegularExpression parameter(R"((\w+(?::\w+)?)\s*=)");
        Expression result{Kind::Call, op};
        while (!take(")"_L1)) {
            if (const QRegularExpressionMatch named = take(parameter); named.hasMatch()) {
                TRY_ASSIGN(const std::string value, rawValue(false));
                result.parameters.emplace_back(named.captured(1).toStdString(), value);
            } else if (peek() == ',') {
                result.arguments.emplace_back(); // an optional input that is left out
            } else {
                TRY_ASSIGN(result.arguments.emplace_back(), sum());
            }
            if (!take(","_L1) && peek() != ')')
                return expected("a comma or a closing bracket");
        }
        return result;
    }

    // Values are read as those of `set` are, so here it is enough to find their end.
    Result<std::string> rawValue(bool isList)
    {
        static const QRegularExpression piece(R"("(?:[^"\\]|\\.)*"|'[^']*'|.)",
                                              QRegularExpression::DotMatchesEverythingOption);
        const qsizetype start = m_place;
        int depth = 0;
        while (!peek().isNull() && (depth > 0 || (peek() != ',' && peek() != ')'))) {
            depth +=
                (peek() == '[' || peek() == '(' ? 1 : 0) - (peek() == ']' || peek() == ')' ? 1 : 0);
            take(piece);
            if (isList && depth == 0)
                break;
        }
        if (depth > 0)
            return expected("a closing bracket");
        return m_text.mid(start, m_place - start).trimmed().toStdString();
    }

    QString m_text;
    qsizetype m_place = 0;
    int m_factors = 0;
};

} // namespace

Result<Expression> parseExpression(std::string_view text)
{
    constexpr std::size_t mostBytes = 1U << 16U;
    if (text.size() > mostBytes)
        return fail(ErrorCode::BadValue, "an expression has at most {}", byteSize(mostBytes));
    return ExpressionParser(text).whole();
}

bool looksLikeExpression(std::string_view text)
{
    static const QRegularExpression arithmetic(R"([(*/+^×]|^\s*-|\s-|^\s*x\d*\s*(-|$))");
    return QString::fromUtf8(text).contains(arithmetic);
}

} // namespace smith
