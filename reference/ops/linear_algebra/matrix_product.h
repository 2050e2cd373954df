#pragma once

#include <functional>

#include "reference/values/shape.h"

namespace opcert::linear_algebra {

// The shapes of numpy's matmul: batches broadcast, and a vector is a row on the left or a column on the
// right.
class MatrixProduct {
 public:
  // One element of the result. Rows and columns are counted through all the batches of their own operand.
  struct Dot {
    int64_t offset;
    int64_t row;
    int64_t column;
    int64_t b_start;
  };

  // Throws InvalidModel if the shapes do not fit.
  MatrixProduct(Shape a, Shape b);

  const Shape& shape() const { return shape_; }
  int64_t depth() const { return depth_; }
  // Where the factors of term `k` lie.
  int64_t in_a(const Dot& dot, int64_t k) const { return dot.row * depth_ + k; }
  int64_t in_b(const Dot& dot, int64_t k) const { return dot.b_start + k * columns_; }

  void for_each_dot(const std::function<void(const Dot&)>& visit) const;

 private:
  Shape a_batches_;
  Shape b_batches_;
  Shape batches_;
  Shape shape_;
  int64_t rows_;
  int64_t depth_;
  int64_t columns_;
};

}  // namespace opcert::linear_algebra
