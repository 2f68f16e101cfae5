#include "ui/theme/categories.h"

namespace smith {

// None is the blue, amber, red or bright green that tell a state.
QColor categoryColor(Category category, const Theme &theme)
{
    const auto either = [&](QRgb light, QRgb dark) { return theme.isDark ? dark : light; };
    switch (category) {
    case Category::Layer:
        return either(0x7048c8, 0xa98af2);
    case Category::Activation:
        return either(0xc9667f, 0xe894a9);
    case Category::Pool:
        return either(0x7a9638, 0xa6c466);
    case Category::Normalization:
        return either(0x12908a, 0x45c4bc);
    case Category::Reshaping:
        return either(0x8b8880, 0xb0aca2);
    case Category::Data:
        return either(0x4a8fa8, 0x7dbbd2);
    case Category::Quantization:
        return either(0x9a5fa8, 0xc791d4);
    case Category::Control:
        return either(0x39435c, 0xc3cadb);
    case Category::Constant:
        return either(0x99a1b1, 0x6f788a);
    case Category::Math:
        break;
    }
    return either(0x5d6b85, 0x9aa9c4);
}

} // namespace smith
