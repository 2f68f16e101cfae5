#include "core/io/text/readable_text.h"
#include "core/io/text/text_file.h"
#include "core/transform/basic/parameters.pb.h"
#include "tests/support/models.h"

namespace smith::test {

class NodeTextTest : public QObject
{
    Q_OBJECT

    onnx::ModelProto m_proto;

    static Result<Applied> replaced(const Ref<Model> &model, const QString &from, const QString &to)
    {
        const ReadableNode node = must(readableNode(nodeAt(*model, {})));
        Edit edit;
        edit.as<proto::SetNodeText>().mutable_target()->set_query("at:0");
        edit.as<proto::SetNodeText>().set_text(
            QString::fromStdString(must(messageAsText(node.message, TextFormat::Textproto)))
                .replace(from, to)
                .toStdString());
        return smith::apply(model, edit);
    }

    onnx::NodeProto &node() { return *m_proto.mutable_graph()->mutable_node(0); }
    void compareWithProto(const Result<Applied> &applied) const
    {
        QCOMPARE(bytesOf(must(applied).model), m_proto.SerializeAsString());
    }

private Q_SLOTS:
    void init()
    {
        m_proto = parseModel(
            R"(g (float x) => (float y) { [n] y = custom.Op <gain = 1.0, small = int64[2] {7, 8},
            body = b () => (float r) { [inner] r = Elu <alpha = 2.0> (x) }> (x) })");
        node().mutable_attribute(0)->set_f(std::bit_cast<float>(0x7fc00123));
        node().mutable_unknown_fields()->AddVarint(99, 1);
        onnx::AttributeProto &list = *node().add_attribute();
        list.set_name("large");
        list.set_type(onnx::AttributeProto::TENSORS);
        *list.add_tensors() = zeros("", 500);
        *list.add_tensors() = zeros("", 500);
        list.mutable_tensors(1)->mutable_raw_data()->back() = 1;
    }

    void unchangedTextIsNoEdit()
    {
        const Ref<Model> model = load(m_proto);
        QCOMPARE(must(replaced(model, "\n", " # remark\n")).model, model);
    }

    void whatTextCannotSayStays()
    {
        const Ref<Model> model = load(m_proto);
        node().mutable_attribute(0)->set_doc_string("note");
        compareWithProto(replaced(model, "f: nan", "f: nan doc_string: 'note'"));
    }

    void aNodeInASubgraphChangesAndKeepsItsId()
    {
        const Ref<Model> model = load(m_proto);
        node().mutable_attribute(2)->mutable_g()->mutable_node(0)->mutable_attribute(0)->set_f(3);
        const auto applied = replaced(model, "f: 2", "f: 3");
        compareWithProto(applied);
        QCOMPARE(nodeAt(*applied->model, nodeNamed(applied->model, "inner")).id,
                 nodeAt(*model, nodeNamed(model, "inner")).id);
    }

    void dataThatWasLeftOutFollowsItsNumber()
    {
        const Ref<Model> model = load(m_proto);
        *node().mutable_attribute(3)->mutable_tensors(0) = node().attribute(3).tensors(1);
        compareWithProto(replaced(model, "#1 of", "#2 of"));
        VERIFY_CONTAINS(errorOf(replaced(model, "#1 of ", "#1 of 0")).message, "another node");
        VERIFY_CONTAINS(
            errorOf(replaced(model, "dims: [500]\n    data_type: 1", "dims: [500] data_type: 6"))
                .message,
            "has no data");
    }

    void newNumbersReplaceRawData()
    {
        onnx::TensorProto &small = *node().mutable_attribute(1)->mutable_t();
        const onnx::TensorProto typed = small;
        small.clear_int64_data();
        small.set_raw_data(std::string("\7\0\0\0\0\0\0\0\10\0\0\0\0\0\0\0", 16));
        const Ref<Model> model = load(m_proto);
        (small = typed).set_int64_data(1, 9);
        compareWithProto(replaced(model, "[7, 8]", "[7, 9]"));
    }

    void anErrorHasItsLineAndColumn()
    {
        const Error error = errorOf(replaced(load(m_proto), "name: \"n\"", "name: \"é\" 5"));
        VERIFY_CONTAINS(error.message, "line 3, column 11");
        QVERIFY(error.place);
    }

    void backendModelsLoseNothingAsProtobufTextOrJsonAndOnlyOneAsOnnxtxt()
    {
        std::size_t lossy = 0;
        const std::vector<Path> paths = backendModels();
        for (const Path &path : paths) {
            const Ref<Model> model = must(openModel(path)).model;
            for (const TextFormat format : {TextFormat::Textproto, TextFormat::Json})
                QCOMPARE(must(modelAsText(*model, format, 0, {})).losses,
                         std::vector<std::string>());
            lossy += must(modelAsText(*model, TextFormat::Onnxtxt, 0, {})).losses.empty() ? 0U : 1U;
        }
        QCOMPARE(lossy, 1U);
    }
};

REGISTER_SUITE(NodeTextTest)

} // namespace smith::test

#include "node_text_test.moc"
