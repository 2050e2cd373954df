#include "device/preload/file_texts_test.h"

namespace npu::preload {
namespace {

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

}  // namespace
}  // namespace npu::preload
