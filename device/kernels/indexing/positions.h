#pragma once

#include "device/runtime/op.h"

// Every way of indexing becomes int64 positions in the data, seen as a list of rows or of elements. One
// gather and one scatter then do the moving. The kernels refuse an index that is out of range.
namespace npu {

// For indices that each replace their own coordinate on `axis`. The result has their shape, and counts
// elements.
Tensor launch_element_positions(Executor& executor, const Dims& data, const Tensor& indices, int64_t axis);

// For indices whose last axis holds coordinates on the axes after the batch axes. The result has their shape
// less that axis, and counts the rows that are made of the data's remaining axes.
Tensor launch_tuple_positions(Executor& executor, const Dims& data, const Tensor& indices,
                              int64_t batch_dims);

// The inverse: from a list of positions of elements to their coordinates, [rank, number of positions].
Tensor launch_coordinates(Executor& executor, const Dims& data, const Tensor& positions);

struct ElementPositionsArguments {
  static constexpr std::string_view kKernel = "ElementPositions";
  Dims data;
  int64_t axis;
  Tensor indices;
  Tensor positions;
};

struct TuplePositionsArguments {
  static constexpr std::string_view kKernel = "TuplePositions";
  Dims lengths;      // Of the axes that a tuple names.
  Tensor indices;    // int64 [batches, tuples, number of lengths]
  Tensor positions;  // [batches, tuples]
};

struct CoordinatesArguments {
  static constexpr std::string_view kKernel = "Coordinates";
  Dims data;
  Tensor positions;
  Tensor coordinates;
};

}  // namespace npu
