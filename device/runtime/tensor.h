#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "device/runtime/data_type.h"

namespace npu {

using Dims = std::vector<int64_t>;

// Refuses a negative dimension, and a product that overflows.
int64_t volume(std::span<const int64_t> dims);
std::string dims_text(std::span<const int64_t> dims);
size_t byte_size(DataType type, std::span<const int64_t> dims);

// Counts a negative axis from the back, and refuses one that is out of range.
int64_t resolve_axis(std::string_view attribute, int64_t axis, int64_t rank);

// NC1HWC0 stores [N, C, H, W] as [N, ceil(C / C0), H, W, C0], with zeros in the spare lanes.
enum class Format { ND, NLC, NCHW, NHWC, NC1HWC0 };

std::string_view format_name(Format format);
inline int64_t lanes_per_block(DataType type) { return element_bytes(type) == 1 ? 32 : 16; }

struct Layout {
  Dims dims;
  Format format = Format::ND;

  bool operator==(const Layout&) const = default;
};

// Device memory. Only a back end's kernels may dereference it.
using Memory = std::shared_ptr<void>;

// The elements of a string tensor are handles to text that the program's inputs or constants own.
struct Tensor {
  DataType type = OPCERT_UNDEFINED;
  // The tensor as the model sees it, and as it lies in memory.
  Layout original;
  Layout storage;
  Memory memory;

  const Dims& dims() const { return original.dims; }
  int64_t rank() const { return std::ssize(original.dims); }
  int64_t size() const { return volume(original.dims); }
  size_t stored_bytes() const { return byte_size(type, storage.dims); }

  // The same memory under another layout with as many elements. Refuses a tensor that was laid out anew.
  Tensor view(const Layout& layout) const;
};

using Sequence = std::vector<Tensor>;
// std::monostate is an omitted optional input.
using Value = std::variant<std::monostate, Tensor, Sequence>;

}  // namespace npu
