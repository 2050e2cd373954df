#include <algorithm>
#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/movement/slicing.h"
#include "device/kernels/movement/trans_data.h"
#include "device/runtime/refusal.h"

// Kernels that only move bytes, which memcpy and plain loops do as fast as memory allows.
namespace npu {
namespace {

void copy_row_parts(const RowPartsArguments& args, Threads& threads) {
  std::vector<size_t> part_rows;
  part_rows.reserve(args.parts.size());
  for (const Tensor& part : args.parts) part_rows.push_back(part.stored_bytes() / args.rows);
  const size_t whole_row = args.whole.stored_bytes() / args.rows;
  threads.for_ranges(args.rows, args.whole.size() / args.rows, [&](int64_t begin, int64_t end) {
    char* in_whole = elements<char>(args.whole) + begin * whole_row;
    for (int64_t row = begin; row < end; ++row) {
      for (size_t i = 0; i < part_rows.size(); in_whole += part_rows[i++]) {
        char* in_part = elements<char>(args.parts[i]) + row * part_rows[i];
        std::memcpy(args.into_parts ? in_part : in_whole, args.into_parts ? in_whole : in_part, part_rows[i]);
      }
    }
  });
}

template <class Bits>
void block_channels(const TransDataArguments& args, Threads& threads) {
  const Dims& stored = args.output.storage.dims;
  const int64_t channels = args.input.dims()[1];
  const int64_t area = stored[2] * stored[3];
  const int64_t lanes = stored[4];
  threads.for_ranges(stored[0] * stored[1], area * lanes, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const int64_t first = block % stored[1] * lanes;
      const int64_t used = std::min(lanes, channels - first);
      const Bits* in = elements<Bits>(args.input) + (block / stored[1] * channels + first) * area;
      Bits* out = elements<Bits>(args.output) + block * area * lanes;
      for (int64_t pixel = 0; pixel < area; ++pixel, out += lanes) {
        for (int64_t lane = 0; lane < used; ++lane) out[lane] = in[lane * area + pixel];
        std::fill(out + used, out + lanes, 0);
      }
    }
  });
}

void trans_data(const TransDataArguments& args, Threads& threads) {
  switch (element_bytes(args.input.type)) {
    case 1:
      return block_channels<uint8_t>(args, threads);
    case 2:
      return block_channels<uint16_t>(args, threads);
    case 4:
      return block_channels<uint32_t>(args, threads);
    case 8:
      return block_channels<uint64_t>(args, threads);
    default:
      refuse(OPCERT_UNSUPPORTED, "it does not take {}", type_name(args.input.type));
  }
}

const RegisterHostKernel<copy_row_parts> kCopyRowParts;
const RegisterHostKernel<trans_data> kTransData;

}  // namespace
}  // namespace npu
