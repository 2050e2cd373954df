#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/lanes.h"

// The vision operators. Most of Divide's mutants are beside Div's.
namespace opcert::mutants::vision {
namespace {

using enum ElementType;
using Integers = std::vector<int64_t>;

// Gets the operands of one element, and the right result.
using PixelFormula = std::function<Real(Call&, float a, float b, Real right)>;

// A result for an integer type keeps its low bits.
Run per_pixel(const PixelFormula& formula) {
  return altering([formula](Call& call, Value& output) {
    const Tensor& a = operand(call, 0);
    const Tensor& b = operand(call, node_of(call).inputs.size() - 1);
    Tensor& y = output.tensor;
    for (int64_t i = 0; i < y.size(); ++i) {
      const Real value =
          formula(call, static_cast<float>(a.real(i)), static_cast<float>(b.real(i)), y.real(i));
      if (is_float(y.type())) {
        y.set_real(i, value);
      } else {
        y.set_integer(i, std::fabs(value) < 0x1p64L ? static_cast<Integer>(value) : 0);
      }
    }
  });
}

float given(Call& call, std::string_view name) { return attribute(call, name, 1.0F); }
Real in_half(Real x) { return float_format(float16).round(x); }

Real weighted_by_fma(Call& call, float a, float b, Real) {
  return std::fma(a, given(call, "alpha"), std::fma(b, given(call, "beta"), given(call, "gamma")));
}

Real weighted_in_half(Call& call, float a, float b, Real) {
  const Real second = in_half(in_half(b * in_half(given(call, "beta"))) + in_half(given(call, "gamma")));
  return in_half(in_half(a * in_half(given(call, "alpha"))) + second);
}

Real rounded_to_target(Call& call, Real x, Real right) {
  const auto to = static_cast<ElementType>(attribute<int64_t>(call, "to", 0));
  return is_integer(to) && x >= lowest_of(to) && x <= highest_of(to) ? std::rint(x) : right;
}

void convert_rounding(Call& call, Value& output) {
  for (int64_t i = 0; i < output.tensor.size(); ++i)
    output.tensor.set_real(i, rounded_to_target(call, operand(call, 0).real(i), output.tensor.real(i)));
}

// Sorts again, by a key of each value.
Run sorting_by(const std::function<Real(Real)>& key, bool reverses_ties) {
  return altering([=](Call& call, Value& output) {
    const Tensor& x = operand(call, 0);
    const Lanes lanes(x.shape(), {attribute<int64_t>(call, "axis", 0)});
    const Real sign = attribute<int64_t>(call, "descending", 0) == 1 ? -1 : 1;
    for (int64_t lane = 0; lane < lanes.count(); ++lane) {
      Integers order(lanes.length());
      std::iota(order.begin(), order.end(), 0);
      if (reverses_ties) std::ranges::reverse(order);
      std::ranges::stable_sort(order, {},
                               [&](int64_t i) { return sign * key(x.real(lanes.offset(lane, i))); });
      for (int64_t place = 0; place < lanes.length(); ++place) {
        const Real value = x.real(lanes.offset(lane, order[place]));
        output.tensor.set_real(lanes.offset(lane, place),
                               output.tensor.type() == int32 ? order[place] : value);
      }
    }
  });
}

// Looks each sorted value up again, and so finds the first of equal ones every time.
void repeat_first_of_ties(Call& call, Value& output) {
  const Tensor& x = operand(call, 0);
  const Lanes lanes(x.shape(), {attribute<int64_t>(call, "axis", 0)});
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    const auto value = [&](Integer index) { return x.real(lanes.offset(lane, static_cast<int64_t>(index))); };
    for (int64_t place = 1; place < lanes.length(); ++place) {
      const Integer before = output.tensor.integer(lanes.offset(lane, place - 1));
      if (value(before) == value(output.tensor.integer(lanes.offset(lane, place))))
        output.tensor.set_integer(lanes.offset(lane, place), before);
    }
  }
}

Run averaging_bytes(const std::function<Real(int64_t sum, int64_t count)>& mean) {
  return altering([mean](Call& call, Value& output) {
    if (attribute<std::string>(call, "operation", "") != "mean") return;
    const Tensor& x = operand(call, 0);
    const int64_t axis =
        (x.rank() == 4 ? 1 : 0) + (attribute<std::string>(call, "dim", "") == "width" ? 1 : 0);
    const Lanes lanes(x.shape(), {axis});
    for (int64_t lane = 0; lane < lanes.count(); ++lane) {
      int64_t sum = 0;
      for (int64_t i = 0; i < lanes.length(); ++i)
        sum += static_cast<int64_t>(x.integer(lanes.offset(lane, i)));
      output.tensor.set_real(lane, std::floor(mean(sum, lanes.length())));
    }
  });
}

// The SDK's loader takes four inputs, and not rank four, to mean NHWC.
void stack_by_input_count(Call& call) {
  GraphNode& node = node_of(call);
  const bool takes_axis_one = operand(call, 0).rank() == 4 && node.inputs.size() != 4;
  if (takes_axis_one) node.op_type = "Vstack";
}

void invert_axes(Call& call) {
  const Integers axes = attribute<Integers>(call, "axes", {});
  Integers inverse(axes.size());
  for (int64_t i = 0; i < std::ssize(axes); ++i) inverse[axes[i]] = i;
  node_of(call).set("axes", inverse);
}

void repeat_each_element(Call& call, Value& output) {
  const Tensor& x = operand(call, 0);
  const Integers multiples = attribute<Integers>(call, "multiples", {});
  for_each_index(output.tensor.shape(), [&](Index index, int64_t offset) {
    std::ranges::transform(index, multiples, index.begin(), std::divides<>());
    output.tensor.set_raw(offset, x.raw(offset_of(index, x.shape())));
  });
}

void split_in_steps_of_three(Call& call, Values& outputs) {
  for (int64_t channel = 0; channel < std::ssize(outputs); ++channel) {
    Tensor& plane = outputs[channel].tensor;
    for (int64_t i = 0; i < plane.size(); ++i) plane.set_raw(i, operand(call, 0).raw(3 * i + channel));
  }
}

Real flushed_half(Real x) { return std::fabs(x) < float_format(float16).smallest_normal() ? 0 : x; }

const DefineMutants<Kind::wrong> kWrongVision({
    {"vision-add-saturates-as-int8", "vision.Add",
     per_pixel([](Call&, float, float, Real right) { return std::min<Real>(right, 127); }), "uint8"},
    {"vision-absdiff-wraps", "AbsDiff", per_pixel([](Call&, float a, float b, Real) { return a - b; }),
     "uint8"},
    {"vision-multiply-wraps", "Multiply", per_pixel([](Call& call, float a, float b, Real right) {
       return operand(call, 1).type() == uint8 ? a * b * given(call, "scale") : right;
     }),
     "uint8"},
    {"vision-multiply-saturates-before-scaling", "Multiply",
     per_pixel([](Call& call, float a, float b, Real right) {
       return operand(call, 1).type() == uint8
                  ? std::min(std::min(a * b, 255.0F) * given(call, "scale"), 255.0F)
                  : right;
     }),
     "uint8"},
    {"vision-addweighted-rounds-to-nearest", "AddWeighted",
     per_pixel([](Call& call, float a, float b, Real) { return std::rint(weighted_by_fma(call, a, b, 0)); }),
     "uint8"},
    {"vision-addweighted-bytes-in-float16", "AddWeighted", per_pixel(weighted_in_half), "uint8"},
    {"vision-scaleadd-scale-as-integer", "ScaleAdd",
     misreading([](Call& call) { node_of(call).set("scale", std::trunc(given(call, "scale"))); })},
    {"vision-rescale-saturates-floats", "Rescale",
     per_pixel([](Call&, float, float, Real right) { return std::clamp<Real>(right, 0, 255); })},
    {"vision-compare-gives-one-for-floats", "Compare",
     per_pixel([](Call&, float, float, Real right) { return right / 255; })},
    {"vision-compare-ge-is-strict", "Compare", mistaking("operation", std::string("ge"), std::string("gt")),
     "float16"},
    {"vision-threshold-includes-equal", "ThresholdBinary", per_pixel([](Call& call, float a, float, Real) {
       return a >= given(call, "thresh") ? given(call, "maxVal") : 0;
     })},
    {"vision-threshold-rounds-maxval", "ThresholdBinary",
     misreading([](Call& call) { node_of(call).set("maxVal", std::round(given(call, "maxVal"))); }), "uint8"},
    {"vision-convert-through-float", "ConvertTo", per_pixel([](Call& call, float a, float, Real right) {
       return attribute<int64_t>(call, "to", 0) == static_cast<int64_t>(int64) ? a : right;
     }),
     "int32"},
    {"vision-sort-by-magnitude", "Sort", sorting_by([](Real x) { return std::fabs(x); }, false)},
    {"vision-sortidx-keys-in-float16", "SortIdx", sorting_by(in_half, false)},
    {"vision-sortidx-repeats-an-index", "SortIdx", altering(repeat_first_of_ties), "uint8"},
    {"vision-mean-wraps-its-sum", "Reduce",
     averaging_bytes([](int64_t sum, int64_t count) { return static_cast<Real>(sum % 256) / count; }),
     "uint8"},
    {"vision-hstack-axis-by-input-count", "Hstack", misreading(stack_by_input_count)},
    {"vision-merge-reverses-channels", "Merge",
     misreading([](Call& call) { std::ranges::reverse(node_of(call).inputs); }), "uint8"},
    {"vision-split-assumes-three-channels", "vision.Split", altering_all(split_in_steps_of_three), "uint8"},
    {"vision-rotate-anticlockwise", "Rotate",
     misreading([](Call& call) { node_of(call).set("angle", 360 - attribute<int64_t>(call, "angle", 0)); }),
     "uint8"},
    {"vision-transpose-inverts-the-axes", "vision.Transpose", misreading(invert_axes)},
    {"vision-tile-repeats-each-element", "vision.Tile", altering(repeat_each_element)},
    {"vision-divide-wrong-on-one-pair", "Divide", per_pixel([](Call& call, float a, float b, Real right) {
       return a == 249 && b == 83 && given(call, "scale") == 1 && operand(call, 1).type() == uint8 ? 2
                                                                                                   : right;
     }),
     "uint8"},
});

const DefineMutants<Kind::right> kRightVision({
    {"vision-add-wraps", "vision.Add", per_pixel([](Call&, float a, float b, Real) { return a + b; }), ""},
    {"vision-addweighted-by-fma", "AddWeighted", per_pixel(weighted_by_fma), ""},
    {"vision-addweighted-float16-steps", "AddWeighted", per_pixel(weighted_in_half), "float16"},
    {"vision-scaleadd-in-float", "ScaleAdd",
     per_pixel([](Call& call, float a, float b, Real) { return std::fma(a, given(call, "scale"), b); }), ""},
    {"vision-pow-by-logarithm", "vision.Pow",
     per_pixel([](Call&, float a, float b, Real) { return std::exp(b * std::log(a)); }), "uint8"},
    {"vision-convert-rounds-to-nearest", "ConvertTo", altering(convert_rounding), "float,float16,double"},
    {"vision-mean-rounds-to-nearest", "Reduce",
     averaging_bytes([](int64_t sum, int64_t count) { return static_cast<Real>(sum) / count + 0.5L; }),
     "uint8"},
    {"vision-mean-by-reciprocal", "Reduce", averaging_bytes([](int64_t sum, int64_t count) {
       return static_cast<float>(sum) * (1 / static_cast<float>(count));
     }),
     "uint8"},
    {"vision-sortidx-unstable", "SortIdx", sorting_by(std::identity(), true), ""},
    {"vision-sort-compares-flushed", "Sort", sorting_by(flushed_half, true), "float16"},
});

}  // namespace
}  // namespace opcert::mutants::vision
