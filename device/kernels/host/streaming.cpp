#include "device/kernels/host/streaming.h"

#include <hwy/cache_control.h>
#include <hwy/contrib/thread_pool/topology.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

namespace npu {
namespace {

size_t assumed_cache_bytes = 0;

size_t last_level_cache_bytes() {
  // A larger cache is shared by so many cores that one kernel cannot count on more of it.
  constexpr size_t kMost = size_t{32} << 20;
  const hwy::Cache* levels = hwy::DataCaches();
  if (levels == nullptr) return kMost;
  const hwy::Cache& last = levels[levels[3].size_kib != 0 ? 3 : 2];
  return std::min(size_t{last.size_kib} * last.cores_sharing << 10, kMost);
}

int64_t offset_in_line(const void* address) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) % kLineBytes);
}

// The narrowest vectors keep up with the memory, so this needs no dispatch.
void stream_line(std::byte* to, const std::byte* from) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> d;
#pragma GCC unroll 4
  for (size_t i = 0; i < kLineBytes; i += hn::Lanes(d))
    hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from + i)), d,
               reinterpret_cast<uint8_t*>(to + i));
}

}  // namespace

bool outgrows_cache(size_t bytes) {
  static const size_t machine_bytes = last_level_cache_bytes();
  // Lines are evicted well before the cache is full.
  return bytes >= (assumed_cache_bytes != 0 ? assumed_cache_bytes : machine_bytes) / 4 * 3;
}

void assume_cache_bytes(size_t bytes) { assumed_cache_bytes = bytes; }

void finish_streaming() { hwy::FlushStream(); }

StreamWriter::~StreamWriter() {
  store_held_bytes();
  finish_streaming();
}

void StreamWriter::write(void* target, const void* source, int64_t bytes, const void* upcoming) {
  if (bytes < kLineBytes) {
    if (bytes > 0) std::memcpy(target, source, bytes);
    return;
  }
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  const int64_t before = offset_in_line(to);
  int64_t done = before == 0 ? 0 : kLineBytes - before;
  if (to != end_) {
    store_held_bytes();
    std::memcpy(to, from, done);
  } else if (before != 0) {
    std::memcpy(&seam_[kLineBytes], from, kLineBytes);
    stream_line(to - before, &seam_[kLineBytes - before]);
  }
  prefetch(upcoming, 0);
  for (; done + kLineBytes <= bytes; done += kLineBytes) {
    prefetch(upcoming, done + kLineBytes - 1);
    stream_line(to + done, from + done);
  }
  prefetch(upcoming, bytes - 1);
  end_ = to + bytes;
  if (done < bytes) std::memcpy(seam_.data(), from + bytes - kLineBytes, kLineBytes);
}

void StreamWriter::store_held_bytes() {
  const int64_t held = offset_in_line(end_);
  if (held != 0) std::memcpy(end_ - held, &seam_[kLineBytes - held], held);
}

}  // namespace npu
