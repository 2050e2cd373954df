#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <vector>

#include "device/kernels/host/selection/order_keys.h"
#include "device/kernels/selection/unique.h"

namespace npu {
namespace {

// A complex number has two: its real and its imaginary part.
std::vector<int64_t> order_keys_of(const Tensor& input) {
  const DataType part = part_type(input.type);
  std::vector<int64_t> keys(input.size() * (part == input.type ? 1 : 2));
  with_key_order(part, false, [&](auto order) {
    for (int64_t i = 0; i < std::ssize(keys); ++i) keys[i] = int64_t{order.key_at(elements<char>(input), i)};
  });
  return keys;
}

// Numbers the groups of equal rows in ascending order, and returns how many there are.
int64_t number_groups(const Tensor& rows, int64_t* group_of_row) {
  const std::vector<int64_t> keys = order_keys_of(rows);
  const int64_t count = rows.dim(0);
  const int64_t width = std::ssize(keys) / count;
  const auto is_before = [&](const hwy::uint128_t& a, const hwy::uint128_t& b) {
    if (a.hi != b.hi || width <= 1) return a.hi < b.hi;
    const int64_t* row_a = keys.data() + ranked_index(a) * width;
    const int64_t* row_b = keys.data() + ranked_index(b) * width;
    return std::lexicographical_compare(row_a, row_a + width, row_b, row_b + width);
  };
  std::vector<hwy::uint128_t> order(count);
  for (int64_t row = 0; row < count; ++row)
    order[row] = ranked<int64_t>(width > 0 ? keys[row * width] : 0, row);
  if (width <= 1) {
    hwy::VQSort(order.data(), order.size(), hwy::SortAscending());
  } else {
    std::sort(order.begin(), order.end(), is_before);
  }
  int64_t group = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0 && is_before(order[i - 1], order[i])) ++group;
    group_of_row[ranked_index(order[i])] = group;
  }
  return group + 1;
}

void renumber_by_first_occurrence(std::span<int64_t> group_of_row, int64_t groups) {
  std::vector<int64_t> new_numbers(groups, -1);
  int64_t seen = 0;
  for (int64_t& group : group_of_row) {
    if (new_numbers[group] < 0) new_numbers[group] = seen++;
    group = new_numbers[group];
  }
}

void group_rows(const GroupRowsArguments& args, Threads&) {
  const std::span group_of_row(elements<int64_t>(args.group_of_row), args.rows.dim(0));
  const int64_t groups = number_groups(args.rows, group_of_row.data());
  if (!args.sorted) renumber_by_first_occurrence(group_of_row, groups);
  auto* sizes = elements<int64_t>(args.group_sizes);
  std::fill_n(sizes, groups, 0);
  for (int64_t row = 0; row < std::ssize(group_of_row); ++row) {
    if (sizes[group_of_row[row]]++ == 0) elements<int64_t>(args.first_rows)[group_of_row[row]] = row;
  }
  *elements<int64_t>(args.group_count) = groups;
}

const RegisterHostKernel<group_rows> kGroupRows;

}  // namespace
}  // namespace npu
