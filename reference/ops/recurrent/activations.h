#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/accuracy/number.h"
#include "reference/engine/operator.h"

namespace opcert {

// One of the functions that RNN, GRU and LSTM may name.
struct GateFunction {
  std::string_view name;
  Number (*apply)(const Number& x, Real alpha, Real beta);
  // It takes none, alpha, or alpha and beta.
  int parameters = 0;
  // Those of the ONNX operator of its name. NaN if there is no such operator.
  Real alpha = kNaN;
  Real beta = kNaN;
  // The text lets a port go without it.
  bool optional = true;

  Number operator()(const Number& x) const { return apply(x, alpha, beta); }
};

std::span<const GateFunction> all_gate_functions();

// The node's `activations` with their parameters, or else `defaults` for each direction.
std::vector<GateFunction> gate_functions_of(const Node& node, const std::vector<std::string>& defaults,
                                            int64_t directions);

}  // namespace opcert
