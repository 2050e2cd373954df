#include "device/kernels/host/elementwise/tile_functions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/elementwise/vector_functions_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/elementwise/activations-inl.h"
#include "device/kernels/host/elementwise/pixel_division-inl.h"
#include "device/kernels/host/elementwise/tile_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

constexpr int64_t kExpCost = 4;

// These take so long that the 16-bit floats can afford to come through tiles of float.
template <class T, class V = LanesOf<T>>
TileFunction exponential_in(UnaryFunction function) {
  using enum UnaryFunction;
  switch (function) {
    case exp:
      return lanewise<T, 1>([](V x) HWY_ATTR { return vector_exp(TileTag<T>(), x); }, kExpCost);
    case tanh:
      return lanewise<T, 1>([](V x) HWY_ATTR { return vector_tanh(TileTag<T>(), x); }, kExpCost);
    case sigmoid:
      return lanewise<T, 1>([](V x) HWY_ATTR { return vector_sigmoid(TileTag<T>(), x); }, kExpCost);
    case swish:
      return lanewise<T, 1>([](V x, V alpha) HWY_ATTR { return swish_of(x, alpha); }, kExpCost);
    case mish:
      return lanewise<T, 1>([](V x) HWY_ATTR { return mish_of(x); }, kExpCost);
    case elu:
      return lanewise<T, 1>([](V x, V alpha) HWY_ATTR { return elu_of(x, alpha); }, kExpCost);
    case selu:
      return lanewise<T, 1>([](V x, V alpha, V gamma) HWY_ATTR { return hn::Mul(gamma, elu_of(x, alpha)); },
                            kExpCost);
    case gelu_tanh:
      return lanewise<T, 1>([](V x) HWY_ATTR { return gelu_tanh_of(x); }, kExpCost);
    default:
      return {};
  }
}

template <class T, class V = LanesOf<T>>
TileFunction activation_in(UnaryFunction function) {
  using enum UnaryFunction;
  switch (function) {
    case relu:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::IfThenZeroElse(is_below_zero(x), x); });
    case leaky_relu:
      return lanewise<T, 1>([](V x, V alpha) HWY_ATTR { return sloped(x, alpha); });
    case thresholded_relu:
      return lanewise<T, 1>([](V x, V alpha) HWY_ATTR { return hn::IfThenElseZero(hn::Gt(x, alpha), x); });
    case shrink:
      return lanewise<T, 1>([](V x, V lambd, V bias) HWY_ATTR { return shrink_of(x, lambd, bias); });
    case hard_sigmoid:
      return lanewise<T, 1>([](V x, V alpha, V beta) HWY_ATTR { return hard_sigmoid_of(x, alpha, beta); });
    case hard_swish:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hard_swish_of(x); });
    case softsign:
      return lanewise<T, 1>([](V x) HWY_ATTR { return softsign_of(x); });
    default:
      return exponential_in<Working<T>>(function);
  }
}

// Where an instruction set cannot round, Highway's stand-ins may lose the sign of a zero.
template <class T, class V = LanesOf<T>>
TileFunction real_function_in(UnaryFunction function) {
  using enum UnaryFunction;
  switch (function) {
    case abs:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::Abs(x); });
    case neg:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::Neg(x); });
    case sign:
      return lanewise<T, 1>([](V x) HWY_ATTR { return sign_of(x); });
    case ceil:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::CopySign(hn::Ceil(x), x); });
    case floor:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::CopySign(hn::Floor(x), x); });
    case round:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::CopySign(hn::Round(x), x); });
    case reciprocal:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::Div(filled_like(x, 1), x); });
    case sqrt:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::Sqrt(x); });
    case is_nan:
      return lanewise<T, 1>([](V x) HWY_ATTR { return hn::IsNaN(x); });
    case affine:
      return lanewise<T, 1>([](V x, V alpha, V beta) HWY_ATTR { return hn::Add(hn::Mul(alpha, x), beta); });
    default:
      return activation_in<T>(function);
  }
}

template <class T, class V = LanesOf<T>>
TileFunction real_function_in(BinaryFunction function) {
  using enum BinaryFunction;
  switch (function) {
    case add:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Add(a, b); });
    case sub:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Sub(a, b); });
    case mul:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Mul(a, b); });
    case div:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Div(a, b); });
    case max:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return larger(a, b); });
    case min:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return smaller(a, b); });
    case prelu:
      return lanewise<T, 2>([](V x, V slope) HWY_ATTR { return sloped(x, slope); });
    case equal:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Eq(a, b); });
    case less:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Lt(a, b); });
    case less_or_equal:
      return lanewise<T, 2>([](V a, V b) HWY_ATTR { return hn::Le(a, b); });
    default:
      return {};
  }
}

