#pragma once

#include <cstddef>

#include "device/kernels/host/host_kernel.h"

namespace npu {

// A place among elements of any one size. Only the innermost loops need their type.
struct Cursor {
  std::byte* address = nullptr;
  int64_t element_size = 0;

  Cursor() = default;
  Cursor(void* first, DataType type)
      : address(static_cast<std::byte*>(first)), element_size(static_cast<int64_t>(element_bytes(type))) {}
  explicit Cursor(const Tensor& tensor) : Cursor(tensor.memory.get(), tensor.type) {}

  bool operator==(const Cursor&) const = default;
  explicit operator bool() const { return address != nullptr; }
  // Null stays null.
  Cursor operator+(int64_t count) const {
    Cursor moved = *this;
    if (address != nullptr) moved.address += count * element_size;
    return moved;
  }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(address);
  }
};

// Steps are in elements.
struct MatrixView {
  Cursor first;
  int64_t row_step = 0;
  int64_t column_step = 1;

  bool operator==(const MatrixView&) const = default;
  MatrixView from(int64_t row, int64_t column) const {
    return {first + (row * row_step + column * column_step), row_step, column_step};
  }
};

// As with_real_type(), for the types of products. Integers wrap, which gives the same bits for either sign.
template <class Action>
auto with_product_type(DataType type, const Action& action) {
  if (!kWideIntegers.has(type)) return with_real_type(type, action);
  return element_bytes(type) == 4 ? action(uint32_t{}) : action(uint64_t{});
}

// Memory that starts on a cache line. Its contents are undefined.
Memory allocate_scratch(DataType type, int64_t count);

// The columns of the target are adjacent.
void copy_matrix(const MatrixView& source, const MatrixView& target, int64_t rows, int64_t columns);

}  // namespace npu
