#pragma once

#include <vector>

#include "reference/accuracy/bounded.h"
#include "reference/accuracy/profile.h"

namespace opcert {

// Arithmetic on one floating type as a port declares it. Each operation takes bounded operands and gives
// the true result with all that such a port may return for it.
class Arithmetic {
 public:
  Arithmetic(const Profile& profile, ElementType type);

  ElementType type() const { return type_; }
  bool is_half() const { return bits_of(type_) <= 16; }
  const FloatFormat& format() const { return *format_; }
  const FloatFormat& accumulator() const { return *accumulator_; }
  const FloatFormat& multiplier_inputs() const { return *multiplier_inputs_; }
  // As declared, or else `undeclared`.
  const FloatFormat& coordinates(ElementType undeclared = ElementType::float32) const;
  bool may_flush() const { return may_flush_; }
  bool truncates() const { return truncates_; }
  bool transforms_convolutions() const { return transforms_convolutions_; }
  Grade grade() const { return grade_; }

  // The same port when it computes in another type, as for a `stash_type`.
  Arithmetic in(ElementType type) const { return {*profile_, type}; }

  Bounded convert(const Bounded& a) const;
  Bounded add(const Bounded& a, const Bounded& b) const;
  Bounded subtract(const Bounded& a, const Bounded& b) const { return add(a, b.negated()); }
  Bounded multiply(const Bounded& a, const Bounded& b) const;
  Bounded divide(const Bounded& a, const Bounded& b) const;

  // A result whose error is already bounded: adds what flushing and saturating may do to it.
  Bounded finish(Bounded result) const;

  // What a stored operand may turn into by being flushed; usually nothing.
  std::vector<Bounded> flushed(const Bounded& operand) const;

  // The error of a result that OpenCL holds to this many ULPs in double, float and float16. For bfloat16 it
  // is the interval of float, rounded outwards.
  Real opencl_error(Real result, Real double_ulps, Real float_ulps, Real half_ulps) const;

 private:
  Real rounding_error(Real result) const;
  Real division_error(Real quotient) const;

  const Profile* profile_;
  ElementType type_;
  const FloatFormat* format_;
  const FloatFormat* accumulator_;
  const FloatFormat* multiplier_inputs_;
  const FloatFormat* coordinates_ = nullptr;
  bool may_flush_;
  bool truncates_;
  bool transforms_convolutions_;
  Grade grade_;
};

}  // namespace opcert
