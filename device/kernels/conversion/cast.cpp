#include "device/kernels/conversion/cast.h"

#include <array>

namespace npu {

std::string Cast::describe() const {
  constexpr std::array<std::string_view, 3> kRoundings{"up", "down", "nearest"};
  std::string text = fmt::format("Cast[to={}", type_name(to));
  if (kFloat8s.has(to) || to == OPCERT_FLOAT8E8M0) text += fmt::format(", saturate={}", rules.saturate);
  if (to == OPCERT_FLOAT8E8M0)
    text += fmt::format(", round={}", kRoundings.at(static_cast<size_t>(rules.exponent_rounding)));
  return text + "]";
}

Tensor Cast::launch(Executor& executor, const Operands& in) const {
  return launch_cast(executor, in[0], to, rules);
}

std::string BitCast::describe() const { return fmt::format("BitCast[to={}]", type_name(to)); }

Tensor BitCast::launch(Executor&, const Operands& in) const {
  // What kernels have packed as the old type is not carried over.
  return {to, in[0].original, in[0].storage, in[0].memory};
}

Tensor launch_cast(Executor& executor, const Tensor& input, DataType to, const Float8Rules& rules) {
  if (input.type == to) return input;
  Tensor output = executor.allocate(to, input.original, input.storage);
  if (output.size() > 0) executor.queue(CastArguments{input, output, rules});
  return output;
}

}  // namespace npu
