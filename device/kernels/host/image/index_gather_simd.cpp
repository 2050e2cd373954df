#include <algorithm>
#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/image/row_shuffles.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/index_gather_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

void shuffle_row(const RowShuffle* shuffles, size_t count, const uint8_t* in, uint8_t* out) {
  const hn::Full128<uint8_t> d;
  for (const RowShuffle& shuffle : std::span(shuffles, count)) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, in + shuffle.from), hn::LoadU(d, shuffle.bytes.data())), d,
               out + shuffle.to);
  }
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(shuffle_row);

void fill_bytes(const IndexGatherArguments& args, uint8_t* out, size_t bytes) {
  const size_t width = element_bytes(args.output.type);
  for (size_t at = 0; at < bytes; at += width) std::memcpy(out + at, args.fill.data(), width);
}

// kBytes is the block size if that is known at compile time, which turns the copy into one move.
template <size_t kBytes>
void copy_blocks(const IndexGatherArguments& args, const uint8_t* in, uint8_t* out) {
  const size_t bytes = kBytes != 0 ? kBytes : args.block_bytes;
  for (const int64_t index : args.indices.back()) {
    if (index == kOutside) {
      fill_bytes(args, out, bytes);
    } else {
      std::memcpy(out, in + index * bytes, bytes);
    }
    out += bytes;
  }
}

auto block_copier(size_t bytes) {
  return bytes == 1   ? copy_blocks<1>
         : bytes == 2 ? copy_blocks<2>
         : bytes == 4 ? copy_blocks<4>
         : bytes == 8 ? copy_blocks<8>
                      : copy_blocks<0>;
}

// A row runs along the last axis that has a table.
int64_t source_row(const IndexGatherArguments& args, int64_t row) {
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t axis = args.indices.size() - 1; axis-- > 0;) {
    const AxisIndices& indices = args.indices[axis];
    const int64_t index = indices[row % std::ssize(indices)];
    if (index == kOutside) return kOutside;
    source += index * stride;
    stride *= args.input.storage.dims[axis];
    row /= std::ssize(indices);
  }
  return source;
}

void index_gather(const IndexGatherArguments& args, Threads& threads) {
  const size_t in_row = args.input.storage.dims[args.indices.size() - 1] * args.block_bytes;
  const size_t out_row = args.indices.back().size() * args.block_bytes;
  const auto rows = static_cast<int64_t>(args.output.stored_bytes() / out_row);
  // Planning costs more than copying one row does.
  const auto shuffles =
      rows > 1 ? plan_row_shuffles(args.indices.back(), args.block_bytes, in_row) : std::vector<RowShuffle>{};
  const auto shuffle = HWY_DYNAMIC_POINTER(shuffle_row);
  const auto copy = block_copier(args.block_bytes);

  threads.for_ranges(rows, args.output.size() / rows, [&](int64_t begin, int64_t end) {
    int64_t previous = kOutside;
    for (int64_t row = begin; row < end; ++row) {
      uint8_t* out = elements<uint8_t>(args.output) + row * out_row;
      const int64_t source = source_row(args, row);
      if (source == kOutside) {
        fill_bytes(args, out, out_row);
      } else if (source == previous) {
        std::memcpy(out, out - out_row, out_row);
      } else if (shuffles.empty()) {
        copy(args, elements<uint8_t>(args.input) + source * in_row, out);
      } else {
        shuffle(shuffles.data(), shuffles.size(), elements<uint8_t>(args.input) + source * in_row, out);
      }
      previous = source;
    }
  });
}

const RegisterHostKernel<index_gather> kRegistration;

}  // namespace
}  // namespace npu
#endif
