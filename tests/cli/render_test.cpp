#include "tests/support/program.h"

#include <QImage>
#include <QXmlStreamReader>

namespace smith::test {

class RenderTest : public QObject
{
    Q_OBJECT

    const Folder m_folder;

    std::string rendered(const QString &name, const QStringList &options = {},
                         const QString &model = "m.onnx") const
    {
        const Outcome outcome =
            runProgram(m_folder, QStringList{"render", model, "-o", name} + options);
        if (outcome.status != 0 || !outcome.err.empty())
            throw std::runtime_error(outcome.err);
        return m_folder.read(name.toStdString());
    }

    QStringList labelsOf(const QStringList &options) const
    {
        QXmlStreamReader reader(QByteArray::fromStdString(rendered("g.svg", options)));
        QStringList labels;
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
                labels.append(reader.readElementText());
        }
        return reader.hasError() ? QStringList{reader.errorString()} : labels;
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_folder.write(
            "m.onnx",
            parseModel(
                R"(g (float[N,3] "<b>a&b</b>") => (float[] y) <float[3,3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
            ["/body/MatMul"] t = MatMul ("<b>a&b</b>", w) ["/body/Elu"] u = Elu <alpha = 2.0> (t) ["/Neg"] y = Neg (u) })"));
    }

    void labelsAreWholeTextsAndMarkupStaysText()
    {
        QCOMPARE(labelsOf({}).join('|'), "body|<b>a&b</b>|MatMul|B|‹3×3›|Elu|Neg|y|N×3");
    }

    void shapesValuesAndWeightCountsSayWhatIsStored()
    {
        m_folder.write(
            "k.onnx",
            parseModel(
                R"(g (float[9] x) => (float[] y, float k) <float[9] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}, float k = {9}, int64[1] one = {1}, int64[2] big = {99, 9}> {
            alias = Identity (w) mask = ConstantOfShape (big) five = ConstantOfShape <value = float[1] {5}> (one)
            ["/m/a"] a = Add (x, w) ["/m/b"] b = Add (a, alias) ["/m/c"] c = Add (b, mask) ["/d"] d = Mul (c, k) ["/e"] y = Mul (d, five) })"));
        const auto svg = [&](const QString &expand) {
            runProgram(m_folder, {"render", "k.onnx", "-o", "k.svg", "--expand", expand});
            return m_folder.read("k.svg");
        };
        for (const char *label : {">‹9›<", ">9<", ">k = 9<", ">ConstantOfShape<"})
            VERIFY_CONTAINS(svg("all"), label);
        VERIFY_CONTAINS(svg("none"), ">3 ops · 9 weights<");
    }

    void optionsFoldCropAndAddDetail()
    {
        QVERIFY(!rendered("small.png", {"--scale", "0.01"}).empty());
        QVERIFY(!labelsOf({"--expand", "none"}).contains("Elu"));
        QVERIFY(labelsOf({"--expand", "body", "--attributes"}).contains("alpha"));
        QCOMPARE(labelsOf({"--select", "op:Elu", "--names"}).join('|'), "t|Elu|/body/Elu|u|N×3");
        VERIFY_CONTAINS(
            runProgram(m_folder, {"render", "m.onnx", "-o", "g.svg", "--expand", "bdy"}).err,
            "did you mean \"body\"");
    }

    void picturesAreTheSameEachTimeInEveryStyle()
    {
        QCOMPARE(rendered("a.svg"), rendered("b.SVG"));
        QVERIFY(rendered("a.png") == rendered("b.png"));
        QVERIFY(rendered("a.pdf").starts_with("%PDF"));
        const auto image = [&](const QStringList &options) {
            return QImage::fromData(QByteArrayView(rendered("a.png", options)));
        };
        QVERIFY(std::abs(image({"--scale", "2,5"}).height() - (2.5 * image({}).height())) < 3);
        QVERIFY(image({"--theme", "dark"}).pixelColor(0, 0).lightness() < 60);
        QCOMPARE(image({"--transparent"}).pixelColor(0, 0).alpha(), 0);
        QVERIFY(image({"--direction", "right"}).width() > image({}).width());
    }

    void aPictureTooLargeForABitmapIsRefusedWithTheWayOut()
    {
        std::string body;
        for (int index = 0; index < 1000; ++index)
            body += formatted("v{} = Relu (v{}) ", index + 1, index);
        m_folder.write("long.onnx",
                       parseModel("g (float[2] v0) => (float[2] v1000) { " + body + "}"));
        const Outcome outcome =
            runProgram(m_folder, {"render", "long.onnx", "--expand", "all", "-o", "long.png"});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "SVG");
        QVERIFY(!exists(m_folder / "long.png"));
        QCOMPARE(QString::fromStdString(rendered("long.svg", {"--expand", "all"}, "long.onnx"))
                     .count(">Relu<"),
                 1000);
    }
};

REGISTER_SUITE(RenderTest)

} // namespace smith::test

#include "render_test.moc"
