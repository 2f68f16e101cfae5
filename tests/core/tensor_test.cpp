#include "core/analysis/operation_count.h"
#include "core/analysis/overview.h"
#include "core/analysis/query/find_tensor.h"
#include "core/analysis/weight_scan.h"
#include "core/base/text.h"
#include "core/io/save.h"
#include "core/model/literals/cell_text.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/dequantize.h"
#include "core/model/tensor/profiles.h"
#include "core/model/tensor/statistics.h"
#include "core/transform/basic/cell_block.h"
#include "core/transform/history/history.h"
#include "tests/support/analyses.h"
#include "tests/support/property.h"

#include <random>

namespace smith::test {

class TensorTest : public QObject
{
    Q_OBJECT

    static TensorData parsed(const std::string &text) { return must(parseTensorData(text, {})); }
    static TensorData weight(const Ref<Model> &model, const std::string &name = "w")
    {
        return must(dataOf(must(findTensor(*model, name)).tensor));
    }
    static std::string textOf(const TensorData &tensor)
    {
        return formatTensor(must(readTensorValues(tensor)));
    }

    static Edit valuesEdit(const std::string &text)
    {
        Edit edit;
        edit.as<proto::SetTensor>().mutable_target()->set_name("w");
        edit.as<proto::SetTensor>().set_value(text);
        return edit;
    }

    static Edit cellEdit(const Dims &dims, std::uint64_t index, const std::string &text)
    {
        Edit edit = valuesEdit({});
        proto::SetTensor::Cells &cells = *edit.as<proto::SetTensor>().mutable_cells();
        cells.mutable_dims()->Assign(dims.begin(), dims.end());
        cells.add_index(index);
        cells.add_value(text);
        return edit;
    }

    static onnx::ModelProto holding(const std::string &weights)
    {
        return parseModel("g (float x) => (float y) <" + weights + "> { y = Relu (x) }", 25, 13);
    }

    // Its data file is a hole, which takes no room.
    static OpenedModel hugeExternal(const Folder &folder, std::int64_t count)
    {
        onnx::ModelProto proto = holding(
            formatted("float[{}] w = [{}: {}]", count, inQuotes("location"), inQuotes("w.data")));
        std::filesystem::resize_file(folder.write("w.data", ""),
                                     4 * static_cast<std::uint64_t>(count));
        return must(openModel(folder.write("m.onnx", proto)));
    }

private Q_SLOTS:
    void randomCellEditsOfEveryTypeAndStorageAreSavedAndUndone()
    {
        QCOMPARE(counterexample(
                     120,
                     [] {
                         const ElementType &type = elementTypes()[pickBelow(elementTypes().size())];
                         const std::size_t count = pickBelow(2) == 0 ? 5 : 4501;
                         const Dims dims{static_cast<std::int64_t>(count)};
                         const bool isStrings = type.kind == ElementType::Kind::String;
                         const Ref<Model> filled =
                             edited(load(holding("float w = {0}")),
                                    valuesEdit(formatted("{}[{}] fill {}", type.name, count,
                                                         isStrings ? "\"1\"" : "1")));
                         const Folder folder;
                         const DataForm form = pickBelow(2) == 0 ? DataForm::Raw : DataForm::Typed;
                         must(saveModel(filled, {}, folder / "m.onnx", {.form = form}));
                         History history(must(openModel(folder / "m.onnx")).model);
                         std::vector<std::string> expected =
                             must(readCells(weight(filled), 0, count));
                         const std::string other = type.name == "float8e8m0" ? "2" : "0";
                         for (std::size_t edits = pickBelow(40); edits > 0; --edits) {
                             const std::size_t index =
                                 pickBelow(2) == 0 ? count - 1 - pickBelow(5) : pickBelow(count);
                             const std::string text = pickBelow(3) == 0 ? "1" : other;
                             must(history.apply(cellEdit(dims, index, text)));
                             expected[index] =
                                 textOf(parsed(formatted("{}[] {}", type.name, text)));
                             std::erase(expected[index], '"');
                         }
                         const Ref<Model> saved = load(bytesOf(history.current()));
                         REQUIRE(must(readCells(weight(saved), 0, count)) == expected);
                         REQUIRE(isStrings || dataFormOf(*saved->graph->initializers[0]) == form);
                         history.moveTo(0);
                         REQUIRE(bytesOf(history.current()) == folder.read("m.onnx"));
                     }),
                 "");
    }

