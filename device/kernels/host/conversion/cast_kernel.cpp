#include <algorithm>
#include <array>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/conversion/tile_converter.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/streaming.h"

namespace npu {
namespace {

// Through tiles so short that reading, converting and writing overlap.
void cast_and_stream(const TileConverter& convert, const CastArguments& args, int64_t begin, int64_t end) {
  constexpr int64_t kStagedBytes = 1024;
  const auto in_bytes = static_cast<int64_t>(element_bytes(args.input.type));
  const auto out_bytes = static_cast<int64_t>(element_bytes(args.output.type));
  const int64_t length = kStagedBytes / std::max(in_bytes, out_bytes);
  static_assert(kStagedBytes <= TileConverter::kLength);
  alignas(kLineBytes) std::array<std::byte, kStagedBytes> staged;
  StreamWriter writer;
  for (int64_t first = begin; first < end; first += length) {
    const int64_t count = std::min(length, end - first);
    const std::byte* from = elements<std::byte>(args.input) + first * in_bytes;
    // The writer prefetches as much as it writes.
    for (int64_t at = count * out_bytes; at < count * in_bytes; at += kLineBytes)
      prefetch(from, kPrefetchBytes + at);
    convert(from, staged.data(), count);
    writer.write(elements<std::byte>(args.output) + first * out_bytes, staged.data(), count * out_bytes,
                 address_ahead(from, kPrefetchBytes));
  }
}

void cast(const CastArguments& args, Threads& threads) {
  const TileConverter convert(args.input.type, args.output.type, args.rules);
  const size_t in_bytes = element_bytes(args.input.type);
  const size_t out_bytes = element_bytes(args.output.type);
  const bool streams = outgrows_cache(args.input.stored_bytes() + args.output.stored_bytes());
  threads.for_ranges(volume(args.input.storage.dims), 1, [&](int64_t begin, int64_t end) {
    if (streams) return cast_and_stream(convert, args, begin, end);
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
