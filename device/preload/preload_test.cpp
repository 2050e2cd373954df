#include "device/preload/preload.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace npu::preload {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string entry(std::string_view input_type, std::string_view output_type,
                  std::string_view input_shape = "4,8;4,8", std::string_view more = "") {
  return fmt::format(
      R"({{"input_shape": "{}", "input_type": "{}", "output_shape": "4,8", "output_type": "{}"{}}})",
      input_shape, input_type, output_type, more);
}

std::string file(std::string_view entries, std::string_view name = "Divide") {
  return fmt::format(R"({{"Operations": [{{"name": "{}", "preload_list": [{}]}}]}})", name, entries);
}

std::string problems(const std::string& entries) {
  std::string all;
  for (const Problem& problem : read_configuration(file(entries)).problems) all += problem.message + "\n";
  return all;
}

TEST(Divide, WantsExactlyThePromotedType) {
  const std::vector<std::string> types{"uint8", "float16", "float"};
  for (size_t a = 0; a < 3; ++a) {
    for (size_t b = 0; b < 3; ++b) {
      for (size_t out = 0; out < 3; ++out) {
        const std::string found = problems(entry(types[a] + ";" + types[b], types[out]));
        EXPECT_EQ(found.empty(), out == std::max(a, b));
        EXPECT_TRUE(found.empty() ||
                    found.find("expected '" + types[std::max(a, b)] + "'") != std::string::npos)
            << found;
      }
    }
  }
}

TEST(Divide, SaysWhatIsWrongWithAnEntry) {
  EXPECT_THAT(problems(entry("float", "float", "4,8")), HasSubstr("wrong count"));
  EXPECT_THAT(problems(entry("int32;float", "float")), HasSubstr("unsupported input type 'int32'"));
  EXPECT_THAT(problems(entry("float32;float", "float")), HasSubstr("did you mean 'float'"));
  EXPECT_THAT(problems(entry("float; float", "float")), HasSubstr("' float' (did you mean 'float'?)"));
  EXPECT_THAT(problems(entry("float;float", "float", "4,8;4,1")), HasSubstr("same shape"));
  EXPECT_THAT(problems(entry("float;float", "float", "1,1,1,4,8;4,8")), HasSubstr("rank is 5"));
  EXPECT_THAT(problems(entry("float;float", "float", "4,8;4,8",
                             R"(, "attr_name": "scale", "attr_type": "float", "attr_val": "2")")),
              HasSubstr("'scale' is not allowed"));
  EXPECT_THAT(problems(entry("float;float", "float", "4,8;4,8", R"(, "attr_name": "scale")")),
              HasSubstr("as many of each"));
  EXPECT_THAT(problems(R"({"Input_shape": 4})"), HasSubstr("did you mean 'input_shape'"));
}

TEST(Shapes, AreReadWholeAndNotByPrefix) {
  EXPECT_EQ(problems(entry("float;float", "float", " 4 , 8; 4,8 ")), "");
  for (const char* shape : {"4,8abc", "4,1e3", "4,,8", "4,0", "4,-1", "4,8.0", "4,2147483648", "4,8,"}) {
    EXPECT_THAT(problems(entry("float;float", "float", std::string("4,8;") + shape)),
                HasSubstr("expected an integer"))
        << shape;
  }
  EXPECT_THAT(problems(entry("float;float", "float", "4,8;2000000000,2000000000,2000000000")),
              HasSubstr("64 bits"));
}

TEST(Files, EveryEntryIsCheckedAndCounted) {
  const std::string good = entry("uint8;float16", "float16");
  const Configuration result = read_configuration(file(entry("uint8;uint8", "float") + "," + good + ",7"));
  EXPECT_EQ(result.valid.size(), 1);
  EXPECT_EQ(result.invalid, 2);
  EXPECT_EQ(result.problems.back().entry, 2);
  EXPECT_EQ(read_configuration("\xEF\xBB\xBF\r\n" + file(good) + "\r\n").valid.size(), 1);
}

TEST(Files, AnOperatorWithoutARuleIsAWarningAndNeverValid) {
  const Configuration result = read_configuration(file(entry("float;float", "float"), "divide"));
  EXPECT_TRUE(result.valid.empty());
  EXPECT_EQ(result.unchecked, 1);
  EXPECT_EQ(result.problems.at(0).severity, Problem::Severity::warning);
  EXPECT_THAT(result.problems.at(0).message, HasSubstr("did you mean 'Divide'"));
}

TEST(Files, ABrokenStructureIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"{\n,", "line 2"},
      {"{}", "lacks the key 'Operations'"},
      {R"({"Operations": [{"preload_list": []}]})", "Operations[0] lacks the key 'name'"},
      {R"({"Operations": [{"name": "Divide"}]})", "lacks the key 'preload_list'"},
      {R"({"Operations": [{"name": "A", "preload_list": []}, {"name": "A", "preload_list": []}]})",
       "'A' is repeated"},
      {file(R"({"input_type": "a", "input_type": "b"})"),
       "Operations[0].preload_list[0].input_type: the key is repeated"},
      {std::string(100'000, '['), "nested more than 32"},
      {std::string("\xFF\xFE{\0", 4), "UTF-16"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { read_configuration(test.first); }, ThrowsMessage<Unreadable>(HasSubstr(test.second)));
  }
}

}  // namespace
}  // namespace npu::preload
