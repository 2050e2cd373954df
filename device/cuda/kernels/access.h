#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "device/cuda/kernels/thread.h"

// The only way in which kernels touch device memory.
namespace npu::cuda {

// The widest access. A thread's share of a tensor, a pack, is this long.
inline constexpr int kPackBytes = 16;

#ifdef __CUDACC__
using Word128 = uint4;
#else
struct alignas(16) Word128 {
  uint32_t x, y, z, w;
};

enum class Access { read, write };
// Defined by the host run, which throws where a GPU or its sanitizer would fault.
void check_access(const void* address, size_t bytes, Access access);
#endif

template <size_t kBytes>
using Word = std::conditional_t<
    kBytes == 1, uint8_t,
    std::conditional_t<
        kBytes == 2, uint16_t,
        std::conditional_t<kBytes == 4, uint32_t, std::conditional_t<kBytes == 8, uint64_t, Word128>>>>;

template <class To, class From>
NPU_ANYWHERE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

NPU_ANYWHERE bool is_aligned(const void* address, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

// One instruction, so the address must be a multiple of the size of T.
template <class T>
NPU_ANYWHERE T load(const T* from) {
#ifdef __CUDACC__
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(from));
#endif
  return same_bits<T>(Word<sizeof(T)>(*reinterpret_cast<const Word<sizeof(T)>*>(from)));
#else
  check_access(from, sizeof(T), Access::read);
  T value;
  memcpy(&value, from, sizeof(T));
  return value;
#endif
}

template <class T>
NPU_ANYWHERE void store(T* to, const T& value) {
#ifdef __CUDACC__
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(to));
#endif
  *reinterpret_cast<Word<sizeof(T)>*>(to) = same_bits<Word<sizeof(T)>>(value);
#else
  check_access(to, sizeof(T), Access::write);
  memcpy(to, &value, sizeof(T));
#endif
}

template <class T, int kCount>
struct Lanes {
  T at[kCount];
};

template <class T>
inline constexpr int kLanesOf = kPackBytes / sizeof(T);

template <class T>
using Pack = Lanes<T, kLanesOf<T>>;

// In accesses of kBytes each, to which the address is aligned.
template <size_t kBytes, int kCount, class T>
NPU_ANYWHERE Lanes<T, kCount> load_words(const T* from) {
  constexpr int kWords = kCount * sizeof(T) / kBytes;
  Lanes<Word<kBytes>, kWords> words;
  NPU_UNROLL
  for (int i = 0; i < kWords; ++i) words.at[i] = load(reinterpret_cast<const Word<kBytes>*>(from) + i);
  return same_bits<Lanes<T, kCount>>(words);
}

// The first `count` of kCount neighbours, in the widest accesses that their address allows. The rest are
// zero.
template <int kCount, class T>
NPU_ANYWHERE Lanes<T, kCount> load_lanes(const T* from, int count = kCount) {
  constexpr size_t kWidest = kCount * sizeof(T) < kPackBytes ? kCount * sizeof(T) : kPackBytes;
  if (count == kCount && is_aligned(from, kWidest)) return load_words<kWidest, kCount>(from);
  if constexpr (sizeof(T) < 4 && kWidest > 4) {
    if (count == kCount && is_aligned(from, 4)) return load_words<4, kCount>(from);
  }
  Lanes<T, kCount> lanes{};
  NPU_UNROLL
  for (int i = 0; i < kCount; ++i) {
    if (i < count) lanes.at[i] = load(from + i);
  }
  return lanes;
}

// The first `count` lanes.
template <class T>
NPU_ANYWHERE void store_lanes(T* to, const Pack<T>& pack, int count) {
  if (count == kLanesOf<T> && is_aligned(to, kPackBytes))
    return store(reinterpret_cast<Word128*>(to), same_bits<Word128>(pack));
  NPU_UNROLL
  for (int i = 0; i < kLanesOf<T>; ++i) {
    if (i < count) store(to + i, pack.at[i]);
  }
}

// The elements of one pack. There are none past the end of the tensor.
struct Share {
  int64_t first;
  int count;
};

// The first pack is `skew` elements short, so that the others start on a boundary though the tensor does not.
template <class T>
NPU_ANYWHERE Share share_of(int64_t pack, int64_t elements, int skew = 0) {
  const int64_t start = pack * kLanesOf<T> - skew;
  const int64_t first = greater<int64_t>(start, 0);
  return {first, static_cast<int>(greater<int64_t>(lesser(start + kLanesOf<T>, elements) - first, 0))};
}

}  // namespace npu::cuda
