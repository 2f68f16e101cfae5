#include "core/runtime/value_file.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/reader.h"
#include "core/io/tensor_file.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/tensor_values.h"

#include <QRegularExpression>

#include <onnx/onnx-data.pb.h>

namespace smith {
namespace {

using onnx::MapProto;
using onnx::OptionalProto;
using onnx::SequenceProto;

Result<RunValue> valueFrom(const SequenceProto &proto);

Result<RunValue> valueFrom(const onnx::TensorProto &proto)
{
    Tensor tensor;
    tensor.mutableProto() = proto;
    return dataOf(tensor).transform(RunValue::of);
}

// The runtime takes only maps of single numbers or strings, and wants those as one list.
Result<RunValue> valueFrom(const MapProto &proto)
{
    onnx::TensorProto keys;
    keys.set_data_type(proto.keys().empty() ? onnx::TensorProto::STRING : onnx::TensorProto::INT64);
    keys.add_dims(std::max(proto.keys_size(), proto.string_keys_size()));
    *keys.mutable_int64_data() = proto.keys();
    *keys.mutable_string_data() = proto.string_keys();
    TRY_ASSIGN(const RunValue items, valueFrom(proto.values()));
    TensorValues values{items.items.empty() ? &float32Type() : items.items.front().tensor.type,
                        {keys.dims(0)}};
    if (std::ssize(items.items) != keys.dims(0))
        return fail(ErrorCode::Unreadable, "its map has not as many values as keys");
    for (const RunValue &item : items.items) {
        if (item.kind != RunValue::Kind::Tensor || item.tensor.type != values.type ||
            item.tensor.count() != 1)
            return fail(ErrorCode::Unreadable,
                        "its map does not have one number or string for each key");
        TRY_ASSIGN(const TensorValues one, readTensorValues(item.tensor));
        values.elements.append_range(one.elements);
        values.strings.append_range(one.strings);
    }
    TRY_ASSIGN(const RunValue keyList, valueFrom(keys));
    return RunValue{RunValue::Kind::Map, {}, {keyList, RunValue::of(dataOf(values))}};
}

Result<RunValue> valueFrom(const SequenceProto &proto)
{
    RunValue sequence{RunValue::Kind::Sequence};
    const auto add = [&](const auto &items) -> Result<> {
        for (const auto &item : items) {
            TRY_ASSIGN(sequence.items.emplace_back(), valueFrom(item));
        }
        return {};
    };
    TRY(add(proto.tensor_values()));
    TRY(add(proto.map_values()));
    TRY(add(proto.sequence_values()));
    return sequence;
}

Result<RunValue> valueFrom(const OptionalProto &proto)
{
    RunValue optional{RunValue::Kind::Optional};
    if (proto.has_tensor_value() || proto.has_sequence_value()) {
        TRY_ASSIGN(optional.items.emplace_back(), proto.has_tensor_value()
                                                      ? valueFrom(proto.tensor_value())
                                                      : valueFrom(proto.sequence_value()));
    }
    return optional;
}

template <class Message>
Result<RunValue> readContainer(const Path &path)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    std::string bytes;
    TRY(file->append({0, std::min(file->size(), maxMessageSize)}, bytes));
    // Another kind of message would parse too, into unknown fields.
    Message message;
    if (!message.ParseFromString(bytes) || !message.unknown_fields().empty())
        return fail(ErrorCode::Unreadable, "cannot read {}: it holds no {}", shownPath(path),
                    Message::descriptor()->name());
    auto value = valueFrom(message);
    return value ? value : failIn("cannot read " + shownPath(path), value.error());
}

Result<> fillSequence(std::span<const RunValue> items, DataForm form, SequenceProto &proto);

Result<> fillMap(const RunValue &map, DataForm form, MapProto &proto)
{
    TRY_ASSIGN(const onnx::TensorProto keys,
               protoWithData({}, map.items[0].tensor, DataForm::Typed));
    proto.set_key_type(keys.data_type());
    *proto.mutable_keys() = keys.int64_data();
    *proto.mutable_string_keys() = keys.string_data();
    const TensorData &values = map.items[1].tensor;
    std::vector<RunValue> scalars;
    for (std::uint64_t index = 0; index < values.count(); ++index) {
        TensorValues one{values.type};
        if (values.strings) {
            one.strings = {(*values.strings)[index]};
        } else {
            TRY_ASSIGN(one.elements, values.readBits(index, 1));
        }
        scalars.push_back(RunValue::of(dataOf(one)));
    }
    return fillSequence(scalars, form, *proto.mutable_values());
}

Result<> fillSequence(std::span<const RunValue> items, DataForm form, SequenceProto &proto)
{
    proto.set_elem_type(SequenceProto::TENSOR);
    for (const RunValue &item : items) {
        if (item.kind == RunValue::Kind::Map) {
            proto.set_elem_type(SequenceProto::MAP);
            TRY(fillMap(item, form, *proto.add_map_values()));
        } else {
            TRY_ASSIGN(*proto.add_tensor_values(), protoWithData({}, item.tensor, form));
        }
    }
    return {};
}

Result<> fillOptional(const RunValue &value, DataForm form, OptionalProto &proto)
{
    proto.set_elem_type(OptionalProto::UNDEFINED);
    if (value.items.empty())
        return {};
    const RunValue &item = value.items.front();
    proto.set_elem_type(item.kind == RunValue::Kind::Tensor ? OptionalProto::TENSOR
                                                            : OptionalProto::SEQUENCE);
    if (item.kind != RunValue::Kind::Tensor)
        return fillSequence(item.items, form, *proto.mutable_sequence_value());
    TRY_ASSIGN(*proto.mutable_tensor_value(), protoWithData({}, item.tensor, form));
    return {};
}

Result<> writeContainer(const NamedValue &named, const Path &path, DataForm form,
                        const Storage &model)
{
    const auto write =
        [&]<class Message, class Content>(Result<> (*fill)(Content, DataForm, Message &),
                                          const auto &content) -> Result<> {
        Message message;
        message.set_name(named.name);
        TRY(fill(content, form, message));
        if (message.ByteSizeLong() > maxMessageSize)
            return fail(ErrorCode::Refused, "a .pb file cannot reach 2 GiB");
        return writeDerivedFile(message.SerializeAsString(), path, FileKind::Tensor, model);
    };
    if (named.value.kind == RunValue::Kind::Sequence)
        return write(fillSequence, named.value.items);
    return named.value.kind == RunValue::Kind::Map ? write(fillMap, named.value)
                                                   : write(fillOptional, named.value);
}

// Tools that write test data name their tensors, and do not always keep the model's order.
std::string nameInTensorFile(const Path &path)
{
    const auto tensor = InputFile::open(path).and_then(openTensor);
    return tensor ? (*tensor)->name() : std::string();
}

} // namespace

