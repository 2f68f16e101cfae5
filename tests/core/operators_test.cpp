// Holds the operator table to libonnx's schemas.
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/operators/runtime_schemas.h"
#include "tests/support/models.h"

#include <onnx/defs/schema.h>

namespace smith::test {

class OperatorsTest : public QObject
{
    Q_OBJECT

    using Versions = std::vector<const onnx::OpSchema *>;

    const std::vector<onnx::OpSchema> m_schemas =
        onnx::OpSchemaRegistry::get_all_schemas_with_history();

    Versions versionsOf(OpKey op) const
    {
        Versions versions;
        for (const onnx::OpSchema &schema : m_schemas) {
            if (OpKey(schema.domain(), schema.Name()) == op)
                versions.push_back(&schema);
        }
        if (const onnx::OpSchema *own = runtimeSchema(op, 1))
            versions.push_back(own);
        return versions;
    }

    static bool hasAttribute(const Versions &versions, std::string_view name)
    {
        return std::ranges::any_of(versions, [&](const onnx::OpSchema *schema) {
            return schema->attributes().contains(std::string(name));
        });
    }

    static bool hasInput(const Versions &versions, std::string_view name)
    {
        return std::ranges::any_of(versions, [&](const onnx::OpSchema *schema) {
            return std::ranges::contains(schema->inputs(), name,
                                         &onnx::OpSchema::FormalParameter::GetName);
        });
    }

    // The names in the row that its schemas lack.
    static std::vector<std::string_view> strangersIn(const OperatorFacts &row,
                                                     const Versions &versions)
    {
        std::vector<std::string_view> attributes = row.details.typeAttributes;
        if (!row.details.outputTypeAttribute.empty())
            attributes.push_back(row.details.outputTypeAttribute);
        for (const Choices &choices : row.details.choices)
            attributes.push_back(choices.attribute);
        if (row.has(Trait::AlongAxis) || row.has(Trait::FromAxisOn) || row.has(Trait::IndexesAxis))
            attributes.emplace_back("axis");
        if (row.has(Trait::SlidesWindow))
            attributes.emplace_back("strides");
        std::erase_if(attributes, std::bind_front(hasAttribute, versions));
        std::vector<std::string_view> inputs = row.details.scalarInputs;
        std::erase_if(inputs, std::bind_front(hasInput, versions));
        attributes.append_range(inputs);
        return attributes;
    }

private Q_SLOTS:
    void everyOperatorOfLibonnxHasOneRow()
    {
        for (const onnx::OpSchema &schema : m_schemas)
            QVERIFY2(std::ranges::count(operatorTable(), OpKey(schema.domain(), schema.Name()),
                                        &OperatorFacts::key) == 1,
                     schema.Name().c_str());
    }

    void everyOperatorOfTheRuntimeHasASchemaAndADescription()
    {
        for (const RuntimeSchemaRow &row : runtimeSchemaRows()) {
            const OpKey op(row.domain, row.name);
            const std::string name(row.name);
            QVERIFY2(runtimeSchema(op, row.sinceVersion)->since_version() == row.sinceVersion,
                     name.c_str());
            QVERIFY2(!factsOf(op).details.summary.empty() ||
                         registeredSchema(op, newestOpset()) != nullptr,
                     name.c_str());
        }
    }

    void theRuntimesSchemasAreThoseOfTheBundledVersion()
    {
        // If this fails, run ./dev schemas.
        const auto release = [](std::string_view version) {
            return std::string(version.substr(0, version.rfind('.')));
        };
        QCOMPARE(release(runtimeSchemaVersion()), release(BUNDLED_RUNTIME_VERSION));
    }

    void everyNameInARowIsInItsSchema()
    {
        const std::array tables{operatorTable(), runtimeOperatorTable()};
        for (const OperatorFacts &row : tables | std::views::join) {
            const std::string name(row.key.name);
            const Versions versions = versionsOf(row.key);
            QVERIFY2(!versions.empty(), name.c_str());
            QVERIFY2(row.details.shapedLike.name.empty() ||
                         !versionsOf(row.details.shapedLike).empty(),
                     name.c_str());
            QCOMPARE(name + ": " + joined(strangersIn(row, versions), " "), name + ": ");
            QVERIFY2(row.details.changesMeaningAt == 0 ||
                         std::ranges::contains(versions, row.details.changesMeaningAt,
                                               &onnx::OpSchema::since_version),
                     name.c_str());
        }
    }

    void everyAttributeThatNamesATypeIsKnownAsOne()
    {
        for (const onnx::OpSchema &schema : m_schemas) {
            for (const auto &[name, attribute] : schema.attributes()) {
                const bool soundsLikeOne = name == "to" || name.ends_with("dtype") ||
                                           name.ends_with("datatype") || name == "stash_type" ||
                                           name.ends_with("precision");
                if (soundsLikeOne && attribute.type == onnx::AttributeProto::INT)
                    QVERIFY2(factsOf({schema.domain(), schema.Name()}).namesElementType(name),
                             (schema.Name() + " " + name).c_str());
            }
        }
    }

    void theRandomOperatorsAreThoseThatLibonnxCallsNondeterministic()
    {
        // libonnx gives the same answer for any operator that holds a graph, or is defined by a
        // loop.
        const std::set<std::string> withGraphs{
            "AffineGrid", "BlackmanWindow", "HammingWindow", "HannWindow", "If",
            "Loop",       "Range",          "Scan",          "SequenceMap"};
        std::set<std::string> theirs;
        std::set<std::string> ours;
        for (const onnx::OpSchema &schema : m_schemas) {
            if (schema.GetNodeDeterminism() == onnx::OpSchema::NodeDeterminism::NonDeterministic &&
                !withGraphs.contains(schema.Name()))
                theirs.insert(schema.Name());
            if (factsOf({schema.domain(), schema.Name()}).has(Trait::Random))
                ours.insert(schema.Name());
        }
        QCOMPARE(joined(ours, " "), joined(theirs, " "));
    }

    void aNamesakeInAnotherDomainIsAnotherOperator()
    {
        QVERIFY(factsOf({"ai.onnx", "Add"}).has(Trait::Broadcasts));
        QVERIFY(!factsOf({"custom", "Add"}).isKnown());
        QVERIFY_THROWS_EXCEPTION(std::logic_error, RuleTable<int>({{"Ad", 1}}));
    }
};

REGISTER_SUITE(OperatorsTest)

} // namespace smith::test

#include "operators_test.moc"
