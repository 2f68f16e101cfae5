#include "ui/inspector/value_properties.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/batch/set_dim.h"
#include "core/transform/batch/sizes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

struct TypedValue
{
    std::string name;
    bool isInput = false; // of the model
    bool isOutput = false;
    bool isDeclared = false;
    onnx::TypeProto type; // as it would be saved; if it is not declared, as inferred
};

// What the rows of one table share.
struct SelectedValues
{
    Document &document;
    std::optional<proto::NodeAddress> scope;
    std::vector<TypedValue> values;
    bool areAllInputs = false;

    Result<>
    submitTypes(const std::function<Result<std::string>(const TypedValue &)> &typeFor) const
    {
        std::vector<Edit> all;
        for (const TypedValue &value : values) {
            TRY_ASSIGN(const std::string type, typeFor(value));
            Edit &edit = all.emplace_back();
            if (value.isInput) {
                edit.as<proto::SetInput>().set_name(value.name);
                edit.as<proto::SetInput>().set_type(type);
                continue;
            }
            edit.as<proto::SetDeclaredType>().set_name(value.name);
            edit.as<proto::SetDeclaredType>().set_type(type);
            if (scope)
                *edit.as<proto::SetDeclaredType>().mutable_scope() = *scope;
        }
        return document.submit(values.size() == 1 ? all.front() : Edit::inOrder(all));
    }
};

Property commonProperty(const SelectedValues &selected, const QString &name,
                        const std::function<std::string(const TypedValue &)> &textOf)
{
    Property property{.name = name, .text = textOf(selected.values.front())};
    property.isSet = std::ranges::any_of(selected.values, &TypedValue::isDeclared);
    if (!std::ranges::all_of(selected.values, [&](const TypedValue &value) {
            return textOf(value) == property.text;
        })) {
        property.text.clear();
        property.placeholder = "various";
    }
    return property;
}

Property nameProperty(const Ref<SelectedValues> &selected, const std::string &name)
{
    Property property{.name = "name",
                      .text = formatString(name),
                      .description = "It is renamed wherever it is used."};
    const auto editFor = [selected, name](const std::string &text) {
        Edit edit;
        edit.as<proto::RenameValue>().set_from(name);
        edit.as<proto::RenameValue>().set_to(text);
        if (selected->scope)
            *edit.as<proto::RenameValue>().mutable_scope() = *selected->scope;
        return edit;
    };
    property.read = [selected](const std::string &text) -> Result<std::string> {
        TRY_ASSIGN(const std::string typed, parseString(trimmed(text)));
        if (typed.empty())
            return fail(ErrorCode::BadValue, "a value's name cannot be empty");
        if (occursIn(*selected->document.model()->graph, typed) && !selected->scope)
            return fail(ErrorCode::BadValue, "the name {} is taken", inQuotes(typed));
        return "name: " + inQuotes(typed);
    };
    property.write = [selected, editFor, read = property.read](const std::string &text) {
        // A rename is submitted as a command, so that the selection follows the name.
        return read(text).and_then([&](const std::string &) {
            return selected->document.submit({editFor(text), Submission::Origin::Command});
        });
    };
    return property;
}

Property typeProperty(const Ref<SelectedValues> &selected)
{
    Property property = commonProperty(
        *selected, "type", [](const TypedValue &value) { return formatType(value.type); });
    property.description = "As the file declares it, such as float32[batch,3,?,224].";
    property.read = [selected](const std::string &text) {
        return parseTypeOver(selected->values.front().type, text)
            .transform([](const onnx::TypeProto &type) { return formatType(type); });
    };
    property.write = [selected](const std::string &text) {
        return selected->submitTypes([&](const TypedValue &value) {
            return parseTypeOver(value.type, text).transform([&](const onnx::TypeProto &) {
                return text;
            });
        });
    };
    return property;
}

