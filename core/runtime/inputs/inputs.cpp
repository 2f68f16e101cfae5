#include "core/runtime/inputs/inputs.h"

#include "core/base/text.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/conversion.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/picture_layout.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/value_file.h"

namespace smith {
namespace {

// The type of the tensors in the input: its own, or that of a sequence's or an optional one's
// items.
const onnx::TypeProto::Tensor &innerTensorType(const onnx::TypeProto &type)
{
    if (type.has_optional_type())
        return innerTensorType(type.optional_type().elem_type());
    return type.has_sequence_type() ? innerTensorType(type.sequence_type().elem_type())
                                    : type.tensor_type();
}

std::int64_t likelySize(const ValueInfo &input, int axis, const std::string &name)
{
    const auto &type = input.proto().type().tensor_type();
    const int rank = type.shape().dim_size();
    if (axis == 0 || lowered(name).contains("batch"))
        return 1;
    if (name.contains("past") && !name.contains('+') && !name.ends_with(']'))
        return 0; // a decoder's first step, so that its mask is as long as its tokens
    if (looksLikeImage(input))
        return 224;
    if (rank >= 4 && axis >= 2)
        return 32;
    if (axis + 1 < rank && name.ends_with(']'))
        return 1;
    return rank == 2 && type.elem_type() == onnx::TensorProto::FLOAT ? 512 : 8; // sound, or tokens
}

class InputMaker
{
public:
    InputMaker(std::span<const WantedInput> inputs, const InputChoices &choices,
               const Progress &progress)
        : m_inputs(inputs),
          m_choices(choices),
          m_progress(progress),
          m_sizes(likelyRunSizes(inputs))
    {}

    Result<RunInputs> make()
    {
        TRY(takeChoices());
        RunInputs made{NamedValues(m_inputs.size())};
        // What is given comes first, since it settles sizes for the rest.
        for (const bool isGivenPass : {true, false}) {
            if (!isGivenPass)
                fitSizes();
            for (const auto &[input, named] : std::views::zip(m_inputs, made.values)) {
                const std::string &name = input.declaration->name();
                if (isGiven(name) != isGivenPass)
                    continue;
                auto value = isGivenPass ? given(*input.declaration) : generated(input, made);
                if (!value)
                    return failIn("the input " + inQuotes(name), value.error());
                named = {name, *std::move(value), input.model->graph->id};
            }
        }
        made.description = describe(made);
        made.files = m_files;
        std::erase_if(made.files,
                      [&](const auto &entry) { return m_choices.typed.contains(entry.first); });
        for (const Path &file : made.files | std::views::values)
            made.privacy.add(privacyOf(file));
        return made;
    }

private:
    Result<> takeChoices()
    {
        const auto names = m_inputs | std::views::transform([](const WantedInput &input) {
                               return input.declaration->name();
                           }) |
                           std::ranges::to<std::vector>();
        const auto checkNames = [](const auto &chosen, const auto &known,
                                   std::string_view noun) -> Result<> {
            for (const std::string &name : chosen | std::views::keys) {
                if (!std::ranges::contains(known, name))
                    return fail(ErrorCode::NoMatch, "the model has no {} {}; it has {}", noun,
                                inQuotes(name),
                                known.empty() ? "none"
                                              : elided(joined(known, ", ", printable), 300));
            }
            return {};
        };
        TRY(checkNames(m_choices.files, names, "input"));
        TRY(checkNames(m_choices.typed, names, "input"));
        InputSizes sizes = m_choices.sizes;
        if (!m_inputs.empty())
            sizes = resolveAliases(*m_inputs.front().model, sizes).value_or(sizes);
        TRY(checkNames(sizes, m_sizes | std::views::keys, "open size"));
        m_files = m_choices.files;
        if (!m_choices.folder.empty()) {
            TRY_ASSIGN(const auto found, findInputFiles(m_choices.folder, names));
            m_files.insert_range(found);
        }
        for (const auto &[name, size] : m_choices.preferredSizes)
            m_sizes[name] = size;
        for (const auto &[name, size] : sizes) {
            m_sizes[name] = size;
            m_settled.insert(name);
        }
        return {};
    }

