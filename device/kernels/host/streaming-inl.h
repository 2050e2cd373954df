// Streaming stores straight from vectors, which is faster than through a StreamWriter.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_STREAMING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_STREAMING_INL_H
#undef NPU_STREAMING_INL_H
#else
#define NPU_STREAMING_INL_H
#endif

#include <hwy/highway.h>

#include "device/kernels/host/streaming.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// To stream, `to` must be aligned to the vector, the stores should fill whole lines one after the other, and
// finish_streaming() must follow them. A vector too short to stream is stored as usual.
template <class V>
HWY_INLINE void store_or_stream(bool streams, V values, hn::TFromV<V>* to) {
  const hn::DFromV<V> d;
  if constexpr (d.MaxBytes() >= 16) {
    const hn::Repartition<uint8_t, decltype(d)> bytes;
    if (streams) return hn::Stream(hn::BitCast(bytes, values), bytes, reinterpret_cast<uint8_t*>(to));
  }
  hn::StoreU(values, d, to);
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
