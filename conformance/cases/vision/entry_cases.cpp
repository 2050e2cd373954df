#include "conformance/cases/vision/entry_cases.h"

#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/vision/pixel_data.h"
#include "device/preload/words.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert::vision {
namespace {

using enum ElementType;

AttributeValue attribute_value(const npu::preload::AttributeSpec& attribute) {
  const std::string_view text = trimmed(attribute.value);
  if (attribute.type == "string") return std::string(text);
  if (attribute.type == "bool") return int64_t{text == "1" || text == "true" ? 1 : 0};
  if (attribute.type == "int") return npu::preload::parse_integer(text).value();
  return npu::preload::parse_real(text).value();
}

// A draft that has the entry's attributes already.
struct EntryDraft {
  Draft& draft;
  const npu::preload::Entry& entry;

  ElementType type(size_t input = 0) const { return element_type_named(entry.inputs[input].type).value(); }
  ElementType output_type() const { return element_type_named(entry.outputs[0].type).value(); }
  const Shape& shape() const { return entry.inputs[0].dims; }
  const Shape& output_shape() const { return entry.outputs[0].dims; }

  double real(std::string_view name, double fallback = 0) const {
    const AttributeValue* value = draft.node().find(name);
    return value != nullptr ? std::get<float>(*value) : fallback;
  }
  // How large a float may be, for results to stay finite if they are up to `gain` times as large.
  Real reach(Real gain) const {
    const Real usual = draft.is(Theme::typical) ? 255 : 4;
    return is_float(output_type()) ? std::min(usual, float_format(output_type()).largest() / 4 / gain)
                                   : usual;
  }
  Tensor operand(size_t input, Real largest = 4) const {
    return pixels(draft, input == 0 ? "src1" : "src2", type(input), shape(), largest);
  }
  std::array<Tensor, 2> operands(Real largest = 4) const {
    return {operand(0, largest), entry.inputs.size() > 1 ? operand(1, largest) : Tensor()};
  }
  // As many as the operator takes.
  void give(const std::array<Tensor, 2>& tensors) const {
    for (size_t i = 0; i < entry.inputs.size(); ++i) draft.input(tensors.at(i));
  }
};

// For alpha * a + beta * b + gamma.
void weighted_sum(const EntryDraft& e, double alpha, double beta, double gamma = 0) {
  if (e.type() == uint8) {
    e.give(
        bytes_in_range(e.draft, e.shape(), [=](double a, double b) { return alpha * a + beta * b + gamma; }));
  } else {
    e.give(e.operands(e.reach(std::max({1.0, std::fabs(alpha), std::fabs(beta)}))));
  }
}

void products(const EntryDraft& e) {
  const double scale = e.real("scale", 1);
  if (e.output_type() != uint8) {
    // The other factor may be a byte, and so up to 255.
    e.give(e.operands(e.reach(255 * std::max(1.0, std::fabs(scale)))));
    return;
  }
  auto factors = bytes_in_range(e.draft, e.shape(), [=](double a, double b) { return a * b * scale; });
  // Most products of any two bytes saturate.
  const auto any = e.operands();
  for (int64_t i = 2; i < any[0].size(); i += 4) {
    factors[0].set_raw(i, any[0].raw(i));
    factors[1].set_raw(i, any[1].raw(i));
  }
  e.give(factors);
}

void squares(const EntryDraft& e) {
  e.give(e.type() == uint8 ? bytes_in_range(e.draft, e.shape(), [](double a, double) { return a * a; })
                           : e.operands(e.reach(64)));
}

void quotients(const EntryDraft& e) {
  e.draft.optional_attribute<float>("scale", {1, 2, 255, 0.3F, 37.5F, -1.5F});
  auto operands = e.operands(e.reach(1));
  for (int64_t i = 0; i < operands[1].size(); ++i) {
    if (operands[1].real(i) == 0) operands[1].set_real(i, 3);
  }
  e.give(operands);
}

void often_equal(const EntryDraft& e) {
  auto operands = e.operands();
  Random random = e.draft.random("equal");
  for (int64_t i = 0; i < operands[0].size(); ++i) {
    if (random.below(4) == 0) operands[1].set_raw(i, operands[0].raw(i));
  }
  e.give(operands);
}

void positive_operand(const EntryDraft& e) {
  Tensor x = e.draft.one_in("wide", 3) ? e.draft.filled("wide", e.type(), e.shape(), Fill::wide)
                                       : e.operand(0, e.reach(1));
  for (int64_t i = 0; i < x.size(); ++i) x.set_real(i, std::fabs(x.real(i)));
  e.draft.input(x);
}

void clipping(const EntryDraft& e) {
  const Real unit = e.type() == uint8 ? 1 : 0.01L;
  const int64_t lowest = e.draft.between("min", 0, 120) - (e.type() == uint8 ? 0 : 150);
  const int64_t highest = lowest + (e.draft.one_in("no range", 8) ? 0 : e.draft.between("range", 20, 135));
  e.draft.attribute("min", static_cast<float>(lowest * unit));
  e.draft.attribute("max", static_cast<float>(highest * unit));
  e.draft.suggest_wrong_value("min", static_cast<float>((highest + 1) * unit));
  e.give(e.operands(2));
}

void thresholding(const EntryDraft& e) {
  Tensor x = pixels_around(e.draft, e.type(), e.shape(), e.real("thresh"));
  // An element above the threshold is then open.
  const bool overflows = e.type() == uint8 && (e.real("maxVal") < 0 || e.real("maxVal") >= 256);
  for (int64_t i = 0; i < x.size() && overflows; i += 2) x.set_real(i, 0);
  e.draft.input(x);
}

void converting(const EntryDraft& e) {
  e.draft.attribute("to", static_cast<int64_t>(e.output_type()));
  e.draft.suggest_wrong_value("to", static_cast<int64_t>(e.type()));
  e.draft.suggest_wrong_value("to", static_cast<int64_t>(bfloat16));
  e.draft.input(convertible_values(e.draft, e.type(), e.output_type(), e.shape()));
}

void sorting(const EntryDraft& e) { e.draft.input(orderable_values(e.draft, e.type(), e.shape())); }

void moving(const EntryDraft& e) {
  for (const npu::preload::TensorSpec& input : e.entry.inputs)
    e.draft.input(e.draft.distinct(e.type(), input.dims));
}

void tiling(const EntryDraft& e) {
  Shape multiples(e.shape().size());
  std::ranges::transform(e.output_shape(), e.shape(), multiples.begin(), std::divides<>());
  e.draft.attribute("multiples", multiples);
  moving(e);
}

// Axes of one length leave a choice.
void transposing(const EntryDraft& e) {
  std::vector<int64_t> unused = permutation(e.draft, std::ssize(e.shape()));
  std::vector<int64_t> axes;
  for (const int64_t length : e.output_shape()) {
    const auto axis = std::ranges::find(unused, length, [&](int64_t i) { return e.shape()[i]; });
    axes.push_back(*axis);
    unused.erase(axis);
  }
  e.draft.attribute("axes", axes);
  moving(e);
}

void rotating(const EntryDraft& e) {
  std::vector<int64_t> angles;
  if (e.output_shape()[0] == e.shape()[1]) angles = {90, 270};
  if (e.output_shape()[0] == e.shape()[0]) angles.push_back(180);
  e.draft.attribute("angle", e.draft.pick("angle", angles));
  for (const int64_t wrong : {-90, 135, 360}) e.draft.suggest_wrong_value("angle", wrong);
  moving(e);
}

void reducing(const EntryDraft& e) {
  const int64_t height = e.shape().size() == 4 ? 1 : 0;
  // What stays of the two has taken the height's place.
  std::vector<int64_t> axes;
  if (e.output_shape()[height] == e.shape()[height + 1]) axes.push_back(height);
  if (e.output_shape()[height] == e.shape()[height]) axes.push_back(height + 1);
  const int64_t axis = e.draft.pick("reduced", axes);
  const auto operation = e.draft.pick<std::string>("operation", {"sum", "mean", "max", "min"});
  e.draft.attribute("dim", std::string(axis == height ? "height" : "width"));
  e.draft.attribute("operation", operation);
  e.draft.input(reducible_values(e.draft, e.type(), e.shape(), axis, operation));
}

void any_operands(const EntryDraft& e) { e.give(e.operands()); }

const std::map<std::string_view, void (*)(const EntryDraft&)> kDrafters{
    {"Add", [](const EntryDraft& e) { weighted_sum(e, 1, 1); }},
    {"Subtract", [](const EntryDraft& e) { weighted_sum(e, 1, -1); }},
    {"AddWeighted",
     [](const EntryDraft& e) { weighted_sum(e, e.real("alpha"), e.real("beta"), e.real("gamma")); }},
    {"ScaleAdd", [](const EntryDraft& e) { weighted_sum(e, e.real("scale"), 1); }},
    {"Rescale", [](const EntryDraft& e) { weighted_sum(e, e.real("scale"), 0, e.real("bias")); }},
    {"Multiply", products},
    {"Sqr", squares},
    {"Divide", quotients},
    {"Pow", [](const EntryDraft& e) { e.give(power_operands(e.draft, e.type(), e.shape())); }},
    {"AbsDiff", often_equal},
    {"Compare", often_equal},
    {"Min", any_operands},
    {"Max", any_operands},
    {"BitwiseAnd", any_operands},
    {"BitwiseOr", any_operands},
    {"BitwiseXor", any_operands},
    {"Abs", any_operands},
    {"Exp", [](const EntryDraft& e) { e.give(e.operands(e.type() == float16 ? 8 : 60)); }},
    {"Sqrt", positive_operand},
    {"Log", positive_operand},
    {"Clip", clipping},
    {"ThresholdBinary", thresholding},
    {"ConvertTo", converting},
    {"Sort", sorting},
    {"SortIdx", sorting},
    {"Split", moving},
    {"Merge", moving},
    {"Hstack", moving},
    {"Vstack", moving},
    {"Tile", tiling},
    {"Transpose", transposing},
    {"Rotate", rotating},
    {"Reduce", reducing},
};

}  // namespace
}  // namespace opcert::vision

namespace opcert {

void draft_entry(Draft& draft, const npu::preload::Entry& entry) {
  const auto drafter = vision::kDrafters.find(entry.op);
  if (drafter == vision::kDrafters.end()) raise<std::logic_error>("there are no cases for {}", entry.op);
  for (const npu::preload::AttributeSpec& attribute : entry.attributes) {
    // An operator that derives its attributes ignores any that are given.
    if (draft.knows(attribute.name)) draft.attribute(attribute.name, vision::attribute_value(attribute));
  }
  for (size_t i = 1; i < entry.outputs.size(); ++i) draft.output();
  drafter->second({draft, entry});
}

}  // namespace opcert
