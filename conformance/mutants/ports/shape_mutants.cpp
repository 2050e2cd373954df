#include <algorithm>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"

// Operators that cut, join, pad, reorder or make tensors.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;

// Calls edit(entry, length of its axis) for each backward entry of Slice's lists.
Run misreading_backward_slices(const std::function<void(Call&, int64_t, int64_t)>& edit) {
  return misreading([edit](Call& call) {
    const Tensor* axes = find_operand(call, 3);
    const Tensor* steps = find_operand(call, 4);
    const Tensor& data = operand(call, 0);
    for (int64_t i = 0; steps != nullptr && i < steps->size(); ++i) {
      const int64_t axis = axes != nullptr ? normalize_axis(axes->integers()[i], data.rank()) : i;
      if (steps->integer(i) < 0) edit(call, i, data.dim(axis));
    }
  });
}

void start_as_in_numpy(Call& call, int64_t i, int64_t length) {
  if (operand(call, 1).integer(i) < -length) operand(call, 2).set_integer(i, 0);
}

void take_int_max_for_open_end(Call& call, int64_t i, int64_t length) {
  Tensor& ends = operand(call, 2);
  if (ends.integer(i) == INT32_MAX || ends.integer(i) == INT64_MAX) ends.set_integer(i, -length - 1);
}

Run narrowing_operand(size_t index) {
  return misreading([index](Call& call) {
    Tensor* list = find_operand(call, index);
    for (int64_t i = 0; list != nullptr && i < list->size(); ++i)
      list->set_integer(i, static_cast<int32_t>(list->integer(i)));
  });
}

void spread_the_remainder(Call& call) {
  const int64_t count = attribute<int64_t>(call, "num_outputs", 0);
  if (count == 0) return;
  const Tensor& data = operand(call, 0);
  const int64_t length = data.dim(normalize_axis(attribute<int64_t>(call, "axis", 0), data.rank()));
  Integers lengths(count, length / count);
  std::fill_n(lengths.begin(), length % count, length / count + 1);
  call.model.initializers.emplace("lengths", Tensor::list(ElementType::int64, lengths));
  node_of(call).inputs.resize(1);
  node_of(call).inputs.emplace_back("lengths");
  node_of(call).erase("num_outputs");
}

void sort_pad_axes(Call& call) {
  Tensor* axes = find_operand(call, 3);
  if (axes == nullptr) return;
  Integers sorted = axes->integers();
  for (int64_t& axis : sorted) axis = normalize_axis(axis, operand(call, 0).rank());
  std::ranges::sort(sorted);
  *axes = Tensor::list(axes->type(), sorted);
}

// Only the positive pads, or only the negative ones.
void keep_pads(Call& call, bool positive) {
  map_elements(operand(call, 1), [&](Real pad) { return (pad > 0) == positive ? pad : 0; });
}

void pad_then_crop(Call& call, Value& output) {
  if (operand(call, 0).size() == 0) return;
  Call padding = call;
  keep_pads(padding, true);
  Call cropping = call;
  keep_pads(cropping, false);
  operand(cropping, 0) = nominal_outputs(padding.model, padding.inputs)[0].tensor;
  output = nominal_outputs(cropping.model, cropping.inputs)[0];
}

void invert_perm(Call& call) {
  const Integers perm = attribute(call, "perm", Integers{});
  Integers inverse(perm.size());
  for (int64_t axis = 0; axis < std::ssize(perm); ++axis) inverse[perm[axis]] = axis;
  if (!perm.empty()) node_of(call).set("perm", inverse);
}

void repeat_each_element(Call& call, Value& output) {
  const Tensor& data = operand(call, 0);
  const Integers repeats = operand(call, 1).integers();
  for_each_index(output.tensor.shape(), [&](Index at, int64_t offset) {
    if (!at.empty()) at[0] /= repeats[0];
    for (int64_t axis = 1; axis < data.rank(); ++axis) at[axis] %= data.dim(axis);
    output.tensor.set_raw(offset, data.raw(offset_of(at, data.shape())));
  });
}

void insert_axes_one_by_one(Call& call, Value& output) {
  Shape shape = operand(call, 0).shape();
  for (const int64_t axis : operand(call, 1).integers())
    shape.insert(shape.begin() + std::min(normalize_axis(axis, output.tensor.rank()), std::ssize(shape)), 1);
  output.tensor = output.tensor.reshaped(shape);
}

void multiply_by_the_mask(Call& call, Value& output) {
  for (int64_t i = 0; is_float(output.element_type) && i < output.tensor.size(); ++i) {
    if (output.tensor.real(i) == 0) output.tensor.set_real(i, 0 * operand(call, 0).real(i));
  }
}

// Adds delta again and again, rounding each sum to the type.
Run accumulating_in(ElementType type) {
  return altering([type](Call& call, Value& output) {
    Real next = operand(call, 0).real(0);
    for (int64_t i = 0; i < output.tensor.size(); ++i) {
      output.tensor.set_real(i, next);
      next = float_format(type).round(next + operand(call, 2).real(0));
    }
  });
}

const DefineMutants<Kind::wrong> kWrong({
    {"slice-starts-backward-as-numpy-does", "Slice", misreading_backward_slices(start_as_in_numpy), "float",
     "13"},
    {"slice-takes-int-max-for-an-open-end", "Slice", misreading_backward_slices(take_int_max_for_open_end),
     "float", "13"},
    {"slice-narrows-steps-to-32-bits", "Slice", narrowing_operand(4), "float", "13"},
    {"split-spreads-the-remainder", "Split", misreading(spread_the_remainder), "float", "18"},
    {"pad-sorts-its-axes", "Pad", misreading(sort_pad_axes), "float", "18"},
    {"pad-ignores-negative-pads", "Pad", misreading([](Call& call) { keep_pads(call, true); }), "float",
     "11"},
    {"transpose-inverts-perm", "Transpose", misreading(invert_perm), "float", "13"},
    {"tile-repeats-each-slice-of-the-first-axis", "Tile", altering(repeat_each_element), "float", "13"},
    {"unsqueeze-inserts-axes-one-by-one", "Unsqueeze", altering(insert_axes_one_by_one), "float", "13"},
    {"depthtospace-defaults-to-crd", "DepthToSpace", defaulting("mode", std::string("CRD")), "float", "13"},
    {"trilu-multiplies-by-a-mask", "Trilu", altering(multiply_by_the_mask), "float", "14"},
    {"trilu-narrows-k-to-32-bits", "Trilu", narrowing_operand(1), "float", "14"},
    {"range-ignores-stash-type", "Range", accumulating_in(ElementType::float16), "float16", "27"},
    {"range-int64-through-double", "Range", accumulating_in(ElementType::float64), "int64", "11"},
});

const DefineMutants<Kind::right> kRight({
    {"slice-10-starts-backward-as-numpy-does", "Slice", misreading_backward_slices(start_as_in_numpy),
     "float", "10"},
    {"pad-crops-last", "Pad", altering(pad_then_crop), "float", "19"},
    {"range-accumulates-in-float", "Range", accumulating_in(ElementType::float32), "float", "27"},
    {"range-accumulates-float16-in-float", "Range", accumulating_in(ElementType::float32), "float16", "27"},
});

}  // namespace
}  // namespace opcert::mutants
