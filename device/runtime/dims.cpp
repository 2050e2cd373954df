#include "device/runtime/dims.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "device/runtime/refusal.h"

namespace npu {

int64_t volume(std::span<const int64_t> dims) {
  // Low enough that a size in bits cannot overflow either.
  constexpr int64_t kLimit = int64_t{1} << 55;
  int64_t product = 1;
  bool has_zero = false;
  for (const int64_t dim : dims) {
    if (dim == 0) {
      has_zero = true;
    } else if (dim < 0 || __builtin_mul_overflow(product, dim, &product) || product > kLimit) {
      refuse(OPCERT_INVALID, "shape {} is negative or too large", dims_text(dims));
    }
  }
  return has_zero ? 0 : product;
}

int64_t volume(std::span<const int64_t> dims, int64_t first, int64_t last) {
  return volume(dims.subspan(first, last - first));
}

std::string dims_text(std::span<const int64_t> dims) { return fmt::format("[{}]", fmt::join(dims, ",")); }

Dims dense_steps(const Dims& dims) {
  Dims steps(dims.size());
  int64_t step = 1;
  for (size_t axis = dims.size(); axis-- > 0; step *= dims[axis]) steps[axis] = step;
  return steps;
}

int64_t resolve_axis(std::string_view name, int64_t axis, int64_t rank) {
  check(axis >= -rank && axis < rank, "'{}': axis {} is out of range for rank {}", name, axis, rank);
  return axis >= 0 ? axis : rank + axis;
}

Dims resolve_axes(std::string_view name, const Dims& axes, int64_t rank) {
  Dims resolved;
  std::vector<bool> named(rank);
  for (const int64_t axis : axes) {
    resolved.push_back(resolve_axis(name, axis, rank));
    check(!named[resolved.back()], "'{}' names axis {} twice", name, resolved.back());
    named[resolved.back()] = true;
  }
  return resolved;
}

Dims axis_range(int64_t first, int64_t last) {
  Dims axes(std::max<int64_t>(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Dims with_axis(Dims dims, int64_t axis, int64_t length) {
  dims.insert(dims.begin() + axis, length);
  return dims;
}

Dims without_axis(Dims dims, int64_t axis) {
  dims.erase(dims.begin() + axis);
  return dims;
}

void expect_same_dims(const Dims& a, const Dims& b) {
  if (a != b)
    refuse(OPCERT_INVALID, "{} and {} differ, and there is no broadcasting", dims_text(a), dims_text(b));
}

Dims broadcast_dims(const Dims& a, const Dims& b) {
  Dims dims = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  auto dim = dims.end() - std::ssize(shorter);
  for (const int64_t other : shorter) {
    if (*dim == 1) *dim = other;
    if (other != 1 && other != *dim)
      refuse(OPCERT_INVALID, "{} and {} do not broadcast", dims_text(a), dims_text(b));
    ++dim;
  }
  return dims;
}

bool broadcasts_to(const Dims& from, const Dims& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t dim, int64_t wanted) { return dim == 1 || dim == wanted; });
}

Dims broadcast_steps(const Dims& from, const Dims& to) {
  if (!broadcasts_to(from, to))
    refuse(OPCERT_INVALID, "{} does not broadcast to {}", dims_text(from), dims_text(to));
  Dims steps = dense_steps(from);
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) steps[axis] = 0;
  }
  steps.insert(steps.begin(), to.size() - from.size(), 0);
  return steps;
}

}  // namespace npu
