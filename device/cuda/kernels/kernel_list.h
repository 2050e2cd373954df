#pragma once

#include <initializer_list>

#include "device/cuda/kernels/cast.h"
#include "device/cuda/kernels/copies.h"
#include "device/cuda/kernels/division.h"
#include "device/cuda/kernels/index_gather.h"
#include "device/cuda/kernels/roi_align.h"

namespace npu::cuda {

template <class... Kernels>
struct KernelList {
  static_assert((std::is_trivially_copyable_v<Kernels> && ...));
  static_assert(((sizeof(Kernels) <= 4096) && ...), "a launch carries at most 4 KiB of arguments");

  template <class Kernel>
  static constexpr size_t number_of() {
    static_assert((std::is_same_v<Kernel, Kernels> || ...), "the kernel is not in AllKernels");
    size_t number = 0;
    for (const bool matches : {std::is_same_v<Kernel, Kernels>...}) {
      if (matches) break;
      ++number;
    }
    return number;
  }

  template <class... Others>
  KernelList<Kernels..., Others...> operator+(KernelList<Others...>) const;
};

template <template <class> class Kernel, class... Types>
using ForEach = KernelList<Kernel<Types>...>;
template <template <class> class Kernel>
using ForWords = ForEach<Kernel, uint8_t, uint16_t, uint32_t, uint64_t, Word128>;
template <template <class> class Kernel>
using ForFloats = ForEach<Kernel, Float16, Bfloat16, float, double>;
template <class A>
using DividesOf = KernelList<DivideKernel<A, uint8_t>, DivideKernel<A, Float16>, DivideKernel<A, float>>;
template <class To>
using CastsTo = KernelList<CastKernel<Float16, To>, CastKernel<Bfloat16, To>, CastKernel<int64_t, To>>;

// The GPU and the host run each compile all of these, and know a kernel by its number here.
using AllKernels =
    decltype(ForWords<StridedCopyKernel>() + ForWords<CopyPartsKernel>() + ForWords<IndexGatherKernel>() +
             ForFloats<RoiAlignKernel>() + ForFloats<DivKernel>() +
             ForEach<DivKernel, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>() +
             DividesOf<uint8_t>() + DividesOf<Float16>() + DividesOf<float>() + CastsTo<float>() +
             CastsTo<double>() + KernelList<CastKernel<float, double>>());

}  // namespace npu::cuda
