#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/pooling/max_unpool.h"

namespace npu {
namespace {

// On one thread, since two indices may be the same.
void max_unpool(const MaxUnpoolArguments& args, Threads&) {
  const int64_t count = args.maxima.size();
  const int64_t size = args.output.size();
  const int64_t* indices = elements<int64_t>(args.indices);
  std::memset(elements<char>(args.output), 0, args.output.stored_bytes());
  with_element_word(args.output.type, [&]<class Word>(Word) {
    const Word* maxima = elements<Word>(args.maxima);
    Word* output = elements<Word>(args.output);
    for (int64_t i = 0; i < count; ++i) {
      check(indices[i] >= 0 && indices[i] < size, "input 'I' has index {}, but the output has {} elements",
            indices[i], size);
      output[indices[i]] = maxima[i];
    }
  });
}

const RegisterHostKernel<max_unpool> kMaxUnpool;

}  // namespace
}  // namespace npu