Result<RunValue> readValueFile(const Path &path, const onnx::TypeProto &type)
{
    if (type.has_sequence_type())
        return readContainer<SequenceProto>(path);
    if (type.has_map_type())
        return readContainer<MapProto>(path);
    if (type.has_optional_type() && equalIgnoringCase(pathToText(path.extension()), ".pb"))
        return readContainer<OptionalProto>(path);
    return readTensorFile(path).transform(RunValue::of);
}

Result<> writeValueFiles(const NamedValues &values, const Path &folder, std::string_view stem,
                         ValueFileFormat format, const Storage &model, const Progress &progress)
{
    std::error_code error;
    if (std::filesystem::create_directories(folder, error); error)
        return fail(ErrorCode::Unwritable, "cannot make the folder {}: {}", shownPath(folder),
                    lowered(error.message()));
    std::set<Path> written;
    for (const auto &[index, named] : values | std::views::enumerate) {
        const bool isTensor = named.value.kind == RunValue::Kind::Tensor;
        const Path path =
            folder / formatted("{}_{}.{}", stem, index, isTensor && format.isNpy ? "npy" : "pb");
        TRY(isTensor ? writeTensorFile({named.value.tensor, named.name, format.form}, path, model,
                                       progress)
                     : writeContainer(named, path, format.form, model));
        written.insert(path);
    }
    // The files of an earlier run would pass for results of this one.
    const QRegularExpression numbered(QString("^%1_\\d+\\.(pb|npy)$").arg(QString::fromUtf8(stem)));
    for (const auto &entry : std::filesystem::directory_iterator(folder, error)) {
        const Path &path = entry.path();
        if (QString::fromStdString(pathToText(path.filename())).contains(numbered) &&
            !written.contains(path) && checkKind(path, FileKind::Tensor) &&
            checkDestination(model, path, NewerFile::Refuse))
            std::filesystem::remove(path, error);
    }
    return {};
}

Result<std::map<std::string, Path>> findInputFiles(Path folder, std::span<const std::string> inputs)
{
    std::error_code error;
    if (!std::filesystem::is_directory(folder, error))
        return fail(ErrorCode::Unreadable, "{} is no folder", shownPath(folder));
    if (!stampOf(folder / "input_0.pb") &&
        std::filesystem::is_directory(folder / "test_data_set_0", error))
        folder /= "test_data_set_0";
    std::map<std::string, Path> files;
    const auto add = [&](const std::string &input, const Path &path) -> Result<> {
        if (const auto [old, isNew] = files.emplace(input, path); !isNew && old->second != path)
            return fail(ErrorCode::Refused, "both {} and {} are for the input {}",
                        shownPath(old->second), shownPath(path), inQuotes(input));
        return {};
    };
    for (std::size_t index = 0; index <= inputs.size(); ++index) {
        for (const char *extension : {"pb", "npy"}) {
            const Path path = folder / formatted("input_{}.{}", index, extension);
            if (!stampOf(path) ||
                std::ranges::contains(inputs,
                                      path.extension() == ".npy" ? pathToText(path.stem()) : ""))
                continue;
            const std::string name = path.extension() == ".pb" ? nameInTensorFile(path) : "";
            if (std::ranges::contains(inputs, name))
                TRY(add(name, path));
            else if (index < inputs.size())
                TRY(add(inputs[index], path));
            else
                return fail(ErrorCode::Refused, "there is {}, but the model has {}",
                            shownPath(path), counted(inputs.size(), "input"));
        }
    }
    for (const std::string &input : inputs) {
        if (const Path path = folder / (input + ".npy"); !input.contains('/') && stampOf(path))
            TRY(add(input, path));
    }
    if (files.empty() && !inputs.empty())
        return fail(ErrorCode::Unreadable, "{} has no input_0.pb, input_0.npy or {}.npy",
                    shownPath(folder), printable(inputs.front()));
    return files;
}

} // namespace smith
