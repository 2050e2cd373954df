#include "conformance/cases/common/containers.h"

namespace opcert {

Value any_sequence(Draft& draft, ElementType type, int64_t length) {
  Value sequence(ValueKind::sequence, type);
  const int64_t rank = draft.one_in("ranks differ", 3) ? -1 : draft.between("item rank", 1, 3);
  for (int64_t i = 0; i < length; ++i) {
    const Shape shape = rank < 0 ? draft.shape(0, 2) : draft.shape(rank, rank);
    sequence.items.emplace_back(draft.varied("item", type, shape));
  }
  return sequence;
}

Value any_value(Draft& draft, const CellType& type, bool present) {
  if (type.optional) {
    Value optional(ValueKind::optional, type.element);
    if (present || !draft.one_in("optional is empty", 4)) {
      optional.items.push_back(any_value(draft, {type.element, type.sequence}));
    } else {
      optional.lacks_sequence = type.sequence;
    }
    return optional;
  }
  if (type.sequence) return any_sequence(draft, type.element, draft.pick("length", {1, 2, 3, 0, 2, 1}));
  return draft.distinct(type.element, draft.shape(0, 4));
}

void give_value(Draft& draft, Value value) {
  if (value.kind == ValueKind::tensor) {
    draft.input(std::move(value.tensor));
  } else {
    draft.run_time_input(std::move(value));
  }
}

}  // namespace opcert
