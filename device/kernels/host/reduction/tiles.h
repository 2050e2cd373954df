#pragma once

#include <algorithm>
#include <vector>

#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/host_kernel.h"

// How a kernel that computes in `T` reads and writes tensors of other types. One that has the type is used in
// place. Each thread needs its own readers and writers.
namespace npu {

// A few tiles of this many elements fit the first-level cache.
inline constexpr int64_t kAxisTileLength = 1024;

template <class T>
inline constexpr DataType kAccumulatorType = std::is_same_v<T, float>    ? OPCERT_FLOAT
                                             : std::is_same_v<T, double> ? OPCERT_DOUBLE
                                             : std::is_signed_v<T>       ? OPCERT_INT64
                                                                         : OPCERT_UINT64;

template <class Action>
void with_accumulator_type(DataType type, const Action& action) {
  if (type == OPCERT_INT64) return action(int64_t{});
  if (type == OPCERT_UINT64) return action(uint64_t{});
  with_real_type(type, action);
}

template <class T>
class AxisTileReader {
 public:
  explicit AxisTileReader(const Tensor& tensor, int64_t capacity = kAxisTileLength)
      : bytes_(elements<char>(tensor)), element_size_(element_bytes(tensor.type)) {
    if (tensor.type == kAccumulatorType<T>) return;
    convert_ = row_converter(tensor.type, kAccumulatorType<T>);
    tile_.resize(capacity);
  }

  bool converts() const { return convert_ != nullptr; }
  const char* stored(int64_t first) const { return bytes_ + first * element_size_; }

  // The result lasts until the next call.
  const T* read(int64_t first, int64_t count) {
    if (!converts() || count == 0) return reinterpret_cast<const T*>(stored(first));
    convert_(stored(first), tile_.data(), count);
    return tile_.data();
  }

 private:
  const char* bytes_;
  size_t element_size_;
  RowConverter convert_ = nullptr;
  std::vector<T> tile_;
};

template <class T>
class AxisTileWriter {
 public:
  explicit AxisTileWriter(const Tensor& tensor, int64_t capacity = kAxisTileLength)
      : bytes_(elements<char>(tensor)), element_size_(element_bytes(tensor.type)) {
    if (tensor.type == kAccumulatorType<T>) return;
    convert_ = row_converter(kAccumulatorType<T>, tensor.type);
    tile_.resize(capacity);
  }

  // Where to work out the elements from `first` on, before commit() is called for them.
  T* tile(int64_t first) { return convert_ == nullptr ? static_cast<T*>(stored(first)) : tile_.data(); }
  void commit(int64_t first, int64_t count) {
    if (convert_ != nullptr) convert_(tile_.data(), stored(first), count);
  }

 private:
  void* stored(int64_t first) const { return bytes_ + first * element_size_; }

  char* bytes_;
  size_t element_size_;
  RowConverter convert_ = nullptr;
  std::vector<T> tile_;
};

// Cuts [outer, length, inner] into pieces of work that span the middle axis and at most a tile of the last.
class ColumnStrips {
 public:
  struct Strip {
    // Of its first element, in the tensor and in one whose middle axis is reduced.
    int64_t offset;
    int64_t reduced_offset;
    int64_t width;
  };

  explicit ColumnStrips(const AxisSplit& split)
      : split_(split), per_slab_(divide_up(split.inner, kAxisTileLength)) {}

  int64_t count() const { return split_.outer * per_slab_; }
  int64_t elements_in_each() const { return split_.length * std::min(split_.inner, kAxisTileLength); }

  Strip operator[](int64_t i) const {
    const int64_t slab = i / per_slab_;
    const int64_t column = i % per_slab_ * kAxisTileLength;
    return {slab * split_.length * split_.inner + column, slab * split_.inner + column,
            std::min(split_.inner - column, kAxisTileLength)};
  }

 private:
  AxisSplit split_;
  int64_t per_slab_;
};

}  // namespace npu
