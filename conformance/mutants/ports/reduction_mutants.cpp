#include <numbers>
#include <numeric>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"

// The Reduce operators, ArgMax, ArgMin, TopK and CumSum.
namespace opcert::mutants {
namespace {

using enum ElementType;
using Lane = std::span<const Real>;
using Kernel = std::function<Real(Lane, ElementType)>;

std::vector<int64_t> reduced_axes(Call& call) {
  const int64_t rank = operand(call, 0).rank();
  const Tensor* input = find_operand(call, 1);
  std::vector<int64_t> axes =
      input != nullptr ? input->integers() : attribute(call, "axes", std::vector<int64_t>{});
  for (int64_t& axis : axes) axis = normalize_axis(axis, rank);
  if (axes.empty() && attribute<int64_t>(call, "noop_with_empty_axes", 0) == 0) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  return axes;
}

std::vector<Real> lane_of(const Tensor& tensor, const Lanes& lanes, int64_t lane) {
  std::vector<Real> values(lanes.length());
  for (int64_t i = 0; i < lanes.length(); ++i) values[i] = tensor.real(lanes.offset(lane, i));
  return values;
}

// Reductions over nothing stay right.
Run reducing(const Kernel& kernel) {
  return altering([kernel](Call& call, Value& output) {
    const Tensor& data = operand(call, 0);
    const Lanes lanes(data.shape(), reduced_axes(call));
    for (int64_t lane = 0; lane < lanes.count() && lanes.length() > 0; ++lane)
      output.tensor.set_real(lane, kernel(lane_of(data, lanes, lane), data.type()));
  });
}

Real sum_in(Lane lane, ElementType type) {
  return std::accumulate(lane.begin(), lane.end(), Real{0}, [&](Real sum, Real x) {
    return float_format(type).round(sum + float_format(type).round(x));
  });
}

Kernel pairwise(Real (*combine)(Real, Real)) {
  return [combine](Lane lane, ElementType type) {
    std::vector<Real> partial(lane.begin(), lane.end());
    for (size_t gap = 1; gap < partial.size(); gap *= 2) {
      for (size_t i = 0; i + gap < partial.size(); i += 2 * gap) {
        const Real result = combine(partial[i], partial[i + gap]);
        partial[i] =
            std::fabs(result) < float_format(type).smallest_normal() ? 0 : float_format(type).round(result);
      }
    }
    return partial[0];
  };
}

Real mean_of_scaled_terms(Lane lane, ElementType type) {
  const FloatFormat& format = float_format(type);
  // One over a very long axis would be subnormal in float16.
  if (lane.size() > 1 / format.smallest_normal()) return sum_in(lane, float32) / lane.size();
  std::vector<Real> scaled;
  for (const Real x : lane) scaled.push_back(x * format.round(Real{1} / lane.size()));
  return sum_in(scaled, type);
}

Real log_sum_exp(Lane lane, ElementType type, Real shift) {
  const FloatFormat& format = float_format(type);
  std::vector<Real> terms;
  for (const Real x : lane)
    terms.push_back(
        std::exp2(format.round(format.round(x - shift) * format.round(std::numbers::log2e_v<Real>))));
  return shift + format.round(std::log(sum_in(terms, type)));
}

Real largest_of(Lane lane, Real start) {
  return std::accumulate(lane.begin(), lane.end(), start, [](Real a, Real b) { return std::fmax(a, b); });
}

Real careful_log_sum_exp(Lane lane, ElementType type) {
  const Real largest = largest_of(lane, -kInfinity);
  return log_sum_exp(lane, type, std::isfinite(largest) ? largest : 0);
}

void copy_when_nothing_is_reduced(Call& call, Value& output) {
  if (reduced_axes(call).empty()) output = operand(call, 0);
}

// Selects by `before`, which sees two positions of a lane, and then lets `arrange` reorder the selection.
Run selecting(const std::function<bool(Lane, int64_t, int64_t, Call&)>& before,
              const std::function<void(std::vector<int64_t>&, Call&)>& arrange) {
  return [=](Call& call) {
    Values outputs = nominal_outputs(call.model, call.inputs);
    const Tensor& x = operand(call, 0);
    const int64_t axis = normalize_axis(attribute<int64_t>(call, "axis", -1), x.rank());
    const Real sign = attribute<int64_t>(call, "largest", 1) == 1 ? 1 : -1;
    const Lanes from(x.shape(), {axis});
    const Lanes to(outputs[0].tensor.shape(), {axis});
    for (int64_t lane = 0; lane < from.count(); ++lane) {
      std::vector<Real> keys = lane_of(x, from, lane);
      for (Real& key : keys) key = std::isnan(key) ? -kInfinity : key * sign;
      std::vector<int64_t> order(keys.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, [&](int64_t i, int64_t j) { return before(keys, i, j, call); });
      order.resize(to.length());
      arrange(order, call);
      for (int64_t place = 0; place < to.length(); ++place) {
        outputs[0].tensor.set_raw(to.offset(lane, place), x.raw(from.offset(lane, order[place])));
        outputs[1].tensor.set_integer(to.offset(lane, place), order[place]);
      }
    }
    deliver(call, outputs);
  };
}

bool is_unsorted(Call& call) { return attribute<int64_t>(call, "sorted", 1) == 0; }

// IEEE 754's total order, which a radix sort follows.
bool in_total_order(Lane keys, int64_t i, int64_t j, Call&) {
  return std::tuple(-keys[i], std::signbit(keys[i]), i) < std::tuple(-keys[j], std::signbit(keys[j]), j);
}

bool later_first_if_unsorted(Lane keys, int64_t i, int64_t j, Call& call) {
  return keys[i] > keys[j] || (keys[i] == keys[j] && (is_unsorted(call) ? i > j : i < j));
}

void by_index_if_unsorted(std::vector<int64_t>& order, Call& call) {
  if (is_unsorted(call)) std::ranges::sort(order);
}

void by_index_if_all(std::vector<int64_t>& order, Call& call) {
  const Tensor& x = operand(call, 0);
  if (std::ssize(order) == x.dim(normalize_axis(attribute<int64_t>(call, "axis", -1), x.rank())))
    std::ranges::sort(order);
}

void forget_exclusive_in_reverse(Call& call) {
  if (attribute<int64_t>(call, "reverse", 0) == 1) node_of(call).erase("exclusive");
}

constexpr const char* kFloatAccumulator = R"({"default": {"accumulator": "float"}})";

const DefineMutants<Kind::wrong> kWrong({
    {"reducesum-drops-a-term-of-long-sums", "ReduceSum", reducing([](Lane lane, ElementType) {
       return sum_in(lane.size() > 256 ? lane.subspan(1) : lane, float32);
     }),
     "float16", "13"},
    {"reducesum-float16-accumulator-against-its-profile", "ReduceSum", reducing(sum_in), "float16", "13",
     kFloatAccumulator},
    {"reducemean-int64-through-double", "ReduceMean",
     reducing([](Lane lane, ElementType) { return sum_in(lane, float64) / lane.size(); }), "int64", "18"},
    {"reducesumsquare-copies-when-nothing-is-reduced", "ReduceSumSquare",
     altering(copy_when_nothing_is_reduced), "float", "18"},
    {"reducelogsumexp-shifts-by-infinity", "ReduceLogSumExp", reducing([](Lane lane, ElementType type) {
       return log_sum_exp(lane, type, largest_of(lane, -kInfinity));
     }),
     "float", "18"},
    {"reducelogsumexp-never-shifts", "ReduceLogSumExp",
     reducing([](Lane lane, ElementType type) { return log_sum_exp(lane, type, 0); }), "float", "18"},
    {"reducemax-starts-from-the-lowest-finite-value", "ReduceMax",
     reducing([](Lane lane, ElementType type) { return largest_of(lane, -float_format(type).largest()); }),
     "float", "13"},
    {"argmax-compares-doubles-as-floats", "ArgMax",
     changing_operand(0, [](Real x) { return float_format(float32).round(x); }), "double", "13"},
    {"argmin-compares-uint32-as-signed", "ArgMin",
     changing_operand(0, [](Real x) { return std::fmod(x + 0x1p31L, 0x1p32L); }), "uint32", "13"},
    {"topk-unsorted-selects-later-ties", "TopK", selecting(later_first_if_unsorted, by_index_if_unsorted),
     "float", "11"},
    {"topk-copies-when-k-is-the-length", "TopK", selecting(in_total_order, by_index_if_all), "float", "11"},
    {"cumsum-reverse-is-never-exclusive", "CumSum", misreading(forget_exclusive_in_reverse), "float", "14"},
});

const DefineMutants<Kind::right> kRight({
    {"reduceprod-pairwise-flushing", "ReduceProd", reducing(pairwise([](Real a, Real b) { return a * b; })),
     "float16", "18"},
    {"reducel2-by-hypot", "ReduceL2", reducing([](Lane lane, ElementType type) {
       // hypot lets an infinity hide a NaN.
       const auto combine = [](Real a, Real b) {
         return std::isnan(a) || std::isnan(b) ? kNaN : std::hypot(a, b);
       };
       return std::fabs(pairwise(combine)(lane, type));
     }),
     "float16", "18"},
    {"reducemean-scales-each-term", "ReduceMean", reducing(mean_of_scaled_terms), "float16", "18"},
    {"reducelogsumexp-by-exp2", "ReduceLogSumExp", reducing(careful_log_sum_exp), "bfloat16", "18"},
    {"topk-by-radix-selection", "TopK", selecting(in_total_order, by_index_if_unsorted), "float", "11"},
});

}  // namespace
}  // namespace opcert::mutants
