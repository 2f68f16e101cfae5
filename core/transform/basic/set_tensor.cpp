#include "core/base/text.h"
#include "core/io/tensor_file.h"
#include "core/model/literals/cell_text.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/conversion.h"
#include "core/model/tensor/plane.h"
#include "core/model/tensor/sparse_data.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

void putTensor(GraphEditor &editor, const TensorPlace &place, const AnyTensor &tensor)
{
    const bool isInNode = place.definition.kind == Definition::Kind::Node;
    const NodeId holder = isInNode ? editor.nodeAt(place.definition.node()) : NodeId();
    const ValueId value = isInNode
                              ? editor.output(holder)
                              : editor.find(editor.graphAt(place.definition.graph), place.name);
    if (place.attribute.empty() && value)
        return editor.setTensor(value, tensor);
    editor.update(holder, [&](Node &node) {
        Ref<Attribute> &attribute =
            node.attributes[findAttribute(node, place.attribute).value_or(0)];
        attribute = changedCopy(*attribute, [&](Attribute &copy) {
            std::size_t item = 0;
            const auto offer = [&]<class Held>(Held &held) {
                if (held && item++ == place.item)
                    held = std::get<Held>(tensor);
            };
            offer(copy.tensor);
            std::ranges::for_each(copy.tensors, offer);
            offer(copy.sparseTensor);
            std::ranges::for_each(copy.sparseTensors, offer);
        });
    });
}

Result<TensorData> withCells(TensorData data, const ElementMap &elements)
{
    if (data.strings) {
        auto strings = std::make_shared<std::vector<std::string>>(*data.strings);
        for (const auto &[index, element] : elements)
            (*strings)[index] = element;
        data.strings = strings;
        return data;
    }
    const auto bits = static_cast<std::uint64_t>(data.type->bits);
    Patches patches;
    for (const auto &[index, element] : elements) {
        const std::uint64_t offset = index * bits / 8;
        std::string &patch = patches[offset];
        if (bits >= 8) {
            patch = element;
            continue;
        }
        if (patch.empty()) {
            TRY_ASSIGN(patch, data.bytes->slice({offset, 1}));
        }
        storeElement(*data.type, patch.data(), index % (8 / bits),
                     static_cast<std::uint8_t>(element[0]));
    }
    data.bytes = std::make_shared<ByteSource>(data.bytes, std::move(patches));
    return data;
}

Result<AnyTensor> withElementsOf(const AnyTensor &old, const TensorData &data,
                                 const Progress &progress)
{
    if (const auto *dense = std::get_if<Ref<Tensor>>(&old))
        return withData(**dense, data, dataFormOf(**dense));
    return withData(*std::get<Ref<SparseTensor>>(old), data, progress);
}

Result<AnyTensor> setCells(const AnyTensor &tensor, const proto::SetTensor::Cells &cells,
                           ReportLine &line)
{
    TRY_ASSIGN(const TensorData data, dataOf(tensor));
    if (!std::ranges::equal(cells.dims(), data.dims))
        return fail(ErrorCode::NoMatch, "it is {}, and the cells were those of a {}",
                    formatType(tensor), formatType(data.type->code, cells.dims()));
    if (cells.value_size() != 1 && cells.value_size() != cells.index_size())
        return fail(ErrorCode::BadValue, "there are {} values for {} cells", cells.value_size(),
                    cells.index_size());

    ElementMap changed;
    for (int at = 0; at < cells.index_size(); ++at) {
        const std::uint64_t index = cells.index(at);
        if (index >= data.count())
            return fail(ErrorCode::BadValue, "it has no element {}", index);
        const auto element = parseCell(*data.type, cells.value(cells.value_size() == 1 ? 0 : at));
        if (!element)
            return failIn(formatCoordinates(data.dims, index), element.error());
        // By its text, so that a NaN that stays one keeps its payload.
        TRY_ASSIGN(const auto before, readCells(data, index, 1));
        if (parseCell(*data.type, before.front()) != element.value())
            changed[index] = *element;
    }
    TRY_ASSIGN(const TensorData after, withCells(data, changed));
    auto &change = std::get<ReportLine::Assignment>(line.content);
    if (changed.size() != 1) {
        const std::string text =
            formatted("{}: {} changed", change.owner, counted(changed.size(), "cell"));
        line.content = (changed.empty() ? remark(text) : action(text)).content;
    } else {
        const std::uint64_t index = changed.begin()->first;
        change.name = formatCoordinates(data.dims, index);
        change.before = readCells(data, index, 1).value_or(std::vector<std::string>(1)).front();
        change.after = readCells(after, index, 1).value_or(std::vector<std::string>(1)).front();
    }
    if (const auto *sparse = std::get_if<Ref<SparseTensor>>(&tensor))
        return withElements(**sparse, changed);
    return withElementsOf(tensor, after, {});
}

