#pragma once

#include <optional>

#include "device/runtime/op.h"

// Ops that reorder or repeat elements.
namespace npu {

struct Transpose {
  // Without one, the axes are reversed.
  std::optional<Dims> permutation;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct DepthToSpace {
  int64_t block = 1;
  // Whether the cells of a block are neighbouring channels, as in mode CRD.
  bool cells_are_adjacent = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct SpaceToDepth {
  int64_t block = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and the length of each sequence. Of the first two axes, one is time and the other the batch.
struct ReverseSequence {
  int64_t time_axis = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, shape.
struct Expand {
  std::string describe() const { return "Expand"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, repeats.
struct Tile {
  std::string describe() const { return "Tile"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
