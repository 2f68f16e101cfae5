#include "core/model/literals/number_text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/type_text.h"
#include "tests/support/models.h"
#include "tests/support/property.h"

#include <bit>

namespace smith::test {

class ValuesTest : public QObject
{
    Q_OBJECT

    // A kind is an attribute type, or the type of the tensor that the text replaces.
    static Result<AttributeValue> parseAs(const QByteArray &kind, const std::string &text)
    {
        if (const auto type = findAttributeType(kind.toStdString()))
            return parseValue(*type, text);
        const AttributeValue old =
            must(parseValue(onnx::AttributeProto::TENSOR, kind.toStdString() + " fill 0"));
        return parseValue(onnx::AttributeProto::TENSOR, text, &old);
    }

    static void addRows(std::initializer_list<std::array<const char *, 3>> rows)
    {
        QTest::addColumn<QByteArray>("kind");
        QTest::addColumn<std::string>("text");
        QTest::addColumn<std::string>("expected");
        for (const auto &[kind, text, expected] : rows)
            QTest::addRow("%s <%s>", kind, text)
                << QByteArray(kind) << std::string(text) << std::string(expected);
    }

    static bool parsesBack(const AttributeValue &value)
    {
        return isSameValue(must(parseValue(typeOf(value), must(formatValue(value)), &value)),
                           value);
    }

private Q_SLOTS:
    void textIsReadAsPeopleMeanIt_data()
    {
        // clang-format off
        addRows({
            {"int", "+3", "3"}, {"int", "2.0", "2"}, {"int", "1e3", "1000"}, {"int", "0x10", "16"},
            {"int", "True", "1"}, {"int", "INT64_MIN", "-9223372036854775808"},
            {"int", "9007199254740993.0", "9007199254740993"}, {"int", "\u00a0\u2212\uff13\n", "-3"},
            {"float", ".5", "0.5"}, {"float", "0.5f", "0.5"}, {"float", "-0.0", "-0"},
            {"float", "0,001", "0.001"}, {"float", "1,5", "1.5"}, {"float", "-Inf", "-inf"},
            {"float", "1e-5", "1e-05"}, {"float", "1e-45", "1e-45"}, {"float", "100000", "100000"},
            {"float", "3.4028235e38", "3.4028235e+38"}, {"float", "NaN", "nan"},
            {"ints", "1; 2;", "1, 2"}, {"ints", "(3,)", "3"}, {"ints", "", "[]"}, {"ints", "{ }", "[]"},
            {"ints", "1x3x224", "1, 3, 224"}, {"ints", "1 × 0 × -1", "1, 0, -1"},
            {"ints", "1,224,224", "1, 224, 224"}, {"ints", "１，２", "1, 2"},
            {"ints", "1\r\n2\t3,\r\n4\r\n", "1, 2, 3, 4"}, {"ints", "0,INT64_MAX", "0, 9223372036854775807"},
            {"ints", "torch.Size([1, 3])", "1, 3"},
            {"floats", "1,5; 2,5", "1.5, 2.5"}, {"floats", "1,5 2 -0,25", "1.5, 2, -0.25"},
            {"floats", "1,5\n2,5\n", "1.5, 2.5"}, {"floats", "1,1,2,2", "1, 1, 2, 2"},
            {"floats", "1, 5", "1, 5"}, {"floats", "[1,5]", "1, 5"}, {"floats", "1.5,2", "1.5, 2"},
            {"floats", "1e-5,2", "1e-05, 2"}, {"floats", "1,2,3\n4,5,6", "1, 2, 3, 4, 5, 6"},
            {"floats", "array([1., 2.], dtype=float32)", "1, 2"}, {"floats", "0,0,0,0", "0, 0, 0, 0"},
            {"string", "a = b; c", "a = b; c"}, {"string", "C:\\new", "C:\\new"}, {"string", "", "\"\""},
            {"string", "'a\\tb'", "\"a\\tb\""}, {"string", "\"\\xff\\u00e9\"", "\"\\xffé\""},
            {"string", " x", "\" x\""}, {"string", "it's", "it's"},
            {"strings", "Tanh Relu", "\"Tanh\", \"Relu\""}, {"strings", "a b; c", "\"a b\", \"c\""},
            {"strings", "['a;b', \"\"]", "\"a;b\", \"\""}, {"strings", "[a, b]", "\"a\", \"b\""},
            {"strings", "[CLS] [SEP]", "\"[CLS]\", \"[SEP]\""}, {"strings", "a b\r\nc\r\n", "\"a b\", \"c\""},
            {"strings", "'a,b' c", "\"a,b\", \"c\""},
            {"strings", "\ufeff[b'a', b'b']", "\"a\", \"b\""}, {"strings", "a, b,\nc", "\"a\", \"b\", \"c\""},
            {"strings", "array(['a'], dtype='<U1')", "\"a\""}, {"strings", "", "[]"},
            {"float32[2,2]", "1 2 3 4", "float32[2,2] 1, 2, 3, 4"},
            {"float32[2,2]", "[[1, 2],\n [3, 4]]", "float32[2,2] 1, 2, 3, 4"},
            {"float32[1,2,1]", "[[1, 2]]", "float32[1,2,1] 1, 2"},
            {"float16[2]", "fill 0,1", "float16[2] 0.1, 0.1"}, {"float32[]", "0,5", "float32[] 0.5"},
            {"int32[2]", "-1", "int32[1] -1"}, {"float32[0]", "1,1,2", "float32[3] 1, 1, 2"},
            {"int64[]", "INT64_MAX", "int64[] 9223372036854775807"}, {"bool[]", "1", "bool[] true"},
            {"uint64[1]", "18446744073709551615", "uint64[1] 18446744073709551615"},
            {"int64[2]", "FLOAT[1,2] 0.5, 2", "float32[1,2] 0.5, 2"},
        });
        // clang-format on
    }

