#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "device/preload/rules.h"

// Writes small preload files, and says what the reader makes of them.
namespace npu::preload {

// Its values stand in the format's order, with '|' between them.
inline std::string entry(std::string_view values) {
  const std::vector<std::string_view> keys{"input_shape", "input_type", "output_shape", "output_type",
                                           "attr_name",   "attr_type",  "attr_val"};
  const Words pieces = split(values, '|');
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i)
    text += fmt::format(R"({}"{}": "{}")", i == 0 ? "{" : ", ", keys.at(i), pieces[i]);
  return text + "}";
}

inline std::string operation(std::string_view name, std::string_view entries) {
  return fmt::format(R"({{"name": "{}", "preload_list": [{}]}})", name, entries);
}

inline std::string file(std::string_view operations) {
  return fmt::format(R"({{"Operations": [{}]}})", operations);
}

inline std::string problems_in(std::string_view text) {
  std::string all;
  for (const Problem& problem : read_configuration(text).problems) all += problem.text() + "\n";
  return all;
}

inline Configuration configuration_of(std::string_view op, std::string_view values) {
  return read_configuration(file(operation(op, entry(values))));
}

inline std::string problems(std::string_view op, std::string_view values) {
  return problems_in(file(operation(op, entry(values))));
}

struct Fault {
  std::string_view op;
  std::string_view values;
  // All that is said of it.
  std::vector<std::string_view> messages;
};

inline void expect_faults(const std::vector<Fault>& faults) {
  for (const auto& [op, values, messages] : faults) {
    SCOPED_TRACE(fmt::format("{} {}\n{}", op, values, problems(op, values)));
    const Configuration result = configuration_of(op, values);
    EXPECT_EQ(result.invalid, 1);
    EXPECT_TRUE(result.valid.empty());
    ASSERT_EQ(result.problems.size(), messages.size());
    for (size_t i = 0; i < messages.size(); ++i)
      EXPECT_THAT(result.problems[i].message, testing::HasSubstr(messages[i]));
  }
}

}  // namespace npu::preload