    void textOfComplexNumbersStringsAndNarrowFloats()
    {
        QCOMPARE(textOf(parsed("complex64[4] (1+2j), -1e-5-1e-5i, 3j, 4")),
                 "1+2j, -1e-05-1e-05j, 0+3j, 4+0j");
        QCOMPARE(textOf(parsed("string[2] \"a × b\", \"fill\"")), "\"a × b\", \"fill\"");
        QCOMPARE(textOf(parsed("float8e4m3fn[3] 0.1, 448, nan")), "0.1015625, 448, nan");
        for (const char *bad :
             {"float8e4m3fn[] inf", "float4e2m1[] nan", "float4e2m1[] 7", "float8e8m0[] 0",
              "float8e8m0[] -1", "int2[] 2", "uint4[] -1", "complex64[] j"})
            QCOMPARE(errorOf(parseTensorData(bad, {})).code, ErrorCode::BadValue);
    }

    void listsOfTensorsTypesAndSparseTensorsAreParameters()
    {
        const Ref<Model> model = modelOf("g (float x) => (float y) { [n] y = custom.Op (x) }");
        for (const auto &[type, text] : std::initializer_list<std::pair<std::string, std::string>>{
                 {"tensors", "int4[2] -8, 7; string[] \"a; int8 b\"; bool[0] []"},
                 {"type_proto", "map<int64,sequence<float32[batch,?,3]>>"},
                 {"type_protos", "float16; sparse<int8[2]>"},
                 {"sparse_tensors", "float32[2,2] 0, 0, 1.5, 0"}}) {
            const Ref<Model> saved =
                load(bytesOf(edited(model, setEdit("n", {formatted("k:{}={}", type, text)}))));
            QCOMPARE(parameterText(saved, "n", "k"), text);
            QCOMPARE(edited(saved, setEdit("n", {"k= " + text})), saved);
        }
    }

    void aSparseTensorStaysSparseAndInOrder()
    {
        onnx::ModelProto proto = holding("float[1] w = {5}, int64[1,2] at = {1, 2}");
        onnx::SparseTensorProto &sparse = *proto.mutable_graph()->add_sparse_initializer();
        *sparse.mutable_values() = proto.graph().initializer(0);
        *sparse.mutable_indices() = proto.graph().initializer(1);
        sparse.mutable_dims()->Add(2);
        sparse.mutable_dims()->Add(3);
        proto.mutable_graph()->clear_initializer();
        const Ref<Model> model = edited(load(proto), cellEdit({2, 3}, 1, "7"));
        QCOMPARE(textOf(weight(model)), "0, 7, 0, 0, 0, 5");
        QCOMPARE(must(statisticsOf(weight(model))).zeros, 4U);
        QCOMPARE(must(statisticsOf(weight(model))).mean, 2);
        const auto indices = protoOf(model).graph().sparse_initializer(0).indices().int64_data();
        QCOMPARE(std::vector(indices.begin(), indices.end()), (Dims{0, 1, 1, 2}));
        QCOMPARE(protoOf(edited(model, valuesEdit("fill 0")))
                     .graph()
                     .sparse_initializer(0)
                     .values()
                     .dims(0),
                 0);
    }

