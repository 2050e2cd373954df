#include "conformance/cases/common/summands.h"

namespace opcert {

int64_t affordable_terms(ElementType type) {
  return type == ElementType::bfloat16 ? 5 : type == ElementType::float16 ? 24 : 4096;
}

Tensor thinned_out(Draft& draft, Tensor tensor, int64_t kept, int64_t of) {
  if (kept >= of) return tensor;
  Random random = draft.random("zeros");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (random.between(1, of) > kept) tensor.set_real(i, 0);
  }
  return tensor;
}

Tensor on_a_grid(Draft& draft, std::string_view label, const Shape& shape, int64_t steps, Real step) {
  Tensor tensor(draft.type(), shape);
  Random random = draft.random(label);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, random.between(-steps, steps) * step);
  return tensor;
}

}  // namespace opcert