    void textIsReadAsPeopleMeanIt()
    {
        QFETCH(const QByteArray, kind);
        QFETCH(const std::string, text);
        QFETCH(const std::string, expected);
        const AttributeValue value = must(parseAs(kind, text));
        QCOMPARE((kind.contains('[') ? valueTypeName(value) + " " : "") + must(formatValue(value)),
                 expected);
    }

    void badOrAmbiguousTextIsRefusedWithTheCause_data()
    {
        // clang-format off
        addRows({
            {"int", "2.5", "whole number"}, {"int", "9223372036854775808", "outside the range"},
            {"int", "1e99999999999", "outside the range"}, {"int", "1,000", "thousands"},
            {"int", "1.000", "1000 or 1"}, {"int", "3x", "not an integer"}, {"int", " ", "empty"},
            {"int", "--1", "not an integer"}, {"int", "0x", "not an integer"},
            {"float", "1,234", "1234 or 1.234"}, {"float", "1,234.5", "thousands"},
            {"float", "1e39", "too large"}, {"float", "1e-60", "become 0"}, {"float", "-", "not a number"},
            {"float", "1e99999", "too large"}, {"float", "1e-99999", "become 0"}, {"float", "f", "not a number"},
            {"ints", "1,,2", "item 2 is empty"}, {"ints", "1,000", "item 2"}, {"ints", "0x3", "zero"},
            {"ints", "1, 2, x", "item"}, {"ints", "[1, 2", "not closed"},
            {"floats", "1,5", "1.5 or 1, 5"}, {"floats", "1,5, 2,5", "one number or two"},
            {"floats", "0,485,0,456", "0.485"}, {"floats", "1,5; 2.5", "one number or two"},
            {"string", "\"\\d\"", "no escape"}, {"string", "\"\\x1\"", "2 hexadecimal"},
            {"strings", "\"open", "not closed"}, {"strings", "a,,b", "item 2 is empty"},
            {"strings", "tench, Tinca\nshark", "could end item 1"}, {"strings", "shark\ntench, Tinca", "could end item 2"},
            {"strings", "{0: 'a', 1: 'b'}", "dictionary"}, {"strings", "“a b”, “c”", "curly"},
            {"float32[2,2]", "1 2 3", "takes 4 values"}, {"float32[3]", "1", "fill 1"},
            {"float32[2,2]", "[[1, 2], [3]]", "ragged"}, {"float32[2,2]", "[[1, 2], 3, 4]", "ragged"},
            {"float32[2,3]", "[[1, 2], [3, 4], [5, 6]]", "float32[3,2]"},
            {"uint8[1]", "256", "0 to 255"}, {"uint8[1]", "-1", "0 to 255"}, {"int32[1]", "INT64_MAX", "int32"},
            {"float16[]", "65520", "too large"}, {"bool[]", "2", "0 to 1"},
            {"float32[1]", "float32[99999,99999] fill 0", "at most"}, {"tensor", "1, 2", "element type"},
        });
        // clang-format on
    }

    void badOrAmbiguousTextIsRefusedWithTheCause()
    {
        QFETCH(const QByteArray, kind);
        QFETCH(const std::string, text);
        QFETCH(const std::string, expected);
        VERIFY_CONTAINS(errorOf(parseAs(kind, text)).message, expected);
    }

