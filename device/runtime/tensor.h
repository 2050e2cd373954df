#pragma once

#include <any>
#include <memory>
#include <variant>
#include <vector>

#include "device/runtime/data_type.h"
#include "device/runtime/dims.h"

namespace npu {

// In device memory.
size_t byte_size(DataType type, std::span<const int64_t> dims);

// NC1HWC0 stores [N, C, H, W] as [N, ceil(C / C0), H, W, C0], with zeros in the spare lanes.
enum class Format { ND, NLC, NCHW, NHWC, NC1HWC0 };

std::string_view format_name(Format format);
inline int64_t lanes_per_block(DataType type) { return element_bytes(type) == 1 ? 32 : 16; }

struct Layout {
  Dims dims;
  Format format = Format::ND;

  bool operator==(const Layout&) const = default;
};

// Device memory. Only a back end's kernels may dereference it. It is aligned to its elements and no further.
using Memory = std::shared_ptr<void>;

// Dense and row-major. Once its launcher has returned, only its last reader may write to it again.
// The elements of a string tensor are handles to text that the program's inputs or constants own.
struct Tensor {
  DataType type = OPCERT_UNDEFINED;
  // The tensor as the model sees it, and as it lies in memory.
  Layout original;
  Layout storage;
  // Null in a rehearsal, which knows shapes alone.
  Memory memory;
  // Only a constant and its views have this: where kernels keep the forms that they have packed it into.
  std::shared_ptr<std::vector<std::any>> packed;

  const Dims& dims() const { return original.dims; }
  // A negative axis counts from the back. It must be in range.
  int64_t dim(int64_t axis) const { return original.dims.at(axis < 0 ? axis + rank() : axis); }
  int64_t rank() const { return std::ssize(original.dims); }
  int64_t size() const { return volume(original.dims); }
  size_t stored_bytes() const { return byte_size(type, storage.dims); }

  // Refuse the model unless this is so, naming the tensor as that input.
  void expect_rank(std::string_view name, int64_t wanted) const;
  void expect_dims(std::string_view name, const Dims& wanted) const;
  void expect_broadcasts_to(std::string_view name, const Dims& wanted) const;
  // That it is [N, C, ...].
  void expect_channel_axis(std::string_view name) const;

  // Views, which share the memory. They refuse a tensor that was laid out anew.
  Tensor view(const Layout& layout) const;
  Tensor reshaped(Dims dims) const { return view({std::move(dims)}); }
  Tensor flattened() const { return reshaped({size()}); }
  // `count` entries of the first axis.
  Tensor rows(int64_t first, int64_t count) const;
};

using Sequence = std::vector<Tensor>;
// std::monostate is an omitted input or an empty optional. An optional that holds a value is that value.
using Value = std::variant<std::monostate, Tensor, Sequence>;
using Values = std::vector<Value>;

inline constexpr int64_t kMaxSequenceLength = int64_t{1} << 20;

}  // namespace npu
