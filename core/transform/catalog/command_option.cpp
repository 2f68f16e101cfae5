#include "core/transform/catalog/command_option.h"

#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/framework/addresses.pb.h"

namespace smith {

namespace {

// The text goes into one field of the message, or NAME=VALUE into two.
Result<> fillParts(ProtoMessage &message, const proto::Option &declared, const std::string &text)
{
    const auto set = [&](std::string_view name, std::string_view value) {
        message.GetReflection()->SetString(&message, message.GetDescriptor()->FindFieldByName(name),
                                           std::string(value));
    };
    if (declared.part_size() < 2) {
        set(declared.part().empty() ? std::string_view("query") : declared.part(0), text);
        return {};
    }
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
        return fail(ErrorCode::Usage,
                    "{} is not NAME=VALUE; put quotes around a value that has spaces",
                    inQuotes(text));
    set(declared.part(0), trimmed(text.substr(0, equals)));
    set(declared.part(1), text.substr(equals + 1));
    return {};
}

Result<std::int64_t> parseInteger(const proto::Option &declared, const std::string &text,
                                  std::string_view subject)
{
    if (declared.kind() == proto::Option::COUNT)
        return parseCount(subject, text);
    const auto number = parseValue(onnx::AttributeProto::INT, text);
    if (!number)
        return fail(ErrorCode::Usage, "{}: {}", subject, number.error().message);
    return std::get<std::int64_t>(*number);
}

Result<> fillDoubles(ProtoMessage &owner, const CommandOption &option, const std::string &text,
                     std::string_view subject)
{
    if (!option.field->is_repeated()) {
        TRY_ASSIGN(const double number, parseTolerance(subject, text));
        owner.GetReflection()->SetDouble(&owner, option.field, number);
        return {};
    }
    TRY_ASSIGN(
        const std::vector<double> numbers,
        parseChannelNumbers(subject, text, option.declared->kind() == proto::Option::DIVISORS));
    for (const double number : numbers)
        owner.GetReflection()->AddDouble(&owner, option.field, number);
    return {};
}

} // namespace

std::string CommandOption::help() const
{
    return declared->has_help() ? declared->help() : std::string(nodesHelp);
}

bool CommandOption::isRequired() const
{
    return declared->has_required() ? declared->required() : isPositional();
}

bool CommandOption::isRepeatable() const
{
    return field != nullptr && field->is_repeated() &&
           field->cpp_type() != ProtoField::CPPTYPE_DOUBLE;
}

Result<> CommandOption::fill(ProtoMessage &owner, const std::string &text,
                             std::string_view subject) const
{
    const google::protobuf::Reflection &reflection = *owner.GetReflection();
    switch (field->cpp_type()) {
    case ProtoField::CPPTYPE_MESSAGE:
        return fillParts(field->is_repeated() ? *reflection.AddMessage(&owner, field)
                                              : *reflection.MutableMessage(&owner, field),
                         *declared, text);
    case ProtoField::CPPTYPE_BOOL:
        reflection.SetBool(&owner, field, true);
        return {};
    case ProtoField::CPPTYPE_INT64:
        return parseInteger(*declared, text, subject).transform([&](std::int64_t number) {
            reflection.SetInt64(&owner, field, number);
        });
    case ProtoField::CPPTYPE_UINT64:
        return parseCount(subject, text).transform([&](std::int64_t number) {
            reflection.SetUInt64(&owner, field, static_cast<std::uint64_t>(number));
        });
    case ProtoField::CPPTYPE_DOUBLE:
        return fillDoubles(owner, *this, text, subject);
    default:
        ENSURE(field->cpp_type() == ProtoField::CPPTYPE_STRING);
    }
    if (field->is_repeated())
        reflection.AddString(&owner, field, text);
    else
        reflection.SetString(&owner, field, text);
    return {};
}

std::vector<CommandOption> optionsOf(const google::protobuf::Descriptor &type,
                                     std::string_view command)
{
    std::vector<CommandOption> options;
    for (int index = 0; index < type.field_count(); ++index) {
        const ProtoField *field = type.field(index);
        for (const proto::Option &declared : field->options().GetRepeatedExtension(proto::option)) {
            if (!declared.has_only() || declared.only() == command)
                options.push_back({&declared, field});
        }
    }
    return options;
}

Result<> fillOptions(ProtoMessage &owner, std::span<const CommandOption> options,
                     const Arguments &given)
{
    for (const CommandOption &option : options) {
        if (!given.has(option.name()))
            continue;
        for (const std::string &other : option.declared->excludes()) {
            if (given.has(other))
                return fail(ErrorCode::Usage, "give either {} or {}", option.name(), other);
        }
        if (option.declared->has_needs() && !given.has(option.declared->needs()))
            return fail(ErrorCode::Usage, "{} goes with {}", option.name(),
                        option.declared->needs());
        if (option.field == nullptr)
            continue;
        for (const std::string &text : given.all(option.name()))
            TRY(option.fill(owner, text, option.name()));
    }
    return {};
}

} // namespace smith
