// Pictures, folders, labels and lists of operators, as people have them.
#include "core/base/text.h"
#include "core/runtime/class_labels.h"
#include "core/runtime/inputs/samples.h"
#include "core/transform/targets/deployment_target.h"
#include "tests/support/program.h"

#include <QBuffer>
#include <QImage>
#include <QtEndian>

namespace smith::test {

class UserFilesTest : public QObject
{
    Q_OBJECT

    static std::string encoded(const QImage &image, const char *format)
    {
        QBuffer buffer;
        image.save(&buffer, format, 100);
        return buffer.data().toStdString();
    }
    static QImage plain(int side, QColor color, QImage::Format format = QImage::Format_ARGB32)
    {
        QImage image(side, side, format);
        image.fill(color);
        return image;
    }
    static std::string seen(const Path &path, const char *type, const Dims &dims)
    {
        const TensorData data = must(pictureAsInput(path, *findElementType(type), dims, {}));
        std::vector<double> numbers(data.count());
        must(data.readNumbers(0, numbers));
        return joined(numbers, " ", [](double number) { return formatted("{}", number); });
    }
    static std::string fourBytes(std::size_t number, bool isBigEndian)
    {
        const auto value = static_cast<quint32>(number);
        const quint32 ordered = isBigEndian ? qToBigEndian(value) : qToLittleEndian(value);
        return {reinterpret_cast<const char *>(&ordered), sizeof ordered};
    }
    static std::string withOrientation(std::string file, char orientation)
    {
        const std::string exif =
            std::string("MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", 19) + orientation +
            std::string(6, '\0');
        if (file.starts_with("RIFF")) {
            file += "EXIF" + fourBytes(exif.size(), false) + exif;
            return file.replace(4, 4, fourBytes(file.size() - 8, false));
        }
        if (file.starts_with("\xff\xd8"))
            return file.insert(2, std::string("\xff\xe1\0\x22"
                                              "Exif\0\0",
                                              10) +
                                      exif);
        // A reader skips the chunk for its wrong checksum, which Qt would do anyway.
        return file.insert(33, fourBytes(exif.size(), true) + "eXIf" + exif + "0000");
    }

private Q_SLOTS:
    void aPictureIsLaidOutAsTheInputNeeds()
    {
        const Folder folder;
        QImage image(2, 1, QImage::Format_RGB32);
        image.setPixel(0, 0, qRgb(255, 0, 51));
        image.setPixel(1, 0, qRgb(0, 102, 0));
        QVERIFY(image.save(QString::fromStdString(folder / "a.PNG")));
        const auto given = [&](const std::string &type, const PictureScaling &scaling = {}) {
            const RunValue value =
                must(makeInputs(wantedInputs(modelOf(
                                    formatted("g ({} x) => (y) {{ y = Identity (x) }}", type))),
                                {.files = {{"x", folder / "a.PNG"}}, .scaling = scaling}))
                    .values.front()
                    .value;
            return describeType(value) + " " + must(previewOf(value));
        };
        QCOMPARE(given("float[N,3,H,W]", {{0, 0, 1}, {2}}),
                 "float32[1,3,1,2] 0.5, 0, 0, 0.2, -0.4, -0.5");
        QCOMPARE(given("uint8[N,H,W,3]"), "uint8[1,1,2,3] 255, 0, 51, 0, 102, 0");
        QCOMPARE(given("uint8[1,1,1,2]"), "uint8[1,1,1,2] 82, 60");
        QVERIFY(given("uint8[N,28,28]").starts_with("uint8[1,28,28] 82"));
        for (const char *vectors : {"float[1,784]", "float[N,64]"})
            QVERIFY_THROWS_EXCEPTION(std::exception, given(vectors));
    }

    void eachKindOfPictureIsRead()
    {
        const Folder folder;
        for (const auto &[name, format] : {std::pair{"a.webp", "webp"},
                                           {"a.BMP", "bmp"},
                                           {"a.tif", "tiff"},
                                           {"a.jfif", "jpeg"},
                                           {"misnamed.jpg", "png"}}) {
            const Path path = folder.write(name, encoded(plain(64, {200, 200, 200}), format));
            QVERIFY(isPictureFile(path));
            QCOMPARE(seen(path, "uint8", {1, 3, 1, 1}), "200 200 200");
        }
    }

