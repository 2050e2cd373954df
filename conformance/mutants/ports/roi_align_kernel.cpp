#include "conformance/mutants/ports/roi_align_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace opcert::mutants {
namespace {

struct Axis {
  Real start;
  Real bin;
  int64_t samples;
};

struct Tap {
  int64_t low;
  int64_t high;
  Real fraction;
};

class Kernel {
 public:
  Kernel(const RoiStyle& style, Call& call)
      : style_(style),
        call_(call),
        npu_(node_of(call).op_type == "NPURoiAlign"),
        features_(operand(call, 0)),
        coordinates_(format_or(style.coordinates, npu_ ? ElementType::float32 : features_.type())),
        accumulator_(format_or(style.accumulator, features_.type())),
        multiplier_(style.multiplier_inputs ? float_format(*style.multiplier_inputs) : accumulator_),
        max_(attribute<std::string>(call, "mode", "avg") == "max") {
    const bool half_pixel =
        opset_of(call) >= 16 &&
        attribute<std::string>(call, "coordinate_transformation_mode", "half_pixel") == "half_pixel";
    mode_ = npu_ ? attribute<int64_t>(call, "roi_end_mode", 1) : half_pixel ? 2 : 0;
    for (const Real value : features_.reals())
      pixels_.push_back(flush(value, float_format(features_.type())));
  }

  void run(Tensor& output) const {
    const Tensor& rois = operand(call_, 1);
    const int64_t area = features_.dim(2) * features_.dim(3);
    int64_t offset = 0;
    for (int64_t k = 0; k < output.dim(0); ++k) {
      const int64_t corners = npu_ ? 5 * k + 1 : 4 * k;
      const auto image = static_cast<int64_t>(npu_ ? rois.real(5 * k) : operand(call_, 2).real(k));
      Axis y = axis(rois.real(corners + 1), rois.real(corners + 3), output.dim(2));
      const Axis x = axis(rois.real(corners), rois.real(corners + 2), output.dim(3));
      if (style_.shares_the_sample_count) y.samples = x.samples;
      const auto rows = taps(y, output.dim(2), features_.dim(2));
      const auto columns = taps(x, output.dim(3), features_.dim(3));
      for (int64_t channel = 0; channel < output.dim(1); ++channel) {
        const Real* plane = &pixels_[(image * features_.dim(1) + channel) * area];
        for (const auto& row : rows) {
          for (const auto& column : columns)
            output.set_real(offset++, stored(pool(plane, row, column, y.samples * x.samples)));
        }
      }
    }
  }

 private:
  static const FloatFormat& format_or(std::optional<Precision> given, ElementType fallback) {
    return given ? float_format(*given) : float_format(fallback);
  }

  Real flush(Real x, const FloatFormat& format) const {
    return style_.flushes && std::fabs(x) < format.smallest_normal() ? 0 : x;
  }
  Rounding rounding() const { return style_.truncates ? Rounding::toward_zero : Rounding::nearest_even; }
  Real place(Real x) const { return coordinates_.round(x); }
  Real keep(Real x) const { return flush(accumulator_.round(x, rounding()), accumulator_); }
  Real stored(Real x) const {
    return flush(float_format(features_.type()).round(x, rounding()), float_format(features_.type()));
  }
  Real product(Real a, Real b) const {
    const Real exact = multiplier_.round(a) * multiplier_.round(b);
    return style_.fused ? exact : keep(exact);
  }
  Real placed_over(Real a, Real b) const {
    return place(style_.multiplies_by_reciprocal ? a * place(1 / b) : a / b);
  }

  Axis axis(Real first, Real last, int64_t bins) const {
    const Real scale = place(attribute(call_, "spatial_scale", 1.0F));
    const Real shift = mode_ >= 2 ? 0.5L : 0;
    const auto edge = [&](Real corner, bool grows) {
      if (style_.shifts_before_scaling) return place(place(corner - shift + (grows ? 1 : 0)) * scale);
      return place(place(place(place(corner) * scale) + (grows ? scale : 0)) - shift);
    };
    const Real start = edge(first, mode_ == 1 && style_.mode_1_shifts_every_corner);
    Real size = place(edge(last, mode_ == 1) - start);
    if ((mode_ < 2 && !style_.never_has_minimum_size) || style_.always_has_minimum_size)
      size = std::max<Real>(size, 1);
    const Real bin = placed_over(size, bins);
    const auto given = attribute<int64_t>(call_, npu_ ? "sample_num" : "sampling_ratio", npu_ ? 2 : 0);
    const Real adaptive = style_.floors_the_sample_count && bin > 1 ? std::floor(bin) : std::ceil(bin);
    return {start, bin, given > 0 ? given : static_cast<int64_t>(std::max<Real>(adaptive, 0))};
  }

