#pragma once

#include <vector>

#include "device/cuda/backend/stream.h"
#include "device/runtime/refusal.h"

// What is needed to turn a launcher's arguments into a kernel's.
namespace npu::cuda {

template <class T>
T* address_of(const Tensor& tensor) {
  return static_cast<T*>(tensor.memory.get());
}

template <class T>
int64_t packs_for(int64_t elements) {
  return divide_up(elements, kLanesOf<T>);
}

// Calls `action` with a zero of the word of that size.
template <class Action>
void with_word(size_t bytes, const Action& action) {
  if (bytes == 1) return action(uint8_t{});
  if (bytes == 2) return action(uint16_t{});
  if (bytes == 4) return action(uint32_t{});
  if (bytes == 8) return action(uint64_t{});
  action(Word128{});
}

template <class Action>
void with_float(DataType type, const Action& action) {
  if (type == OPCERT_FLOAT16) return action(Float16{});
  if (type == OPCERT_BFLOAT16) return action(Bfloat16{});
  if (type == OPCERT_FLOAT) return action(float{});
  if (type == OPCERT_DOUBLE) return action(double{});
  refuse_type(type);
}

struct Stride {
  int64_t length;
  int64_t step;
};

// From axes that are innermost first. Those that carry on from the one before become one.
StridedWalk strided_walk(const std::vector<Stride>& strides);

// Refuses to add an axis to a walk that is full.
void expect_room_for_axis(int rank);

}  // namespace npu::cuda
