#include "core/analysis/trials/runtime_messages.h"
#include "tests/support/suite.h"

namespace smith::test {

class RuntimeMessagesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void eachPhraseTellsWhyAModelWasRefused()
    {
        using enum Refusal;
        for (const auto &[message, refusal] :
             std::initializer_list<std::pair<const char *, Refusal>>{
                 {"Fatal error: custom:Foo(-1) is not a registered function/op", UnknownOperator},
                 {"No Op registered for Gelu with domain_version of 11", UnknownOperator},
                 {"Node (a) input arg (b) does not have type information set by parent node.",
                  UnknownOperator},
                 {"Node (a) output arg (b) type inference failed", UnknownOperator},
                 {"Could not find an implementation for Relu(14) node with name 'r'", Unsupported},
                 {"Failed to find kernel for Relu(14)", Unsupported},
                 {"MLDataType for: tensor(complex64) is missing", Unsupported},
                 {"The type is not currently registered or supported", Unsupported},
                 {"Failed to construct locale with name:en_US.UTF-8", Unsupported},
                 {"ONNX Runtime only *guarantees* support for models stamped with opset 7",
                  Unsupported},
                 {"std::bad_alloc", Unsupported},
                 {"Failed to allocate memory for requested buffer of size 9", Unsupported},
                 {"the temporary folder has no room for the results", Unsupported},
                 {"[ShapeInferenceError] Incompatible dimensions", Invalid}})
            QVERIFY2(readRuntimeMessage(message).refusal == refusal, message);
    }

    void eachFormOfAMentionGivesTheNode()
    {
        for (const char *message :
             {"while running Relu node. Name:'/a/b' Status Message: no",
              "for Relu(14) node with name '/a/b'", "Node (/a/b) Op (Neg) fails",
              R"(In Node, ("/a/b", Neg, "", -1))", "Node:/a/b has a fault",
              "Node(/a/b) with schema", "(op_type:Neg, node name: /a/b, and so on"})
            QVERIFY2(readRuntimeMessage(message).nodeNames == std::vector<std::string>{"/a/b"},
                     message);
    }

    void theCauseIsToldApart()
    {
        const RuntimeMessage custom =
            readRuntimeMessage("custom:Foo(-1) is not a registered function/op");
        QVERIFY(custom.needsCustomOperator);
        QCOMPARE(custom.missingOperator, "Foo");
        QCOMPARE(readRuntimeMessage("No Op registered for Gelu with").missingOperator, "Gelu");
        QVERIFY(readRuntimeMessage("std::bad_alloc").isShortage);
        QVERIFY(readRuntimeMessage("[ShapeInferenceError] no").isOfShapeInference);
        const RuntimeMessage ofTypes = readRuntimeMessage("[TypeInferenceError] no");
        QVERIFY(ofTypes.isOfInference && !ofTypes.isOfShapeInference);
        QVERIFY(
            isRuntimeGap("LSTM", "Batchwise recurrent operations (layout == 1) are not supported"));
        QVERIFY(!isRuntimeGap("Relu", "Batchwise recurrent operations"));
    }

    void theRuntimesOwnSourceIsLeftOut()
    {
        for (const char *message : {"[ONNXRuntimeError] : 1 : FAIL : Node (a) Op (Add) "
                                    "[ShapeInferenceError] Sizes differ",
                                    "running Add node. Name:'a' Status Message: /src/ops.h:540 "
                                    "void Append(int, int) a == b was false. Sizes\ndiffer"})
            QCOMPARE(readRuntimeMessage(message).text, "Sizes differ");
    }
};

REGISTER_SUITE(RuntimeMessagesTest)

} // namespace smith::test

#include "runtime_messages_test.moc"
