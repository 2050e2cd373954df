// The formulas of the activations, on vectors of float or double. NaN stays NaN, unless ONNX gives 0.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_ACTIVATIONS_INL_H
#undef NPU_ACTIVATIONS_INL_H
#else
#define NPU_ACTIVATIONS_INL_H
#endif

#include <numbers>

#include "device/kernels/host/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

template <class V>
HWY_INLINE V filled_like(V, double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

template <class V>
HWY_INLINE auto is_below_zero(V x) {
  return hn::Lt(x, filled_like(x, 0));
}

// Highway's Max and Min leave NaN to the instruction set.
template <class V>
HWY_INLINE V larger(V a, V b) {
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
}

template <class V>
HWY_INLINE V smaller(V a, V b) {
  return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
}

template <class V>
HWY_INLINE V sign_of(V x) {
  return hn::IfThenElse(hn::Gt(hn::Abs(x), filled_like(x, 0)), hn::CopySign(filled_like(x, 1), x), x);
}

template <class V>
HWY_INLINE V sloped(V x, V slope) {
  return hn::IfThenElse(is_below_zero(x), hn::Mul(slope, x), x);
}

template <class V>
HWY_INLINE V shrink_of(V x, V lambd, V bias) {
  return hn::IfThenElse(hn::Lt(x, hn::Neg(lambd)), hn::Add(x, bias),
                        hn::IfThenElseZero(hn::Gt(x, lambd), hn::Sub(x, bias)));
}

template <class V>
HWY_INLINE V hard_sigmoid_of(V x, V alpha, V beta) {
  return larger(filled_like(x, 0), smaller(filled_like(x, 1), hn::Add(hn::Mul(alpha, x), beta)));
}

template <class V>
HWY_INLINE V hard_swish_of(V x) {
  return hn::Mul(x, hard_sigmoid_of(x, filled_like(x, 1.0 / 6), filled_like(x, 0.5)));
}

template <class V>
HWY_INLINE V softsign_of(V x) {
  return hn::Div(x, hn::Add(filled_like(x, 1), hn::Abs(x)));
}

template <class V>
HWY_INLINE V swish_of(V x, V alpha) {
  return hn::Mul(x, vector_sigmoid(hn::DFromV<V>(), hn::Mul(alpha, x)));
}

// tanh(ln(1 + e)) is n / (n + 2), where n = e * (e + 2). From x = 20 on, that rounds to 1 even in double.
template <class V>
HWY_INLINE V mish_of(V x) {
  const V two = filled_like(x, 2);
  const V e = vector_exp(hn::DFromV<V>(), hn::Min(x, filled_like(x, 20)));
  const V n = hn::Mul(e, hn::Add(e, two));
  return hn::Mul(x, hn::Div(n, hn::Add(n, two)));
}

template <class V>
HWY_INLINE V elu_of(V x, V alpha) {
  return hn::IfThenElse(is_below_zero(x), hn::Mul(alpha, vector_expm1_of_minus(hn::DFromV<V>(), hn::Abs(x))),
                        x);
}

// For float alone.
template <class V>
HWY_INLINE V gelu_of(V x) {
  const V erf = vector_erf(hn::DFromV<V>(), hn::Mul(x, filled_like(x, 1 / std::numbers::sqrt2)));
  return hn::Mul(x, hn::MulAdd(erf, filled_like(x, 0.5), filled_like(x, 0.5)));
}

// (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel below zero.
template <class V>
HWY_INLINE V gelu_tanh_of(V x) {
  constexpr double kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return swish_of(x, hn::MulAdd(hn::Mul(x, x), filled_like(x, kScale * 0.044715), filled_like(x, kScale)));
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
