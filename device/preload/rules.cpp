// The one table of what each operator asks of its entries.
#include "device/preload/rules.h"

#include <algorithm>
#include <array>

namespace npu::preload {
namespace {

template <class... Texts>
constexpr auto names(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

constexpr auto kBasic = names("uint8", "float16", "float");
constexpr auto kBytes = names("uint8");
constexpr auto kReals = names("float16", "float");
constexpr auto kEvery = names("uint8", "float16", "float", "int8", "int16", "uint16", "int32", "uint32",
                              "int64", "uint64", "double", "bool");

constexpr auto kRelations = names("eq", "ne", "lt", "le", "gt", "ge");
constexpr auto kAxes = names("0", "1");
constexpr auto kTruths = names("0", "1", "true", "false");

using Attribute = AttributeRule;
constexpr std::array kProductScale{Attribute{"scale", "double"}};
constexpr std::array kWeights{Attribute{"alpha", "float"}, Attribute{"beta", "float"},
                              Attribute{"gamma", "float"}};
constexpr std::array kScale{Attribute{"scale", "float"}};
constexpr std::array kRelation{Attribute{"operation", "string", kRelations}};
constexpr std::array kThreshold{Attribute{"thresh", "float"}, Attribute{"maxVal", "float"}};
constexpr std::array kScaleAndBias{Attribute{"scale", "float"}, Attribute{"bias", "float"}};
constexpr std::array kOrder{Attribute{"axis", "int", kAxes}, Attribute{"descending", "bool", kTruths}};

constexpr Range kOne{1, 1};
constexpr Range kTwo{2, 2};
constexpr Range kAny{1, SIZE_MAX};
constexpr Range kAllRanks{1, 4};

constexpr Rule optional_attributes(Rule rule) {
  rule.attributes_are_optional = true;
  return rule;
}

constexpr Rule derived_attributes(Rule rule) {
  rule.derives_attributes = true;
  return rule;
}

constexpr Rule checked_only(Rule rule) {
  rule.runs = false;
  return rule;
}

constexpr auto kRules = [] {
  using enum Typing;
  return std::to_array<Rule>({
      // name, inputs, outputs, ranks, shapes, types, typing, attributes
      {"Add", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"Subtract", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"Pow", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"AbsDiff", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"Min", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"Max", kTwo, kOne, kAllRanks, same_shapes, kBasic},
      {"Divide", kTwo, kOne, kAllRanks, same_shapes, kBasic, promoted},
      optional_attributes(
          {"Multiply", kTwo, kOne, kAllRanks, same_shapes, kBasic, promoted_with_attributes, kProductScale}),
      {"AddWeighted", kTwo, kOne, kAllRanks, same_shapes, kBasic, same, kWeights},
      {"ScaleAdd", kTwo, kOne, kAllRanks, same_shapes, kBasic, same, kScale},
      {"Compare", kTwo, kOne, kAllRanks, same_shapes, kBasic, same, kRelation},
      {"BitwiseAnd", kTwo, kOne, kAllRanks, same_shapes, kBytes},
      {"BitwiseOr", kTwo, kOne, kAllRanks, same_shapes, kBytes},
      {"BitwiseXor", kTwo, kOne, kAllRanks, same_shapes, kBytes},
      checked_only({"MRGBA", kTwo, kOne, {3, 3}, same_shapes, kBytes}),
      {"Abs", kOne, kOne, kAllRanks, same_shapes, kBasic},
      {"Sqr", kOne, kOne, kAllRanks, same_shapes, kBasic},
      {"Clip", kOne, kOne, kAllRanks, same_shapes, kBasic},
      // Vision SDK's loader lets uint8 through for these three, and its kernels then refuse it.
      {"Sqrt", kOne, kOne, kAllRanks, same_shapes, kReals},
      {"Exp", kOne, kOne, kAllRanks, same_shapes, kReals},
      {"Log", kOne, kOne, kAllRanks, same_shapes, kReals},
      {"ThresholdBinary", kOne, kOne, kAllRanks, same_shapes, kBasic, same, kThreshold},
      {"Rescale", kOne, kOne, kAllRanks, same_shapes, kBasic, same, kScaleAndBias},
      derived_attributes({"ConvertTo", kOne, kOne, kAllRanks, same_shapes, kEvery, converted}),
      {"Sort", kOne, kOne, kTwo, same_shapes, kBasic, same, kOrder},
      {"SortIdx", kOne, kOne, kTwo, same_shapes, kBasic, indices, kOrder},
      derived_attributes({"Split", kOne, {3, 4}, {3, 4}, split_channels, kBasic}),
      derived_attributes({"Merge", kAny, kOne, {3, 4}, merged_channels, kBasic}),
      derived_attributes({"Hstack", kAny, kOne, {2, 4}, stacked_along_width, kBasic}),
      derived_attributes({"Vstack", kAny, kOne, {2, 4}, stacked_along_height, kBasic}),
      {"Tile", kOne, kOne, kAllRanks, tiled, kBasic},
      {"Transpose", kOne, kOne, kAllRanks, permuted, kBasic},
      {"Rotate", kOne, kOne, {2, 3}, rotated, kBasic},
      {"Reduce", kOne, kOne, {2, 4}, reduced, kBasic},
  });
}();

constexpr auto kOperatorNames = [] {
  std::array<std::string_view, kRules.size()> list;
  std::ranges::transform(kRules, list.begin(), &Rule::name);
  return list;
}();

}  // namespace

const Rule* find_rule(std::string_view name) {
  const auto* const found = std::ranges::find(kRules, name, &Rule::name);
  return found == kRules.end() ? nullptr : found;
}

Names operator_names() { return kOperatorNames; }

bool can_run(std::string_view op) {
  const Rule* rule = find_rule(op);
  return rule != nullptr && rule->runs;
}

}  // namespace npu::preload