    void aVocabularyOnOneLineIsRead()
    {
        std::string text = "w";
        for (int word = 1; word < 500'000; ++word)
            text += formatted(", w{}", word);
        const std::vector<std::string> words = must(parseStringList(text));
        QCOMPARE(words.size(), 500'000U);
        QCOMPARE(words.back(), "w499999");
    }

    void aMistakeIsLocatedInTheTextAsItWasTyped()
    {
        const std::string text = "１， 2.5, 3";
        const TextSpan place = must(errorOf(parseAs("ints", text)).place);
        QCOMPARE(text.substr(place.start, place.length), "2.5");
    }

    void aNanKeepsItsPayloadWhenItsNeighbourChanges()
    {
        const AttributeValue old = std::vector{std::bit_cast<float>(0x7fa00001U), 1.0F};
        const auto now =
            std::get<std::vector<float>>(must(parseValue(typeOf(old), "nan, 2", &old)));
        QCOMPARE(std::bit_cast<std::uint32_t>(now[0]), 0x7fa00001U);
    }

    void everyHalfPrecisionValueParsesBack()
    {
        for (const char *name : {"float16", "bfloat16"}) {
            const ElementType &type = *findElementType(name);
            for (ElementBits bits = 0; bits < 0x10000; ++bits) {
                const std::string text = formatElement(type, bits);
                QVERIFY2(text.ends_with("nan") || parseElement(type, text) == bits, text.c_str());
            }
        }
        const ElementType &half = *findElementType("float16");
        for (std::uint16_t bits = 0; bits < 0x7c00; ++bits)
            QCOMPARE(elementAsDouble(half, bits), double{float{std::bit_cast<qfloat16>(bits)}});
    }

    void whatIsShownParsesBack()
    {
        QCOMPARE(counterexample(
                     2000,
                     [] {
                         const auto ints = *rc::gen::arbitrary<std::vector<std::int64_t>>();
                         const auto strings = *rc::gen::arbitrary<std::vector<std::string>>();
                         std::vector<float> floats;
                         for (std::size_t count = pickBelow(6); count > 0; --count)
                             floats.push_back(std::bit_cast<float>(
                                 static_cast<std::uint32_t>(pickBelow(std::size_t{1} << 32U))));
                         REQUIRE(parsesBack(ints) && parsesBack(floats) && parsesBack(strings));
                         REQUIRE(std::ranges::all_of(ints, parsesBack) &&
                                 std::ranges::all_of(floats, parsesBack) &&
                                 std::ranges::all_of(strings, parsesBack));
                     }),
                 "");
    }

    void everyTensorWithTextParsesBackFromRawAndTypedStorage()
    {
        QCOMPARE(counterexample(
                     1000,
                     [] {
                         const ElementType &type = elementTypes()[pickBelow(13)];
                         TensorValues values{&type, std::vector<std::int64_t>(pickBelow(4)), {}};
                         std::ranges::generate(
                             values.dims, [] { return static_cast<std::int64_t>(pickBelow(4)); });
                         for (std::uint64_t count = must(elementCount(values.dims)); count > 0;
                              --count)
                             values.elements.push_back(
                                 *rc::gen::resize(100, rc::gen::arbitrary<ElementBits>()) >>
                                 static_cast<unsigned>(64 - type.bits));
                         Tensor typed;
                         typed.mutableProto().add_int32_data(0);
                         for (const Tensor &storage : {Tensor(), typed}) {
                             const Ref<Tensor> tensor = withValues(storage, values);
                             REQUIRE(must(readTensorValues(*tensor)) == values);
                             REQUIRE(parsesBack(tensor));
                         }
                     }),
                 "");
    }

    void anyTextIsEitherReadOrRefusedWithAPlaceInIt()
    {
        QCOMPARE(counterexample(
                     4000,
                     [] {
                         const std::vector<std::string> pieces{
                             "1",  "0",    ",",    ";", " ",    "\n",     "[",  "]",
                             "(",  ")",    "x",    "-", ".",    "e",      "\"", "'",
                             "\\", "fill", "int8", "é", "\xff", "\u2212", "nan"};
                         std::string text;
                         for (std::size_t count = pickBelow(9); count > 0; --count)
                             text += pieces[pickBelow(pieces.size())];
                         for (const char *kind : {"int", "float", "string", "ints", "floats",
                                                  "strings", "float32[2]", "int8[]"}) {
                             const auto value = parseAs(kind, text);
                             REQUIRE((value ? parsesBack(*value)
                                            : value.error().place.value_or(TextSpan()).start <=
                                                  text.size()));
                         }
                     }),
                 "");
    }
};

REGISTER_SUITE(ValuesTest)

} // namespace smith::test

#include "values_test.moc"