TensorForm formOfAny(const AnyTensor &tensor)
{
    return std::visit(
        [&](const auto &record) {
            return formOf(findElementType(elementTypeOf(tensor)), record->proto().dims());
        },
        tensor);
}

Result<TensorData> importValues(const TensorForm &form, const proto::SetTensor &edit,
                                ReportLine &line, const Progress &progress)
{
    TRY_ASSIGN(TensorData found, readTensorFile(pathFromText(edit.file())));
    const std::string name = shownPath(pathFromText(edit.file()).filename());
    const ElementType &type = form.type != nullptr ? *form.type : *found.type;
    const bool isFlat = found.dims.size() == 1 && elementCount(*form.dims) == found.count();
    const bool keepsShape = !edit.reshape() && (isFlat || sameWithoutOnes(found.dims, *form.dims));
    if (!edit.reshape() && !keepsShape &&
        (form.shape != TensorForm::Shape::List || found.dims.size() != 1)) {
        return fail(ErrorCode::OtherShape, "it is {}, but {} holds {}",
                    formatType(type.code, *form.dims), name,
                    formatType(found.type->code, found.dims));
    }
    auto converted = convertElements(found, type, progress);
    if (!converted)
        return failIn(name, converted.error());
    line.note = "from " + name;
    if (converted->rounded > 0)
        line.note +=
            formatted("; {} rounded to {}", counted(converted->rounded, "value"), type.name);
    if (converted->roundedToZero > 0)
        line.note += formatted(", {} of them to 0", grouped(converted->roundedToZero));
    converted->data.dims = keepsShape ? *form.dims : found.dims;
    return converted->data;
}

std::string firstValues(const TensorData &data, bool withType)
{
    constexpr std::uint64_t mostShown = 8;
    const auto cells = readCells(data, 0, std::min(data.count(), mostShown));
    return (withType ? formatType(data.type->code, data.dims) + " " : "") +
           (data.count() == 0 ? "[]"
                              : joined(cells.value_or(std::vector<std::string>{"?"}), ", ")) +
           (data.count() > mostShown ? ", …" : "");
}

Result<AnyTensor> setAllValues(const AnyTensor &tensor, const proto::SetTensor &edit,
                               ReportLine &line, EditContext &context)
{
    const Progress &progress = context.progress;
    const auto *dense = std::get_if<Ref<Tensor>>(&tensor);
    if (dense != nullptr && (*dense)->proto().has_segment())
        return fail(ErrorCode::Refused, "it is a segment of a larger tensor");
    const TensorForm form = formOfAny(tensor);
    // Data that is missing or damaged can still be replaced.
    const auto before = dataOf(tensor);
    const std::uint64_t mostBytes =
        std::max(largestFill, before && before->bytes ? before->bytes->size() : 0);
    TRY_ASSIGN(const TensorData after, edit.has_file()
                                           ? importValues(form, edit, line, progress)
                                           : parseTensorData(edit.value(), form, mostBytes));
    const bool isRetyped = form.type != after.type || form.dims != after.dims;
    auto &change = std::get<ReportLine::Assignment>(line.content);
    change.name = "values";
    if (edit.has_file())
        context.attachments.emplace_back(after);
    change.before = before ? firstValues(*before, isRetyped) : "?";
    change.after = firstValues(after, isRetyped);
    if (before && haveSameData(*before, after, progress) == true)
        line.content = remark(change.owner + ": it has these values already").content;
    TRY(progress.advance(0, 0));
    return withElementsOf(tensor, after, progress);
}

Result<Report> setTensor(GraphEditor &editor, const proto::SetTensor &edit, EditContext &context)
{
    TRY_ASSIGN(const TensorPlace place, resolveTensor(editor, edit.target()));
    const Model &model = editor.model();
    const std::string label = tensorLabel(model, place);
    ReportLine line{ReportLine::Assignment{label}};
    const auto tensor = edit.has_cells() ? setCells(place.tensor, edit.cells(), line)
                                         : setAllValues(place.tensor, edit, line, context);
    if (!tensor)
        return failIn(label, tensor.error());
    line.subject = place.definition.kind == Definition::Kind::Node
                       ? Subject{nodeAt(model, place.definition.node()).id}
                       : Subject{0, graphAt(model, place.definition.graph).id, place.name};
    if (line.isChange())
        putTensor(editor, place, *tensor);
    return Report{line};
}
REGISTER_EDIT(setTensor);

bool setsOnlyCells(const proto::SetTensor &edit)
{
    return edit.has_cells();
}
REGISTER_QUICK(setsOnlyCells);

} // namespace

} // namespace smith
