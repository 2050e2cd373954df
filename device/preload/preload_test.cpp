#include "device/preload/preload.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "device/preload/rules.h"

namespace npu::preload {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Severity = Problem::Severity;

// Its values stand in the format's order, with '|' between them.
std::string entry(std::string_view values) {
  const std::vector<std::string_view> keys{"input_shape", "input_type", "output_shape", "output_type",
                                           "attr_name",   "attr_type",  "attr_val"};
  const Words pieces = split(values, '|');
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i)
    text += fmt::format(R"({}"{}": "{}")", i == 0 ? "{" : ", ", keys.at(i), pieces[i]);
  return text + "}";
}

std::string operation(std::string_view name, std::string_view entries) {
  return fmt::format(R"({{"name": "{}", "preload_list": [{}]}})", name, entries);
}

std::string file(std::string_view operations) { return fmt::format(R"({{"Operations": [{}]}})", operations); }

std::string problems_in(std::string_view text) {
  std::string all;
  for (const Problem& problem : read_configuration(text).problems) all += problem.text() + "\n";
  return all;
}

Configuration configuration_of(std::string_view op, std::string_view values) {
  return read_configuration(file(operation(op, entry(values))));
}

std::string problems(std::string_view op, std::string_view values) {
  return problems_in(file(operation(op, entry(values))));
}

struct Fault {
  std::string_view op;
  std::string_view values;
  // All that is said of it.
  std::vector<std::string_view> messages;
};

void expect_faults(const std::vector<Fault>& faults) {
  for (const auto& [op, values, messages] : faults) {
    SCOPED_TRACE(fmt::format("{} {}\n{}", op, values, problems(op, values)));
    const Configuration result = configuration_of(op, values);
    EXPECT_EQ(result.invalid, 1);
    EXPECT_TRUE(result.valid.empty());
    ASSERT_EQ(result.problems.size(), messages.size());
    for (size_t i = 0; i < messages.size(); ++i)
      EXPECT_THAT(result.problems[i].message, HasSubstr(messages[i]));
  }
}

TEST(Rules, EachOperatorTakesItsRanksAndTypesAndNoOthers) {
  struct Row {
    std::string_view ops, ranks, types;
    // S stands for a shape whose dimensions are all 3, P for it with C = 1, R for it less one, T for the
    // type.
    std::string_view form;
  };
  constexpr std::string_view kBasicTypes = "uint8 float16 float";
  const std::vector<Row> rows{
      {"Add Subtract Pow AbsDiff Min Max Divide Multiply", "1234", kBasicTypes, "{S};{S}|{T};{T}|{S}|{T}"},
      {"AddWeighted", "1234", kBasicTypes,
       "{S};{S}|{T};{T}|{S}|{T}|alpha;beta;gamma|float;float;float|1;2;3"},
      {"ScaleAdd", "1234", kBasicTypes, "{S};{S}|{T};{T}|{S}|{T}|scale|float|2"},
      {"Compare", "1234", kBasicTypes, "{S};{S}|{T};{T}|{S}|{T}|operation|string|le"},
      {"BitwiseAnd BitwiseOr BitwiseXor", "1234", "uint8", "{S};{S}|{T};{T}|{S}|{T}"},
      {"MRGBA", "3", "uint8", "{S};{S}|{T};{T}|{S}|{T}"},
      {"Abs Sqr Clip Tile Transpose", "1234", kBasicTypes, "{S}|{T}|{S}|{T}"},
      {"Sqrt Exp Log", "1234", "float16 float", "{S}|{T}|{S}|{T}"},
      {"ThresholdBinary", "1234", kBasicTypes, "{S}|{T}|{S}|{T}|thresh;maxVal|float;float|1;2"},
      {"Rescale", "1234", kBasicTypes, "{S}|{T}|{S}|{T}|scale;bias|float;float|1;2"},
      {"ConvertTo", "1234", "uint8 float16 float int8 int16 uint16 int32 uint32 int64 uint64 double",
       "{S}|{T}|{S}|bool"},
      {"Sort", "2", kBasicTypes, "{S}|{T}|{S}|{T}|axis;descending|int;bool|1;0"},
      {"SortIdx", "2", kBasicTypes, "{S}|{T}|{S}|int32|axis;descending|int;bool|0;true"},
      {"Split", "34", kBasicTypes, "{S}|{T}|{P};{P};{P}|{T};{T};{T}"},
      {"Merge", "34", kBasicTypes, "{P};{P};{P}|{T};{T};{T}|{S}|{T}"},
      {"Hstack Vstack", "234", kBasicTypes, "{S}|{T}|{S}|{T}"},
      {"Rotate", "23", kBasicTypes, "{S}|{T}|{S}|{T}"},
      {"Reduce", "234", kBasicTypes, "{S}|{T}|{R}|{T}"},
  };
  size_t operators = 0;
  for (const Row& row : rows) {
    for (const std::string_view op : split(row.ops, ' ')) {
      ++operators;
      EXPECT_EQ(can_run(op), op != "MRGBA");
      for (const char rank : std::string_view("12345")) {
        const std::string rest = std::string("3,3,3,3,").substr(0, size_t{2} * (rank - '1'));
        for (const std::string_view type :
             split("uint8 float16 float int8 int16 uint16 int32 uint32 int64 uint64 double bool bfloat16",
                   ' ')) {
          const std::string values =
              fmt::format(fmt::runtime(row.form), fmt::arg("S", rest + "3"), fmt::arg("P", rest + "1"),
                          fmt::arg("R", rest.substr(0, rest.size() - 1)), fmt::arg("T", type));
          const bool fits = row.ranks.find(rank) != std::string_view::npos &&
                            std::ranges::count(split(row.types, ' '), type) == 1;
          EXPECT_EQ(configuration_of(op, values).valid.size(), fits ? 1 : 0) << op << " " << values;
        }
      }
    }
  }
  EXPECT_EQ(operators, 34);
  EXPECT_EQ(operator_names().size(), 34);
}

