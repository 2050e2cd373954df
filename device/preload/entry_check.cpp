#include "device/preload/entry_check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace npu::preload {
namespace {

using Side = Listing::Side;

constexpr std::array<std::string_view, 1> kIndexType{"int32"};

std::string range_text(Range range) {
  return range.fewest == range.most ? std::to_string(range.most)
                                    : fmt::format("{} to {}", range.fewest, range.most);
}

void check_count(const Side& side, Range expected, Complaints& complaints) {
  const size_t count = side.shapes.empty() ? side.types.size() : side.shapes.size();
  if (count > 0 && !expected.has(count)) {
    complaints.push_back(
        fmt::format("wrong count of {}s: {}; expected {}", side.name, count, range_text(expected)));
  }
}

void check_shapes(const Rule& rule, const Listing& listing, Complaints& complaints) {
  const Shapes& inputs = listing.inputs.shapes;
  const Shapes& outputs = listing.outputs.shapes;
  bool comparable = rule.inputs.has(inputs.size()) && rule.outputs.has(outputs.size()) &&
                    std::ranges::none_of(outputs, &Shape::empty);
  for (const Shape& shape : inputs) {
    if (rule.ranks.has(shape.size())) continue;
    comparable = false;
    if (!shape.empty())
      complaints.push_back(
          fmt::format("input rank is {}; expected {}", shape.size(), range_text(rule.ranks)));
  }
  if (comparable) rule.shapes(inputs, outputs, complaints);
}

int64_t bytes_of(std::string_view type) {
  if (type == "double" || type.ends_with("64")) return 8;
  if (type == "float" || type.ends_with("32")) return 4;
  return type.ends_with("16") ? 2 : 1;
}

// Whether each of them is one of `allowed`.
bool check_each_type(const Side& side, Names allowed, Complaints& complaints) {
  bool all_allowed = true;
  for (size_t i = 0; i < side.types.size(); ++i) {
    if (std::ranges::count(allowed, side.types[i]) == 0) {
      complaints.push_back(
          fmt::format("unsupported {} type {}", side.name, misspelt(side.types[i], allowed)));
      all_allowed = false;
      continue;
    }
    int64_t bytes = bytes_of(side.types[i]);
    const auto overflows = [&](int64_t dim) { return __builtin_mul_overflow(bytes, dim, &bytes); };
    if (i < side.shapes.size() && std::ranges::any_of(side.shapes[i], overflows))
      complaints.push_back(fmt::format("{} {} has more bytes than 64 bits can count", side.name, i));
  }
  return all_allowed;
}

void check_same_types(const Rule& rule, const Side& side, std::string_view first, Complaints& complaints) {
  for (size_t i = 0; i < side.types.size(); ++i) {
    if (side.types[i] == first || std::ranges::count(rule.types, side.types[i]) == 0) continue;
    complaints.push_back(fmt::format(
        "{} {} has type '{}'; expected '{}', the same type as input 0{}", side.name, i, side.types[i], first,
        rule.typing == Typing::promoted_with_attributes
            ? fmt::format(": types are promoted only if '{}' is given", rule.attributes[0].name)
            : ""));
  }
}

void check_types(const Rule& rule, const Listing& listing, Complaints& complaints) {
  using enum Typing;
  const Words& inputs = listing.inputs.types;
  const Words& outputs = listing.outputs.types;
  const bool inputs_fit = check_each_type(listing.inputs, rule.types, complaints);
  const bool outputs_fit =
      check_each_type(listing.outputs, rule.typing == indices ? kIndexType : rule.types, complaints);
  Typing typing = rule.typing;
  if (typing == promoted_with_attributes)
    typing = listing.has_attributes() || !listing.attributes_are_legible ? promoted : same;
  if (typing == same && !inputs.empty() && std::ranges::count(rule.types, inputs[0]) > 0) {
    check_same_types(rule, listing.inputs, inputs[0], complaints);
    check_same_types(rule, listing.outputs, inputs[0], complaints);
  }
  if (!inputs_fit || !outputs_fit || !rule.inputs.has(inputs.size()) || outputs.size() != 1) return;
  if (typing == converted && outputs[0] == inputs[0])
    complaints.push_back(
        fmt::format("output type is '{}'; expected another type than the input's", outputs[0]));
  if (typing != promoted) return;
  const std::string_view higher = std::ranges::max(
      inputs, {}, [&](std::string_view type) { return std::ranges::find(rule.types, type); });
  if (outputs[0] != higher)
    complaints.push_back(
        fmt::format("output type is '{}'; expected '{}', the higher input type", outputs[0], higher));
}

std::string attributes_text(const Rule& rule) {
  std::vector<std::string> list;
  for (const AttributeRule& attribute : rule.attributes)
    list.push_back(fmt::format("{}:{}", attribute.name, attribute.type));
  if (list.empty()) return "no attributes";
  return fmt::format("{}{}", fmt::join(list, ", "), list.size() > 1 ? ", in this order" : "");
}

void check_attribute_value(const AttributeRule& attribute, std::string_view value, Complaints& complaints) {
  const std::optional<int64_t> number = attribute.type == "int" ? parse_integer(value) : std::nullopt;
  if (attribute.values.empty()) {
    if (!parse_real(value)) {
      complaints.push_back(fmt::format("attribute '{}' is {}; expected a number that is finite as a float",
                                       attribute.name, in_quotes(value)));
    }
  } else if (std::ranges::count(attribute.values, number ? std::to_string(*number) : value) == 0) {
    complaints.push_back(
        fmt::format("attribute '{}' is {}", attribute.name, misspelt(value, attribute.values)));
  }
}

// The rule for the attribute at position `i`. Null if its name does not say which is meant.
const AttributeRule* identify_attribute(const Rule& rule, const Words& given, size_t i,
                                        Complaints& complaints) {
  for (const AttributeRule& attribute : rule.attributes) {
    const std::string hint = spelling_hint(given[i], {&attribute.name, 1});
    if (hint.empty()) continue;
    if (given[i] != attribute.name) {
      complaints.push_back("unknown attribute " + misspelt(given[i], {&attribute.name, 1}));
    } else if (i >= rule.attributes.size() || &rule.attributes[i] != &attribute) {
      complaints.push_back(
          fmt::format("attribute '{}' is out of place; expected {}", given[i], attributes_text(rule)));
    }
    return &attribute;
  }
  complaints.push_back(
      fmt::format("attribute {} is not allowed; expected {}", in_quotes(given[i]), attributes_text(rule)));
  return nullptr;
}

void check_attributes(const Rule& rule, const Listing& listing, Complaints& complaints) {
  const Words& given = listing.attribute_names;
  const Words& types = listing.attribute_types;
  const Words& values = listing.attribute_values;
  if (listing.attributes_are_legible && (given.size() != types.size() || given.size() != values.size())) {
    complaints.push_back(
        fmt::format("attr_name, attr_type and attr_val have {}, {} and {} items; expected as many of each",
                    given.size(), types.size(), values.size()));
  }
  std::vector<const AttributeRule*> found;
  for (size_t i = 0; i < given.size(); ++i) {
    const AttributeRule* attribute = found.emplace_back(identify_attribute(rule, given, i, complaints));
    if (attribute == nullptr) continue;
    if (types.size() == given.size() && types[i] != attribute->type) {
      complaints.push_back(fmt::format("attribute '{}' has type {}", attribute->name,
                                       misspelt(types[i], {&attribute->type, 1})));
    }
    if (values.size() == given.size()) check_attribute_value(*attribute, values[i], complaints);
  }
  if (rule.attributes_are_optional || (given.empty() && !listing.attributes_are_legible)) return;
  for (const AttributeRule& attribute : rule.attributes) {
    if (std::ranges::count(found, &attribute) == 0) {
      complaints.push_back(
          fmt::format("attribute '{}' is missing; expected {}", attribute.name, attributes_text(rule)));
    }
  }
}

std::vector<TensorSpec> tensors_of(const Side& side) {
  std::vector<TensorSpec> tensors;
  tensors.reserve(side.shapes.size());
  for (size_t i = 0; i < side.shapes.size(); ++i)
    tensors.push_back({side.shapes[i], std::string(side.types[i])});
  return tensors;
}

}  // namespace

std::optional<Entry> check_entry(const Rule& rule, const Listing& listing, Complaints& complaints) {
  check_count(listing.inputs, rule.inputs, complaints);
  check_count(listing.outputs, rule.outputs, complaints);
  check_types(rule, listing, complaints);
  check_shapes(rule, listing, complaints);
  if (!rule.derives_attributes) check_attributes(rule, listing, complaints);
  if (!complaints.empty()) return std::nullopt;
  Entry entry{std::string(rule.name), tensors_of(listing.inputs), tensors_of(listing.outputs)};
  for (size_t i = 0; !rule.derives_attributes && i < listing.attribute_names.size(); ++i) {
    entry.attributes.push_back({std::string(listing.attribute_names[i]),
                                std::string(listing.attribute_types[i]),
                                std::string(listing.attribute_values[i])});
  }
  return entry;
}

}  // namespace npu::preload
