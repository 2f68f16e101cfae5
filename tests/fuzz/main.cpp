// The harnesses of ./dev fuzz, one for each parser of ours. FUZZ_TARGET chooses among them. Besides
// what the sanitizers find, each aborts if a promise of its parser is broken.
#include "core/analysis/checks.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/query/query.h"
#include "core/io/npy.h"
#include "core/io/reader.h"
#include "core/io/writer.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/literals/cell_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor_walk.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "core/picture/diagram/diagram.h"
#include "core/runtime/classes.h"
#include "core/transform/basic/expression.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/compose/snippet.h"
#include "core/transform/history/recipe.h"
#include "core/transform/targets/target_check.h"

#include <QByteArray>

#include <onnx/defs/parser.h>

#include <iostream>

namespace smith {
namespace {

void require(bool holds, std::string_view promise)
{
    if (holds)
        return;
    std::cerr << "broken: " << promise << '\n';
    std::abort();
}

const Ref<Model> &subject()
{
    static const Ref<Model> model = [] {
        onnx::ModelProto proto;
        const auto status =
            onnx::OnnxParser::Parse(proto, R"(<ir_version: 8, opset_import: ["": 17, "custom": 1]>
            g (float[1,4] x, bool c) => (float[1,4] y, float[1,2,2] z) <float[4] w = {1, 2, 3, 4}, int64[3] shape = {1, 2, 2}> {
              [act] h = LeakyRelu <alpha = 0.5> (x)
              [call] f = custom.Twice (h)
              [choose] b = If (c) <then_branch = t () => (float[1,4] a) { [inner] a = Add (h, w) },
                                   else_branch = e () => (float[1,4] n) { n = Neg (f) }>
              [soft] y = Softmax (b)
              [fold] z = Reshape (h, shape) }
            <domain: "custom", opset_import: ["": 17]> Twice (p) => (q) { [sum] q = Add (p, p) })");
        require(status.IsOK(), "the subject parses");
        return openModelBytes(proto.SerializeAsString(), "subject").value().model;
    }();
    return model;
}

void readSomeCells(const Result<TensorData> &data)
{
    if (const std::uint64_t count = data ? std::min<std::uint64_t>(data->count(), 16) : 0;
        count > 0)
        std::ignore = readCells(*data, data->count() - count, count);
}

void fuzzReader(std::string_view bytes)
{
    const auto opened = openModelBytes(bytes, "m.onnx");
    if (!opened)
        return;
    const Ref<Model> &model = opened->model;
    require(modelBytes(*model) == bytes, "a save without edits is byte-identical");
    const Ref<Model> copied = mapTensors(model, [](const Ref<Tensor> &tensor) {
        readSomeCells(dataOf(*tensor));
        return std::make_shared<const Tensor>(*tensor);
    });
    require(modelBytes(*copied)
                .and_then([](const std::string &saved) { return openModelBytes(saved, "m.onnx"); })
                .has_value(),
            "what is saved opens");
    Problems problems;
    const GraphIndex index(*model);
    checkWiring(index, problems);
    checkNodes(index, problems);
    checkTensors(index, problems);
    checkHeader(index, problems);
    forEachGraph(*model, [&](const GraphPath &path, const Graph &) {
        collapsedDiagram(std::make_shared<const Diagram>(buildDiagram(model, path)));
    });
    std::ignore = diffModels(model, subject());
    std::ignore = diffModels(model, openModelBytes(bytes, "m.onnx").value().model);
}

// The first byte chooses what the text is read as.
void fuzzValues(std::string_view bytes)
{
    const std::size_t choice = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
    const std::string_view text = bytes.substr(bytes.empty() ? 0 : 1);
    const ElementType &element = elementTypes()[choice / 8 % elementTypes().size()];
    using Types = onnx::AttributeProto;
    const AttributeType type =
        std::array{Types::INT,    Types::FLOAT,   Types::INTS,   Types::FLOATS,
                   Types::STRING, Types::STRINGS, Types::TENSOR, Types::TYPE_PROTO}[choice % 8];
    std::ignore = parsePastedCells(element, text);
    std::ignore = parseExpression(text);
    const auto value = parseValue(type, text, nullptr, {&element, TensorForm::Shape::ScalarOrList});
    if (!value || whyValueHasNoText(*value))
        return;
    const auto again = parseValue(type, formatValue(*value).value(), &*value);
    require(again && isSameValue(*value, *again), "what is shown parses back to the same bits");
}

void fuzzQueries(std::string_view text)
{
    std::ignore = findNodes(*subject(), text);
    const auto chosen = selectNodes(*subject(), text);
    require(!chosen || !chosen->empty(), "choosing no node is an error");
}

void fuzzNpy(std::string_view bytes)
{
    readSomeCells(InputFile::inMemory(bytes, "a.npy").and_then(readNpy));
}

// What users bring as text: a target, labels, or a snippet.
void fuzzTexts(std::string_view bytes)
{
    const std::string text(bytes);
    Analysis analysis;
    analysis.model = subject();
    if (const auto target = parseDeploymentTarget(text, "target"))
        std::ignore = targetProblems(analysis, **target);
    const auto labels = parseClassLabels(text);
    require(!labels || !labels->empty(), "no labels is an error");
    proto::Paste paste;
    paste.set_text(text);
    std::ignore = openSnippet(paste, *subject());
}

void fuzzRecipes(std::string_view text)
{
    const Ref<InputFile> file = InputFile::inMemory(text, "recipe").value();
    const auto recipe = readRecipe(file->heldPath());
    if (!recipe || text.contains("file")) // which would name any file on this machine
        return;
    const Analyzer withoutWorker = [](const Ref<Model> &model, const Progress &) {
        auto analysis = std::make_shared<Analysis>();
        analysis->model = model;
        return Result<Ref<Analysis>>(analysis);
    };
    GraphEditor::verifiesCommits = true;
    const auto applied = apply(subject(), editOf(*recipe), {}, withoutWorker);
    require(applied || applied.error().code != ErrorCode::Internal, "no invariant fails");
    const auto saved = applied ? encodeModel(*applied->model) : Patchwork();
    if (applied && saved && saved->size() < 1U << 20U)
        require(openModelBytes(modelBytes(*applied->model).value(), "m.onnx").has_value(),
                "what is saved opens");
}

} // namespace
} // namespace smith

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it so
extern "C" int LLVMFuzzerTestOneInput(const char *bytes, std::size_t size)
{
    using namespace smith;
    static const auto harness =
        std::map<std::string, void (*)(std::string_view)>{
            {"reader", fuzzReader}, {"values", fuzzValues}, {"queries", fuzzQueries},
            {"npy", fuzzNpy},       {"texts", fuzzTexts},   {"recipes", fuzzRecipes}}
            .at(qgetenv("FUZZ_TARGET").toStdString());
    harness({bytes, size});
    return 0;
}
