#pragma once

#include "reference/ops/window/geometry.h"

// What the convolutions share.
namespace opcert {

// Which channels a filter joins, and where its weights are.
struct FilterBank {
  // The weights are [M, C / group, ...], or [C, M / group, ...] if `is_transposed`.
  FilterBank(const Expected& x, const Expected& w, int64_t group, bool is_transposed = false);

  // Channel `c` of those that `filter` reads, among all channels of the input.
  int64_t channel(int64_t filter, int64_t c) const { return filter / filters_per_group * depth + c; }
  // The number of the kernel that `filter` applies to it.
  int64_t kernel(int64_t filter, int64_t c) const {
    return transposed ? channel(filter, c) * filters_per_group + filter % filters_per_group
                      : filter * depth + c;
  }

  bool transposed;
  int64_t filters;
  int64_t filters_per_group;
  // The number of channels that one filter reads.
  int64_t depth;
};

// Input `index`, which must have one element for each filter. Null if it is omitted.
const Expected* bias_of(const Inputs& in, size_t index, const FilterBank& bank);

// Of floating-point tensors.
Expected convolve(const Arithmetic& arithmetic, const Expected& x, const Expected& w, const Expected* bias,
                  const FilterBank& bank, const Windows& windows);

}  // namespace opcert
