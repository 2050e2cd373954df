#include <algorithm>

#include "reference/accuracy/coordinate.h"
#include "reference/engine/operator.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr Rule kCaffeBins{
    "MaxRoiPool does not say how a box is divided; the convention rounds its scaled corners, includes both, "
    "widens each bin to whole pixels, and gives 0 for a bin outside the image.",
    Standing::convention};
constexpr Rule kFromOwnChannel{
    "Each result of MaxRoiPool is a maximum over pixels of its own channel, in the image that its box "
    "names."};

// Ports keep corners in 32-bit integers.
constexpr Real kFarthestCorner = 0x1p29L;
// With more ways than this to place one bin along one axis, too little is left to judge.
constexpr size_t kMaxPlacements = 16;

struct Pixels {
  int64_t begin;
  int64_t end;
  bool operator==(const Pixels&) const = default;
};

// The true result first, then those that a rounding error may lead to instead.
std::vector<int64_t> roundings_of(const Coordinate& x, Real (*round)(Real)) {
  std::vector<int64_t> results{static_cast<int64_t>(round(x.value()))};
  // Further than this, there are too many placements in any case.
  const Real doubt = std::min<Real>(x.doubt(), kMaxPlacements);
  for (auto i = static_cast<int64_t>(round(x.value() - doubt)); i <= round(x.value() + doubt); ++i) {
    if (i != results[0]) results.push_back(i);
  }
  return results;
}

std::vector<int64_t> corner_pixels(const Bounded& corner, Real scale, const FloatFormat& format) {
  if (!(std::fabs(corner.value * scale) < kFarthestCorner) || !corner.is_finite()) {
    raise<NoExpectation>("a box is not finite, or lies too far out");
  }
  const Coordinate x = (Coordinate(corner.value, format) * scale).blurred(corner.radius() * scale);
  return roundings_of(x, [](Real value) { return std::round(value); });
}

// Where one bin may lie along one axis, the true place first.
struct Placements {
  std::vector<Pixels> places;
  bool undetermined = false;

  void add(int64_t first, const Coordinate& bin_size, int64_t bin, int64_t length) {
    const auto inside = [&](int64_t pixel) { return std::clamp<int64_t>(first + pixel, 0, length); };
    const auto ends = roundings_of(bin_size * (bin + 1), [](Real x) { return std::ceil(x); });
    for (const int64_t begin : roundings_of(bin_size * bin, [](Real x) { return std::floor(x); })) {
      for (const int64_t end : ends) {
        const Pixels place{inside(begin), inside(end)};
        if (undetermined || std::ranges::count(places, place) > 0) continue;
        places.push_back(place);
        undetermined = places.size() > kMaxPlacements;
      }
    }
  }
};

std::vector<Placements> bins_between(const std::vector<int64_t>& firsts, const std::vector<int64_t>& lasts,
                                     int64_t bins, int64_t length, const FloatFormat& format) {
  std::vector<Placements> result(bins);
  for (int64_t bin = 0; bin < bins; ++bin) {
    for (const int64_t first : firsts) {
      for (const int64_t last : lasts) {
        if (result[bin].undetermined) break;
        result[bin].add(first, Coordinate(std::max<int64_t>(last - first + 1, 1), format) / bins, bin,
                        length);
      }
    }
    result[bin].undetermined |= std::max(firsts.size(), lasts.size()) > kMaxPlacements;
  }
  return result;
}

Bounded maximum_over(std::span<const Bounded> plane, int64_t width, Pixels rows, Pixels columns) {
  if (rows.begin >= rows.end || columns.begin >= columns.end) return Bounded::exactly(0);
  Bounded best = Bounded::exactly(-kInfinity);
  for (int64_t y = rows.begin; y < rows.end; ++y) {
    for (const Bounded& pixel : plane.subspan(y * width + columns.begin, columns.end - columns.begin)) {
      if (pixel.may_be_nan) return Bounded::anything(pixel.value);
      best = {.value = std::max(best.value, pixel.value),
              .low = std::max(best.low, pixel.low),
              .high = std::max(best.high, pixel.high)};
    }
  }
  return best;
}

void pool_bin(Expected& result, int64_t offset, std::span<const Bounded> plane, int64_t width,
              const Placements& y, const Placements& x, const Arithmetic& arithmetic) {
  const auto pooled = [&](Pixels rows, Pixels columns) {
    return arithmetic.finish(maximum_over(plane, width, rows, columns));
  };
  const Bounded nominal = pooled(y.places[0], x.places[0]);
  result.set(offset, nominal);
  result.set_rule(offset, kCaffeBins);
  if (y.undetermined || x.undetermined) return result.leave_open(offset);
  for (size_t k = 1; k < y.places.size() * x.places.size(); ++k) {
    const Bounded other = pooled(y.places[k / x.places.size()], x.places[k % x.places.size()]);
    if (other.low != nominal.low || other.high != nominal.high) result.also_accept(offset, other);
  }
}