TEST(Rules, PromotionGivesExactlyTheHigherType) {
  const std::vector<std::string> types{"uint8", "float16", "float"};
  for (size_t combination = 0; combination < 27; ++combination) {
    const size_t a = combination % 3, b = combination / 3 % 3, out = combination / 9;
    const std::string values = fmt::format("4;4|{};{}|4|{}", types[a], types[b], types[out]);
    for (const std::string& found :
         {problems("Divide", values), problems("Multiply", values + "|scale|double|1.5f")}) {
      EXPECT_EQ(found.empty(), out == std::max(a, b)) << values;
      EXPECT_TRUE(found.empty() ||
                  found.find("expected '" + types[std::max(a, b)] + "'") != std::string::npos)
          << found;
    }
    EXPECT_EQ(problems("Multiply", values).empty(), a == b && b == out) << values;
  }
}

TEST(Rules, ATypeThatCannotBeRankedIsNeverPromoted) {
  expect_faults(
      {{"Divide", "4;4|int32;float|4|float", {"unsupported input type 'int32'"}},
       {"Multiply", "4;4|float;float|4|double|scale|double|2", {"unsupported output type 'double'"}}});
}

TEST(Rules, WhatCannotRunOnUint8IsRefused) {
  for (const char* op : {"Sqrt", "Exp", "Log"})
    expect_faults(
        {{op, "4|uint8|4|uint8", {"input type 'uint8'; expected float16 or float", "output type"}}});
}

TEST(Rules, AStackChoosesItsAxisByRankAndNotByItsCountOfInputs) {
  EXPECT_EQ(problems("Hstack", "1,2,5,3;1,2,6,3|float;float|1,2,11,3|float"), "");
  EXPECT_EQ(problems("Vstack", "1,2,5,3;1,4,5,3|float;float|1,6,5,3|float"), "");
  EXPECT_EQ(problems("Hstack", "2,5,3;2,5,3;2,5,3;2,5,3|uint8;uint8;uint8;uint8|2,20,3|uint8"), "");
  EXPECT_EQ(problems("Vstack", "2,5;2,5;2,5;2,5|uint8;uint8;uint8;uint8|8,5|uint8"), "");
  expect_faults({{"Hstack", "1,2,5,3;1,2,5,3|float;float|1,4,5,3|float", {"expected '1,2,10,3'"}},
                 {"Vstack", "1,2,5,3;1,2,5,3|float;float|2,2,5,3|float", {"expected '1,4,5,3'"}}});
}

