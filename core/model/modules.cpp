#include "core/model/modules.h"

#include <ranges>

namespace smith {
namespace {

// Deeper than any real network; it bounds the depth of the tree that is built from the paths.
constexpr std::size_t maxModuleDepth = 32;

std::vector<std::string_view> splitAt(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (const auto part : text | std::views::split(separator))
        parts.emplace_back(part);
    return parts;
}

// The last part is always the operator, not a module.
std::vector<std::string_view> scopesOf(const Node &node)
{
    for (const onnx::StringStringEntryProto &entry : node.proto().metadata_props()) {
        if (entry.key() == "pkg.torch.onnx.name_scopes") { // ['', 'layers.0', 'relu']
            const auto parts = splitAt(entry.value(), '\'');
            std::vector<std::string_view> scopes;
            for (std::size_t index = 1; index < parts.size(); index += 2)
                scopes.push_back(parts[index]);
            return scopes;
        }
    }
    for (const onnx::StringStringEntryProto &entry : node.proto().metadata_props()) {
        if (entry.key() == "namespace") { // : Net/layers.0: Layer/relu: aten.relu
            auto scopes = splitAt(entry.value(), '/');
            for (std::string_view &scope : scopes)
                scope = scope.substr(0, scope.find(": "));
            return scopes;
        }
    }
    return splitAt(node.name(), '/');
}

} // namespace

std::vector<std::string_view> modulePath(const Node &node)
{
    std::vector<std::string_view> scopes = scopesOf(node);
    if (!scopes.empty())
        scopes.pop_back();
    std::erase_if(scopes, [](std::string_view scope) {
        return scope.empty() || scope.starts_with("_empty_nn_module_stack");
    });
    scopes.resize(std::min(scopes.size(), maxModuleDepth));
    for (std::size_t index = scopes.size(); index-- > 1;) {
        const std::string_view parent = scopes[index - 1];
        std::string_view &scope = scopes[index];
        if (!scope.starts_with(parent) || !scope.substr(parent.size()).starts_with('.'))
            continue;
        // A number alone says nothing, so it keeps the last word of its parent's name.
        const std::size_t lastLetter = scope.find_last_not_of(".0123456789");
        scope.remove_prefix(lastLetter > parent.size() && lastLetter != std::string_view::npos
                                ? parent.size() + 1
                                : scope.substr(0, lastLetter + 1).rfind('.') + 1);
    }
    return scopes;
}

std::string_view modulePrefix(const Node &node)
{
    return std::string_view(node.name()).substr(0, node.name().rfind('/') + 1);
}

std::string_view shortName(const Node &node, std::string_view enclosingModule)
{
    const std::string_view name = node.name();
    enclosingModule.remove_prefix(enclosingModule.rfind('/') + 1);
    const std::size_t at = name.rfind(std::string(enclosingModule) + '/');
    return at == std::string_view::npos ? name : name.substr(at + enclosingModule.size() + 1);
}

} // namespace smith
