#include <algorithm>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/conversion/tile_converter.h"
#include "device/kernels/host/host_kernel.h"

namespace npu {
namespace {

void cast(const CastArguments& args, Threads& threads) {
  const TileConverter convert(args.input.type, args.output.type, args.rules);
  const size_t in_bytes = element_bytes(args.input.type);
  const size_t out_bytes = element_bytes(args.output.type);
  threads.for_ranges(volume(args.input.storage.dims), 1, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += TileConverter::kLength) {
      convert(elements<std::byte>(args.input) + first * in_bytes,
              elements<std::byte>(args.output) + first * out_bytes,
              std::min(TileConverter::kLength, end - first));
    }
  });
}

const RegisterHostKernel<cast> kCastKernel;

}  // namespace
}  // namespace npu
