#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Arithmetic on shapes. Whatever cannot be done is refused as invalid.
namespace npu {

using Dims = std::vector<int64_t>;

// Refuses a negative dimension, and a product that overflows.
int64_t volume(std::span<const int64_t> dims);
// Of the axes from `first` up to, and not including, `last`.
int64_t volume(std::span<const int64_t> dims, int64_t first, int64_t last);

// A dense tensor seen as [outer, length, inner], for a kernel that works along the middle axis.
struct AxisSplit {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

// The middle is made of the axes from `first` up to, and not including, `last`.
inline AxisSplit split_at_axes(const Dims& dims, int64_t first, int64_t last) {
  return {volume(dims, 0, first), volume(dims, first, last), volume(dims, last, std::ssize(dims))};
}

std::string dims_text(std::span<const int64_t> dims);

// The step of each axis of a dense tensor, in elements.
Dims dense_steps(const Dims& dims);

// Counts a negative axis from the back. `name` is the attribute or input that gave it.
int64_t resolve_axis(std::string_view name, int64_t axis, int64_t rank);
// The same for each, in their order. An axis may be named once.
Dims resolve_axes(std::string_view name, const Dims& axes, int64_t rank);
// From `first` up to, and not including, `last`.
Dims axis_range(int64_t first, int64_t last);

Dims with_axis(Dims dims, int64_t axis, int64_t length);
Dims without_axis(Dims dims, int64_t axis);

// For the operands of an op that does not broadcast.
void expect_same_dims(const Dims& a, const Dims& b);
// The shape to which both broadcast.
Dims broadcast_dims(const Dims& a, const Dims& b);
bool broadcasts_to(const Dims& from, const Dims& to);
// For each axis of `to`, the step of a dense tensor that is broadcast to it: 0 where it repeats.
Dims broadcast_steps(const Dims& from, const Dims& to);

// For a length that is not negative and a positive divisor.
inline int64_t divide_up(int64_t length, int64_t divisor) {
  return length / divisor + (length % divisor != 0 ? 1 : 0);
}

inline int64_t round_up(int64_t length, int64_t unit) { return divide_up(length, unit) * unit; }

}  // namespace npu
