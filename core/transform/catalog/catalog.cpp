#include "core/transform/catalog/catalog.h"

#include "core/transform/catalog/command_edits.h"
#include "core/transform/catalog/deploy_edits.h"
#include "core/transform/catalog/selection_edits.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

std::vector<std::vector<std::string>> listSimplifyPasses()
{
    std::vector<std::vector<std::string>> rows;
    for (const SimplifyPass &pass : simplifyPasses())
        rows.push_back({std::string(pass.name), std::string(pass.summary)});
    return rows;
}

// For an edit that measures its error by running.
std::vector<Argument> withRunArguments(std::vector<Argument> arguments)
{
    using enum Argument::Count;
    arguments.append_range(std::vector<Argument>{
        {"--keep", Any, "Leave these nodes as they are", "NODES"},
        {"--tolerance", Optional,
         "Keep as few more as hold each output's error within this share of its largest value",
         "X"},
        {"--inputs", Optional, "A folder with input_0.pb and so on", "DIR"},
        {"--input", Any, "An input from a picture, an .npy or a .pb file, or a folder of them",
         "NAME=FILE"},
        {"--value", Any, "An input as typed", "NAME=VALUE"},
        {"--dim", Any, "A symbolic size of the random inputs", "NAME=SIZE"},
        {"--mean", Optional, "Subtracted from a picture's 0 to 1", "LIST"},
        {"--std", Optional, "By which that is then divided", "LIST"},
        {"--seed", Optional, "Of the random inputs", "N"}});
    return arguments;
}

