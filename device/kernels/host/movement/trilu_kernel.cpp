#include <algorithm>
#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/movement/filling.h"

namespace npu {
namespace {

void trilu(const TriluArguments& args, Threads& threads) {
  const int64_t rows = args.input.dim(-2);
  const int64_t columns = args.input.dim(-1);
  const size_t bytes = element_bytes(args.input.type);
  const size_t row_bytes = columns * bytes;
  // The diagonal is the first column that an upper triangle keeps, and the last that a lower one does.
  const int64_t shift = args.upper ? args.diagonal : args.diagonal + 1;
  threads.for_ranges(args.input.size() / columns, columns, [&](int64_t begin, int64_t end) {
    const char* from = elements<char>(args.input) + begin * row_bytes;
    char* to = elements<char>(args.output) + begin * row_bytes;
    int64_t row = begin % rows;
    for (int64_t line = begin; line < end; ++line, from += row_bytes, to += row_bytes) {
      const size_t left = std::clamp<int64_t>(row + shift, 0, columns) * bytes;
      if (args.upper) {
        std::memset(to, 0, left);
        std::memcpy(to + left, from + left, row_bytes - left);
      } else {
        std::memcpy(to, from, left);
        std::memset(to + left, 0, row_bytes - left);
      }
      if (++row == rows) row = 0;
    }
  });
}

const RegisterHostKernel<trilu> kTrilu;

}  // namespace
}  // namespace npu