    void transparentPixelsKeepTheirColourAndDeepOnesTheirBits()
    {
        const Folder folder;
        for (const int side : {2, 16})
            QCOMPARE(seen(folder.write("a.png", encoded(plain(side, {10, 20, 250, 0}), "png")),
                          "uint8", {1, 4, 2, 2}),
                     "10 10 10 10 20 20 20 20 250 250 250 250 0 0 0 0");
        QImage depth(4, 4, QImage::Format_Grayscale16);
        depth.fill(1000U);
        const Path path = folder.write("depth.png", encoded(depth, "png"));
        QCOMPARE(seen(path, "uint16", {1, 1, 1, 2}), "1000 1000");
        QCOMPARE(seen(path, "uint8", {1, 1, 1, 1}), "4");
    }

    void aPictureIsTurnedAsItsExifDataSays()
    {
        const Folder folder;
        QImage image(3, 2, QImage::Format_RGB32);
        for (int index = 0; index < 6; ++index)
            image.setPixelColor(index % 3, index / 3, QColor(index + 1, index + 1, index + 1));
        const std::array upright{"1 2 3 4 5 6", "3 2 1 6 5 4", "6 5 4 3 2 1", "4 5 6 1 2 3",
                                 "1 4 2 5 3 6", "4 1 5 2 6 3", "6 3 5 2 4 1", "3 6 2 5 1 4"};
        for (const char *format : {"png", "webp"}) {
            for (char orientation = 1; const char *expected : upright)
                QCOMPARE(seen(folder.write("a.png",
                                           withOrientation(encoded(image, format), orientation++)),
                              "uint8", {1, 1, -1, -1}),
                         expected);
        }
        // Dark on the left as it is stored, and so at the top when upright.
        QImage wide(64, 32, QImage::Format_RGB32);
        for (int index = 0; index < 64 * 32; ++index)
            wide.setPixelColor(index % 64, index / 64, index % 64 < 32 ? Qt::black : Qt::white);
        QCOMPARE(seen(folder.write("a.jpg", withOrientation(encoded(wide, "jpeg"), 6)), "uint8",
                      {1, 1, 2, 1}),
                 "0 255");
    }

    void aPictureThatIsCutOffOrTooLargeIsRefused()
    {
        const Folder folder;
        QImage noise(128, 128, QImage::Format_RGB32);
        for (unsigned index = 0; index < 128 * 128; ++index)
            noise.setPixel(static_cast<int>(index % 128), static_cast<int>(index / 128),
                           index * 2654435761U | 0xff000000U);
        const auto refusal = [&](const std::string &bytes) {
            return errorOf(pictureAsInput(folder.write("cut.jpg", bytes), float32Type(),
                                          {1, 3, 8, 8}, {}))
                .message;
        };
        for (const char *format : {"jpeg", "png", "bmp", "webp", "tiff"}) {
            const std::string file = encoded(noise, format);
            VERIFY_CONTAINS(refusal(file.substr(0, file.size() / 2)), "cut.jpg: it is damaged");
        }
        std::string huge = encoded(noise, "jpeg");
        huge.replace(huge.find("\xff\xc0") + 5, 4, "\x75\x30\x75\x30");
        VERIFY_CONTAINS(refusal(huge), "30000 × 30000 pixels, and the limit");
    }

    void aFolderRunsWithItsSubfoldersAndSaysWhatItSkips()
    {
        const Folder folder;
        folder.write("m.onnx",
                     parseModel("g (float[1,3,2,2] x) => (float[1,3,2,2] y) { y = Neg (x) }"));
        const std::string picture = encoded(plain(4, Qt::red), "png");
        for (const char *name :
             {"in/cats/a.png", "in/dogs/a.png", "in/dogs/a.bmp", "in/.hidden/a.png"})
            folder.write(name, picture);
        folder.write("in/a-empty.jpg", "");
        folder.write("in/broken.png", picture.substr(0, 40));
        folder.write("in/phone.heic", "other");
        create_directory_symlink(folder / "in", folder / "in/cats/loop");
        const Outcome ran =
            runProgram(folder, {"run", "m.onnx", "--input", "x=in", "--outputs", "out"});
        QCOMPARE(ran.status, 0);
        for (const char *part :
             {"Skipped 3 files", "phone.heic", "a-empty.jpg (empty)", "broken.png"})
            VERIFY_CONTAINS(ran.err, part);
        for (const char *name : {"cats/a", "dogs/a.png", "dogs/a.bmp"})
            QVERIFY2(exists(folder / "out" / name / "output_0.pb"), name);
        const Samples spread =
            must(samplesOf({.files = {{"x", folder / "in"}}}).and_then(spreadSamples));
        QCOMPARE(spread.choices.size(), 3U);
        VERIFY_CONTAINS(runProgram(folder, {"run", "m.onnx", "--input", "x=in/phone.heic"}).err,
                        "An input takes a PNG");
    }