    void theHistogramIsExactWhateverTheOrder()
    {
        std::vector<float> values(2'500'000);
        std::ranges::generate(values, [random = std::mt19937(values.size()),
                                       normal = std::normal_distribution<float>(
                                           1, 0.001F)]() mutable { return normal(random); });
        values[2'400'000] = 1.5F;
        values[7] = NAN;
        const TensorData tensor{
            &float32Type(),
            {std::ssize(values)},
            bytesInMemory({reinterpret_cast<const char *>(values.data()), 4 * values.size()})};
        for (const auto &window : {std::optional<Interval>(), {{0.9990234375, 1.0009765625}}}) {
            const Histogram found = must(statisticsOf(tensor, {}, window)).histogram;
            std::vector<std::uint64_t> expected(found.counts.size());
            for (const float value : values) {
                if (!std::isnan(value) &&
                    (!window || (value >= window->lowest && value <= window->highest)))
                    ++expected.at(static_cast<std::size_t>((value - found.start) / found.width));
            }
            QVERIFY(expected.size() > 100);
            QCOMPARE(found.counts, expected);
        }
    }

    void extremeValuesNeitherOverflowNorRound()
    {
        const Statistics wide = must(statisticsOf(parsed("float64[3] -1.7e308, 1.7e308, 0")));
        QCOMPARE(wide.deviation, 1.7e308 * std::sqrt(2.0 / 3));
        QCOMPARE(std::ranges::fold_left(wide.histogram.counts, 0UZ, std::plus()), 3U);
        QCOMPARE(must(statisticsOf(parsed("float32[3] -3.4e38, -1e-45, 1e-45")))
                     .histogram.counts.front(),
                 1U);
        QCOMPARE(must(statisticsOf(parsed("int64[2] 1, 9223372036854775806"))).highestText,
                 "9223372036854775806");
        std::stop_source source;
        source.request_stop();
        QCOMPARE(errorOf(statisticsOf(parsed("int8[99999999] fill 1"), {source.get_token()})).code,
                 ErrorCode::Cancelled);
    }

    void channelsAndHeatMapsFollowTheAxes()
    {
        const TensorData tensor =
            parsed("float32[2,2,3] 1, 2, 3, 4, 5, 6, 7, -8, inf, 10, 11, -12");
        QCOMPARE(must(channelRangesOf(tensor, 1)).bands,
                 (std::vector<Interval>{{-8, 7}, {-12, 11}}));
        const Plane turned = planeOf(tensor.dims, {2, 0, {0, 1, 0}});
        QCOMPARE(must(heatMapOf(tensor, turned, 8)).cells,
                 (std::vector<double>{4, 10, 5, 11, 6, -12}));
        QCOMPARE(must(heatMapOf(tensor, turned, 1)).cells, std::vector<double>{-12});
    }

    void cellsGoToSpreadsheetsAndBack()
    {
        const TensorData words = parsed("string[2,2] '=A1', 'a\\tb', '\\'+', 'say \"x\"'");
        const Plane plane = planeOf(words.dims, defaultPlane(words.dims));
        const std::string copied = must(copyCells(words, plane, {0, 0, 2, 2}));
        QVERIFY(copied.starts_with("'=A1\t"));
        for (const auto &[index, cell] : must(pasteCells(words, plane, {}, copied)).value() |
                                             std::ranges::to<std::vector>() | std::views::enumerate)
            QCOMPARE(must(parseCell(*words.type, cell)),
                     (*words.strings)[static_cast<std::size_t>(index)]);

        const TensorData numbers = parsed("float32[2,2] fill 0");
        for (const char *text : {"1,5\t2\r\n3\t4\r\n", "[[1.5, 2],\n [3, 4]]", "1.5,2,\n3,4,\n\n",
                                 "tensor([[1.5, 2.],\n [3., 4.]], dtype=torch.float16)"}) {
            const auto cells = must(pasteCells(numbers, plane, {}, text));
            QCOMPARE(cells.index_size(), 4);
            QCOMPARE(must(parseCell(float32Type(), cells.value(0))),
                     must(parseCell(float32Type(), "1.5")));
        }
        VERIFY_CONTAINS(errorOf(pasteCells(numbers, plane, {}, "10,20\n30,40")).message,
                        "one number or two");
        VERIFY_CONTAINS(errorOf(pasteCells(numbers, plane, {0, 1}, "1\t2")).message, "do not fit");
        VERIFY_CONTAINS(errorOf(pasteCells(numbers, plane, {}, "1\t2\n3")).message, "line 2");
    }

