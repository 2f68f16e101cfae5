#include "core/transform/batch/set_dim.h"

#include "core/analysis/input_sizes.h"
#include "core/base/text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/summary.h"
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

// An open size without a name of its own goes by `INPUT[AXIS]`.
void replaceUnnamedSizes(GraphEditor &editor, const std::map<std::string, Dimension> &sizes,
                         std::map<std::string, std::size_t> &counts)
{
    for (const Ref<ValueInfo> &input : realInputs(*editor.snapshot()->graph)) {
        for (int axis = 0; axis < input->proto().type().tensor_type().shape().dim_size(); ++axis) {
            const auto size = sizes.find(openSizeName(*input, axis).value_or(""));
            if (size == sizes.end() || !counts.try_emplace(size->first, 1).second)
                continue;
            editor.retype(
                editor.find(editor.mainGraph(), input->name()), [&](onnx::TypeProto &type) {
                    if (axis < type.tensor_type().shape().dim_size())
                        assignSize(*type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis),
                                   size->second);
                });
        }
    }
}

Result<Report> setDim(GraphEditor &editor, const proto::SetDim &edit)
{
    std::map<std::string, Dimension> sizes;
    for (const auto &request : edit.size()) {
        const auto size = parseOneSize(request.value());
        if (!size)
            return failIn(printable(request.name()), size.error());
        sizes[request.name()] = *size;
    }
    auto counts = replaceSizes(editor, sizes);
    replaceUnnamedSizes(editor, sizes, counts);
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