    void fitSizes()
    {
        if (m_settled.size() < m_sizes.size())
            m_sizes = fittedSizes(m_inputs.front().model, {m_sizes}, m_settled, m_progress).front();
    }

    bool isGiven(const std::string &name) const
    {
        const auto typed = m_choices.typed.find(name);
        return typed != m_choices.typed.end() ? !lowered(trimmed(typed->second)).starts_with("fill")
                                              : m_files.contains(name);
    }

    Result<RunValue> given(const ValueInfo &input)
    {
        const auto typed = m_choices.typed.find(input.name());
        TRY_ASSIGN(RunValue value, typed != m_choices.typed.end()
                                       ? parsed(input, typed->second)
                                       : fromFile(input, m_files.at(input.name())));
        TRY_ASSIGN(value, fittedInput(std::move(value), input, m_progress));
        for (int axis = 0; axis < input.proto().type().tensor_type().shape().dim_size(); ++axis) {
            const auto name = openSizeName(input, axis);
            if (!name)
                continue;
            m_sizes[*name] = value.tensor.dims[static_cast<std::size_t>(axis)];
            m_settled.insert(*name);
            if (const auto chosen = m_choices.sizes.find(*name);
                chosen != m_choices.sizes.end() && chosen->second != m_sizes[*name])
                return fail(ErrorCode::Refused, "it is {}, but {} is to be {}", describeType(value),
                            printable(*name), chosen->second);
        }
        return value;
    }

    // A picture keeps its own size where nothing else settles one.
    Result<RunValue> fromFile(const ValueInfo &input, const Path &path) const
    {
        const onnx::TypeProto &type = input.proto().type();
        const ElementType *element = findElementType(type.tensor_type().elem_type());
        if (!isPictureFile(path) || element == nullptr) {
            auto value = readValueFile(path, type);
            if (const std::string extension = lowered(pathToText(path.extension()));
                !value && stampOf(path) && extension != ".npy" && extension != ".pb")
                return fail(ErrorCode::Unreadable, "cannot read {}. An input takes a {}",
                            shownPath(path), inputFileKinds);
            return value;
        }
        Dims dims = type.tensor_type().has_shape() ? declaredDims(type) : Dims(4, -1);
        for (int axis = 0; axis < type.tensor_type().shape().dim_size(); ++axis) {
            if (const auto name = openSizeName(input, axis); name && m_settled.contains(*name))
                dims[static_cast<std::size_t>(axis)] = m_sizes.at(*name);
        }
        return pictureAsInput(path, *element, dims, m_choices.scaling).transform(RunValue::of);
    }

    // A flat list fills the last open axis.
    Result<RunValue> parsed(const ValueInfo &input, const std::string &text)
    {
        const auto &type = input.proto().type().tensor_type();
        if (!input.proto().type().has_tensor_type())
            return fail(ErrorCode::Refused, "only a tensor can be typed; give {} as a .pb file",
                        formatType(input.proto().type()));
        Dims dims = dimsOf(input);
        std::optional<std::size_t> open;
        for (std::size_t axis = 0; axis < dims.size(); ++axis)
            open = openSizeName(input, static_cast<int>(axis)) ? axis : open;
        TensorForm form{findElementType(type.elem_type()), TensorForm::Shape::ScalarOrList};
        if (type.has_shape() && !open)
            form = {form.type, TensorForm::Shape::Fixed, dims};
        TRY_ASSIGN(TensorData data, parseTensorData(text, form));
        if (open && data.dims.size() <= 1) {
            dims[*open] = 1;
            dims[*open] = static_cast<std::int64_t>(
                data.count() / std::max<std::uint64_t>(elementCount(dims).value_or(1), 1));
            data.dims = elementCount(dims) == data.count() ? dims : data.dims;
        }
        return RunValue::of(data);
    }

