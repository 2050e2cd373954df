#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

// Rotates pairs of each head's features. Inputs: X, cosines and sines of one type, and optional positions.
struct RotaryEmbedding {
  // An input of rank 3 needs it.
  std::optional<int64_t> heads;
  // How many of a head's first features are rotated. 0 means all.
  int64_t rotated_size = 0;
  // Whether a pair is two neighbours. Otherwise it has one feature from each half.
  bool interleaved = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
