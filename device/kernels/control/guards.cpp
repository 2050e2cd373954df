#include "device/kernels/control/guards.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {

Values InertDropout::launch(Executor& executor, const Operands& in) const {
  if (in.has(1)) in[1].expect_rank("ratio", 0);
  if (in.has(2)) in[2].expect_rank("training_mode", 0);
  const double ratio = in.has(1) ? executor.read_real("ratio", in[1]) : 0.5;
  if (in.has(2) && executor.read_integer("training_mode", in[2]) != 0) {
    check(ratio >= 0 && ratio < 1, "input 'ratio' is {}, outside [0, 1)", ratio);
    if (ratio != 0) refuse(OPCERT_UNSUPPORTED, "the device draws no random numbers");
  }
  if (mask_type == OPCERT_UNDEFINED) return {in[0]};
  return {in[0], launch_expand(executor, launch_scalar(executor, mask_type, 1), in[0].dims())};
}

Tensor CheckLengths::launch(Executor& executor, const Operands& in) const {
  in[1].expect_dims("shape", {axes ? std::ssize(resolve_axes("axes", *axes, in[0].rank())) : in[0].rank()});
  volume(executor.read_integers(in[1]));
  return in[1];
}

}  // namespace npu