    void labelsAreFoundAmongHeadersNumbersAndComments_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char *text, const char *expected = "ant|bee, wild|cat") {
            QTest::newRow(text) << text << expected;
        };
        row("label\nant\nbee, wild\ncat\n");
        row("# insects\n\nant\r\nbee, wild\r\ncat\r\n");
        row("__background__\nant\nbee, wild\ncat");
        row("ant\nbee, wild\ncat\nbackground");
        row("index,name\n0,ant\n1,\"bee, wild\"\n2,cat\n");
        row("name;id\ncat;2\nant;0\nbee, wild;1\n");
        row("index,mid,display_name\n0,/m/1,ant\n1,/m/2,\"bee, wild\"\n2,/m/3,cat\n");
        row("Signs\n\"ClassId\",\"SignName\",\"State\"\n0,ant,ok\n1,\"bee, wild\",ok\n2,cat,\n");
        row("bee, wild 1\nant 0\ncat 2\n");
        row("__ignore__\n_background_\nant\nbee, wild\ncat");
        row("item {\n id: 1\n name: 'ant'\n}\nitem { name: '/m/2' id: 2 display_name: 'bee, wild' "
            "}\nitem { id: 3 name: 'cat' }");
        row(R"([{"id": 2, "name": "cat"}, {"id": 0, "name": "ant"}, {"name": "bee, wild", "id": 1}])");
        row("0 ant\n1 bee, wild\n2 cat\n");
        row("1: ant\n2: bee, wild\n3: cat\n");
        row("path: ../data\nnames:\n  0: ant\n  1: 'bee, wild'\n  2: cat # no insect\ndownload: "
            "no\n");
        row("nc: 3\nnames:\n- ant\n- bee, wild\n- cat\n");
        row("nc: 3\nnames: ['ant', 'bee, wild',\n  'cat']\n");
        row(R"({"mean": [1, 2, 3], "labels": ["ant", "bee, wild", "cat"]})");
        row("background\nant\ncat", "background|ant|cat");
        row("a\n#\nb", "a|#|b");
        row("1 euro\n2 euro\n3 euro", "1 euro|2 euro|3 euro");
        row("1 finger\n2 fingers\n3 fingers", "1 finger|2 fingers|3 fingers");
        row("0\n1\n2", "0|1|2");
        row("ant\nbee\ncat\ndog", "");
    }
    void labelsAreFoundAmongHeadersNumbersAndComments()
    {
        QFETCH(const QString, text);
        QFETCH(const QString, expected);
        QCOMPARE(joined(fittedLabels(must(parseClassLabels(text.toStdString())), 3), "|"),
                 expected.toStdString());
    }

    void onlyTheOperatorsThatATableSaysYesToAreSupported()
    {
        for (const char *table :
             {"Operator,Supported\nRelu,Yes\nNeg,No\nNot,yes\n",
              "|Op|Supported|Note|\n|---|:-:|---|\n|Relu|✅| |\n|Neg|❌|use Mul|\n|Not|✅| |",
              "Relu\tY\nNeg\t\nNot\tY", "Relu: true\nNeg: false\nNot: true",
              "Id;Name;Supported;Int8\n1;Relu;Yes (2D);No\n2;Neg;Not supported;No\n3;Not;Yes;Yes",
              "Op,Supported\nRelu,1\nNeg,0\nNot,1", "Relu,x\nNeg,\nNot,X", "Relu|✔\nNeg|x\nNot|✔",
              "Relu | :heavy_check_mark:\nNeg | :x:\nNot | 🟢",
              "## Supported\nRelu\n\n## Not supported\n| Neg |\n## Also\nNot", "Relu, Not"}) {
            const Ref<DeploymentTarget> target = must(parseDeploymentTarget(table, "t"));
            QCOMPARE(joined(target->operators | std::views::keys, " "), "Not Relu");
        }
        VERIFY_CONTAINS(
            errorOf(parseDeploymentTarget("Op,CPU,NPU\nRelu,Yes,Yes\nNeg,Yes,No", "t")).message,
            "differ on \"Neg\"");
        for (const char *list :
             {"Supported operators: Neg, Relu, Not", "Neg\nRelu\nNot limited to bool"})
            QVERIFY(must(parseDeploymentTarget(list, "t"))->operators.contains("Neg"));
        VERIFY_CONTAINS(
            errorOf(parseDeploymentTarget("Op,Unsupported\nRelu,\nNeg,Yes", "t")).message,
            "what does not run");
        VERIFY_CONTAINS(errorOf(parseDeploymentTarget("Relu,Yes\nNeg,soon", "t")).message,
                        "neither yes nor no");
    }
};

REGISTER_SUITE(UserFilesTest)

} // namespace smith::test

#include "user_files_test.moc"
