#include "core/runtime/compare/layer_errors.h"
#include "core/runtime/inputs/inputs.h"
#include "tests/support/models.h"

namespace smith::test {

class PiecewiseRunTest : public QObject
{
    Q_OBJECT

    // Each value has 16 MiB, so that a piece holds three. The first is read again at the end.
    static Ref<Model> chainWith(int fifthTerm)
    {
        std::string nodes = "v0 = Neg (x) shape = Shape (v0) ";
        for (int index = 1; index < 8; ++index)
            nodes +=
                formatted("v{} = Add (v{}, {}) ", index, index - 1, index == 5 ? "odd" : "one");
        return modelOf(formatted(
            "g (float[N,1024] x) => (float[N,1024] y) <float one = {{1}}, float odd = {{{}}}> "
            "{{ {} v8 = Reshape (v7, shape) y = Sub (v8, v0) }}",
            fifthTerm, nodes));
    }
    static NamedValues inputsOf(const Ref<Model> &model)
    {
        return must(makeInputs(wantedInputs(model),
                               {.typed = {{"x", "fill -1"}}, .sizes = {{"N", 4096}}}))
            .values;
    }

private Q_SLOTS:
    void largeValuesComeInSeveralPiecesAndAreRight()
    {
        const Ref<Model> model = chainWith(1);
        const NamedValues inputs = inputsOf(model);
        std::vector<ModelDiff::Counterpart> values;
        for (const char *name : {"v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "y"})
            values.push_back({name, name});
        std::vector<double> lasts;
        std::size_t longest = 0;
        const auto visit = [&](const Piece &piece) -> Result<bool> {
            longest = std::max(longest, piece.after.size());
            for (const RunValue &value : piece.after)
                TRY(value.tensor.readNumbers(value.tensor.count() - 1, {&lasts.emplace_back(), 1}));
            return true;
        };
        QCOMPARE(must(runInPieces({model, inputs}, {model, inputs}, values, visit, {})), 10U);
        QCOMPARE(lasts, (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 8, 7}));
        QCOMPARE(longest, 3U);
    }

    void anErrorIsChargedToItsNodeAcrossPieces()
    {
        const Ref<Model> before = chainWith(1);
        const Ref<Model> after = chainWith(4);
        const NamedValues inputs = inputsOf(before);
        const std::vector<LayerError> layers = must(compareLayers(
            {before, inputs}, {after, inputs}, namesByDiff(must(diffModels(before, after))), {}));
        std::string largest;
        std::string own;
        for (const LayerError &layer : layers) {
            largest += formatted("{} ", layer.largestError);
            own += formatted("{:.2f} ", layer.ownError);
        }
        QCOMPARE(largest, "0 0 0 0 0 3 3 3 3 3 ");
        QCOMPARE(own, "0.00 0.00 0.00 0.00 0.00 0.50 0.00 0.00 0.00 0.00 ");
    }
};

REGISTER_SUITE(PiecewiseRunTest)

} // namespace smith::test

#include "piecewise_run_test.moc"