TEST(Rules, SayWhichShapeWasExpected) {
  for (const auto& [op, values] : {std::pair("Tile", "2,3|float|4,9|float"),
                                   {"Transpose", "2,3,4|float|4,2,3|float"},
                                   {"Rotate", "2,5,3|float|5,2,3|float"},
                                   {"Reduce", "2,5,6,3|float|2,5,3|float"},
                                   {"Reduce", "5,6|float|6|float"},
                                   {"Merge", "2,5,1;2,5,3|float;float|2,5,4|float"}})
    EXPECT_EQ(problems(op, values), "");
  expect_faults({
      {"Add", "4,8;4,1|float;float|4,8|float", {"input 1 has shape '4,1'; expected '4,8'"}},
      {"Abs", "4,8|float|1,4,8|float", {"output 0 has shape '1,4,8'; expected '4,8'"}},
      {"Add",
       "4|float|4;4|float;float",
       {"count of inputs: 1; expected 2", "count of outputs: 2; expected 1"}},
      {"Divide", "4;4|float|4|float", {"input_type lists 1 and input_shape lists 2"}},
      {"Split", "2,2,4|float|2,2,1;2,2,1;2,2,1|float;float;float", {"outputs: 3; expected 4"}},
      {"Split", "2,2,5|float|2,2,1;2,2,1;2,2,2|float;float;float", {"C = 5", "output 2 has shape '2,2,2'"}},
      {"Merge", "2,2,1;2,2,1|float;float|2,2,2|float", {"C = 2"}},
      {"Merge", "2,2,1;2,3,2|float;float|2,2,3|float", {"input 1 has shape '2,3,2'"}},
      {"Vstack", "1,2,2,3;2,2|float;float|1,4,2,3|float", {"input 1 has shape '2,2'"}},
      {"Tile", "2,3|float|4,8|float", {"a multiple of each dimension of '2,3'"}},
      {"Tile", "2,3|float|2,3,1|float", {"a multiple"}},
      {"Transpose", "2,3,3|float|2,2,3|float", {"a permutation of '2,3,3'"}},
      {"Rotate", "2,5,3|float|2,3,5|float", {"expected '2,5,3' or '5,2,3'"}},
      {"Reduce", "2,5,6,3|float|5,6,3|float", {"expected '2,6,3' or '2,5,3'"}},
      {"Reduce", "2,6,5|float|6,5|float", {"C = 5"}},
  });
}

TEST(Entries, OneFaultHidesNoOther) {
  expect_faults({
      {"Add",
       "4,x;4,0|float;int8|4,8|uint8|a|int|1",
       {"dimension 'x'", "dimension '0'", "input type 'int8'", "output 0 has type 'uint8'",
        "'a' is not allowed"}},
      {"Sort",
       "2,3|float|3,2|float16|axis;descending|int;int|2;yes",
       {"has type 'float16'", "has shape '3,2'", "'2'; expected 0 or 1", "'int'; expected bool", "'yes'"}},
      {"Abs", "4x8:|int8|4", {"expected only letters", "key 'output_type' is missing", "input type 'int8'"}},
  });
}

TEST(Entries, AMisspellingGetsAHint) {
  expect_faults({
      {"Divide", "4;4|float32;float32|4|float", {"'float32' (did you mean 'float'?)"}},
      {"Divide", "4;4|float; float|4|UINT8", {"' float' (did you mean 'float'?)", "did you mean 'uint8'"}},
      {"ThresholdBinary",
       "4|float|4|float|thresh; maxval|Float32;float|1;2",
       {"'Float32' (did you mean 'float'?)", "' maxval' (did you mean 'maxVal'?)"}},
      {"Compare", "4;4|float;float|4|float|operation|string|EQ ", {"did you mean 'eq'"}},
      {"Sort", "2,2|float|2,2|float|axis;descending|int;bool|0;True", {"did you mean 'true'"}},
  });
  EXPECT_THAT(problems_in(file(operation("Abs", R"({"Input_shape ": "4", "input_type": 4})"))),
              AllOf(HasSubstr("did you mean 'input_shape'"), HasSubstr("input_type is of type number")));
  EXPECT_THAT(problems_in(R"({"operations": []})"), HasSubstr("did you mean 'Operations'"));
  EXPECT_THAT(problems("abs diff", "4"), HasSubstr("did you mean 'AbsDiff'"));
}

TEST(Numbers, AreReadWholeAndNotByPrefix) {
  EXPECT_EQ(problems("Add", " 4 , 8; 4,8 |float;float|4,8|float"), "");
  for (const char* shape :
       {"4,8abc", "4,1e3", "4,,8", "4,0", "4,-1", "4,8.0", "4,2147483648", "4,8,", "4 8", ""})
    expect_faults({{"Abs", fmt::format("{}|float|4,8|float", shape), {"expected an integer"}}});
  for (const char* value :
       {"1.5x", "1.5ff", "1,5", "1 5", "0x10", "inf", "inff", "nan", "1e39", "1e999", "+-1", "f"})
    expect_faults({{"Multiply", fmt::format("4;4|float;float|4|float|scale|double|{}", value), {"finite"}}});
  expect_faults({{"Sort", "2,2|float|2,2|float|axis;descending|int;bool|1.0;10", {"'1.0'", "'10'"}}});
}

TEST(Numbers, ASizeThatOverflowsIsRefused) {
  const std::string square = "2147483647,2147483647";
  EXPECT_EQ(problems("Abs", fmt::format("{0}|float16|{0}|float16", square)), "");
  expect_faults({
      {"Abs", "2000000000,2000000000,2000000000|uint8|4|uint8", {"more elements than 64 bits"}},
      {"ConvertTo", fmt::format("{0}|uint8|{0}|float", square), {"output 0 has more bytes than 64 bits"}},
      {"Hstack", "1,2147483647;1,2147483647;1,3|uint8;uint8;uint8|1,1|uint8", {"W adds up to 4294967297"}},
      {"Merge",
       "1,1,2147483647;1,1,2147483647;1,1,5|uint8;uint8;uint8|1,1,3|uint8",
       {"C adds up to 4294967299"}},
  });
}

