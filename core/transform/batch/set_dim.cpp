#include "core/transform/batch/set_dim.h"

#include "core/base/text.h"
#include "core/model/literals/type_parser.h"
#include "core/transform/batch/sizes.pb.h"
#include "core/transform/framework/registry.h"

namespace smith {

Result<Dimension> parseOneSize(std::string_view text)
{
    const onnx::TypeProto type =
        parseType(formatted("float32[{}]", text)).value_or(onnx::TypeProto());
    if (type.tensor_type().shape().dim_size() != 1)
        return fail(ErrorCode::BadValue,
                    "{} is not one size; write a number, or a name such as batch", inQuotes(text));
    return type.tensor_type().shape().dim(0);
}

std::map<std::string, std::size_t> replaceSizes(GraphEditor &editor,
                                                const std::map<std::string, Dimension> &sizes)
{
    std::map<std::string, std::size_t> counts;
    const auto replace = [&](Dimension &size) {
        if (size.dim_param().empty())
            return;
        ++counts[size.dim_param()];
        if (const auto found = sizes.find(size.dim_param()); found != sizes.end())
            assignSize(size, found->second);
    };
    editor.retypeAll([&](onnx::TypeProto &type) { forEachDimension(type, replace); });
    return counts;
}

namespace {

Result<Report> setDim(GraphEditor &editor, const proto::SetDim &edit)
{
    std::map<std::string, Dimension> sizes;
    for (const auto &request : edit.size()) {
        const auto size = parseOneSize(request.value());
        if (!size)
            return failIn(printable(request.name()), size.error());
        sizes[request.name()] = *size;
    }
    const auto counts = replaceSizes(editor, sizes);
    Report report;
    for (const auto &request : edit.size()) {
        const auto count = counts.find(request.name());
        if (count == counts.end())
            return fail(ErrorCode::NoMatch, "the model has no symbolic size {}; it has {}",
                        inQuotes(request.name()),
                        counts.empty()
                            ? "none"
                            : elided(joined(counts | std::views::keys, ", ", printable), 300));
        report.push_back(action(formatted("Set the size {} to {}, in {}", printable(request.name()),
                                          printable(trimmed(request.value())),
                                          counted(count->second, "place"))));
    }
    return report;
}
REGISTER_EDIT(setDim);

} // namespace

} // namespace smith