std::vector<CatalogEntry> editEntries()
{
    using enum Argument::Count;
    using Needs = MenuItem::Needs;
    using Section = MenuItem::Section;
    const Argument nodes{"NODES", One, nodesHelp};
    const Argument assignments{"ASSIGNMENT", Any, "PARAM=VALUE, as for set"};
    return {
        {"set",
         "Assign or add attributes and constant inputs",
         "set model.onnx /stem/Conv strides=2,2 -o out.onnx\n"
         "set model.onnx op:Resize mode=linear --in-place\n"
         "set model.onnx my_node 'gain:floats=0.5, 2' -o out.onnx",
         {nodes,
          {"ASSIGNMENT", OneOrMore,
           "PARAM=VALUE, or PARAM:TYPE=VALUE where neither node nor schema gives the type"}},
         setFrom},
        {"unset",
         "Remove attributes and optional constant inputs",
         "unset model.onnx op:Reshape allowzero -o out.onnx",
         {nodes, {"PARAM", OneOrMore, "An attribute or an optional constant input"}},
         unsetFrom},
        {"set-meta",
         "Set or remove the model's metadata",
         "set-meta model.onnx license=MIT --in-place\n"
         "set-meta model.onnx --remove author -o out.onnx",
         {{"ASSIGNMENT", Any, "KEY=VALUE"}, {"--remove", Any, "Remove this key", "KEY"}},
         setMetaFrom},
        {"set-tensor",
         "Replace the values of a weight or a Constant",
         "set-tensor model.onnx mean '0.485, 0.456, 0.406' -o out.onnx\n"
         "set-tensor model.onnx fc.bias 'fill 0' --in-place\n"
         "set-tensor model.onnx fc.weight --from weight.npy -o out.onnx",
         {{"NAME", One, "An initializer, or a Constant's output"},
          {"VALUE", Optional, "A list, nested lists or `fill X`, optionally after a type"},
          {"--from", Optional, "An .npy or .pb file, converted to the tensor's type", "FILE"},
          {"--reshape", Flag, "Take the file's shape too"}},
         setTensorFrom},
        {"extract",
         "Keep the part of a model between values",
         "extract model.onnx --output /head/Concat_output_0 -o body.onnx\n"
         "extract model.onnx --keep 'name:/encoder/*' -o encoder.onnx",
         {{"--input", Any, "Start at this value; VALUE=TYPE where its type is not known", "VALUE"},
          {"--output", Any, "End at this value", "VALUE"},
          {"--keep", Optional, "Keep just these nodes", "NODES"}},
         extractFrom,
         {{"endHere", "&End the Model Here", Section::Cutting, Needs::Anything, endHere},
          {"startHere", "&Start the Model Here", Section::Cutting, Needs::Anything, startHere},
          {"keepSelection", "&Keep Only the Selection", Section::Cutting, Needs::Nodes, keepOnly}}},
        {"insert",
         "Insert a node after a value",
         "insert model.onnx Div --after image 'B=255' -o out.onnx\n"
         "insert model.onnx ArgMax --after logits axis=1 keepdims=0 -o out.onnx",
         {{"OP", One, "The operator"},
          assignments,
          {"--after", Optional, "The value that it reads", "VALUE"},
          {"--after-each", Optional, "Instead, insert one after each of these nodes", "NODES"},
          {"--reads", Any, "Another of its inputs reads this value", "INPUT=VALUE"},
          {"--before", Optional, "Only this node reads the new one", "NODE"}},
         insertFrom,
         {{"insertNode", "&Insert a Node After…", Section::Nodes, Needs::Anything, {}, "Ctrl+N"}}},
        {"replace",
         "Give nodes another operator",
         "replace model.onnx op:Relu LeakyRelu alpha=0.1 -o out.onnx",
         {nodes, {"OP", One, "The new operator"}, assignments},
         replaceFrom,
         {{"replaceOperator", "Replace the &Operator…", Section::Nodes, Needs::Nodes}}},
        {"rewire",
         "Make a node's input read another value",
         "rewire model.onnx /head/Add B /stem/Relu_output_0 -o out.onnx",
         {{"NODE", One, "One node"},
          {"INPUT", One, "The input's name in the operator's schema, or @0"},
          {"VALUE", One, "What it is to read"}},
         rewireFrom,
         {{"rewire", "Re&wire an Input…", Section::Nodes, Needs::OneNode}}},
        {"rename",
         "Rename a value wherever it is used, or a node",
         "rename model.onnx input.1 image -o out.onnx\n"
         "rename model.onnx at:0 stem --node -o out.onnx",
         {{"OLD", One, "A value of the main graph"},
          {"NEW", One, "Its new name"},
          {"--node", Flag, "OLD is a node"}},
         renameFrom,
         {{"rename", "&Rename…", Section::Nodes, Needs::OneThing, {}, "Ctrl+Shift+R"}}},
        {"remove",
         "Delete or bypass nodes",
         "remove model.onnx op:Dropout --bypass -o out.onnx",
         {nodes, {"--bypass", Flag, "Join their readers to their first input that is no constant"}},
         removeFrom,
         {{"bypassNodes", "B&ypass", Section::Nodes, Needs::Nodes, bypassSelected, "Shift+Del"},
          {"deleteNodes", "&Delete", Section::Nodes, Needs::Nodes, deleteSelected, "Del"}}},
        {"set-batch",
         "Change the batch size of all inputs, or make it dynamic",
         "set-batch model.onnx 8 -o out.onnx\n"
         "set-batch model.onnx batch -o dynamic.onnx",
         {{"SIZE", One, "A number, or a name"}},
         setBatchFrom,
         {{"changeBatch",
           "Change the &Batch Size…",
           Section::Deploying,
           Needs::Nothing,
           {},
           "Ctrl+B"}}},
        {"set-dim",
         "Fix symbolic sizes to numbers",
         "set-dim model.onnx batch=1 seq=128 -o out.onnx",
         {{"ASSIGNMENT", OneOrMore, "NAME=SIZE"}},
         setDimFrom,
         {{"fixSizes", "&Fix Symbolic Sizes…", Section::Sizes}}},
        {"set-input",
         "Set an input's element type and shape",
         "set-input model.onnx image 'float32[batch,3,224,224]' -o out.onnx",
         {{"NAME", One, "An input"}, {"TYPE", One, "Such as float32[batch,3,?,224]"}},
         setInputFrom,
         {{"setInput", "Set an Input's &Type…", Section::Sizes}}},
        {"set-output",
         "Declare an output's type",
         "set-output model.onnx logits 'float32[batch,10]' -o out.onnx",
         {{"NAME", One, "An output"}, {"TYPE", One, "Such as float32[batch,10]"}},
         setOutputFrom},
        {"declare",
         "Write the inferred types of the outputs into the file",
         "declare model.onnx --inner -o out.onnx",
         {{"--inner", Flag, "Also those of all other values"}},
         declareFrom,
         {{"declareType", "Declare the Inferred Type", Section::Sizes, Needs::Anything,
           declareSelected},
          {"declareAll", "Declare All Inferred Types", Section::Sizes, Needs::Nothing,
           declareAll}}},
        {"cast",
         "Give an input or output another element type, by a Cast",
         "cast model.onnx image uint8 -o out.onnx",
         {{"NAME", One, "An input or an output"}, {"TYPE", One, "Such as uint8 or float16"}},
         castFrom,
         {{"castInterface", "&Cast an Input or Output…", Section::Sizes}}},
        {"add-output",
         "Make values outputs of the model",
         "add-output model.onnx /stem/Relu_output_0 -o out.onnx",
         {{"VALUE", OneOrMore, "Values of the main graph"}},
         addOutputFrom,
         {{"addOutput", "&Add as an Output", Section::Interface, Needs::Anything, addAsOutput}}},
        {"remove-io",
         "Remove outputs, or inputs that nothing reads",
         "remove-io model.onnx --output aux_logits -o out.onnx",
         {{"--input", Any, "An input to remove", "NAME"},
          {"--output", Any, "An output to remove", "NAME"},
          {"--weights", Flag, "Take all weights off the inputs"}},
         removeIoFrom,
         {{"unlist", "Remove the Input or Output", Section::Interface, Needs::InputOrOutput,
           unlistSelected}}},
        {"reorder",
         "Put inputs or outputs first, in this order",
         "reorder model.onnx --input mask --input ids -o out.onnx",
         {{"--input", Any, "The next input", "NAME"}, {"--output", Any, "The next output", "NAME"}},
         reorderFrom,
         {{"moveUp", "Move the Input or Output &Up", Section::Interface, Needs::InputOrOutput,
           moveUp},
          {"moveDown", "Move the Input or Output Dow&n", Section::Interface, Needs::InputOrOutput,
           moveDown}}},
        {"simplify",
         "Get the same results from fewer nodes",
         "simplify model.onnx -o out.onnx\n"
         "simplify model.onnx --select 'name:/encoder/*' --skip gemm -o out.onnx\n"
         "simplify --list",
         {{"--select", Optional, "Change only these nodes", "NODES"},
          {"--skip", Any, "Leave this pass out", "PASS"}},
         simplifyFrom,
         {{"simplify", "Si&mplify…", Section::Simplifying, Needs::Nothing, {}, "Ctrl+Shift+L"}},
         listSimplifyPasses},
        {"set-version",
         "Convert to another opset, or set the IR version",
         "set-version model.onnx --opset 17 -o out.onnx\n"
         "set-version model.onnx --ir 9 --in-place",
         {{"--opset", Optional, "Of the standard operators", "N"},
          {"--domain", Optional, "Import this domain at that opset instead", "D"},
          {"--ir", Optional, "The version of the file format", "N"}},
         setVersionFrom,
         {{"setVersion", "Change the Opset or IR &Version…", Section::Deploying}}},
        {"freeze",
         "Make inputs constants",
         "freeze model.onnx sr=16000 -o out.onnx",
         {{"ASSIGNMENT", OneOrMore, "INPUT=VALUE, or just INPUT to take its default"}},
         freezeFrom,
         {{"freeze", "Free&ze the Input…", Section::Interface, Needs::Input},
          {"makeConstant", "Make Constant", Section::Nodes, Needs::Computed,
           makeSelectedConstant}}},
        {"rewrite",
         "Apply a rule wherever it matches",
         "rewrite model.onnx hardswish.onnxtxt -o out.onnx",
         {{"RULE", One, "A file with the functions find and replace"},
          {"--select", Optional, "Match only among these nodes", "NODES"}},
         rewriteFrom,
         {{"replacePattern",
           "Replace the Pattern Everywhere…",
           Section::Patterns,
           Needs::Nodes,
           {},
           "Ctrl+Shift+H"}}},
        {"expand",
         "Replace operators by simpler ones, and calls by their functions",
         "expand model.onnx op:LayerNormalization -o out.onnx",
         {nodes},
         expandFrom,
         {{"expandNodes", "E&xpand into Simpler Operators…", Section::Patterns, Needs::Nodes}}},
        {"fuse",
         "Replace known blocks by the standard operator",
         "fuse model.onnx -o out.onnx\n"
         "fuse model.onnx --only LayerNorm --only GELU -o out.onnx",
         {{"--select", Optional, "Only among these nodes", "NODES"},
          {"--only", Any, "Only this kind of block", "BLOCK"}},
         fuseFrom,
         {{"fuse", "Fuse B&locks into Operators…", Section::Patterns}}},
        {"join",
         "Put another model after this one",
         "join backbone.onnx head.onnx -o out.onnx\n"
         "join encoder.onnx decoder.onnx --connect hidden=memory -o out.onnx",
         {{"B", One, "The model that comes second"},
          {"--connect", Any, "An output of MODEL goes to this input of B", "OUTPUT=INPUT"}},
         joinFrom,
         {{"join", "&Join Another Model…", Section::Building}}},
        {"paste",
         "Add the nodes of a small model or a snippet",
         "paste model.onnx snippet.onnxtxt --after /stem/Relu_output_0 -o out.onnx",
         {{"SNIPPET", One, "A model, or nodes in ONNX's text syntax"},
          {"--after", Optional, "Put them on the wire of this value", "VALUE"},
          {"--reads", Any, "An input of theirs reads this value", "INPUT=VALUE"},
          {"--outputs", Flag, "Make their other outputs the model's"}},
         pasteFrom},
        {"preprocess",
         "Let an input take a picture as it comes",
         "preprocess model.onnx image --type uint8 --layout nhwc --divide 255 -o out.onnx",
         {{"INPUT", One, "An input"},
          {"--type", Optional, "The element type that it is to take", "T"},
          {"--layout", Optional, "The layout that it is to take", "nhwc|nchw"},
          {"--swap-channels", Flag, "Swap red and blue"},
          {"--divide", Optional, "Then divide by this", "X"},
          {"--mean", Optional, "Then subtract these", "LIST"},
          {"--std", Optional, "Then divide by these", "LIST"}},
         preprocessFrom,
         {{"preprocess", "&Preprocess an Input…", Section::Building}}},
        {"postprocess",
         "Turn an output's scores into probabilities or classes",
         "postprocess model.onnx logits softmax topk --k 5 -o out.onnx",
         {{"OUTPUT", One, "An output"},
          {"STEP", OneOrMore, "softmax, argmax or topk"},
          {"--axis", Optional, "Of the classes; by default the last", "N"},
          {"--k", Optional, "How many topk gives; by default 5", "N"}},
         postprocessFrom,
         {{"postprocess", "P&ostprocess an Output…", Section::Building}}},
        {"fit",
         "Mend what a target cannot run",
         "fit model.onnx --target onnxruntime-1.14 -o out.onnx\n"
         "fit model.onnx --target npu_operators.txt -o out.onnx",
         {{"--target", One, targetHelp, "NAME|FILE"}},
         fitFrom,
         {{"fitTarget", "&Fit to a Target…", Section::Deploying}}},
        {"precision",
         "Convert weights and arithmetic to another float type",
         "precision model.onnx float16 -o out.onnx\n"
         "precision model.onnx float16 --input image=photos --tolerance 0.005 -o out.onnx",
         withRunArguments(
             {{"TYPE", One, "float16, bfloat16 or float32"},
              {"--convert-io", Flag, "Inputs and outputs too"},
              {"--weights-only", Flag, "Store weights in that type, and compute as before"}}),
         precisionFrom,
         {{"precision", "Change the P&recision…", Section::Deploying}}},
        {"quantize",
         "Store weights as int8 or int4",
         "quantize model.onnx int8 -o out.onnx\n"
         "quantize model.onnx int4 --block 64 --keep 'name:/lm_head/*' -o out.onnx",
         withRunArguments(
             {{"TYPE", One, "int8, with a scale for each channel, or int4, in blocks"},
              {"--block", Optional, "Weights for each scale of int4; by default 32", "N"}}),
         quantizeFrom,
         {{"quantize", "&Quantise the Weights…", Section::Deploying}}},
        {"apply",
         "Replay a recipe, all or nothing",
         "apply new_export.onnx edits.textproto -o out.onnx",
         {{"RECIPE", One, "From --record, or from the History panel"}},
         applyFrom},
    };
}