TEST(Attributes, AreCheckedEvenIfAListIsMissing) {
  expect_faults({
      {"AddWeighted", "4;4|float;float|4|float", {"'alpha' is missing", "'beta'", "'gamma'"}},
      {"ScaleAdd", "4;4|float;float|4|float|scale|float", {"1, 1 and 0 items"}},
      {"Multiply", "4;4|float;float|4|float||double|2", {"0, 1 and 1 items"}},
      {"Rescale", "4|float|4|float|bias;scale|float;float|1;2", {"'bias' is out of place", "'scale' is out"}},
      {"ScaleAdd", "4;4|float;float|4|float|scale;scale|float;float|1;2", {"'scale' is out of place"}},
      {"Divide", "4;4|float;float|4|float|scale|float|2", {"'scale' is not allowed; expected no attributes"}},
  });
}

TEST(Attributes, HaveTypedValues) {
  const Entry sort =
      configuration_of("Sort", "2,2|float|2,2|float|axis;descending|int;bool| 1;true").valid.at(0);
  EXPECT_EQ(sort.attribute<int64_t>("axis"), 1);
  EXPECT_EQ(sort.attribute<int64_t>("descending"), 1);
  EXPECT_EQ(sort.attribute<float>("axis"), std::nullopt);
  const Entry rescale =
      configuration_of("Rescale", "4|float|4|float|scale;bias|float;float|+1.5f; -3.4028235e38").valid.at(0);
  EXPECT_EQ(rescale.attribute<float>("scale"), 1.5F);
  EXPECT_EQ(rescale.attribute<float>("bias"), std::numeric_limits<float>::lowest());
}

TEST(Attributes, ThatAreDerivedAreDroppedWithAWarning) {
  const Configuration result = configuration_of("ConvertTo", "4|float|4|int8|to;x|int|7");
  EXPECT_TRUE(result.valid.at(0).attributes.empty());
  EXPECT_EQ(result.problems.at(0).severity, Severity::warning);
  EXPECT_EQ(result.refusal(), "");
}

TEST(Files, AnInvalidEntryCountsWhereverItStands) {
  const std::string good = entry("4|float|4|float");
  const Configuration result =
      read_configuration(file(operation("Abs", good + ",7," + good) + "," + operation("Sqr", good)));
  EXPECT_EQ(result.valid.size(), 3);
  EXPECT_EQ(result.invalid, 1);
  EXPECT_EQ(result.refusal(), "Abs, entry 1: it is of type number; expected an object");
  EXPECT_EQ(read_configuration("\xEF\xBB\xBF\r\n" + file(operation("Abs", good)) + "\r\n").valid.size(), 1);
}

TEST(Files, NoEntryPassesForLackOfARule) {
  for (const char* name : {"divide", "Sum", ""}) {
    const Configuration result = configuration_of(name, "4;4|float;float|4|float");
    EXPECT_TRUE(result.valid.empty());
    EXPECT_EQ(result.unchecked, 1);
    EXPECT_EQ(result.problems.at(0).severity, *name == 0 ? Severity::malformed : Severity::warning);
    EXPECT_FALSE(can_run(name));
  }
}

TEST(Files, AMalformedOperationHidesNoOther) {
  const std::string bad = entry("4|int8|4|float");
  EXPECT_EQ(problems_in(file(R"(7, {"preload_list": []}, {"name": "Add"}, )" + operation("Abs", "") + "," +
                             operation("Abs", bad))),
            "Operations[0] is of type number; expected an object\n"
            "Operations[1] lacks the key 'name'\n"
            "Add: Operations[2] lacks the key 'preload_list'\n"
            "Abs: Operations[4]: the name 'Abs' is repeated\n"
            "Abs, entry 0: unsupported input type 'int8'; expected uint8, float16 or float\n");
}

TEST(Files, WhatCannotBeReadIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"{\n,", "line 2"},
      {"[]", "the top level is of type array"},
      {file(operation("Abs\\u0000", "")), R"(the name is 'Abs\x00'; expected)"},
      {"{}", "lacks the key 'Operations'"},
      {file(operation("Abs", R"({"input_type": "a", "input_type": "b"})")),
       "Operations[0].preload_list[0].input_type: the key is repeated"},
      {std::string(100'000, '['), "nested more than 32"},
      {std::string("\xFF\xFE{\0", 4), "UTF-16"},
  };
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(read_configuration(text).first(Severity::malformed), HasSubstr(cause));
}

}  // namespace
}  // namespace npu::preload