// What holds however a box is divided. Zero stands for an empty bin.
std::optional<Objection> inspect_origins(const Tensor& data, const std::vector<int64_t>& images,
                                         const Tensor& output) {
  const int64_t area = data.dim(2) * data.dim(3);
  const int64_t bins = output.dim(2) * output.dim(3);
  for (int64_t i = 0; i < output.size(); ++i) {
    const int64_t plane = images[i / bins / data.dim(1)] * data.dim(1) + i / bins % data.dim(1);
    bool found = output.real(i) == 0;
    for (int64_t j = plane * area; j < (plane + 1) * area && !found; ++j)
      found = data.raw(j) == output.raw(i);
    // Beside a NaN nothing is required.
    for (int64_t j = plane * area; j < (plane + 1) * area && !found; ++j) found = std::isnan(data.real(j));
    if (found) continue;
    return Objection{fmt::format("{} at element {}", element_text(output.type(), output.raw(i)),
                                 to_text(index_at(i, output.shape()))),
                     "a pixel of that channel, or 0", &kFromOwnChannel};
  }
  return std::nullopt;
}

std::vector<int64_t> images_named(const Expected& rois, int64_t batch) {
  std::vector<int64_t> images;
  for (int64_t k = 0; k < rois.dim(0); ++k) {
    const Real image = rois.nominal().real(5 * k);
    if (!rois.is_exact(5 * k) || image != std::floor(image) || image < 0 || image >= batch) {
      raise<NoExpectation>("there is no image {}", image);
    }
    images.push_back(static_cast<int64_t>(image));
  }
  return images;
}

Shape pooled_shape_of(const Node& node, const Expected& data, const Expected& rois) {
  const auto& bins = node.attr<std::vector<int64_t>>("pooled_shape");
  require(data.rank() == 4, "input 'X' must be 4-D, not {}", to_text(data.shape()));
  require(rois.rank() == 2 && rois.dim(1) == 5, "input 'rois' must have shape [num_rois, 5], not {}",
          to_text(rois.shape()));
  require(bins.size() == 2 && bins[0] >= 0 && bins[1] >= 0, "attribute 'pooled_shape' cannot be {}",
          to_text(bins));
  const Real scale = node.attr<float>("spatial_scale");
  if (!(scale > 0) || bins[0] == 0 || bins[1] == 0) {
    raise<NoExpectation>(
        "the specification gives no meaning to a scale or an output size that is not positive");
  }
  return {rois.dim(0), data.dim(1), bins[0], bins[1]};
}

Outputs max_roi_pool(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Expected& rois = in.tensor(1);
  Expected result(data.type(), pooled_shape_of(node, data, rois));
  const std::vector<int64_t> images = images_named(rois, data.dim(0));
  if (result.size() == 0) return {result};
  const int64_t area = data.dim(2) * data.dim(3);
  check_work(static_cast<Real>(result.size()) * area / 8);

  const Arithmetic arithmetic = node.arithmetic(data.type());
  const FloatFormat& format = arithmetic.coordinates();
  const std::vector<Bounded> pixels = data.numbers();
  int64_t offset = 0;
  for (int64_t k = 0; k < rois.dim(0); ++k) {
    const auto corner = [&](int64_t column) {
      return corner_pixels(rois.number(5 * k + column), node.attr<float>("spatial_scale"), format);
    };
    const auto rows = bins_between(corner(2), corner(4), result.dim(2), data.dim(2), format);
    const auto columns = bins_between(corner(1), corner(3), result.dim(3), data.dim(3), format);
    for (int64_t channel = 0; channel < data.dim(1); ++channel) {
      const auto plane = std::span(pixels).subspan((images[k] * data.dim(1) + channel) * area, area);
      for (const Placements& y : rows) {
        for (const Placements& x : columns) pool_bin(result, offset++, plane, data.dim(3), y, x, arithmetic);
      }
    }
  }
  if (data.is_exact()) {
    node.check_outputs(
        {.inspect = [data = data.nominal(),
                     images](const auto& outputs) { return inspect_origins(data, images, *outputs[0]); },
         .conclusive = false});
  }
  return {result};
}

const DefineOperator kMaxRoiPool({
    .name = "MaxRoiPool",
    .versions = {1, 22},
    .evaluate = max_roi_pool,
    .shape_rule =
        {"MaxRoiPool keeps the type and gives the shape [num_rois, C, pooled_shape[0], pooled_shape[1]]."},
    .value_rule = kFromOwnChannel,
});

}  // namespace
}  // namespace opcert
