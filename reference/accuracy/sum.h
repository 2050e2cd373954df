#pragma once

#include "reference/accuracy/arithmetic.h"

namespace opcert {

// A sum or a dot product, bounded for any order of its terms, with or without fused multiply-add, in the
// port's accumulator. If no order can round, as with small whole numbers, the result is exact. Copy it for a
// running sum.
class Sum {
 public:
  explicit Sum(const Arithmetic& arithmetic);

  void add(const Bounded& term);
  void add_product(const Bounded& a, const Bounded& b);
  // A term that a port may also add after it has rounded the rest to the output type.
  void add_bias(const Bounded& term);
  // For a convolution by transform, whose error follows the largest input and is never zero. `size` is the
  // sum of the terms' magnitudes, with that input in place of each.
  void assume_transform(Real size, int64_t terms);

  Bounded total() const;
  // Whether a port scales each term or the total. A mean has the factor 1 / count.
  Bounded times(Real factor) const;

 private:
  void take(Real value, Real low, Real high);
  void take_unbounded(const Bounded& term);
  bool is_exact_by_construction(Real factor) const;
  Bounded unbounded_result(Real factor) const;

  const Arithmetic* arithmetic_;
  // A smaller operand may be lost: flushed, or rounded away by a narrow multiplier.
  Real smallest_safe_operand_;
  Real value_ = 0;
  // The least and the most that the terms can add up to, without rounding, and their magnitudes.
  Real low_ = 0;
  Real high_ = 0;
  Real size_ = 0;
  Real largest_operand_ = 0;
  // Every term is a whole multiple of this.
  Real quantum_ = kInfinity;
  int64_t terms_ = 0;
  bool has_products_ = false;
  bool has_bias_ = false;
  bool transformed_ = false;
  bool may_be_negative_ = false;
  bool may_be_positive_ = false;
  // The sum of the terms that are surely infinite or NaN, and whether one only may be.
  Real unbounded_ = 0;
  bool in_doubt_ = false;
};

}  // namespace opcert
