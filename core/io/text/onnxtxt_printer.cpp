#include "core/io/text/onnxtxt_printer.h"

#include "core/base/text.h"
#include "core/model/tensor/tensor_data.h"

#include <onnx/defs/parser.h>
#include <onnx/defs/printer.h>

#include <cmath>

namespace smith {
namespace {

constexpr std::size_t widestTextLine = 100;

bool isWordCharacter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_';
}

// Whether the parser takes it for a name wherever it stands.
bool isPlainWord(const std::string &name)
{
    constexpr auto reserved = std::to_array<std::string_view>(
        {"seq", "map", "optional", "sparse_tensor", "inf", "infinity", "nan"});
    const std::string lead = lowered(name.substr(0, name.find('_')));
    return !name.empty() && (name[0] < '0' || name[0] > '9') &&
           std::ranges::all_of(name, isWordCharacter) &&
           !onnx::PrimitiveTypeNameMap::IsTypeName(name) &&
           !std::ranges::contains(reserved, name) &&
           !std::ranges::contains(std::span(reserved).last(3), lead);
}

// A carriage return is escaped so that no CRLF appears, which a reader would turn into a line end.
std::string quotedText(const std::string &text)
{
    std::string result = "\"";
    for (const char character : text) {
        if (character == '"' || character == '\\' || (character == '\n' && result.back() == '\r'))
            result += '\\';
        result += character;
    }
    return result + '"';
}

std::string nameText(const std::string &name)
{
    return isPlainWord(name) ? name : quotedText(name);
}

constexpr auto literalText = []<class T>(const T &value) -> std::string {
    if constexpr (std::is_same_v<T, std::string>) {
        return quotedText(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        const std::string text =
            formatted("{}", std::fpclassify(value) == FP_SUBNORMAL ? T{0} : value);
        return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    } else {
        return std::to_string(value);
    }
};

std::string entryText(const onnx::StringStringEntryProto &entry)
{
    return formatted("{}: {}", quotedText(entry.key()), quotedText(entry.value()));
}

std::string opsetsText(const auto &imports)
{
    return formatted("opset_import: [{}]",
                     joined(imports, ", ", [](const onnx::OperatorSetIdProto &import) {
                         return formatted("{}: {}", quotedText(import.domain()), import.version());
                     }));
}

std::string declarationText(const onnx::ValueInfoProto &info)
{
    const std::string type = onnx::ProtoToString(info.type());
    return (type.empty() ? "" : type + " ") + nameText(info.name());
}

class OnnxtxtPrinter
{
public:
    std::string text;

    void model(const onnx::ModelProto &proto)
    {
        std::vector<std::string> header{formatted("ir_version: {}", proto.ir_version()),
                                        opsetsText(proto.opset_import())};
        addIfSet(header, "producer_name", proto.producer_name());
        addIfSet(header, "producer_version", proto.producer_version());
        addIfSet(header, "domain", proto.domain());
        if (proto.model_version() != 0)
            header.push_back(formatted("model_version: {}", proto.model_version()));
        addIfSet(header, "doc_string", proto.doc_string());
        if (!proto.metadata_props().empty())
            header.push_back(formatted("metadata_props: [{}]",
                                       joined(proto.metadata_props(), ",\n    ", entryText)));
        text += formatted("<\n  {}\n>\n", joined(header, ",\n  "));
        graph(proto.graph(), nameText(proto.graph().name()));
        for (const onnx::FunctionProto &item : proto.functions())
            function(item);
        text += '\n';
    }

    void graph(const onnx::GraphProto &proto, const std::string &name)
    {
        text += name + " ";
        list("(", proto.input(), ")", declarationText);
        text += " => ";
        list("(", proto.output(), ")", declarationText);
        body(proto.initializer(), proto.value_info(), proto.node());
    }

private:
    static void addIfSet(std::vector<std::string> &header, std::string_view key,
                         const std::string &value)
    {
        if (!value.empty())
            header.push_back(formatted("{}: {}", key, quotedText(value)));
    }

    void newLine(std::size_t deeper = 0)
    {
        text += '\n';
        m_lineStart = text.size();
        text.append(2 * (m_depth + deeper), ' ');
    }

    void list(std::string_view open, const auto &items, std::string_view close, const auto &textOf)
    {
        text += open;
        for (bool isFirst = true; const auto &item : items) {
            const std::string itemText = textOf(item);
            if (!std::exchange(isFirst, false)) {
                text += ',';
                if (text.size() - m_lineStart + itemText.size() > widestTextLine + (2 * m_depth))
                    newLine(2);
                else
                    text += ' ';
            }
            text += itemText;
        }
        text += close;
    }

    void function(const onnx::FunctionProto &proto)
    {
        std::vector<std::string> header{"domain: " + quotedText(proto.domain()),
                                        opsetsText(proto.opset_import())};
        addIfSet(header, "overload", proto.overload());
        addIfSet(header, "doc_string", proto.doc_string());
        text += formatted("\n\n<{}>", joined(header, ", "));
        newLine();
        text += nameText(proto.name());
        attributes(proto.attribute_proto(), joined(proto.attribute(), ", ", nameText));
        list(" (", proto.input(), ") => ", nameText);
        list("(", proto.output(), ")", nameText);
        body(std::vector<onnx::TensorProto>(), proto.value_info(), proto.node());
    }

    void body(const auto &weights, const auto &declarations, const auto &nodes)
    {
        const char *separator = "<";
        const auto startEntry = [&] {
            if (*separator == '<')
                newLine();
            text += std::exchange(separator, ",");
            newLine(1);
        };
        for (const onnx::TensorProto &weight : weights) {
            startEntry();
            tensor(weight, " " + nameText(weight.name()) + " = ");
        }
        for (const onnx::ValueInfoProto &info : declarations) {
            startEntry();
            text += declarationText(info);
        }
        if (*separator != '<') {
            newLine();
            text += '>';
        }
        text += " {";
        ++m_depth;
        for (const onnx::NodeProto &item : nodes)
            node(item);
        --m_depth;
        newLine();
        text += '}';
    }

    void node(const onnx::NodeProto &proto)
    {
        newLine();
        if (!proto.name().empty())
            text += "[" + nameText(proto.name()) + "] ";
        list("", proto.output(), " = ", nameText);
        text += (proto.domain().empty() ? "" : proto.domain() + ".") + proto.op_type() +
                (proto.overload().empty() ? "" : ":" + proto.overload());
        list(" (", proto.input(), ")", nameText);
        attributes(proto.attribute(), {});
    }

    void attributes(const auto &items, const std::string &first)
    {
        using Types = onnx::AttributeProto;
        bool isOpen = !first.empty();
        text += isOpen ? " <" + first : "";
        for (const onnx::AttributeProto &item : items) {
            if (item.type() == Types::UNDEFINED ||
                (item.type() == Types::SPARSE_TENSOR && item.ref_attr_name().empty()))
                continue;
            text += std::exchange(isOpen, true) ? ", " : " <";
            text += formatted("{}: {} = ", item.name(),
                              onnx::AttributeTypeNameMap::ToString(item.type()));
            value(item);
        }
        text += isOpen ? ">" : "";
    }

    void value(const onnx::AttributeProto &proto)
    {
        using Types = onnx::AttributeProto;
        if (!proto.ref_attr_name().empty()) {
            text += "@" + nameText(proto.ref_attr_name());
            return;
        }
        switch (proto.type()) {
        case Types::INT:
            text += literalText(proto.i());
            return;
        case Types::FLOAT:
            text += literalText(proto.f());
            return;
        case Types::STRING:
            text += literalText(proto.s());
            return;
        case Types::INTS:
            return list("[", proto.ints(), "]", literalText);
        case Types::FLOATS:
            return list("[", proto.floats(), "]", literalText);
        case Types::STRINGS:
            return list("[", proto.strings(), "]", literalText);
        case Types::TYPE_PROTO:
            text += onnx::ProtoToString(proto.tp());
            return;
        case Types::TENSOR: {
            const std::string &name = proto.t().name();
            const bool isExternal = proto.t().data_location() == onnx::TensorProto::EXTERNAL;
            // After a name in quotes, the parser would take it for a type.
            return tensor(proto.t(),
                          isPlainWord(name) ? " " + name + " = " : (isExternal ? " = " : " "));
        }
        case Types::GRAPH: {
            // Here the parser takes a name in quotes for a string.
            std::string name = proto.g().name();
            std::ranges::replace_if(name, std::not_fn(isWordCharacter), '_');
            return graph(proto.g(), isPlainWord(name) ? name : "graph_" + name);
        }
        default:
            text += "[]"; // the parser drops the items of other lists
        }
    }

    void tensor(const onnx::TensorProto &proto, const std::string &label)
    {
        text += onnx::PrimitiveTypeNameMap::ToString(proto.data_type());
        if (!proto.dims().empty())
            text += "[" + joined(proto.dims(), ",", literalText) + "]";
        text += label;
        if (proto.data_location() == onnx::TensorProto::EXTERNAL)
            return list("[", proto.external_data(), "]", entryText);
        const std::size_t before = text.size();
        [&](const auto &...fields) {
            ((fields.empty() ? void() : list("{", fields, "}", literalText)), ...);
        }(proto.float_data(), proto.double_data(), proto.int32_data(), proto.int64_data(),
          proto.uint64_data(), proto.string_data());
        if (text.size() == before)
            text += elementCount(proto.dims()) == 0 ? "{}" : "{...}";
    }

    std::size_t m_depth = 0;
    std::size_t m_lineStart = 0;
};

} // namespace

std::string asOnnxtxt(const onnx::ModelProto &model)
{
    OnnxtxtPrinter printer;
    printer.model(model);
    return std::move(printer.text);
}

std::string asOnnxtxt(const onnx::GraphProto &graph)
{
    OnnxtxtPrinter printer;
    printer.graph(graph, nameText(graph.name()));
    return std::move(printer.text) + '\n';
}

} // namespace smith
