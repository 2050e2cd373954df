#include "conformance/cases/vision/drawn_entries.h"

#include <algorithm>
#include <array>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/vision/entry_cases.h"

// The generators of the vision operators: each draws an entry of a preload file, and makes a case of that.
namespace opcert::vision {
namespace {

using enum ElementType;
using npu::preload::Entry;
using npu::preload::TensorSpec;

TensorSpec spec_of(const Shape& shape, ElementType type) { return {shape, std::string(name_of(type))}; }

Entry from_to(Draft& draft, const Shape& input, const Shape& output) {
  return {.inputs = {spec_of(input, draft.type())}, .outputs = {spec_of(output, draft.type())}};
}

Entry same_shapes(Draft& draft) {
  const TensorSpec spec = spec_of(draft.shape(1, 4), draft.type());
  return {.inputs = std::vector(draft.schema().inputs.size(), spec), .outputs = {spec}};
}

void add_attribute(Draft& draft, Entry& entry, const std::string& name, const std::string& type,
                   const std::vector<std::string>& values) {
  entry.attributes.push_back({name, type, draft.pick(name, values)});
}

Entry mixed_types(Draft& draft) {
  Entry entry = same_shapes(draft);
  const ElementType second = draft.type_for("T2");
  entry.inputs[1].type = name_of(second);
  if (bits_of(second) > bits_of(draft.type())) entry.outputs[0].type = name_of(second);
  return entry;
}

Entry multiply_entry(Draft& draft) {
  if (draft.one_in("no scale", 3)) return same_shapes(draft);
  Entry entry = mixed_types(draft);
  add_attribute(draft, entry, "scale", "double", {"1", "0.5", "0.003921568627", "2.3", "0.1"});
  return entry;
}

// Every pair of values that these lists give leaves some bytes in range.
Entry add_weighted_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  add_attribute(draft, entry, "alpha", "float", {"0.5", "1", "0.3", "1.2f", "2"});
  add_attribute(draft, entry, "beta", "float", {"0.25", "1", "0.7", "-0.6"});
  add_attribute(draft, entry, "gamma", "float", {"0", "1.1", "-20", "64.5"});
  return entry;
}

Entry scale_add_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  add_attribute(draft, entry, "scale", "float", {"2", "0.5", "0.3", "-1", "1.7", "0.01"});
  return entry;
}

Entry rescale_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  add_attribute(draft, entry, "scale", "float", {"2", "0.5", "0.3", "1.7", "-0.75"});
  add_attribute(draft, entry, "bias", "float", {"100", "0.6", "31.25", "255"});
  return entry;
}

Entry compare_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  add_attribute(draft, entry, "operation", "string", {"eq", "ne", "lt", "le", "gt", "ge"});
  return entry;
}

Entry threshold_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  add_attribute(draft, entry, "thresh", "float", {"20", "127.5", "0", "200.7", "-1.5", "254"});
  add_attribute(draft, entry, "maxVal", "float", {"255", "1", "99.75", "200.5"});
  return entry;
}

Entry convert_entry(Draft& draft) {
  Entry entry = same_shapes(draft);
  std::vector<CellType> targets = draft.schema().constraint("T2")->types();
  std::erase(targets, draft.cell());
  entry.outputs[0].type = name_of(draft.pick("to", targets).element);
  return entry;
}

Entry sort_entry(Draft& draft) {
  const Shape shape = draft.shape(2, 2);
  Entry entry = from_to(draft, shape, shape);
  if (draft.schema().name == "SortIdx") entry.outputs[0].type = name_of(int32);
  add_attribute(draft, entry, "axis", "int", {"0", "1"});
  add_attribute(draft, entry, "descending", "bool", {"false", "true", "0", "1"});
  return entry;
}

// HWC or NHWC.
Shape with_channels(Shape shape, int64_t channels) {
  shape.push_back(channels);
  return shape;
}

Entry split_entry(Draft& draft) {
  const Shape plane = draft.shape(2, 3);
  const int64_t channels = draft.between("channels", 3, 4);
  Entry entry = from_to(draft, with_channels(plane, channels), with_channels(plane, 1));
  entry.outputs = std::vector(channels, entry.outputs[0]);
  return entry;
}

Entry merge_entry(Draft& draft) {
  const Shape plane = draft.shape(2, 3);
  const int64_t channels = draft.between("channels", 3, 4);
  Entry entry{.outputs = {spec_of(with_channels(plane, channels), draft.type())}};
  for (int64_t left = channels; left > 0; left -= entry.inputs.back().dims.back()) {
    const int64_t taken = draft.one_in("several channels", 3) ? draft.between("taken", 1, left) : 1;
    entry.inputs.push_back(spec_of(with_channels(plane, taken), draft.type()));
  }
  return entry;
}

