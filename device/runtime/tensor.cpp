#include "device/runtime/tensor.h"

#include <fmt/ranges.h>

#include <array>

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
    } else if (dim < 0 || dim > kLimit / product) {
      refuse(OPCERT_INVALID, "shape {} is negative or too large", dims_text(dims));
    } else {
      product *= dim;
    }
  }
  return has_zero ? 0 : product;
}

std::string dims_text(std::span<const int64_t> dims) { return fmt::format("[{}]", fmt::join(dims, ",")); }

size_t byte_size(DataType type, std::span<const int64_t> dims) {
  return (static_cast<size_t>(volume(dims)) * opcert_element_bits(type) + 7) / 8;
}

int64_t resolve_axis(std::string_view attribute, int64_t axis, int64_t rank) {
  check(axis >= -rank && axis < rank, "attribute '{}': axis {} is out of range for rank {}", attribute, axis,
        rank);
  return axis >= 0 ? axis : rank + axis;
}

std::string_view format_name(Format format) {
  constexpr std::array<std::string_view, 5> kNames{"ND", "NLC", "NCHW", "NHWC", "NC1HWC0"};
  return kNames.at(static_cast<size_t>(format));
}

Tensor Tensor::view(const Layout& layout) const {
  if (storage != original)
    refuse(OPCERT_ERROR, "a tensor stored as {} has no views", format_name(storage.format));
  check(volume(layout.dims) == size(), "{} cannot be viewed as {}", dims_text(dims()),
        dims_text(layout.dims));
  return {type, layout, layout, memory};
}

}  // namespace npu
