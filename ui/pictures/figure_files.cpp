#include "ui/pictures/figure_files.h"

#include "ui/widgets/plain_text.h"

#include <QDir>

namespace smith {
namespace {

const QString figureSuffix = ".figure";

} // namespace

QStringList savedFigureNames(const Path &model)
{
    const QString prefix = pathText(model.stem()) + ".";
    QStringList names;
    for (const QString &file :
         model.empty()
             ? QStringList()
             : QDir(pathText(model.parent_path())).entryList({"*" + figureSuffix}, QDir::Files)) {
        // A further dot would be part of another model's name, such as a.int8.onnx.
        if (file.startsWith(prefix) && file.sliced(prefix.size()).count('.') == 1)
            names.append(file.sliced(prefix.size()).chopped(figureSuffix.size()));
    }
    return names;
}

Result<Path> figurePath(const Path &model, const QString &name)
{
    if (model.empty())
        return fail(ErrorCode::Refused,
                    "a figure is saved beside its model, so save the model first");
    if (name.trimmed().isEmpty() || name.contains('.') || name.contains('/') || name.contains('\\'))
        return fail(ErrorCode::BadValue, "give the figure a name, without dots or slashes");
    return model.parent_path() /
           toPath(pathText(model.stem()) + "." + name.trimmed() + figureSuffix);
}

} // namespace smith
