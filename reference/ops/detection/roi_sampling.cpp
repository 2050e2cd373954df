#include "reference/ops/detection/roi_sampling.h"

#include <algorithm>

#include "reference/accuracy/interpolation.h"
#include "reference/ops/common/bilinear.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

constexpr Real kMaxSamplesPerAxis = 1 << 12;
// With more ways than this to sample one bin along one axis, too little is left to judge.
constexpr int64_t kMaxGrids = 8;

// One way to sample a bin along one axis.
struct Grid {
  int64_t count = 0;
  // Those within one cell of the image. The others are worth zero.
  std::vector<Position> samples;
};

struct BinAlongAxis {
  // The true grid, then those that a rounding error may lead to instead.
  std::vector<Grid> grids;
  bool touches_border = false;
  bool undetermined = false;
};

void add_grids(BinAlongAxis& result, const Coordinate& bin_start, const Coordinate& bin, int64_t count,
               const Extent& extent, int64_t length) {
  std::vector<Position> positions;
  // Samples lie in order, so those that are read form one run. Each end of it may be in doubt.
  struct Ends {
    int64_t before = 0, after = 0;
  };
  Ends exact, fewest, most;
  const Real direction = bin.value() < 0 ? -1 : 1;
  const auto tally = [&](Ends& ends, Real x, Real margin) {
    if (x + margin < -1) ++(direction > 0 ? ends.before : ends.after);
    if (x - margin > length) ++(direction > 0 ? ends.after : ends.before);
  };
  for (int64_t k = 0; k < count; ++k) {
    const Coordinate x =
        (bin_start + bin * (k + 0.5L) / count).reaching(extent.size.value()).blurred(extent.blur);
    result.touches_border |= x.value() - x.doubt() < 0 || x.value() + x.doubt() > length - 1;
    tally(exact, x.value(), 0);
    tally(fewest, x.value(), x.doubt());
    tally(most, x.value(), -x.doubt());
    positions.emplace_back(x, length);
  }
  const auto add = [&](int64_t before, int64_t after) {
    Grid& grid = result.grids.emplace_back(Grid{.count = count});
    if (before + after < count) grid.samples.assign(positions.begin() + before, positions.end() - after);
  };
  add(exact.before, exact.after);
  result.undetermined |= (most.before - fewest.before + 1) * (most.after - fewest.after + 1) > kMaxGrids;
  for (int64_t before = fewest.before; before <= most.before && !result.undetermined; ++before) {
    for (int64_t after = fewest.after; after <= most.after; ++after) {
      if (before != exact.before || after != exact.after) add(before, after);
    }
  }
}

std::vector<BinAlongAxis> bins_along(const Extent& extent, int64_t bins, int64_t samples, int64_t length) {
  const Coordinate bin = extent.size / bins;
  const auto count_for = [&](Real size) {
    return samples > 0 ? samples : std::max<Real>(std::ceil(size), 0);
  };
  if (!(count_for(bin.value()) <= kMaxSamplesPerAxis) || !std::isfinite(extent.start.value() + bin.value())) {
    raise<NoExpectation>("a box is not finite, or needs more than {} samples along a bin",
                         kMaxSamplesPerAxis);
  }
  const Real doubt = (bin.doubt() + extent.blur) / bins;
  const Real fewest = count_for(bin.value() - doubt);
  const Real most = count_for(bin.value() + doubt);
  const auto count = static_cast<int64_t>(count_for(bin.value()));

  std::vector<BinAlongAxis> result(bins);
  for (int64_t j = 0; j < bins; ++j) {
    const Coordinate bin_start = extent.start + bin * j;
    add_grids(result[j], bin_start, bin, count, extent, length);
    result[j].undetermined |= !(most - fewest < kMaxGrids);
    if (result[j].undetermined) continue;
    for (auto other = static_cast<int64_t>(fewest); other <= most; ++other) {
      if (other != count) add_grids(result[j], bin_start, bin, other, extent, length);
    }
  }
  return result;
}