    void aWeightIsDequantisedByTensorAxisOrBlock()
    {
        const auto values = [](const std::string &scale, const std::string &call) {
            const Ref<Model> model =
                modelOf(formatted("g () => (float y) <int8[2,3] w = {{1, 2, 3, 4, 5, 6}}, {}> {{ "
                                  "y = DequantizeLinear {} }}",
                                  scale, call),
                        21, 10);
            const auto result = dequantized(*model, must(findTensor(*model, "w")));
            return result ? textOf(*result) : "none";
        };
        QCOMPARE(values("float s = {0.5}, int8 z = {1}", "(w, s, z)"), "0, 0.5, 1, 1.5, 2, 2.5");
        QCOMPARE(values("float[2] s = {1, 10}", "<axis = 0> (w, s)"), "1, 2, 3, 40, 50, 60");
        QCOMPARE(values("float[2,2] s = {1, 2, 3, 4}", "<block_size = 2> (w, s)"),
                 "1, 2, 6, 12, 15, 24");
        QCOMPARE(values("float[2] s = {1, 10}", "(w, s)"), "none");
    }

    void aChangedExternalTensorMovesInsideAndTheFolderDoesNotGrow()
    {
        const Folder folder;
        OpenedModel opened = hugeExternal(folder, 3000);
        for (const char *value : {"1", "2"}) {
            opened.model = edited(opened.model, cellEdit({3000}, 2999, value));
            opened.storage =
                must(saveModel(opened.model, opened.storage, folder / "m.onnx")).storage;
            QCOMPARE(must(readCells(weight(load(folder.read("m.onnx"))), 2999, 1)).front(), value);
        }
        QCOMPARE(folder.listing(), "m.onnx w.data");
        QCOMPARE(folder.read("w.data"), std::string(12000, '\0'));
    }

    void weightsThatWereMovedStayWhereTheyAreOnLaterSaves()
    {
        const Folder folder;
        onnx::ModelProto proto = holding("float k = {1}");
        *proto.mutable_graph()->add_initializer() = zeros("v", 300);
        *proto.mutable_graph()->add_initializer() = zeros("w", 300);
        OpenedModel opened = must(openModel(folder.write("m.onnx", proto)));
        opened.storage = must(saveModel(opened.model, opened.storage, folder / "m.onnx",
                                        {.weights = WeightPlace::External}))
                             .storage;
        QCOMPARE(folder.read("m.onnx.data").size(), 4096U + 1200);
        opened.storage = must(saveModel(edited(opened.model, metadataEdit("a", "b")),
                                        opened.storage, folder / "m.onnx"))
                             .storage;
        QCOMPARE(folder.listing(), "m.onnx m.onnx.data");
        QVERIFY(folder.read("m.onnx").size() < 400);

        std::filesystem::create_directory(folder / "out");
        const Storage whole = must(saveModel(opened.model, opened.storage, folder / "out/m.onnx",
                                             {.weights = WeightPlace::Embedded}))
                                  .storage;
        QCOMPARE(folder.read("out/m.onnx"), proto.SerializeAsString());
        QVERIFY(!findChangedFile(whole));
    }

    void aDataFileCanBeDeletedOnceItsWeightsAreInside()
    {
        const Folder folder;
        const OpenedModel opened = hugeExternal(folder, 3000);
        const Storage storage = must(saveModel(opened.model, opened.storage, folder / "m.onnx",
                                               {.weights = WeightPlace::Embedded}))
                                    .storage;
        std::filesystem::remove(folder / "w.data");
        must(saveModel(edited(opened.model, cellEdit({3000}, 0, "1")), storage, folder / "m.onnx"));
        QCOMPARE(must(readCells(weight(load(folder.read("m.onnx"))), 0, 2)),
                 (std::vector<std::string>{"1", "0"}));
    }

