#pragma once

#include "device/preload/entry_syntax.h"
#include "device/preload/preload.h"
#include "device/preload/shape_rules.h"
#include "device/preload/words.h"

namespace npu::preload {

// From `fewest` to `most`.
struct Range {
  size_t fewest;
  size_t most;

  bool has(size_t count) const { return fewest <= count && count <= most; }
};

// How the types of an entry's tensors depend on each other.
enum class Typing {
  same,
  // The output has the higher of the inputs' types.
  promoted,
  promoted_with_attributes,
  // The output has another type than the input.
  converted,
  // The output is int32.
  indices,
};

struct AttributeRule {
  std::string_view name;
  std::string_view type;
  // Empty if any value of the type will do.
  Names values;
};

// What one operator asks of its entries.
struct Rule {
  std::string_view name;
  Range inputs;
  Range outputs;
  // Of the inputs.
  Range ranks;
  ShapeRule shapes;
  // In order of promotion, so that one list says both what is accepted and what ranks higher.
  Names types;
  Typing typing = Typing::same;
  // In this order.
  std::span<const AttributeRule> attributes;
  bool attributes_are_optional = false;
  // Any that an entry gives are ignored.
  bool derives_attributes = false;
  bool runs = true;
};

// Null if there is none.
const Rule* find_rule(std::string_view name);
Names operator_names();

}  // namespace npu::preload
