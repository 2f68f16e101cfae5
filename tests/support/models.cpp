#include "tests/support/models.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/io/text/text_format.h"
#include "core/io/writer.h"
#include "core/model/bytes/wire.h"
#include "core/transform/basic/parameters.pb.h"

#include <onnx/checker.h>
#include <onnx/defs/parser.h>

#include <fstream>

namespace smith::test {

namespace fs = std::filesystem;

onnx::ModelProto parseModel(const std::string &text, int opset, int irVersion)
{
    const std::string whole = formatted(
        R"(<ir_version: {}, opset_import: ["" : {}, "custom" : 1]> {})", irVersion, opset, text);
    onnx::ModelProto proto;
    if (const auto status = onnx::OnnxParser::Parse(proto, whole.c_str()); !status.IsOK())
        throw std::runtime_error(status.ErrorMessage());
    return proto;
}

Ref<Model> load(const std::string &bytes)
{
    return must(openModelBytes(bytes, "test.onnx")).model;
}

Ref<Model> load(const onnx::ModelProto &proto)
{
    return load(proto.SerializeAsString());
}

Ref<Model> modelOf(const std::string &text, int opset, int irVersion)
{
    return load(parseModel(text, opset, irVersion));
}

std::string operatorsOf(const Model &model)
{
    std::vector<std::string> names;
    forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
        names.push_back(node.op());
    });
    return joined(names, " ");
}

std::string bytesOf(const Ref<Model> &model)
{
    return must(modelBytes(*model));
}

onnx::ModelProto protoOf(const Ref<Model> &model)
{
    onnx::ModelProto proto;
    if (!proto.ParseFromString(bytesOf(model)))
        throw std::runtime_error("the saved model does not parse");
    return proto;
}

std::string checkerComplaint(const Ref<Model> &model)
{
    try {
        onnx::checker::check_model(protoOf(model), true);
        return {};
    } catch (const std::exception &error) {
        return error.what();
    }
}

Edit setEdit(const std::string &query, const std::vector<std::string> &assignments)
{
    Edit edit;
    edit.as<proto::SetParameters>().mutable_target()->set_query(query);
    for (const std::string &text : assignments) {
        auto &assignment = *edit.as<proto::SetParameters>().add_assignment();
        const std::string left = text.substr(0, text.find('='));
        assignment.set_name(left.substr(0, left.find(':')));
        if (left.contains(':'))
            assignment.set_type(left.substr(left.find(':') + 1));
        assignment.set_value(text.substr(left.size() + 1));
    }
    return edit;
}

Edit unsetEdit(const std::string &query, const std::string &name)
{
    Edit edit;
    edit.as<proto::UnsetParameters>().mutable_target()->set_query(query);
    edit.as<proto::UnsetParameters>().add_name(name);
    return edit;
}

Edit metadataEdit(const std::string &key, const std::string &value)
{
    Edit edit;
    auto &entry = *edit.as<proto::SetMetadata>().add_entry();
    entry.set_key(key);
    entry.set_value(value);
    return edit;
}

Edit editFrom(const std::string &text)
{
    return must(parseEdit(text));
}

Ref<Model> edited(const Ref<Model> &model, const Edit &edit)
{
    return must(smith::apply(model, edit)).model;
}

NodePath nodeNamed(const Ref<Model> &model, const std::string &query)
{
    return must(selectNodes(*model, query)).front();
}

Parameter parameterOf(const Ref<Model> &model, const std::string &query, const std::string &name)
{
    const GraphIndex index(*model);
    return must(findParameter(index, index.nodeAt(nodeNamed(model, query)), name));
}

std::string parameterText(const Ref<Model> &model, const std::string &query,
                          const std::string &name)
{
    return must(formatParameter(parameterOf(model, query, name)));
}

std::string field(int number, const std::string &payload)
{
    return delimitedHeader(number, payload.size()) + payload;
}

onnx::TensorProto zeros(const std::string &name, std::int64_t count)
{
    onnx::TensorProto tensor;
    tensor.set_name(name);
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    tensor.add_dims(count);
    tensor.set_raw_data(std::string(static_cast<std::size_t>(count) * 4, '\0'));
    return tensor;
}

onnx::ModelProto externalModel(const std::string &location)
{
    onnx::ModelProto model = parseModel("g (float[2] x) => (float[2] y) { [add] y = Add (x, w) }");
    onnx::TensorProto &weight = *model.mutable_graph()->add_initializer() = zeros("w", 2);
    weight.clear_raw_data();
    weight.set_data_location(onnx::TensorProto::EXTERNAL);
    auto &entry = *weight.add_external_data();
    entry.set_key("location");
    entry.set_value(location);
    return model;
}

onnx::ModelProto variedModel()
{
    onnx::ModelProto model = parseModel(R"(
        g (float[N,3,8,8] image, bool c) => (float[N,4] scores, float[N,4,1,1] pooled)
        <float[4,3,1,1] "stem.weight" = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
         float[4] scales = {1, 1, 2, 2}, float[1] unused = {0}> {
            ["/stem/Conv"] stem = Conv (image, "stem.weight")
            ["/stem/Resize"] large = Resize <mode = "linear"> (stem, , scales)
            ["/block/Sigmoid"] gate = Sigmoid (large)
            ["/block/Mul"] gated = Mul (large, gate)
            ["/block/call"] twice = custom.Twice <gain = 0.5> (gated)
            ["/head/Pool"] pooled = GlobalAveragePool (twice)
            ["/head/Flatten"] flat = Flatten (pooled)
            ["/head/Constant"] one = Constant <value = float[1] {1}> ()
            ["/head/If"] chosen = If (c) <
                then_branch = t () => (float[N,4] a) { [plus] a = Add (flat, one) },
                else_branch = e () => (float[N,4] b) { [minus] b = Neg (flat) }>
            scores = Softmax (chosen) }
        <domain: "custom", opset_import: ["": 17]>
        Twice <gain> (p) => (q) { [leak] r = LeakyRelu <alpha: float = @gain> (p) q = Add (r, r) })");
    onnx::StringStringEntryProto &entry = *model.add_metadata_props();
    entry.set_key("labels");
    entry.set_value("ant, bee, cat, dog");
    return model;
}

std::vector<Path> backendModels()
{
    std::vector<Path> paths;
    for (const auto &entry : fs::recursive_directory_iterator(ONNX_BACKEND_DATA)) {
        if (entry.path().extension() == ".onnx")
            paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    return paths;
}

Path Folder::write(const std::string &name, const std::string &bytes) const
{
    const Path path = *this / name;
    fs::create_directories(path.parent_path());
    const auto before = fs::exists(path) ? std::optional(fs::last_write_time(path)) : std::nullopt;
    std::ofstream(path, std::ios::binary) << bytes;
    if (before)
        fs::last_write_time(path, *before + std::chrono::seconds(1));
    return path;
}

Path Folder::write(const std::string &name, const onnx::ModelProto &model) const
{
    return write(name, model.SerializeAsString());
}

void Folder::replace(const std::string &name, const std::string &bytes) const
{
    fs::rename(write(name + ".new", bytes), *this / name);
}

std::string Folder::read(const std::string &name) const
{
    return readFile(*this / name);
}

std::string Folder::listing() const
{
    std::set<std::string> names;
    for (const auto &entry : fs::recursive_directory_iterator(*this / ""))
        names.insert(entry.path().lexically_relative(*this / "").string());
    return joined(names, " ");
}

std::string readFile(const Path &path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly))
        throw std::runtime_error("cannot read " + path.string());
    return file.readAll().toStdString();
}

} // namespace smith::test
