#include "core/analysis/query/find_tensor.h"

#include "core/base/text.h"
#include "core/model/literals/string_text.h"

namespace smith {
namespace {

Failure noSuchTensor(const Model &model, const std::string &name)
{
    if (findDefinition(model, {}, name))
        return fail(ErrorCode::NoMatch,
                    "{} is no initializer and no Constant's output, so only a run gives its values",
                    inQuotes(name));
    std::vector<std::string> names;
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        if (!place.name.empty())
            names.push_back(place.name);
    });
    if (names.empty())
        return fail(ErrorCode::NoMatch, "it has no tensor {}, nor any other", inQuotes(name));
    const auto holder =
        std::ranges::find_if(names, [&](const std::string &other) { return other.contains(name); });
    return fail(ErrorCode::NoMatch, "it has no tensor {}; did you mean {}?", inQuotes(name),
                printable(holder != names.end() ? *holder : nearestWord(name, names)));
}

} // namespace

Result<TensorPlace> findTensor(const Model &model, const std::string &name)
{
    const std::string unquoted = parseString(name).value_or(name);
    for (const std::string &spelling : {name, unquoted}) {
        if (const auto place = constantPlace(model, {}, spelling))
            return *place;
    }
    std::vector<TensorPlace> found;
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        if (!place.name.empty() && (place.name == name || place.name == unquoted))
            found.push_back(place);
    });
    if (found.size() > 1)
        return fail(ErrorCode::NoMatch,
                    "{} subgraphs or functions have a tensor {}; reach it through its node, with "
                    "get and set or in the window",
                    found.size(), inQuotes(name));
    return found.empty() ? noSuchTensor(model, name) : Result<TensorPlace>(found.front());
}

} // namespace smith
