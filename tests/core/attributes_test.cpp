#include "core/model/graph/graph_editor.h"
#include "core/model/literals/value_text.h"
#include "tests/support/models.h"

namespace smith::test {

class AttributesTest : public QObject
{
    Q_OBJECT

    static std::vector<AttributeValue> oneOfEachType()
    {
        const Ref<Tensor> tensor = withValues({}, {&int64Type(), {1}, {7}});
        const Ref<Graph> graph = std::make_shared<Graph>();
        const Ref<SparseTensor> sparse = std::make_shared<SparseTensor>();
        onnx::TypeProto type;
        type.mutable_tensor_type()->set_elem_type(1);
        return {0.0F,
                std::int64_t{0},
                std::string(),
                tensor,
                graph,
                std::vector{1.0F},
                std::vector<std::int64_t>{1},
                std::vector<std::string>{"a"},
                std::vector{tensor},
                std::vector{graph},
                sparse,
                std::vector{sparse},
                type,
                std::vector{type}};
    }

    static Ref<Attribute> untyped(const Ref<Attribute> &attribute)
    {
        return changedCopy(*attribute, [](Attribute &copy) { copy.mutableProto().clear_type(); });
    }

private Q_SLOTS:
    void allFourteenTypesAreMadeDeducedFoundAndSaved()
    {
        GraphEditor editor(modelOf("g () => () { [n] y = custom.Op () }"));
        int number = 0;
        for (const AttributeValue &value : oneOfEachType()) {
            const auto type = static_cast<AttributeType>(++number);
            const Ref<Attribute> attribute = makeAttribute(attributeTypeName(type), value);
            QCOMPARE(attribute->proto().type(), type);
            QCOMPARE(typeOf(*untyped(attribute)), type);
            QVERIFY(!attributeFault(*attribute) && !attributeFault(*untyped(attribute)));
            QVERIFY(isSameValue(must(valueOf(*attribute)), value));
            editor.update(editor.nodeAt({}),
                          [&](Node &node) { node.attributes.push_back(untyped(attribute)); });
        }
        QCOMPARE(number, 14);

        const Ref<Model> model = must(editor.commit()).model;
        const Ref<Model> reopened = load(bytesOf(model));
        const Node &node = nodeAt(*reopened, {});
        for (const Ref<Attribute> &attribute : node.attributes)
            QCOMPARE(attributeTypeName(typeOf(*attribute)), attribute->name());
        QCOMPARE(findAttribute(node, "ints"), 6U);
        QCOMPARE(findAttribute(node, "ints", onnx::AttributeProto::INTS), 6U);
        QVERIFY(!findAttribute(node, "ints", onnx::AttributeProto::FLOATS));
        QVERIFY(!findAttribute(node, "other"));
        QCOMPARE(parameterText(reopened, "n", "graph"), "graph \"\" (0 nodes)");
        VERIFY_CONTAINS(errorOf(smith::apply(reopened, setEdit("n", {"graph=1"}))).message,
                        "cannot be edited");
        QCOMPARE(
            bytesOf(edited(edited(reopened, setEdit("n", {"more:int=1"})), unsetEdit("n", "more"))),
            bytesOf(model));
    }

    void invalidAttributesAreToldFromValidOnes()
    {
        onnx::AttributeProto proto;
        const auto fault = [&] { return attributeFault(*makeAttribute(proto)).value_or("valid"); };
        VERIFY_CONTAINS(fault(), "no name");
        proto.set_name("a");
        VERIFY_CONTAINS(fault(), "neither a type nor a value");
        proto.set_i(1);
        proto.set_f(1);
        VERIFY_CONTAINS(fault(), "several values");
        QCOMPARE(typeOf(*makeAttribute(proto)), onnx::AttributeProto::UNDEFINED);
        proto.clear_i();
        proto.set_type(onnx::AttributeProto::INT);
        VERIFY_CONTAINS(fault(), "its type is int");
        proto.clear_f();
        QCOMPARE(fault(), "valid");
        QCOMPARE(std::get<std::int64_t>(must(valueOf(*makeAttribute(proto)))), 0);
    }
};

REGISTER_SUITE(AttributesTest)

} // namespace smith::test

#include "attributes_test.moc"
