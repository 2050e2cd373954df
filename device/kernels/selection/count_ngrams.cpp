#include "device/kernels/selection/count_ngrams.h"

namespace npu {

std::string CountNgrams::describe() const {
  return fmt::format("CountNgrams[columns={}, max_skip={}, presence_only={}]", columns, max_skip,
                     presence_only);
}

Tensor CountNgrams::launch(Executor& executor, const Operands& in) const {
  const Tensor& tokens = in[0];
  check(tokens.rank() == 1 || tokens.rank() == 2, "input 'X' has rank {}, but must have 1 or 2",
        tokens.rank());
  Dims dims = tokens.dims();
  dims.back() = columns;
  const Tensor output = executor.allocate(OPCERT_FLOAT, {dims});
  if (output.size() > 0) executor.queue(CountNgramsArguments{*this, tokens, in[1], in[2], in[3], output});
  return output;
}

}  // namespace npu
