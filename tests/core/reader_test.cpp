#include "core/io/writer.h"
#include "core/model/summary.h"
#include "core/model/tensor_walk.h"
#include "tests/support/models.h"

namespace smith::test {

class ReaderTest : public QObject
{
    Q_OBJECT

    // A copy of every record, so that none can be written as one range of the source.
    template <class T>
    static Ref<T> touchedThroughout(const Ref<T> &record)
    {
        return changedCopy(*record, [](T &copy) {
            if constexpr (!std::is_same_v<T, Tensor> && !std::is_same_v<T, ValueInfo>) {
                copy.childFields([]<class Container>(int, Container &container) {
                    if constexpr (std::ranges::range<Container>) {
                        std::vector<typename Container::value_type> children;
                        for (const auto &child : container)
                            children.push_back(touchedThroughout(child));
                        container = Container(children);
                    } else if (container) {
                        container = touchedThroughout(container);
                    }
                });
            }
        });
    }

    static std::string nestedGraphs(int depth)
    {
        std::string graph;
        for (int level = 1; level < depth; ++level)
            graph = field(1, field(5, field(6, graph)));
        return "\x08\x08" + field(7, graph);
    }

private Q_SLOTS:
    void backendModelsSaveUnchangedEvenIfEveryRecordIsRewritten()
    {
        const std::vector<Path> paths = backendModels();
        QCOMPARE(paths.size(), 1914U);
        for (const Path &path : paths) {
            const Ref<Model> model = must(openModel(path)).model;
            QVERIFY2(bytesOf(model) == readFile(path), path.c_str());
            QVERIFY2(bytesOf(touchedThroughout(model)) == readFile(path), path.c_str());
        }
    }

    void anotherWritersEncodingSurvivesAnEditOfTheSameNode()
    {
        using namespace std::string_literals;
        const std::string packedInts = field(1, "perm") + field(8, "\x01\x00"s) + "\xa0\x01\x07";
        const std::string group = "\xdb\x3e\x08\x01\xdc\x3e";
        const std::string paddedName = "\x1a\x81\x00n"s;
        const auto modelWith = [&](const std::string &alpha) {
            const std::string node = field(999, "future") + field(4, "Op") + field(5, packedInts) +
                                     group + paddedName +
                                     field(5, "\x15" + alpha + field(1, "alpha") + "\xa0\x01\x01");
            return field(998, "also") + field(7, field(2, "g") + field(1, node)) + "\x08\x08";
        };
        const Ref<Model> model = load(modelWith("\0\0\x80\x3f"s));
        QCOMPARE(parameterText(model, "n", "perm"), "1, 0");
        QCOMPARE(bytesOf(edited(model, setEdit("n", {"alpha=2"}))), modelWith("\0\0\0\x40"s));
    }

    void aGraphInTwoPartsIsMergedAndKeptUntilItIsEdited()
    {
        const std::string bytes = "\x08\x08" + field(7, field(1, field(3, "a") + field(4, "Op"))) +
                                  field(2, "between") +
                                  field(7, field(1, field(3, "b") + field(4, "Op")));
        const Ref<Model> model = load(bytes);
        QCOMPARE(countNodes(*model), 2U);
        QCOMPARE(bytesOf(model), bytes);
        QVERIFY(bytesOf(edited(model, metadataEdit("k", "v"))).starts_with(bytes));
        const onnx::ModelProto saved = protoOf(edited(model, setEdit("b", {"k:int=3"})));
        QCOMPARE(saved.graph().node_size(), 2);
        QCOMPARE(saved.graph().node(1).attribute(0).i(), 3);
    }

    void largeDataStaysOnDiskWhereverATensorIs()
    {
        onnx::ModelProto proto =
            parseModel("g (float[2] x) => (float[2] y) { [n] y = custom.Op (x) }");
        const onnx::TensorProto large = zeros("w", 1000);
        *proto.mutable_graph()->add_initializer() = large;
        onnx::TensorProto &typed =
            *proto.mutable_graph()->add_sparse_initializer()->mutable_values();
        typed.mutable_float_data()->resize(1000, 1);
        onnx::NodeProto &node = *proto.mutable_graph()->mutable_node(0);
        *node.add_attribute()->add_tensors() = large;
        *node.add_attribute()->mutable_g()->add_initializer() = large;
        *node.add_attribute()->mutable_sparse_tensor()->mutable_indices() = large;
        *proto.add_functions()->add_attribute_proto()->mutable_t() = large;
        *proto.add_functions()->add_node()->add_attribute()->mutable_t() = large;
        *proto.add_training_info()->mutable_algorithm()->add_initializer() = large;
        onnx::TensorProto &words = *proto.mutable_graph()->add_initializer();
        for (int index = 0; index < 1000; ++index)
            words.add_string_data("word");

        const Ref<Model> model = load(proto);
        int onDisk = 0;
        forEachTensor(*model, [&](const Tensor &tensor) {
            onDisk += tensor.proto().ByteSizeLong() < 20 && tensor.storedData.size() == 1 ? 1 : 0;
        });
        QCOMPARE(onDisk, 9);
        QCOMPARE(bytesOf(touchedThroughout(model)), proto.SerializeAsString());
    }

