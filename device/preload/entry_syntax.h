#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npu::preload {

using Complaints = std::vector<std::string>;
using Shape = std::vector<int64_t>;
using Words = std::vector<std::string_view>;

inline constexpr int64_t kLongestDimension = INT32_MAX;

// One key of an entry.
struct Field {
  std::string_view key;
  // Null unless the value is a string.
  const std::string* text;
  std::string_view json_type;
};

// As much of an entry as can be read, so that one fault hides no other. It points into the fields' text.
struct Listing {
  // A list that cannot be read is empty, and so is such a shape.
  struct Side {
    std::string_view name;
    std::vector<Shape> shapes;
    Words types;
  };

  Side inputs;
  Side outputs;
  Words attribute_names;
  Words attribute_types;
  Words attribute_values;
  // False if one of the three is there but cannot be read.
  bool attributes_are_legible = true;

  bool has_attributes() const {
    return !attribute_names.empty() || !attribute_types.empty() || !attribute_values.empty();
  }
};

// Complains of what is wrong whatever the operator.
Listing parse_entry(const std::vector<Field>& fields, Complaints& complaints);

}  // namespace npu::preload
