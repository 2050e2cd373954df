#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "device/kernels/host/indexing/index_values.h"
#include "device/kernels/indexing/scatter.h"

namespace npu {
namespace {

struct Columns {
  int64_t first;
  int64_t count;
};

template <class T>
struct ComplexNumber {
  T real;
  T imaginary;

  ComplexNumber operator+(ComplexNumber other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  ComplexNumber operator*(ComplexNumber other) const {
    return {real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real};
  }
};

void replace_columns(const ScatterArguments& args, Columns columns) {
  const size_t element = element_bytes(args.output.type);
  const size_t row_bytes = args.updates.dim(1) * element;
  const std::span positions(elements<const int64_t>(args.positions), args.updates.dim(0));
  with_block_size(columns.count * element, [&](auto bytes) {
    const char* update = elements<char>(args.updates) + columns.first * element;
    char* out = elements<char>(args.output) + columns.first * element;
    for (size_t i = 0; i < positions.size(); ++i)
      std::memcpy(out + positions[i] * row_bytes, update + i * row_bytes, bytes);
  });
}

template <class T, class Combine>
void combine_columns(const ScatterArguments& args, Columns columns, Combine combine) {
  const int64_t count = args.updates.dim(0);
  const int64_t width = args.updates.dim(1);
  const auto* positions = elements<const int64_t>(args.positions);
  for (int64_t i = 0; i < count; ++i) {
    const T* update = elements<T>(args.updates) + i * width + columns.first;
    T* out = elements<T>(args.output) + positions[i] * width + columns.first;
    for (int64_t j = 0; j < columns.count; ++j) out[j] = combine(out[j], update[j]);
  }
}

template <class T>
void accumulate_columns(const ScatterArguments& args, Columns columns) {
  if (args.reduction == ScatterReduction::add) return combine_columns<T>(args, columns, std::plus<T>());
  combine_columns<T>(args, columns, std::multiplies<T>());
}

// A NaN on either side stays.
template <class T>
void keep_extreme_columns(const ScatterArguments& args, Columns columns) {
  if (args.reduction == ScatterReduction::max)
    return combine_columns<T>(args, columns, [](T a, T b) { return b > a || std::isnan(b) ? b : a; });
  combine_columns<T>(args, columns, [](T a, T b) { return b < a || std::isnan(b) ? b : a; });
}

using ColumnUpdater = void (*)(const ScatterArguments&, Columns);

ColumnUpdater column_updater(ScatterReduction reduction, DataType type) {
  if (reduction == ScatterReduction::none) return replace_columns;
  if (reduction == ScatterReduction::add || reduction == ScatterReduction::mul) {
    if (type == OPCERT_FLOAT) return accumulate_columns<float>;
    if (type == OPCERT_DOUBLE) return accumulate_columns<double>;
    if (type == OPCERT_INT64 || type == OPCERT_UINT64) return accumulate_columns<uint64_t>;
    if (type == OPCERT_COMPLEX64) return accumulate_columns<ComplexNumber<float>>;
    if (type == OPCERT_COMPLEX128) return accumulate_columns<ComplexNumber<double>>;
  } else {
    if (type == OPCERT_FLOAT) return keep_extreme_columns<float>;
    if (type == OPCERT_DOUBLE) return keep_extreme_columns<double>;
    if (type == OPCERT_INT64) return keep_extreme_columns<int64_t>;
    if (type == OPCERT_UINT64) return keep_extreme_columns<uint64_t>;
  }
  refuse_type(type);
}

// Threads share out the columns and not the updates, so that repeated positions neither race nor change
// order.
void scatter(const ScatterArguments& args, Threads& threads) {
  constexpr int64_t kBand = 256;
  const ColumnUpdater update = column_updater(args.reduction, args.output.type);
  const int64_t width = args.updates.dim(1);
  threads.for_ranges(divide_up(width, kBand), args.updates.dim(0) * kBand, [&](int64_t begin, int64_t end) {
    update(args, {begin * kBand, std::min(end * kBand, width) - begin * kBand});
  });
}

void cache_positions(const CachePositionsArguments& args, Threads&) {
  const int64_t heads = args.positions.dim(1);
  const int64_t length = args.positions.dim(2);
  const int64_t capacity = args.cache_length;
  auto* position = elements<int64_t>(args.positions);
  int64_t head_start = 0;
  for (int64_t start : std::span(elements<const int64_t>(args.write_indices), args.positions.dim(0))) {
    check(args.is_circular || (start >= 0 && start <= capacity - length),
          "input 'write_indices': {} steps from {} do not fit a cache of {}", length, start, capacity);
    start = (start % capacity + capacity) % capacity;
    for (int64_t head = 0; head < heads; ++head, head_start += capacity) {
      for (int64_t step = start; step < start + length; ++step)
        *position++ = head_start + (step < capacity ? step : step - capacity);
    }
  }
}

const RegisterHostKernel<scatter> kScatter;
const RegisterHostKernel<cache_positions> kCachePositions;

}  // namespace
}  // namespace npu