CatalogEntry entryOf(const Pass &pass)
{
    const auto make = [&pass](const GivenArguments &given) {
        Edit edit;
        edit.mutable_run_pass()->set_name(pass.name);
        for (const Pass::Flag &flag : pass.flags) {
            if (given.has(formatted("--{}", flag.name)))
                edit.mutable_run_pass()->add_flag(flag.name);
        }
        return edit;
    };
    CatalogEntry entry{pass.name, pass.summary, pass.examples, {}, make};
    for (const Pass::Flag &flag : pass.flags)
        entry.arguments.push_back({formatted("--{}", flag.name), Argument::Count::Flag, flag.help});
    entry.menuItems.push_back({.id = pass.name,
                               .text = pass.menuText,
                               .make = [make](const Selected &) { return make({}); }});
    return entry;
}

} // namespace

std::span<const std::string> GivenArguments::all(std::string_view name) const
{
    const auto found = values.find(name);
    return found == values.end() ? std::span<const std::string>() : found->second;
}

const std::vector<CatalogEntry> &editCatalog()
{
    static const std::vector<CatalogEntry> catalog = [] {
        std::vector<CatalogEntry> entries = editEntries();
        entries.append_range(passTable() | std::views::transform(entryOf));
        return entries;
    }();
    return catalog;
}

} // namespace smith
