#include <algorithm>
#include <cstring>

#include "device/kernels/host/indexing/index_values.h"
#include "device/kernels/indexing/gather.h"

namespace npu {
namespace {

// Fills the output's blocks from `begin` up to `end`.
template <class Index, class Size>
void gather_blocks(const GatherArguments& args, const Index* indices, Size bytes, int64_t begin,
                   int64_t end) {
  const int64_t length = args.data.dim(1);
  const int64_t count = args.output.dim(1);
  const char* table = elements<char>(args.data) + begin / count * length * bytes;
  char* out = elements<char>(args.output) + begin * bytes;
  int64_t first = begin % count;
  for (int64_t left = end - begin; left > 0; table += length * bytes, first = 0) {
    const int64_t last = std::min(count, first + left);
    for (int64_t i = first; i < last; ++i, out += bytes)
      std::memcpy(out, table + resolve_index(indices[i], length) * bytes, bytes);
    left -= last - first;
  }
}

void gather(const GatherArguments& args, Threads& threads) {
  const int64_t count = args.output.dim(1);
  const int64_t inner = args.output.dim(2);
  with_indices(args.indices, [&](const auto* indices) {
    if (args.output.size() == 0) {
      for (int64_t i = 0; i < count; ++i) resolve_index(indices[i], args.data.dim(1));
      return;
    }
    threads.for_ranges(args.output.dim(0) * count, inner, [&](int64_t begin, int64_t end) {
      with_block_size(inner * element_bytes(args.data.type),
                      [&](auto bytes) { gather_blocks(args, indices, bytes, begin, end); });
    });
  });
}

const RegisterHostKernel<gather> kGather;

}  // namespace
}  // namespace npu