template <class T, class V = LanesOf<T>>
TileFunction clamp_in() {
  return lanewise<T, 3>([](V x, V lowest, V highest)
                            HWY_ATTR { return smaller(larger(x, lowest), highest); });
}

// Calls `find` with a zero of the C++ type of a floating `type`.
template <class Find>
TileFunction in_floating_type(DataType type, const Find& find) {
  if (type == OPCERT_FLOAT16) return find(hwy::float16_t{});
  if (type == OPCERT_BFLOAT16) return find(hwy::bfloat16_t{});
  return type == OPCERT_DOUBLE ? find(double{}) : find(float{});
}

using Bools = hn::Vec<TileTag<uint8_t>>;

HWY_INLINE auto is_true(Bools x) { return hn::Ne(x, hn::Zero(TileTag<uint8_t>())); }

TileFunction logic(BinaryFunction function) {
  switch (function) {
    case BinaryFunction::logical_and:
      return lanewise<uint8_t, 2>([](Bools a, Bools b) HWY_ATTR { return hn::And(is_true(a), is_true(b)); });
    case BinaryFunction::logical_or:
      return lanewise<uint8_t, 2>([](Bools a, Bools b) HWY_ATTR { return hn::Or(is_true(a), is_true(b)); });
    case BinaryFunction::logical_xor:
      return lanewise<uint8_t, 2>([](Bools a, Bools b) HWY_ATTR { return hn::Xor(is_true(a), is_true(b)); });
    default:
      return {};
  }
}

TileFunction find_unary(UnaryFunction function, DataType type) {
  if (type == OPCERT_BOOL && function == UnaryFunction::logical_not)
    return lanewise<uint8_t, 1>([](Bools x) HWY_ATTR { return hn::Not(is_true(x)); });
  if (!kFloats.has(type)) return {};
  if (function == UnaryFunction::erf && type != OPCERT_DOUBLE)
    return lanewise<float, 1>([](Floats x) HWY_ATTR { return vector_erf(TileTag<float>(), x); }, kExpCost);
  if (function == UnaryFunction::gelu && type != OPCERT_DOUBLE)
    return lanewise<float, 1>([](Floats x) HWY_ATTR { return gelu_of(x); }, kExpCost);
  return in_floating_type(type, [=]<class T>(T) HWY_ATTR { return real_function_in<T>(function); });
}

TileFunction find_binary(BinaryFunction function, DataType type) {
  if (type == OPCERT_BOOL) return logic(function);
  if (kFloats.has(type))
    return in_floating_type(type, [=]<class T>(T) HWY_ATTR { return real_function_in<T>(function); });
  if (function != BinaryFunction::div || !kNarrowIntegers.has(type)) return {};
  if (HWY_ARCH_X86 && type == OPCERT_UINT8) return {divide_bytes, {type, type}, type};
  // A quotient of 16-bit integers that is not whole is too far from a whole number to round to it in float.
  return real_function_in<float>(function);
}

// Exported normalizations and activations are full of these two.
TileFunction find_power(double exponent) {
  if (exponent == 2) return lanewise<float, 1>([](Floats x) HWY_ATTR { return hn::Mul(x, x); });
  if (exponent == 3) return lanewise<float, 1>([](Floats x) HWY_ATTR { return hn::Mul(hn::Mul(x, x), x); });
  return {};
}

TileFunction find_clamp(DataType type) {
  return in_floating_type(type, []<class T>(T) HWY_ATTR { return clamp_in<T>(); });
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(find_unary);
HWY_EXPORT(find_binary);
HWY_EXPORT(find_power);
HWY_EXPORT(find_clamp);
HWY_EXPORT(find_scaled_quotient);

TileFunction vector_function(UnaryFunction function, DataType type) {
  return HWY_DYNAMIC_DISPATCH(find_unary)(function, type);
}

TileFunction vector_function(BinaryFunction function, DataType type) {
  return HWY_DYNAMIC_DISPATCH(find_binary)(function, type);
}

TileFunction vector_power(double exponent) { return HWY_DYNAMIC_DISPATCH(find_power)(exponent); }

TileFunction vector_clamp(DataType type) { return HWY_DYNAMIC_DISPATCH(find_clamp)(type); }

TileFunction vector_scaled_quotient(DataType dividend, DataType divisor) {
  return HWY_DYNAMIC_DISPATCH(find_scaled_quotient)(dividend, divisor);
}

}  // namespace npu
#endif
