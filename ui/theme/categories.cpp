#include "ui/theme/categories.h"

namespace smith {

QColor categoryColor(Category category, const Theme &theme)
{
    const auto either = [&](QRgb light, QRgb dark) { return theme.isDark ? dark : light; };
    switch (category) {
    case Category::Layer:
        return either(0x3b6fd9, 0x6d9df5);
    case Category::Activation:
        return either(0xd6602f, 0xf08d5f);
    case Category::Pool:
        return either(0x2f9557, 0x5cc488);
    case Category::Normalization:
        return either(0x14909e, 0x46c1cf);
    case Category::Reshaping:
        return either(0xa67c1b, 0xd9b355);
    case Category::Data:
        return either(0x8659cf, 0xae8cf0);
    case Category::Quantization:
        return either(0xc2478f, 0xe87ab9);
    case Category::Control:
        return either(0x5a54d1, 0x9590f5);
    case Category::Constant:
        return either(0x99a1b1, 0x6f788a);
    case Category::Math:
        break;
    }
    return either(0x5d6b85, 0x9aa9c4);
}

} // namespace smith
