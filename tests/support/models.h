// Builds models for tests, and reads them back with protobuf alone.
#pragma once

#include "core/analysis/parameters/parameters.h"
#include "core/io/reader.h"
#include "core/model/paths.h"
#include "core/transform/framework/apply.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

namespace smith::test {

/// From ONNX's text syntax, which imports the domain `custom` too.
onnx::ModelProto parseModel(const std::string &text, int opset = 17, int irVersion = 8);
Ref<Model> load(const std::string &bytes);
Ref<Model> load(const onnx::ModelProto &proto);
Ref<Model> modelOf(const std::string &text, int opset = 17, int irVersion = 8);

/// Of all graphs and functions, with spaces between.
std::string operatorsOf(const Model &model);
std::string bytesOf(const Ref<Model> &model);
/// What a save would write, as protobuf parses it.
onnx::ModelProto protoOf(const Ref<Model> &model);
/// libonnx's complaint under its full check, or empty.
std::string checkerComplaint(const Ref<Model> &model);

/// Assignments are `name=value` or `name:type=value`.
Edit setEdit(const std::string &query, const std::vector<std::string> &assignments);
Edit unsetEdit(const std::string &query, const std::string &name);
Edit metadataEdit(const std::string &key, const std::string &value);
/// From protobuf text, in which single quotes do.
Edit editFrom(const std::string &text);
Ref<Model> edited(const Ref<Model> &model, const Edit &edit);
NodePath nodeNamed(const Ref<Model> &model, const std::string &query);
Parameter parameterOf(const Ref<Model> &model, const std::string &query, const std::string &name);
std::string parameterText(const Ref<Model> &model, const std::string &query,
                          const std::string &name);

/// One length-delimited field of the wire format.
std::string field(int number, const std::string &payload);

/// A float tensor of zeros in `raw_data`.
onnx::TensorProto zeros(const std::string &name, std::int64_t count);
/// y = x + w, where w is two floats at the start of `location`.
onnx::ModelProto externalModel(const std::string &location);

/// A little of everything that the window has a row for: modules, a branch, a function, weights.
onnx::ModelProto variedModel();

/// The models of ONNX's backend tests.
std::vector<Path> backendModels();

class Folder
{
public:
    Path operator/(const std::string &name) const
    {
        return Path(m_folder.path().toStdString()) / name;
    }
    /// In place, creating folders as needed. The time stamp always moves on.
    Path write(const std::string &name, const std::string &bytes) const;
    Path write(const std::string &name, const onnx::ModelProto &model) const;
    /// By renaming a new file over it.
    void replace(const std::string &name, const std::string &bytes) const;
    std::string read(const std::string &name) const;
    /// Relative paths, sorted, with spaces between.
    std::string listing() const;

private:
    QTemporaryDir m_folder;
};

std::string readFile(const Path &path);

} // namespace smith::test
