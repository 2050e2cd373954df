#include "conformance/cases/vision/pixel_data.h"

#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"

namespace opcert::vision {
namespace {

using enum ElementType;
using BytePair = std::array<uint8_t, 2>;

void add_extremes(Draft& draft, std::string_view label, Tensor& tensor) {
  if (!draft.is(Theme::special)) return;
  const Tensor extremes = draft.numbers(std::string(label) + " extremes", tensor.type(), tensor.shape());
  for (int64_t i = 1; i < tensor.size(); i += 2) tensor.set_raw(i, extremes.raw(i));
}

std::vector<BytePair> byte_pairs(const std::function<bool(int, int)>& is_wanted) {
  std::vector<BytePair> pairs;
  for (int a = 0; a < 256; ++a) {
    for (int b = 0; b < 256; ++b) {
      if (is_wanted(a, b)) pairs.push_back({static_cast<uint8_t>(a), static_cast<uint8_t>(b)});
    }
  }
  return pairs;
}

bool is_edge_byte(int byte) { return byte == 0 || byte == 127 || byte == 128 || byte == 255; }

std::pair<Real, Real> finite_range(ElementType type) {
  if (is_float(type)) return {-float_format(type).largest(), float_format(type).largest()};
  return {static_cast<Real>(lowest_of(type)), static_cast<Real>(highest_of(type))};
}

// The nearest value of the type between it and zero.
Real toward_zero(ElementType type, Real value) {
  const auto [lowest, highest] = finite_range(type);
  value = std::clamp(value, lowest, highest);
  return is_float(type) ? float_format(type).round(value, Rounding::toward_zero) : std::trunc(value);
}

// `count` elements of each lane, and all of a shorter one, are on [lowest, highest). The rest is
// `background`.
struct Scattering {
  int64_t count;
  Real lowest;
  Real highest;
  Real background = 0;
};

Tensor scattered(Draft& draft, ElementType type, const Shape& shape, int64_t axis, const Scattering& plan) {
  Tensor dense = uniform(draft, "src", type, shape, plan.lowest, plan.highest);
  const int64_t length = shape[axis];
  if (length <= plan.count) return dense;
  Tensor sparse(type, shape);
  for (int64_t i = 0; i < sparse.size(); ++i) sparse.set_real(i, plan.background);
  const int64_t step = element_count({shape.begin() + axis + 1, shape.end()});
  Random random = draft.random("places");
  for (int64_t lane = 0; lane < sparse.size() / length; ++lane) {
    for (int64_t k = 0; k < plan.count; ++k) {
      // The ends are what a port most easily loses.
      const int64_t place = k > 0 ? random.between(0, length - 1) : lane % 2 == 0 ? length - 1 : 0;
      const int64_t offset = (lane / step * length + place) * step + lane % step;
      sparse.set_raw(offset, dense.raw(offset));
    }
  }
  return sparse;
}

}  // namespace

Tensor pixels(Draft& draft, std::string_view label, ElementType type, const Shape& shape, Real reach) {
  const bool positive = type == uint8 || draft.is(Theme::typical);
  Tensor tensor = uniform(draft, label, type, shape, positive ? 0 : -reach, type == uint8 ? 256 : reach);
  add_extremes(draft, label, tensor);
  return tensor;
}

std::array<Tensor, 2> bytes_in_range(Draft& draft, const Shape& shape,
                                     const std::function<double(double, double)>& formula) {
  const auto fits = [&](int a, int b, bool at_an_edge) {
    const double result = formula(a, b);
    return result >= 0 && result < 255.5 && (!at_an_edge || result < 1 || result >= 255 || is_edge_byte(a));
  };
  std::vector<BytePair> pairs =
      byte_pairs([&](int a, int b) { return fits(a, b, draft.is(Theme::special)); });
  if (pairs.empty()) pairs = byte_pairs([&](int a, int b) { return fits(a, b, false); });
  if (pairs.empty()) pairs = byte_pairs([](int, int) { return true; });
  std::array operands{Tensor(uint8, shape), Tensor(uint8, shape)};
  Random random = draft.random("bytes");
  for (int64_t i = 0; i < operands[0].size(); ++i) {
    const auto [a, b] = pairs[random.below(pairs.size())];
    operands[0].set_integer(i, a);
    operands[1].set_integer(i, b);
  }
  return operands;
}

std::array<Tensor, 2> power_operands(Draft& draft, ElementType type, const Shape& shape) {
  if (type != uint8) {
    std::array operands{uniform(draft, "src1", type, shape, 0.25, 4),
                        uniform(draft, "src2", type, shape, -3, 3)};
    add_extremes(draft, "src1", operands[0]);
    add_extremes(draft, "src2", operands[1]);
    return operands;
  }
  // For each exponent. From the last on, it stays 1.
  constexpr std::array<int64_t, 9> kLargestBase{255, 255, 15, 6, 3, 3, 2, 2, 1};
  std::array operands{Tensor(uint8, shape), Tensor(uint8, shape)};
  Random random = draft.random("powers");
  for (int64_t i = 0; i < operands[0].size(); ++i) {
    const int64_t exponent = random.between(0, 8);
    operands[0].set_integer(i, random.between(exponent == 0 ? 1 : 0, kLargestBase[exponent]));
    operands[1].set_integer(i, exponent < 8 ? exponent : random.between(8, 255));
  }
  return operands;
}

Tensor pixels_around(Draft& draft, ElementType type, const Shape& shape, Real threshold) {
  Tensor tensor = pixels(draft, "src", type, shape, 255);
  const Real spread = type == uint8 ? 3 : std::max<Real>(1, std::fabs(threshold) / 8);
  Random random = draft.random("near the threshold");
  for (int64_t i = 0; i < tensor.size(); i += 2) {
    const Real distance = random.below(3) == 0 ? 0 : (2 * random.unit() - 1) * spread;
    tensor.set_real(i, toward_zero(type, threshold + distance));
  }
  return tensor;
}

Tensor convertible_values(Draft& draft, ElementType from, ElementType to, const Shape& shape) {
  Tensor values = draft.numbers("src", from, shape);
  const Tensor targets = draft.numbers("dst", to, shape);
  const auto [lowest, highest] = finite_range(to);
  Random random = draft.random("conversions");
  for (int64_t i = 0; i < values.size(); ++i) {
    const Real own = values.real(i);
    // Every number has a truth value, and every float type has infinities and NaN.
    const bool converts =
        to == boolean || (is_float(to) && !std::isfinite(own)) || (lowest <= own && own <= highest);
    if (converts && random.below(2) == 0) continue;
    values.set_real(i, std::isnan(targets.real(i)) ? 1 : toward_zero(from, targets.real(i)));
  }
  return values;
}

Tensor orderable_values(Draft& draft, ElementType type, const Shape& shape) {
  if (!draft.is(Theme::special) && draft.one_in("ties", 3))
    return draft.filled("src", type, shape, Fill::small_whole);
  Tensor values = pixels(draft, "src", type, shape);
  for (int64_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values.real(i))) values.set_real(i, 2);
  }
  return values;
}

Tensor reducible_values(Draft& draft, ElementType type, const Shape& shape, int64_t axis,
                        std::string_view operation) {
  // The bound of a sum grows with the terms that are not zero.
  const int64_t terms = type == float32 ? 1024 : 32;
  const bool is_long = shape[axis] > terms;
  if (operation == "max" || operation == "min") {
    // Nearly every long lane of random bytes would give 255, or 0.
    if (type == uint8 && is_long) return scattered(draft, type, shape, axis, {4, 0, 256, 128});
    return orderable_values(draft, type, shape);
  }
  if (type == uint8 && operation == "mean") return pixels(draft, "src", type, shape);
  if (type == uint8) {
    const int64_t largest = 255 / std::min(shape[axis], terms);
    return scattered(draft, type, shape, axis, {terms, 0, static_cast<Real>(largest + 1)});
  }
  // Large enough that the mean of a long lane stays a normal float16.
  if (is_long) return scattered(draft, type, shape, axis, {terms, 100, 1000});
  if (draft.is(Theme::special)) return draft.filled("src", type, shape, Fill::small_whole);
  return scattered(draft, type, shape, axis, {terms, -1, 4});
}

}  // namespace opcert::vision