Property elementProperty(const Ref<SelectedValues> &selected)
{
    Property property = commonProperty(*selected, "element type", [](const TypedValue &value) {
        return elementTypeName(value.type.tensor_type().elem_type());
    });
    property.description =
        "A Cast converts at the edge of the model. To change only the declaration, edit the type.";
    for (const ElementType &type : elementTypes())
        property.choices.append(toQt(type.name));
    property.read = [](const std::string &text) { return text; };
    property.write = [selected](const std::string &text) {
        std::vector<Edit> all;
        for (const TypedValue &value : selected->values) {
            proto::CastInterface &cast = all.emplace_back().as<proto::CastInterface>();
            cast.set_name(value.name);
            cast.set_type(text);
        }
        return selected->document.submit(Edit::inOrder(all));
    };
    return property;
}

std::string dimensionText(const Dimension &size)
{
    onnx::TypeProto type;
    *type.mutable_tensor_type()->mutable_shape()->add_dim() = size;
    const std::string text = formatType(type);
    return text.substr(text.find('[') + 1, text.size() - text.find('[') - 2);
}

Property sizeProperty(const Ref<SelectedValues> &selected, int axis)
{
    Property property =
        commonProperty(*selected, QString("size %1").arg(axis), [&](const TypedValue &value) {
            return dimensionText(value.type.tensor_type().shape().dim(axis));
        });
    property.description = "A number, a name, or ? for a size that is open.";
    property.read = [](const std::string &text) {
        return parseOneSize(text).transform([](const Dimension &size) {
            return (isNumber(size) ? "the number " : "an open size: ") + dimensionText(size);
        });
    };
    // The batch of all inputs has to change in one step, or each would block the other.
    const bool isBatch = axis == 0 && selected->areAllInputs && !property.text.empty();
    property.write = [selected, axis, isBatch](const std::string &text) -> Result<> {
        TRY_ASSIGN(const Dimension size, parseOneSize(text));
        if (isBatch) {
            Edit edit;
            edit.as<proto::SetBatch>().set_size(text);
            return selected->document.submit({edit, Submission::Origin::Command});
        }
        return selected->submitTypes([&](const TypedValue &value) {
            onnx::TypeProto type = value.type;
            assignSize(*type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis), size);
            return formatType(type);
        });
    };
    return property;
}

} // namespace

std::vector<Property> valueProperties(Document &document, const GraphPath &graph,
                                      std::span<const std::string> names)
{
    const Ref<Model> model =
        document.isAssessed() ? document.assessment()->corrected : document.model();
    const Ref<GraphIndex> shared = document.indexOf(model);
    const GraphIndex &index = *shared;
    const ValueId first = index.find(index.graphAt(graph), names.front());
    if (!first)
        return {};
    const GraphId scope = index.graphOf(first);
    const bool isMain = scope == index.mainGraph();
    const auto selected = std::make_shared<SelectedValues>(document);
    if (!isMain)
        selected->scope = addressOf(*model, index.pathOf(scope));

    bool hasTypes = true;
    for (const std::string &name : names) {
        const ValueId id = index.find(scope, name);
        TypedValue &value = selected->values.emplace_back(
            name, isMain && index.kind(id) == ValueKind::Input,
            isMain && index.isDeclaredAs(id, Role::Output), index.declaredType(id) != nullptr);
        const Inferred *inferred = id && document.assessment()
                                       ? document.assessment()->analysis->inferred(index, id)
                                       : nullptr;
        if (value.isDeclared || inferred != nullptr)
            value.type = value.isDeclared ? *index.declaredType(id) : typeToDeclare(*inferred, {});
        hasTypes = hasTypes && (value.isInput || index.producer(id));
    }
    selected->areAllInputs = names.size() > 1 && names.size() == realInputs(*model->graph).size() &&
                             std::ranges::all_of(selected->values, &TypedValue::isInput);

    std::vector<Property> properties;
    if (names.size() == 1)
        properties.push_back(nameProperty(selected, names.front()));
    if (!hasTypes)
        return properties;
    properties.push_back(typeProperty(selected));
    if (std::ranges::all_of(selected->values, [](const TypedValue &value) {
            return value.type.has_tensor_type() && (value.isInput || value.isOutput);
        }))
        properties.push_back(elementProperty(selected));
    const int rank =
        std::ranges::min(selected->values | std::views::transform([](const TypedValue &value) {
                             return value.type.tensor_type().shape().dim_size();
                         }));
    for (int axis = 0; axis < rank; ++axis)
        properties.push_back(sizeProperty(selected, axis));
    return properties;
}

} // namespace smith
