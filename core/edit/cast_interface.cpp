#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/renaming.h"
#include "core/tensor/element_type.h"

namespace smith {

Result<Changes> castInterface(Model &model, const proto::CastInterface &edit)
{
    TRY_ASSIGN(const std::string name, findValue(model, {}, edit.name()));
    TRY(refuseDefaultedInput(model, name));
    const bool isInput = findDefinition(model, {}, name)->kind == Definition::Kind::Input;
    const auto list = isInput ? &Graph::inputs : &Graph::outputs;
    const auto positions = positionsNamed((*model.graph).*list, name);
    if (positions.empty())
        return fail(
            ErrorCode::NoMatch,
            "{} is neither an input nor an output of the model; insert a Cast after it instead",
            inQuotes(name));
    const ElementType *type = findElementType(edit.type());
    if (type == nullptr)
        return fail(ErrorCode::BadValue,
                    "{} is no element type; write one such as float16 or uint8",
                    inQuotes(edit.type()));
    const ElementType *old = findElementType(
        ((*model.graph).*list)[positions.front()]->proto().type().tensor_type().elem_type());
    if (isInput && old == nullptr)
        return fail(ErrorCode::Refused, "the input {} is no tensor of a known type",
                    inQuotes(name));
    if (old == type)
        return Changes{deedOf(std::format("{} is {} already", printable(name), type->name), false)};

    proto::InsertNode insertion;
    insertion.set_op("Cast");
    insertion.set_after(name);
    auto &target = *insertion.add_assignment();
    target.set_name("to");
    // By ONNX's name, which is what the attribute held before opset 6.
    target.set_value(onnx::TensorProto::DataType_Name((isInput ? old : type)->code));
    TRY_ASSIGN(const Changes inserted, insertNode(model, insertion));
    const NodePath cast = locateNodes(model, std::array{inserted.front().node}).front();
    const std::string before(nodeAt(model, cast).input(0));
    Result<> outcome;
    changeGraph(model, {}, [&](Graph &graph) {
        // Nodes that read an output go on reading the old type.
        if (!isInput)
            outcome = redirectReads(graph, {{name, before}});
        for (SharedList<ValueInfo> *infos : {&(graph.*list), &graph.valueInfos}) {
            for (const std::size_t position : positionsNamed(*infos, name))
                infos->replace(
                    position, changedCopy(*(*infos)[position], [&](ValueInfo &info) {
                        info.mutableProto().mutable_type()->mutable_tensor_type()->set_elem_type(
                            type->code);
                    }));
        }
    });
    TRY(std::move(outcome));
    return Changes{
        {.node = inserted.front().node,
         .deed = std::format("The {} {} is now {}, through a Cast", isInput ? "input" : "output",
                             printable(name), type->name)}};
}

} // namespace smith
