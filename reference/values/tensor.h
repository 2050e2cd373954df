#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/values/element_type.h"
#include "reference/values/limits.h"
#include "reference/values/shape.h"

namespace opcert {

// A dense tensor of any ONNX element type. An element's "raw" form is its little-endian bytes (a whole
// byte for the 4- and 2-bit types), or the text of a string.
class Tensor {
 public:
  Tensor() = default;
  // All zeros, or empty strings.
  Tensor(ElementType type, Shape shape);

  static Tensor of(ElementType type, Shape shape, const std::vector<Real>& values);
  static Tensor scalar(ElementType type, Real value) { return of(type, {}, {value}); }
  static Tensor list(ElementType type, const std::vector<int64_t>& values);
  // From the layout of ONNX's raw_data. Throws InputError if the size does not fit the shape.
  static Tensor unpack(ElementType type, Shape shape, std::string_view packed);
  std::string pack() const;

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  int64_t rank() const { return std::ssize(shape_); }
  int64_t dim(int64_t axis) const { return shape_[axis]; }
  int64_t size() const { return size_; }

  std::string_view raw(int64_t i) const {
    return width_ == 0 ? strings_[i] : std::string_view(bytes_.data() + i * width_, width_);
  }
  void set_raw(int64_t i, std::string_view raw);
  // Keeps the low bits. Not for strings or complex128.
  void set_bits(int64_t i, uint64_t bits);

  Real real(int64_t i) const;
  // Rounds to nearest for a floating type; the value must be whole and in range for the others.
  // A complex element gets it as its real part.
  void set_real(int64_t i, Real value);
  Integer integer(int64_t i) const;
  void set_integer(int64_t i, Integer value) { set_bits(i, static_cast<uint64_t>(value)); }

  std::vector<Real> reals() const;
  std::vector<int64_t> integers() const;

  // The element count must stay the same.
  Tensor reshaped(Shape shape) const;

  bool operator==(const Tensor&) const = default;

 private:
  ElementType type_ = ElementType::undefined;
  Shape shape_;
  int64_t size_ = 0;
  int64_t width_ = 0;
  std::string bytes_;
  std::vector<std::string> strings_;
};

Real real_value(ElementType type, std::string_view raw);
// The real and the imaginary part.
std::pair<Real, Real> complex_value(ElementType type, std::string_view raw);

// Equal bit for bit, except that any NaN matches any NaN.
bool same_element(ElementType type, std::string_view a, std::string_view b);

}  // namespace opcert
