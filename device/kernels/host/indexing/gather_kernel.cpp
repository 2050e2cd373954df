#include <algorithm>
#include <cstring>

#include "device/kernels/host/indexing/index_values.h"
#include "device/kernels/host/streaming.h"
#include "device/kernels/indexing/gather.h"

namespace npu {
namespace {

// A longer one would leave the first-level cache before it is read.
constexpr int64_t kLongestPrefetchedBlock = int64_t{16} * 1024;

// Calls copy(to, table, i) for the output's blocks from `begin` up to `end`, where i is the index's position.
template <class Size, class Copy>
void for_each_gathered(const GatherArguments& args, Size bytes, int64_t begin, int64_t end,
                       const Copy& copy) {
  const int64_t length = args.data.dim(1);
  const int64_t count = args.output.dim(1);
  const char* table = elements<char>(args.data) + begin / count * length * bytes;
  char* out = elements<char>(args.output) + begin * bytes;
  int64_t first = begin % count;
  for (int64_t left = end - begin; left > 0; table += length * bytes, first = 0) {
    const int64_t last = std::min(count, first + left);
    for (int64_t i = first; i < last; ++i, out += bytes) copy(out, table, i);
    left -= last - first;
  }
}

template <class Index, class Size>
void gather_blocks(const GatherArguments& args, const Index* indices, Size bytes, int64_t begin,
                   int64_t end) {
  const int64_t length = args.data.dim(1);
  for_each_gathered(args, bytes, begin, end, [=](char* to, const char* table, int64_t i) {
    std::memcpy(to, table + resolve_index(indices[i], length) * bytes, bytes);
  });
}

// The processor cannot guess the next block, so this prefetches it.
template <class Index>
void stream_blocks(const GatherArguments& args, const Index* indices, int64_t bytes, int64_t begin,
                   int64_t end) {
  const int64_t length = args.data.dim(1);
  const int64_t last = args.output.dim(1) - 1;
  const int64_t ahead = divide_up(kPrefetchBytes, bytes);
  StreamWriter writer;
  for_each_gathered(args, bytes, begin, end, [&](char* to, const char* table, int64_t i) {
    const char* from = table + resolve_index(indices[i], length) * bytes;
    const int64_t next = indices[std::min(i + ahead, last)];
    const void* upcoming =
        bytes > kLongestPrefetchedBlock
            ? address_ahead(from, kPrefetchBytes)
            : table + std::clamp<int64_t>(next < 0 ? next + length : next, 0, length) * bytes;
    writer.write(to, from, bytes, upcoming);
  });
}

void gather(const GatherArguments& args, Threads& threads) {
  const int64_t count = args.output.dim(1);
  const int64_t inner = args.output.dim(2);
  const auto block_bytes = inner * static_cast<int64_t>(element_bytes(args.data.type));
  const bool streams = block_bytes >= kLineBytes && outgrows_cache(2 * args.output.stored_bytes());
  with_indices(args.indices, [&](const auto* indices) {
    if (args.output.size() == 0) {
      for (int64_t i = 0; i < count; ++i) resolve_index(indices[i], args.data.dim(1));
      return;
    }
    threads.for_ranges(args.output.dim(0) * count, inner, [&](int64_t begin, int64_t end) {
      if (streams) return stream_blocks(args, indices, block_bytes, begin, end);
      with_block_size(block_bytes, [&](auto bytes) { gather_blocks(args, indices, bytes, begin, end); });
    });
  });
}

const RegisterHostKernel<gather> kGather;

}  // namespace
}  // namespace npu