Bounded average(const Plane& plane, const Grid& rows, const Grid& columns, const Arithmetic& arithmetic) {
  MeanOfSamples mean(arithmetic);
  bool open = false;
  for (const Position& y : rows.samples) {
    for (const Position& x : columns.samples) {
      if (plane.is_surely_nan(y, x)) return Bounded::exactly(kNaN);
      open |= plane.is_near_trouble(y, x);
      mean.add(plane.sample(y, x));
    }
  }
  const Bounded result = mean.over(std::max<int64_t>(rows.count * columns.count, 1));
  return open ? Bounded::anything(result.value) : result;
}

Bounded maximum(const Plane& plane, const Grid& rows, const Grid& columns, Pooling pooling,
                const Arithmetic& arithmetic) {
  const int64_t count = rows.count * columns.count;
  if (count == 0) return Bounded::anything(0);
  const bool some_outside = std::ssize(rows.samples) * std::ssize(columns.samples) < count;
  Bounded best = Bounded::exactly(some_outside ? 0 : -kInfinity);
  bool open = false;
  for (const Position& y : rows.samples) {
    for (const Position& x : columns.samples) {
      MeanOfSamples one(arithmetic);
      one.add(pooling == Pooling::max_of_samples ? plane.sample(y, x) : plane.largest_weighted_corner(y, x));
      const Bounded sample = one.over(1);
      open |= sample.may_be_nan || plane.is_near_trouble(y, x);
      best = {.value = std::max(best.value, sample.value),
              .low = std::max(best.low, sample.low),
              .high = std::max(best.high, sample.high),
              .term_size = std::max(best.term_size, sample.term_size)};
    }
  }
  return open ? Bounded::anything(best.value) : arithmetic.finish(best);
}

void pool_bin(Expected& result, int64_t offset, const Plane& plane, const BinAlongAxis& y,
              const BinAlongAxis& x, Pooling pooling, const Arithmetic& arithmetic) {
  for (const Grid& rows : y.grids) {
    for (const Grid& columns : x.grids) {
      const Bounded value = pooling == Pooling::average ? average(plane, rows, columns, arithmetic)
                                                        : maximum(plane, rows, columns, pooling, arithmetic);
      if (&rows == y.grids.data() && &columns == x.grids.data()) {
        result.set(offset, value);
      } else {
        result.also_accept(offset, value);
      }
      if (y.undetermined || x.undetermined || value.is_open()) {
        result.leave_open(offset);
        return;
      }
    }
  }
}

}  // namespace

Extent Extent::at_least_one_cell(const FloatFormat& format) const {
  if (size.value() + size.doubt() + blur <= 1) return {start, Coordinate(1, format), blur};
  return {start, size.value() < 1 ? size + (1 - size.value()) : size, blur};
}

Extent extent_between(const Bounded& first, const Bounded& last, Real scale, Real shift, Real grow,
                      const FloatFormat& format) {
  const Coordinate start = Coordinate(first.value, format) * scale - shift;
  const Coordinate end = Coordinate(last.value, format) * scale + grow * scale - shift;
  return {start, end - start, std::fabs(scale) * (first.radius() + last.radius())};
}

Expected pool_regions(const Expected& features, const std::vector<Region>& regions,
                      const RoiPooling& settings, const Arithmetic& arithmetic) {
  const int64_t channels = features.dim(1);
  Expected result(features.type(), {std::ssize(regions), channels, settings.height, settings.width});
  if (result.size() == 0) return result;
  require(features.dim(2) > 0 && features.dim(3) > 0, "an image of shape {} has nothing to sample",
          to_text(features.shape()));
  const Planes planes(features, arithmetic.format());

  int64_t offset = 0;
  for (const Region& region : regions) {
    const auto rows = bins_along(region.y, settings.height, settings.samples_per_axis, features.dim(2));
    const auto columns = bins_along(region.x, settings.width, settings.samples_per_axis, features.dim(3));
    const bool image_exists = 0 <= region.image && region.image < features.dim(0);
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (const BinAlongAxis& y : rows) {
        for (const BinAlongAxis& x : columns) {
          if (image_exists)
            pool_bin(result, offset, planes.at(region.image, channel), y, x, settings.pooling, arithmetic);
          const bool border = y.touches_border || x.touches_border;
          const Rule* rule =
              region.convention != nullptr || !border ? region.convention : settings.border_convention;
          if (rule != nullptr) result.set_rule(offset, *rule);
          ++offset;
        }
      }
    }
  }
  return result;
}

}  // namespace opcert
