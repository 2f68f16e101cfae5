#include "core/transform/expand/formulas.h"

#include "core/base/ensure.h"
#include "core/io/text/text_format.h"
#include "core/model/from_proto.h"

#include <QFile>

namespace smith {

std::vector<std::string_view> Formula::needs() const
{
    std::vector<std::string_view> operators;
    for (const Ref<Node> &step : function->body.nodes) {
        if (!step->is("Constant"))
            operators.push_back(step->op());
    }
    return operators;
}

Result<std::vector<std::string>> Formula::write(Expansion &node) const
{
    const onnx::FunctionProto &header = function->proto();
    if (!header.opset_import().empty() && node.body.opset() < header.opset_import(0).version())
        return fail(ErrorCode::Refused, "this form takes opset {}",
                    header.opset_import(0).version());
    const auto numberOf = [&](const onnx::AttributeProto &value) -> double {
        const auto declared =
            std::ranges::find(function->defaults, value.ref_attr_name(), &Attribute::name);
        return declared == function->defaults.end()
                   ? value.f()
                   : node.real(value.ref_attr_name(), (*declared)->proto().f());
    };
    std::map<std::string, std::string> names;
    for (std::size_t slot = 0; const std::string &input : header.input())
        names[input] = node.input(slot++);
    for (const Ref<Node> &step : function->body.nodes) {
        std::string &output = names[step->proto().output(0)];
        if (step->is("Constant")) {
            output = node.number(numberOf(step->attributes.front()->proto()));
            continue;
        }
        std::vector<std::string> inputs;
        for (const std::string &input : step->proto().input())
            inputs.push_back(names.at(input));
        BodyBuilder::Attributes attributes;
        for (const Ref<Attribute> &attribute : step->attributes)
            attributes.emplace_back(attribute->name(), valueOf(*attribute).value());
        output = node.body.add(step->op(), inputs, attributes);
    }
    return std::vector{names.at(header.output(0))};
}

std::vector<Formula> loadFormulas(const char *resource)
{
    QFile file(resource);
    ENSURE(file.open(QFile::ReadOnly));
    std::vector<Formula> formulas;
    for (const onnx::FunctionProto &function : parseFunctions(file.readAll().toStdString()).value())
        formulas.push_back({recordOf<Function>(function)});
    return formulas;
}

} // namespace smith
