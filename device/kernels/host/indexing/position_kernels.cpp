#include <algorithm>
#include <utility>

#include "device/kernels/host/indexing/index_values.h"
#include "device/kernels/indexing/positions.h"

namespace npu {
namespace {

// Counts through the rows of a shape, and keeps the sum of each coordinate times its step.
class RowOdometer {
 public:
  RowOdometer(const Dims& dims, const Dims& steps, int64_t row)
      : dims_(dims), steps_(steps), coordinates_(dims.size() - 1) {
    for (size_t axis = coordinates_.size(); axis-- > 0; row /= dims[axis]) {
      coordinates_[axis] = row % dims[axis];
      offset_ += coordinates_[axis] * steps[axis];
    }
  }

  int64_t offset() const { return offset_; }

  void advance() {
    for (size_t axis = coordinates_.size(); axis-- > 0;) {
      offset_ += steps_[axis];
      if (++coordinates_[axis] < dims_[axis]) return;
      offset_ -= dims_[axis] * steps_[axis];
      coordinates_[axis] = 0;
    }
  }

 private:
  const Dims& dims_;
  const Dims& steps_;
  Dims coordinates_;
  int64_t offset_ = 0;
};

void element_positions(const ElementPositionsArguments& args, Threads& threads) {
  Dims steps = dense_steps(args.data);
  const int64_t index_step = std::exchange(steps[args.axis], 0);
  threads.for_ranges(args.indices.size() / args.indices.dim(-1), args.indices.dim(-1),
                     [&](int64_t begin, int64_t end) {
                       const int64_t width = args.indices.dim(-1);
                       const int64_t length = args.data[args.axis];
                       const int64_t column_step = steps.back();
                       auto* positions = elements<int64_t>(args.positions);
                       RowOdometer rows(args.indices.dims(), steps, begin);
                       with_indices(args.indices, [&](const auto* indices) {
                         for (int64_t row = begin; row < end; ++row, rows.advance()) {
                           int64_t own = rows.offset();
                           for (int64_t i = row * width; i < (row + 1) * width; ++i, own += column_step)
                             positions[i] = own + resolve_index(indices[i], length) * index_step;
                         }
                       });
                     });
}

void tuple_positions(const TuplePositionsArguments& args, Threads& threads) {
  const int64_t tuples = args.positions.dim(1);
  const int64_t named = std::ssize(args.lengths);
  auto* positions = elements<int64_t>(args.positions);
  threads.for_ranges(args.positions.size(), named, [&](int64_t begin, int64_t end) {
    const int64_t* index = elements<int64_t>(args.indices) + begin * named;
    for (int64_t i = begin, batch = begin / tuples; i < end; ++batch) {
      for (const int64_t last = std::min(end, (batch + 1) * tuples); i < last; ++i) {
        int64_t position = batch;
        for (const int64_t length : args.lengths)
          position = position * length + resolve_index(*index++, length);
        positions[i] = position;
      }
    }
  });
}

void coordinates(const CoordinatesArguments& args, Threads& threads) {
  const int64_t count = args.positions.size();
  const int64_t last_axis = std::ssize(args.data) - 1;
  const int64_t width = args.data.back();
  const auto* positions = elements<const int64_t>(args.positions);
  auto* out = elements<int64_t>(args.coordinates);
  threads.for_ranges(count, last_axis + 1, [&](int64_t begin, int64_t end) {
    // Neighbours mostly share a row, whose coordinates need no new divisions.
    Dims of_row(last_axis);
    int64_t row_start = 0;
    for (int64_t i = begin; i < end; ++i) {
      if (positions[i] < row_start || positions[i] >= row_start + width) {
        int64_t row = positions[i] / width;
        row_start = row * width;
        for (int64_t axis = last_axis; axis-- > 0; row /= args.data[axis])
          of_row[axis] = row % args.data[axis];
      }
      for (int64_t axis = 0; axis < last_axis; ++axis) out[axis * count + i] = of_row[axis];
      out[last_axis * count + i] = positions[i] - row_start;
    }
  });
}

const RegisterHostKernel<element_positions> kElementPositions;
const RegisterHostKernel<tuple_positions> kTuplePositions;
const RegisterHostKernel<coordinates> kCoordinates;

}  // namespace
}  // namespace npu
