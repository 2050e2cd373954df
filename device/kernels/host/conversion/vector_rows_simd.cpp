#include "device/kernels/host/conversion/vector_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/conversion/vector_rows_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;

template <class From, class To>
HWY_INLINE void convert_vector(const From* from, To* to) {
  const Floats d;
  hn::Vec<Floats> value;
  if constexpr (hwy::IsSame<From, int32_t>()) {
    value = hn::ConvertTo(d, hn::LoadU(hn::RebindToSigned<Floats>(), from));
  } else {
    value = load(d, from);
  }
  if constexpr (hwy::IsInteger<To>()) value = hn::IfThenZeroElse(hn::IsNaN(value), value);
  const hn::Rebind<To, Floats> stored;
  if constexpr (hwy::IsSame<To, int32_t>()) {
    hn::StoreU(hn::ConvertTo(stored, value), stored, to);
  } else {
    hn::StoreU(narrow<To>(d, value), stored, to);
  }
}

// One of the two types is float.
template <class From, class To>
void convert_row(const void* from, void* to, int64_t count) {
  const auto* in = static_cast<const From*>(from);
  auto* out = static_cast<To*>(to);
  const auto lanes = static_cast<int64_t>(hn::Lanes(Floats()));
  for (; count >= lanes; count -= lanes, in += lanes, out += lanes) convert_vector(in, out);
  if (count == 0) return;
  From last_in[hn::MaxLanes(Floats())] = {};
  To last_out[hn::MaxLanes(Floats())];
  hwy::CopyBytes(in, last_in, count * sizeof(From));
  convert_vector(last_in, last_out);
  hwy::CopyBytes(last_out, out, count * sizeof(To));
}

template <class T>
RowConverter converter_of(bool to_float) {
  return to_float ? convert_row<T, float> : convert_row<float, T>;
}

RowConverter float_converter(DataType type, bool to_float) {
  if (type == OPCERT_FLOAT16) return converter_of<hwy::float16_t>(to_float);
  if (type == OPCERT_BFLOAT16) return converter_of<hwy::bfloat16_t>(to_float);
  if (type == OPCERT_UINT8) return converter_of<uint8_t>(to_float);
  if (type == OPCERT_INT8) return converter_of<int8_t>(to_float);
  if (type == OPCERT_UINT16) return converter_of<uint16_t>(to_float);
  if (type == OPCERT_INT16) return converter_of<int16_t>(to_float);
  return converter_of<int32_t>(to_float);
}

// Writes formula(d, x, scale, zero_point), on whole vectors and then on single lanes.
template <class Real, class Formula>
HWY_INLINE void apply_scales(const ScaledRow<Real> row, const Formula& formula) {
  int64_t i = 0;
  const auto advance = [&](auto d) HWY_ATTR {
    const auto lanes = static_cast<int64_t>(hn::Lanes(d));
    for (; i + lanes <= row.count; i += lanes) {
      hn::StoreU(
          formula(d, hn::LoadU(d, row.x + i), hn::LoadU(d, row.scale + i), hn::LoadU(d, row.zero_point + i)),
          d, row.y + i);
    }
  };
  advance(hn::ScalableTag<Real>());
  advance(hn::CappedTag<Real, 1>());
}

template <class Real>
void quantize_reals(const ScaledRow<Real>& row, const IntegerRange* range) {
  if (range == nullptr) {
    return apply_scales(row, [](auto, auto x, auto scale, auto zero_point)
                                 HWY_ATTR { return hn::Add(hn::Div(x, scale), zero_point); });
  }
  const auto lowest = static_cast<Real>(range->lowest);
  const auto highest = static_cast<Real>(range->highest);
  apply_scales(row, [=](auto d, auto x, auto scale, auto zero_point) HWY_ATTR {
    return hn::Clamp(hn::Add(hn::Round(hn::Div(x, scale)), zero_point), hn::Set(d, lowest),
                     hn::Set(d, highest));
  });
}

template <class Real>
void dequantize_reals(const ScaledRow<Real>& row) {
  apply_scales(row, [](auto, auto x, auto scale, auto zero_point)
                        HWY_ATTR { return hn::Mul(hn::Sub(x, zero_point), scale); });
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(float_converter);

}  // namespace

RowConverter vector_to_float(DataType from) { return HWY_DYNAMIC_DISPATCH(float_converter)(from, true); }
RowConverter vector_from_float(DataType to) { return HWY_DYNAMIC_DISPATCH(float_converter)(to, false); }

void quantize_row(const ScaledRow<float>& row, const IntegerRange* range) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(quantize_reals<float>)(row, range);
}

void quantize_row(const ScaledRow<double>& row, const IntegerRange* range) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(quantize_reals<double>)(row, range);
}

void dequantize_row(const ScaledRow<float>& row) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(dequantize_reals<float>)(row);
}

void dequantize_row(const ScaledRow<double>& row) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(dequantize_reals<double>)(row);
}

}  // namespace npu
#endif
