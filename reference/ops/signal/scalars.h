#pragma once

#include <numbers>

#include "reference/engine/operator.h"

namespace opcert::spectral {

inline constexpr Real kTau = 2 * std::numbers::pi_v<Real>;

// An input that holds one number. Other shapes than a scalar's are invalid if the text calls it a scalar.
inline Real single_value(const Node& node, const Inputs& in, size_t i, bool called_scalar) {
  const Tensor& tensor = in.exact(i);
  require(called_scalar ? tensor.rank() == 0 : tensor.size() == 1, "input '{}' must be a scalar, not {}",
          node.schema().inputs[i].name, to_text(tensor.shape()));
  if (tensor.rank() != 0) node.allow_refusal("a single number is usually a scalar");
  return tensor.real(0);
}

// The same for a length, which cannot be negative.
inline int64_t length_value(const Node& node, const Inputs& in, size_t i, bool called_scalar) {
  const auto length = static_cast<int64_t>(single_value(node, in, i, called_scalar));
  require(length >= 0, "input '{}' cannot be negative, but is {}", node.schema().inputs[i].name, length);
  return length;
}

}  // namespace opcert::spectral
