#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "reference/values/tensor.h"

namespace opcert {

enum class ValueKind { tensor, sequence, optional };

// What flows along an edge of a graph, over either plain tensors or expected ones.
template <class TensorType>
struct BasicValue {
  ValueKind kind = ValueKind::tensor;
  // Of the tensors in it. An empty sequence or optional may not know.
  ElementType element_type = ElementType::undefined;
  TensorType tensor;
  // A sequence's tensors, or the zero or one value of an optional.
  std::vector<BasicValue> items;
  // Whether an empty optional would hold a sequence.
  bool lacks_sequence = false;

  BasicValue() = default;
  BasicValue(TensorType value) : element_type(value.type()), tensor(std::move(value)) {}
  BasicValue(ValueKind container, ElementType type, std::vector<BasicValue> contents = {})
      : kind(container), element_type(type), items(std::move(contents)) {}

  // The same structure, with convert(tensor) in place of each tensor.
  template <class Convert>
  auto map(const Convert& convert) const -> BasicValue<std::decay_t<decltype(convert(tensor))>> {
    if (kind == ValueKind::tensor) return convert(tensor);
    decltype(map(convert)) result(kind, element_type);
    result.lacks_sequence = lacks_sequence;
    for (const BasicValue& item : items) result.items.push_back(item.map(convert));
    return result;
  }
};

// Calls visit(tensor) for each tensor in a value.
template <class AnyValue, class Visit>
void for_each_tensor(AnyValue& value, const Visit& visit) {
  if (value.kind == ValueKind::tensor) visit(value.tensor);
  for (auto& item : value.items) for_each_tensor(item, visit);
}

using Value = BasicValue<Tensor>;
using Values = std::vector<Value>;

}  // namespace opcert