  // For each bin, those of its samples that are read.
  std::vector<std::vector<Tap>> taps(const Axis& along, int64_t bins, int64_t length) const {
    std::vector<std::vector<Tap>> all(bins);
    for (int64_t j = 0; j < bins; ++j) {
      for (int64_t k = 0; k < along.samples; ++k) {
        const Real x = place(place(along.start + place(j * along.bin)) +
                             placed_over(place((k + 0.5L) * along.bin), along.samples));
        const Real margin = style_.has_no_margin ? 0 : 1;
        if (x < -margin || x > length - 1 + margin ||
            (style_.margin_excludes_its_limit && (x == -1 || x == length)))
          continue;
        const Real inside = std::clamp<Real>(x, 0, length - 1);
        const auto low = static_cast<int64_t>(inside);
        all[j].push_back({low, std::min(low + 1, length - 1), inside - low});
      }
    }
    return all;
  }

  Real sample(const Real* plane, const Tap& y, const Tap& x) const {
    const int64_t width = features_.dim(3);
    const std::array corners{plane[y.low * width + x.low], plane[y.low * width + x.high],
                             plane[y.high * width + x.low], plane[y.high * width + x.high]};
    if (style_.interpolates_by_differences) {
      const auto between = [&](Real a, Real b, Real t) { return keep(a + product(t, keep(b - a))); };
      return between(between(corners[0], corners[1], x.fraction), between(corners[2], corners[3], x.fraction),
                     y.fraction);
    }
    const bool largest = max_ && style_.max_of_weighted_corners;
    Real result = largest ? -kInfinity : 0;
    for (size_t i = 0; i < corners.size(); ++i) {
      const Real weight =
          keep(keep(i < 2 ? 1 - y.fraction : y.fraction) * keep(i % 2 == 0 ? 1 - x.fraction : x.fraction));
      const Real term = product(weight, corners[i]);
      result = keep(largest ? std::max(result, term) : result + term);
    }
    return result;
  }

  Real sum(std::span<const Real> terms) const {
    if (style_.order == RoiStyle::Order::pairwise && terms.size() > 2) {
      return keep(sum(terms.first(terms.size() / 2)) + sum(terms.subspan(terms.size() / 2)));
    }
    Real total = 0;
    for (const Real term : terms) total = keep(total + term);
    return total;
  }

  Real pool(const Real* plane, const std::vector<Tap>& rows, const std::vector<Tap>& columns,
            int64_t count) const {
    std::vector<Real> samples;
    for (const Tap& y : rows) {
      for (const Tap& x : columns) samples.push_back(sample(plane, y, x));
    }
    if (style_.divides_by_samples_inside) count = std::ssize(samples);
    if (style_.stops_at_64_samples && samples.size() > 64) samples.resize(64);
    if (max_ && (std::ssize(samples) < count || samples.empty() || style_.max_starts_from_zero))
      samples.push_back(0);
    if (max_) return std::ranges::max(samples);
    if (style_.order == RoiStyle::Order::backward) std::ranges::reverse(samples);
    const Real divisor = std::max<int64_t>(count, 1);
    return keep(style_.multiplies_by_reciprocal ? sum(samples) * keep(1 / divisor) : sum(samples) / divisor);
  }

  const RoiStyle& style_;
  Call& call_;
  bool npu_;
  const Tensor& features_;
  const FloatFormat& coordinates_;
  const FloatFormat& accumulator_;
  const FloatFormat& multiplier_;
  bool max_;
  int64_t mode_;
  std::vector<Real> pixels_;
};

}  // namespace

Run pooling(const RoiStyle& style) {
  return altering([style](Call& call, Value& output) { Kernel(style, call).run(output.tensor); });
}

}  // namespace opcert::mutants
