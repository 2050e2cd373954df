#pragma once

#include <span>
#include <vector>

#include "reference/accuracy/coordinate.h"
#include "reference/accuracy/expected.h"
#include "reference/accuracy/interpolation.h"

namespace opcert {

// A coordinate, clamped to the pixels of one axis.
struct Position {
  Position(const Coordinate& x, int64_t length);

  // It lies `fraction` of the way from pixel `low` to pixel `high`.
  int64_t low;
  int64_t high;
  Real fraction;
  Real doubt;
  // Of both weights; 0 if they are in doubt.
  Real weight_quantum;
  // The pixels that get any weight as the coordinate moves within its doubt.
  int64_t first;
  int64_t last;
};

struct Pixel {
  Real value;
  double radius;
  double quantum;
  // Not finite, or so large that a difference of two may overflow.
  bool troublesome;
};

// One channel of one image.
class Plane {
 public:
  Plane(std::span<const Pixel> pixels, int64_t width, bool has_trouble)
      : pixels_(pixels), width_(width), has_trouble_(has_trouble) {}

  Sample sample(const Position& y, const Position& x) const;
  // The largest of the four terms that sample() adds up.
  Sample largest_weighted_corner(const Position& y, const Position& x) const;

  // Whether a NaN has weight, wherever in its doubt the position lies.
  bool is_surely_nan(const Position& y, const Position& x) const;
  // Whether a port may read a troublesome pixel, be it only to multiply it by zero.
  bool is_near_trouble(const Position& y, const Position& x) const;

 private:
  const Pixel& at(int64_t y, int64_t x) const { return pixels_[y * width_ + x]; }
  // Calls visit(pixel, weight along y, weight along x) for each of the four corners.
  template <class Visit>
  void for_each_corner(const Position& y, const Position& x, Visit visit) const;

  std::span<const Pixel> pixels_;
  int64_t width_;
  bool has_trouble_;
};

// An NCHW tensor, decoded once.
class Planes {
 public:
  Planes(const Expected& images, const FloatFormat& format);
  Plane at(int64_t image, int64_t channel) const;

 private:
  Shape shape_;
  std::vector<Pixel> pixels_;
  bool has_trouble_ = false;
};

}  // namespace opcert
