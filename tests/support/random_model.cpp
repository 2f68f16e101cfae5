#include "tests/support/random_model.h"

#include "core/base/text.h"
#include "tests/support/property.h"

namespace smith::test {
namespace {

class ModelWriter
{
public:
    std::string write()
    {
        for (std::size_t count = pickBelow(3); count > 0; --count)
            writeFunction();

        Scope scope{{"x", "x2"}, {"bias", "offset"}, {"square", "mixer"}, "c"};
        const std::string body = writeSteps(scope, 3 + pickBelow(8), 0);
        std::set<std::string> outputs{scope.values.back()};
        outputs.insert(scope.values[2 + pickBelow(scope.values.size() - 2)]);
        return formatted(
            "g ({0} x, {0} x2, bool c, float[4] offset) => ({1}) <float[4] offset = {2}, "
            "float[4] bias = {3}, float[4,4] square = {4}, float[4,4] mixer = {5}> {{ {6} }} {7}",
            m_type,
            joined(outputs, ", ", [&](const std::string &name) { return m_type + " " + name; }),
            numbers(4), numbers(4), numbers(16), numbers(16), body, m_functionTexts);
    }

    const int opset = 13 + static_cast<int>(pickBelow(5));

private:
    // What a node can read.
    struct Scope
    {
        std::vector<std::string> values; // all of the model's one type
        std::vector<std::string> rows;   // float[4]
        std::vector<std::string> matrices;
        std::string condition;
    };

    static std::string numbers(int count)
    {
        const std::size_t start = pickBelow(9);
        return "{" +
               joined(std::views::iota(0, count), ", ",
                      [&](int place) {
                          return formatted(
                              "{:.2f}", (static_cast<double>(
                                             (start + (static_cast<std::size_t>(place) * 4)) % 9) -
                                         4) /
                                            8);
                      }) +
               "}";
    }

    std::string fresh(std::string_view stem) { return formatted("{}{}", stem, ++m_count); }

    // Appends a node with one output, and returns that.
    std::string add(std::string &text, const std::string &call)
    {
        const std::string output = fresh("v");
        const std::string name = pickBelow(4) == 0 ? "" : "[" + fresh("n") + "]";
        text += formatted("{} {} = {}\n", name, output, call);
        return output;
    }

    std::string writeSteps(Scope &scope, std::size_t count, int depth)
    {
        std::string text;
        for (; count > 0; --count)
            scope.values.push_back(writeStep(text, scope, depth));
        return text;
    }

    std::string writeStep(std::string &text, Scope &scope, int depth)
    {
        const std::string a = pickBelow(2) == 0 ? scope.values.back() : pickFrom(scope.values);
        const std::string b = pickFrom(scope.values);
        const std::size_t kind = 11 - pickBelow(12); // so that a case shrinks to plain nodes
        if (pickBelow(3) == 2)
            return writeLayer(text, a, b);
        if (kind == 0 && depth < 2 && !scope.condition.empty()) {
            const std::string taken = writeBranch(scope, depth);
            const std::string other = writeBranch(scope, depth);
            return add(text, formatted("If ({}) <then_branch = {}, else_branch = {}>",
                                       scope.condition, taken, other));
        }
        if (kind == 1 && depth < 2) {
            const std::string trips = add(text, "Constant <value = int64 {2}> ()");
            const std::string goesOn = add(text, "Constant <value = bool {1}> ()");
            return add(text, formatted("Loop ({}, {}, {}) <body = {}>", trips, goesOn, a,
                                       writeLoopBody(scope, depth)));
        }
        if (kind == 2 && !m_functions.empty())
            return add(text, formatted("custom.{} <slope = 0.25> ({})", pickFrom(m_functions), a));
        if (kind == 3 && !scope.matrices.empty())
            return add(text, formatted("MatMul ({}, {})", a, pickFrom(scope.matrices)));
        if (kind == 4 || kind == 5) {
            if (scope.rows.empty() || kind == 5)
                scope.rows.push_back(
                    add(text, formatted("Constant <value = float[4] {}> ()", numbers(4))));
            return add(text, formatted("Add ({}, {})", a, pickFrom(scope.rows)));
        }
        if (kind == 6) {
            const std::string blocks = add(text, "Constant <value = int64[3] {-1, 2, 2}> ()");
            const std::string folded = add(text, formatted("Reshape ({}, {})", a, blocks));
            const std::string turned =
                add(text, formatted("Transpose <perm = [0, 2, 1]> ({})", folded));
            const std::string shape = add(text, formatted("Shape ({})", a));
            return add(text, formatted("Reshape ({}, {})", turned, shape));
        }
        if (kind == 7) {
            const std::string sizes = add(text, "Constant <value = int64[2] {1, 3}> ()");
            const std::string head = fresh("v");
            const std::string tail = fresh("v");
            text += formatted("{}, {} = Split <axis = 1> ({}, {})\n", head, tail, a, sizes);
            return add(text, formatted("Concat <axis = 1> ({}, {})", tail, head));
        }
        if (kind == 8)
            return add(text,
                       formatted("{} ({}, {})", pickFrom({"Add", "Sub", "Mul", "Max"}), a, b));
        if (kind == 9)
            return add(text, formatted("Identity ({})", a));
        return add(text,
                   formatted("{} ({})",
                             pickFrom({"Neg", "Tanh", "Sigmoid", "Softmax", "Elu <alpha = 0.5>"}),
                             a));
    }

