#pragma once

#include "device/runtime/op.h"

// Ops that give a copy of a tensor with some of its elements updated. The updates of one element are applied
// in the order in which they are listed.
namespace npu {

// All but `none` take float, double, int64 and uint64; `add` and `mul` take complex numbers too.
enum class ScatterReduction { none, add, mul, max, min };

// Inputs: data, indices, updates.
struct ScatterElements {
  int64_t axis = 0;
  ScatterReduction reduction{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, indices, updates.
struct ScatterND {
  ScatterReduction reduction{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: the cache, the update, and optionally where on `axis` each batch entry's update starts.
struct TensorScatter {
  int64_t axis = -2;
  bool is_circular = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct ScatterArguments {
  static constexpr std::string_view kKernel = "Scatter";
  ScatterReduction reduction;
  Tensor positions;  // Of rows of the output, and in range.
  Tensor updates;    // [number of positions, width]
  Tensor output;     // Holds the data already.
};

struct CachePositionsArguments {
  static constexpr std::string_view kKernel = "CachePositions";
  int64_t cache_length;
  bool is_circular;
  Tensor write_indices;  // [batches]
  Tensor positions;      // [batches, heads, length of the update]
};

}  // namespace npu
