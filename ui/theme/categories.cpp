#include "ui/theme/categories.h"

#include <array>
#include <ranges>
#include <unordered_map>

namespace smith {
namespace {

struct Family
{
    Category category;
    QRgb light;
    QRgb dark;
    std::string_view operators;
};

// Common operators of com.microsoft are here too: the domain does not change what they are.
constexpr auto families = std::to_array<Family>({
    {Category::Layer, 0x3b6fd9, 0x6d9df5,
     "Attention CausalConvWithState Conv ConvInteger ConvTranspose DeformConv Einsum FlexAttention "
     "FusedConv FusedGemm FusedMatMul GRU Gemm GroupQueryAttention LSTM LinearAttention "
     "LinearClassifier LinearRegressor MatMul MatMulInteger MatMulNBits MultiHeadAttention "
     "QLinearConv QLinearMatMul RNN SVMClassifier SVMRegressor TreeEnsemble TreeEnsembleClassifier "
     "TreeEnsembleRegressor"},
    {Category::Activation, 0xd6602f, 0xf08d5f,
     "BiasGelu Celu Clip Dropout Elu Erf FastGelu Gelu HardSigmoid HardSwish Hardmax LeakyRelu "
     "LogSoftmax Mish PRelu QuickGelu Relu Selu Shrink Sigmoid Softmax Softplus Softsign Swish "
     "Tanh "
     "ThresholdedRelu"},
    {Category::Pool, 0x2f9557, 0x5cc488,
     "ArgMax ArgMin AveragePool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool "
     "MaxRoiPool MaxUnpool NonMaxSuppression ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
     "ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare RoiAlign TopK"},
    {Category::Normalization, 0x14909e, 0x46c1cf,
     "BatchNormalization GroupNormalization InstanceNormalization LRN LayerNormalization "
     "LpNormalization MeanVarianceNormalization Normalizer RMSNormalization Scaler "
     "SimplifiedLayerNormalization SkipLayerNormalization"},
    {Category::Reshaping, 0xa67c1b, 0xd9b355,
     "DepthToSpace Expand Flatten Identity Reshape Shape Size SpaceToDepth Squeeze Transpose "
     "Unsqueeze"},
    {Category::Data, 0x8659cf, 0xae8cf0,
     "CenterCropPad Compress Concat Gather GatherElements GatherND GridSample OneHot Pad Resize "
     "RotaryEmbedding Scatter ScatterElements ScatterND Slice Split Tile Trilu Upsample Where "
     "ZipMap"},
    {Category::Quantization, 0xc2478f, 0xe87ab9,
     "BitCast Cast CastLike DequantizeLinear DynamicQuantizeLinear QuantizeLinear"},
    {Category::Control, 0x5a54d1, 0x9590f5, "If Loop Scan SequenceMap"},
    {Category::Constant, 0x99a1b1, 0x6f788a,
     "Constant ConstantOfShape EyeLike RandomNormal RandomNormalLike RandomUniform "
     "RandomUniformLike Range"},
    {Category::Math, 0x5d6b85, 0x9aa9c4, ""},
});

} // namespace

Category categoryOf(std::string_view op)
{
    static const auto byOperator = [] {
        std::unordered_map<std::string_view, Category> map;
        for (const Family &family : families) {
            for (const auto name : family.operators | std::views::split(' '))
                map.emplace(std::string_view(name), family.category);
        }
        return map;
    }();
    const auto found = byOperator.find(op);
    return found == byOperator.end() ? Category::Math : found->second;
}

QColor categoryColor(Category category, const Theme &theme)
{
    const Family &family = families[static_cast<std::size_t>(category)];
    return theme.isDark ? family.dark : family.light;
}

} // namespace smith
