#include "device/runtime/op.h"

namespace npu {

const Tensor& Operands::operator[](size_t i) const {
  const auto* tensor = std::get_if<Tensor>(&value(i));
  check(tensor != nullptr, "operand {} is not a tensor", i);
  return *tensor;
}

const Sequence& Operands::sequence(size_t i) const {
  const auto* items = std::get_if<Sequence>(&value(i));
  check(items != nullptr, "operand {} is not a sequence", i);
  return *items;
}

std::vector<Tensor> Operands::tensors() const {
  std::vector<Tensor> all;
  all.reserve(size());
  for (size_t i = 0; i < size(); ++i) all.push_back((*this)[i]);
  return all;
}

}  // namespace npu