    std::string floats(std::string &text, std::string_view shape, int count)
    {
        return add(text, formatted("Constant <value = float{} {}> ()", shape, numbers(count)));
    }
    std::string integers(std::string &text, const std::string &list)
    {
        return add(text, formatted("Constant <value = int64[{}] {{{}}}> ()",
                                   std::ranges::count(list, ',') + 1, list));
    }
    std::string reshaped(std::string &text, const std::string &value, const std::string &target)
    {
        return add(text, formatted("Reshape ({}, {})", value, integers(text, target)));
    }

    // The operators of trained models, on two channels of two elements.
    std::string writeLayer(std::string &text, const std::string &a, const std::string &b)
    {
        const auto call = [&]<class... Names>(std::string_view op, const Names &...inputs) {
            return add(text,
                       formatted("{} ({})", op, joined(std::vector<std::string>{inputs...}, ", ")));
        };
        const auto constant = [&](std::string_view value) {
            return add(text, formatted("Constant <value = {}> ()", value));
        };
        const auto channels = [&](const std::string &value) {
            return reshaped(text, value, "0, 2, 2");
        };
        const auto flat = [&](const std::string &value) { return call("Flatten", value); };
        switch (pickBelow(8)) {
        case 0:
            return call("Clip", a, constant("float {-0.25}"), constant("float {0.5}"));
        case 1:
            return call("Cast <to = 1>", call("Neg", call("Cast <to = 11>", a)));
        case 2:
            return call("Gather <axis = 1>", a, integers(text, "3, 0, 0, 2"));
        case 3:
            return call("Slice", call("Pad", a, integers(text, "0, 1, 0, 2")), integers(text, "2"),
                        integers(text, "-1"), integers(text, "1"));
        case 4:
            return call("Gemm <alpha = 0.5, transB = 1>", a, floats(text, "[4,4]", 16),
                        floats(text, "[4]", 4));
        case 5:
            return flat(
                call(pickFrom({"MaxPool", "AveragePool"}) + " <kernel_shape = [2], pads = [1, 0]>",
                     channels(a)));
        case 6:
            return flat(call("BatchNormalization",
                             call("Conv <pads = [1, 1]>", channels(a), floats(text, "[2,2,3]", 12)),
                             floats(text, "[2]", 2), floats(text, "[2]", 2), floats(text, "[2]", 2),
                             constant("float[2] {0.5, 2}")));
        default:
            const std::string keys = channels(b);
            const std::string scores =
                call("MatMul", channels(a), call("Transpose <perm = [0, 2, 1]>", keys));
            const std::string masked =
                call("Add", scores, constant("float[2,2] {0, -10000, 0, 0}"));
            return flat(call("MatMul", call("Softmax", masked), keys));
        }
    }

    std::string writeBranch(Scope scope, int depth)
    {
        const std::string weight = fresh("w");
        scope.rows.push_back(weight);
        const std::string body = writeSteps(scope, 1 + pickBelow(3), depth + 1);
        return formatted("{} () => ({} {}) <float[4] {} = {}> {{ {} }}", fresh("branch"), m_type,
                         scope.values.back(), weight, numbers(4), body);
    }

    std::string writeLoopBody(Scope scope, int depth)
    {
        const std::string carried = fresh("carried");
        const std::string condition = fresh("on");
        scope.values.push_back(carried);
        std::string body = writeSteps(scope, 1 + pickBelow(3), depth + 1);
        const std::string goesOn = add(body, formatted("Identity ({})", condition));
        return formatted("{0} (int64 {1}, bool {2}, {3} {4}) => (bool {5}, {3} {6}) {{ {7} }}",
                         fresh("body"), fresh("i"), condition, m_type, carried, goesOn,
                         scope.values.back(), body);
    }

    void writeFunction()
    {
        const std::string name = fresh("Block");
        Scope scope{{fresh("p")}};
        std::string body = writeSteps(scope, 1 + pickBelow(3), 2);
        const std::string result =
            add(body, formatted("LeakyRelu <alpha: float = @slope> ({})", scope.values.back()));
        m_functionTexts += formatted(
            R"(<domain: "custom", opset_import: ["": {}, "custom": 1]> {} <slope> ({}) => ({}) {{ {} }} )",
            opset, name, scope.values.front(), result, body);
        m_functions.push_back(name);
    }

    const std::string m_type = pickFrom({"float[N,4]", "float[1,4]"});
    std::vector<std::string> m_functions;
    std::string m_functionTexts;
    int m_count = 0;
};

} // namespace

onnx::ModelProto randomModel()
{
    ModelWriter writer;
    return parseModel(writer.write(), writer.opset);
}

} // namespace smith::test