    Dims dimsOf(const ValueInfo &input) const
    {
        Dims dims;
        const bool isTensor = input.proto().type().has_tensor_type();
        for (int axis = 0; const auto &size : innerTensorType(input.proto().type()).shape().dim()) {
            if (const auto name = isTensor ? openSizeName(input, axis++) : std::nullopt)
                dims.push_back(m_sizes.at(*name));
            else
                dims.push_back(size.has_dim_value() ? size.dim_value() : 1);
        }
        return dims;
    }

    Result<RunValue> generated(const WantedInput &wanted, RunInputs &made)
    {
        const ValueInfo &input = *wanted.declaration;
        const onnx::TypeProto &outer = input.proto().type();
        const onnx::TypeProto &type =
            outer.has_optional_type() ? outer.optional_type().elem_type() : outer;
        const ElementType *element = findElementType(innerTensorType(type).elem_type());
        if (element == nullptr)
            return fail(ErrorCode::Refused, "{} does not say enough to make up values; give them",
                        formatType(outer));
        for (int axis = 0; axis < outer.tensor_type().shape().dim_size(); ++axis) {
            if (const auto name = openSizeName(input, axis))
                m_usedSizes[*name] = m_sizes.at(*name);
        }
        // An input of any rank takes a scalar too.
        const bool hasAnyRank = type.has_tensor_type() && !type.tensor_type().has_shape();
        if (const auto typed = m_choices.typed.find(input.name()); typed != m_choices.typed.end())
            return parseTensorData(
                       typed->second,
                       hasAnyRank ? TensorForm{element, TensorForm::Shape::ScalarOrList}
                                  : TensorForm{element, TensorForm::Shape::Fixed, dimsOf(input)})
                .transform(RunValue::of);
        ++made.randomCount;
        TRY_ASSIGN(const TensorData data,
                   randomInput({*element, dimsOf(input), roleOfInput(indexOf(*wanted.model), input),
                                m_choices.style, looksLikeImage(input), keyCount(), m_choices.seed,
                                static_cast<std::size_t>(&wanted - m_inputs.data())}));
        return type.has_sequence_type()
                   ? RunValue{RunValue::Kind::Sequence, {}, {RunValue::of(data)}}
                   : RunValue::of(data);
    }

    const GraphIndex &indexOf(const Model &model)
    {
        return m_indexes.try_emplace(&model, model).first->second;
    }

    // Counts keys as in a decoder's first step, where the first input has one key for each of its
    // positions.
    std::int64_t keyCount() const
    {
        const Dims dims = dimsOf(*m_inputs.front().declaration);
        return dims.size() > 1 ? dims[1] : 1;
    }

    std::string describe(const RunInputs &made) const
    {
        constexpr std::size_t mostNamed = 3;
        if (!made.values.empty() && made.values.size() <= mostNamed &&
            made.values.size() == m_choices.files.size())
            return joined(m_choices.files | std::views::values, " and ",
                          [](const Path &file) { return shownPath(file.filename()); });
        if (made.randomCount == 0)
            return made.values.empty() ? "no inputs" : "the given inputs";
        std::string details = formatted("seed {}", m_choices.seed);
        if (m_choices.style.isLoud)
            details += ", at full scale";
        for (const auto &[name, size] : m_usedSizes)
            details += formatted(", {} = {}", printable(name), size);
        return formatted("{} ({})",
                         made.randomCount == made.values.size()
                             ? "random inputs"
                             : formatted("{} given and {}", made.values.size() - made.randomCount,
                                         counted(made.randomCount, "random input")),
                         elided(details, 160));
    }

