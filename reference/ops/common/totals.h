#pragma once

#include <optional>

#include "reference/accuracy/sum.h"
#include "reference/engine/operator.h"

// Running sums and products of floats or integers, bounded for any order of their operands.
namespace opcert {

// How a port computes in one type. It has to outlive what is built on it.
struct NumberSystem {
  NumberSystem(const Node& node, ElementType element_type) : type(element_type) {
    if (is_float(type)) floats = node.arithmetic(type);
  }

  // One step of a formula. For integers it is exact, whether or not the type holds the result.
  Bounded multiply(const Bounded& a, const Bounded& b) const;

  ElementType type;
  // Empty for integers and bool.
  std::optional<Arithmetic> floats;
};

// The least that the size of `x` may be, and the most.
Bounded magnitudes_of(const Bounded& x);

// Integers are exact, and open if some order overflows.
class Total {
 public:
  explicit Total(const NumberSystem& system);

  void add(const Bounded& term);
  void add_product(const Bounded& a, const Bounded& b);
  Bounded result() const;

 private:
  const NumberSystem* system_;
  std::optional<Sum> floats_;
  Bounded integer_;
  Real negatives_ = 0;
  Real positives_ = 0;
};

class Product {
 public:
  explicit Product(const NumberSystem& system) : system_(&system) {}

  void multiply(const Bounded& factor);
  Bounded result() const;

 private:
  Bounded unrounded() const;
  Bounded rounded(const Arithmetic& arithmetic) const;

  const NumberSystem* system_;
  Real value_ = 1;
  // Of the finite factors: the range of the product's size, and the sizes between which every partial product
  // lies unless it is zero.
  Real least_ = 1;
  Real most_ = 1;
  Real smallest_partial_ = 1;
  Real largest_partial_ = 1;
  // The product of the significands, each as an odd whole number. No partial product has more digits.
  Real digits_ = 1;
  int64_t roundings_ = 0;
  bool sign_in_doubt_ = false;
  bool has_infinity_ = false;
  bool has_nan_ = false;
  bool in_doubt_ = false;
};

}  // namespace opcert
