#include "device/preload/file_texts_test.h"

namespace npu::preload {
namespace {

using testing::HasSubstr;
using Severity = Problem::Severity;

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
