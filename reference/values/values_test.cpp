#include <gmock/gmock.h>

#include <cmath>

#include "reference/values/errors.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

using enum ElementType;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(FloatFormat, HasThePublishedRanges) {
  EXPECT_EQ(float_format(float16).largest(), 65504);
  EXPECT_EQ(float_format(float16).smallest_subnormal(), 0x1p-24L);
  EXPECT_EQ(float_format(float32).largest(), std::numeric_limits<float>::max());
  EXPECT_EQ(float_format(float64).smallest_normal(), std::numeric_limits<double>::min());
  EXPECT_EQ(float_format(float8e4m3fn).largest(), 448);
  EXPECT_EQ(float_format(float8e4m3fnuz).largest(), 240);
  EXPECT_EQ(float_format(float8e5m2).largest(), 57344);
  EXPECT_EQ(float_format(float8e5m2fnuz).largest(), 57344);
  EXPECT_EQ(float_format(float4e2m1).largest(), 6);
  EXPECT_EQ(float_format(float8e8m0).decode(0), 0x1p-127L);
  EXPECT_EQ(float_format(float8e8m0).largest(), 0x1p127L);
}

TEST(FloatFormat, EveryNarrowValueSurvivesDecodingAndEncoding) {
  for (const ElementType type : all_element_types()) {
    if (!is_float(type) || bits_of(type) > 16) continue;
    const FloatFormat& format = float_format(type);
    for (uint64_t bits = 0; bits < uint64_t{1} << bits_of(type); ++bits) {
      const Real value = format.decode(bits);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(format.decode(format.encode(value)))
                                    : format.encode(value) == bits)
          << name_of(type) << " " << bits;
    }
  }
}

TEST(FloatFormat, RoundsTiesToEvenAndOverflowsAsIeeeDoes) {
  const FloatFormat& half = float_format(float16);
  EXPECT_EQ(half.round(2049), 2048);
  EXPECT_EQ(half.round(2051), 2052);
  EXPECT_EQ(half.round(65519), 65504);
  EXPECT_EQ(half.round(65520), kInfinity);
  EXPECT_EQ(half.round(1e9, Rounding::toward_zero), 65504);
  EXPECT_EQ(half.round(-1e9, Rounding::down), -kInfinity);
  EXPECT_EQ(half.round(0x1p-25L), 0);
  EXPECT_EQ(half.ulp(kNaN), kInfinity);
  EXPECT_EQ(half.round(0x1p-25L, Rounding::up), 0x1p-24L);
}

TEST(Tensor, PacksNarrowIntegersLowBitsFirst) {
  EXPECT_EQ(Tensor::list(int4, {1, -2, 7}).pack(), "\xE1\x07");
  EXPECT_EQ(Tensor::unpack(int2, {5}, "\xE4\x02").integers(), (std::vector<int64_t>{0, 1, -2, -1, -2}));
}

TEST(Tensor, Keeps64BitIntegersExact) {
  const Tensor tensor = Tensor::of(uint64, {1}, {0x1p64L - 1});
  EXPECT_TRUE(tensor.integer(0) == highest_of(uint64));
  EXPECT_EQ(element_text(uint64, tensor.raw(0)), "18446744073709551615");
}

TEST(Tensor, AnyNanMatchesAnyNanButZerosKeepTheirSign) {
  EXPECT_TRUE(same_element(float16, "\x01\x7E"s, "\x00\xFE"s));
  EXPECT_FALSE(same_element(float16, "\x00\x00"s, "\x00\x80"s));
  const Tensor a = Tensor::unpack(complex64, {2}, Tensor::of(float32, {4}, {kNaN, 1, kNaN, 2}).pack());
  EXPECT_FALSE(same_element(complex64, a.raw(0), a.raw(1)));
}

