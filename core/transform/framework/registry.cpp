#include "core/transform/framework/registry.h"

namespace smith {

std::span<const std::string> Arguments::all(std::string_view name) const
{
    const auto found = values.find(name);
    return found == values.end() ? std::span<const std::string>() : found->second;
}

EditFunctions &functionsOf(std::type_index kind)
{
    static std::map<std::type_index, EditFunctions> functions;
    return functions[kind];
}

std::map<std::string, MenuFunction *, std::less<>> &menuFunctions()
{
    static std::map<std::string, MenuFunction *, std::less<>> functions;
    return functions;
}

} // namespace smith