    void aFileThatIsNoModelIsRefusedWithItsCause_data()
    {
        using namespace std::string_literals;
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<std::string>("cause");
        const std::string whole =
            parseModel("g (float[2] x) => (float[2] y) { y = Relu (x) }").SerializeAsString();
        QTest::newRow("empty") << ""s << "empty"s;
        QTest::newRow("truncated") << whole.substr(0, 30) << "truncated"s;
        QTest::newRow("cut in a length") << whole.substr(0, 3) << "truncated"s;
        QTest::newRow("cut before the graph") << whole.substr(0, 2) << "truncated"s;
        QTest::newRow("lfs") << "version https://git-lfs.github.com/spec/v1\r\n"s << "Git LFS"s;
        QTest::newRow("html") << "\xef\xbb\xbf\n <!DOCTYPE HTML><html>"s << "HTML"s;
        QTest::newRow("torch") << "PK\x03\x04\0\0archive/data.pkl"s << "PyTorch"s;
        QTest::newRow("pickle") << "\x80\x02\x8a\x0a"s << "pickle"s;
        QTest::newRow("safetensors") << "\x08\x01\0\0\0\0\0\0{\"w\":"s << "safetensors"s;
        QTest::newRow("zeros") << std::string(5000, '\0') << "zeros"s;
        QTest::newRow("zeros after the model") << whole + "\0\0"s << "damaged at byte"s;
        QTest::newRow("text") << "Entry not found"s << "text"s;
        QTest::newRow("huge length")
            << "\x08\x08\x3a\xff\xff\xff\xff\xff\xff\xff\xff\x7f"s << "past the end"s;
        QTest::newRow("inner length")
            << "\x08\x08" + field(7, "\x0a\x7f") + field(2, "p") << "past the end"s;
        QTest::newRow("nesting") << nestedGraphs(maxGraphDepth + 1) << "nested more than 64"s;
    }

    void aFileThatIsNoModelIsRefusedWithItsCause()
    {
        QFETCH(const std::string, bytes);
        QFETCH(const std::string, cause);
        const Error error = errorOf(openModelBytes(bytes, "m.onnx"));
        QCOMPARE(error.code, ErrorCode::Unreadable);
        VERIFY_CONTAINS(error.message, cause);
        VERIFY_CONTAINS(error.message, "m.onnx");
    }

    void nestingUpToTheLimitOpens()
    {
        QCOMPARE(countNodes(*load(nestedGraphs(maxGraphDepth))), maxGraphDepth - 1U);
    }

    void aFolderAndAFileOfTwoGibibytesAreRefused()
    {
        const Folder folder;
        VERIFY_CONTAINS(errorOf(openModel(folder / "")).message, "is a folder");
        std::filesystem::resize_file(folder.write("big.onnx", "\x08\x08"), std::uint64_t{1} << 31U);
        VERIFY_CONTAINS(errorOf(openModel(folder / "big.onnx")).message, "2 GiB");
    }

    void whateverOpensAfterDamageIsWhatProtobufReads()
    {
        const std::string whole = parseModel(R"(g (bool c) => (float[2] y) <float[2] w = {1, 2}> {
            y = If (c) <then_branch = t () => (float[2] a) { a = Elu <alpha = 2.0> (w) }> })")
                                      .SerializeAsString();
        int opened = 0;
        for (std::size_t at = 0; at < whole.size(); ++at) {
            for (const int change : {1, 2, 7, 0x20, 0x80}) {
                std::string bytes = whole;
                bytes[at] = static_cast<char>(bytes[at] ^ change);
                const auto result = openModelBytes(bytes, "m");
                onnx::ModelProto expected;
                QCOMPARE(result.has_value(),
                         expected.ParseFromString(bytes) && expected.has_graph());
                if (!result)
                    continue;
                ++opened;
                QCOMPARE(protoOf(touchedThroughout(result->model)).SerializeAsString(),
                         expected.SerializeAsString());
            }
        }
        QVERIFY(opened > 100);
    }

    void openingCanBeCancelled()
    {
        const Folder folder;
        std::string nodes;
        for (int index = 0; index < 10000; ++index)
            nodes += field(1, field(4, "Relu"));
        const std::stop_source stop;
        stop.request_stop();
        const Path path = folder.write("m.onnx", "\x08\x08" + field(7, nodes));
        QCOMPARE(errorOf(openModel(path, {stop.get_token(), {}})).code, ErrorCode::Cancelled);
    }
};

REGISTER_SUITE(ReaderTest)

} // namespace smith::test

#include "reader_test.moc"
