#include "core/schema/operator_facts.h"

#include <algorithm>
#include <array>
#include <climits>
#include <ranges>
#include <unordered_set>

namespace smith {
namespace {

// Lists are words with spaces between. No operators means all that have the attribute.
struct AllowedStrings
{
    std::string_view operators;
    std::string_view attribute;
    std::string_view values;
    int since = 1;
    int until = INT_MAX;
};

constexpr std::string_view resizeCoordinates = "coordinate_transformation_mode";

constexpr auto allowedTable = std::to_array<AllowedStrings>({
    {"", "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID"},
    {"BitShift", "direction", "LEFT RIGHT"},
    {"Cast CastLike", "round_mode", "up down nearest"},
    {"CausalConvWithState", "activation", "none silu swish"},
    {"DepthToSpace", "mode", "DCR CRD"},
    {"GRU LSTM RNN", "direction", "forward reverse bidirectional"},
    {"GRU LSTM RNN", "activations",
     "Relu Tanh Sigmoid Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu Softsign "
     "Softplus"},
    {"Gelu", "approximate", "none tanh"},
    {"GridSample", "mode", "bilinear nearest bicubic", 16, 19},
    {"GridSample", "mode", "linear nearest cubic", 20},
    {"GridSample", "padding_mode", "zeros border reflection"},
    {"ImageDecoder", "pixel_format", "RGB BGR Grayscale"},
    {"LinearAttention", "update_rule", "linear gated delta gated_delta"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", "reduction", "none sum mean"},
    {"Pad", "mode", "constant reflect edge"},
    {"Pad", "mode", "wrap", 19},
    {"Resize Upsample", "mode", "nearest"},
    {"Upsample", "mode", "bilinear", 1, 6},
    {"Resize Upsample", "mode", "linear", 7},
    {"Resize", "mode", "cubic", 11},
    {"Resize", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
    {"Resize", resizeCoordinates,
     "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize"},
    {"Resize", resizeCoordinates, "tf_half_pixel_for_nn", 11, 12},
    {"Resize", resizeCoordinates, "half_pixel_symmetric", 19},
    {"Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"},
    {"RoiAlign", "mode", "avg max"},
    {"RoiAlign", resizeCoordinates, "half_pixel output_half_pixel"},
    {"ScatterElements ScatterND", "reduction", "none add mul"},
    {"ScatterElements ScatterND", "reduction", "max min", 18},
    {"StringNormalizer", "case_change_action", "NONE LOWER UPPER"},
    {"TensorScatter", "mode", "linear circular"},
    {"TfIdfVectorizer", "mode", "TF IDF TFIDF"},
    // ai.onnx.ml
    {"", "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"},
    {"CastMap", "cast_to", "TO_FLOAT TO_STRING TO_INT64"},
    {"CastMap", "map_form", "DENSE SPARSE"},
    {"Normalizer", "norm", "MAX L1 L2"},
    {"SVMClassifier SVMRegressor", "kernel_type", "LINEAR POLY RBF SIGMOID"},
    {"TreeEnsembleClassifier TreeEnsembleRegressor", "nodes_modes",
     "BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ LEAF"},
    {"TreeEnsembleRegressor", "aggregate_function", "SUM AVERAGE MIN MAX"},
    // ai.onnx.preview.training
    {"Momentum", "mode", "standard nesterov"},
});

constexpr auto scalarInputs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"BlackmanWindow HammingWindow HannWindow", "size"},
    {"Clip", "min max"},
    {"ConvInteger MatMulInteger QLinearConv QLinearMatMul",
     "x_scale w_scale a_scale b_scale y_scale x_zero_point w_zero_point a_zero_point b_zero_point "
     "y_zero_point"},
    {"CumProd CumSum", "axis"},
    {"DFT", "axis dft_length"},
    {"DequantizeLinear QuantizeLinear", "x_scale y_scale x_zero_point y_zero_point"},
    {"Dropout", "ratio training_mode"},
    {"If Loop", "M cond"},
    {"NonMaxSuppression", "max_output_boxes_per_class iou_threshold score_threshold"},
    {"OneHot", "depth"},
    {"Pad", "constant_value"},
    {"Range", "start limit delta"},
    {"STFT", "frame_step frame_length"},
    {"SequenceAt SequenceErase SequenceInsert", "position"},
    {"SplitToSequence", "split"},
    {"Trilu", "k"},
});

auto wordsOf(std::string_view list)
{
    return list | std::views::split(' ') |
           std::views::transform([](auto word) { return std::string_view(word); });
}

bool hasWord(std::string_view list, std::string_view word)
{
    return std::ranges::contains(wordsOf(list), word);
}

} // namespace

std::vector<std::string> allowedStrings(std::string_view op, int version,
                                        std::string_view attribute)
{
    std::vector<std::string> values;
    for (const AllowedStrings &row : allowedTable) {
        if (row.attribute != attribute || version < row.since || version > row.until ||
            !(row.operators.empty() || hasWord(row.operators, op)))
            continue;
        for (const std::string_view value : wordsOf(row.values))
            values.emplace_back(value);
    }
    return values;
}

bool namesElementType(std::string_view op, std::string_view attribute)
{
    return hasWord("dtype output_dtype output_datatype stash_type softmax_precision", attribute) ||
           (attribute == "to" && hasWord("Cast BitCast", op)) ||
           (attribute == "precision" && op == "QuantizeLinear");
}

bool broadcastsInputs(std::string_view op)
{
    static const std::unordered_set<std::string_view> operators{
        "Add",        "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
        "BitwiseXor", "Div",         "Equal",    "Greater",    "GreaterOrEqual",
        "Less",       "LessOrEqual", "Max",      "Mean",       "Min",
        "Mod",        "Mul",         "Or",       "Pow",        "Sub",
        "Sum",        "Where",       "Xor"};
    return operators.contains(op);
}

bool takesScalar(std::string_view op, std::string_view input)
{
    return std::ranges::any_of(scalarInputs, [&](const auto &row) {
        return hasWord(row.first, op) && hasWord(row.second, input);
    });
}

} // namespace smith
