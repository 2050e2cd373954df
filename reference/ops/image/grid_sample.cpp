#include <algorithm>

#include "reference/engine/operator.h"
#include "reference/ops/image/complex_parts.h"
#include "reference/ops/image/filter.h"

namespace opcert {
namespace {

constexpr Dispute kLocationOnBorder{
    "cubic GridSample moves an out-of-bound location onto the border, instead of padding the image"};

constexpr Rule kSampled{
    "GridSample interpolates X at each location of the grid, whose coordinates run from -1 to 1 and are "
    "listed "
    "innermost axis first; padding_mode says what lies outside."};
constexpr Rule kTieToEven{
    "Before opset 20 nearest GridSample has no rule for ties; the convention is to take the even index.",
    Standing::convention};

// With more candidates than this, nearly any element would pass.
constexpr size_t kMaxCandidates = 256;

// What a node samples, and where.
struct Sampling {
  const Node& node;
  const Expected& grid;
  const FloatFormat& coordinates;
  // The spatial lengths of the input.
  Shape lengths;
  Shape output;
  bool align_corners;
  Border border;
  bool cubic;

  int64_t rank() const { return std::ssize(lengths); }
  int64_t points_per_image() const { return grid.size() / grid.dim(0) / rank(); }
  Bounded normalized(int64_t point, int64_t axis) const {
    return grid.number((point + 1) * rank() - 1 - axis);
  }
  // Of the first channel: where the image of a point starts in the input, and where it goes in the output.
  int64_t image_start(int64_t point) const {
    return point / points_per_image() * output[1] * element_count(lengths);
  }
  int64_t output_offset(int64_t point) const {
    return point / points_per_image() * output[1] * points_per_image() + point % points_per_image();
  }
};

// In pixels. The doubt is infinite if nothing can be said.
struct Location {
  Real x;
  Real doubt;
};

Location location_of(const Sampling& sampling, int64_t point, int64_t axis) {
  const Bounded g = sampling.normalized(point, axis);
  const Real length = sampling.lengths[axis];
  if (!std::isfinite(g.value)) {
    sampling.node.mark_unfair("a location of the grid is not finite");
    return {0, kInfinity};
  }
  const Real span = sampling.align_corners ? length - 1 : length;
  const Real x = (g.value * span + length - 1) / 2;
  // Ports order this formula in several ways, and go on to reflect. No step of any exceeds `largest`.
  const Real largest = (std::fabs(g.value) + 1) * length;
  if (largest > sampling.coordinates.largest() || !g.is_finite()) return {x, kInfinity};
  const Real rounding = 8 * sampling.coordinates.epsilon() * largest;
  const bool exact = span == 0 || std::min<Real>(quantum(g.value), 1) >= rounding;
  return {x, (exact ? 0 : rounding) + g.radius() * span / 2};
}

// The pixels that a port may take along one axis, the true one first. Empty if it may take nearly any.
std::vector<int64_t> nearest_pixels(const Sampling& sampling, const Location& at, int64_t length,
                                    bool& tied) {
  const Spot spot = near_the_axis(at.x, at.doubt, 1, length, sampling.border);
  if (std::isinf(at.doubt) || spot.high - spot.low > kMaxCandidates) return {};
  Real first = std::rint(spot.low);
  Real last = std::rint(spot.high);
  if (spot.x - std::floor(spot.x) == 0.5L) {
    tied = true;
    // Beyond the border, which index is even depends on whether a port reflects before it rounds.
    if (sampling.border == Border::mirror_at_edges && (at.x < 0 || at.x > length - 1)) {
      first = std::min(first, std::floor(spot.x));
      last = std::max(last, std::ceil(spot.x));
    }
  }
  std::vector<int64_t> pixels{pixel_at(std::llrint(spot.x), length, sampling.border)};
  for (auto i = static_cast<int64_t>(first); i <= last; ++i) {
    const int64_t pixel = pixel_at(i, length, sampling.border);
    if (std::ranges::count(pixels, pixel) == 0) pixels.push_back(pixel);
  }
  return pixels;
}

// The same over all axes, as offsets into one channel.
std::vector<int64_t> nearest_offsets(const Sampling& sampling, int64_t point, bool& tied) {
  std::vector<int64_t> offsets{0};
  for (int64_t axis = 0; axis < sampling.rank(); ++axis) {
    const int64_t length = sampling.lengths[axis];
    const auto pixels = nearest_pixels(sampling, location_of(sampling, point, axis), length, tied);
    std::vector<int64_t> longer;
    for (const int64_t offset : offsets) {
      for (const int64_t pixel : pixels) {
        longer.push_back(offset == kNoPixel || pixel == kNoPixel ? kNoPixel : offset * length + pixel);
      }
    }
    offsets = std::move(longer);
    if (offsets.size() > kMaxCandidates) offsets.clear();
  }
  return offsets;
}

Expected zero_of(ElementType type) {
  Expected zero(type, {});
  if (is_float(type)) zero.set(0, Bounded::exactly(0));
  if (type == ElementType::string) zero.leave_open(0);
  return zero;
}

// The text has integers pass through floating point, in every mode.
void accept_rounded_integer(Expected& result, int64_t i, Real value) {
  for (const ElementType type : {ElementType::float32, ElementType::float64}) {
    const Real rounded = float_format(type).round(value);
    if (rounded > highest_of(result.type())) result.leave_open(i);
    if (rounded != value) result.also_accept(i, Bounded::exactly(rounded));
  }
}

Expected sample_nearest(const Sampling& sampling, const Expected& data) {
  Expected result(data.type(), sampling.output);
  const Expected zero = zero_of(data.type());
  const int64_t area = element_count(sampling.lengths);
  for (int64_t point = 0; point < sampling.grid.size() / sampling.rank(); ++point) {
    bool tied = false;
    const std::vector<int64_t> offsets = nearest_offsets(sampling, point, tied);
    for (int64_t channel = 0; channel < data.dim(1); ++channel) {
      const int64_t i = sampling.output_offset(point) + channel * sampling.points_per_image();
      if (offsets.empty()) result.leave_open(i);
      if (tied && sampling.node.version() < 20) result.set_rule(i, kTieToEven);
      for (size_t k = 0; k < offsets.size(); ++k) {
        const Expected& source = offsets[k] == kNoPixel ? zero : data;
        const int64_t j =
            offsets[k] == kNoPixel ? 0 : sampling.image_start(point) + channel * area + offsets[k];
        k == 0 ? result.copy(i, source, j) : result.also_accept(i, source, j);
        if (is_integer(data.type())) accept_rounded_integer(result, i, source.nominal().real(j));
      }
    }
  }
  return result;
}

Filter filter_for(const Sampling& sampling, const Interpolation& image, int64_t point, int64_t axis) {
  const int64_t length = sampling.lengths[axis];
  Location at = location_of(sampling, point, axis);
  const bool disputed = sampling.cubic && sampling.border == Border::replicate &&
                        std::fabs(sampling.normalized(point, axis).value) > 1 && -1 < at.x && at.x < length;
  if (disputed && sampling.node.takes(kLocationOnBorder)) at.x = std::clamp<Real>(at.x, 0, length - 1);
  Filter filter = image.filter({.cubic = sampling.cubic}, at.x, at.doubt, length, sampling.border);
  filter.undetermined |= std::isinf(at.doubt);
  return filter;
}

// `pixels` is one block of the input, with an axis for each filter.
Blend blended(std::span<const Blend> pixels, std::span<const Filter> filters,
              std::span<const int64_t> lengths) {
  const size_t stride = pixels.size() / lengths[0];
  Blender blender(filters[0]);
  for (const Tap& tap : filters[0].taps) {
    if (tap.pixel == kNoPixel) {
      blender.add(tap, {});
    } else if (filters.size() == 1) {
      blender.add(tap, pixels[tap.pixel]);
    } else {
      blender.add(
          tap, blended(pixels.subspan(tap.pixel * stride, stride), filters.subspan(1), lengths.subspan(1)));
    }
  }
  return blender.result();
}

Expected sample_interpolated(const Sampling& sampling, const Expected& data) {
  const ElementType type = data.type();
  Expected result(type, sampling.output);
  const Interpolation image(data, sampling.node.arithmetic(is_float(type) ? type : ElementType::float32));
  const int64_t area = element_count(sampling.lengths);
  std::vector<Filter> filters(sampling.rank());
  for (int64_t point = 0; point < sampling.grid.size() / sampling.rank(); ++point) {
    Real taps = 1;
    for (int64_t axis = 0; axis < sampling.rank(); ++axis) {
      filters[axis] = filter_for(sampling, image, point, axis);
      taps *= filters[axis].taps.size();
    }
    check_work(taps * result.size());
    for (int64_t channel = 0; channel < data.dim(1); ++channel) {
      const auto pixels =
          std::span(image.pixels()).subspan(sampling.image_start(point) + channel * area, area);
      const Bounded real = image.bound(blended(pixels, filters, sampling.lengths));
      const int64_t i = sampling.output_offset(point) + channel * sampling.points_per_image();
      const Bounded stored = is_float(type) ? real : as_whole_number(real);
      result.set(i, stored);
      // Casting what an integer type cannot hold is undefined.
      if (!is_float(type) && !fits_integer_type(stored, type)) result.leave_open(i);
    }
  }
  return result;
}

Shape sampled_shape(const Node& node, const Expected& data, const Expected& grid) {
  require(data.rank() == 4 || (node.version() >= 20 && data.rank() >= 2), "input 'X' cannot have rank {}",
          data.rank());
  require(grid.rank() == data.rank() && grid.dim(0) == data.dim(0) && grid.shape().back() == data.rank() - 2,
          "a grid of shape {} does not fit an input of shape {}", to_text(grid.shape()),
          to_text(data.shape()));
  if (data.rank() == 2) raise<NoExpectation>("there is no spatial axis to sample");
  Shape shape{data.dim(0), data.dim(1)};
  shape.insert(shape.end(), grid.shape().begin() + 1, grid.shape().end() - 1);
  return shape;
}

Border border_of(const Node& node) {
  const std::string& padding = node.one_of("padding_mode", {"zeros", "border", "reflection"});
  if (padding != "reflection") return padding == "zeros" ? Border::zeros : Border::replicate;
  return node.flag("align_corners") ? Border::mirror_at_centres : Border::mirror_at_edges;
}

Outputs grid_sample(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const ElementType type = data.type();
  const std::string& mode = node.version() >= 20 ? node.one_of("mode", {"linear", "nearest", "cubic"})
                                                 : node.one_of("mode", {"bilinear", "nearest", "bicubic"});
  const Shape output = sampled_shape(node, data, in.tensor(1));
  const Sampling sampling{
      .node = node,
      .grid = in.tensor(1),
      .coordinates = node.arithmetic(is_float(type) ? type : ElementType::float32).coordinates(),
      .lengths = {data.shape().begin() + 2, data.shape().end()},
      .output = output,
      .align_corners = node.flag("align_corners"),
      .border = border_of(node),
      .cubic = mode.ends_with("cubic")};
  if (element_count(output) == 0) return {Expected(type, output)};
  if (data.size() == 0) raise<NoExpectation>("an empty image has nothing to sample");
  if (mode == "nearest") return {sample_nearest(sampling, data)};
  if (is_float(type) || is_integer(type)) return {sample_interpolated(sampling, data)};
  if (!is_complex(type)) raise<NoExpectation>("{} elements cannot be interpolated", type);
  return {on_both_parts(node, data, kSampled, [&](const Expected& part, ComplexPart) {
    return sample_interpolated(sampling, part);
  })};
}

const DefineOperator kGridSample({
    .name = "GridSample",
    .versions = {16, 20, 22},
    .evaluate = grid_sample,
    .shape_rule =
        {"GridSample keeps the type, batch and channels of X, and has the spatial lengths of the grid."},
    .value_rule = kSampled,
});

}  // namespace
}  // namespace opcert
