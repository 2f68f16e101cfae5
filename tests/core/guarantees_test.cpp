// Edits that promise the same results keep that promise, and a broken one is noticed.
#include "core/runtime/compare/judge.h"
#include "core/runtime/inputs/inputs.h"
#include "core/runtime/inputs/telling_samples.h"
#include "core/transform/framework/dry_run.h"
#include "tests/support/analyses.h"
#include "tests/support/runs.h"

namespace smith::test {

class GuaranteesTest : public QObject
{
    Q_OBJECT

    static Result<DryRun> dryRunOf(const Ref<Model> &model, const std::string &edit)
    {
        AnalysisCache analyses(model);
        return dryRun(analyses, model, editFrom(edit));
    }

    static Ref<Model> verified(const Ref<Model> &model, const std::string &edit)
    {
        const DryRun run = must(dryRunOf(model, edit));
        if (!isVerified(run) || !run.addedErrors.empty())
            throw std::runtime_error(edit + " " + verdictLine(run) + problemLines(run.addedErrors));
        return run.after.corrected;
    }

    static NamedValues inputsOf(const Ref<Model> &model)
    {
        return must(makeInputs(wantedInputs(model), {})).values;
    }

    static std::string toOpset(int opset)
    {
        return formatted("set_version {{ opset: {} }}", opset);
    }

private Q_SLOTS:
    void aConvertedModelGivesWhatItGave()
    {
        struct Case
        {
            int from;
            int to;
            const char *text;
        };
        for (const auto &[from, to, text] : std::initializer_list<Case>{
                 {11, 13,
                  "g (float[2,3,2] x) => (float[2,3,2] y) <float[2,6] t> {"
                  "t = Neg (x) y = LogSoftmax (t) }"},
                 {13, 11, "g (float[2,3,2] x) => (float[2,3,2] y) { y = Softmax <axis = 1> (x) }"},
                 {18, 21,
                  "g (float[1,4,2] x, float[2] s) => (float[1,4,2] y) {"
                  "y = GroupNormalization <num_groups = 2> (x, s, s) }"},
                 {12, 13, "g (float[2,2,2] x) => (float[2,2,2] y) { y = Hardmax (x) }"},
                 {11, 10,
                  "g (float[2,3] x) => (float[2,1,3] y) { y = Unsqueeze <axes = [-2]> (x) }"},
                 {10, 21, "g (float16[4] x) => (float16[4] y) { y = Clip <max = 0.5> (x) }"},
                 {17, 18, "g (float[2,3] x) => (float[1,3] y) { y = ReduceMax <axes = [0]> (x) }"},
                 {9, 13,
                  "g (float[1,1,2,2] x) => (float[1,1,4,4] y) <float[4] s = {1, 1, 2, 2}> {"
                  "y = Upsample <mode = \"linear\"> (x, s) }"},
             }) {
            const Ref<Model> model = modelOf(text, from);
            const NamedValues inputs = inputsOf(model);
            requireSameResults(resultsOf(model, inputs),
                               resultsOf(verified(model, toOpset(to)), inputs));
        }
    }

    void anOpset6BroadcastKeepsItsAxis()
    {
        const char *head = "g (float[2,2,2] x) => (float[2,2,2] y) ";
        const Ref<Model> old = modelOf(
            head +
                std::string("<float[2] b = {5, 9}> { y = Mul <broadcast = 1, axis = 0> (x, b) }"),
            6);
        const Ref<Model> meant =
            modelOf(head + std::string("<float[2,1,1] b = {5, 9}> { y = Mul (x, b) }"));
        const NamedValues inputs = inputsOf(meant);
        requireSameResults(resultsOf(meant, inputs),
                           resultsOf(must(dryRunOf(old, toOpset(14))).after.corrected, inputs));
    }

    void anInputWithADefaultIsNotBakedIn()
    {
        const Ref<Model> model = modelOf(R"(g (float[2,3] x, int64[1] a = {1}) => (float[?,?] y) {
            [mean] y = ReduceMean (x, a) })",
                                         18);
        VERIFY_CONTAINS(errorOf(dryRunOf(model, toOpset(17))).message, "mean");
    }

    void aStateWithoutNamesIsTriedWithTheBatchOfTheInput()
    {
        const auto samples = tellingSamples(
            modelOf("g (float[?,4] x, float[2,?,4] state) => (y) { y = custom.Cell (x, state) }"));
        for (const auto &[sample, batch] : std::views::zip(samples, std::array{1, 2, 3})) {
            QCOMPARE(sample.preferredSizes.at("x[0]"), batch);
            QCOMPARE(sample.preferredSizes.at("state[1]"), batch);
        }
    }

    void aBrokenPromiseIsAnError()
    {
        const Ref<Model> model =
            modelOf("g (float[3,3] x) => (float[3,3] y) { [soft] y = Softmax (x) }");
        const Judgement outcome =
            must(judgeGuarantee(Guarantee::SameResults, assessmentOf(model),
                                assessmentOf(model, setEdit("soft", {"axis=0"})), {}));
        VERIFY_CONTAINS(outcome.verdict.line(), "not verified: the results differ");
        VERIFY_CONTAINS(problemLines({outcome.difference.value()}), "error soft: ");
    }

    void theBatchPassesWhatKeepsSamplesApart()
    {
        for (const char *text : {
                 "g (float[1,2,3] x, float[1,3,2] z) => (float[1,2,2] y) {"
                 "y = Einsum <equation = \"nij,njk->nik\"> (x, z) }",
                 "g (float[1,2,3,3] x, float[1,2,2,2] at) => (float[1,2,2,2] y) {"
                 "y = GridSample (x, at) }",
             }) {
            const Ref<Model> model = verified(modelOf(text), "set_batch { size: '3' }");
            QCOMPARE(
                protoOf(model).graph().output(0).type().tensor_type().shape().dim(0).dim_value(),
                3);
        }
    }

    void theBatchStopsAtWhatMixesSamples()
    {
        for (const char *text : {
                 "g (float[1,1,4] x) => (float[1,1,3] y, int64[1,1,3] at) {"
                 "[it] y, at = MaxPool <kernel_shape = [2]> (x) }",
                 "g (float[1,1,4] x, float[1,2] z) => (float[1,2,4] y)"
                 "<float[2,1,1] w = {1, 2}, int64[1] two = {2}> {"
                 "b = Reshape (z, two) [it] y = Conv (x, w, b) }",
             })
            QVERIFY2(!dryRunOf(modelOf(text), "set_batch { size: '2' }"), text);
    }

    void fixedInputsGiveFixedOutputs()
    {
        const Ref<Model> model =
            modelOf("g (float[N,2] x) => (float[a,b] y) { y = Transpose (x) }");
        const DryRun run = must(dryRunOf(model, "set_dim { size { name: 'N' value: '5' } }"));
        const auto shape =
            protoOf(run.after.corrected).graph().output(0).type().tensor_type().shape();
        QCOMPARE(shape.dim(0).dim_value(), 2);
        QCOMPARE(shape.dim(1).dim_value(), 5);
    }
};

REGISTER_SUITE(GuaranteesTest)

} // namespace smith::test

#include "guarantees_test.moc"
