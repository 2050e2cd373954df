#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <vector>

#include "device/kernels/host/selection/order_keys.h"
#include "device/kernels/host/streaming.h"
#include "device/kernels/selection/top_k.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/selection/top_k_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// KeyOrder::key_at() for a vector of elements.
template <class D, class Key>
HWY_INLINE hn::Vec<D> load_keys(D d, KeyOrder<Key> order, const Key* from) {
  auto bits = hn::LoadU(d, from);
  if (order.is_floating()) {
    const auto highest = hn::Set(d, KeyOrder<Key>::kHighest);
    const auto magnitude = hn::And(bits, highest);
    bits = hn::IfThenElse(hn::Gt(magnitude, hn::Set(d, order.infinity)), highest,
                          hn::IfNegativeThenElse(bits, hn::Neg(magnitude), magnitude));
  }
  return hn::Xor(bits, hn::Set(d, order.flipped));
}

// Skips blocks of four vectors from `first` on, while `loses(pointer to a vector)` holds for every lane.
template <class D, class Key, class Loses>
HWY_INLINE int64_t skip_blocks(D d, const Key* row, int64_t first, int64_t length, const Loses& loses) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (; first + 4 * lanes <= length; first += 4 * lanes) {
    const Key* at = row + first;
    HWY_UNROLL(4)
    for (size_t done = 0; done < 4 * HWY_MAX_LANES_D(D) * sizeof(Key); done += kLineBytes)
      prefetch(at, kPrefetchBytes + done);
    const auto front = hn::And(loses(at), loses(at + lanes));
    if (!hn::AllTrue(d, hn::And(front, hn::And(loses(at + 2 * lanes), loses(at + 3 * lanes))))) break;
  }
  return first;
}

// Comparing floats or doubles costs a third of what making their keys does. It stops at any NaN.
template <class Key>
HWY_INLINE int64_t skip_real_blocks(KeyOrder<Key> order, const Key* row, int64_t first, int64_t length,
                                    int64_t rival) {
  const hn::ScalableTag<Key> d;
  const hn::RebindToFloat<decltype(d)> reals;
  const auto sign = hn::Set(d, static_cast<Key>(order.flipped & KeyOrder<Key>::kLowest));
  Key rival_bits;
  std::memcpy(&rival_bits, row + rival, sizeof(Key));
  const auto bound = hn::BitCast(reals, hn::Xor(hn::Set(d, rival_bits), sign));
  return skip_blocks(reals, row, first, length, [&](const Key* at) HWY_ATTR {
    return hn::Ge(hn::BitCast(reals, hn::Xor(hn::LoadU(d, at), sign)), bound);
  });
}

// Skips the whole vectors from `first` on in which no element beats the one at `rival`, whose key is `bound`.
template <class Key>
int64_t skip_losers(KeyOrder<Key> order, const Key* row, int64_t first, int64_t length, int64_t rival,
                    Key bound) {
  const hn::ScalableTag<Key> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto wins = [&](const Key* at)
                        HWY_ATTR { return hn::Lt(load_keys(d, order, at), hn::Set(d, bound)); };
  if constexpr (sizeof(Key) >= 4) {
    if (order.is_floating()) first = skip_real_blocks(order, row, first, length, rival);
  }
  if (sizeof(Key) < 4 || !order.is_floating())
    first = skip_blocks(d, row, first, length, [&](const Key* at) HWY_ATTR { return hn::Not(wins(at)); });
  for (; first + lanes <= length; first += lanes) {
    const auto winners = wins(row + first);
    if (!hn::AllFalse(d, winners)) return first + static_cast<int64_t>(hn::FindKnownFirstTrue(d, winners));
  }
  return first;
}

// Leaves the row's best k at the front of `candidates`, in order. Whenever that fills up, all but the best k
// are dropped, and the worst of those is the bound that later elements must beat. Few do.
template <class Key>
void rank_row(KeyOrder<Key> order, const Key* row, int64_t length, int64_t k,
              std::span<Ranked<Key>> candidates) {
  const int64_t room = std::ssize(candidates);
  for (int64_t i = 0; i < room; ++i) candidates[i] = ranked(order.key_at(row, i), i);
  int64_t held = room;
  for (int64_t next = room; next < length;) {
    hwy::VQSelect(candidates.data(), room, k - 1, hwy::SortAscending());
    const int64_t rival = ranked_index(candidates[k - 1]);
    const Key bound = order.key_at(row, rival);
    for (held = k; held < room; ++next) {
      next = skip_losers(order, row, next, length, rival, bound);
      if (next == length) break;
      const Key key = order.key_at(row, next);
      if (key < bound) candidates[held++] = ranked(key, next);
    }
  }
  hwy::VQSort(candidates.data(), held, hwy::SortAscending());
}

template <class Key>
void rank_rows(const TopKArguments& args, KeyOrder<Key> order, int64_t begin, int64_t end) {
  constexpr int64_t kLeastSpareRoom = 24;
  const int64_t length = args.input.dim(-1);
  const int64_t k = args.values.dim(-1);
  std::vector<Ranked<Key>> candidates(std::min(length, k + std::max(k, kLeastSpareRoom)));
  for (int64_t r = begin; r < end; ++r) {
    const Key* row = elements<Key>(args.input) + r * length;
    Key* values = elements<Key>(args.values) + r * k;
    int64_t* indices = elements<int64_t>(args.indices) + r * k;
    rank_row(order, row, length, k, std::span(candidates));
    for (int64_t i = 0; i < k; ++i) {
      indices[i] = ranked_index(candidates[i]);
      std::memcpy(values + i, row + indices[i], sizeof(Key));
    }
  }
}

void rank_any_rows(const TopKArguments& args, int64_t begin, int64_t end) {
  with_key_order(args.input.type, args.largest,
                 [&](auto order) HWY_ATTR { rank_rows(args, order, begin, end); });
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(rank_any_rows);

void top_k(const TopKArguments& args, Threads& threads) {
  constexpr int64_t kSortingCost = 16;
  const int64_t length = args.input.dim(-1);
  threads.for_ranges(
      args.input.size() / length, length + kSortingCost * args.values.dim(-1),
      [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(rank_any_rows)(args, begin, end); });
}

const RegisterHostKernel<top_k> kTopK;

}  // namespace
}  // namespace npu
#endif
