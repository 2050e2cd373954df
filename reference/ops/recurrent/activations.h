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
  // A parameter is missing and has no default, so that any result will do.
  bool open = false;

  Number operator()(const Number& x) const {
    const Number y = apply(x, alpha, beta);
    return open ? Number(y.arithmetic(), Bounded::anything(y.value())) : y;
  }
};

std::span<const GateFunction> all_gate_functions();

// The node's `activations` with their parameters, or else `defaults` for each direction.
std::vector<GateFunction> gate_functions_of(const Node& node, const std::vector<std::string>& defaults,
                                            int64_t directions);

}  // namespace opcert
