#pragma once

#include <vector>

#include "reference/accuracy/arithmetic.h"
#include "reference/accuracy/expected.h"

namespace opcert {

// A step in a longer formula, so that the formula is written once and its bound follows. The interval covers
// a port that rounds, flushes or overflows at this step, and one that carries more precision through it.
// Where a sum, a product or a quotient by a power of two is representable, it is exact.
//
// Intervals do not know that two operands are the same number: x / (1 + x) is wider than it need be once x is
// in doubt. For the other formulations that ports use, take either().
class Number {
 public:
  // `arithmetic` has to outlive it.
  Number(const Arithmetic& arithmetic, const Bounded& range);
  // A constant or an attribute, which a port may first round to the type.
  Number(const Arithmetic& arithmetic, Real constant);

  const Arithmetic& arithmetic() const { return *arithmetic_; }
  const Bounded& range() const { return range_; }
  operator const Bounded&() const { return range_; }
  Real value() const { return range_.value; }

  // Rounded to the type of another arithmetic, to go on in that.
  Number as(const Arithmetic& other) const { return {other, other.convert(range_)}; }

 private:
  const Arithmetic* arithmetic_;
  Bounded range_;
};

std::vector<Number> numbers_of(const Expected& tensor, const Arithmetic& arithmetic);

Number operator-(const Number& a);
Number operator+(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);
Number operator/(const Number& a, const Number& b);
inline Number operator-(const Number& a, const Number& b) { return a + -b; }

inline Number operator+(const Number& a, Real b) { return a + Number(a.arithmetic(), b); }
inline Number operator-(const Number& a, Real b) { return a - Number(a.arithmetic(), b); }
inline Number operator*(const Number& a, Real b) { return a * Number(a.arithmetic(), b); }
inline Number operator/(const Number& a, Real b) { return a / Number(a.arithmetic(), b); }
inline Number operator+(Real a, const Number& b) { return b + a; }
inline Number operator-(Real a, const Number& b) { return -b + a; }
inline Number operator*(Real a, const Number& b) { return b * a; }
inline Number operator/(Real a, const Number& b) { return Number(b.arithmetic(), a) / b; }

Number abs(const Number& a);
Number square(const Number& a);
// ONNX never says what a NaN does in an ordering, so with one these are open.
Number min(const Number& a, const Number& b);
Number max(const Number& a, const Number& b);

Number sqrt(const Number& a);
Number exp(const Number& a);
Number log(const Number& a);
Number sin(const Number& a);
Number cos(const Number& a);
Number tanh(const Number& a);
Number sigmoid(const Number& a);
Number erf(const Number& a);
Number softplus(const Number& a);
Number pow(const Number& base, const Number& exponent);

// The value of `a`, and all that either accepts.
Number either(const Number& a, const Number& b);

}  // namespace opcert
