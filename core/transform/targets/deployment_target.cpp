#include "core/transform/targets/deployment_target.h"

#include "core/base/system/files.h"
#include "core/base/text.h"
#include "core/io/text/text_file.h"
#include "core/io/text/text_format.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/element_type.h"
#include "core/transform/targets/support_table.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QVersionNumber>

namespace smith {
namespace {

constexpr std::uint32_t targetFormatVersion = 1;
constexpr std::uint64_t largestTargetFile = 4U << 20U;

std::string qualifiedName(OpKey op)
{
    return op.domain.empty() ? std::string(op.name) : formatted("{}.{}", op.domain, op.name);
}

std::vector<std::string> knownOperatorNames()
{
    std::vector<std::string> names;
    for (const auto table : {operatorTable(), runtimeOperatorTable()}) {
        for (const OperatorFacts &row : table)
            names.push_back(qualifiedName(row.key));
    }
    return names;
}

// `kind` ends the sentence "It is no".
void doubt(DeploymentTarget &target, const std::string &name, std::string_view kind,
           std::span<const std::string> known)
{
    constexpr std::size_t mostUnknownNames = 50;
    if (target.unknownNames.size() < mostUnknownNames)
        target.unknownNames.push_back(formatted(
            "{} in {} is no {}{}", inQuotes(elided(name, 60)), printable(target.facts.title()),
            kind, known.empty() ? "" : "; the nearest is " + nearestWord(elided(name, 60), known)));
}

void doubtOperator(DeploymentTarget &target, const std::string &name)
{
    static const std::vector<std::string> known = knownOperatorNames();
    doubt(target, name, "operator that is known here", known);
}

// A limit on something that no version of the operator has would let all nodes pass.
void checkSchemaNames(const proto::DeploymentTarget::Operator &row, DeploymentTarget &target)
{
    std::vector<std::string> parameters;
    std::vector<std::string> inputs;
    std::vector<std::string> variables;
    const onnx::OpSchema *last = nullptr;
    for (int opset = 1; opset <= newestOpset(); ++opset) {
        const onnx::OpSchema *version = registeredSchema({row.domain(), row.name()}, opset);
        if (version == nullptr || std::exchange(last, version) == version)
            continue;
        const Ref<OperatorSchema> schema = convertedSchema(*version);
        parameters.append_range(schema->attributes | std::views::transform(&AttributeSchema::name));
        inputs.append_range(schema->inputs | std::views::transform(&SlotSchema::name));
        for (const auto *slots : {&schema->inputs, &schema->outputs})
            variables.append_range(*slots | std::views::transform(&SlotSchema::typeVariable));
    }
    if (last == nullptr)
        return;
    parameters.append_range(inputs);
    const auto check = [&](const std::string &name, std::string_view kind,
                           std::span<const std::string> known) {
        if (!std::ranges::contains(known, name))
            doubt(target, name, formatted("{} of {}", kind, row.name()), known);
    };
    for (const auto &limit : row.attribute())
        check(limit.name(), "attribute", parameters);
    for (const std::string &input : row.constant_input())
        check(input, "input", inputs);
    for (const std::string_view list : row.types()) {
        if (list.contains(':'))
            check(std::string(trimmed(list.substr(0, list.find(':')))), "type variable", variables);
    }
}

// The name may come with its domain, in one of several spellings. Without one, the standard goes
// first.
Result<> takeOperatorNames(const std::string &text, DeploymentTarget &target)
{
    std::map<std::string, std::string> spellings;
    for (const std::string &name : knownOperatorNames())
        spellings.emplace(lowered(name), name);
    for (const std::string &name : knownOperatorNames())
        spellings.emplace(lowered(name.substr(name.rfind('.') + 1)), name);
    static const QRegularExpression comment("#[^\n\r]*");
    static const QRegularExpression word(R"([\p{L}_][\w.:]*)",
                                         QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression standardDomain(R"(^(ai\.)?onnx\.(?=[^.]*$))",
                                                   QRegularExpression::CaseInsensitiveOption);
    const auto namesIn = [](const QString &part) {
        std::vector<std::string> names;
        for (const auto &match : word.globalMatch(part))
            names.push_back(match.captured()
                                .replace("::", ".")
                                .replace(':', '.')
                                .remove(standardDomain)
                                .toStdString());
        return names;
    };
    const QString whole = withoutUnsupportedSections(QString::fromStdString(text)).remove(comment);
    TRY_ASSIGN(const auto supported, supportedInTable(whole, [&](const QString &cell) {
                   const std::vector<std::string> names = namesIn(cell);
                   return !names.empty() && spellings.contains(lowered(names.front()));
               }));
    bool hasKnownName = supported.has_value();
    for (const std::string &name : namesIn(supported.value_or(whole))) {
        const auto known = spellings.find(lowered(name));
        hasKnownName = hasKnownName || known != spellings.end();
        // An unknown operator may be the vendor's own, so it counts all the same.
        if (target.operators.try_emplace(known != spellings.end() ? known->second : name, 1)
                .second &&
            known == spellings.end())
            doubtOperator(target, name);
    }
    if (!hasKnownName)
        return fail(ErrorCode::Unreadable, "it names no operator");
    return {};
}

Result<> checkTypeNames(const proto::DeploymentTarget::Operator &row)
{
    for (const std::string &list : row.types()) {
        for (const QString &name : QString::fromStdString(list.substr(list.find(':') + 1))
                                       .split(' ', Qt::SkipEmptyParts)) {
            if (findElementType(name.toStdString()) == nullptr)
                return fail(ErrorCode::Unreadable, "{}: {} is no element type",
                            printable(row.name()), inQuotes(name.toStdString()));
        }
    }
    return {};
}

Result<> takeFacts(const std::string &text, bool isShipped, DeploymentTarget &target);

Result<> takeShipped(const std::string &name, DeploymentTarget &target)
{
    const std::vector<std::string> names = shippedTargets();
    QFile file(QString::fromStdString(":/targets/" + lowered(name) + ".textproto"));
    if (!std::ranges::contains(names, lowered(name)) || !file.open(QFile::ReadOnly))
        return fail(ErrorCode::Usage, "{} is neither a file nor a target; the nearest is {}",
                    inQuotes(name), nearestWord(name, names));
    return takeFacts(file.readAll().toStdString(), true, target);
}

Result<> takeFacts(const std::string &text, bool isShipped, DeploymentTarget &target)
{
    proto::DeploymentTarget facts;
    TRY(parseTextproto(text, facts));
    if (!facts.has_version())
        facts.set_version(1);
    if (facts.version() != targetFormatVersion)
        return fail(ErrorCode::Unreadable, "it has version {}, and this program reads version {}",
                    facts.version(), targetFormatVersion);
    const std::string title = facts.has_title() ? facts.title() : target.facts.title();
    if (facts.has_based_on())
        TRY(takeShipped(facts.based_on(), target));
    facts.set_title(title);
    std::vector<std::string> absent;
    std::ranges::copy_if(facts.without(), std::back_inserter(absent), [&](const std::string &name) {
        return target.operators.erase(name) == 0;
    });
    for (const auto &row : facts.operator_())
        target.operators.erase(qualifiedName({row.domain(), row.name()}));
    const auto rows = std::move(*facts.mutable_operator_());
    facts.clear_operator_();
    target.facts.MergeFrom(facts);
    for (const std::string &name : isShipped ? std::vector<std::string>() : absent)
        doubt(target, name, "operator of the base",
              std::vector(std::from_range, target.operators | std::views::keys));
    for (const auto &row : rows) {
        const OpKey op(row.domain(), row.name());
        target.operators[qualifiedName(op)].push_back(row);
        if (isShipped)
            continue;
        TRY(checkTypeNames(row));
        if (op.domain.empty() && !factsOf(op).isKnown())
            doubtOperator(target, row.name());
        checkSchemaNames(row, target);
    }
    return {};
}

} // namespace

std::span<const proto::DeploymentTarget::Operator> DeploymentTarget::rowsOf(OpKey op) const
{
    auto found = op.domain.empty() ? operators.find(op.name) : operators.find(qualifiedName(op));
    // A list of names leaves out the domains of a vendor's own operators.
    if (found == operators.end() && !facts.has_version() && !factsOf(op).isKnown() &&
        !factsOf({"", op.name}).isKnown())
        found = operators.find(op.name);
    return found != operators.end() ? found->second
                                    : std::span<const proto::DeploymentTarget::Operator>();
}

std::vector<std::string> shippedTargets()
{
    std::vector<std::string> names;
    for (const QFileInfo &file : QDir(":/targets").entryInfoList())
        names.push_back(file.completeBaseName().toStdString());
    // The releases of ONNX Runtime go last, and the newest of them first.
    std::ranges::stable_sort(names, std::greater(), [](const std::string &name) {
        return name.contains('-') ? QVersionNumber::fromString(name.substr(name.find('-') + 1))
                                  : QVersionNumber(INT_MAX);
    });
    return names;
}

Result<Ref<DeploymentTarget>> shippedTarget(const std::string &name)
{
    auto target = std::make_shared<DeploymentTarget>();
    TRY(takeShipped(name, *target));
    target->shippedName = lowered(name);
    return target;
}

Result<Ref<DeploymentTarget>> parseDeploymentTarget(const std::string &text,
                                                    const std::string &title)
{
    // A list of names has no field with a number or a text, and no braces.
    static const QRegularExpression field(
        R"(^\s*(version\s*:\s*\d|(based_on|without)\s*:\s*["'\[]|operator\s*:?\s*\{))",
        QRegularExpression::MultilineOption);
    auto target = std::make_shared<DeploymentTarget>();
    target->text = text;
    target->facts.set_title(title);
    TRY(QString::fromStdString(text).contains(field) ? takeFacts(text, false, *target)
                                                     : takeOperatorNames(text, *target));
    return target;
}

Result<Ref<DeploymentTarget>> findDeploymentTarget(const std::string &nameOrPath)
{
    // A patch release runs what its minor release does.
    static const QRegularExpression patch(R"((?<=^onnxruntime-1\.)(\d+)\.\d+$)");
    const std::string name =
        QString::fromStdString(lowered(nameOrPath)).replace(patch, R"(\1)").toStdString();
    const Path path = pathFromText(nameOrPath);
    if (std::ranges::contains(shippedTargets(), name))
        return shippedTarget(name);
    if (!stampOf(path))
        return shippedTarget(nameOrPath);
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    if (file->size() > largestTargetFile)
        return fail(ErrorCode::Unreadable, "{} has more than {}, the limit for a target",
                    shownPath(path), byteSize(largestTargetFile));
    const auto target = readText(*file).and_then([&](const std::string &text) {
        return parseDeploymentTarget(text, pathToText(path.filename()));
    });
    if (!target)
        return fail(ErrorCode::Unreadable, "cannot read the target {}: {}", shownPath(path),
                    target.error().message);
    return target;
}

} // namespace smith
