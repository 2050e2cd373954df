#pragma once

#include <vector>

#include "reference/accuracy/arithmetic.h"
#include "reference/accuracy/expected.h"

// Linear and cubic interpolation at any rank, one axis at a time: what Resize and GridSample share.
namespace opcert {

// What lies beyond the ends of an axis.
enum class Border { replicate, exclude, zeros, mirror_at_centres, mirror_at_edges };

inline constexpr int64_t kNoPixel = -1;

// The pixel that stands at position `i`, or kNoPixel.
int64_t pixel_at(int64_t i, int64_t length, Border border);

// A position on an axis, and the range in which a port may find it to be.
struct Spot {
  Real x;
  Real low;
  Real high;
};

// A spot that reads the same pixels within `reach`, and lies near enough to the axis for integers to count.
Spot near_the_axis(Real x, Real doubt, Real reach, int64_t length, Border border);

struct FilterKernel {
  bool cubic = false;
  Real cubic_a = -0.75L;
  // Above 1 for antialiasing.
  Real stretch = 1;

  Real reach() const { return (cubic ? 2 : 1) * stretch; }
  Real weight(Real distance) const;
};

struct Tap {
  int64_t pixel;
  Real weight;
  // False if a port may read the pixel only to multiply it by zero.
  bool counts;
  bool surely_counts;
};

// The weights for one position along one axis.
struct Filter {
  std::vector<Tap> taps;
  // How many of them make a term of the sum.
  double terms = 0;
  // How much weight, times distance in pixels, may move as the position does within its doubt.
  double shift = 0;
  // What working out a weight may add to it. If that is 0, every weight is a multiple of `quantum`.
  double weight_error = 0;
  double quantum = 0;
  // Whether a port may compute a + t * (b - a), whose error follows the larger pixel whatever its weight.
  bool is_lerp = false;
  // Too little is known of the position, or of the sum of the weights.
  bool undetermined = false;

  bool copies(int64_t pixel) const { return taps.size() == 1 && taps[0].pixel == pixel && quantum == 1; }
};

// A pixel, or a weighted sum of pixels.
struct Blend {
  enum class Trouble { none, open, nan };

  Real value = 0;
  // The size that rounding errors are relative to, and the largest pixel.
  double size = 0;
  double peak = 0;
  // How far uncertain pixels, positions and weights may move it.
  double drift = 0;
  double terms = 1;
  double pixel_quantum = std::numeric_limits<double>::infinity();
  double weight_quantum = 1;
  Trouble trouble = Trouble::none;
};

// Applies one filter. Give it the taps in order.
class Blender {
 public:
  explicit Blender(const Filter& filter) : filter_(filter) {}

  void add(const Tap& tap, const Blend& pixel);
  Blend result() const;

 private:
  const Filter& filter_;
  Blend sum_;
  bool started_ = false;
  Real previous_ = 0;
  double slope_ = 0;
  double largest_size_ = 0;
  double total_size_ = 0;
  double largest_drift_ = 0;
};

// The pixels of a real tensor, and the arithmetic in which a port interpolates them: float for integers.
class Interpolation {
 public:
  Interpolation(const Expected& data, const Arithmetic& arithmetic);

  const std::vector<Blend>& pixels() const { return pixels_; }
  const FloatFormat& coordinates() const { return arithmetic_.coordinates(); }

  Filter filter(const FilterKernel& kernel, Real x, Real doubt, int64_t length, Border border) const;
  Bounded bound(const Blend& blend) const;

 private:
  const FloatFormat& weight_format() const;

  Arithmetic arithmetic_;
  std::vector<Blend> pixels_;
  bool has_trouble_ = false;
};

// The integers that a port may make of a real result: it may round down, toward zero or to nearest.
Bounded as_whole_number(const Bounded& real);
bool fits_integer_type(const Bounded& whole, ElementType type);

}  // namespace opcert
