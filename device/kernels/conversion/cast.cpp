#include "device/kernels/conversion/cast.h"

#include "device/runtime/refusal.h"

namespace npu {

std::string Cast::describe() const { return fmt::format("Cast[to={}]", type_name(to)); }

Tensor Cast::launch(Executor& executor, const Operands& in) const { return launch_cast(executor, in[0], to); }

Tensor launch_cast(Executor& executor, const Tensor& input, DataType to) {
  if (input.type == to) return input;
  Tensor output = executor.allocate(to, input.original, input.storage);
  if (output.size() > 0) executor.queue(CastArguments{input, output});
  return output;
}

}  // namespace npu
