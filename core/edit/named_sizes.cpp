#include "core/edit/named_sizes.h"

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/literals/type_parser.h"
#include "core/model/paths.h"
#include "core/tensor/dimensions.h"

namespace smith {
namespace {

void replaceSizesIn(onnx::TypeProto &type, const std::map<std::string, Dimension> &sizes,
                    std::map<std::string, std::size_t> &counts)
{
    const auto inShape = [&](onnx::TensorShapeProto &shape) {
        for (Dimension &size : *shape.mutable_dim()) {
            const bool isNamed = !size.dim_param().empty();
            counts[size.dim_param()] += isNamed ? 1 : 0;
            if (const auto found = sizes.find(size.dim_param()); isNamed && found != sizes.end())
                assignSize(size, found->second);
        }
    };
    if (type.tensor_type().has_shape())
        inShape(*type.mutable_tensor_type()->mutable_shape());
    else if (type.sparse_tensor_type().has_shape())
        inShape(*type.mutable_sparse_tensor_type()->mutable_shape());
    else if (type.sequence_type().has_elem_type())
        replaceSizesIn(*type.mutable_sequence_type()->mutable_elem_type(), sizes, counts);
    else if (type.optional_type().has_elem_type())
        replaceSizesIn(*type.mutable_optional_type()->mutable_elem_type(), sizes, counts);
    else if (type.map_type().has_value_type())
        replaceSizesIn(*type.mutable_map_type()->mutable_value_type(), sizes, counts);
}

} // namespace

Result<Dimension> parseOneSize(std::string_view text)
{
    const onnx::TypeProto type =
        parseType(std::format("float32[{}]", text)).value_or(onnx::TypeProto());
    if (type.tensor_type().shape().dim_size() != 1)
        return fail(ErrorCode::BadValue,
                    "{} is not one size; write a number, or a name such as batch", inQuotes(text));
    return type.tensor_type().shape().dim(0);
}

std::map<std::string, std::size_t> replaceSizes(Model &model,
                                                const std::map<std::string, Dimension> &sizes)
{
    std::map<std::string, std::size_t> counts;
    const auto replaced = [&](const Ref<ValueInfo> &info) {
        onnx::TypeProto type = info->proto().type();
        const auto found = [&] {
            return std::ranges::fold_left(
                sizes | std::views::keys, 0UZ,
                [&](std::size_t sum, const std::string &name) { return sum + counts[name]; });
        };
        const std::size_t before = found();
        replaceSizesIn(type, sizes, counts);
        return found() == before ? info : changedCopy(*info, [&](ValueInfo &copy) {
            *copy.mutableProto().mutable_type() = std::move(type);
        });
    };
    for (const GraphPath &path : graphsInsideOut(model)) {
        for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfos}) {
            auto infos = graphAt(model, path).*list | std::views::transform(replaced) |
                         std::ranges::to<std::vector>();
            if (!std::ranges::equal(infos, graphAt(model, path).*list))
                changeGraph(model, path, [&](Graph &graph) {
                    graph.*list = SharedList<ValueInfo>(std::move(infos));
                });
        }
    }
    std::erase_if(counts, [](const auto &entry) { return entry.second == 0; });
    return counts;
}

Result<Changes> setDim(Model &model, const proto::SetDim &edit)
{
    std::map<std::string, Dimension> sizes;
    for (const auto &request : edit.size()) {
        const auto size = parseOneSize(request.value());
        if (!size)
            return failIn(printable(request.name()), size.error());
        sizes[request.name()] = *size;
    }
    const auto counts = replaceSizes(model, sizes);
    Changes changes;
    for (const auto &request : edit.size()) {
        const auto count = counts.find(request.name());
        if (count == counts.end())
            return fail(ErrorCode::NoMatch, "the model has no symbolic size {}; it has {}",
                        inQuotes(request.name()),
                        counts.empty()
                            ? "none"
                            : elided(joined(counts | std::views::keys, ", ", printable), 300));
        changes.push_back(deedOf(
            std::format("Set the size {} to {}, in {}", printable(request.name()),
                        printable(trimmed(request.value())), counted(count->second, "place")),
            sizes[request.name()].dim_param() != request.name()));
    }
    return changes;
}

} // namespace smith