    std::span<const WantedInput> m_inputs;
    const InputChoices &m_choices;
    const Progress &m_progress;
    InputSizes m_sizes;
    std::set<std::string> m_settled;
    InputSizes m_usedSizes;
    std::map<const Model *, GraphIndex> m_indexes;
    std::map<std::string, Path> m_files;
};

} // namespace

std::vector<WantedInput> wantedInputs(const Ref<Model> &model)
{
    std::vector<WantedInput> inputs;
    for (const Ref<ValueInfo> &declaration : realInputs(*model->graph))
        inputs.push_back({declaration, model});
    return inputs;
}

InputSizes likelyRunSizes(std::span<const WantedInput> inputs)
{
    InputSizes sizes;
    for (const WantedInput &input : inputs) {
        for (int axis = 0;
             axis < input.declaration->proto().type().tensor_type().shape().dim_size(); ++axis) {
            if (const auto name = openSizeName(*input.declaration, axis))
                sizes.try_emplace(*name, likelySize(*input.declaration, axis, *name));
        }
    }
    limitElements(inputs, sizes, 1U << 22U);
    return sizes;
}

// Many open sizes multiply, so the largest gives way until the input is a modest one.
void limitElements(std::span<const WantedInput> inputs, InputSizes &sizes,
                   std::uint64_t mostElements)
{
    for (const WantedInput &input : inputs) {
        std::vector<std::int64_t *> open;
        double fixed = 1;
        for (int axis = 0; const Dimension &size :
                           input.declaration->proto().type().tensor_type().shape().dim()) {
            if (const auto name = openSizeName(*input.declaration, axis++))
                open.push_back(&sizes.at(*name));
            else
                fixed *= static_cast<double>(size.dim_value());
        }
        const auto valueAt = [](const std::int64_t *size) { return static_cast<double>(*size); };
        while (!open.empty() && *std::ranges::max(open, {}, valueAt) > 1 &&
               std::ranges::fold_left(open | std::views::transform(valueAt), fixed,
                                      std::multiplies()) > static_cast<double>(mostElements))
            *std::ranges::max(open, {}, valueAt) /= 2;
    }
}

Result<RunInputs> makeInputs(std::span<const WantedInput> inputs, const InputChoices &choices,
                             const Progress &progress)
{
    return InputMaker(inputs, choices, progress).make();
}

Result<RunValue> fittedInput(RunValue value, const ValueInfo &declaration, const Progress &progress)
{
    if (value.kind != RunValue::Kind::Tensor)
        return value;
    const auto &type = innerTensorType(declaration.proto().type());
    const std::string before = describeType(value);
    Dims &dims = value.tensor.dims;
    const auto &wanted = type.shape().dim();
    // One sample is often saved without its batch axis, and a scalar as a list of one.
    if (type.has_shape() && std::ssize(dims) + 1 == wanted.size())
        dims.insert(dims.begin(), 1);
    else if (type.has_shape() && wanted.empty() && dims == Dims{1})
        dims.clear();
    const auto fits = [](const onnx::TensorShapeProto::Dimension &size, std::int64_t given) {
        return !isNumber(size) || size.dim_value() == given;
    };
    if (type.has_shape() && !std::ranges::equal(wanted, dims, fits))
        return fail(ErrorCode::Refused, "it takes {}, not {}",
                    formatType(declaration.proto().type()), before);
    if (const ElementType *element = findElementType(type.elem_type());
        element != nullptr && element != value.tensor.type) {
        TRY_ASSIGN(Converted converted, convertElements(value.tensor, *element, progress));
        value.tensor = std::move(converted.data);
    }
    return value;
}

InputSizes openSizesIn(std::span<const WantedInput> inputs, const NamedValues &values)
{
    InputSizes sizes;
    for (const auto &[wanted, input] : std::views::zip(inputs, values)) {
        const Dims &dims = input.value.tensor.dims;
        const int rank = wanted.declaration->proto().type().tensor_type().shape().dim_size();
        for (int axis = 0; std::cmp_equal(rank, dims.size()) && axis < rank; ++axis) {
            if (const auto name = openSizeName(*wanted.declaration, axis))
                sizes[*name] = dims[static_cast<std::size_t>(axis)];
        }
    }
    return sizes;
}

} // namespace smith
