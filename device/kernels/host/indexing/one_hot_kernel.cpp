#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/indexing/one_hot.h"

namespace npu {
namespace {

void one_hot(const OneHotArguments& args, Threads& threads) {
  const int64_t depth = args.output.dim(1);
  const int64_t inner = args.output.dim(2);
  const size_t bytes = element_bytes(args.output.type);
  threads.for_ranges(args.output.dim(0), inner, [&](int64_t begin, int64_t end) {
    for (int64_t outer = begin; outer < end; ++outer) {
      const int64_t* indices = elements<int64_t>(args.indices) + outer * inner;
      char* out = elements<char>(args.output) + outer * depth * inner * bytes;
      for (int64_t i = 0; i < inner; ++i) {
        const int64_t hot = indices[i] < 0 && args.counts_from_back ? indices[i] + depth : indices[i];
        if (hot >= 0 && hot < depth)
          std::memcpy(out + (hot * inner + i) * bytes, elements<char>(args.on_value), bytes);
      }
    }
  });
}

const RegisterHostKernel<one_hot> kOneHot;

}  // namespace
}  // namespace npu