    void repeatedLayersAreChartedTogether()
    {
        std::string nodes;
        for (int layer = 0; layer < 20; ++layer) {
            for (const char *part : {"a", "b"})
                nodes += formatted("[\"/layers.{0}/{1}/Neg\"] n{0}{1} = Neg (x) "
                                   "[\"/layers.{0}/{1}/Add\"] y{0}{1} = Add (x, w{0}{1}) ",
                                   layer, part);
        }
        const Ref<Model> model = modelOf("g (float x) => (float y) { " + nodes + " }");
        const Portions portions =
            portionsByModule(*model->graph, buildModuleTree(*model), std::vector(80, 1.0));
        QCOMPARE(portions.size(), 2U);
        QCOMPARE(portions[0].label, "layers.*/a");
        QCOMPARE(portions[0].nodes.size(), 40U);
    }

    void aSavePast2GiBGoesExternalOnce()
    {
        constexpr std::int64_t count = (std::int64_t{1} << 29U) + 1;
        const Folder folder;
        const OpenedModel opened = hugeExternal(folder, count);
        VERIFY_CONTAINS(errorOf(saveModel(opened.model, opened.storage, folder / "m.onnx",
                                          {.weights = WeightPlace::Embedded}))
                            .message,
                        "2 GiB");
        const Ref<Model> changed = edited(opened.model, cellEdit({count}, count - 1, "3"));
        const SavedModel saved = must(saveModel(changed, opened.storage, folder / "m.onnx"));
        VERIFY_CONTAINS(saved.notes.at(0), "would have passed 2 GiB");
        QVERIFY(must(saveModel(edited(changed, metadataEdit("a", "b")), saved.storage,
                               folder / "m.onnx"))
                    .notes.empty());
        QCOMPARE(folder.listing(), "m.onnx m.onnx.data w.data");
        QCOMPARE(must(readCells(weight(must(openModel(folder / "m.onnx")).model), count - 2, 2)),
                 (std::vector<std::string>{"0", "3"}));
    }

    void operationsAreCountedOrNamed()
    {
        const Ref<Model> model = modelOf(
            R"(g (float[N,4,8,8] x, float[6,2,3,3] k, float[6,5] m, float[2,7,6] q, bool c) => (float y) {
            a = Conv <group = 2> (x, k)
            b = MatMul (a, m)
            d = Einsum <equation = "...j,jk->...k"> (q, m)
            e = Gemm <transA = 1> (m, m)
            f = custom.Op (b)
            h = MatMul (f, m)
            y = If (c) <then_branch = t () => (float r) { r = MatMul (a, m) }, else_branch = e () => (float s) { s = Relu (a) }> })");
        QCOMPARE(openSizes(*model), (InputSizes{{"N", 1}}));
        const OperationCount count = operationsOf(model, {{"N", 2}});
        QCOMPARE(count.ofNode, (std::vector<double>{2 * 6 * 36 * 18, 2 * 6 * 6 * 5 * 6,
                                                    2 * 7 * 6 * 5, 5 * 5 * 6, 0, 0, 0}));
        QCOMPARE(count.uncounted.size(), 3U);
    }

    void theScanFindsWhatFloat16CannotHold()
    {
        const auto findings =
            must(scanWeights(*load(holding("float[2] fine = {65504, 0}, float large = {-70000}, "
                                           "double[2] odd = {nan, inf}, int64 i = {99999}"))));
        QCOMPARE(findings.size(), 2U);
        QCOMPARE(findings[0].message, "1 NaN, 1 infinite");
        QCOMPARE(findings[1].message, "-70000 is outside float16");
    }
};

REGISTER_SUITE(TensorTest)

} // namespace smith::test

#include "tensor_test.moc"