Entry stack_entry(Draft& draft) {
  Shape shape = draft.shape(2, 4);
  const size_t axis = (shape.size() == 4 ? 1 : 0) + (draft.schema().name == "Hstack" ? 1 : 0);
  Entry entry = from_to(draft, shape, shape);
  const int64_t first = shape[axis];
  for (int64_t more = draft.pick("more inputs", {1, 2, 3, 0, 4}); more > 0; --more) {
    shape[axis] =
        draft.one_in("other length", 2) ? draft.between("length", 1, std::min<int64_t>(first + 1, 5)) : first;
    entry.inputs.push_back(spec_of(shape, draft.type()));
    entry.outputs[0].dims[axis] += shape[axis];
  }
  return entry;
}

Entry tile_entry(Draft& draft) {
  const Shape shape = draft.shape(1, 4);
  Shape tiled = shape;
  for (int64_t& dim : tiled) {
    if (element_count(tiled) < 150'000) dim *= draft.between("multiple", 1, 3);
  }
  return from_to(draft, shape, tiled);
}

Entry transpose_entry(Draft& draft) {
  const Shape shape = draft.shape(1, 4);
  Shape permuted;
  for (const int64_t axis : permutation(draft, std::ssize(shape))) permuted.push_back(shape[axis]);
  return from_to(draft, shape, permuted);
}

Entry rotate_entry(Draft& draft) {
  Shape shape = draft.shape(2, 2);
  if (draft.one_in("has channels", 2)) shape.push_back(draft.between("channels", 1, 5));
  Shape turned = shape;
  if (!draft.one_in("half a turn", 3)) std::swap(turned[0], turned[1]);
  return from_to(draft, shape, turned);
}

Entry reduce_entry(Draft& draft) {
  Shape shape = draft.shape(2, 3);
  if (shape.size() == 3 || draft.one_in("has channels", 2)) shape.push_back(draft.between("channels", 1, 4));
  Shape reduced = shape;
  reduced.erase(reduced.begin() + (shape.size() == 4 ? 1 : 0) + draft.between("width", 0, 1));
  return from_to(draft, shape, reduced);
}

struct EntryKind {
  std::string_view op;
  Entry (*draw)(Draft&) = same_shapes;
  int weight = 1;
};

constexpr std::array kSweptScales{1.0F, 2.0F, 255.0F, 0.3F, 37.5F, 0.5F, 10.0F, 127.5F};

constexpr auto kEntryKinds = std::to_array<EntryKind>({
    {"Add"},
    {"Subtract"},
    {"Pow"},
    {"AbsDiff"},
    {"Min"},
    {"Max"},
    // A sweep has as many cases as the weight says, and so meets each scale once.
    {"Divide", mixed_types, kSweptScales.size()},
    {"Multiply", multiply_entry, 3},
    {"AddWeighted", add_weighted_entry, 2},
    {"ScaleAdd", scale_add_entry},
    {"Compare", compare_entry, 2},
    {"BitwiseAnd"},
    {"BitwiseOr"},
    {"BitwiseXor"},
    {"Abs"},
    {"Sqr"},
    {"Clip"},
    {"Sqrt"},
    {"Exp"},
    {"Log"},
    {"ThresholdBinary", threshold_entry},
    {"Rescale", rescale_entry},
    {"ConvertTo", convert_entry, 2},
    {"Sort", sort_entry, 2},
    {"SortIdx", sort_entry, 2},
    {"Split", split_entry},
    {"Merge", merge_entry},
    {"Hstack", stack_entry, 2},
    {"Vstack", stack_entry, 2},
    {"Tile", tile_entry},
    {"Transpose", transpose_entry, 2},
    {"Rotate", rotate_entry},
    {"Reduce", reduce_entry, 4},
});

// For bytes, every dividend over every divisor but zero. For float16, every dividend.
void sweep_quotients(Draft& draft) {
  draft.attribute("scale", draft.pick("scale", std::vector(kSweptScales.begin(), kSweptScales.end())));
  const Shape shape{draft.type() == uint8 ? 255 : 256, 256};
  Tensor divisors(draft.type(), shape);
  for (int64_t i = 0; i < divisors.size(); ++i) divisors.set_real(i, static_cast<Real>(i >> 8) + 1);
  draft.run_time_input(draft.numbers("src1", shape));
  draft.run_time_input(divisors);
}

void generate_from_entry(Draft& draft) {
  if (draft.is(Theme::sweep)) {
    sweep_quotients(draft);
  } else {
    draft_entry(draft, draw_entry(draft));
  }
}

std::vector<Generator> vision_generators() {
  std::vector<Generator> generators;
  for (const EntryKind& kind : kEntryKinds) {
    Generator& generator = generators.emplace_back(
        Generator{.domain = "vision",
                  .name = kind.op,
                  .themes = {Theme::tails, Theme::special, Theme::typical, Theme::large},
                  .weight = kind.weight,
                  .generate = generate_from_entry});
    if (kind.op != "Divide") continue;
    generator.version = 2;
    generator.themes.push_back(Theme::sweep);
    generator.sweeps_bytes = true;
  }
  return generators;
}

const DefineGenerators kVisionGenerators(vision_generators());

}  // namespace

npu::preload::Entry draw_entry(Draft& draft) {
  const std::string& op = draft.schema().name;
  Entry entry = std::ranges::find(kEntryKinds, op, &EntryKind::op)->draw(draft);
  entry.op = op;
  return entry;
}

}  // namespace opcert::vision
