#include "reference/ops/common/axes.h"

#include "reference/values/errors.h"

namespace opcert {

int64_t normalize_axis(int64_t axis, int64_t rank) {
  require(-rank <= axis && axis < rank, "axis {} is outside a tensor of rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

std::vector<int64_t> integer_list(const Tensor& tensor, std::string_view name) {
  require(tensor.rank() == 1, "input '{}' must be 1-D, not {}", name, to_text(tensor.shape()));
  return tensor.integers();
}

Expected slice(const Expected& data, int64_t axis, Range range) {
  Shape shape = data.shape();
  shape[axis] = range.length;
  Expected result(data.type(), shape);
  Index source;
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    source = index;
    source[axis] += range.start;
    result.copy(offset, data, offset_of(source, data.shape()));
  });
  return result;
}

Expected drop_axis(const Expected& data, int64_t axis) {
  Shape shape = data.shape();
  shape.erase(shape.begin() + axis);
  return data.reshaped(shape);
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  Shape shape(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t x = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t y = back <= b.size() ? b[b.size() - back] : 1;
    require(x == y || x == 1 || y == 1, "shapes {} and {} cannot be broadcast together", to_text(a),
            to_text(b));
    shape[shape.size() - back] = x == 1 ? y : x;
  }
  return shape;
}

int64_t broadcast_offset(const Index& index, const Shape& shape) {
  const size_t missing = index.size() - shape.size();
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : index[missing + axis]);
  }
  return offset;
}

}  // namespace opcert
