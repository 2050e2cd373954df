#include "device/runtime/tensor.h"

#include <array>

#include "device/runtime/refusal.h"

namespace npu {

size_t byte_size(DataType type, std::span<const int64_t> dims) {
  return static_cast<size_t>(volume(dims)) * element_bytes(type);
}

std::string_view format_name(Format format) {
  constexpr std::array<std::string_view, 5> kFormatNames{"ND", "NLC", "NCHW", "NHWC", "NC1HWC0"};
  return kFormatNames.at(static_cast<size_t>(format));
}

void Tensor::expect_rank(std::string_view name, int64_t wanted) const {
  if (rank() != wanted)
    refuse(OPCERT_INVALID, "input '{}' is {}, but must have rank {}", name, dims_text(dims()), wanted);
}

void Tensor::expect_dims(std::string_view name, const Dims& wanted) const {
  if (dims() != wanted)
    refuse(OPCERT_INVALID, "input '{}' is {}, but must be {}", name, dims_text(dims()), dims_text(wanted));
}

void Tensor::expect_broadcasts_to(std::string_view name, const Dims& wanted) const {
  if (!broadcasts_to(dims(), wanted))
    refuse(OPCERT_INVALID, "input '{}' is {}, which does not broadcast to {}", name, dims_text(dims()),
           dims_text(wanted));
}

void Tensor::expect_channel_axis(std::string_view name) const {
  if (rank() < 2) refuse(OPCERT_INVALID, "input '{}' is {}, but must be [N,C,...]", name, dims_text(dims()));
}

Tensor Tensor::view(const Layout& layout) const {
  if (storage != original)
    refuse(OPCERT_ERROR, "a tensor stored as {} has no views", format_name(storage.format));
  if (volume(layout.dims) != size())
    refuse(OPCERT_INVALID, "{} cannot be viewed as {}", dims_text(dims()), dims_text(layout.dims));
  return {type, layout, layout, memory, packed};
}

Tensor Tensor::rows(int64_t first, int64_t count) const {
  if (rank() == 0 || first < 0 || count < 0 || count > dim(0) - first)
    refuse(OPCERT_INVALID, "{} has no {} rows from {}", dims_text(dims()), count, first);
  Tensor part = view(original);
  part.original.dims[0] = part.storage.dims[0] = count;
  if (memory != nullptr) {
    const size_t skipped = first * byte_size(type, std::span(dims()).subspan(1));
    part.memory = Memory(memory, static_cast<char*>(memory.get()) + skipped);
  }
  return part;
}

}  // namespace npu
