#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/graph/module_tree.h"
#include "tests/support/models.h"

namespace smith::test {

class QueryTest : public QObject
{
    Q_OBJECT

    const Ref<Model> m_model = modelOf(R"(g (float[2] x, bool c) => (float[2] y) {
        ["/a/Elu"] p = Elu <alpha = 2.0> (x) ["/a/b/Elu"] q = Elu (p) ["op:odd name"] r = Relu (q)
        [twin] s = Transpose <perm = [1, 0]> (r) [twin] t = custom.Op <note = "two words"> (s)
        y = If (c) <then_branch = t () => (float[2] u) { ["Été"] u = Neg (t) }> })");

    std::string outputsOf(const Result<std::vector<NodePath>> &paths) const
    {
        return joined(must(paths), " ",
                      [&](const NodePath &path) { return nodeAt(*m_model, path).firstOutput(); });
    }

    static std::string modulesOf(const onnx::ModelProto &proto)
    {
        const ModuleTree tree = buildModuleTree(*load(proto));
        return joined(tree.moduleOfNode, " ", [&](std::size_t index) {
            std::string path = "/";
            for (; index != 0; index = tree.modules[index].parent)
                path.insert(0, "|" + tree.modules[index].name);
            return path;
        });
    }

private Q_SLOTS:
    void termsPickNodes()
    {
        for (const auto &[query, expected] :
             std::map<std::string, std::string>{{"at:1", "q"},
                                                {"out:u", "u"},
                                                {"op:elu", "p q"},
                                                {"op:custom.Op", "t"},
                                                {"name:/a/*", "p q"},
                                                {"name:*b/El?", "q"},
                                                {"op:Elu attr:alpha=2", "p"},
                                                {"attr:alpha=1", "q"},
                                                {"attr:alpha", "p"},
                                                {"attr:perm=1, 0", "s"},
                                                {"attr:note='two words'", "t"},
                                                {"op:odd name", "r"},
                                                {"twin op:Transpose", "s"},
                                                {"name:twin", "s t"}})
            QCOMPARE(outputsOf(selectNodes(*m_model, query)), expected);
    }

    void aBareWordSearchesInFindButMustNameOneNodeElsewhere()
    {
        QCOMPARE(outputsOf(findNodes(*m_model, "ELU")), "p q r");
        QCOMPARE(outputsOf(findNodes(*m_model, "éT")), "u");
        QCOMPARE(outputsOf(findNodes(*m_model, "nothing")), "");
        VERIFY_CONTAINS(errorOf(selectNodes(*m_model, "Elu")).message, "/a/b/Elu");
        VERIFY_CONTAINS(errorOf(selectNodes(*m_model, "twin")).message, "at:4");
        VERIFY_CONTAINS(errorOf(selectNodes(*m_model, " ")).message, "no node");
        VERIFY_CONTAINS(errorOf(findNodes(*m_model, "at:x")).message, "position");
    }

    void nodesAreGroupedByTheirNames()
    {
        QCOMPARE(modulesOf(parseModel(R"(g (float[2] x) => (float[2] y) {
            [Constant_7] k = Constant <value_float = 1.0> ()
            ["/m/m/layers.0/proj/Mul"] a = Mul (x, k) ["/m/m/layers.0/Relu"] b = Relu (a)
            ["/m/m/norm/Relu"] c = Relu (b) ["/Relu"] y = Relu (c) })")),
                 "|m/m|layers.0/ |m/m|layers.0/ |m/m|layers.0/ |m/m/ /");
    }

    void nodesAreGroupedByTheDynamoExportersMetadata()
    {
        onnx::ModelProto proto = parseModel("g (float[2] x) => (float[2] y) { a = Relu (x) b = "
                                            "Relu (a) c = Relu (b) y = Relu (c) }");
        QCOMPARE(modulesOf(proto), "/ / / /");
        int position = 0;
        for (const auto &[key, value] :
             {std::pair{"pkg.torch.onnx.name_scopes", "['', 'l.0', 'l.0.attn', 'relu']"},
              {"namespace", ": Net/l.0: Layer/l.0.attn: Attention/relu: aten.relu"},
              {"pkg.torch.onnx.name_scopes", "['', 'l.0', 'relu']"}}) {
            auto &entry = *proto.mutable_graph()->mutable_node(position++)->add_metadata_props();
            entry.set_key(key);
            entry.set_value(value);
        }
        QCOMPARE(modulesOf(proto), "|l.0|attn/ |l.0|attn/ |l.0/ /");
    }
};

REGISTER_SUITE(QueryTest)

} // namespace smith::test

#include "query_test.moc"