TEST(OnnxFiles, ValuesOfEveryKindSurviveWritingAndReading) {
  Tensor strings(string, {2});
  strings.set_raw(1, "a\0b"s);
  const Value sequence(ValueKind::sequence, string, {strings, Tensor(string, {0})});
  for (const Value& value :
       {Value(Tensor::list(int4, {1, -2, 3})), sequence, Value(ValueKind::optional, string, {sequence}),
        Value(ValueKind::optional, float32)}) {
    const NamedValue read = parse_value(serialize_value("x", value), type_of(value));
    EXPECT_EQ(read.name, "x");
    EXPECT_EQ(to_text(read.value, 9), to_text(value, 9));
  }
}

TEST(OnnxFiles, AValueOfAnotherKindIsNotTakenForAnEmptyOne) {
  const Value tensor(Tensor::list(int64, {1, 2}));
  const Value sequence(ValueKind::sequence, int64, {tensor});
  const auto reading = [](const std::string& bytes, const ValueType& type) {
    return [=] { parse_value(bytes, type); };
  };
  EXPECT_THAT(reading(serialize_value("x", tensor), {.sequence = true}),
              ThrowsMessage<InputError>(HasSubstr("not an ONNX sequence")));
  EXPECT_THAT(reading(serialize_value("x", tensor), {.optional = true}),
              ThrowsMessage<InputError>(HasSubstr("not an ONNX optional")));
  EXPECT_THAT(reading(serialize_value("x", sequence), {.optional = true, .sequence = true}),
              ThrowsMessage<InputError>(HasSubstr("optional 'x' holds something other than a sequence")));
  // elem_type = MAP, map_value = {}
  EXPECT_THAT(reading("\x10\x04\x32\x00"s, {.optional = true}),
              ThrowsMessage<InputError>(HasSubstr("holds something other than a tensor")));
}

TEST(OnnxFiles, AHugeShapeWithoutDataIsRefusedBeforeAllocating) {
  // dims = [2^40], data_type = FLOAT
  EXPECT_THAT([] { parse_value("\x08\x80\x80\x80\x80\x80\x20\x10\x01", {}); },
              ThrowsMessage<InputError>(HasSubstr("needs 4398046511104 bytes of data, but there are 0")));
}

TEST(OnnxFiles, NoTruncationOfAModelIsAccepted) {
  const Model model{{.inputs = {{"a", {.element = float32}}},
                     .outputs = {{"c", {.element = float32}}},
                     .nodes = {{.op_type = "Div", .inputs = {"a", "a"}, .outputs = {"c"}}}},
                    {{"ai.onnx", 14}}};
  const std::string bytes = serialize_model(model);
  EXPECT_EQ(parse_model(bytes).model.nodes.at(0).op_type, "Div");
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(parse_model(bytes.substr(0, size)), InputError) << size;
}

TEST(OnnxFiles, AModelAboveTwoGibIsRefusedAndNotWrittenAsNothing) {
  Graph part;
  part.initializers["w"] = Tensor(float32, {1 << 22});
  GraphNode node{.op_type = "If"};
  node.set("then_branch", std::make_shared<const Graph>(std::move(part)));
  Model model;
  model.nodes.assign(128, node);
  EXPECT_THAT([&] { serialize_model(model); }, ThrowsMessage<NoExpectation>(HasSubstr("limit of 2 GiB")));
}

TEST(Text, ForeignTextBecomesOneHarmlessLine) {
  EXPECT_EQ(printable("a\n\x1b[0m\xff \"é\" \\"), "a\\n\\x1b[0m\\xff \"é\" \\");
  EXPECT_EQ(printable(printable("\n\xff")), "\\n\\xff");
}

TEST(Text, SuggestsTheNearestName) {
  EXPECT_EQ(suggestion("resise", {"Reshape", "Resize"}), "; did you mean 'Resize'?");
  EXPECT_EQ(suggestion("Dvi", {"DFT", "Div"}), "; did you mean 'Div'?");
  EXPECT_EQ(suggestion("zzzzzz", {"Div", "Resize"}), "; expected one of Div, Resize");
}

}  // namespace
}  // namespace opcert
