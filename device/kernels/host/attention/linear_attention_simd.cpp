#include <algorithm>

#include "device/kernels/attention/linear_attention.h"
#include "device/kernels/host/host_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/attention/linear_attention_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// y = keep * y + weight * x
HWY_INLINE void scale_and_add(float keep, float* y, float weight, const float* x, int64_t count) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto kept = hn::Mul(hn::Set(d, keep), hn::LoadU(d, y + i));
    hn::StoreU(hn::MulAdd(hn::Set(d, weight), hn::LoadU(d, x + i), kept), d, y + i);
  }
  for (; i < count; ++i) y[i] = keep * y[i] + weight * x[i];
}

// out = scale * vector * matrix
void multiply_row(const float* vector, const float* matrix, int64_t rows, int64_t columns, float scale,
                  float* out) {
  std::fill_n(out, columns, 0.0F);
  for (int64_t i = 0; i < rows; ++i) scale_and_add(1, out, vector[i], matrix + i * columns, columns);
  for (int64_t j = 0; j < columns; ++j) out[j] *= scale;
}

// Takes one head of one batch item through all steps, so that its state stays in the cache.
void run_head(const LinearAttentionArguments& args, int64_t item, int64_t head) {
  const int64_t steps = args.key.dim(1);
  const int64_t heads = args.key.dim(2);
  const int64_t rows = args.key.dim(3);
  const int64_t columns = args.value.dim(3);
  const int64_t group = args.query.dim(2) / heads;
  const int64_t decays = args.decay ? args.decay->dim(3) : 0;
  const int64_t state_offset = (item * heads + head) * rows * columns;
  float* state = elements<float>(args.state) + state_offset;
  std::copy_n(elements<float>(args.past_state) + state_offset, rows * columns, state);
  std::vector<float> decayed_key(rows);
  std::vector<float> correction(columns);

  for (int64_t token = item * steps; token < (item + 1) * steps; ++token) {
    const int64_t at = token * heads + head;
    const float* key = elements<float>(args.key) + at * rows;
    const float* written = elements<float>(args.value) + at * columns;
    const auto decay = [&](int64_t row) {
      return decays == 0 ? 1 : elements<float>(*args.decay)[at * decays + (decays == 1 ? 0 : row)];
    };
    float rate = 1;
    if (args.rate) {
      // The delta rule writes only what the decayed state does not recall already.
      rate = elements<float>(*args.rate)[args.rate->dim(2) == 1 ? token : at];
      for (int64_t i = 0; i < rows; ++i) decayed_key[i] = decay(i) * key[i];
      multiply_row(decayed_key.data(), state, rows, columns, -1, correction.data());
      scale_and_add(1, correction.data(), 1, written, columns);
      written = correction.data();
    }
    for (int64_t i = 0; i < rows; ++i)
      scale_and_add(decay(i), state + i * columns, rate * key[i], written, columns);
    for (int64_t query = at * group; query < (at + 1) * group; ++query) {
      multiply_row(elements<float>(args.query) + query * rows, state, rows, columns, args.scale,
                   elements<float>(args.output) + query * columns);
    }
  }
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(run_head);

void linear_attention(const LinearAttentionArguments& args, Threads& threads) {
  const int64_t heads = args.key.dim(2);
  const int64_t count = args.key.dim(0) * heads;
  threads.for_ranges(count, args.output.size() / count * args.key.dim(3), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) HWY_DYNAMIC_DISPATCH(run_head)(args, i / heads, i % heads);
  });
}

const RegisterHostKernel<linear_attention> kRegistration;

}  // namespace
}  // namespace npu
#endif
