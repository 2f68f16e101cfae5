#include "core/transform/opset/ir_version.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/paths.h"
#include "core/model/summary.h"
#include "core/model/tensor/element_type.h"
#include "core/model/tensor_walk.h"

namespace smith {
namespace {

class IrNeeds
{
public:
    explicit IrNeeds(const Model &model)
    {
        forEachTensor(model, [&](const Tensor &tensor) {
            needType(tensor.proto().data_type(), tensor.name());
        });
        forEachGraph(model, [&](const GraphPath &, const Graph &graph) { visit(graph); });
        need(model.trainingInfos.empty() ? 0 : 7, "its training information");
        for (const Ref<Function> &function : model.functions) {
            const std::string name = "the function " + inQuotes(function->proto().name());
            need(8, name);
            need(function->defaults.empty() ? 0 : 9, "the default attributes of " + name);
            need(function->proto().overload().empty() ? 0 : 10, "the overload of " + name);
        }
    }

    int version = IrRequirement().version;
    std::string cause = IrRequirement().cause;

private:
    void need(int since, std::string_view what)
    {
        if (since > version)
            std::tie(version, cause) = std::pair(since, what);
    }

    void needType(std::int64_t code, std::string_view name)
    {
        if (findElementType(code) != nullptr && irVersionOfType(code) > version)
            need(irVersionOfType(code),
                 formatted("the type {} of {}", elementTypeName(code), inQuotes(name)));
    }

    void needType(const onnx::TypeProto &type, std::string_view name)
    {
        needType(std::max(type.tensor_type().elem_type(), type.sparse_tensor_type().elem_type()),
                 name);
        if (type.has_optional_type() || type.has_sparse_tensor_type())
            need(8, "the type of " + inQuotes(name));
        for (const onnx::TypeProto *inner :
             {&type.sequence_type().elem_type(), &type.optional_type().elem_type(),
              &type.map_type().value_type()}) {
            if (inner->value_case() != onnx::TypeProto::VALUE_NOT_SET)
                needType(*inner, name);
        }
    }

    void visit(const Graph &graph)
    {
        need(graph.sparseInitializers.empty() ? 0 : 6, "a sparse weight");
        if (version < 4 &&
            realInputs(graph).size() + graph.initializers.size() > graph.inputs.size())
            need(4, "a weight that is no input");
        for (const auto *list : {&graph.inputs, &graph.outputs, &graph.valueInfos}) {
            for (const Ref<ValueInfo> &info : *list)
                needType(info->proto().type(), info->name());
        }
        for (const Ref<Node> &node : graph.nodes) {
            for (const Ref<Attribute> &attribute : node->attributes) {
                need(attribute->sparseTensor ? 6 : 0, "a sparse attribute");
                if (factsOf(node->key()).namesElementType(attribute->name()))
                    needType(attribute->proto().i(), node->firstOutput());
                if (attribute->proto().has_tp())
                    needType(attribute->proto().tp(), node->firstOutput());
            }
        }
    }
};

} // namespace

IrRequirement irRequirementOf(const Model &model)
{
    const IrNeeds needs(model);
    return {needs.version, needs.cause};
}

int irVersionOfOpset(std::int64_t opset)
{
    int version = 3;
    for (const auto &[ir, first] : {std::pair{4, 9},
                                    {5, 10},
                                    {6, 11},
                                    {7, 12},
                                    {8, 15},
                                    {9, 19},
                                    {10, 21},
                                    {11, 23},
                                    {12, 24},
                                    {13, 25}})
        version = opset >= first ? ir : version;
    return version;
}

} // namespace smith
