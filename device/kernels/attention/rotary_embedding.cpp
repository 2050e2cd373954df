#include "device/kernels/attention/rotary_embedding.h"

#include "device/kernels/attention/heads.h"
#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/indexing/gather.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

enum RotaryOperand : size_t { kFeatures, kCosines, kSines, kPositions };

// One factor for each token and pair, in float, shaped to broadcast over the heads.
Tensor rotation_factors(Executor& executor, const Operands& in, const Tensor& cache, const Dims& pair_dims) {
  const Tensor factors = in.has(kPositions) ? launch_gather(executor, cache, in[kPositions], 0) : cache;
  const Dims dims = with_axis(factors.dims(), in[kFeatures].rank() == 3 ? 2 : 1, 1);
  check(dims.back() == pair_dims.back() && broadcasts_to(dims, pair_dims),
        "input 'cos_cache' gives factors of {}, which do not suit pairs of {}", dims_text(factors.dims()),
        dims_text(pair_dims));
  return launch_cast(executor, factors, OPCERT_FLOAT).reshaped(dims);
}

// Checks the inputs' ranks, and views X with an axis of heads.
Tensor features_by_heads(const RotaryEmbedding& op, const Operands& in) {
  in[kCosines].expect_rank("cos_cache", in.has(kPositions) ? 2 : 3);
  in[kSines].expect_dims("sin_cache", in[kCosines].dims());
  if (in.has(kPositions)) in[kPositions].expect_rank("position_ids", 2);
  if (in[kFeatures].rank() == 4) return in[kFeatures];
  check(op.heads.has_value(), "attribute 'num_heads' is missing, and input 'X' has not rank 4");
  return split_heads("X", in[kFeatures], *op.heads);
}

}  // namespace

std::string RotaryEmbedding::describe() const {
  return fmt::format("RotaryEmbedding[rotated_size={}, interleaved={}]", rotated_size, interleaved);
}

Tensor RotaryEmbedding::launch(Executor& executor, const Operands& in) const {
  const Tensor x = features_by_heads(*this, in);
  const int64_t size = x.dim(3);
  const int64_t rotated = rotated_size != 0 ? rotated_size : size;
  check(size % 2 == 0, "input 'X' has heads of {} features, which is odd", size);
  check(rotated % 2 == 0 && rotated <= size,
        "attribute 'rotary_embedding_dim' is {}, but must be even and at most {}", rotated, size);
  const Dims pair_dims{x.dim(0), x.dim(1), x.dim(2), rotated / 2};
  const Tensor cos = rotation_factors(executor, in, in[kCosines], pair_dims);
  const Tensor sin = rotation_factors(executor, in, in[kSines], pair_dims);
  if (x.size() == 0) return in[kFeatures];

  const Tensor y = executor.allocate(x.type, {x.dims()});
  const Dims steps = dense_steps(x.dims());
  Dims pair_steps = steps;
  pair_steps.back() = interleaved ? 2 : 1;
  const int64_t partner = interleaved ? 1 : rotated / 2;
  const auto load = [&](int64_t offset) {
    return launch_cast(executor, launch_dense_copy(executor, pair_dims, {x, offset, pair_steps}),
                       OPCERT_FLOAT);
  };
  const Tensor real = load(0);
  const Tensor imaginary = load(partner);
  const auto store = [&](int64_t offset, const Tensor& real_factor, BinaryFunction combine,
                         const Tensor& imaginary_factor) {
    const Tensor first = launch_binary(executor, BinaryFunction::mul, real, real_factor);
    const Tensor second = launch_binary(executor, BinaryFunction::mul, imaginary, imaginary_factor);
    const Tensor part = launch_cast(executor, launch_binary(executor, combine, first, second), x.type);
    launch_strided_copy(executor, pair_dims, whole_of(part), {y, offset, pair_steps});
  };
  store(0, cos, BinaryFunction::sub, sin);
  store(partner, sin, BinaryFunction::add, cos);
  launch_strided_copy(executor, {x.dim(0), x.dim(1), x.dim(2), size - rotated}, {x, rotated, steps},
                      {y, rotated, steps});
  return y.reshaped(in[kFeatures].dims());
}

}  // namespace npu
