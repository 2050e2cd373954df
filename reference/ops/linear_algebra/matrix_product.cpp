#include "reference/ops/linear_algebra/matrix_product.h"

#include "reference/ops/common/axes.h"
#include "reference/values/errors.h"

namespace opcert::linear_algebra {

MatrixProduct::MatrixProduct(Shape a, Shape b) {
  require(!a.empty() && !b.empty(), "a matrix product takes no scalars");
  const bool has_rows = a.size() > 1;
  const bool has_columns = b.size() > 1;
  if (!has_rows) a.insert(a.begin(), 1);
  if (!has_columns) b.push_back(1);
  rows_ = a[a.size() - 2];
  depth_ = a.back();
  columns_ = b.back();
  require(b[b.size() - 2] == depth_, "rows of length {} cannot multiply columns of length {}", depth_,
          b[b.size() - 2]);
  a_batches_.assign(a.begin(), a.end() - 2);
  b_batches_.assign(b.begin(), b.end() - 2);
  shape_ = batches_ = broadcast_shape(a_batches_, b_batches_);
  if (has_rows) shape_.push_back(rows_);
  if (has_columns) shape_.push_back(columns_);
  check_work(static_cast<Real>(element_count(shape_)) * depth_);
}

void MatrixProduct::for_each_dot(const std::function<void(const Dot&)>& visit) const {
  if (element_count(shape_) == 0) return;
  int64_t offset = 0;
  for_each_index(batches_, [&](const Index& batch, int64_t) {
    const int64_t first_row = broadcast_offset(batch, a_batches_) * rows_;
    const int64_t first_column = broadcast_offset(batch, b_batches_) * columns_;
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t column = 0; column < columns_; ++column)
        visit({offset++, first_row + row, first_column + column, first_column * depth_ + column});
    }
  });
}

}  // namespace opcert::linear_algebra
