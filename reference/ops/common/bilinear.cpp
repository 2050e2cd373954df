#include "reference/ops/common/bilinear.h"

#include <algorithm>

namespace opcert {

Position::Position(const Coordinate& x, int64_t length) : doubt(x.doubt()) {
  const auto clamped = [&](Real position) { return std::clamp<Real>(position, 0, length - 1); };
  low = static_cast<int64_t>(clamped(x.value()));
  high = std::min(low + 1, length - 1);
  fraction = clamped(x.value()) - low;
  weight_quantum = doubt == 0 ? std::min<Real>(quantum(fraction), 1) : 0;
  first = static_cast<int64_t>(clamped(x.value() - doubt));
  last = static_cast<int64_t>(std::ceil(clamped(x.value() + doubt)));
}

template <class Visit>
void Plane::for_each_corner(const Position& y, const Position& x, Visit visit) const {
  visit(at(y.low, x.low), 1 - y.fraction, 1 - x.fraction);
  visit(at(y.low, x.high), 1 - y.fraction, x.fraction);
  visit(at(y.high, x.low), y.fraction, 1 - x.fraction);
  visit(at(y.high, x.high), y.fraction, x.fraction);
}

Sample Plane::sample(const Position& y, const Position& x) const {
  Sample result{.taps = 4, .weight_quantum = y.weight_quantum * x.weight_quantum};
  for_each_corner(y, x, [&](const Pixel& pixel, Real wy, Real wx) {
    if (wy * wx != 0) result.value += wy * wx * pixel.value;
  });
  Real slope_y = 0;
  Real slope_x = 0;
  double radius = 0;
  for (int64_t row = y.first; row <= y.last; ++row) {
    for (int64_t column = x.first; column <= x.last; ++column) {
      const Pixel& pixel = at(row, column);
      radius = std::max(radius, pixel.radius);
      result.largest = std::max(result.largest, std::fabs(pixel.value));
      result.pixel_quantum = std::min<Real>(result.pixel_quantum, pixel.quantum);
      if (row > y.first) slope_y = std::max(slope_y, std::fabs(pixel.value - at(row - 1, column).value));
      if (column > x.first) slope_x = std::max(slope_x, std::fabs(pixel.value - at(row, column - 1).value));
    }
  }
  result.largest += radius;
  result.drift = radius + y.doubt * (slope_y + 2 * radius) + x.doubt * (slope_x + 2 * radius);
  return result;
}

Sample Plane::largest_weighted_corner(const Position& y, const Position& x) const {
  Sample result = sample(y, x);
  result.value = -kInfinity;
  for_each_corner(y, x, [&](const Pixel& pixel, Real wy, Real wx) {
    result.value = std::max(result.value, wy * wx * pixel.value);
  });
  // A term moves with its own pixel's size, not with the slope between pixels.
  result.drift += (y.doubt + x.doubt) * result.largest;
  return result;
}

bool Plane::is_surely_nan(const Position& y, const Position& x) const {
  if (!has_trouble_) return false;
  bool found = false;
  for_each_corner(y, x, [&](const Pixel& pixel, Real wy, Real wx) {
    found |= std::isnan(pixel.value) && pixel.radius == 0 && wy > y.doubt && wx > x.doubt;
  });
  return found;
}

bool Plane::is_near_trouble(const Position& y, const Position& x) const {
  if (!has_trouble_) return false;
  const int64_t height = std::ssize(pixels_) / width_;
  for (int64_t row = std::max<int64_t>(y.first - 1, 0); row <= std::min(y.last + 1, height - 1); ++row) {
    for (int64_t column = std::max<int64_t>(x.first - 1, 0); column <= std::min(x.last + 1, width_ - 1);
         ++column) {
      if (at(row, column).troublesome) return true;
    }
  }
  return false;
}

Planes::Planes(const Expected& images, const FloatFormat& format) : shape_(images.shape()) {
  pixels_.reserve(images.size());
  for (int64_t i = 0; i < images.size(); ++i) {
    const Bounded number = images.number(i);
    const Real radius = number.has_numbers() ? number.radius() : 0;
    const bool troublesome = !(std::fabs(number.value) + radius <= format.largest() / 2);
    pixels_.push_back({number.value, static_cast<double>(radius),
                       troublesome ? 0 : static_cast<double>(quantum(number.value)), troublesome});
    has_trouble_ |= troublesome;
  }
}

Plane Planes::at(int64_t image, int64_t channel) const {
  const int64_t area = shape_[2] * shape_[3];
  return {std::span(pixels_).subspan((image * shape_[1] + channel) * area, area), shape_[3], has_trouble_};
}

}  // namespace opcert
