#pragma once

#include <random>

#include "reference/engine/operator.h"

// Making random draws, and judging those of a port.
namespace opcert {

// The reference's own draws: the same for one seed on every machine.
class SeededUniform {
 public:
  explicit SeededUniform(const Node& node);
  // Uniform on (0, 1).
  double operator()() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

 private:
  std::mt19937_64 engine_;
};

// Where a drawn value lies in its distribution: the probabilities of a smaller value, and of one that is no
// larger. The default says nothing, as for an element that can have one value only.
struct Quantile {
  double below = 0;
  double through = 1;
};

// Of a draw that is true with this probability.
inline Quantile quantile_of_trial(bool outcome, double probability) {
  return outcome ? Quantile{1 - probability, 1} : Quantile{0, 1 - probability};
}

// The relative precision with which a port may draw for this type. Floats will do for a double.
double drawing_precision(ElementType type);

// Objects if the draws are not independent, or not distributed as they should be. `slack` is how far
// rounding may move a cumulative probability. A right port meets an objection less than once in 10^12.
std::optional<Objection> inspect_draws(const std::vector<Quantile>& draws, const Shape& shape, double slack);

// Whether inspect_draws() would notice a wrong mean or scale.
bool are_enough_draws(int64_t count, double slack);

}  // namespace opcert
